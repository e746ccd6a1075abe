# How a graph is invoked and drained.

case:
  invoke: {type: call_arguments, excludes: [invoke_with], doc: Arguments of the case's one call.}
  invoke_with: {type: call_arguments, doc: Another spelling of `invoke`.}
  run_count: {type: int, excludes: [invocations, sequential_invocations], range: [1, 10000], doc: Invokes the graph this many times. The assertions must hold for each run.}
  invocations: {type: list<invocation> | int, excludes: [sequential_invocations], range: [1, 10000], doc: "Calls made in order on one compiled graph, or their number."}
  sequential_invocations: {type: invocation_sequence, doc: Another spelling of `invocations`.}

call_arguments:
  $doc: Arguments of an invoke call. An invocation's replace the case's.
  initial_state: {type: map<any> | null, doc: Values for fields of the state. The others take their defaults.}
  caller_correlation_id: {type: string, becomes: correlation_id, doc: The correlation id that the caller supplies.}
  correlation_id: {type: string, excludes: [caller_correlation_id], becomes: correlation_id, doc: Another spelling of `caller_correlation_id`.}
  caller_invocation_id: {type: string, becomes: invocation_id, doc: The invocation id that the caller supplies.}
  drain: {type: drain, doc: The drain that follows the call. Without it the drain waits for every event.}

invocation:
  $doc: One call, with the assertions that read it.
  $extends: [call_arguments]
  name: {type: string, match: prose, doc: A name for the call.}
  expected: {type: expected, reads: ., doc: Assertions on this call.}
  invariants: {type: invariants, reads: ., doc: Claims about this call.}

invocation_sequence:
  $doc: Calls that share their observers.
  observer_persists_across: {type: bool, doc: Must be true.}
  invocations: {type: list<invocation>, required: true, doc: The calls.}

drain:
  $doc: A wait for the observers.
  timeout_seconds: {type: number | null, doc: How long to wait. Null waits for ever.}

expected:
  drain_summary: {type: drain_summary, reads: drain, doc: What the drain after the call returned.}
  per_invocation: {type: map<invariants>, reads: same_for_each_key(), doc: "Claims about single calls, by the call's name."}

drain_summary:
  $doc: What a drain returned.
  timeout_reached: {type: bool, doc: Whether it gave up.}
  undelivered_count: {type: int, excludes: [undelivered_count_min], doc: How many events were not delivered.}
  undelivered_count_min: {type: int, reads: undelivered_count, match: min, doc: At least this many were not delivered.}
