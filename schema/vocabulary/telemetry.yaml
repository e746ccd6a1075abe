# OpenTelemetry and invocation metadata. The span entry itself is in spans.yaml.

case:
  otel_observer: {type: otel_observer, doc: Attaches the OpenTelemetry observer with these options.}
  disable_llm_spans: {type: bool, doc: The OpenTelemetry observer's option of that name.}
  disable_provider_payload: {type: bool, doc: The OpenTelemetry observer's option of that name.}
  disable_genai_semconv: {type: bool, doc: The OpenTelemetry observer's option of that name.}
  enable_metrics: {type: bool, doc: The OpenTelemetry observer's option of that name.}
  detached_subgraphs:
    type: list<string>
    doc: Subgraph nodes, by their own name or their graph's, that start a trace of their own.
  detached_fan_outs:
    type: list<string>
    doc: Fan-out nodes whose instances each start a trace of their own.
  caller_global_otel_active:
    type: bool
    doc: Installs a global tracer provider with its own exporter, as an application would.
  direct_call: {type: direct_call, needs: metadata, doc: A call to the engine outside any invocation.}

otel_observer:
  $doc: The options of the OpenTelemetry observer. An omitted one keeps the engine's default.
  attached: {type: bool, doc: "`false` attaches no observer; logs and events are still captured."}
  disable_llm_spans: {type: bool, doc: Emits no span for an LLM call.}
  disable_provider_payload: {type: bool, doc: Keeps the input and output of calls off their spans.}
  disable_genai_semconv: {type: bool, doc: Keeps the `gen_ai.*` attributes off the spans of calls.}
  payload_byte_cap: {type: int, doc: The size in bytes past which a payload is truncated.}
  enable_metrics: {type: bool, doc: Records the GenAI metrics.}
  checkpoint_spans: {type: bool, needs: otel.checkpoint_spans, doc: "Emits a span called `openarmature.checkpoint.save` for each save, and any others that the engine has for checkpoints."}

direct_call:
  $doc: A call to the engine outside any invocation.
  operation: {type: enum(get_invocation_metadata), required: true, doc: The function to call.}

call_arguments:
  caller_metadata: {type: map<any>, needs: metadata, becomes: metadata, doc: The invocation metadata that the caller supplies.}

body:
  augment_metadata: {type: map<any>, needs: metadata, doc: Adds these entries to the invocation metadata.}
  augment_metadata_from_field:
    type: map<string>
    needs: metadata
    doc: Adds entries to the invocation metadata, each from a state field or a member of the item.
  augment_metadata_from_outer_item:
    type: map<string>
    needs: metadata
    doc: Adds entries to the invocation metadata, each from a member of the enclosing fan-out's item.
  capture_invocation_metadata_into:
    type: string
    needs: metadata
    doc: Reads the invocation metadata into this state field.
  emits_log: {type: emitted_log, needs: otel.logs, doc: Logs a message through the language's ordinary logger.}
  also_emits_via_global_tracer:
    type: global_span
    needs: otel.global
    doc: Emits a span on the global tracer provider, as another library's instrumentation would.

emitted_log:
  $doc: A message that user code logs.
  message: {type: string, required: true, doc: The text.}
  level: {type: "enum(DEBUG, INFO, WARNING, ERROR)", doc: The severity; INFO if omitted.}

global_span:
  $doc: A span of another library.
  span_name: {type: string, required: true, doc: Its name.}

expected:
  traces:
    type: unordered<span_trace>
    reads: span_traces()
    attach: [otel]
    doc: Every trace that holds spans, the invocation's own and each detached one.
  traces_include:
    type: includes<span_trace>
    reads: span_traces()
    excludes: [traces]
    attach: [otel]
    doc: Some of those traces.
  parent_trace:
    type: expected
    reads: .
    attach: [otel]
    doc: An older container for `span_tree`.
  detached_trace_count:
    type: int
    reads: detached_trace_count()
    attach: [otel]
    doc: How many traces hold spans, apart from the invocation's own.
  span_tree_private:
    type: unordered<root_span>
    reads: all_span_trees()
    attach: [otel]
    doc: The root spans on the engine's private tracer provider.
  span_tree_global:
    type: unordered<span>
    reads: global_forest()
    attach: [global]
    doc: The root spans on the global tracer provider.
  otel_spans:
    type: map<root_span>
    reads: root_by_observer()
    attach: [otel]
    doc: An older form of `span_tree`, with the one root span under the observer's name.
  invocation_id:
    type: string
    reads: traced_invocation_id()
    attach: [otel]
    doc: The `openarmature.invocation_id` of the invocation span.
  llm_spans:
    type: list<llm_span>
    reads: llm_attempts()
    attach: [otel]
    doc: Every LLM span, in the order of the attempts.
  llm_span_attributes:
    type: attributes
    reads: only_llm_attributes()
    attach: [otel]
    doc: Attributes of the one LLM span.
  llm_span_attributes_absent:
    type: list<string>
    reads: only_llm_attributes()
    match: absent
    attach: [otel]
    doc: Attributes that the one LLM span lacks.
  log_records:
    type: some<log_record>
    reads: log_records()
    attach: [logs]
    doc: Log records that were emitted, among any others.
  log_records_absent:
    type: none<log_record>
    reads: log_records()
    attach: [logs]
    doc: Log records of which none was emitted.
  metrics:
    type: unordered<metric_recording>
    reads: metric_recordings()
    attach: [metrics]
    doc: Every metric recording.
  determinism_check:
    type: determinism_check
    reads: .
    attach: [otel]
    doc: Compares the spans of several runs.
  direct_call_result:
    type: direct_call_result
    reads: direct_call_result()
    doc: What `direct_call` gave.

span_trace:
  $doc: One OpenTelemetry trace.
  trace_id: {type: string, doc: "Its id, usually as a token."}
  span_tree: {type: unordered<root_span>, doc: Its root spans.}

span:
  attribute_truncation:
    type: map<truncation>
    reads: payload_facts()
    doc: Attributes that are present and truncated.
  attribute_does_not_contain:
    type: map<forbidden_text>
    reads: payload_texts()
    doc: Attributes that are present and lack some text.

parsed_message:
  $doc: A message in the JSON text of a payload.
  $other: &member {type: document, doc: Any other member.}
  tool_calls: {type: list<parsed_tool_call>, doc: The tools that it calls.}

parsed_tool_call:
  $doc: A tool call of such a message.
  $other: *member
  arguments: {type: exact, doc: Its arguments.}

truncation:
  $doc: A payload that was cut to the observer's byte cap.
  max_bytes: {type: int, reads: bytes, match: max, doc: Its greatest size in UTF-8.}
  marker_pattern:
    type: string
    reads: text
    match: ends_with_pattern
    doc: A regular expression that its end matches.
  utf8_valid: {type: bool, doc: Whether the cut fell between two code points.}
  prefix_of_full_serialization:
    type: bool
    doc: Whether the text before the marker is the start of the whole payload.

forbidden_text:
  $doc: Text that a payload must not hold.
  forbidden_substring_kind:
    type: enum(synthetic_base64_prefix)
    required: true
    reads: text
    match: lacks_forbidden_text
    doc: The first 64 characters of each inline image that the case sends.

llm_span:
  $doc: The span of one attempt of an LLM call.
  $extends: [span]
  attempt_index: {type: int, doc: Its `openarmature.llm.attempt_index`.}
  error_category: {type: string, doc: "The category that it failed with, or null if it succeeded."}

lone_span:
  attribute_parses_as_messages:
    type: map<list<parsed_message>>
    reads: attributes
    match: json
    doc: Attributes that hold these messages as JSON text.
  attribute_parses_as_object:
    type: map<exact>
    reads: attributes
    match: json
    doc: Attributes that hold exactly these values as JSON text.
  event_attributes_present:
    type: list<string>
    reads: event_attributes()
    match: present
    doc: Attributes that its events have between them, with any value.

log_record:
  $doc: An OpenTelemetry log record.
  body: {type: string, doc: The message.}
  level: {type: "enum(TRACE, DEBUG, INFO, WARNING, ERROR, FATAL)", doc: The severity.}
  event_name: {type: string, doc: The name of a diagnostic.}
  trace_id: {type: string, doc: The trace of the span that was active.}
  span_id: {type: string, doc: The span that was active.}
  attributes: {type: attributes, doc: "Attributes; `trace_id` and `span_id` may be written here too."}
  attributes_absent: {type: list<string>, reads: attributes, match: absent, doc: Attributes that it lacks.}
  attributes_present: {type: list<string>, reads: attributes, match: present, doc: "Attributes that it has, with any value."}
  body_keys_present: {type: list<string>, reads: body, match: present, doc: "Keys of its body, which is a mapping."}
  count: {type: int, match: count, doc: Exactly how many records match.}

metric_recording:
  $doc: One value recorded on a histogram, or added to a counter.
  instrument: {type: string, doc: The instrument's name.}
  kind: {type: "enum(histogram, counter)", doc: The instrument's kind.}
  unit: {type: string, doc: The instrument's unit.}
  buckets: {type: list<number>, doc: The boundaries that a histogram was configured with.}
  value: {type: number, doc: The value.}
  dimensions: {type: exact, doc: All its attributes.}

determinism_check:
  $doc: A comparison of the spans of several runs, with siblings in any order.
  compare_runs: {type: list<int>, required: true, match: parameter, doc: "The runs, counted from 0."}
  compare:
    type: list<enum(span_tree_structure, span_names, span_status, span_attributes_excluding_ignored)>
    required: true
    match: parameter
    doc: What to compare.
  ignore_attributes:
    type: list<string>
    match: parameter
    doc: Attributes to leave out. A final `*` matches any suffix.
  require_equal: {type: bool, required: true, reads: runs_are_equal(), doc: Whether the runs are equal.}

direct_call_result:
  $doc: What a call outside any invocation gave.
  value: {type: exact, doc: The value that it returned.}
  type: {type: "enum(immutable_mapping, mutable_mapping)", doc: Whether that value can be changed.}
  exception: {type: string, doc: "The type of the error that it raised, or null."}
