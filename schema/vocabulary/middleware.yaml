# Middleware, and assertions on what it recorded.

case:
  clock_stub: {type: clock_stub, doc: The clock that timing middleware reads.}

node:
  middleware: {type: list<middleware>, doc: "Middleware around the node, outermost first."}
  retry_middleware: {type: retry_settings, doc: Wraps the node in retry middleware.}
  wrap_with_middleware: {type: list<logging_middleware>, doc: Wraps the node in middleware that logs markers.}

graph_middleware:
  $doc: A graph's middleware. Each list is outermost first.
  per_graph: {type: list<middleware>, doc: "Around every node, outside the node's own."}
  per_node: {type: map<list<middleware>>, doc: Around the nodes named.}

middleware:
  $doc: One middleware. Each key belongs to the types that its description names. With no type it holds directives, as a fan-out or a branch does.
  $extends: [retry_settings, body]
  type:
    type: enum(retry, timing, failure_isolation, steps, trace_recorder, short_circuit, error_recovery, error_raiser, state_inspector)
    means: {trace_recorder: {marks: trace}}
    doc: The first three are the engine's own; the others are test doubles.
  retry: {type: retry_settings, excludes: [type], doc: "Another spelling of `type: retry`."}
  node_name: {type: string, doc: "`timing`: the name in its records."}
  on_complete: {type: timing_callback, doc: "`timing`: where its records go."}
  event_name: {type: string, doc: "`failure_isolation`: the name of its event."}
  degraded_update: {type: map<any>, doc: "`failure_isolation`: the update that replaces a failure, or `{callable: state_derived, template, target_field}` to compute it."}
  catch: {type: list<string>, doc: "`failure_isolation`: the categories that it catches."}
  predicate: {type: isolation_predicate, doc: "`failure_isolation`: which errors it catches."}
  on_caught: {type: enum(record) | caught_side_channel, doc: "`failure_isolation`: a callback that records what it is given."}
  pre: {type: body, doc: "`steps`: what it does before the rest of the chain."}
  post: {type: body, doc: "`steps`: what it does after the rest of the chain has returned."}
  on_error: {type: body, doc: "`steps`: what it does before it lets an error through."}
  name: {type: string, doc: "`trace_recorder`: its name in `trace_records`."}
  pre_marker: {type: string, doc: "`trace_recorder`: put before the update's `trace` list."}
  post_marker: {type: string, doc: "`trace_recorder`: put after the update's `trace` list."}
  partial_update: {type: map<any>, doc: "`short_circuit`, `error_recovery`: the update that it returns."}
  message: {type: string, doc: "`error_raiser`: the message that it raises on entry."}

retry_settings:
  $doc: The engine's retry middleware.
  max_attempts: {type: int, doc: "`retry`: the most attempts, the first included."}
  backoff: {type: fixed_backoff, doc: "`retry`: the wait between attempts. The default is none."}
  classifier: {type: "enum(default, transient_marker) | retry_classifier", doc: "`retry`: which errors are retried. `transient_marker` retries whatever the node raises."}
  on_retry: {type: enum(record), needs: retry.callback, doc: "`retry`: a callback whose calls `on_retry_attempts` lists."}

fixed_backoff:
  $doc: A wait without jitter.
  type: {type: enum(deterministic), match: prose, doc: The kind of backoff.}
  seconds: {type: number, required: true, doc: The wait.}

retry_classifier:
  $doc: A classifier in place of the engine's default.
  type:
    type: enum(state_aware_max_retries_remaining)
    means: {state_aware_max_retries_remaining: ["<", 0, [get, [state], max_retries_remaining]]}
    excludes: [transient_categories]
    doc: Retries while the state's `max_retries_remaining` is positive.
  transient_categories: {type: list<string>, doc: Retries an error with one of these categories in its cause chain.}

timing_callback:
  $doc: The callback of timing middleware.
  capture_to: {type: enum(timing_records), required: true, doc: The assertion that reads the records.}

clock_stub:
  $doc: A monotonic clock that moves only when it is read.
  type: {type: enum(deterministic_monotonic), match: prose, doc: The kind of clock.}
  advance_ms_per_call: {type: number, required: true, doc: How far each reading moves it.}

isolation_predicate:
  $doc: A test of the caught error itself.
  matches_category: {type: string, required: true, doc: Its own category is this.}

caught_side_channel:
  $doc: Writes what the callback saw into the state.
  kind: {type: enum(record_to_state_side_channel), match: prose, doc: The kind of callback.}
  increment_field: {type: string, doc: The field that gets the number of calls.}
  capture_message_field: {type: string, doc: The field that gets the last error's message.}

logging_middleware:
  $doc: A middleware that adds to `middleware_log_captured`.
  name: {type: string, match: prose, doc: A name for it.}
  pre_log: {type: string, doc: Logged before the rest of the chain.}
  post_log: {type: string, doc: Logged after the rest of the chain has returned.}

expected:
  middleware_log_captured: {type: list<string>, reads: probed(middleware_log), doc: "The markers that `wrap_with_middleware` logged, in order."}
  trace_records: {type: map<list<trace_record>>, reads: trace_records(), doc: Each dispatch that each `trace_recorder` saw.}
  timing_records: {type: list<timing_record>, reads: probed(timing_records), doc: "What timing middleware passed to its callback, in order."}
  on_retry_attempts: {type: list<int>, reads: probed(on_retry), doc: "The attempt index that each call of an `on_retry` callback was given, in order."}
  on_caught_calls: {type: list<caught_call>, reads: probed(on_caught_calls), doc: "Each call of an `on_caught` callback, in order."}
  expected_failure_isolation_event: {type: isolation_event, reads: events(FailureIsolatedEvent), match: only_item, doc: "Exactly one failure was isolated, with this event."}
  no_failure_isolation_event: {type: bool, reads: isolated_nothing(), refuted_by: {events: [{type: FailureIsolatedEvent}]}, doc: No failure was isolated.}

trace_record:
  $doc: One dispatch through a `trace_recorder`.
  state_in: {type: state, doc: The whole state that it was given.}
  partial_update_returned: {type: named, doc: The update that the rest of the chain returned.}
  pre_seen: {type: bool, doc: It was entered.}
  post_seen: {type: bool, doc: The rest of the chain returned.}

timing_record:
  $doc: One record of timing middleware.
  node_name: {type: string, doc: The node.}
  duration_ms: {type: number, doc: How long the rest of the chain took.}
  outcome: {type: "enum(success, exception)", doc: How it ended.}
  exception_category: {type: string, doc: The category of the error.}

caught_call:
  $doc: One call of an `on_caught` callback.
  message: {type: string, doc: The message of the error that it was given.}

isolation_event:
  $doc: The event that failure-isolation middleware dispatches.
  event_name: {type: string, doc: The name that the middleware was given.}
  wrapped_node_lineage: {type: event_lineage, reads: ., doc: Where the failure happened.}
  pre_state: {type: state, doc: The whole state that the middleware was given.}
  post_state: {type: exact, doc: The degraded update.}
  caught_exception: {type: caught_exception, doc: The error that was caught.}

caught_exception:
  $doc: A caught error, as the engine classified it.
  category: {type: string, doc: That of the outermost link that has one and is no carrier.}
  message: {type: string, doc: That link's message.}
  chain: {type: list<chain_link>, reads: cause_chain(), doc: "The links, outermost first. One written carrier stands for a run of them."}

chain_link:
  $doc: One link of a cause chain.
  carrier: {type: bool, doc: Whether the engine added it to carry another error.}
  category: {type: string, doc: Its own category.}
  message: {type: string, doc: Its own message.}
