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
def tool_spans: spans("openarmature.tool.call");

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

# Of a provider span: the exchange of its call, and of an LLM span the event.
# Concurrent requests reach the mock in any order, so they are joined by the response's id.
def exchange_of_span:
  attr("gen_ai.response.id") as $id
  | [$block.requests[] | select($id != null and (.response.body | objects | .id) == $id)]
  | if length == 1 then .[0] else null end;
def event_of_span:
  attr("gen_ai.response.id") as $id
  | [(events("LlmCompletionEvent") + events("LlmFailedEvent"))[] | select($id != null and .response_id == $id)]
  | if length == 1 then .[0] else null end;

# Of an LLM span: whether it lies under the instances and branches from which its call was made.
def lies_on_own_lineage:
  event_of_span as $event
  | $event.fan_out_index_chain != null
    and instance_indices == [$event.fan_out_index_chain[] | values]
    and enclosing_branches == [$event.branch_name_chain[] | values];

# Of an LLM span: the branches whose part of the plan sends the request that it records.
def branches_sending_request:
  exchange_of_span.body.messages[-1].content as $text
  | [$plan.graphs[].nodes[].parallel_branches.branches[]?
     | select(any((., $plan.graphs[.graph // ""]) | .. | objects; .do == "complete" and .messages[-1].content == $text))
     | .name];

def is_beside_calling_node: event_of_span.node_name as $node | any(siblings[]; .name == $node and is_node_span);
def is_under_shared_span: parent | . == null or is_invocation_span or is_fan_out_span or is_branches_span;

def instance_indices_are_unique: children | map(attr("openarmature.node.fan_out_index")) | distinct;

# The usage that the mock reported in the one exchange of the block.
def reported_usage: $block.requests | if length == 1 then .[0].response.body.usage else error("not one request") end;

def recordings_of($instrument): [$block.metrics[]? | select(.instrument == "openarmature.gen_ai.client." + $instrument)];
def token_recordings: recordings_of("token.usage");
def duration_recordings: recordings_of("operation.duration");
def token_types: token_recordings | map(.dimensions["openarmature.gen_ai.token.type"]) | sort;
def timed_operations: duration_recordings | map(.dimensions["openarmature.gen_ai.operation"]);
def timed_error_types: duration_recordings | map(.dimensions["error.type"]);
def raised_provider_category: [$block.error | recurse(.cause; . != null) | .category | values] | last;
