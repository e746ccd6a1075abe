# Suspension.

suspend_returns_suspended_outcome:
  query: 'first_call | .outcome == "suspended" and .suspension.descriptor.signal_id == planned_descriptor.signal_id'
resume_merges_signal_payload: &payload_overlaid
  query: 'payload_is_in(last_call.visits[0].state)'
signal_payload_overwrites_field_directly: *payload_overlaid
reducer_not_consulted_on_signal_merge:
  query: >-
    signal_payload | to_entries | map(select(outermost_graph.fields[.key].reducers | length > 0))
    | every(last_call.visits[0].state[.key] == .value and first_call.state[.key] != .value)
resume_continues_after_suspending_node:
  query: '(last_call | entered_nodes[0]) == (first_call.suspension.node_name | successor_in("@root"))'
invalid_payload_blocks_resume: &payload_refused
  query: 'last_call | refused_with("suspension_resume_payload_invalid")'
error_category_is_resume_payload_invalid: *payload_refused
resume_against_non_suspended_raises_record_invalid: &record_refused
  query: 'all($evidence.actions[]; .outcome != "suspended") and (last_call | refused_with("suspension_record_invalid"))'
resume_covers_completed_and_never_existed_cases: *record_refused

# Subgraphs, fan-outs and branches.
subgraph_suspend_propagates_to_outer:
  query: 'first_call.outcome == "suspended" and (suspending_visit.graph | . != null and . != "@root")'
resume_re_enters_at_inner_post:
  query: >-
    suspending_visit as $paused
    | [last_call.visits[] | select(.graph == $paused.graph)][0].node == ($paused.node | successor_in($paused.graph))
after_subgraph_runs_post_resume:
  query: >-
    ([first_call.visits[] | select(.graph == "@root")][-1].node | successor_in("@root")) as $after
    | (first_call | entered_nodes | index($after)) == null and (last_call | entered_nodes | index($after)) != null
single_instance_suspend_suspends_whole_fan_out:
  query: >-
    .outcome == "suspended" and (events_in_phase("suspended")
      | any(.fan_out_index == null and .fan_out_config != null) and ([.[].fan_out_index | values] | unique | length) == 1)
single_branch_suspend_suspends_whole_parallel_branches:
  query: >-
    .outcome == "suspended" and (events_in_phase("suspended")
      | any(.branch_name == null and .parallel_branches_config != null) and ([.[].branch_name | values] | unique | length) == 1)
siblings_cancelled_under_fail_fast:
  doc: Nothing runs on once the dispatching node has suspended.
  query: '.outcome == "suspended" and (node_events[-1] | .phase == "suspended" and (.namespace | length) == 1)'
descriptor_carries_fan_out_index:
  query: '[.suspension.descriptor.metadata.fan_out_index, events_in_phase("suspended")[0].fan_out_index] | same'
descriptor_carries_branch_name:
  query: '[.suspension.descriptor.metadata.branch_name, events_in_phase("suspended")[0].branch_name] | same'
collect_mode_suspend_rejected_at_runtime: &rejected_at_runtime
  query: '.raised_at == null and inner_visits != [] and (raised_categories | index("suspension_in_unsupported_context")) != null'
collect_mode_parallel_branches_suspend_rejected_at_runtime: *rejected_at_runtime

# Events and spans.
no_completed_event_for_suspending_node:
  query: '.suspension.node_name as $node | [node_events[] | select(.node_name == $node)] | every(.phase != "completed")'
suspended_event_carries_descriptor:
  query: 'events_in_phase("suspended") | every(.descriptor | del(.. | nulls) == planned_descriptor)'
started_followed_by_suspended_in_order:
  query: '.suspension.node_name as $node | [node_events[] | select(.node_name == $node) | .phase] == ["started", "suspended"]'
invocation_span_carries_outcome_suspended:
  query: 'invocation_spans | every(attr("openarmature.outcome") == "suspended")'
  attach: [otel]
node_span_carries_suspension_attributes:
  query: >-
    spans($block.suspension.node_name) | every(
      attr("openarmature.suspension.signal_id") == planned_descriptor.signal_id
      and (. as $span | planned_descriptor.metadata // {} | to_entries
           | all($span.attributes["openarmature.suspension.metadata." + .key] == .value)))
  attach: [otel]
otel_status_code_is_OK_per_4_2_mapping:
  query: '[spans[] | select(attr("openarmature.outcome") == "suspended")] | every(.status == "OK")'
  attach: [otel]

# Sessions, checkpointers and middleware.
session_saves_at_suspend_time:
  query: 'first_call | .outcome == "suspended" and [.sessions[].state] == [.state]'
resume_sees_session_state_consistent_with_paused_record:
  query: 'first_call.state != null and last_call.visits[0].state == first_call.state + signal_payload'
paused_record_persists_via_checkpointer_backend:
  query: >-
    resumes | first_call.record_type == "suspended" and last_call.outcome == "completed" and ([first_call,
    last_call | .invocation_id] | same)
record_type_distinguishes_suspended_from_checkpointed:
  query: 'first_call.record_type == "suspended" and last_call.record_type != "suspended"'
middleware_pre_next_block_runs_on_suspending_node:
  query: '.outcome == "suspended" and (planned_markers("pre") | length > 0 and . - logged_markers == [])'
middleware_post_next_block_skipped_on_suspending_node:
  query: '.outcome == "suspended" and (planned_markers("post") | length > 0 and . - logged_markers == .)'
middleware_suspend_raises_unsupported_context:
  query: 'raised_categories | index("suspension_in_unsupported_context") != null'
wrapped_node_does_not_execute_after_middleware_suspend_attempt:
  query: '.outcome == "errored" and entered_nodes == []'
