# Claims about a call that fails after others have succeeded.

state: {fields: {v: {type: any, default: null}}}
entry: embed
nodes:
  embed: {calls_embed: {input: [a]}}
  ask: {calls_llm: {messages: [{role: user, content: first}]}}
  ask_again: {calls_llm: {messages: [{role: user, content: second}]}}
edges: [{from: embed, to: ask}, {from: ask, to: ask_again}, {from: ask_again, to: END}]
mock_embedding:
  - body: {id: e1, model: e, data: [{index: 0, embedding: [0.5]}], usage: {prompt_tokens: 4}}
mock_llm:
  - body:
      id: first
      choices: [{index: 0, message: {role: assistant, content: Done.}, finish_reason: stop}]
      usage: {prompt_tokens: 7, completion_tokens: 2, total_tokens: 9}
  - {status: 503, raises: {error_type: Overloaded, message: Come back later.}}
expected_error: {category: provider_unavailable}

cases:
  - name: spans_events_and_metrics
    otel_observer: {enable_metrics: true}
    expected:
      invariants:
        error_status_and_exception_event_unchanged: true
        zero_llm_completion_events_on_failed_call: true
        no_typed_event_on_failure: true
        error_category_matches_raised_exception_category: true
        completion_and_failed_event_call_ids_distinct: true
        no_token_usage_observation_on_failure: true
        errored_call_records_duration_with_error_type: true
  - name: payloads_shown
    langfuse_observer: {disable_provider_payload: false}
    expected:
      invariants:
        input_output_populated_with_payload_on: true
        error_category_is_status_message: true
        error_type_in_metadata: true
        error_type_and_message_in_metadata: true
        error_type_asserted_literally_from_raises: true
        error_message_gated_by_provider_payload_flag: true
        failure_observation_carries_no_output: true
  - name: payloads_withheld
    expected:
      invariants:
        error_category_retained_when_message_omitted: true
        error_type_retained_under_default_posture: true
        error_message_gated_by_provider_payload_flag: true
        error_message_withheld_with_output_under_payload_disabled: true
