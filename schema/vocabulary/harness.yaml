# Turns through a deployment harness or a chat harness.

case:
  harness: {type: harness_settings, doc: The harness in front of the graph.}
  transmissions: {type: list<transmission>, excludes: [chat_turns, invocations], doc: "Inbound transmissions, in order."}
  chat_turns: {type: list<chat_turn>, excludes: [invocations], doc: "Calls of the chat harness's `send`, in order."}
  signal_arrivals: {type: list<signal_arrival>, doc: Signals that reach the chat harness after the turns.}

harness_settings:
  $doc: How the harness is constructed.
  mode: {type: "enum(sessioned, stateless)", doc: Whether it threads a session id. A chat harness always does.}
  signal_coordinator: {type: enum(in_memory), match: prose, backend: true, doc: The signal coordinator.}

transmission:
  $doc: One inbound transmission, with the assertions that read it.
  name: {type: string, doc: A name for it.}
  payload: {type: map<any>, doc: "May hold `session_id`, `signal_id`, `invocation_id` (as `<from NAME suspended outcome>`), and values for fields of the state."}
  session_id: {type: string, doc: Another place for the payload's `session_id`.}
  dispatch_intent: {type: "enum(new_session, existing_session, signal_resume)", becomes: intent, doc: The route that the transport took it for.}
  signal_payload: {type: map<any>, doc: What a signal carries.}
  expected: {type: turn_expected, reads: ., doc: Assertions on this turn.}

chat_turn:
  $doc: One call of `send`, with the assertions that read it.
  name: {type: string, match: prose, doc: A name for it.}
  session_id: {type: string, required: true, doc: The session.}
  user_message: {type: any, required: true, doc: The inbound message. It may be invalid on purpose.}
  subscribe_listener: {type: string, becomes: listener, doc: First subscribes a listener of this name to the session.}
  expected: {type: turn_expected, reads: ., doc: Assertions on this turn.}

signal_arrival:
  $doc: One signal for a paused chat turn.
  signal_id: {type: string, required: true, doc: The id in the paused turn's descriptor.}
  signal_payload: {type: map<any>, doc: What it carries.}
  expected_listener_callback: {type: listener_callback, reads: listener_callback(), raises: true, doc: "The listener named was called exactly once, with this."}

turn_expected:
  $doc: Assertions on one turn of a harness.
  $extends: [expected]
  $claims: true
  dispatch_path: {type: string, reads: turn.dispatch_path, doc: "The inbound path, from `3.0` to `3.3`."}
  invoke_outcome: {type: "enum(completed, errored, suspended)", reads: 'query($block.turn.invoke_calls[-1].outcome)', raises: errored, doc: How the harness's invoke call ended.}
  invocation_id: {type: string, doc: The id of that call's invocation.}
  invoke_args: {type: invoke_arguments, reads: 'query($block.turn.invoke_calls[-1].arguments)', doc: The arguments of that call.}
  resolved_to_invocation_id: {type: string, reads: resolved_invocation(), doc: The invocation that the coordinator resolved the signal to.}
  error_category: {type: string, reads: raised_error(category), raises: true, doc: "The error's category, derived as for `expected_error`."}
  error_bucket: {type: "enum(session_terminating, retryable_transient, user_correctable)", reads: turn.error_bucket, raises: true, doc: How the harness classified the error.}
  outbound_shape: {type: "enum(completion_response, error_response, suspended_acknowledgment)", reads: turn.outbound.shape, raises: error_response, doc: The kind of answer that the transport got.}
  outbound_payload_includes: {type: named, reads: turn.outbound.payload, doc: Members of that answer.}
  replies: {type: list<chat_message>, reads: 'query(chat_messages("replies"))', doc: The messages that a completed chat turn added.}
  pending_messages: {type: list<chat_message>, reads: 'query(chat_messages("pending_messages"))', doc: The messages that a suspended chat turn added.}
  reply: {type: chat_message, reads: turn.chat.reply, doc: The message that an errored chat turn gives the user.}
  signal_descriptor: {type: signal_descriptor, reads: turn.chat.signal_descriptor, doc: What a suspended chat turn waits for.}

invoke_arguments:
  $doc: What a harness passed to the engine's invoke.
  initial_state: {type: exact, doc: The initial values.}
  session_id: {type: string, doc: The session.}
  resume_invocation: {type: string, reads: resumed_invocation(), doc: The invocation to resume.}
  signal_payload: {type: exact, doc: The signal's payload.}
  session_id_present: {type: bool, reads: session_id, match: is_set, doc: Whether it passed a session id.}
  session_id_absent_verified: {type: bool, reads: is_unset(session_id), doc: It passed none.}
  session_id_caller_supplied: {type: bool, reads: query(session_from_payload), doc: The session id is the payload's.}
  session_id_auto_generated: {type: bool, reads: query(session_made_up), doc: It passed a session id though the payload had none.}

listener_callback:
  $doc: The outcome of a resumed chat turn, as a listener got it.
  listener: {type: string, required: true, doc: The listener.}
  outcome: {type: "enum(completed, errored, suspended)", required: true, doc: How the turn ended.}
  replies: {type: list<chat_message>, reads: 'query(chat_messages("replies"))', doc: The messages that it added.}
  error_bucket: {type: string, doc: How the harness classified its error.}
  error_category: {type: string, doc: The error's category.}
  reply: {type: chat_message, doc: The message for the user about that error.}

chat_message:
  $doc: A message of a conversation.
  role: {type: "enum(system, user, assistant, tool)", doc: Who it is from.}
  content: {type: named, doc: Its text or its blocks.}
  tool_calls: {type: list<chat_tool_call>, doc: The tools that it calls.}
  tool_call_id: {type: string, doc: The call that it answers.}
  content_includes: {type: list<string>, reads: query(chat_text), match: contains, doc: Parts of its text.}
  content_matches_template: {type: string, reads: 'query(chat_text | ascii_downcase)', match: contains, doc: A part of its text in lower case.}

chat_tool_call:
  $doc: A tool call in a message.
  id: {type: string, doc: Its id.}
  name: {type: string, doc: The tool.}
  arguments: {type: exact, doc: Its arguments.}
