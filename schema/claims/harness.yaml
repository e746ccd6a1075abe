# Claims about turns through a deployment harness or a chat harness.

# Inbound paths and sessions.
harness_classified_as_new_session_path:
  query: .actions[].turn.dispatch_path == "3.1"
harness_auto_generated_session_id:
  query: >-
    turns_where(is_transmission and .payload.session_id == null; "a transmission without a session id")
    | invoke_arguments.session_id | length > 0
engine_received_session_id:
  query: .actions[] | [invoke_arguments.session_id, .session_calls[0].session_id] | same
harness_classified_first_as_new_second_as_existing:
  query: '[.actions[:2][].turn.dispatch_path] == ["3.1", "3.2"]'
harness_threaded_caller_session_id_verbatim:
  query: >-
    turns_where(.payload.session_id; "a transmission with a session id")
    | [.planned.payload.session_id, invoke_arguments.session_id] | same
engine_loaded_prior_session_state_on_second_invoke:
  query: '[.actions[0].state, .actions[1].visits[0].state] | same'
stateless_harness_classified_via_path_3_0:
  query: .actions[].turn.dispatch_path == "3.0"
stateless_harness_did_not_resolve_session_id:
  query: .actions[] | invoke_arguments | . != null and .session_id == null
engine_did_not_invoke_session_store: &untouched
  query: .outcome == "completed" and store_operations == []
session_store_completely_untouched: *untouched

# Outbound answers.
completed_outcome_surfaced_as_completion_response_shape: &completion
  query: .actions[] | select(.outcome == "completed").turn.outbound.shape == "completion_response"
outbound_shape_distinct_from_error_or_suspended: *completion
outbound_shape_is_error_response:
  query: 'errored_turns.turn.outbound.shape == "error_response"'
outbound_includes_category_and_bucket:
  query: >-
    errored_turns.turn | .outbound.payload.category != null and .outbound.payload.bucket == .error_bucket
outbound_includes_diagnostic_message:
  query: 'errored_turns.turn.outbound.payload.diagnostic_message | length > 0'
outbound_marked_intervention_required:
  query: 'errored_turns.turn.outbound.payload.intervention_required'
outbound_marked_retry_safe:
  query: 'errored_turns.turn.outbound.payload.retry_safe'
outbound_marks_user_action_required:
  query: 'errored_turns.turn.outbound.payload.user_action_required'

# Error buckets.
errored_outcome_categorized_into_retryable_transient_bucket: &retryable
  query: 'errored_turns.turn.error_bucket == "retryable_transient"'
error_bucket_routes_to_harness_section_7_2: *retryable
error_bucket_routes_to_harness_section_7_1:
  query: 'errored_turns.turn.error_bucket == "session_terminating"'
error_bucket_routes_to_harness_section_7_3:
  query: 'errored_turns.turn.error_bucket == "user_correctable"'
<name>_classified_as_terminating:
  query: classified_as($name; "session_terminating")
<name>_classified_as_retryable_transient:
  query: classified_as($name; "retryable_transient")
<name>_classified_as_user_correctable: &correctable
  query: classified_as($name; "user_correctable")
<name>_routes_to_user_correctable: *correctable
harness_auto_retried:
  query: .turn.invoke_calls | select(length > 0) | length > 1
  takes_value: true
harness_did_not_auto_retry:
  query: .actions[].turn.invoke_calls | length == 1

# Suspension and signals.
signal_subscription_registered: &subscribed
  query: .actions[] | select(.outcome == "suspended") | subscribed
harness_signal_subscription_registered: *subscribed
descriptor_read_from_outcome: *subscribed
suspended_outcome_registered_subscription: *subscribed
suspend_registered_subscription: *subscribed
first_invoke_suspended_and_signal_subscribed:
  query: .actions[0] | subscribed
harness_did_not_block: &acknowledged
  doc: The transport had its acknowledgment though no signal had been sent.
  query: >-
    .actions[] | select(.outcome == "suspended").turn
    | .outbound.shape == "suspended_acknowledgment" and (.invoke_calls | length == 1)
harness_did_not_block_between_suspend_and_signal: *acknowledged
harness_did_not_block_on_suspended_turn: *acknowledged
suspended_outcome_distinct_outbound_shape: *acknowledged
second_invoke_classified_as_signal_resume:
  query: .actions[1].turn.dispatch_path == "3.3"
resume_threaded_signal_payload_into_engine:
  query: >-
    signal_round_trips.resumed | .visits[0].state as $state
    | invoke_arguments.signal_payload == .planned.signal_payload
      and (.planned.signal_payload | to_entries | every($state[.key] == .value))
signal_correlation_resolved: &correlated
  query: signal_round_trips | .resumed.turn.resolved_invocation_id == .paused.invocation_id
signal_arrival_correlated_to_paused_invocation: *correlated
resume_invocation_completed_the_graph:
  query: signal_round_trips.resumed.outcome == "completed"
end_to_end_signal_roundtrip_succeeded:
  query: >-
    signal_round_trips | (.paused | subscribed) and .resumed.outcome == "completed"
    and .resumed.invocation_id == .paused.invocation_id

# Chat turns.
send_returns_chat_turn_outcome:
  query: turns[] | select(.planned.do == "send") | [.outcome, .turn.chat.outcome] | same
replies_contain_only_new_messages_appended_during_turn: &tail
  query: >-
    .actions[] | select(.turn.chat != null and .outcome == "completed") | .turn.chat.replies ==
    added_by_graph
replies_field_contains_only_current_turn_new_messages: *tail
replies_list_preserves_graph_execution_order: *tail
turn_2_loads_turn_1_history:
  query: >-
    assume($plan.actions[:2] | length == 2 and (map(.session_id) | same); "two turns in one session")
    | turns | .[1].visits[0].state.messages == (.[0] | conversation) + [.[1].planned.message]
session_messages_field_accumulates_via_append_reducer:
  query: >-
    assume(all($plan.actions[]; .do == "send"); "turns without signals")
    | turns | group_by(.planned.session_id)[] | (last | conversation) == [.[] | .planned.message, .turn.chat.replies[]]
tool_calls_lives_on_assistant_message_not_in_content_blocks:
  query: >-
    .turn.chat.replies | map(select(.tool_calls | length > 0))
    | every(.role == "assistant" and all(.content[]?; .type | IN("text", "thinking", "redacted_thinking")))
tool_role_message_has_tool_call_id_and_string_content:
  query: >-
    .turn.chat.replies | map(select(.role == "tool"))
    | every((.tool_call_id | length > 0) and (.content | type == "string"))
multimodal_content_blocks_preserved_in_history:
  query: >-
    turns[] | .planned.message as $sent | select($sent.content | type == "array")
    | conversation | any(. == $sent)
content_block_types_match_llm_provider_3_1_set:
  query: conversation[].content[]? | .type | IN("text", "image", "thinking", "redacted_thinking")
pending_message_extracted_from_state_messages_tail: &pending
  query: >-
    .actions[] | select(.outcome == "suspended")
    | (added_by_graph | length > 0) and .turn.chat.pending_messages == added_by_graph
no_chat_specific_engine_hook_required_for_pending_message: *pending
chat_harness_does_not_block_on_suspended_outcome:
  query: >-
    .actions[] | select(.outcome == "suspended").turn | .chat.outcome == "suspended" and (.invoke_calls
    | length == 1)
compose_pending_state_persisted_before_suspend_node_runs:
  query: >-
    .actions[] | select(.outcome == "suspended") | .turn.chat.pending_messages as $pending
    | ($pending | length > 0) and .visits[-1].state.messages[-($pending | length):] == $pending
listener_fires_exactly_once_per_resumed_turn:
  query: turns[] | (.turn.callbacks | length) == (if .planned.do == "signal" then 1 else 0 end)
listener_callback_carries_post_resume_chat_turn_outcome: &called_back
  query: >-
    turns[] | select(.planned.do == "signal")
    | .turn.callbacks[0].outcome == .outcome and .turn.callbacks[0].replies == added_by_graph
next_send_call_does_not_consume_the_post_resume_reply: *called_back
reply_role_is_system:
  query: 'errored_turns.turn.chat.reply.role == "system"'
reply_content_includes_upstream_diagnostic:
  query: >-
    errored_turns | last(.error | recurse(.cause | values)).message as $diagnostic
    | .turn.chat.reply.content | contains($diagnostic)
chat_harness_does_not_invoke_graph_when_session_load_fails: &nothing_ran
  query: .outcome == "errored" and (.visits | length == 0)
graph_body_not_invoked_when_message_validation_fails: *nothing_ran
session_state_preserved_after_transient_error:
  doc: The failed turn loaded the session and did not write to it.
  query: .outcome == "errored" and (store_operations | every(. == "load"))
message_validation_runs_at_send_api_boundary_before_session_load:
  query: .outcome == "errored" and (.turn.invoke_calls | length == 0) and store_operations == []
