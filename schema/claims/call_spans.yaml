# The attributes of LLM, embedding, rerank and tool spans.

exactly_one_llm_span_when_retry_absent:
  query: 'llm_call_spans | one_for_each_llm_call'
  attach: [otel]
attempt_index_defaults_to_zero:
  query: >-
    llm_call_spans | from_calls(.step.retry == null; "a call without `retry`")[]
    | attr("openarmature.llm.attempt_index") == 0
  attach: [otel]
baseline_attributes_still_emit_alongside_attempt_index:
  query: >-
    llm_call_spans | answered("llm"; reply_usage | .input and .output; "a reply with usage")[]
    | has_attributes(["model", "finish_reason", "attempt_index", "usage.prompt_tokens",
    "usage.completion_tokens", "usage.total_tokens"] | map("openarmature.llm." + .))
  attach: [otel]

# Cache counters

cache_read_attribute_equals_usage_field: &cache_read_as_reported
  query: >-
    llm_call_spans | answered("llm"; reply_usage.cached; "a reply that reports cached tokens")[]
    | IN(attr("openarmature.llm.cache_read.input_tokens"); own_exchanges("llm")[] | reply_usage.cached | values)
  attach: [otel]
cache_read_attribute_emits_zero_when_reported: *cache_read_as_reported
reported_zero_distinct_from_absent: *cache_read_as_reported
cache_creation_attribute_absent_for_openai_compatible:
  query: llm_call_spans[] | lacks_attributes_under("openarmature.llm.cache_creation.")
  attach: [otel]
cache_attribute_absent_when_field_unpopulated: &no_cache_attributes
  query: >-
    llm_call_spans | answered("llm"; reply_usage.cached == null; "a reply that reports no cached tokens")[]
    | lacks_attributes_under("openarmature.llm.cache_")
  attach: [otel]
absent_distinct_from_zero: *no_cache_attributes

# Requested tool calls

tool_call_names_and_ids_index_aligned: &tool_calls_as_requested
  query: >-
    llm_call_spans | with_tool_calls[]
    | IN([attr("openarmature.llm.output.tool_calls.ids"), attr("openarmature.llm.output.tool_calls.names")];
         own_exchanges("llm")[] | reply_tool_calls | [map(.id), map(.name)])
  attach: [otel]
tool_call_arrays_in_request_order: *tool_calls_as_requested
count_equals_names_length:
  query: >-
    llm_call_spans | with_tool_calls[] | attr("openarmature.llm.output.tool_calls.count") ==
    (attr("openarmature.llm.output.tool_calls.names") | length)
  attach: [otel]
tool_call_attributes_omitted_when_none_requested:
  query: >-
    llm_call_spans | answered("llm"; reply_tool_calls == []; "a reply that calls no tool")[]
    | lacks_attributes_under("openarmature.llm.output.tool_calls")
  attach: [otel]
identity_projections_survive_payload_off: &tool_call_identities
  query: >-
    llm_call_spans | with_tool_calls[] | has_attributes(["count", "names", "ids"]
    | map("openarmature.llm.output.tool_calls." + .))
  attach: [otel]
identity_projections_present_regardless_of_flag: *tool_call_identities
gated_output_tool_calls_suppressed_when_payload_off:
  query: llm_call_spans[] | lacks_attributes(["openarmature.llm.output.tool_calls"])
  attach: [otel]

# A response that failed validation

error_span_carries_output_usage_finish_reason:
  query: >-
    llm_call_spans | of_failed_calls[] | .status == "ERROR" and has_attributes(["output.content",
    "finish_reason", "usage.prompt_tokens", "usage.completion_tokens", "usage.total_tokens"]
    | map("openarmature.llm." + .))
  attach: [otel]
error_status_and_exception_event_unchanged:
  query: 'llm_call_spans | of_failed_calls[] | .status == "ERROR" and records_exception'
  attach: [otel]
output_content_redacted_under_payload_disabled:
  query: llm_call_spans[] | lacks_attributes(["openarmature.llm.output.content"])
  attach: [otel]
finish_reason_usage_and_error_status_unchanged_under_payload_disabled:
  query: >-
    llm_call_spans | of_failed_calls[] | .status == "ERROR" and has_attributes(["finish_reason",
    "usage.prompt_tokens", "usage.completion_tokens", "usage.total_tokens"] | map("openarmature.llm." + .))
  attach: [otel]

# Counters that were not reported

input_usage_attributes_omitted_when_prompt_tokens_null: &no_input_usage
  query: >-
    llm_call_spans | without_input_tokens("llm")[] | lacks_attributes(["gen_ai.usage.input_tokens",
    "openarmature.llm.usage.prompt_tokens"])
  attach: [otel]
gen_ai_input_tokens_never_sourced_from_null_counter: *no_input_usage
span_omits_both_input_usage_attributes_on_malformed_wire_counter: *no_input_usage
output_and_total_usage_attributes_emitted_when_sound:
  query: >-
    llm_call_spans | answered("llm"; reply_usage | .output and .total; "a reply with sound output and total counts")[]
    | IN([attr("gen_ai.usage.output_tokens", "openarmature.llm.usage.completion_tokens", "openarmature.llm.usage.total_tokens")];
         own_exchanges("llm")[] | reply_usage | [.output, .output, .total | values])
  attach: [otel]
span_omits_all_usage_attributes_when_all_counters_malformed:
  query: >-
    llm_call_spans | without_usage("llm")[] | lacks_attributes_under("gen_ai.usage.") and
    lacks_attributes_under("openarmature.llm.usage.")
  attach: [otel]
malformed_wire_prompt_tokens_nulled_before_event_and_span:
  query: >-
    (llm_call_spans | without_input_tokens("llm") | every(lacks_attributes(["gen_ai.usage.input_tokens", "openarmature.llm.usage.prompt_tokens"])))
    and (events("LlmCompletionEvent") | without_input_tokens("llm") | every(.usage | type == "object" and .prompt_tokens == null))
  attach: [otel]
all_three_malformed_wire_counters_nulled_before_event_and_span:
  query: >-
    (llm_call_spans | without_usage("llm") | every(lacks_attributes_under("gen_ai.usage.", "openarmature.llm.usage.")))
    and (events("LlmCompletionEvent") | without_usage("llm") | every(.usage | type == "object" and all(usage_counters[]; . == null)))
  attach: [otel]
event_usage_prompt_tokens_null_not_verbatim_wire_value:
  query: >-
    events("LlmCompletionEvent") | without_input_tokens("llm")[] | .usage | type == "object" and
    .prompt_tokens == null
event_usage_is_present_record_of_nulls_not_null_record:
  query: >-
    events("LlmCompletionEvent") | without_usage("llm")[] | .usage | type == "object" and [.prompt_tokens,
    .completion_tokens, .total_tokens] == [null, null, null]

# Embedding and reranking

embedding_span_name_is_openarmature_embedding_complete:
  query: >-
    some_call("embed") | embedding_spans | length > 0 and length == ([events("EmbeddingEvent",
    "EmbeddingFailedEvent")[]] | length)
  attach: [otel]
rerank_span_name_is_openarmature_rerank_complete:
  query: >-
    some_call("rerank") | rerank_spans | length > 0 and length == ([events("RerankEvent",
    "RerankFailedEvent")[]] | length)
  attach: [otel]
stable_genai_semconv_subset_emitted: &core_semconv
  query: >-
    retrieval_spans | of_sound_calls
    | every(has_attributes(["system", "request.model", "response.model"] | map("gen_ai." + .))
            and any(own_exchanges("embedding", "rerank")[] as $exchange | attr("gen_ai.response.id") == ($exchange | reply_id); .))
  attach: [otel]
core_genai_semconv_subset_emitted: *core_semconv
operation_name_attribute_not_emitted_in_v1:
  query: 'retrieval_spans[] | lacks_attributes(["gen_ai.operation.name"])'
  attach: [otel]
usage_input_tokens_attribute_omitted_when_no_usage_record: &no_input_tokens
  query: >-
    retrieval_spans | without_input_tokens("embedding", "rerank")[]
    | lacks_attributes(["gen_ai.usage.input_tokens"])
  attach: [otel]
input_tokens_omitted_when_provider_reports_none: *no_input_tokens
input_tokens_emitted_when_provider_reports_it:
  query: >-
    retrieval_spans | answered("embedding", "rerank"; reply_usage.input; "a reply that reports input tokens")[]
    | IN(attr("gen_ai.usage.input_tokens"); own_exchanges("embedding", "rerank")[] | reply_usage.input | values)
  attach: [otel]
search_units_emitted_when_provider_reports_it:
  query: >-
    rerank_spans | answered("rerank"; reply_usage.search_units; "a reply that reports search units")[]
    | IN(attr("openarmature.rerank.search_units"); own_exchanges("rerank")[] | reply_usage.search_units | values)
  attach: [otel]
search_units_omitted_when_provider_reports_none:
  query: >-
    rerank_spans | answered("rerank"; reply_usage.search_units == null; "a reply that reports no search
    units")[] | lacks_attributes(["openarmature.rerank.search_units"])
  attach: [otel]
rerank_usage_attributes_omitted_when_no_usage_record:
  query: >-
    rerank_spans | without_usage("rerank")[] | lacks_attributes(["gen_ai.usage.input_tokens",
    "openarmature.rerank.search_units"])
  attach: [otel]

# Tools

tool_span_name_is_openarmature_tool_call:
  query: tool_spans | length > 0 and length == (events("ToolCallEvent") + events("ToolCallFailedEvent") | length)
  attach: [otel]
execute_tool_span_name_not_used:
  query: spans | every(.name | startswith("execute_tool") | not)
  attach: [otel]
identity_attributes_present_with_payload_off: &tool_identity
  query: >-
    [planned_calls("tool")[].step | select(.tool_call_id == null).name] as $standalone
    | tool_spans[] | attr("openarmature.tool.name") as $tool
    | $tool != null and (has_attributes(["openarmature.tool.call.id"]) or IN($tool; $standalone[]))
  attach: [otel]
oa_namespace_tool_attributes_emitted: *tool_identity
gen_ai_tool_attributes_not_emitted_in_v1:
  query: tool_spans[] | lacks_attributes_under("gen_ai.")
  attach: [otel]
payload_off_suppresses_tool_arguments_and_result:
  query: tool_spans[] | lacks_attributes(["openarmature.tool.call.arguments", "openarmature.tool.call.result"])
  attach: [otel]
payload_on_populates_tool_arguments_and_result:
  query: >-
    tool_spans | of_sound_calls | map([attr("openarmature.tool.call.arguments", "openarmature.tool.call.result") | fromjson])
    | . != [] and sort == (events("ToolCallEvent") | map([.arguments, .result]) | sort)
  attach: [otel]
