# Claims about provider calls, on graphs that make several calls of several kinds. Each claim must
# pick out the calls that it speaks of.

state: {fields: {v: {type: any, default: null}}}
entry: plain
nodes:
  plain: {calls_llm: {messages: [{role: user, content: plain}]}}
  cached: {calls_llm: {messages: [{role: user, content: cached}], config: {temperature: 0.5}}}
  unmetered: {calls_llm: {messages: [{role: user, content: unmetered}]}}
  embed: {calls_embed: {input: [a]}}
  embed_again: {calls_embed: {input: [b]}}
  rank_by_units: {calls_rerank: {query: q, documents: [a]}}
  rank_by_tokens: {calls_rerank: {query: q, documents: [b]}}
  asked_tool:
    calls_tool: {tool_name: almanac, tool_call_id: call-1, arguments: {day: 1}, mock_tool: {returns: rain}}
  own_tool: {calls_tool: {tool_name: clock, arguments: {}, mock_tool: {returns: noon}}}
edges:
  - {from: plain, to: cached}
  - {from: cached, to: unmetered}
  - {from: unmetered, to: embed}
  - {from: embed, to: embed_again}
  - {from: embed_again, to: rank_by_units}
  - {from: rank_by_units, to: rank_by_tokens}
  - {from: rank_by_tokens, to: asked_tool}
  - {from: asked_tool, to: own_tool}
  - {from: own_tool, to: END}
mock_llm:
  - body:
      id: plain
      model: m
      choices: &text [{index: 0, message: {role: assistant, content: Done.}, finish_reason: stop}]
      usage: {prompt_tokens: 7, completion_tokens: 2, total_tokens: 9}
  - body:
      id: cached
      model: m
      choices:
        - index: 0
          finish_reason: tool_calls
          message:
            role: assistant
            content: null
            tool_calls: [{id: call-1, type: function, function: {name: almanac, arguments: "{}"}}]
      usage: {prompt_tokens: 11, completion_tokens: 3, total_tokens: 14, prompt_tokens_details: {cached_tokens: 8}}
  - body: {id: unmetered, choices: *text, usage: {prompt_tokens: many, completion_tokens: 5, total_tokens: 6}}
mock_embedding:
  - body: {id: e1, model: e, data: &vector [{index: 0, embedding: [0.5]}], usage: {prompt_tokens: 4}}
  - body: {id: e2, model: e, data: *vector}
mock_rerank:
  - body: {id: r1, model: r, results: &ranked [{index: 0, relevance_score: 0.5}], meta: {billed_units: {search_units: 1}}}
  - body: {id: r2, model: r, results: *ranked, meta: {billed_units: {input_tokens: 13}}}

cases:
  - name: spans
    otel_observer: {disable_provider_payload: false}
    expected:
      invariants:
        exactly_one_llm_span_when_retry_absent: true
        attempt_index_defaults_to_zero: true
        baseline_attributes_still_emit_alongside_attempt_index: true
        cache_read_attribute_equals_usage_field: true
        cache_attribute_absent_when_field_unpopulated: true
        tool_call_names_and_ids_index_aligned: true
        count_equals_names_length: true
        tool_call_attributes_omitted_when_none_requested: true
        identity_projections_present_regardless_of_flag: true
        input_usage_attributes_omitted_when_prompt_tokens_null: true
        output_and_total_usage_attributes_emitted_when_sound: true
        malformed_wire_prompt_tokens_nulled_before_event_and_span: true
        embedding_span_name_is_openarmature_embedding_complete: true
        rerank_span_name_is_openarmature_rerank_complete: true
        core_genai_semconv_subset_emitted: true
        input_tokens_omitted_when_provider_reports_none: true
        input_tokens_emitted_when_provider_reports_it: true
        search_units_emitted_when_provider_reports_it: true
        search_units_omitted_when_provider_reports_none: true
        oa_namespace_tool_attributes_emitted: true
        payload_on_populates_tool_arguments_and_result: true
        n_attempts_emit_n_llm_spans: true
        no_edge_spans: true
  - name: metrics
    otel_observer: {enable_metrics: true}
    expected:
      invariants:
        two_token_usage_observations_input_and_output: true
        embedding_records_input_token_only: true
        no_output_token_observation_for_embedding: true
        rerank_records_input_token_when_reported: true
        output_token_usage_observation_recorded_when_completion_sound: true
        no_input_token_usage_observation_when_prompt_tokens_null: true
        no_token_usage_observation_when_search_units_only: true
        one_duration_observation_per_call: true
        duration_recorded_for_rerank: true
        rerank_operation_dimension_is_rerank: true
  - name: observations
    caller_metadata: {tenant: north}
    expected:
      invariants:
        observation_type_is_embedding_not_generation: true
        observation_type_is_retriever_not_generation: true
        renders_as_dedicated_tool_observation_not_generation: true
        tool_name_and_call_id_in_metadata: true
        caller_metadata_reaches_tool_observation: true
        usage_details_input_omitted_when_no_usage_record: true
        usage_details_empty_when_no_usage_record: true
        generation_usage_input_omitted_when_prompt_tokens_null: true
        generation_usage_output_and_total_present_when_sound: true
  - name: events
    typed_observers: [{name: tools_only, filter_event_type: ToolCallEvent}, {name: all}]
    expected:
      invariants:
        typed_event_arrives_within_calling_node_span: true
        input_messages_populated_unconditionally: true
        request_params_carries_only_caller_supplied_keys: true
        output_content_null_when_tool_calls_present_with_empty_content: true
        response_model_null_when_absent_from_response: true
        event_usage_prompt_tokens_null_not_verbatim_wire_value: true
        zero_token_events_on_non_streamed_call: true
        zero_tool_call_failed_events_on_success: true
        tool_call_id_matches_requesting_llm_output_tool_calls_id: true
        standalone_tool_call_id_is_null: true
        exactly_two_embed_requests_issued: true
