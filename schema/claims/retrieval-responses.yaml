# What an embedding or rerank call returned or raised. The definitions are in retrieval.jq.

# Vectors.
vectors_length_matches_input_length:
  query: '(stored_response.vectors | arrays | length) == (retrieval_items | length)'
all_vectors_same_dimensionality:
  query: 'stored_response.vectors | map(length) | same'
dimensions_field_matches_inner_vector_length:
  query: 'stored_response | .dimensions as $size | .vectors | every(length == $size)'
vectors_in_input_order: &in_order
  query: 'stored_response.vectors == answered_embeddings'
vectors_assembled_from_embeddings_float_in_input_order: *in_order
vectors_concatenated_in_input_order: *in_order
vector_at_index_zero_matches_first_input:
  query: '(stored_response.vectors[0] | arrays) == answered_embeddings[0]'
vector_at_index_one_matches_second_input:
  query: '(stored_response.vectors[1] | arrays) == answered_embeddings[1]'
vector_at_index_two_matches_third_input:
  query: '(stored_response.vectors[2] | arrays) == answered_embeddings[2]'
base64_embedding_decoded_to_float_vector: &decoded
  query: 'stored_response.vectors == (answered_embeddings | map(unpacked_floats))'
decoded_vectors_in_input_order: *decoded

# Results.
results_sorted_by_relevance_descending: &sorted
  query: >-
    stored_response.results | map(.relevance_score) | every(type == "number") and . == (sort |
    reverse)
results_globally_sorted_by_score_descending_across_chunks: *sorted
each_index_valid_into_input_documents:
  query: 'stored_response.results | every(.index | IN(retrieval_items | keys[]))'
no_duplicate_index_across_stitched_results:
  query: 'stored_response.results | map(.index) | distinct'
chunk_local_indices_rebased_to_absolute_positions: &ranked
  query: 'ranks_as_answered'
result_indices_are_absolute_into_original_document_list: *ranked
top_k_honored_after_global_sort: *ranked
result_count_matches_response:
  query: >-
    (retrieval_event.result_count, (stored_response.results | length)) ==
    (answered_results[:retrieval_call.top_k] | length)
result_count_equals_top_k:
  query: '(stored_response.results | length) == planned_top_k'
result_count_below_top_k_permitted:
  query: '(stored_response.results | arrays | length) < planned_top_k'
result_count_at_most_top_k:
  query: '(stored_response.results | arrays | length) <= planned_top_k'
result_count_at_most_document_count:
  query: '(stored_response.results | arrays | length) <= (retrieval_items | length)'
top_k_exceeding_document_count_permitted:
  query: 'retrieval_succeeded and planned_top_k > (retrieval_items | length)'

# Echoed documents.
echoed_documents_preserved_verbatim: &verbatim
  query: 'echoed_as(type == "string"; .)'
echoed_document_preserved_verbatim: *verbatim
echoed_text_preserved_verbatim_on_document: *verbatim
omitted_echo_left_null_not_autofilled: &not_echoed
  query: 'echoed_as(. == null; null)'
document_null_when_provider_omits_echo: *not_echoed
absent_echo_surfaced_as_null: *not_echoed
echo_not_fabricated_from_input_documents: *not_echoed
every_document_null_when_cohere_omits_echo:
  query: 'stored_response.results | every(.document == null)'
empty_string_echo_present_surfaced_as_empty_string:
  query: 'echoed_as(. == ""; "")'
textdoc_object_unwrapped_to_text:
  query: 'echoed_as(objects | has("text"); .text)'
imagedoc_maps_document_to_null:
  query: 'echoed_as(objects | has("image"); null)'
per_result_document_shape_variance_preserved:
  query: 'echoed_as(true; strings // (.text | strings) // null)'

# The model and the response id.
model_is_bound_id: &bound_model
  query: 'stored_response.model == retrieval_provider.model'
model_is_bound_id_when_cohere_omits_echo: *bound_model
model_is_bound_id_when_tei_omits_echo: *bound_model
response_id_from_top_level_id:
  query: 'stored_response.response_id == (retrieval_answers[0].id | strings)'
response_id_from_first_chunk_id:
  query: 'stored_response.response_id == (retrieval_answers[0].id | strings)'
response_id_null_when_jina_omits: &no_id
  query: 'stored_response.response_id == null'
response_id_null_when_openai_omits: *no_id
response_id_null_openai_surfaces_none: *no_id
response_id_null_tei_surfaces_none: *no_id
malformed_response_id_nulled: *no_id
response_id_not_coerced_to_string: *no_id
malformed_first_chunk_id_nulled: *no_id
no_fall_through_to_later_chunk_id: *no_id
empty_string_response_id_nulled: *no_id
response_id_empty_string_not_surfaced: *no_id

# Usage.
total_tokens_maps_to_input_tokens: &tokens
  query: 'sums_tokens'
prompt_tokens_maps_to_input_tokens: *tokens
billed_units_input_tokens_maps_to_input_tokens: *tokens
billed_units_input_tokens_summed_across_chunks: *tokens
input_tokens_summed_across_chunks: *tokens
stitched_usage_is_sum_of_sound_chunk_figures: *tokens
usage_unaffected_by_malformed_response_id: *tokens
usage_unaffected_by_malformed_first_chunk_id: *tokens
usage_unaffected_by_empty_response_id: *tokens
search_units_maps_to_search_units:
  query: >-
    stored_response.usage.search_units == (retrieval_answer.meta.billed_units.search_units |
    numbers)
search_units_null_when_jina_omits:
  query: 'stored_response.usage | objects | .search_units == null'
input_tokens_null_when_cohere_omits:
  query: 'stored_response.usage | objects | .input_tokens == null'
malformed_input_tokens_not_reported_usage_null: &no_usage
  query: 'stored_response.usage == null'
usage_not_coerced_or_fabricated: *no_usage
malformed_search_units_not_reported_usage_null: *no_usage
usage_not_clamped_or_fabricated: *no_usage
malformed_chunk_input_tokens_collapses_stitched_usage_null: *no_usage
stitched_usage_not_partial_sum_of_wellformed_chunks: *no_usage

# `raw` is what the provider sent: the one body, or the list of them.
verbatim_response_preserved_on_raw: &raw
  query: 'keeps_raw'
verbatim_textdoc_object_on_raw: *raw
verbatim_imagedoc_object_on_raw: *raw
verbatim_mixed_shapes_on_raw: *raw
raw_is_single_verbatim_response_object_not_list: *raw
raw_is_list_of_per_chunk_response_objects: *raw
raw_preserves_base64_strings_verbatim: *raw
extra_precision_preserved_on_raw: *raw
malformed_value_preserved_verbatim_on_raw: *raw
malformed_id_preserved_verbatim_on_raw: *raw
malformed_first_chunk_id_preserved_verbatim_on_raw: *raw
empty_id_preserved_verbatim_on_raw: *raw
both_chunk_responses_preserved_verbatim_on_raw_list: *raw

# Calls that succeed, though they might be thought not to.
no_provider_invalid_response_raised: &succeeds
  query: 'retrieval_succeeded'
mapping_does_not_error_on_input_type: *succeeds
mapping_does_not_error_on_return_documents: *succeeds
no_error_raised_on_unrecognized_precision: *succeeds
no_error_raised_when_declared_field_absent: *succeeds

# Calls that raise.
exception_raised_out_of_embed_call: &raises
  query: 'retrieval_raised'
exception_raised_out_of_rerank_call: *raises
exception_propagates_out_of_rerank_call: *raises
no_embedding_response_stored_on_failure: *raises
fails_loud_no_embedding_response_stored: *raises
whole_call_fails_loud_no_partial_stitch: *raises
provider_invalid_response_raised: &invalid_response
  query: 'refused_answer'
out_of_range_index_detected: *invalid_response
duplicate_index_detected: *invalid_response
top_k_violation_detected: *invalid_response
non_object_scalar_document_echo_detected: *invalid_response
malformed_base64_raises_provider_invalid_response: *invalid_response
malformed_base64_not_truncated_or_padded: *invalid_response
non_conforming_embedding_shape_raises_provider_invalid_response: *invalid_response
no_truncated_score_returned: &invalid_request
  query: 'refused_by_provider'
no_truncated_vector_returned: *invalid_request
over_token_400_maps_to_provider_invalid_request: *invalid_request
bare_400_maps_to_provider_invalid_request: *invalid_request
bare_400_not_misclassified_as_unavailable: *invalid_request
rate_limit_not_misclassified_as_unavailable:
  query: 'retrieval_raised("provider_rate_limit")'
