# Claims about the active prompt of a provider call, and about its token budget.

active_prompt_snapshot_matches_prompt_management_section_12_identity_attrs:
  query: 'prompted_events(true)[] | names_stored_prompt'
active_prompt_and_group_both_populated_inside_group_context:
  query: >-
    [$case | .. | objects | .renders_prompt_group.group_name | strings] as $groups
    | prompted_events | from_places(planned_calls("complete", "embed", "rerank"); any(.steps[]?; .group); "a call in a prompt group")[]
    | names_stored_prompt and (.active_prompt_group.group_name | IN($groups[]))
active_prompt_null_parallels_prompt_attr_absence_on_span:
  query: >-
    (prompted_events(false) | every(.active_prompt == null))
    and (llm_call_spans | map(select(lacks_attributes_under("openarmature.prompt."))) | length)
        == (llm_call_spans | length) - (events("LlmCompletionEvent") | map(.active_prompt | values) | length)
    and llm_call_spans != []
  attach: [otel]

# Budgets in events and metrics.
token_budget_null_on_completion_event:
  query: 'one_budgeted_call | events("LlmCompletionEvent")[].token_budget == null'
token_budget_populated_but_not_evaluated_without_usage:
  query: >-
    one_budgeted_call | (events("LlmFailedEvent") | every(.token_budget != null and .usage == null)) and
    lacks_budget_signal and budget_recordings == []
  attach: [otel, metrics]
no_token_budget_exceeded_observation_when_under_budget:
  query: 'one_budgeted_call | records_metrics and budget_kinds("exceeded") == []'
  attach: [metrics]
utilization_records_under_budget:
  query: >-
    one_budgeted_call | budget_recordings | map(select(.instrument | endswith("utilization")))
    | every(.value | numbers <= 1)
  attach: [metrics]
no_token_budget_instrument_observations_when_no_budget: &no_budget_recordings
  query: 'one_budgeted_call | records_metrics and budget_recordings == []'
  attach: [metrics]
no_token_budget_instrument_observations_without_usage: *no_budget_recordings
no_token_budget_instrument_observation_for_unevaluable_input_bound: *no_budget_recordings

# A counter that the provider did not report.
input_bound_not_evaluated_when_prompt_tokens_null: &no_input_bound
  query: 'one_budgeted_call | records_metrics and (budget_kinds("") | all(. != "input"))'
  attach: [metrics]
no_input_kind_budget_observation_when_prompt_tokens_null: *no_input_bound
total_bound_evaluated_when_total_tokens_sound:
  query: 'budget_kinds("utilization") | any(. == "total")'
  attach: [metrics]
exceeded_span_signal_absent_not_false: &no_budget_signal
  query: 'one_budgeted_call | lacks_budget_signal'
  attach: [otel]
exceeded_span_signal_absent_not_false_when_only_bound_unevaluable: *no_budget_signal
span_omits_both_input_usage_attributes:
  query: lacks_input_usage
  attach: [otel]
no_input_token_usage_observation:
  query: records_no_input_tokens
  attach: [metrics]
null_prompt_tokens_reaches_no_span_histogram_or_budget_surface:
  query: >-
    one_budgeted_call | lacks_input_usage and lacks_budget_signal and records_no_input_tokens and
    budget_recordings == []
  attach: [otel, metrics]

# Budgets in Langfuse.
exceeded_flag_survives_error_precedence_on_failed_generation:
  query: 'one_budgeted_call | generations[] | .level == "ERROR" and attr("token_budget_exceeded") == true'
  attach: [langfuse]
declared_bounds_present_on_failed_generation:
  query: >-
    one_budgeted_call | generations[] | .level == "ERROR" and ([attr("token_budget"),
    call_failure.token_budget | objects | with_entries(select(.value | numbers))] | length == 2 and same)
  attach: [langfuse]
exceeded_flag_present_and_false_under_budget:
  query: 'one_budgeted_call | generations[] | attr("token_budget_exceeded") == false'
  attach: [langfuse]
no_warning_level_under_budget:
  query: >-
    one_budgeted_call | generations[] | holds(.level == "DEFAULT" and .statusMessage == null; "\(.level):
    \(.statusMessage)")
  attach: [langfuse]
