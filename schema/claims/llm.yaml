# Claims about direct calls on an LLM provider.

# What the caller passed in.
caller_messages_unmodified: &messages_unchanged {query: 'llm_calls[].messages_unchanged'}
caller_messages_unmutated: *messages_unchanged
caller_config_unmutated: {query: 'llm_calls[].config_unchanged'}
system_message_content_references_schema:
  query: >-
    on_openai_wire | [sent_body.messages[] | select(.role == "system").content | llm_text] | join(" ") as
    $directive | llm_step.response_schema.properties | keys | every(. as $name | $directive
    | contains($name))

# Call-level retry.
call_returns_successful_response_after_transient_retry:
  query: >-
    one_llm_call | .outcome == "completed" and (llm_reply | true) and (exchanges("llm")[:-1]
    | every(.response.status != 200))
n_attempts_emit_n_llm_spans:
  query: '(exchanges("llm") | length) as $sent | $sent > 0 and (attempt_spans | length) == $sent'
  attach: [otel]
attempt_index_attribute_distinct_per_span:
  query: 'one_llm_call | attempt_spans | map(attr("openarmature.llm.attempt_index")) | distinct'
  attach: [otel]
exhaustion_propagates_final_error:
  query: >-
    one_llm_call | (exchanges("llm") | length) == llm_step.retry.max_attempts and (llm_error.message
    | contains(mock_answers[-1].error.message))
every_attempt_span_carries_error_category:
  query: 'one_llm_call | attempt_spans | every(attr("openarmature.error.category") != null)'
  attach: [otel]
non_transient_exits_retry_loop_on_first_occurrence: &raised_at_once
  query: 'one_llm_call | (exchanges("llm") | length) == 1 and .outcome == "errored"'
exactly_one_attempt_span_for_non_transient:
  query: 'one_llm_call | attempt_spans | length == 1'
  attach: [otel]
no_backoff_sleep_invoked: {query: 'llm_calls[].backoffs == 0'}
base_attempt_uses_caller_config: {query: 'first(overrides_applied)'}
per_attempt_override_applies_to_retries_only: {query: 'overrides_applied'}
exactly_one_attempt_issued: &one_request
  query: 'one_llm_call | exchanges("llm") | length == 1'
second_mock_response_never_consumed: *one_request

# Reask.
reask_makes_structured_output_invalid_retryable:
  query: '.outcome == "completed" and (failed_outputs | length > 0) and llm_reply.parsed != null'
structured_output_invalid_not_retried_without_reask:
  query: >-
    one_llm_call | (exchanges("llm") | length) == 1 and llm_error.category == "structured_output_invalid"
appended_assistant_message_is_exactly_model_output: &transcripts {query: 'reask_transcripts'}
reask_transcript_accumulates_across_retries: *transcripts
transient_retry_carries_accumulated_reask_transcript:
  query: >-
    one_llm_call | exchanges("llm") as $all | range(1; $all | length) | select($all[. - 1].response.status
    != 200) | $all[.].body.messages == $all[. - 1].body.messages and ($all[.].body | appended_turns | length
    > 0)
appended_user_correction_is_exactly_builder_output:
  query: >-
    (llm_step.retry.reask | split("{output_content}")) as $parts
    | [sent_bodies[-1] | appended_turns[] | select(.role == "user").content] as $corrections
    | ($corrections | length > 0) and $corrections == [failed_outputs[] as $output | $parts | join($output)]
reask_exhausts_max_attempts_budget:
  query: 'one_llm_call | (exchanges("llm") | length) == llm_step.retry.max_attempts'
final_structured_output_invalid_propagates:
  query: >-
    on_openai_wire | llm_error | .category == "structured_output_invalid" and (.usage | usage_counters) ==
    (mock_answers[-1].usage | usage_counters) and .output_content ==
    mock_answers[-1].choices[0].message.content
override_and_reask_compose_on_reask_retries:
  query: '([reask_transcripts] | every(.)) and ([overrides_applied] | every(.))'
retry_reason_discriminates_reask_vs_transient_in_one_loop:
  query: >-
    one_llm_call | [exchanges("llm")[:-1][] | if .response.status == 200 then "reask" else "transient" end]
    as $reasons | ($reasons | unique | length) == 2 and (attempt_spans
    | map(attr("openarmature.llm.retry_reason"))) == [null] + $reasons
  attach: [otel]

# Streaming.
streamed_request_sends_stream_true_and_include_usage:
  query: 'on_openai_wire | sent_body | .stream == true and .stream_options.include_usage == true'
assembled_content_is_ordered_concatenation_of_deltas:
  query: '(llm_reply.message.content | llm_text) == (stream_chunks | delta_text(.content))'
usage_and_finish_reason_sourced_from_terminal_chunks:
  query: >-
    stream_chunks as $chunks | llm_reply | .finish_reason == ($chunks | streamed_finish_reason)
    and (.usage | usage_counters) == ($chunks | streamed_usage | sound_counters)
finish_reason_tool_calls_sourced_from_terminal_content_chunk:
  query: '[llm_reply.finish_reason, (stream_chunks | streamed_finish_reason)] == ["tool_calls", "tool_calls"]'
assembled_response_equals_non_streamed_equivalent: &assembled {query: 'assembled_from_stream'}
reassembled_tool_calls_equal_non_streamed_equivalent: *assembled
streamed_reasoning_response_shape_identical_to_non_streamed: *assembled
streamed_tool_call_arguments_reassemble_and_parse:
  query: '(llm_reply.message.tool_calls | map(.arguments)) == (stream_chunks | streamed_tool_calls | map(.arguments))'
reasoning_delta_assembles_into_thinking_block: &thinking
  query: >-
    (stream_chunks | delta_text(.reasoning_content // .reasoning)) as $reasoning
    | $reasoning != "" and (llm_reply.message.content | llm_thinking) == $reasoning
reasoning_assembles_into_terminal_thinking_block: *thinking
content_delta_assembles_into_text_block:
  query: '(llm_reply.message.content | arrays | llm_text) == (stream_chunks | delta_text(.content))'
no_token_events_emitted: &no_tokens
  query: '(node_events | length > 0) and (events("LlmTokenEvent") | length == 0)'
  attach: [events]
no_token_events_on_rejected_stream: *no_tokens
atomic_call_unaffected_by_streaming_rejection:
  query: 'on_openai_wire | llm_reply.message.content == mock_answers[-1].choices[0].message.content'

# Malformed usage counters.
raw_usage_prompt_tokens_verbatim_malformed: &raw_usage
  query: 'llm_reply.raw.usage == (mock_answers[-1].usage | values)'
raw_usage_all_counters_verbatim_malformed: *raw_usage
raw_usage_input_tokens_verbatim_malformed: *raw_usage
terminal_chunk_usage_preserved_verbatim_on_raw:
  query: '(stream_chunks | streamed_usage | values) as $usage | any(llm_reply.raw | ..; . == $usage)'
malformed_terminal_counter_nulled_on_normalized_usage:
  query: '(llm_reply.usage | usage_counters) == (stream_chunks | streamed_usage | sound_counters)'

# A request that is refused before anything is sent neither drops nor forwards what was wrong.
no_request_issued: {query: '.outcome != null and (.requests | length == 0)'}
stream_unsupported_mapping_rejects_pre_send: &rejected {query: 'rejected_before_sending'}
rejection_category_is_provider_invalid_request: {query: 'llm_error.category == "provider_invalid_request"'}
no_silent_atomic_fallback: *rejected
conditionally_managed_response_format_conflict_rejected_pre_send: *rejected
extras_response_format_neither_dropped_nor_forwarded: *rejected
conditionally_managed_stream_options_conflict_rejected_pre_send: *rejected
stream_options_neither_dropped_nor_forwarded: *rejected
managed_structural_model_conflict_rejected_pre_send: *rejected
bound_model_not_silently_overridden: *rejected
extras_model_neither_dropped_nor_forwarded: *rejected
declared_scalar_temperature_conflict_rejected_pre_send: *rejected
declared_temperature_not_silently_overridden: *rejected
extras_temperature_neither_dropped_nor_forwarded: *rejected
streaming_call_conflicting_stream_rejected_pre_send: *rejected
stream_neither_dropped_nor_forwarded: *rejected
unary_call_conflicting_stream_rejected_pre_send: *rejected
stream_always_managed_on_unary_side: *rejected
atomic_mapping_extras_stream_conflict_rejected_pre_send: *rejected
extras_stream_not_smuggled_to_wire: *rejected

# Extras that pass through, agree or merge.
no_schema_response_format_unmanaged_rides_untouched: &format {query: 'extra_on_wire("response_format")'}
extras_response_format_on_wire_when_unmanaged: *format
non_streaming_stream_options_unmanaged_rides_untouched: {query: 'extra_on_wire("stream_options")'}
matching_extras_temperature_no_op: {query: '.outcome == "completed" and extra_on_wire("temperature")'}
wire_temperature_is_declared_value_once:
  query: >-
    exchanges("llm")[] | .repeated_member == null and (.body | .generationConfig // .).temperature ==
    llm_step.config.temperature
matching_extras_stream_no_op: &stream_agrees
  query: '.outcome == "completed" and sent_body.stream == (llm_step.stream // null)'
matching_extras_stream_false_no_op: *stream_agrees
wire_carries_no_stream_key: {query: 'sent_body | has("stream") | not'}
wire_stop_is_merged_union: &merged {query: 'stops_merged'}
wire_stop_sequences_is_merged_union: *merged
wire_stopSequences_merged_under_generationConfig:
  query: 'stops_merged and (sent_body.generationConfig | has("stopSequences"))'
scalar_string_extras_stop_coerced_to_list: *merged
declared_stop_first_in_merge_order: &declared_first
  query: 'sent_stops[:declared_stops | length] == declared_stops'
declared_first_in_merge_order: *declared_first
matching_stop_collapses_to_single_element: &collapsed {query: 'stops_merged and (sent_stops | length == 1)'}
matching_stop_sequences_collapses_to_single_element: *collapsed
matching_stopSequences_collapses_to_single_element: *collapsed
no_scalar_string_coercion_on_anthropic:
  query: 'if extra_stops | type == "string" then sent_stops == declared_stops else stops_merged end'
malformed_extras_stop_treated_as_absent: &declared_only {query: 'sent_stops == declared_stops'}
wire_stop_is_declared_value_only: *declared_only
malformed_list_not_salvaged: {implied_by: [expected_wire_request]}
no_error_raised_on_malformed_extras: {query: '.outcome == "completed" and (.requests | length > 0)'}
