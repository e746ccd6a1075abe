# Claims about the Langfuse observation of a provider or tool call.

# Its type.
observation_type_is_embedding_not_generation: &is_embedding
  query: 'some_call("embed") | rendered_as("embedding"; "Embedding")'
  attach: [langfuse]
renders_as_embedding_observation_not_generation: *is_embedding
observation_type_is_retriever_not_generation: &is_retriever
  query: 'some_call("rerank") | rendered_as("retriever"; "Rerank")'
  attach: [langfuse]
renders_as_retriever_observation_not_generation: *is_retriever
renders_as_dedicated_tool_observation_not_generation:
  query: 'some_call("tool") | rendered_as("tool"; "ToolCall")'
  attach: [langfuse]

# Its payload and metadata.
input_and_output_suppressed_under_default_privacy_posture:
  query: 'call_observations[] | .input == null and .output == null'
  attach: [langfuse]
input_and_output_populated_when_payload_flag_disabled: &has_payload
  query: 'call_observations | of_sound_calls[] | .input != null and .output != null'
  attach: [langfuse]
input_output_populated_with_payload_on: *has_payload
request_side_input_populated_when_payload_flag_disabled:
  query: 'call_observations[].input != null'
  attach: [langfuse]
tool_name_and_call_id_in_metadata:
  query: >-
    [call_observations[] | select(.type == "tool") | [attr("openarmature_tool_name", "openarmature_tool_call_id")]]
    | . != [] and sort == ([events("ToolCallEvent", "ToolCallFailedEvent")[] | [.tool_name, .tool_call_id]] | sort)
  attach: [langfuse]
caller_metadata_reaches_tool_observation:
  query: '.observations[] | select(.type == "tool") | has_caller_metadata'
  attach: [langfuse]

# Its usage.
usage_details_input_omitted_when_no_usage_record:
  query: >-
    retrieval_observations | without_input_tokens("embedding", "rerank")[].usageDetails | holds(has("input")
    | not; "the usage \(.)")
  attach: [langfuse]
usage_details_empty_when_no_usage_record:
  query: >-
    retrieval_observations | without_usage("embedding", "rerank")[].usageDetails | holds(. == {}; "the usage
    \(.)")
  attach: [langfuse]
generation_usage_input_omitted_when_prompt_tokens_null:
  query: 'generations | without_input_tokens("llm")[].usage | holds(has("input") | not; "the usage \(.)")'
  attach: [langfuse]
generation_usage_output_and_total_present_when_sound:
  query: >-
    generations | answered("llm"; reply_usage | .output and .total; "a reply with sound output and total counts")[]
    | IN([.usage.output, .usage.total]; own_exchanges("llm")[] | reply_usage | [.output, .total | values])
  attach: [langfuse]

# A failure's level and category.
embedding_failure_renders_error_level:
  query: 'some_call("embed") | failure_rendered_as("embedding"; "Embedding")'
  attach: [langfuse]
rerank_failure_renders_error_level:
  query: 'some_call("rerank") | failure_rendered_as("retriever"; "Rerank")'
  attach: [langfuse]
failed_tool_renders_error_level:
  query: 'some_call("tool") | failure_rendered_as("tool"; "ToolCall")'
  attach: [langfuse]
error_category_is_status_message: &shows_category
  query: 'failed_observations[] | select(.type != "tool") | shows_failure_category'
  attach: [langfuse]
error_category_still_from_status: *shows_category
error_level_and_category_unchanged: *shows_category
error_level_and_status_message_unchanged_by_payload_flag: *shows_category
failed_generation_renders_error_level_and_category: *shows_category
error_category_retained_when_message_omitted:
  query: >-
    failed_observations[] | select(.type != "tool") | shows_failure_category and (.metadata
    | has("error_message") | not)
  attach: [langfuse]

# A failure's type and message.
error_type_in_metadata: &has_error_type
  query: 'failed_observations[] | attr("error_type") | is_filled_text'
  attach: [langfuse]
error_type_retained_under_default_posture: *has_error_type
error_type_and_message_in_metadata:
  query: 'failed_observations[] | attr("error_type"), attr("error_message") | is_filled_text'
  attach: [langfuse]
error_type_asserted_literally_from_raises:
  query: >-
    [written_failures.error_type | strings] as $types | failed_observations[] | IN(attr("error_type");
    $types[])
  attach: [langfuse]
error_message_asserted_literally_from_raises:
  query: >-
    [written_failures.message | strings] as $messages | failed_observations[] | IN(attr("error_message");
    $messages[])
  attach: [langfuse]
error_message_gated_by_provider_payload_flag:
  query: >-
    failed_observations[] | .level == "ERROR" and (.metadata | has("error_message")) ==
    ($plan.langfuse.disable_provider_payload == false)
  attach: [langfuse]
error_message_withheld_with_output_under_payload_disabled:
  query: 'generations[] | .output == null and (.metadata | has("error_message") | not)'
  attach: [langfuse]
tool_failure_message_not_smuggled_into_status_message:
  query: >-
    written_failures.message as $message | .observations | any(.type == "tool" and .statusMessage == null)
    and all(.statusMessage // "" | contains($message) | not)
  attach: [langfuse]

# What a failure leaves of the response.
failure_observation_carries_no_output: &has_no_output
  query: 'failed_observations[] | .level == "ERROR" and .output == null'
  attach: [langfuse]
no_output_even_with_payload_flag_off: *has_no_output
output_redacted_under_payload_disabled: *has_no_output
failed_generation_carries_output_usage_finish_reason:
  query: >-
    failed_observations[] | select(.type == "generation")
    | any(call_failures[] as $event | ([.output, $event.output_content] | same) and reports_failed_response($event); .)
  attach: [langfuse]
usage_finish_reason_and_error_level_unchanged_under_payload_disabled:
  query: >-
    failed_observations[] | select(.type == "generation")
    | shows_failure_category and any(reports_failed_response(call_failures[]); .)
  attach: [langfuse]

# A streamed call is recorded once, whole, by both backends.
exactly_one_generation_observation_under_stream:
  query: 'generations | length > 0 and length == (llm_calls | length)'
  attach: [langfuse]
no_per_token_child_observations:
  query: >-
    (generations | length) == (llm_calls | length) and (generations | every(children == []))
    and (call_observations | length) == (call_events | length) and all(generations[] | siblings[]; .type != "span" or attr("namespace") != null)
  attach: [langfuse]
generation_output_is_full_assembled_content:
  query: 'generations | of_streams | map(.output) | . != [] and sort == (streamed_texts | sort)'
  attach: [langfuse]
exactly_one_llm_complete_span_under_stream:
  query: 'llm_call_spans | one_for_each_llm_call'
  attach: [otel]
no_per_token_child_spans:
  query: >-
    llm_call_spans | one_for_each_llm_call
    and every(children == [] and all(siblings[]; is_call_span or attr("openarmature.node.name") != null))
  attach: [otel]
span_output_is_full_assembled_content:
  query: >-
    llm_call_spans | of_streams | map(attr("openarmature.llm.output.content")) | . != [] and sort ==
    (streamed_texts | sort)
  attach: [otel]
