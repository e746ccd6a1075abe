# What an embedding or rerank call sent. The definitions are in retrieval.jq.

# How many requests.
exactly_one_request_issued:
  query: '.requests | length == 1'
exactly_one_embed_request_issued:
  query: 'exchanges("embedding") | length == 1'
exactly_two_embed_requests_issued:
  query: 'exchanges("embedding") | length == 2'
exactly_three_embed_requests_issued:
  query: 'exchanges("embedding") | length == 3'
exactly_one_rerank_request_issued:
  query: 'exchanges("rerank") | length == 1'
exactly_three_rerank_requests_issued:
  query: 'exchanges("rerank") | length == 3'
no_retry_loop:
  query: 'one_retrieval_call | (retrieval_requests | length == 1) and .outcome == "errored"'
no_embed_request_issued:
  query: '.outcome != null and all(.requests[]; .provider != "embedding")'
no_rerank_request_issued:
  query: '.outcome != null and all(.requests[]; .provider != "rerank")'

# Where they went, and with which arguments.
authorization_bearer_header_present:
  query: >-
    retrieval_requests | every(.headers.authorization == "Bearer " + retrieval_provider.api_key)
wire_request_routes_to_base_url:
  query: >-
    retrieval_requests | every(.url == $mocks[.provider].base_url + .path and (.path |
    test("^(/v[12])?/(embed|embeddings|rerank)$")))
wire_request_carries_model:
  query: 'retrieval_sends(.model == retrieval_provider.model)'
wire_request_is_array_form:
  query: 'retrieval_sends(chunk_of_body | type == "array")'
wire_request_input_sent_verbatim:
  query: 'sends_items_in("input")'
wire_request_texts_match_in_order:
  query: 'sends_items_in("texts")'
wire_request_texts_match_documents_in_order:
  query: 'sends_items_in("texts")'
wire_request_documents_match_in_order:
  query: 'sends_items_in("documents")'
wire_request_documents_sent_as_string_array:
  query: 'retrieval_sends(.documents | arrays | every(type == "string"))'
wire_request_carries_top_n_from_top_k:
  query: 'retrieval_sends(.top_n == planned_top_k)'
wire_request_omits_top_n_when_top_k_absent:
  query: 'one_retrieval_call | retrieval_omits("top_n")'
wire_request_carries_dimensions_field: &dimensions
  query: 'retrieval_sends(.dimensions == (retrieval_params.dimensions | numbers))'
wire_dimensions_is_declared_value_once: *dimensions
wire_request_carries_output_dimension_field: &output_dimension
  query: 'retrieval_sends(.output_dimension == (retrieval_params.dimensions | numbers))'
wire_output_dimension_is_declared_value_once: *output_dimension
wire_request_omits_output_dimension_when_dimensions_absent:
  query: 'one_retrieval_call | retrieval_omits("output_dimension")'

# Echoes and truncation.
wire_request_return_text_false:
  query: 'retrieval_sends(.return_text == false)'
wire_request_return_text_true:
  query: 'retrieval_sends(.return_text == true)'
wire_request_return_documents_false: &no_echo
  query: 'retrieval_sends(.return_documents == false)'
wire_request_return_documents_false_explicit: *no_echo
wire_request_overrides_jina_true_default: *no_echo
wire_request_return_documents_true:
  query: 'retrieval_sends(.return_documents == true)'
wire_request_omits_return_documents:
  query: 'retrieval_omits("return_documents")'
wire_request_omits_return_documents_field:
  query: 'retrieval_omits("return_documents")'
wire_body_byte_identical_to_default_path:
  query: >-
    retrieval_sends(. == (retrieval_call | {model: retrieval_provider.model, query, documents} + (if
    .top_k then {top_n: .top_k} else {} end)))
wire_request_truncate_false:
  query: 'retrieval_sends(.truncate == false)'
wire_request_truncation_false:
  query: 'retrieval_sends(.truncation == false)'
wire_truncation_is_managed_false_unduplicated:
  query: 'retrieval_sends(.truncation == false)'
wire_request_truncate_none:
  query: 'retrieval_sends(.truncate == "NONE")'
wire_truncate_is_managed_none_unduplicated:
  query: 'retrieval_sends(.truncate == "NONE")'
wire_request_omits_truncation:
  query: 'retrieval_omits("truncation", "truncate")'
truncate_absent_from_wire:
  query: 'retrieval_omits("truncate")'

# How `input_type` is realized.
wire_request_carries_prompt_name_query:
  query: 'retrieval_sends(.prompt_name == "query")'
wire_request_carries_prompt_name_passage:
  query: 'retrieval_sends(.prompt_name == "passage")'
wire_request_omits_prompt_name_when_input_type_absent:
  query: 'one_retrieval_call | retrieval_omits("prompt_name")'
wire_body_stays_minimal_prompt_name_absent:
  query: 'retrieval_omits("prompt_name")'
mapping_produced_no_prompt_name:
  query: 'retrieval_sends(.prompt_name == retrieval_call.config.extras.prompt_name)'
wire_body_byte_identical_to_symmetric_path:
  query: >-
    retrieval_sends(. == {inputs: retrieval_items} or . == {model: retrieval_provider.model, input:
    retrieval_items})
wire_request_carries_task_retrieval_query:
  query: 'retrieval_sends(.task == "retrieval.query")'
wire_request_carries_task_retrieval_passage:
  query: 'retrieval_sends(.task == "retrieval.passage")'
wire_request_carries_task_text_matching:
  query: 'retrieval_sends(.task == "text-matching")'
wire_request_omits_task_when_input_type_absent:
  query: 'one_retrieval_call | retrieval_omits("task")'
wire_request_omits_input_type_field:
  query: 'retrieval_omits("input_type")'
wire_request_input_carries_query_prefix:
  query: 'sends_prefixed(retrieval_provider.query_prefix)'
wire_request_input_carries_document_prefix:
  query: 'sends_prefixed(retrieval_provider.document_prefix)'
client_side_prefix_applied_to_input:
  query: 'sends_prefixed(retrieval_provider[retrieval_params.input_type + "_prefix"])'
wire_request_carries_input_type_search_query:
  query: 'retrieval_sends(.input_type == "search_query")'
wire_request_carries_input_type_search_document: &search_document
  query: 'retrieval_sends(.input_type == "search_document")'
wire_request_input_type_search_document_default: *search_document
wire_request_carries_input_type_search_document_when_input_type_absent: *search_document
wire_request_carries_input_type_classification:
  query: 'retrieval_sends(.input_type == "classification")'
classification_not_rejected_pre_send:
  query: 'retrieval_sends(.input_type == "classification")'
wire_request_carries_input_type_clustering:
  query: 'retrieval_sends(.input_type == "clustering")'
clustering_not_rejected_pre_send:
  query: 'retrieval_sends(.input_type == "clustering")'
wire_input_type_emitted_once:
  query: 'retrieval_sends(has("input_type"))'

# Chunks.
chunk_texts_sizes_4_4_1_consecutive_slices:
  query: 'chunked_as([4, 4, 1])'
chunk_texts_sizes_96_4_consecutive_slices:
  query: 'chunked_as([96, 4])'
chunk_inputs_sizes_2_2_1_consecutive_slices:
  query: 'chunked_as([2, 2, 1])'
chunked_by_count_into_sizes_2_1:
  query: 'chunked_as([2, 1])'
over_cap_request_chunked_not_sent_whole:
  query: 'retrieval_chunks | length > 1 and add == retrieval_items'
over_token_chunk_not_sub_chunked_by_tokens: &by_count
  query: >-
    (retrieval_provider | .chunk_size // {tei: 32, cohere: 96}[.vendor] // 2048) as $cap
    | chunked_as(retrieval_items | [range(0; length; $cap) as $at | .[$at:$at + $cap] | length])
multi_input_chunk_sent_as_one_request_not_token_sub_chunked: *by_count
token_sub_chunker_would_issue_two_requests_and_fail: *by_count
both_chunk_requests_reached_wire_before_raise:
  query: '(retrieval_requests | length == 2) and retrieval_raised'
same_query_on_every_chunk_request:
  query: 'retrieval_sends(.query == retrieval_call.query)'
identical_per_call_params_across_chunks:
  query: >-
    one_retrieval_call | retrieval_requests | length > 1 and (map(.body | del(.inputs, .input, .texts,
    .documents)) | same)
chunk_requests_omit_output_dimension:
  query: 'retrieval_omits("output_dimension")'
chunk_requests_omit_prompt_name_and_dimensions:
  query: 'retrieval_omits("prompt_name", "dimensions")'
chunk_requests_omit_dimensions_and_encoding_format:
  query: 'retrieval_omits("dimensions", "encoding_format")'

# Extras that no mapping manages.
extras_task_rides_untouched_to_wire:
  query: 'forwards_extra("task")'
input_type_absent_no_managed_task:
  query: 'forwards_extra("task")'
encoding_format_base64_forwarded_to_wire:
  query: 'retrieval_sends(.encoding_format == "base64")'
extras_output_dimension_forwarded_untouched:
  query: 'forwards_extra("output_dimension")'
extras_prompt_name_forwarded_untouched:
  query: 'forwards_extra("prompt_name")'
unmanaged_when_declared_field_absent:
  query: 'retrieval_extras | keys | every(forwards_extra(.))'
unmanaged_when_key_not_produced:
  query: 'retrieval_extras | keys | every(forwards_extra(.))'

# Extras that agree with a managed field.
matching_extras_truncate_is_noop:
  query: >-
    retrieval_succeeded and if retrieval_provider | .vendor == "tei" and .kind == "embedding" then
    retrieval_omits("truncate") else forwards_extra("truncate") end
matching_value_omitted_body_stays_minimal:
  query: 'retrieval_sends(keys - ["prompt_name", "dimensions"] == ["inputs"])'
matching_extras_truncation_is_noop:
  query: 'retrieval_succeeded and forwards_extra("truncation")'
matching_extras_dimensions_no_op:
  query: 'retrieval_succeeded and forwards_extra("dimensions")'
matching_extras_output_dimension_no_op:
  query: 'retrieval_succeeded and forwards_extra("output_dimension")'
matching_extras_input_type_no_op:
  query: 'retrieval_succeeded and forwards_extra("input_type")'

# Extras that are merged into `embedding_types`.
wire_request_embedding_types_float: &float_only
  query: 'retrieval_sends(.embedding_types == ["float"])'
wire_request_embedding_types_is_float_only: *float_only
malformed_extras_embedding_types_treated_as_absent: *float_only
wire_request_embedding_types_contains_float: &has_float
  query: 'retrieval_sends(.embedding_types | any(. == "float"))'
managed_float_not_dropped_by_extras: *has_float
wire_request_embedding_types_contains_float_exactly_once: &one_float
  query: 'retrieval_sends(.embedding_types | map(select(. == "float")) == ["float"])'
caller_supplied_float_not_duplicated: *one_float
wire_request_embedding_types_contains_extras_precision: &has_extras
  query: 'retrieval_sends(retrieval_extras.embedding_types - .embedding_types == [])'
wire_request_embedding_types_contains_all_extras_precisions: *has_extras
extras_embedding_types_merged_not_replaced: &merged
  query: 'retrieval_sends(.embedding_types == merged_embedding_types)'
wire_request_embedding_types_merged_mapping_value_first: *merged
unrecognized_precision_string_is_not_malformed: *merged
empty_string_element_is_not_malformed: *merged

# Calls that are refused before anything is sent.
unrecognized_input_type_rejected_pre_send: &refused
  query: 'refused_before_sending'
not_silently_coerced_to_search_document_default: *refused
conflicting_managed_truncate_rejected_pre_send: *refused
conflicting_managed_truncation_rejected_pre_send: *refused
conflicting_value_not_silently_dropped: *refused
conflicting_value_not_forwarded_to_wire: *refused
relied_upon_default_reject_no_wire_field_to_intercept: *refused
task_managed_while_input_type_set_conflict_rejected_pre_send: *refused
extras_task_neither_dropped_nor_forwarded: *refused
declared_dimensions_conflict_rejected_pre_send: *refused
extras_dimensions_neither_dropped_nor_forwarded: *refused
declared_dimensions_conflict_on_renamed_wire_key_rejected_pre_send: *refused
extras_output_dimension_neither_dropped_nor_forwarded: *refused
always_managed_key_has_no_declared_absent_branch: *refused
conflicting_extras_input_type_rejected_pre_send: *refused
conflicting_extras_prompt_name_rejected_pre_send: *refused
