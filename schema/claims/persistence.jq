# The call that the last one resumes, else the first.
def first_call: $evidence.actions[($plan.actions[-1].resume | numbers) // 0];
def last_call: $evidence.actions[-1];
def resumes: assume($plan.actions[-1].resume | type == "number"; "that its last call resumes an earlier one");
def outermost_graph: $plan.graphs["@root"];
# Of a call: the names of the nodes that it entered, at any depth.
def entered_nodes: [.visits[]?.node];
# Of a call: whether it was refused with this category before any node ran.
def refused_with($category): .outcome == "errored" and .error.category == $category and entered_nodes == [];
def raised_categories: [.error | recurse(.cause; . != null) | .category | values];
def migrations_applied: [$block.probes[]? | select(.name == "migration") | .value];

# The record that the last call resumed from.
def loaded_record: $plan.checkpointer.seed // first_call.checkpoint;
def outermost_fan_out: [outermost_graph.nodes[].fan_out | values] | assume(length == 1; "one fan-out in the outermost graph")[0];
def collected_results: last_call.state[outermost_fan_out.target_field];
def visits_of_instance($index): [last_call.visits[]? | select(.fan_out_index == $index)];
def visits_of_named_instance: visits_of_instance($name | ltrimstr("instance_") | tonumber);

# Pairs of an outer and an inner index: the nested instances that the last call ran.
def nested_instances_run:
  [last_call.events[]? | [.fan_out_index_chain[]? | values] | select(length == 2)] | unique;
# The same for those that the loaded record has in this condition, under their own lineage.
def nested_instances_saved(condition):
  [loaded_record.fan_out_progress[]
   | select(.enclosing_fan_out_lineage | length == 1)
   | .enclosing_fan_out_lineage[0].fan_out_index as $outer
   | .instances | to_entries[] | select(.value.state | condition) | [$outer, .key]]
  | unique;
def every_nested_instance:
  [loaded_record.state[outermost_fan_out.items_field] | to_entries[] | [.key] + (.value | keys[] | [.])];

# Of a call: the records that the store's loads gave it, or that it saved.
def session_records($operation): [.session_calls[]? | select(.operation == $operation) | .record];
def inner_visits: [$block.visits[]? | select(.graph != "@root")];
def has_own_fields_only: (.state | keys) == ($plan.graphs[.graph].fields | keys);
def store_called_only_at_ends: $block.actions | every(store_operations == ["load", "save"]);

# Of a call: its events of a phase.
def events_in_phase($phase): [.events[]? | select(.phase == $phase)];
def planned_descriptor:
  [$plan.graphs | .. | objects | select(.do == "suspend") | .descriptor] | unique | assume(length == 1; "one suspension")[0];
def signal_payload: $plan.actions[-1].signal_payload | assume(. != null; "that its last call has a `signal_payload`");
def payload_is_in($state): signal_payload | to_entries | every($state[.key] == .value);
# The node that the static edge from this node leads to.
def successor_in($graph):
  . as $node | first($plan.graphs[$graph].edges[] | select(.from == $node))
  | assume(has("to"); "a static edge from `\($node)`").to;
def suspending_visit: first_call.visits[-1];
def logged_markers: [$block.probes[]? | select(.name == "middleware_log") | .value];
def planned_markers($phase): [outermost_graph.nodes[].middleware[]?[$phase][]? | select(.name == "middleware_log") | .value];
