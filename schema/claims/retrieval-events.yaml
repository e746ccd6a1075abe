# The typed events of embedding and rerank calls. The definitions are in retrieval.jq.

# One event for each call.
exactly_one_embedding_event_observed:
  query: 'events("EmbeddingEvent") | length == 1'
exactly_one_embedding_failed_event_observed:
  query: 'events("EmbeddingFailedEvent") | length == 1'
exactly_one_rerank_event:
  query: 'events("RerankEvent") | length == 1'
exactly_one_rerank_event_observed:
  query: 'events("RerankEvent") | length == 1'
exactly_one_rerank_failed_event:
  query: 'events("RerankFailedEvent") | length == 1'
exactly_one_rerank_failed_event_observed:
  query: 'events("RerankFailedEvent") | length == 1'
zero_embedding_events_on_failed_call:
  query: 'one_retrieval_call | events != [] and events("EmbeddingEvent") == []'
zero_rerank_success_events:
  query: 'events != [] and events("RerankEvent") == []'
zero_rerank_success_events_observed:
  query: 'events != [] and events("RerankEvent") == []'
zero_rerank_failed_events:
  query: 'events != [] and events("RerankFailedEvent") == []'
success_emits_one_event_zero_failures:
  query: 'one_retrieval_call | retrieval_event != null and retrieval_failures == []'
failure_emits_one_event_zero_successes:
  query: >-
    one_retrieval_call | (retrieval_failures | length == 1) and events("EmbeddingEvent") +
    events("RerankEvent") == []
call_ids_distinct_across_embedding_events:
  query: 'events("EmbeddingEvent") | length > 1 and (map(.call_id) | distinct)'
call_ids_distinct_across_rerank_events:
  query: 'events("RerankEvent") | length > 1 and (map(.call_id) | distinct)'
all_call_ids_non_null:
  query: >-
    events | map(select(.type | test("^(Llm|Embedding|Rerank|ToolCall)"))) | every(.call_id | type
    == "string" and . != "")

# The request, as the caller made it.
input_strings_match_input_list_verbatim:
  query: 'retrieval_event.input_strings == retrieval_items'
input_count_matches_input_list_length:
  query: 'retrieval_event.input_count == (retrieval_items | length)'
query_carried_verbatim:
  query: 'retrieval_event.query == retrieval_call.query'
documents_carried_verbatim:
  query: 'retrieval_event.documents == retrieval_items'
document_count_matches_input:
  query: 'retrieval_event.document_count == (retrieval_items | length)'
top_k_matches_caller_supplied_value:
  query: 'retrieval_event.top_k == planned_top_k'
top_k_null_when_caller_passed_none:
  query: 'retrieval_event.top_k == null'
request_params_populated_with_caller_supplied_fields:
  query: 'retrieval_event.request_params == retrieval_params'
input_type_in_embedding_event_request_params:
  query: 'retrieval_event.request_params.input_type == (retrieval_params.input_type | strings)'
request_params_empty_when_caller_supplied_none: &no_params
  query: 'retrieval_event.request_params == {}'
request_params_empty_when_input_type_absent: *no_params
wire_mandatory_default_not_reflected_onto_event:
  query: >-
    retrieval_sends(has("input_type")) and (retrieval_event.request_params | objects |
    has("input_type") | not)

# The response, as the event mirrors it.
dimensions_matches_inner_vector_length:
  query: 'retrieval_event.dimensions as $size | answered_embeddings | every(length == $size)'
embedding_event_usage_null_mirrors_response: &no_usage
  query: 'retrieval_event.usage == null and stored_response.usage == null'
rerank_event_usage_null_mirrors_response: *no_usage
embedding_event_response_id_null_mirrors_response:
  query: 'retrieval_event.response_id == null and stored_response.response_id == null'
embedding_event_usage_summed_record_mirrors_response:
  query: 'sums_tokens and retrieval_event.usage.input_tokens == stored_response.usage.input_tokens'
