# The GenAI metrics. A claim that tokens were not recorded also demands the call's duration, so
# that it does not hold for an engine that records nothing.

two_token_usage_observations_input_and_output:
  query: token_types == ["input", "output"]
  attach: [metrics]
token_usage_recorded_on_structured_output_failure:
  query: timed_error_types == ["structured_output_invalid"] and token_types == ["input", "output"]
  attach: [metrics]
embedding_records_input_token_only: &input_only
  query: token_types == ["input"]
  attach: [metrics]
no_output_token_observation_for_embedding: *input_only
rerank_records_input_token_when_reported: *input_only
output_token_usage_observation_recorded_when_completion_sound:
  query: token_recordings[] | select(.dimensions["openarmature.gen_ai.token.type"] == "output") | .value == reported_usage.completion_tokens
  attach: [metrics]
no_input_token_usage_observation_when_prompt_tokens_null:
  query: duration_recordings != [] and all(token_types[]; . == "output")
  attach: [metrics]
no_token_usage_observation_on_failure: &no_tokens
  query: duration_recordings != [] and token_recordings == []
  attach: [metrics]
no_token_usage_observation_when_search_units_only: *no_tokens
no_token_usage_observation_when_usage_absent: *no_tokens

one_duration_observation_per_call: &one_duration_each
  query: duration_recordings | length > 0 and length == ($block.requests | length)
  attach: [metrics]
duration_recorded_when_usage_absent: *one_duration_each
duration_value_not_asserted:
  doc: Any duration will do that is a number and not negative.
  query: duration_recordings[] | .value | type == "number" and . >= 0
  attach: [metrics]
duration_recorded_for_rerank:
  query: timed_operations == ["rerank"]
  attach: [metrics]
rerank_operation_dimension_is_rerank:
  query: .metrics[] | .dimensions["openarmature.gen_ai.operation"] == "rerank"
  attach: [metrics]
errored_call_records_duration_with_error_type: &duration_with_error_type
  query: raised_provider_category != null and timed_error_types == [raised_provider_category]
  attach: [metrics]
duration_records_error_type_on_failure: *duration_with_error_type
errored_embedding_records_duration_with_error_type: *duration_with_error_type
errored_rerank_records_duration_with_error_type: *duration_with_error_type

no_measurements_recorded_when_metrics_off:
  query: (.requests | length > 0) and (.metrics // []) == []
  attach: [metrics]
