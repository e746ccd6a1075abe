# What the case's first collector of every family received, else its first of this family, else the
# adapter's own observer.
def received_by_collector($type):
  first(($case.typed_observers // [] | (.[] | select(.filter_event_type == null)), (.[] | select(.filter_event_type == $type))).name, null) as $collector
  | if $collector then [$block.deliveries[]? | select(.observer == $collector)] else events end;

def collected: received_by_collector(null);

def collected($type): received_by_collector($type) | map(select(.type == $type));

def completions: collected("LlmCompletionEvent");

def provider_successes: collected | map(select(.type | IN("LlmCompletionEvent", "EmbeddingEvent", "RerankEvent")));

def tokens: collected("LlmTokenEvent");

# Each event of the family where the case makes several calls, and otherwise the only one.
def only_event($type):
  collected($type) | if plans_one_call("complete", "tool") then select(length == 1)[0] else .[] end;

def completions_from(condition; $what): completions | from_places(planned_calls("complete"); condition; $what);

# Each LLM call has one event, of the family that fits how it ended.
def one_event_for_each_llm_call:
  (completions | length) == (llm_calls | map(.response | values) | length)
  and (collected("LlmFailedEvent") | length) == (llm_calls | map(select(.response == null)) | length);

# Each tool that raises, or does not, has events of the family that fits, and of no other.
def tool_events_fit($raises):
  planned_calls("tool") as $calls | [$calls[].step | select(has("raises") == $raises).name] as $tools
  | assume($tools != [] and $tools - [$calls[].step | select(has("raises") != $raises).name] == $tools;
           "a tool that \(if $raises then "always" else "never" end) raises")
  | [collected("ToolCallEvent", "ToolCallFailedEvent")[] | select(IN(.tool_name; $tools[]))]
  | every((.type == "ToolCallFailedEvent") == $raises) and (length == 1 or (plans_one_call("tool") | not));

def is_identifier: type == "string" and . != "";

# An event without a chain of indices has only its innermost one.
def execution_key: [.namespace, [(.fan_out_index_chain // [.fan_out_index])[] | values], .branch_name, .attempt_index];

# For each completion from a node's body: the phases of its node's events `before` and `after` it.
def phases_around_completions:
  completions_from(.wrapper | not; "an LLM call in a node's body") as $completions
  | collected as $all | $all | to_entries[] | select(IN(.value; $completions[]))
  | .key as $at | (.value | execution_key) as $own
  | {before: $all[:$at], after: $all[$at:]} | map_values(map(select(execution_key == $own).phase | values));

def tokens_of($completion): tokens | map(select([.node_name, .fan_out_index, .branch_name] == ($completion | [.node_name, .fan_out_index, .branch_name])));

def tokens_share_call_id: . as $completion | tokens_of($completion) | every(.call_id == $completion.call_id) and ($completion.call_id | is_identifier);

def counts_from_zero: length > 0 and map(.chunk_index) == [range(length)];

def tokens_mirror_stream:
  one_llm_call | (tokens | map([.delta_kind, .delta]))
  == [stream_chunks | chunk_deltas[]
      | (["reasoning", .reasoning_content // .reasoning], ["content", .content]) | select(.[1] // "" | . != "")]
  and (tokens | length > 0);

def reasoning_tokens_from(field):
  one_llm_call | (stream_chunks | delta_text(field)) as $reasoning
  | $reasoning != "" and (tokens | map(select(.delta_kind == "reasoning").delta) | join("")) == $reasoning;

# The fan-out indexes of the completions from each place in one run of a fan-out, or their branches.
def completion_indexes:
  assume(planned_calls("complete") | map([.namespace, .branch]) | distinct; "no node that makes two LLM calls")
  | completions_from(is_inside("instance"); "an LLM call inside a fan-out")
  | group_by([.invocation_id, .namespace, .branch_name, [.fan_out_index_chain[]? | values][:-1]]) | map(map(.fan_out_index) | sort);
def completion_branches: completions_from(is_inside("branch"); "an LLM call inside a branch") | map(.branch_name) | unique;
def calling_branches: [planned_calls("complete")[].branch | values] | unique;

# The events of the tool calls that the case gives an id, or gives none.
def tool_events($has_id):
  collected("ToolCallEvent")
  | from_places(planned_calls("tool"); (.step.tool_call_id != null) == $has_id; "a tool call \(if $has_id then "with" else "without" end) an id");
