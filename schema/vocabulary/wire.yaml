# Assertions on the requests that reached a mock provider.

case:
  $extends: [wire_assertions]
  expected_wire_bytes_identical:
    type: identical_calls
    reads: .
    doc: Calls whose requests have the same bytes.

invocation:
  $extends: [wire_assertions]

resume:
  $extends: [wire_assertions]

wire_assertions:
  $doc: Assertions on the requests of a case or call. A body that repeats a member fails each.
  expected_wire_request:
    type: wire
    reads: wire_request()
    attach: [bound_model]
    excludes: [expected_wire_request_includes]
    doc: The whole body of the only request, or a list with the body of each in call and chunk order.
  expected_wire_request_includes:
    type: wire_body
    reads: wire_request()
    attach: [bound_model]
    doc: Members of the only request's body. Copies of the case's schemas and extras stay exact.
  expected_wire_request_absent_keys:
    type: list<string>
    reads: wire_members()
    match: absent
    doc: Top-level members that no request has.
  expected_wire_request_count: {type: int, reads: wire_bodies(), match: length, doc: How many requests were sent.}
  expected_wire_headers:
    type: map<string>
    reads: wire_headers()
    match: every_item
    doc: Headers that every request has exactly once, whatever the case of their names.
  expected_wire_url:
    type: string
    reads: wire_urls()
    match: every_item
    doc: The URL of every request under the fixture's base URL; for Gemini, its path and query without `key`.
  expected_wire_request_checks:
    type: wire_checks
    reads: .
    doc: The older spelling of `expected_wire_request_absent_keys`.

identical_calls:
  $doc: Calls whose requests are compared byte for byte.
  calls: {type: list<int>, required: true, reads: actions, match: same_wire_bytes, doc: Their positions in `calls`.}

wire_checks:
  $doc: Members that no request has, and claims about the requests.
  $claims: true
  response_format_absent: &absent {type: bool, reads: wire_member_is_absent(), doc: No request has this member.}
  tool_choice_absent: *absent
  tools_absent: *absent
  temperature_absent: *absent
  max_tokens_absent: *absent
  top_p_absent: *absent
  seed_absent: *absent
  frequency_penalty_absent: *absent
  presence_penalty_absent: *absent
  stop_absent: *absent
  stop_sequences_absent: *absent

wire_body:
  $doc: The named members of a request's body.
  $other: &extra_or_member
    - {type: exact, named_by: extras, doc: A copy of one of the config's `extras`.}
    - &member {type: document, doc: Any other member.}
  response_format: {type: wire_response_format, doc: OpenAI's structured output.}
  output_config: {type: wire_output_config, doc: Anthropic's structured output.}
  generationConfig: {type: wire_generation_config, doc: Gemini's parameters.}
  tools: {type: list<wire_tool>, doc: The tool definitions.}
  messages: {type: list<wire_message>, doc: The conversation.}

wire_generation_config:
  $doc: Gemini's parameters, among which its extras go.
  $extends: [wire_schema_holder]
  $other: *extra_or_member

wire_message:
  $doc: A message on the wire.
  $other: *member
  tool_calls: {type: list<wire_tool_call>, doc: OpenAI's tool calls.}

wire_tool_call:
  $doc: A tool call on OpenAI's wire.
  $other: *member
  function: {type: wire_function_call, doc: The function that is called.}

wire_function_call:
  $doc: The function of such a call.
  $other: *member
  arguments: {type: string, match: json, doc: "JSON text, compared as the value that it encodes."}

wire_response_format:
  $doc: OpenAI's `response_format`.
  $other: *member
  json_schema: {type: wire_schema_holder, doc: The schema and its settings.}

wire_output_config:
  $doc: Anthropic's `output_config`.
  $other: *member
  format: {type: wire_schema_holder, doc: The schema and its type.}

wire_tool:
  $doc: A tool's definition on the wire.
  $extends: [wire_schema_holder]
  $other: *member
  function: {type: wire_schema_holder, doc: OpenAI's definition.}
  functionDeclarations: {type: list<wire_schema_holder>, doc: Gemini's definitions.}

wire_schema_holder:
  $doc: A part of a body that may hold a copy of a schema.
  $other: *member
  schema: &schema {type: exact, doc: A copy of a schema from the case.}
  responseJsonSchema: *schema
  input_schema: *schema
  parameters: *schema
