def node_drains: [$block.probes[]? | select(.name == "node_drain") | .value];

def watched:
  ($within | index("node_accumulator_snapshot_invariants")) as $at
  | if $at then node_drains[] | select(.node == $within[$at + 1]) | .snapshots[$within[$at + 2]]
    elif $case.observers[0] then [$block.deliveries[]? | select(.observer == $case.observers[0].name)]
    else [$block.events[]?] end
  | map(select(.phase));

def watched_inner: watched | map(select(.namespace | length > 1));

def watched_node($label):
  first($plan.graphs[].nodes[].name | select(. == $label or . + "_node" == $label)) as $node
  | watched | map(select(.node_name == $node));

def watched_branch($branch): watched | map(select(.branch_name == $branch));

def values_seen(f): select(length > 0) | map(f) | unique;

def scalar_identity: [.namespace, .fan_out_index, .branch_name, .attempt_index, .phase];

def chain_identity: [.namespace, .fan_out_index_chain, .branch_name_chain, .attempt_index, .phase];

def innermost: map(values) | last;

def event_key: chain_identity + [.step];

def delivered_to($observer): [.deliveries[]? | select(.observer == $observer and .phase)];

def fully_delivered:
  (.events | map(select(.phase) | event_key)) as $dispatched
  | ($dispatched | length > 0)
    and all($case.observers[].name as $observer | delivered_to($observer); map(event_key) == $dispatched);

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
  ($case.nodes[].capture_queryable_observer_read_into | values) as $read
  | .state[$read.state_field] as $value
  | {value: $value, received: [.deliveries[]? | select(.observer == $read.observer_name)]};

def read_is_prefix:
  if .value | type == "number" then .value >= 0 and .value <= (.received | length)
  else (.value.events | map(event_key)) == (.received[:.value.total] | map(event_key)) end;

def bucket_dropped: .state[$case.nodes[].then_assert_bucket_absent_into | values];
