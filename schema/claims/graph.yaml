# Claims about node events, drains and queryable observers. `watched` is the node events that a
# claim is about: a node's snapshot, else what the case's first observer got, else all of them.

# The events of one node.
<name>_node_events_count:
  query: watched_node($name) | length
  takes_value: true
<name>_started_present:
  query: select(watched | length > 0) | watched_node($name) | any(.phase == "started")
  takes_value: true
<name>_completed_present:
  query: select(watched | length > 0) | watched_node($name) | any(.phase == "completed")
  takes_value: true
<name>_node_fan_out_index_absent:
  query: watched_node($name) | every(.fan_out_index == null)
<name>_node_attempt_indices_seen:
  query: 'watched_node($name) | values_seen(.attempt_index)'
  takes_value: true
no_events_for_node:
  query: >-
    select(watched | length > 0) | watched_node($written) | if length == 0 then $written else
    map([.node_name, .phase]) end
  takes_value: true
  absence: true
edge_resolution_failure_in_completed_event:
  query: >-
    .error as $raised | watched
    | (last | .phase == "completed" and .post_state == null and .error.category == $raised.category
        and (.error.category | IN("routing_error", "edge_exception")))
      and (map(select(.error)) | length == 1)
      and (last.step as $step | map(select(.step == $step).phase) == ["started", "completed"])

# Lineage chains.
<name>_node_fan_out_index_chain_empty:
  query: watched_node($name) | every(.fan_out_index_chain == [] and .branch_name_chain == [])
<name>_fan_out_index_chains_seen:
  query: watched_node($name) | values_seen(.fan_out_index_chain)
  takes_value: true
<name>_branch_name_chains_seen:
  query: watched_node($name) | values_seen(.branch_name_chain)
  takes_value: true
<name>_scalar_fan_out_index_equals_innermost_chain_element:
  query: >-
    watched_node($name)
    | every(.fan_out_index != null and .fan_out_index == (.fan_out_index_chain | innermost))
<name>_scalar_branch_name_equals_innermost_chain_element:
  query: >-
    watched_node($name)
    | every(.branch_name != null and .branch_name == (.branch_name_chain | innermost))
<name>_scalar_branch_name_absent:
  query: watched_node($name) | every(.branch_name == null)
<name>_event_identities_unique_by_chain:
  query: watched_node($name) | map(chain_identity) | distinct
<name>_scalar_fan_out_index_not_unique_across_outer_instances:
  query: >-
    watched_node($name) | group_by(scalar_identity)
    | any(length > 1) and every(map(.fan_out_index_chain) | distinct)

# Events from inside fan-out instances and branches.
inner_event_count:
  query: watched_inner | length
  takes_value: true
inner_event_identities_unique:
  query: >-
    any(planned_places; .around - ["subgraph"] | length > (unique | length)) as $nested
    | watched_inner | map(if $nested then chain_identity else scalar_identity end) | distinct
inner_events_have_fan_out_index:
  query: 'watched_in_instances | every(.fan_out_index != null)'
inner_fan_out_indices_seen: &indices
  query: 'watched_in_instances | values_seen(.fan_out_index)'
  takes_value: true
fan_out_indices_seen: *indices
inner_attempt_indices_seen: &attempts
  query: watched_inner | values_seen(.attempt_index)
  takes_value: true
inner_events_attempt_indices_seen: *attempts
inner_event_pair_count_per_instance:
  doc: Despite its name it counts events, two for each attempt.
  query: 'watched_in_instances | group_by(.fan_out_index)[] | length'
  takes_value: true
inner_branch_names_seen:
  query: 'watched_in_branches | values_seen(.branch_name)'
  takes_value: true
<name>_inner_attempt_indices_seen:
  query: watched_branch($name) | values_seen(.attempt_index)
  takes_value: true
branch_started_event_order:
  query: >-
    reduce (watched[] | select(.phase == "started").branch_name | values) as $branch
      ([]; if index($branch) then . else . + [$branch] end)
  takes_value: true
outermost_events_have_no_branch_name:
  query: >-
    watched | map(select((.namespace | length == 1) and (.node_name | IN($plan.graphs["@root"].nodes[].name))))
    | select(length > 0)
    | {nodes: (if any(.branch_name != null) then map({node_name, branch_name})
               else map(select(.phase == "started").node_name | select(IN($written.nodes[]))) end)}
  takes_value: true
inner_events_carry_correct_branch_name:
  query: >-
    watched_in_branches | group_by(.node_name) | map({(.[0].node_name): (values_seen(.branch_name) | if
    length == 1 then .[0] else . end)}) | add
  takes_value: true
fan_out_inner_events_carry_both_branch_name_and_fan_out_index:
  query: 'watched_in_both | every(.branch_name != null and .fan_out_index != null)'
fan_out_inner_branch_name_seen:
  query: >-
    watched_in_both | if $written | type == "array" then values_seen(.branch_name) else .[].branch_name end
  takes_value: true
  doc: Write a list where the fan-outs lie in, or hold, several branches.
fan_out_inner_fan_out_indices_seen:
  query: 'watched_in_both | values_seen(.fan_out_index)'
  takes_value: true
plain_inner_events_carry_branch_name_but_no_fan_out_index:
  query: >-
    watched_from(is_inside("branch") and (is_inside("instance") | not); "a branch outside any fan-out")
    | every(.branch_name != null and .fan_out_index == null)
plain_inner_branch_name_seen:
  query: >-
    [planned_places | select(is_inside("instance")).branch] as $fanning
    | watched_from(.branch | IN(null, $fanning[]) | not; "a branch without a fan-out")
    | if $written | type == "array" then values_seen(.branch_name) else .[].branch_name end
  takes_value: true

# The drain after a call.
drain_returned_within_timeout:
  doc: Allows 250 ms for the engine's scheduler on a busy machine.
  query: >-
    (invocations_planned[] | select(.planned.drain_timeout_ms)
      | {limit: .planned.drain_timeout_ms, took: .drain.elapsed_ms}),
    (node_drains[] | select(.timeout_ms) | {limit: .timeout_ms, took: .summary.elapsed_ms})
    | .took != null and .took <= .limit + 250
graph_state_intact_after_timeout:
  unobservable: It speaks of later calls on the same graph, which only their own assertions can show.
drain_waited_for_all_events:
  query: fully_delivered and .drain.timeout_reached == false
second_invocation_drain_independent_of_first:
  query: >-
    several_calls | .actions[0].drain.timeout_reached and (.actions[1] | fully_delivered and
    .drain.timeout_reached == false and .drain.undelivered_count == 0)

# The per-invocation drain.
drain_events_for_synchronized_accumulator_read:
  query: drained_everything_before
drain_covered_all_fan_out_instances_via_shared_invocation_id:
  query: drained_everything_before and (node_drains[].snapshots[] | any(.fan_out_index != null))
drain_covered_all_parallel_branches_via_shared_invocation_id:
  query: drained_everything_before and (node_drains[].snapshots[] | any(.branch_name != null))
drain_returned_without_blocking_on_post_call_events:
  query: >-
    node_drains[] | .node as $node
    | .summary.timeout_reached == false
      and all(.snapshots[][]; .node_name != $node or .phase == "started")
      and any($block.events[]; .node_name == $node and .phase == "completed")
graph_state_intact_after_per_invocation_drain_timeout:
  query: >-
    .outcome == "completed" and (invocations_planned | map(.state) | same)
    and any(invocations_planned[0].probes[]; .value.summary?.timeout_reached)
workers_not_cancelled_on_per_invocation_drain_timeout:
  query: .actions[] | select(any(.probes[]?; .value.summary?.timeout_reached)) | fully_delivered
each_invocation_has_unique_invocation_id:
  query: 'several_calls | .actions | length > 1 and (map(.invocation_id) | distinct)'
drain_scopes_strictly_to_supplied_invocation_id:
  doc: Each call's snapshot holds that call's events from its first, and none twice.
  query: >-
    .actions[] | (.events | map(select(.phase) | event_key)) as $own
    | .probes[] | select(.name == "node_drain") | .value.snapshots[]
    | map(select(.phase) | event_key) | length > 0 and . == $own[:length]

# Queryable observers.
observer_attach_emit_consume_cycle_works:
  query: .outcome == "completed" and (observer_read | .value != null and (.received | length > 0))
read_returns_non_negative_integer:
  query: observer_read.value | type == "number" and . >= 0 and . == floor
read_is_consistent_no_torn_view:
  query: observer_read | read_is_prefix
observer_does_not_mutate_state_or_influence_routing:
  doc: Each node gets the state that the one before left, and each follows a declared edge.
  query: >-
    assume(all($plan.graphs["@root"]; all(.nodes[]; .steps and .middleware == null) and .middleware == null and all(.edges[]; has("to")));
           "plain nodes and static edges")
    | node_events | map(select(.phase == "completed")) | select(length > 1)
    | [.[:-1], .[1:]] | transpose[] | . as [$before, $after]
    | $before.post_state == $after.pre_state and $after.node_name == ($before.node_name | successor_in("@root"))
snapshot_total_equals_sum_of_breakdown:
  query: >-
    observer_read | read_is_prefix
    and .value.total == (.value.events | group_by(.type) | map(length) | add // 0)
read_does_not_raise_on_concurrent_write:
  query: .outcome == "completed" and (observer_read.value.total | type == "number")
captured_bucket_is_non_empty:
  query: named_invocation | observer_read.value.events | length > 0
bucket_after_drop_is_absent:
  query: named_invocation | bucket_dropped
captured_bucket_disjoint_from_invocation_1:
  doc: The bucket holds this call's events from its first, and none twice.
  query: >-
    named_invocation | observer_read
    | read_is_prefix and (.value.events | map(event_key) | distinct)
no_auto_drop_on_completion_signal:
  doc: The bucket still holds a completed event when a later node reads it.
  query: .actions[] | observer_read.value.events | any(.phase == "completed")
explicit_drop_removes_bucket: &dropped
  query: .actions[] | (observer_read.value.events | length > 0) and bucket_dropped
accumulator_exposes_drop_method: *dropped
per_invocation_id_bucket_isolation:
  query: >-
    (.actions | map(.invocation_id) | distinct)
    and all(.actions[] | observer_read; read_is_prefix and (.value.events | map(event_key) | distinct))
