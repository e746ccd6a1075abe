def is_invocation_span: .name == "openarmature.invocation";
def is_instance_span: attr("openarmature.fan_out.parent_node_name") != null;
def is_branch_span: attr("openarmature.parallel_branches.parent_node_name") != null;
def is_fan_out_span: attr("openarmature.fan_out.item_count") != null;
def is_branches_span: attr("openarmature.parallel_branches.branch_count") != null;
def is_node_span:
  attr("openarmature.node.name") != null
  and ((is_instance_span or is_branch_span or is_fan_out_span or is_branches_span) | not);

def invocation_spans: spans("openarmature.invocation");
def llm_call_spans: spans("openarmature.llm.complete");
def embedding_spans: spans("openarmature.embedding.complete");
def rerank_spans: spans("openarmature.rerank.complete");
def tool_spans: some_call("tool") | spans("openarmature.tool.call");
def retrieval_spans: some_call("embed", "rerank") | embedding_spans + rerank_spans;
def is_call_span: .name | test("^openarmature[.]((llm|embedding|rerank)[.]complete|tool[.]call)$");
def without_input_tokens(providers): answered(providers; reply_usage.input == null; "a reply without a sound count of input tokens");
def without_usage(providers): answered(providers; all(reply_usage[]; . == null); "a reply without any sound usage");
def with_tool_calls: answered("llm"; reply_tool_calls != []; "a reply that calls a tool");
# Of a list: it has an item for each LLM call that the block made.
def one_for_each_llm_call: no_call_retry | length > 0 and length == (llm_calls | length);

# Of a span: whether it has all, or none, of these attributes.
def has_attributes($keys): . as $span | all($keys[]; . as $key | $span.attributes | has($key));
def lacks_attributes($keys): . as $span | all($keys[]; . as $key | $span.attributes | has($key) | not);
def lacks_attributes_under($prefix): .attributes | keys | all(startswith($prefix) | not);
def records_exception: any(.events[]; .name == "exception");
def correlation_of: attr("openarmature.correlation_id");
def is_random_uuid:
  type == "string"
  and test("^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$");

# Of a span: the roots of the traces that it links to.
def link_targets: [.links[] as $link | spans[] | select(.trace_id == $link.target_trace_id and parent == null)];
def linking_spans: [spans[] | select(.links | length > 0)];
def detached_root_spans: [linking_spans[] | link_targets[]];

# Of a span: the indices of the fan-out instances around it, outermost first.
def instance_indices: [ancestors[] | select(is_instance_span) | attr("openarmature.node.fan_out_index")] | reverse;
def enclosing_branches: [ancestors[] | select(is_branch_span) | .name] | reverse;

# Of an LLM span or a generation: the events of the calls whose response has its id. Concurrent
# requests reach the mock in any order, so nothing else joins them.
def events_of_call:
  no_call_retry | shows_response_ids | response_id_of as $id
  | events("LlmCompletionEvent") + events("LlmFailedEvent") | map(select(.response_id == $id));
def event_lineage: [.fan_out_index_chain, .branch_name_chain | [.[]? | values]];
def span_lineage: [instance_indices, enclosing_branches];

# Of an LLM span: whether it lies under the instances and branches from which its call was made.
# Where calls share a response's id, as many of their spans lie there as calls were made there.
def lies_on_own_lineage:
  span_lineage as $own | response_id_of as $id
  | (events_of_call | map(select(.fan_out_index_chain != null and event_lineage == $own)) | length)
    == (llm_call_spans | map(select(response_id_of == $id and span_lineage == $own)) | length);

# Of a list of LLM spans or generations: those of the calls that a wrapper makes, or a node.
def orphans(condition; $place): from_calls(.wrapper and condition; "an LLM call from a wrapper \($place)");
def orphans_below($kind): orphans(.around[-1] == $kind; "directly inside a \({instance: "fan-out", branch: "branch"}[$kind])");
def dispatched_orphans: orphans(.around != []; "inside a subgraph, fan-out or branch");
def orphans_of_nodes: orphans(.node.steps != null; "around a plain node");
def made_by_nodes: from_calls((.wrapper | not) and .node != null; "an LLM call in a node's body");

# Of an LLM span: the branches whose part of the plan sends the request that it records.
def branches_sending_request:
  own_exchanges("llm") as $exchanges
  | [planned_calls("complete")[] | (.step.messages[-1].content | llm_text) as $text
     | select(any($exchanges[]; mentions($text))) | .branch];

def is_beside_calling_node: [events_of_call[].node_name] as $nodes | any(siblings[]; IN(.name; $nodes[]) and is_node_span);
def is_under_shared_span: parent | . == null or is_invocation_span or is_fan_out_span or is_branches_span;

def instance_indices_are_unique: children | map(attr("openarmature.node.fan_out_index")) | distinct;

def recordings_of($instrument): [$block.metrics[]? | select(.instrument == "openarmature.gen_ai.client." + $instrument)];
def token_recordings: recordings_of("token.usage");
def duration_recordings: recordings_of("operation.duration");
def token_type: .dimensions["openarmature.gen_ai.token.type"];
def token_types: token_recordings | map(token_type) | sort;
def timed_error_types: duration_recordings | map(.dimensions["error.type"] | values) | sort;

# Of a list of recordings: all but those of the block's other providers.
def of_provider($provider):
  {llm: "chat", embedding: "embeddings", rerank: "rerank"} as $operations
  | assume($mocks | has($provider); "a call to the \($provider) provider")
  | [$operations[$block.requests[].provider | select(. != $provider)]] as $others
  | map(select(.dimensions["openarmature.gen_ai.operation"] | IN($others[]) | not));
# The provider's calls were timed, and the tokens of this type that they recorded are those that the
# mock reported. One recording covers all the chunks of a call.
def records_tokens_as_reported($provider; $type):
  [exchanges($provider)[] | select(was_served) | reply_usage[$type] | values] as $reported
  | (duration_recordings | of_provider($provider)) != []
    and (token_recordings | of_provider($provider) | map(select(token_type == $type).value)
         | if $provider == "llm" then sort == ($reported | sort) else add == ($reported | add) and length <= ($reported | length) end);
def records_tokens_as_reported:
  all($block.requests | map(.provider) | unique[]; records_tokens_as_reported(.; "input", "output")) and duration_recordings != [];
def some_reply(providers; condition; $what): . as $input | [] | answered(providers; condition; $what) | $input;
def timed_once_for_each_call:
  duration_recordings | length > 0
    and length == (exchanges("llm") + (call_events | map(select(.type | test("^(Embedding|Rerank)")))) | length);
def raised_provider_category: [$block.error | recurse(.cause; . != null) | .category | values] | last;

def callable_branch_spans:
  assume(any(planned_branches; .steps); "a callable branch")
  | spans | map(select(is_branch_span and (.name | IN(planned_branches | select(.graph).name) | not)));
def one_outermost_retry:
  assume([planned_places | select(.around == [] and any(.middleware[]?; .kind == "retry")).namespace] | unique | length == 1;
         "one retried node in the outermost graph");
