def node_drains: [$block.probes[]? | select(.name == "node_drain") | .value];

def watched:
  ($within | index("node_accumulator_snapshot_invariants")) as $at
  | first(($case.observers[]? | select(.behavior != "otel").name), null) as $observer
  | if $at then node_drains[] | select(.node == $within[$at + 1]) | .snapshots[$within[$at + 2]]
    elif $observer then [$block.deliveries[]? | select(.observer == $observer)]
    else [$block.events[]?] end
  | map(select(.phase));

def watched_inner: watched | map(select(.namespace | length > 1));

def watched_from(condition; $what):
  watched_inner | from_places([planned_places | select(.node)]; condition; $what);

def watched_in_instances: watched_from(is_inside("instance"); "a fan-out");

def watched_in_branches: watched_from(is_inside("branch"); "a branch that runs a subgraph");

def watched_in_both: watched_from(is_inside("branch") and is_inside("instance"); "nested branches and fan-outs");

def watched_node($label):
  [$plan.graphs[].nodes[].name, (planned_branches | select(.steps).name)] as $names
  | first((($label, ($label | rtrimstr("_node"))) | select(IN($names[]))), null) as $node
  | assume($node; "a node called `\($label)`") | watched | map(select(.node_name == $node));

def watched_branch($branch):
  assume(any(planned_branches; .name == $branch); "a branch called `\($branch)`")
  | watched | map(select(.branch_name == $branch));

def values_seen(f): select(length > 0) | map(f) | unique;

def scalar_identity: [.namespace, .fan_out_index, .branch_name, .attempt_index, .phase];

def chain_identity: [.namespace, .fan_out_index_chain, .branch_name_chain, .attempt_index, .phase];

def innermost: map(values) | last;

def event_key: chain_identity + [.step];

def delivered_to($observer): [.deliveries[]? | select(.observer == $observer and .phase)];

def fully_delivered:
  (.events | map(select(.phase))) as $dispatched
  | [$plan.observers[]? | select((.name | IN($case.observers[]?.name)) and (.graph // "@root") == "@root")] as $observers
  | assume($observers != []; "an observer of the outermost graph")
  | ($dispatched | length > 0)
    and all($observers[] as $observer | delivered_to($observer.name) | map(event_key)
            == ($dispatched | map(select($observer.phases == null or IN(.phase; $observer.phases[])) | event_key)); .);

def invocations_planned:
  [$plan.actions, $evidence.actions] | transpose | map(select(.[0].do == "invoke") | .[1] + {planned: .[0]});

def drained_everything_before:
  node_drains[] | . as $drain
  | [$block.events[] | select(.phase)] as $events
  | ($events | map(.node_name == $drain.node and .phase == "started") | rindex(true)) as $start
  | select($start)
  | .snapshots[] | map(select(.phase) | event_key) == ($events[:$start + 1] | map(event_key));

def isolations: [$block.events[]? | select(.type == "FailureIsolatedEvent")];

def isolation_settings: [$plan.graphs | .. | objects | select(.kind? == "failure_isolation")];

def named_invocation:
  $within[-1] as $name
  | ($case.sequential_invocations.invocations // $case.invocations | map(.name) | index($name)) as $at
  | select($at) | invocations_planned[$at];

def observer_read:
  assume(any($case.nodes[]?; .capture_queryable_observer_read_into); "an outermost node that reads an observer")
  | ($case.nodes[].capture_queryable_observer_read_into | values) as $read
  | .state[$read.state_field] as $value
  | {value: $value, received: [.deliveries[]? | select(.observer == $read.observer_name)]};

def read_is_prefix:
  if .value | type == "number" then .value >= 0 and .value <= (.received | length)
  else (.value.events | map(event_key)) == (.received[:.value.total] | map(event_key)) end;

def bucket_dropped: .state[$case.nodes[].then_assert_bucket_absent_into | values];

def several_calls: assume(planned_actions | length > 1; "several calls");

# For each instance that an outermost fan-out's middleware degraded, and each of these pairs of a
# parent's list and an instance's field: the `update`, the `field`, and the `slot` that it filled.
def degraded_slots(pairs):
  [$plan.graphs["@root"].nodes[] | select(any(.fan_out.middleware[]?; .kind == "failure_isolation"))]
  | assume(any(.[].fan_out | pairs; true); "an outermost fan-out that isolates failures and has such an output")
  | [.[] | .name as $node | .fan_out | pairs as [$list, $field]
     | (first($block.visits[] | select(.graph == "@root" and .node == $node)).state[$list] | length) as $before
     | isolations[] | select(.namespace == [$node] and .fan_out_index != null)
     | {update: .post_state, $field, slot: $block.state[$list][$before + .fan_out_index:][:1]}];
def collected_slots: degraded_slots([.target_field, .collect_field]);
def extra_slots: degraded_slots(.extra_outputs // {} | to_entries[] | [.key, .value]);
def is_supplied: .field as $field | .update | has($field);

# The branches of the outermost graph that have a `when`, and whether it `holds`.
def conditional_branches:
  [$case.nodes // {} | to_entries[] | .key as $node | .value.parallel_branches.branches | objects | to_entries[]
   | select(.value | objects | .when) | {$node, name: .key, when: .value.when}]
  | assume(. != []; "a branch with `when` in the outermost graph")
  | map(. as {$node, $when} | first($block.visits[] | select(.graph == "@root" and .node == $node)).state[$when.field] as $value
        | .holds = if $when | has("gt") then $value > $when.gt elif $when | has("lt") then $value < $when.lt
                   elif $when | has("equals") then $value == $when.equals
                   else $value | IN(null, false, 0, "", [], {}) | not end);
