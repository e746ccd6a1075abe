# Keys that are known to exist. Asserting that a misspelling of one is absent could never fail, so it
# is refused. A real key that differs from one of these by a letter must be listed too.

# Attributes by their prefix, from OpenTelemetry's and OpenInference's conventions, the OpenArmature
# spec, and common instrumentations. `0` stands for any index.
attributes:
  gen_ai: [completion, completion.0.content, completion.0.role, content.completion, content.prompt,
    conversation.id, data_source.id, embeddings.dimension.count, input.messages, operation.name,
    output.messages, output.type, prompt, prompt.0.content, prompt.0.role, prompt.name, provider.name,
    retrieval.documents, retrieval.query.text, system, system_instructions, token.type, workflow.name]
  gen_ai.agent: [description, id, name, version]
  gen_ai.request: [choice.count, encoding_format, encoding_formats, frequency_penalty, max_tokens, model,
    presence_penalty, seed, speed, stop_sequences, stream, temperature, top_k, top_p]
  gen_ai.response: [finish_reason, finish_reasons, id, model]
  gen_ai.tool: [call.arguments, call.id, call.result, definitions, description, name, type]
  gen_ai.usage: [cache_creation.input_tokens, cache_creation_input_tokens, cache_read.input_tokens,
    cache_read_input_tokens, cache_write.input_tokens, completion_tokens, input_tokens, output_tokens,
    prompt_tokens, reasoning.output_tokens, total_tokens]
  error: [message, type]
  exception: [message, stacktrace, type]
  enduser: [id]
  session: [id]
  user: [email, id, name]
  db: [query.text, statement]
  http.request: [header.authorization, header.cookie]
  url: [full, query]

  input: [mime_type, value]
  output: [mime_type, value]
  openinference: [span.kind]
  llm: [input_messages, input_messages.0.message.content, invocation_parameters, model_name,
    output_messages, output_messages.0.message.content, prompts, token_count.completion,
    token_count.prompt, token_count.total]
  embedding: [embeddings.0.embedding.text, embeddings.0.embedding.vector, model_name]
  retrieval: [documents.0.document.content]
  traceloop.entity: [input, name, output]
  langfuse: [observation.input, observation.output, trace.input, trace.name, trace.output]
  ai: [prompt, prompt.messages, response.object, response.text, response.toolCalls, toolCall.args,
    toolCall.result]

  openarmature: [correlation_id, error.category, graph.entry_node, graph.spec_version,
    implementation.name, implementation.version, invocation_id, outcome, session_id, subgraph.name,
    suspension.signal_id]
  openarmature.embedding: [dimensions, input.strings, input_count, input_type, request.extras]
  openarmature.fan_out: [concurrency, error_policy, item_count, parent_node_name]
  openarmature.gen_ai: [operation, token.type, token_budget.kind]
  openarmature.llm: [attempt_index, cache_creation.input_tokens, cache_read.input_tokens, finish_reason,
    input.messages, model, output.content, output.tool_calls, output.tool_calls.count,
    output.tool_calls.ids, output.tool_calls.names, request.extras, retry_reason, token_budget.exceeded,
    usage.completion_tokens, usage.prompt_tokens, usage.total_tokens]
  openarmature.node: [attempt_index, branch_name, fan_out_index, name, namespace, step]
  openarmature.parallel_branches: [branch_count, error_policy, parent_node_name]
  openarmature.prompt: [group_name, label, name, rendered_hash, template_hash,
    token_budget.input_max_tokens, token_budget.total_max_tokens, version]
  openarmature.rerank: [document_count, documents, query, query_length, result_count, results,
    search_units, top_k]
  openarmature.tool: [call.arguments, call.id, call.result, name]

# The keys that other assertions of absence speak of.
expected_wire_request_absent_keys: [dimensions, encoding_format, frequency_penalty, generationConfig,
  input_type, max_completion_tokens, max_tokens, output_config, output_dimension, output_dimensions,
  parallel_tool_calls, presence_penalty, prompt_name, response_format, return_documents, seed, stop,
  stop_sequences, stream, stream_options, system, systemInstruction, system_instruction, temperature,
  tool_choice, toolConfig, tools, truncate, truncation]
metadata_absent: [attempt_index, branch_name, correlation_id, detached_from_invocation_id,
  error_message, error_type, fan_out_index, finish_reason, request_extras, response_id, response_model,
  subgraph_name]
