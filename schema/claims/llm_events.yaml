# Claims about LLM, token and tool events, as the case's collector received them.

# One event for each call.
exactly_one_llm_completion_event_observed: &one_completion {query: 'completions | length == 1'}
exactly_one_llm_completion_event: *one_completion
exactly_one_terminal_llm_completion_event: *one_completion
exactly_one_llm_failed_event_observed: &one_failure {query: 'collected("LlmFailedEvent") | length == 1'}
exactly_one_llm_failed_event_per_failed_call: *one_failure
exactly_one_terminal_llm_failed_event: *one_failure
zero_llm_completion_events_on_failed_call: &failure_alone
  query: 'any(llm_calls[]; .response == null) and one_event_for_each_llm_call'
zero_llm_completion_events_per_failed_call: *failure_alone
zero_llm_completion_events_on_failed_stream: *failure_alone
no_typed_event_on_failure:
  query: >-
    any(llm_calls[]; .response == null) and collected != []
    and (completions | length) == (llm_calls | map(.response | values) | length)
  raises: true
failure_surfaces_via_exception_path: &raised
  query: '.outcome == "errored" and (llm_error.category | startswith("provider_"))'
  raises: true
exception_propagates_out_of_complete: *raised
exception_propagates_alongside_typed_event:
  query: >-
    (events | map(select(.type | endswith("FailedEvent"))) | last | values) as $failure
    | .outcome == "errored"
      and any(.error | recurse(.cause; . != null);
              if $failure.error_category then .category == $failure.error_category
              else .message == $failure.error_message end)
  raises: true
error_category_matches_raised_exception_category:
  query: >-
    collected("LlmFailedEvent") | select(length == (llm_calls | map(select(.response == null)) | length))
    | IN(llm_error.category; .[].error_category)
finish_reason_is_stop_not_truncation: {query: 'only_event("LlmFailedEvent").finish_reason == "stop"'}
response_side_surface_null_for_non_structured_output_failure:
  query: >-
    only_event("LlmFailedEvent")
    | [.output_content, .finish_reason, .usage, .response_id, .response_model] | every(. == null)

# Filtering and order.
type_discrimination_filter_works: &filtered
  query: >-
    $case.typed_observers[] | select(.filter_event_type) as $collector
    | [$block.deliveries[] | select(.observer == $collector.name) | [.type, .call_id]]
    | length > 0 and . == (events($collector.filter_event_type) | map([.type, .call_id]))
type_filtered_count_independent_of_sentinel_emission: *filtered
sentinel_node_event_emission_is_impl_defined:
  unobservable: It says that sentinel node events may or may not be there, so every run satisfies it.
typed_event_arrives_after_node_started:
  query: 'phases_around_completions | .before[-1] == "started"'
typed_event_arrives_before_node_completed:
  query: 'phases_around_completions | .after[0] == "completed"'
typed_event_arrives_within_calling_node_span:
  query: 'phases_around_completions | .before[-1] == "started" and .after[0] == "completed"'

# Identity.
identity_scoping_fields_populated:
  query: >-
    provider_successes[]
    | .invocation_id == $block.invocation_id and (.invocation_id, .call_id, .node_name | is_identifier)
      and .namespace[-1] == .node_name and .attempt_index >= 0
opt_in_disabled_yields_null_caller_metadata: {query: 'completions[].caller_invocation_metadata == null'}
opt_in_enabled_yields_snapshot_caller_metadata:
  query: 'completions[].caller_invocation_metadata == (planned_argument("metadata") | values)'
snapshot_is_immutable_mapping:
  unobservable: Events reach the harness as JSON, which does not say whether a mapping could be changed.
per_instance_fan_out_index_populated:
  query: 'completion_indexes | every(. == [range(length)])'
sibling_instances_have_distinct_fan_out_index:
  query: 'completion_indexes | any(length > 1) and every(distinct)'
branch_name_null_outside_parallel_branches:
  query: 'completions_from(is_inside("branch") | not; "an LLM call outside any branch")[].branch_name == null'
per_branch_branch_name_populated:
  query: 'completion_branches == calling_branches'
sibling_branches_have_distinct_branch_name:
  query: >-
    assume(calling_branches | length > 1; "LLM calls in several branches")
    | completion_branches | distinct and length == (calling_branches | length)
fan_out_index_null_outside_fan_out:
  query: >-
    completions_from(is_inside("instance") | not; "an LLM call outside any fan-out")[].fan_out_index == null
all_call_ids_present: {query: 'completions[].call_id != null'}
all_call_ids_are_non_empty_strings: &completion_ids {query: 'completions[].call_id | is_identifier'}
completion_event_call_id_present_and_non_empty: *completion_ids
failed_event_call_id_present_and_non_empty: {query: 'collected("LlmFailedEvent")[].call_id | is_identifier'}
call_ids_pairwise_distinct: &distinct_ids {query: 'completions | length > 1 and (map(.call_id) | distinct)'}
two_call_ids_distinct_and_non_null: *distinct_ids
completion_and_failed_event_call_ids_distinct:
  query: >-
    [collected("LlmCompletionEvent", "LlmFailedEvent") | map(.call_id)] | every(. != []) and (add
    | distinct)

# The request and the response.
event_typed_fields_match_provider_response:
  query: >-
    no_dispatch("instance", "branch") | assume(all($plan.providers[]; .vendor | IN("openai", "stand_in"));
    "the default mappings") | $block.requests[-1].response.body as $answer | provider_successes | last
    | values | .response_id == $answer.id and .response_model == $answer.model and ([.usage[] | values]
    | every(IN($answer | (.usage // .meta) | .. | numbers)))
input_messages_populated_unconditionally:
  query: >-
    [planned_calls("complete")[].step.messages | assume(. != null; "calls that write their `messages`") | map({role, content})] as $sent
    | completions[].input_messages | IN(map({role, content}); $sent[])
input_messages_shape_matches_llm_provider_section_3:
  query: >-
    completions[].input_messages
    | every((.role | IN("system", "user", "assistant", "tool")) and (.content != null or .tool_calls != null))
output_content_null_when_tool_calls_present_with_empty_content:
  query: 'completions | with_tool_calls[] | .output_content == null and (.output_tool_calls | length > 0)'
request_params_carries_only_caller_supplied_keys: &supplied
  query: >-
    completions[] | .namespace as $namespace
    | IN(.request_params; planned_calls("complete")[] | select(.namespace == $namespace).step.config // {} | del(.extras))
absence_distinct_from_zero_value: *supplied
request_extras_is_native_mapping_not_json_string: {query: 'completions[].request_extras | type == "object"'}
response_model_distinct_from_request_model: {query: 'completions[] | [.model, .response_model] | distinct'}
response_model_null_when_absent_from_response:
  query: >-
    completions | answered("llm"; [.response.body | .. | objects | .model // .modelVersion | values] == []; "a reply that names no model")[]
    | .response_model == null

# Tools.
exactly_one_tool_call_event_observed: {query: 'collected("ToolCallEvent") | length == 1'}
exactly_one_tool_call_failed_event_observed: {query: 'collected("ToolCallFailedEvent") | length == 1'}
zero_tool_call_failed_events_on_success: &tool_success
  query: 'tool_events_fit(false)'
success_one_tool_call_event_zero_failed: *tool_success
zero_tool_call_events_on_failure: &tool_failure
  query: 'tool_events_fit(true)'
failure_one_tool_call_failed_event_zero_success: *tool_failure
tool_call_event_carries_full_field_set:
  query: >-
    only_event("ToolCallEvent")
    | [.invocation_id, .node_name, .namespace, .attempt_index, .call_id, .tool_name, .tool_call_id, .arguments, .result]
    | every(. != null)
latency_ms_present: {query: 'only_event("ToolCallEvent").latency_ms | type == "number" and . >= 0'}
no_error_category_field_on_tool_failure_event: {query: 'only_event("ToolCallFailedEvent") | has("error_category") | not'}
tool_call_id_matches_requesting_llm_output_tool_calls_id:
  query: 'tool_events(true) | every(.tool_call_id | IN(completions[].output_tool_calls[]?.id))'
standalone_tool_call_id_is_null:
  query: 'tool_events(false) | every(.tool_call_id == null)'

# Tokens.
n_content_chunks_emit_n_token_events: &mirrored {query: 'tokens_mirror_stream'}
tool_call_argument_deltas_emit_no_token_events: *mirrored
both_reasoning_field_names_produce_identical_token_events: *mirrored
chunk_index_monotonic_from_zero:
  query: >-
    tokens | if plans_one_call("complete") then [.] else group_by(.call_id) end | every(counts_from_zero)
chunk_index_restarts_at_zero_per_call:
  query: >-
    assume(planned_calls("complete") | every(.step.stream) and (map([.namespace, .branch]) | distinct); "a
    node for each call, all streamed") | tokens_of(completions[]) | counts_from_zero
ordered_deltas_concatenate_to_assembled_content: &concatenated
  query: >-
    one_llm_call | (tokens | map(select(.delta_kind == "content").delta) | join("")) ==
    (llm_reply.message.content | llm_text)
content_assembles_into_message_content: *concatenated
assembled_response_reflects_successful_attempt_only: {query: 'assembled_from_stream'}
all_token_event_call_ids_match_terminal_completion_event: &linked
  query: 'completions_from(.step.stream == true; "a streamed call")[] | tokens_share_call_id'
token_event_call_id_matches_terminal_completion_event: *linked
call1_token_events_share_call1_completion_call_id:
  query: >-
    assume(planned_calls("complete") | every(.step.stream) and (map([.namespace, .branch]) | distinct); "a
    node for each call, all streamed") | completions[0] | values | tokens_share_call_id
call2_token_events_share_call2_completion_call_id:
  query: >-
    assume(planned_calls("complete") | every(.step.stream) and (map([.namespace, .branch]) | distinct); "a
    node for each call, all streamed") | completions[1] | values | tokens_share_call_id
all_token_events_share_one_call_id:
  query: 'one_llm_call | tokens | map(.call_id) | same'
token_events_group_by_call_id_into_two_streams: {query: 'tokens | map(.call_id) | unique | length == 2 and distinct'}
zero_token_events_on_non_streamed_call:
  query: >-
    completions != [] and one_event_for_each_llm_call
    and (tokens | from_places(planned_calls("complete"); .step.stream != true; "a call that is not streamed")) == []
atomic_path_unchanged_by_streaming_capability:
  query: >-
    one_llm_call | on_openai_wire | (sent_body | .stream != true and .stream_options == null) and
    only_event("LlmCompletionEvent").output_content == mock_answers[0].choices[0].message.content
no_tool_call_kind_token_events: {query: 'tokens[].delta_kind != "tool_call"'}
only_content_kind_token_events_emitted: {query: 'tokens[].delta_kind == "content"'}
terminal_output_tool_calls_reassembled_complete_and_parsed: &reassembled
  query: >-
    one_llm_call | (only_event("LlmCompletionEvent").output_tool_calls | tool_call_records) ==
    (stream_chunks | streamed_tool_calls)
reassembled_tool_calls_identical_to_non_streamed: *reassembled
partial_token_events_fire_before_failure:
  query: >-
    one_llm_call | collected | map(.type | select(startswith("Llm"))) | last == "LlmFailedEvent" and (.[:-1]
    | every(. == "LlmTokenEvent"))
no_llm_token_failed_event_variant_exists:
  query: >-
    one_llm_call | [.events[].type
    | select(test("^(Node|LlmToken|(Embedding|Rerank|ToolCall)(Failed)?|MetadataAugmentation)Event$")
    | not)] == ["LlmFailedEvent"]
all_token_events_node_level_attempt_index_zero: {query: 'tokens[].attempt_index == 0'}
wire_retry_does_not_advance_node_level_attempt_index:
  query: '(.requests | length > 1) and (tokens + completions | every(.attempt_index == 0))'
no_per_attempt_typed_event_for_caught_transient:
  query: >-
    (exchanges("llm") | length) > (llm_calls | length) and completions != [] and one_event_for_each_llm_call
reasoning_content_field_recognized_as_reasoning_kind: {query: 'reasoning_tokens_from(.reasoning_content)'}
reasoning_field_recognized_as_reasoning_kind: {query: 'reasoning_tokens_from(.reasoning)'}
reasoning_deltas_precede_content_deltas:
  query: >-
    one_llm_call | tokens | map(.delta_kind) | (rindex("reasoning") | values) < (index("content") | values)
ordered_reasoning_then_content_chunk_indices:
  query: 'one_llm_call | tokens | counts_from_zero and (map(.delta_kind) | . == (sort | reverse))'
