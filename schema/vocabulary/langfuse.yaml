# The Langfuse observer, its client, and the traces and observations that it writes.

case:
  langfuse_observer:
    type: langfuse_observer
    excludes: [langfuse_observer_config]
    doc: Attaches a Langfuse observer, as any assertion on Langfuse does, and sets its options.
  langfuse_observer_config: {type: langfuse_observer, doc: Another spelling of `langfuse_observer`.}
  langfuse_client:
    type: langfuse_client
    needs: langfuse.client
    doc: Attaches a Langfuse observer whose client also emits spans, as the real SDKs do.
  expected_construction_error:
    type: raised_error
    reads: raised_error()
    raises: true
    doc: Constructing the observer or its client, or first using it, raises this error.

call_arguments:
  caller_invocation_label: {type: string, needs: langfuse.label, becomes: label, doc: The name that the caller gives the call's Langfuse trace.}

expected:
  langfuse_trace:
    type: langfuse_trace
    reads: langfuse_trace()
    attach: [langfuse]
    one_call: true
    doc: The one Langfuse trace of the call.
  langfuse_traces:
    type: unordered<langfuse_trace>
    reads: langfuse_traces()
    attach: [langfuse]
    doc: Every Langfuse trace, the detached ones included.
  langfuse_traces_include:
    type: includes<langfuse_trace>
    reads: langfuse_traces()
    excludes: [langfuse_traces]
    attach: [langfuse]
    doc: Some of those traces.
  observations_anywhere:
    type: some<observation>
    reads: all_observations()
    attach: [langfuse]
    doc: Observations of any trace, under whatever parent. Each entry is matched by itself.
  langfuse_observations_on_global:
    type: bool
    reads: global_spans
    match: langfuse_leak
    attach: [langfuse, global]
    doc: Some span with `langfuse.observation.*` attributes reached the global tracer provider.
  no_langfuse_observations_on_global:
    type: bool
    reads: global_spans
    match: langfuse_leak
    attach: [langfuse, global]
    refuted_by: &leaked {global_spans: [&leak {name: leak, attributes: {langfuse.observation.input: text}}]}
    doc: No span with those attributes reached the global tracer provider.
  payload_bearing_langfuse_observations_on_global:
    type: bool
    reads: global_spans
    match: langfuse_leak
    attach: [langfuse, global]
    doc: A Langfuse span reached the global tracer provider with state, or a call's input, output, extras or error message.
  no_payload_bearing_langfuse_observations_on_global:
    type: bool
    reads: global_spans
    match: langfuse_leak
    attach: [langfuse, global]
    refuted_by: *leaked
    doc: No Langfuse span reached the global tracer provider with such a payload.
  no_langfuse_observations_on_private:
    type: bool
    reads: spans
    match: langfuse_leak
    attach: [langfuse, otel]
    refuted_by: {spans: [*leak]}
    doc: No Langfuse span reached the engine's own tracer provider.

langfuse_observer:
  $doc: The options of the Langfuse observer.
  disable_provider_payload:
    type: bool
    doc: Withholds the input, output and error message of provider and tool calls. On by default.
  disable_state_payload: {type: bool, doc: Keeps state out of the trace's input and output. On by default.}
  disable_llm_spans: {type: bool, doc: Writes no generations.}
  payload_byte_cap: {type: int, doc: The most bytes of any one payload; by default 65536.}
  in_memory:
    type: bool
    needs: langfuse.in_memory
    doc: Gives it a recording client in place of the SDK, which copies what observations carry to their trace and so hides what the trace lacks.
  trace_input_from_state:
    type: &trace_hook enum(returns_job_input_summary, returns_job_output_summary, returns_state_snapshot, returns_null)
    means: &trace_hooks
      returns_job_input_summary: {returns: {summary: job-input}}
      returns_job_output_summary: {returns: {summary: job-output}}
      returns_state_snapshot: {returns_state: true}
      returns_null: {returns: null}
    doc: >-
      A hook for the trace's input, which returns `{summary: job-input}`, `{summary: job-output}`,
      the state, or null.
  trace_output_from_state: {type: *trace_hook, means: *trace_hooks, doc: The same for the trace's output.}

langfuse_client:
  $doc: Who constructs the Langfuse client, and on which tracer provider.
  mode:
    type: enum(credentials, supplied)
    required: true
    doc: Whether the engine constructs it from credentials or is handed one.
  provider: {type: "enum(global, isolated)", doc: What a supplied client is bound to; by default `global`.}
  preexisting_same_key_client:
    type: bool
    doc: A client for the same credential exists first, on the global provider.
  unknown_binding: {type: bool, needs: langfuse.unknown_binding, doc: That earlier client does not show which provider it is bound to.}
  accept_shared_provider: {type: bool, doc: The caller accepts that payloads reach a shared provider.}

langfuse_trace:
  $doc: A Langfuse trace. A field that the observer left unset reads as null.
  id: {type: string, doc: Its id.}
  name: {type: string, doc: Its name.}
  sessionId: {type: string, doc: The session that it is grouped into.}
  userId: {type: string, doc: Its user.}
  input: {type: exact, doc: Its input.}
  output: {type: exact, doc: Its output.}
  tags: {type: set<string>, doc: Its tags.}
  release: {type: string, doc: The release of the application.}
  version: {type: string, doc: The version of the traced logic.}
  environment: {type: string, doc: Its environment.}
  metadata: {type: document, doc: Keys of its metadata.}
  metadata_absent: {type: list<string>, reads: metadata, match: absent, doc: Keys that its metadata lacks.}
  observations: {type: unordered<observation>, doc: All the observations directly under it.}
  observations_include:
    type: includes<observation>
    reads: observations
    excludes: [observations]
    doc: Some of the observations directly under it.

observation:
  $doc: A Langfuse observation. A field that the observer left unset reads as Langfuse's default.
  $tree: observation
  $extends: [tree_entry]
  type:
    type: enum(span, generation, event, embedding, retriever, tool, agent, chain, guardrail, evaluator)
    doc: Its type.
  level: {type: "enum(DEBUG, DEFAULT, WARNING, ERROR)", doc: Its level.}
  statusMessage: {type: string, doc: Its status message.}
  model: {type: string, attach: [bound_model], doc: The model that was called.}
  modelParameters: {type: document, doc: Parameters of the request.}
  usage: {type: document, doc: "Its `input`, `output` and `total` token counts."}
  usageDetails: {type: document, doc: Its usage figures of any kind.}
  costDetails: {type: document, doc: Its costs.}
  input: {type: document, doc: Its input.}
  output: {type: document, doc: Its output.}
  input_parses_as_messages:
    type: list<parsed_message>
    reads: decoded_input()
    doc: The messages of its input, which is decoded if it is JSON text.
  input_is_raw_string_with_marker:
    type: bool
    reads: input_is_truncated_text()
    doc: Whether its input is text that ends with the truncation marker.
  metadata: {type: document, doc: Keys of its metadata.}
  metadata_absent: {type: list<string>, reads: metadata, match: absent, doc: Keys that its metadata lacks.}
  metadata_truncation: {type: map<truncation>, reads: payload_facts(), doc: Values of its metadata that were truncated.}
  prompt_entity_link: {type: string, reads: promptName, doc: The name of the Langfuse prompt that it links to.}
  prompt_entity_link_absent: {type: bool, reads: has_no_prompt_link(), doc: Whether it links to none.}
  children: {type: unordered<observation>, doc: All the observations directly under it.}
  children_include:
    type: includes<observation>
    reads: children
    excludes: [children]
    doc: Some of the observations directly under it.
