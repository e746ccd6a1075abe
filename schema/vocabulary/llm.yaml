# LLM and tool calls, the mock that answers them, and what a call returns.

case:
  mapping:
    type: enum(openai, anthropic, gemini, streaming_unsupported_stub, tei, jina, cohere)
    means: {openai: openai, anthropic: anthropic, gemini: gemini, streaming_unsupported_stub: atomic_stub}
    doc: The wire mapping under test. For an LLM it is `openai` by default.
  provider: {type: llm_provider, doc: How the LLM provider is constructed.}
  mock_llm:
    type: list<string | llm_mock_reply> | llm_mock
    excludes: [mock_provider]
    doc: The mock LLM's replies, one for each request.
  mock_provider: {type: llm_mock, doc: The mock LLM of a case that makes direct calls.}
  mock_llm_stream:
    type: list<list<any> | llm_stream_attempts>
    doc: "For each streamed call, its OpenAI chunks. A last chunk `{error: {status}}` fails the stream."
  call: {type: llm_direct_call, doc: "One call on the LLM provider, outside any graph."}
  calls: {type: list<llm_direct_call>, excludes: [call], doc: "Calls on the LLM provider, in order."}

body:
  calls_llm: {type: llm_node_call, doc: Makes one `complete()` call.}
  calls_llm_from_wrapper:
    type: llm_wrapper_call
    doc: Wraps the node, instance or branch in a middleware that makes one `complete()` call.
  calls_tool: {type: tool_node_call, needs: tools, doc: Runs a mock tool in the tool-call instrumentation scope.}
  calls_tool_from_wrapper:
    type: tool_wrapper_call
    needs: tools
    doc: Wraps the node, instance or branch in a middleware that runs a mock tool.

llm_provider:
  $doc: The construction of a case's LLM provider.
  type: {type: enum(openai_compatible), doc: The kind of client.}
  genai_system: {type: string, becomes: system, doc: Replaces the vendor's name in events and spans.}

mock_reply:
  $doc: What a mock provider answers to one request.
  status: {type: int, range: [200, 599], doc: The HTTP status; 200 by default.}
  headers: {type: map<string | number>, doc: Response headers.}
  body: {type: any, doc: The JSON body.}
  raises: {type: mock_failure, doc: "An error body with this type and message, which replaces any `body`."}
  connection_failure: {type: bool, doc: Drops the connection instead of answering.}
  method: {type: "enum(POST, GET)", doc: "The requests that it answers; POST by default. A catalogue is read with GET."}
  when_request_contains:
    type: string
    doc: Answers only a request that has this text in a string of its body, in whatever order they come.

mock_failure:
  $doc: The error that a mock reply stands for.
  error_type: {type: string | null, doc: The vendor's error code.}
  message: {type: string, doc: The error's message.}
  message_repeat: {type: repeated_text, excludes: [message], doc: A long message.}

repeated_text:
  $doc: As many whole repetitions as fit.
  char: {type: string, required: true, doc: What to repeat.}
  bytes: {type: int, required: true, range: [0], doc: The most bytes of UTF-8.}

llm_mock_reply:
  $doc: What the mock LLM answers to one request, in no vendor's format or as a wire body. A string stands for `text`.
  $extends: [mock_reply]
  stream_body:
    type: list<any>
    excludes: [body, raises]
    doc: "Server-sent events: a chunk, `{event, data}` or `[DONE]` each."
  text:
    type: string | number | bool | map<any> | list<any>
    excludes: &wire_form [status, body, stream_body, raises, connection_failure]
    doc: The answer. What is not a string is sent as its JSON.
  tool_calls: {type: list<string | mock_tool_call>, excludes: *wire_form, doc: The tools that the model calls. A string is a name.}
  usage: {type: mock_usage, excludes: *wire_form, doc: The counts of tokens.}
  id: {type: string, excludes: *wire_form, doc: The id of the response.}
  model: {type: string, excludes: *wire_form, doc: The model that answers.}
  truncated: {type: bool, excludes: *wire_form, doc: The answer stops at the limit on tokens.}
  error:
    - {type: int, range: [400, 599], excludes: *wire_form, doc: "An HTTP error with this status, in the vendor's format."}
    - {type: mock_error, excludes: *wire_form, doc: An error in the vendor's format.}
  delay_ms: {type: int, range: [0, 600000], doc: How long the mock waits before it answers.}
  repeat: {type: bool, doc: "Answers every request that it matches, and not only one."}

mock_tool_call:
  $doc: A call that the mock LLM makes.
  name: {type: string, required: true, doc: The tool.}
  arguments: {type: map<any>, doc: By default the mock makes some that fit the tool's schema.}
  id: {type: string, doc: The id of the call.}

mock_usage:
  $doc: Counts of tokens, which the mock writes by each vendor's arithmetic.
  input: {type: int, range: &count [0, 1000000000000], doc: "All the input, cached or not."}
  output: {type: int, range: *count, doc: "All the output, with the reasoning."}
  cached: {type: int, range: *count, doc: The input that was read from a cache.}
  cache_written: {type: int, range: *count, doc: The input that was written to a cache.}
  reasoning: {type: int, range: *count, doc: The output that was reasoning.}

mock_error:
  $doc: An error of the mock LLM.
  status: {type: int, range: [400, 599], doc: "The HTTP status, which also picks the vendor's word for the error; 500 by default."}
  message: {type: string, doc: The error's message.}
  mid_stream: {type: bool, doc: "A stream sends its content, and then the error in place of its end."}

llm_mock:
  $doc: The mock LLM, with what its provider is told.
  responses:
    type: list<string | llm_mock_reply>
    doc: One reply for each request. A request that finds none fails the case.
  capabilities: {type: llm_capabilities, doc: What the provider is told about the model.}
  health_endpoint: {type: llm_health_reply, doc: The answer to every `ready()` probe.}

llm_health_reply:
  $doc: What the mock LLM answers to a probe.
  $extends: [mock_reply]
  path: {type: string, doc: The path that is probed.}

llm_capabilities:
  $doc: What a provider knows about its model beforehand.
  supports_image_input: {type: bool, becomes: image_input, doc: Whether the model takes images.}
  supports_native_response_format: {type: bool, becomes: native_structured_output, doc: Whether the server has `response_format`.}
  supports_native_structured_output: {type: bool, becomes: native_structured_output, doc: The same for Anthropic and Gemini.}

llm_stream_attempts:
  $doc: The streams of one retried call.
  wire_attempts:
    type: list<list<any>>
    required: true
    doc: The chunks of each attempt of a call that is retried.

delayed_call:
  $doc: The timing of a provider or tool call.
  reply_delay_ms:
    type: number
    doc: Makes the reply this much later, by a sleep in the adapter just before the call.

wrapper_call:
  $doc: A call made from middleware, whose result is dropped.
  $extends: [delayed_call]
  phase: {type: "enum(pre, post)", doc: Before (the default) or after the rest of the chain.}
  yield_after_call: {type: bool, doc: Lets other tasks run once before the wrapper goes on.}
  await_event_delivery:
    type: bool
    needs: graph.drain_events
    doc: Waits until every observer has received the call's event before the wrapper goes on.

llm_call:
  $doc: The arguments of `complete()`. They reach the engine as written, valid or not.
  model: {type: string, doc: The model that the provider is bound to.}
  messages: {type: list<llm_message>, doc: The conversation.}
  tools: {type: list<llm_tool> | null, doc: The tools that the model may call.}
  tool_choice: {type: any, doc: "`auto`, `required`, `none` or `{type: tool, name}`."}
  config: {type: llm_config, doc: The RuntimeConfig.}
  response_schema: {type: any, needs: llm.structured_output, doc: The JSON Schema that the output must satisfy.}
  stream: {type: bool, needs: llm.stream, doc: Streams the reply.}
  retry: {type: llm_retry, needs: llm.retry, doc: Call-level retry.}

llm_node_call:
  $doc: An LLM call from a node's body.
  $extends: [llm_call, delayed_call]
  stores_response_in: {type: string, doc: The state field that takes the reply's text.}
  response: {type: string, doc: Has the mock answer this call with this text.}

llm_wrapper_call:
  $doc: An LLM call from middleware.
  $extends: [llm_call, wrapper_call]

llm_direct_call:
  $doc: A call on the provider itself, with its assertions.
  $extends: [llm_call, wire_assertions]
  operation: {type: "enum(complete, ready)", required: true, doc: The provider's operation.}
  probe: {type: "enum(catalogue, request)", needs: ready.probe, doc: "Has `ready()` read the list of models, or make a small request."}
  retry_middleware: {type: retry_settings, doc: Makes the call from a node with this retry middleware.}
  expected: {type: expected, reads: ., doc: Assertions on this call.}

llm_message:
  $doc: A message of llm-provider section 3.
  role: {type: string, doc: "`system`, `user`, `assistant` or `tool`."}
  content: {type: string | list<llm_block> | null, doc: Text or content blocks.}
  content_repeat: {type: repeated_text, excludes: [content], doc: A long text.}
  tool_calls: {type: list<llm_tool_call> | null, doc: The tools that an assistant called.}
  tool_call_id: {type: string | null, doc: The call that a tool message answers.}

llm_block:
  $doc: A content block.
  type: {type: string, doc: "`text`, `image`, `thinking` or `redacted_thinking`."}
  text: {type: string, doc: The text of a text or thinking block.}
  signature: {type: string, doc: The provider's reasoning signature.}
  data: {type: string, doc: The blob of a redacted thinking block.}
  source: {type: llm_image_source, doc: Where an image comes from.}
  media_type: {type: string, doc: An image's media type.}
  detail: {type: string, doc: An image's fidelity hint.}

llm_image_source:
  $doc: The source of an image block.
  type: {type: string, doc: "`url` or `inline`; in an event, `inline_redacted`."}
  url: {type: string, doc: "The image's URL, which nothing fetches."}
  base64_data: {type: string, doc: The image's bytes.}
  base64_data_synthetic: {type: synthetic_bytes, excludes: [base64_data], doc: Made-up bytes.}
  byte_count: {type: int, doc: "In an event, the length of the bytes that were redacted."}

synthetic_bytes:
  $doc: Base64 text that the harness makes up.
  bytes: {type: int, required: true, range: [0], doc: The length of the base64 text.}

llm_tool_call:
  $doc: A model's request to run a tool.
  id: {type: string, doc: The provider's id for the call.}
  name: {type: string, doc: The tool.}
  arguments: {type: exact, doc: The parsed arguments.}
  signature: {type: string, doc: The provider's reasoning signature.}

llm_function:
  $doc: A tool's definition.
  name: {type: string, doc: The tool's name.}
  description: {type: string, doc: What it does; its name by default.}
  parameters: {type: exact, doc: The JSON Schema of its arguments.}

llm_tool:
  $doc: A tool's definition, in the spec's shape or OpenAI's.
  $extends: [llm_function]
  type: {type: enum(function), doc: Marks OpenAI's wire shape.}
  function: {type: llm_function, excludes: [name], doc: The tool in OpenAI's wire shape.}

llm_config:
  $doc: A RuntimeConfig.
  temperature: {type: number | null, doc: The sampling temperature.}
  max_tokens: {type: int | null, doc: The most tokens to generate.}
  top_p: {type: number | null, doc: The nucleus sampling probability.}
  seed: {type: int | null, doc: The sampling seed.}
  frequency_penalty: {type: number | null, doc: The penalty on frequent tokens.}
  presence_penalty: {type: number | null, doc: The penalty on tokens that have occurred.}
  stop_sequences: {type: list<string> | null, doc: Texts that end the generation.}
  extras: {type: exact, doc: Undeclared fields for the wire.}

llm_retry:
  $doc: The call-level retry of llm-provider section 7.1.
  max_attempts: {type: int, range: [1], doc: The most requests to send; 3 by default.}
  backoff: {type: llm_backoff, doc: The wait between attempts; none by default.}
  on_retry: {type: enum(record), needs: retry.callback, doc: A callback whose calls `on_retry_attempts` lists.}
  per_attempt_override: {type: list<llm_config>, needs: llm.adaptive_retry, becomes: overrides, doc: Changes to the config for each retry.}
  reask: {type: llm_reask, needs: llm.adaptive_retry, doc: Retries invalid structured output with a correction.}

llm_backoff:
  $doc: The wait before a retry.
  type: {type: enum(deterministic), doc: A constant wait.}
  seconds: {type: number, required: true, doc: Its length.}

llm_reask:
  $doc: The builder of a corrective message.
  template:
    type: string
    required: true
    doc: "The correction, with `{output_content}` and `{error_message}` filled in."

tool_call:
  $doc: One execution of a mock tool.
  tool_name: {type: string, required: true, doc: The tool.}
  tool_call_id: {type: string | null, doc: The id of the model's request for it.}
  arguments: {type: any, doc: What it is called with.}
  mock_tool: {type: mock_tool, required: true, doc: What it does.}

tool_node_call:
  $doc: A tool call from a node's body.
  $extends: [tool_call, delayed_call]
  stores_result_in: {type: string, doc: The state field that takes the result.}

tool_wrapper_call:
  $doc: A tool call from middleware.
  $extends: [tool_call, wrapper_call]

mock_tool:
  $doc: What a mock tool returns or raises.
  returns: {type: any, doc: The result.}
  raises: {type: mock_tool_failure, excludes: [returns], doc: The error.}

mock_tool_failure:
  $doc: The error that a mock tool raises.
  error_type: {type: string, doc: The name of the error's type.}
  message: {type: string, doc: Its message.}

expected:
  response: {type: llm_response, reads: llm_response(), excludes: [raises], doc: The Response that the call returned.}
  response_usage:
    type: llm_usage
    reads: sole_llm_usage()
    doc: The usage of the one `complete()` call, which must be the only one.
  success: {type: bool, reads: equals(outcome=completed), doc: Whether the call returned.}
  provider_call_count:
    type: int
    reads: wire_bodies()
    match: length
    doc: The older spelling of `expected_wire_request_count`.
  token_events:
    type: list<event_fields>
    reads: events(LlmTokenEvent)
    attach: [events]
    refuted_by: {events: [{type: LlmTokenEvent}]}
    doc: Every `LlmTokenEvent` of the call, in order.
  wire_requests: {type: list<attempt_request>, reads: attempt_requests(), means: {temperature: [temperature], max_tokens: [max_tokens, maxOutputTokens], top_p: [top_p, topP], seed: [seed], frequency_penalty: [frequency_penalty, frequencyPenalty], presence_penalty: [presence_penalty, presencePenalty], stop_sequences: [stop, stop_sequences, stopSequences]}, doc: The request of each attempt.}

llm_response:
  $doc: The Response of llm-provider section 6.
  message: {type: llm_message, doc: "The assistant's message. `tool_calls: null` also matches an empty list."}
  finish_reason: {type: string, doc: Why the model stopped.}
  usage: {type: llm_usage, doc: The token counts.}
  parsed: {type: exact, doc: The structured output.}
  raw: {type: exact, doc: The provider's whole response.}
  raw_check: {type: llm_raw_check, reads: raw, doc: Parts of the provider's response.}

llm_raw_check:
  $doc: Assertions on members of a Response's `raw`.
  required_keys:
    type: list<string>
    reads: .
    match: keeps_mock_members
    doc: Members that `raw` has, each with the value that an atomic reply gave it.
  equals: {type: map<exact>, reads: ., doc: "Members of `raw`, with their values."}

llm_usage:
  $doc: The token counts of an LLM call.
  prompt_tokens: {type: int, doc: Input tokens.}
  completion_tokens: {type: int, doc: Output tokens.}
  total_tokens: {type: int, doc: Both together.}
  cached_tokens: {type: int, doc: Input tokens read from a prefix cache.}
  cache_creation_tokens: {type: int, doc: Input tokens written to one.}

attempt_request:
  $doc: What one attempt of a call sent.
  sampling: {type: llm_config, doc: The declared RuntimeConfig fields on the wire.}
  appended_messages: {type: list<llm_appended_message>, doc: What follows the caller's own messages.}

llm_appended_message:
  $doc: A message that a reask added.
  role: {type: string, doc: Its role.}
  content: {type: string, doc: Its whole text; the message has nothing else.}
  content_contains: {type: list<string>, reads: content, match: contains, doc: Parts of its text.}
