# What `conform check --expect` reads. `check` itself looks for `never_exported`, before it hides
# those texts from the matcher, and nests the spans into `span_forest`.

expectation_file:
  $doc: What a program's traces must hold, for `conform check`.
  name: {type: string | int, match: prose, doc: Its name in reports; by default the file's stem.}
  description: {type: string, match: prose, doc: What it is for.}
  mock_llm:
    type: list<string | llm_mock_reply> | llm_mock | string
    doc: "The replies that the command's model calls get, or the path of a file of them, from this file's folder."
  mock_llm_stream:
    type: list<list<any> | llm_stream_attempts>
    doc: For each streamed call, its OpenAI chunks.
  expected: {type: expected_traces, reads: ., doc: What the traces must hold.}

expected_traces:
  $doc: Assertions on all the traces that were read or received.
  span_tree: {type: unordered<span>, reads: span_forest, doc: The root spans of all the traces.}
  span_tree_include:
    type: includes<span>
    reads: span_forest
    excludes: [span_tree]
    doc: Root spans that are there among others.
  spans_anywhere: {type: some<lone_span>, reads: spans, doc: "Spans under whatever parent. Each entry is matched by itself."}
  langfuse_trace: {type: langfuse_trace, reads: langfuse_trace(), doc: The one Langfuse trace.}
  langfuse_traces: {type: unordered<counted_langfuse_trace>, reads: langfuse_traces(), doc: Every Langfuse trace.}
  log_records: {type: some<log_record>, reads: log_records(), doc: Log records that are there among others.}
  log_records_absent: {type: none<log_record>, reads: log_records(), doc: Log records of which none is there.}
  never_exported:
    type: list<string | secret_variable>
    match: parameter
    doc: Texts that are in no span, log record or Langfuse data.

counted_langfuse_trace:
  $doc: A Langfuse trace among others.
  $extends: [langfuse_trace]
  count: {type: int, match: count, doc: The entry stands for exactly this many traces.}
