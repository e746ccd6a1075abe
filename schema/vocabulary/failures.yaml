# Mocks that fail, and assertions on errors.

body:
  raises: {type: string | failure, doc: Raises an error with this message.}
  error_category: {type: string, doc: The category of the error that `raises` raises.}
  cause: {type: failure, doc: The cause of the error that `raises` raises.}
  flaky: {type: flaky, doc: "Fails on some attempts, or in the first invocation."}
  flaky_by_index: {type: flaky_by_index, doc: Fails in a fan-out by item or by attempt.}
  flaky_per_index: {type: flaky_per_index, doc: Fails in a fan-out by index and invocation.}
  flaky_instance_only: {type: flaky_instance_only, doc: Fails the first runs of each fan-out instance.}
  flaky_resume_aware: {type: flaky_resume_aware, doc: Fails some attempts of the first invocation and of later ones.}

failure:
  $doc: An error that a mock raises.
  message: {type: string | null, doc: Its message.}
  category: {type: string | null, doc: Its category.}
  transient: {type: bool, doc: Whether it is meant to be retried. Without a category it is then `provider_unavailable`.}
  exception_kind: {type: string, doc: The name of its type.}
  cause: {type: failure, doc: The error that caused it.}

failure_mock:
  $doc: What every failure mock takes. In an update, a string that names a field stands for its value.
  $extends: [failure]
  success_update: {type: map<any>, doc: The update when it does not fail.}
  on_success: {type: map<any>, doc: Another spelling of `success_update`.}
  success_compute: {type: map<any>, doc: Another spelling of `success_update`.}

flaky:
  $doc: Attempts are counted afresh in each call and each fan-out instance.
  $extends: [failure_mock]
  failure_sequence: {type: list<failure | null>, doc: What each attempt raises. Null and later attempts succeed.}
  fail_count: {type: int, doc: How many attempts fail.}
  fail_first_invocation_only: {type: bool, doc: Every attempt of the case's first call fails.}

flaky_by_index:
  $doc: A fan-out mock for retries and for the collect policy.
  $extends: [failure_mock]
  fail_when_idx: {type: int, doc: The instance whose item is this raises an uncategorised error.}
  fail_count_per_idx: {type: int, doc: How many attempts fail in each instance.}

flaky_per_index:
  $doc: A fan-out mock for resuming.
  $extends: [failure_mock]
  fail_first_run_indices: {type: list<int>, doc: Instances that fail in the case's first call.}
  always_fail_indices: {type: list<int>, doc: Instances that fail in every call.}

flaky_instance_only:
  $doc: A fan-out mock for instance middleware.
  $extends: [failure_mock]
  fail_count_per_instance: {type: int, required: true, doc: How many runs of each instance fail.}

flaky_resume_aware:
  $doc: A mock for retries across a resume.
  $extends: [failure_mock]
  fail_first_invocation_count: {type: int, doc: How many attempts fail in the case's first call.}
  fail_resumed_invocation_count: {type: int, doc: How many attempts fail in each later call.}

case:
  expected_error: &expected_error
    {type: raised_error, reads: raised_error(), raises: true, doc: The call raised this error.}
  expected_compile_error: {type: string, reads: compile_error(), attach: [compile, faulty_graph], raises: true, doc: Compiling fails with this category.}
  expected_compile_warning:
    - {type: set<string>, reads: compile_warnings(), attach: [compile], refuted_by: {warnings: [another_warning]}, doc: Compiling succeeds with exactly these warnings.}
    - {type: string, reads: compile_warnings(), attach: [compile], match: any_item, doc: "Compiling succeeds with this warning, among any others."}

invocation:
  expected_error: *expected_error

expected:
  outcome: {type: "enum(completed, errored, suspended)", raises: errored, doc: How the call ended.}
  error: *expected_error
  expected_error: *expected_error
  raises: *expected_error
  recoverable_state: {type: state, reads: raised_error(recoverable_state), raises: true, doc: The whole state that the raised error carries.}
  final_state_at_error: {type: state, reads: raised_error(recoverable_state), raises: true, doc: Another spelling of `recoverable_state`.}
  no_propagated_error: {type: bool, reads: raised_nothing(), refuted_by: {error: {type: Error, message: raised}}, doc: The call did not raise.}
  flaky_call_count: &flaky_call_count
    {type: int, reads: probe_count(flaky_call), doc: How many times a failure mock's body ran.}

raised_error:
  $doc: An error with its cause chain. A carrier is a `node_exception` or a subtype of it.
  category: {type: string, doc: "That of the outermost link that has one and is no carrier, else the outermost carrier's."}
  message: {type: string, doc: "That of the same link, else of the outermost link that is no carrier."}
  cause_message: {type: string, doc: The message of the innermost link.}
  raised_from: {type: string, doc: The node that the error names. A subgraph node that only passes it on is not named.}
  raised_at: {type: enum(registration), doc: "It was raised while building or compiling, before any call."}
  recoverable_state: {type: state, doc: The whole state that the error carries.}
  transient: {type: bool, doc: Whether the default retry classifier would retry it.}
  fan_out_category: {type: string, reads: carries.fan_out_category, doc: The fan-out category that it carries.}
  branch_name: {type: string, reads: carries.branch_name, doc: The branch that failed.}
  retry_after_seconds: {type: number, reads: carries.retry_after, doc: The wait that a rate limit asked for.}
  carries: {type: carried_fields, doc: Fields that the error exposes.}
  cause: {type: error_cause, doc: The error that caused it.}
  execution_order: {type: list<string>, reads: execution_order(), doc: As in `expected`.}
  flaky_call_count: *flaky_call_count

carried_fields:
  $doc: Fields of an error, under the names that its spec gives them.
  $other:
    type: named
    reads: carried_field()
    doc: "`<field>` is its value, `<field>_present` whether it is set, and `<field>_mentions` one or more parts of its text."

error_cause:
  $doc: The direct cause of an error.
  raised_by_mock: {type: string, reads: mock, doc: It is the very error that this mock raised.}
  exception_type: {type: string, reads: type, doc: The name of its type.}
