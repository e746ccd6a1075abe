# What the vocabulary's rows derive with `reads: query(...)`. Each starts from the enclosing value,
# and gives the one value that the written one is compared with.

# Checkpoints

def planned_node($name): first((.nodes[]? | select(.name == $name)), null);
# Of a position: the graphs that lead to its node, outermost first. The namespace may or may not end
# in the node itself, since the spec's text and its fixtures differ on that.
def graphs_to_position:
  reduce .namespace[]? as $name ([outermost_graph];
    . + [.[-1] | planned_node($name) | (.fan_out // .subgraph).graph | values | $plan.graphs[.] | values]);
def is_position_of($kind): .node_name as $name | any(graphs_to_position[]; planned_node($name)[$kind] != null);
def resumed_record:
  first(($plan.actions[].resume | numbers | $evidence.actions[.].checkpoint), $plan.checkpointer.seed)
  // error("no record to resume from");
def outermost_progress: .fan_out_progress[]? | select(.enclosing_fan_out_lineage | length == 0);

def fan_outs_in_flight: [outermost_progress | {(.fan_out_node_name): .}] | add;
def has_completed_fan_out: any(.completed_positions[]; is_position_of("fan_out"));
def parent_states_follow_nesting:
  (.parent_states | length > 0) and (.completed_positions | length > 0)
  and (.parent_states | map(keys)) == (.completed_positions[-1] | graphs_to_position[:-1] | map(.fields | keys));
# What is said of every record would hold for an engine that saves none.
def every_save: .checkpoint_saves | if length == 0 then error("no record was saved") else . end;

# Whether the migrations can be dealt out to chains that each start at the first one's version.
def interleaves_chains:
  map(split("->")) | .[0][0] as $first
  | reduce .[] as [$from, $to] ({};
      if . == null or ($from != $first and (.[$from] // 0) == 0) then null
      else (if $from == $first then . else .[$from] -= 1 end) | .[$to] += 1 end)
  | . != null;
# The written list, when it differs from the observed one only in how several states interleave.
def migrations_run:
  migrations_applied
  | if sort == ($written | sort? // null) and interleaves_chains and ($written | interleaves_chains) then $written else . end;

def function_nodes_executed:
  [foreach .visits[]? as $visit ({};
     ($visit | [.graph, .node, .fan_out_index] | tojson) as $place
     | .retried = (.attempts[$place] // infinite) < $visit.attempt_index | .attempts[$place] = $visit.attempt_index;
     select((.retried | not) and ($plan.graphs[$visit.graph] | planned_node($visit.node) | has("steps")?)) | $visit.node)];
def function_nodes_skipped:
  ([resumed_record.completed_positions[] | select(is_position_of("steps")).node_name] | unique) - function_nodes_executed;
# From the events, since those tell an outer fan-out's index from an inner one's.
def instances_executed: [.events[]? | first((.fan_out_index_chain[]?, .fan_out_index) | values)] | unique;
def instances_skipped:
  [resumed_record | outermost_progress | .instances | to_entries[] | select(.value.state == "completed").key] - instances_executed;
def is_retried_node:
  . as $name | any($plan.graphs[] | select(planned_node($name)) | (., planned_node($name)).middleware[]?; .kind == "retry");
# A list, which matches no index, unless exactly one attempt of a retried node succeeded.
def successful_attempt_index:
  [events_in_phase("completed")[] | select(.post_state != null and (.node_name | is_retried_node)).attempt_index]
  | if length == 1 then .[0] else . end;

# Sessions and suspension

# Null stands for a load that found nothing, so a call that loaded nothing must read otherwise.
def loaded_session_state: session_records("load") | if . == [] then "the store was not asked" else .[-1].state end;
def saved_session: .session_calls[0].session_id as $id | if $id == null then null else .sessions[$id] end;
def entry_state(graph): first((.visits[]? | select(.graph | graph).state), null);
def instance_entry_states: [.visits[]? | select(.fan_out_index != null)] | unique_by(.fan_out_index) | map(.state);
def only_explicit_saves:
  (session_records("save") | length) == ([.probes[]? | select(.name == "explicit_session_save")] | length);
def looked_up_session($part):
  ($case | getpath($within).load_returns_for_session_id) as $id
  | if $id == null then "no load_returns_for_session_id beside this key"
    else (.sessions // error("no sessions were reported"))[$id][$part] end;
def suspended_state: if .outcome == "suspended" then .state else "the outcome \(.outcome | tojson)" end;

# Turns of a harness

def transmitted_session: $plan.actions[$evidence.actions | index([$block.actions[-1]])].payload.session_id;
def session_from_payload: .session_id != null and .session_id == transmitted_session;
def session_made_up: (.session_id | type == "string" and . != "") and transmitted_session == null;
# An empty `tool_calls` is as good as none (llm-provider section 3).
def chat_messages($key):
  (.turn.chat // .)[$key]
  | if type == "array" then map(if type == "object" and (.tool_calls | . == null or . == []) then del(.tool_calls) else . end) else . end;
def chat_text: .content | if type == "array" then [.[] | select(.type == "text").text | strings] | join("") else . end;
