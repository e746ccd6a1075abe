expected:
  span_tree:
    type: unordered<root_span>
    reads: invocation_span_tree()
    attach: [otel]
    one_call: true
    doc: Every root span of the call, without detached traces.
  spans_anywhere:
    type: some<lone_span>
    reads: spans
    attach: [otel]
    doc: Spans that were exported, under whatever parent. Each entry is matched by itself.
  never_exported:
    type: list<string | secret_variable>
    reads: .
    match: never_exported
    attach: [otel]
    doc: Texts that are in no exported span, log record or observation.

secret_variable:
  $doc: A secret that is kept out of the file.
  env: {type: string, match: parameter, required: true, doc: The environment variable that holds it. It must not be unset or empty.}

timed_entry:
  $doc: What entries for spans and for observations share.
  name: {type: string, doc: Its name.}
  count: {type: int, match: count, doc: "The entry stands for exactly this many. `children_include` still allows others like them."}
  duration_ms: {type: bounds, doc: Bounds on its width in milliseconds.}

tree_entry:
  $doc: An entry that may list children.
  $extends: [timed_entry]
  children_start_in_order:
    type: bool
    reads: children
    match: start_order
    doc: The listed children start in the order written. Equal starts are in order.

bounds:
  $doc: Inclusive bounds on a number.
  min: {type: number, reads: ., match: min, doc: The least value.}
  max: {type: number, reads: ., match: max, doc: The greatest value.}

lone_span:
  $doc: An OpenTelemetry span, apart from its parent and its children.
  $extends: [timed_entry]
  $tree: span
  trace_id: {type: string, doc: 'Its trace, usually as a token.'}
  kind: {type: 'enum(INTERNAL, SERVER, CLIENT, PRODUCER, CONSUMER, UNSPECIFIED)', doc: Its kind.}
  status: {type: 'enum(OK, ERROR, UNSET)', doc: Its status code. `UNSET` is not `OK`.}
  status_description: {type: string, doc: The description of its status.}
  exception_recorded:
    type: bool
    reads: exception_recorded()
    doc: Whether it has an exception event.
  exception:
    type: span_exception
    reads: span_exceptions()
    match: any_item
    doc: One of its exception events.
  attributes: {type: attributes, doc: Attributes that it has. An integer is not a double.}
  attribute_json:
    type: map<document>
    reads: attributes
    match: json
    doc: Attributes that hold JSON text with these keys, among others.
  attributes_absent:
    type: list<string>
    reads: attributes
    match: absent
    doc: Attributes that it lacks.
  attributes_present:
    type: list<string>
    reads: attributes
    match: present
    doc: Attributes that it has, with any value.
  links: {type: unordered<span_link>, doc: All its links.}
  link_count: {type: int, reads: links, match: length, doc: How many links it has.}

span:
  $doc: An OpenTelemetry span in a tree.
  $extends: [lone_span, tree_entry]
  $tree: span
  children: {type: unordered<span>, excludes: [children_include], doc: 'All its children, in any order.'}
  children_include: {type: includes<span>, reads: children, doc: Children that it has among others.}

root_span:
  $doc: A span without a parent.
  $extends: [span]
  $tree: span
  status:
    type: 'enum(OK, ERROR, UNSET)'
    raises: ERROR
    doc: Its status code. `ERROR` also says that the call is meant to raise.

span_exception:
  $doc: An exception event.
  type: {type: string, doc: Its `exception.type`.}
  message: {type: string, doc: Its `exception.message`.}

span_link:
  $doc: A link from a span.
  target_trace_id: {type: string, doc: The trace that it points to.}
