# Langfuse observations, told apart by the metadata of observability §8.4.2.

def is_fan_out_observation: attr("fan_out_item_count") != null;
def is_instance_observation: attr("fan_out_parent_node_name") != null;
def is_branch_observation: attr("parallel_branches_parent_node_name") != null;
def is_shared_observation: is_fan_out_observation or attr("parallel_branches_branch_count") != null;

def generations: observations | map(select(.type == "generation"));
def call_observations: observations | map(select(.type != "span"));
def branch_observations: observations | map(select(is_branch_observation));
def outer_instance_observations:
  observations | map(select(is_instance_observation and (ancestors | any(is_instance_observation) | not)));

# True if the condition holds; otherwise what is wrong, which a report shows as the observed value.
def holds(condition; complaint): if condition then true else complaint end;
def is_filled_text: type == "string" and . != "";

def failed_observations: call_observations | of_failed_calls;
# The calls of this family of events are observations of this type, and no others are.
def rendered_as($type; $family):
  [events($family + "Event", $family + "FailedEvent")[]] as $calls
  | $calls != [] and (call_observations | length) == (call_events | length)
    and (call_observations | map(select(.type == $type)) | length) == ($calls | length);
def failure_rendered_as($type; $family):
  rendered_as($type; $family) and events($family + "FailedEvent") != []
  and (call_observations | map(select(.type == $type and .level == "ERROR")) | length) == (events($family + "FailedEvent") | length);
def retrieval_observations: some_call("embed", "rerank") | call_observations | map(select(.type | IN("generation", "tool") | not));

# The one event of a failed provider or tool call, and what the case's mocks were told to raise.
def call_failure: call_failures | select(length == 1)[0];
def written_failures: [$case | .. | objects | .raises | objects] | assume(. != []; "a mock with `raises`")[];
def shows_failure_category:
  .level == "ERROR" and (.statusMessage | is_filled_text) and IN(.statusMessage; call_failures[].error_category);
def reports_failed_response($event):
  ([attr("finish_reason"), $event.finish_reason] | same) and .usage != {}
  and .usage == ($event.usage | {input: .prompt_tokens, output: .completion_tokens, total: .total_tokens});
def names_implementation:
  (.metadata.implementation_name | is_filled_text) and (.metadata.implementation_version | is_filled_text);

def has_caller_metadata:
  . as $item | planned_argument("metadata") | to_entries[]
  | holds($item.metadata[.key] == .value; "\($item.name) has \(.key): \($item.metadata[.key])");

# The entries of a trace or observation whose keys the case sets in mid-invocation.
def augmentation:
  [$case | .. | objects | to_entries[] | select(.key | startswith("augment_metadata")) | .value | keys[]] as $keys
  | .metadata | with_entries(select(.key | IN($keys[])));
def is_not_augmented: holds(augmentation == {}; "\(.name) has \(augmentation | keys | join(", "))");
# It has an augmentation that a call below it also has.
def has_inner_augmentation:
  augmentation as $own | $own != {} and (descendants | any(.type != "span" and augmentation == $own));
# Of a list of siblings: each has an augmentation of its own, and nothing below it has another.
def keep_own_augmentations:
  holds(length > 1 and (map(augmentation) | distinct); "siblings with \(map(augmentation) | sort)"),
  (.[] | augmentation as $own
   | holds(has_inner_augmentation; "\(.name) lacks the metadata of the calls below it"),
     (descendants[] | holds(augmentation | IN($own, {}); "\(.name) has \(augmentation) below \($own)")));

# The fan-out indexes of the instances around an observation, outermost first.
def instance_chain: ancestors | reverse | map(select(is_instance_observation) | attr("fan_out_index"));
# As `lies_on_own_lineage`, for the instances around a generation.
def is_in_own_instance:
  instance_chain as $chain | response_id_of as $id | [events_of_call[] | event_lineage[0]] as $own
  | holds($chain != [] and ($own | map(select(. == $chain)) | length)
            == (generations | map(select(response_id_of == $id and instance_chain == $chain)) | length);
          "a call of the instances \($own | if length == 1 then .[0] else sort end) under the instances \($chain)");
# The names above a span or observation, outermost first, with the index of each instance.
def path_through(instance_index): reverse | map(.name + ([instance_index | "[\(.)]"] | join(""))) | join("/");

def streamed_texts: [exchanges("llm")[].response.body | arrays | map(objects) | delta_text(.content)];
def of_streams: answered("llm"; .response.body | type == "array"; "a streamed reply");

# One list for each backend that has evidence, so that a claim can judge either or both.
def some_backend: assume($plan.otel.observer or $plan.langfuse; "an OpenTelemetry or Langfuse observer");
def backend_units:
  some_backend
  | (spans | map({name, trace_id,
                correlation_id: attr("openarmature.correlation_id"),
                index: attr("openarmature.node.fan_out_index"),
                instance_of: attr("openarmature.fan_out.parent_node_name"),
                item_count: attr("openarmature.fan_out.item_count")})),
  (observations | map({name, trace_id,
                       correlation_id: attr("correlation_id"),
                       index: attr("fan_out_index"),
                       instance_of: attr("fan_out_parent_node_name"),
                       item_count: attr("fan_out_item_count")}))
  | select(length > 0);
def backend_traces:
  some_backend
  | (spans("openarmature.invocation") | map({name, id: .trace_id, correlation_id: attr("openarmature.correlation_id")})),
  ($block.traces | map({name, id, correlation_id: .metadata.correlation_id}))
  | select(length > 0);
def share_correlation_id:
  first(backend_traces[]).correlation_id as $id
  | backend_units[], backend_traces[]
  | holds($id != null and .correlation_id == $id; "\(.name) has no correlation id, or another one");
