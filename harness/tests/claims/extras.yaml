# Claims about an embedding call's extras, which releases of the spec after v0.109.0 use.

state: {fields: {reply: {type: record, default: null}}}
entry: embed
edges: [{from: embed, to: END}]

cases:
  - name: agreeing
    mapping: cohere
    nodes:
      embed:
        calls_embed: {input: [a], stores_response_in: reply, config: {dimensions: 1, input_type: query, extras: {output_dimension: 1, input_type: search_query}}}
    mock_embedding: [{body: {id: e, embeddings: {float: [[0.5]]}}}]
    expected:
      invariants:
        wire_output_dimension_is_declared_value_once: true
        matching_extras_output_dimension_no_op: true
        matching_extras_input_type_no_op: true
        wire_input_type_emitted_once: true
  - name: undeclared
    mapping: cohere
    nodes:
      embed:
        calls_embed: {input: [a], stores_response_in: reply, config: {extras: {output_dimension: 1}}}
    mock_embedding: [{body: {id: e, embeddings: {float: [[0.5]]}}}]
    expected:
      invariants:
        extras_output_dimension_forwarded_untouched: true
        unmanaged_when_declared_field_absent: true
        no_error_raised_when_declared_field_absent: true
  - name: merged
    mapping: cohere
    nodes:
      embed:
        calls_embed: {input: [a], stores_response_in: reply, config: {extras: {embedding_types: [int3, ""]}}}
    mock_embedding: [{body: {id: e, embeddings: {float: [[0.5]]}}}]
    expected:
      invariants:
        wire_request_embedding_types_merged_mapping_value_first: true
        unrecognized_precision_string_is_not_malformed: true
        empty_string_element_is_not_malformed: true
        no_error_raised_on_unrecognized_precision: true
  - name: conflicting_dimensions
    mapping: cohere
    nodes:
      embed:
        calls_embed: {input: [a], stores_response_in: reply, config: {dimensions: 1, extras: {output_dimension: 2}}}
    expected_error: {category: provider_invalid_request}
    expected:
      invariants:
        declared_dimensions_conflict_on_renamed_wire_key_rejected_pre_send: true
        extras_output_dimension_neither_dropped_nor_forwarded: true
  - name: conflicting_input_type
    mapping: cohere
    nodes:
      embed:
        calls_embed: {input: [a], stores_response_in: reply, config: {extras: {input_type: search_query}}}
    expected_error: {category: provider_invalid_request}
    expected:
      invariants:
        always_managed_key_has_no_declared_absent_branch: true
        conflicting_extras_input_type_rejected_pre_send: true
  - name: conflicting_prompt_name
    tei_embedding_provider: {input_type_prompt_map: {query: query}}
    nodes:
      embed:
        calls_embed: {input: [a], stores_response_in: reply, config: {input_type: query, extras: {prompt_name: other}}}
    expected_error: {category: provider_invalid_request}
    expected:
      invariants:
        conflicting_extras_prompt_name_rejected_pre_send: true
  - name: own_prompt_name
    mapping: tei
    nodes:
      embed:
        calls_embed: {input: [a], stores_response_in: reply, config: {extras: {prompt_name: other}}}
    mock_embedding: [{body: [[0.5]]}]
    expected:
      invariants:
        mapping_produced_no_prompt_name: true
        extras_prompt_name_forwarded_untouched: true
        unmanaged_when_key_not_produced: true
  - name: prefixed
    tei_embedding_provider: {query_prefix: "q: "}
    nodes:
      embed:
        calls_embed: {input: [a], stores_response_in: reply, config: {input_type: query}}
    mock_embedding: [{body: [[0.5]]}]
    expected:
      invariants:
        client_side_prefix_applied_to_input: true
        wire_body_stays_minimal_prompt_name_absent: true
