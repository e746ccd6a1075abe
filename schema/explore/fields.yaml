# Where each fact about a generated case must show. `conform explore` reads this file.
#
# A group has a row for each fact. The oracle works out the facts of the graph, and calls.yaml holds
# those of each call. A fact that is missing must not show, and one that is `<open>` is not asserted.
#
#   span         The attribute.
#   genai        An attribute that `disable_genai_semconv` withholds.
#   as           The assertion that reads the attribute, if it is JSON text.
#   span_field   A field of the span itself.
#   observation  The field of the observation or trace, with `/` before a member.
#   event        The field of the event.
#   payload      Spans and observations have it only if `disable_provider_payload` is off.
#   is           The value, where it is the same in every case.
#   tier         `lineage` or `always` for what says where a thing is. Shrinking drops those last.
#
# Sections are of the observability spec. The events are those of graph-engine §6.

# §3.1, §4.2, §5.6, §8.4.2 and §8.5.
everything:
  correlation_id: {span: openarmature.correlation_id, observation: metadata/correlation_id}
  tenant: {span: openarmature.user.tenant, observation: metadata/tenant}
  session: {span: openarmature.session_id}
  category: {span: openarmature.error.category, span_field: status_description, observation: statusMessage}
  has_exception: {span_field: exception_recorded}

# §5.1 and §8.4.1.
invocation:
  invocation_id: {span: openarmature.invocation_id}
  entry_node: {span: openarmature.graph.entry_node, observation: metadata/entry_node}
  spec_version: {is: <any-string>, span: openarmature.graph.spec_version, observation: metadata/spec_version}
  engine: {is: <any-string>, span: openarmature.implementation.name, observation: metadata/implementation_name}
  release: {is: <any-string>, span: openarmature.implementation.version, observation: metadata/implementation_version}
  trace_id: {is: <uuid-hex>, observation: id}
  trace_name: {is: <any-string>, observation: name}
  user: {observation: userId}
  trace_session: {observation: sessionId}
  detached_from: {observation: metadata/detached_from_invocation_id}
  trace_input: {observation: input}
  trace_output: {observation: output}

# §8.3 and §8.4.2.
graph_part:
  type: {is: span, observation: type}
  level: {observation: level}
  detached: {observation: metadata/detached}
  detached_traces: {observation: metadata/detached_child_trace_ids}

# §5.2, §5.4, §5.7 and §8.4.2.
node:
  name: {span: openarmature.node.name, event: node_name}
  namespace: {tier: lineage, span: openarmature.node.namespace, observation: metadata/namespace, event: namespace}
  attempt: {tier: lineage, span: openarmature.node.attempt_index, observation: metadata/attempt_index, event: attempt_index}
  instance: {tier: lineage, span: openarmature.node.fan_out_index, observation: metadata/fan_out_index, event: fan_out_index}
  branch: {tier: lineage, span: openarmature.node.branch_name, observation: metadata/branch_name, event: branch_name}
  instances: &instances {tier: always, event: fan_out_index_chain}
  branches: &branches {tier: always, event: branch_name_chain}
  step: {span: openarmature.node.step, observation: metadata/step, event: step}
  item_count: {span: openarmature.fan_out.item_count, observation: metadata/fan_out_item_count}
  concurrency: {span: openarmature.fan_out.concurrency, observation: metadata/fan_out_concurrency}
  fan_out_policy: {span: openarmature.fan_out.error_policy, observation: metadata/fan_out_error_policy}
  branch_count: {span: openarmature.parallel_branches.branch_count, observation: metadata/parallel_branches_branch_count}
  branch_policy: {span: openarmature.parallel_branches.error_policy, observation: metadata/parallel_branches_error_policy}
  fan_out_config: {event: fan_out_config}
  parallel_branches_config: {event: parallel_branches_config}
  pre_state: {event: pre_state}
  parent_states: {event: parent_states}

started:
  phase: {tier: always, is: started, event: phase}
  no_error: {is: true, event: error_absent}

completed:
  phase: {tier: always, is: completed, event: phase}
  post_state: {event: post_state}
  succeeded: {event: error_absent}

# §5.3. An engine need not know the name of a subgraph.
subgraph:
  name: {span: openarmature.node.name}
  graph: {is: '<re:(graph_[0-9]+)?>', span: openarmature.subgraph.name}

# §5.4.
instance:
  instance: {tier: lineage, span: openarmature.node.fan_out_index, observation: metadata/fan_out_index}
  dispatcher: {span: openarmature.fan_out.parent_node_name, observation: metadata/fan_out_parent_node_name}

# §5.7 and §8.4.8.
branch:
  branch: {tier: lineage, span: openarmature.node.branch_name, observation: metadata/branch_name}
  dispatcher: {span: openarmature.parallel_branches.parent_node_name, observation: metadata/parallel_branches_parent_node_name}

# §8.4.8 puts the branch's name on all that is below it.
call:
  level: {observation: level}
  invocation_id: {event: invocation_id}
  event_correlation_id: {event: correlation_id}
  name: {event: node_name}
  namespace: {tier: lineage, event: namespace}
  attempt: {event: attempt_index}
  instance: {tier: lineage, event: fan_out_index}
  branch: {tier: lineage, event: branch_name}
  observed_branch: {observation: metadata/branch_name}
  instances: *instances
  branches: *branches
  call_id: {is: <any-string>, event: call_id}

# §5.5.2, §5.5.3, §5.5.8 and §5.5.13.
provider:
  system: {genai: gen_ai.system, event: provider}
  model: {genai: gen_ai.request.model, event: model}
  parameters: {event: request_params}
  event_extras: {event: request_extras}
  response_model: {genai: gen_ai.response.model, event: response_model}
  response_id: {genai: gen_ai.response.id, event: response_id}
  input_tokens: {genai: gen_ai.usage.input_tokens}
  usage: {event: usage}
  event_category: {event: error_category}

# §5.5 to §5.5.3.1, §5.5.10, §5.5.15, §8.4.3 and §8.4.4.
llm:
  model: {span: openarmature.llm.model, observation: model}
  system: {observation: metadata/system}
  call_attempt: {tier: lineage, span: openarmature.llm.attempt_index}
  temperature: {genai: gen_ai.request.temperature, observation: modelParameters/temperature}
  max_tokens: {genai: gen_ai.request.max_tokens, observation: modelParameters/max_tokens}
  top_p: {genai: gen_ai.request.top_p, observation: modelParameters/top_p}
  seed: {genai: gen_ai.request.seed, observation: modelParameters/seed}
  frequency_penalty: {genai: gen_ai.request.frequency_penalty, observation: modelParameters/frequency_penalty}
  presence_penalty: {genai: gen_ai.request.presence_penalty, observation: modelParameters/presence_penalty}
  stop_sequences: {genai: gen_ai.request.stop_sequences, observation: modelParameters/stop_sequences}
  messages: {payload: true, span: openarmature.llm.input.messages, as: attribute_parses_as_messages, observation: input, event: input_messages}
  extras: {payload: true, span: openarmature.llm.request.extras, as: &json attribute_parses_as_object, observation: metadata/request_extras}
  content: {payload: true, span: openarmature.llm.output.content, event: output_content}
  observed_content: {payload: true, observation: output}
  tool_calls: {payload: true, span: openarmature.llm.output.tool_calls, as: *json, event: output_tool_calls}
  tool_count: {span: openarmature.llm.output.tool_calls.count}
  tool_names: {span: openarmature.llm.output.tool_calls.names}
  tool_ids: {span: openarmature.llm.output.tool_calls.ids}
  finish_reason: {span: openarmature.llm.finish_reason, observation: metadata/finish_reason, event: finish_reason}
  finish_reasons: {genai: gen_ai.response.finish_reasons}
  response_model: {observation: metadata/response_model}
  response_id: {observation: metadata/response_id}
  input_tokens: {span: openarmature.llm.usage.prompt_tokens, observation: usage/input}
  output_tokens: {span: openarmature.llm.usage.completion_tokens, genai: gen_ai.usage.output_tokens, observation: usage/output}
  total_tokens: {span: openarmature.llm.usage.total_tokens}
  observed_total: {observation: usage/total}
  cached_tokens: {genai: openarmature.llm.cache_read.input_tokens}
  prompt: {observation: metadata/prompt, event: active_prompt}
  prompt_name: {span: openarmature.prompt.name}
  prompt_version: {span: openarmature.prompt.version}
  prompt_label: {span: openarmature.prompt.label}
  template_hash: {span: openarmature.prompt.template_hash}
  rendered_hash: {span: openarmature.prompt.rendered_hash}
  budget: {observation: metadata/token_budget, event: token_budget}
  input_max_tokens: {span: openarmature.prompt.token_budget.input_max_tokens}
  total_max_tokens: {span: openarmature.prompt.token_budget.total_max_tokens}
  over_budget: {span: openarmature.llm.token_budget.exceeded}
  observed_over_budget: {observation: metadata/token_budget_exceeded}

# §5.5.8 and §8.4.5.
embedding:
  observed_model: {observation: model}
  texts: {payload: true, span: openarmature.embedding.input.strings, as: *json, observation: input, event: input_strings}
  extras: {payload: true, span: openarmature.embedding.request.extras, as: *json}
  input_type: {span: openarmature.embedding.input_type}
  input_count: {span: openarmature.embedding.input_count, observation: metadata/openarmature_input_count}
  event_input_count: {event: input_count}
  dimensions: {span: openarmature.embedding.dimensions, observation: metadata/openarmature_dimensions, event: dimensions}
  vectors: {payload: true, observation: output, event: output_vectors}
  input_tokens: {observation: usageDetails/input}
  response_id: {observation: metadata/openarmature_response_id}

# §5.5.13 and §8.4.7.
rerank:
  observed_model: {observation: model}
  query: {payload: true, span: openarmature.rerank.query, event: query}
  documents: {payload: true, span: openarmature.rerank.documents, as: *json, event: documents}
  candidates: {payload: true, observation: input}
  query_length: {span: openarmature.rerank.query_length, observation: metadata/openarmature_query_length}
  document_count: {span: openarmature.rerank.document_count, observation: metadata/openarmature_document_count, event: document_count}
  top_k: {span: openarmature.rerank.top_k, observation: metadata/openarmature_top_k, event: top_k}
  results: {payload: true, observation: output, event: output_results}
  results_text: {payload: true, span: openarmature.rerank.results}
  result_count: {span: openarmature.rerank.result_count, observation: metadata/openarmature_result_count, event: result_count}
  search_units: {span: openarmature.rerank.search_units, observation: usageDetails/searchUnits}
  input_tokens: {observation: usageDetails/input}
  response_id: {observation: metadata/openarmature_response_id}

# §5.5.11 and §8.4.6.
tool:
  tool: {tier: lineage, span: openarmature.tool.name, observation: metadata/openarmature_tool_name, event: tool_name}
  request_id: {span: openarmature.tool.call.id, observation: metadata/openarmature_tool_call_id, event: tool_call_id}
  arguments: {payload: true, span: openarmature.tool.call.arguments, as: *json, observation: input, event: arguments}
  result: {payload: true, span: openarmature.tool.call.result, as: *json, observation: output}
  event_result: {event: result}
  error_type: {span: error.type, observation: metadata/error_type, event: error_type}
  error_message: {event: error_message}
