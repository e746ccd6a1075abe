# The GenAI metrics. A claim that tokens were not recorded also demands the call's duration, so
# that it does not hold for an engine that records nothing.

two_token_usage_observations_input_and_output:
  query: >-
    some_reply("llm"; reply_usage | .input and .output; "a reply with usage")
    | token_recordings != [] and records_tokens_as_reported("llm"; "input", "output")
  attach: [metrics]
token_usage_recorded_on_structured_output_failure:
  query: >-
    any(timed_error_types[]; . == "structured_output_invalid") and token_recordings != []
    and records_tokens_as_reported("llm"; "input", "output")
  attach: [metrics]
embedding_records_input_token_only:
  query: >-
    some_reply("embedding"; reply_usage.input; "a reply that reports input tokens")
    | records_tokens_as_reported("embedding"; "input") and all(token_recordings | of_provider("embedding")[]; token_type == "input")
  attach: [metrics]
no_output_token_observation_for_embedding:
  query: >-
    records_tokens_as_reported("embedding"; "input") and all(token_recordings | of_provider("embedding")[];
    token_type == "input")
  attach: [metrics]
rerank_records_input_token_when_reported:
  query: >-
    some_reply("rerank"; reply_usage.input; "a reply that reports input tokens")
    | records_tokens_as_reported("rerank"; "input") and all(token_recordings | of_provider("rerank")[]; token_type == "input")
  attach: [metrics]
output_token_usage_observation_recorded_when_completion_sound:
  query: >-
    some_reply("llm"; reply_usage.output; "a reply that reports output tokens")
    | records_tokens_as_reported("llm"; "output")
  attach: [metrics]
no_input_token_usage_observation_when_prompt_tokens_null:
  query: 'records_no_input_tokens'
  attach: [metrics]
no_token_usage_observation_on_failure:
  query: >-
    if call_failures == call_events then duration_recordings != [] and token_recordings == []
    else call_failures != [] and records_tokens_as_reported end
  attach: [metrics]
no_token_usage_observation_when_search_units_only:
  query: >-
    some_reply("llm", "embedding", "rerank"; reply_usage | (.input or .output) | not; "a reply that reports no tokens")
    | records_tokens_as_reported
  attach: [metrics]
no_token_usage_observation_when_usage_absent:
  query: >-
    some_reply("llm", "embedding", "rerank"; reply_usage | (.input or .output) | not; "a reply that reports no tokens")
    | records_tokens_as_reported
  attach: [metrics]

one_duration_observation_per_call: &one_duration_each
  query: 'timed_once_for_each_call'
  attach: [metrics]
duration_recorded_when_usage_absent: *one_duration_each
duration_value_not_asserted:
  doc: Any duration will do that is a number and not negative.
  query: duration_recordings[] | .value | type == "number" and . >= 0
  attach: [metrics]
duration_recorded_for_rerank:
  query: >-
    duration_recordings | of_provider("rerank")
    | every(.dimensions["openarmature.gen_ai.operation"] == "rerank") and length == ([events("RerankEvent", "RerankFailedEvent")[]] | length)
  attach: [metrics]
rerank_operation_dimension_is_rerank:
  query: '.metrics | of_provider("rerank")[] | .dimensions["openarmature.gen_ai.operation"] == "rerank"'
  attach: [metrics]
errored_call_records_duration_with_error_type: &duration_with_error_type
  query: >-
    no_call_retry | timed_once_for_each_call and timed_error_types != []
    and timed_error_types == (call_failures | map(.error_category | values) | sort)
    and (.outcome != "errored" or IN(raised_provider_category; timed_error_types[]))
  attach: [metrics]
duration_records_error_type_on_failure: *duration_with_error_type
errored_embedding_records_duration_with_error_type: *duration_with_error_type
errored_rerank_records_duration_with_error_type: *duration_with_error_type

no_measurements_recorded_when_metrics_off:
  query: (.requests | length > 0) and (.metrics // []) == []
  attach: [metrics]
