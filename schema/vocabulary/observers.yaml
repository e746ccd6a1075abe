# Observers of node events, and assertions on what they received.

case:
  observers: {type: list<observer>, doc: "Observers, in the order of registration."}
  queryable_observers: {type: list<queryable_observer>, doc: Observers that nodes read while the graph runs.}

observer:
  $doc: An observer that records what it receives.
  name: {type: string, required: true, doc: Its name in assertions.}
  attach: {type: "enum(graph, invocation)", doc: "Registers it on a compiled graph, or passes it to each call."}
  target: {type: string, doc: "The graph: `outer`, a subgraph, a node that runs one, or `inner` for the most deeply nested."}
  behavior: {type: "enum(record, accumulate, raise, otel)", doc: "`raise` also raises on every event. `otel` stands for the OTel observer."}
  phases: {type: "list<enum(started, completed, suspended)>", doc: The phases that it subscribes to.}
  sleep_ms_per_event: {type: number | observer_pace, doc: How long it sleeps before it records an event.}

observer_pace:
  $doc: A sleep that differs between calls.
  first_invocation: {type: number, doc: In the case's first call.}
  subsequent_invocations: {type: number, doc: In later calls.}

queryable_observer:
  $doc: An observer that is passed to every call and has read methods.
  name: {type: string, required: true, doc: Its name in nodes.}
  kind: {type: "enum(event_counter, typed_event_counter, per_invocation_accumulator)", required: true, doc: "`typed_event_counter` keeps every event, the others only node events."}
  persists_across_invocations: {type: bool, match: prose, doc: Says that one observer serves all the calls.}

body:
  invoke_drain_events_for: {type: node_drain, needs: graph.drain_events, doc: Drains the current invocation's events.}
  capture_queryable_observer_read_into: {type: observer_query, doc: Writes what an observer holds into the state.}
  then_drop_for_current_invocation: {type: observer_reference, doc: Drops an observer's events of this call.}
  then_assert_bucket_absent_into: {type: string, doc: Writes into this field whether the dropped events are gone.}

node_drain:
  $doc: A per-invocation drain inside a node.
  $extends: [drain]
  snapshot_observer: {type: string, doc: The observer whose events are noted when the drain returns.}

observer_reference:
  $doc: Names an observer of the case.
  observer_name: {type: string, required: true, doc: The observer.}

observer_query:
  $doc: A read of an observer.
  $extends: [observer_reference]
  method: {type: "enum(get_count, get_snapshot, get_bucket_for_current_invocation)", required: true, doc: "The number of events, or `{total, events}`. A bucket is read after a drain."}
  state_field: {type: string, required: true, doc: The field that gets the result.}

expected:
  observer_events:
    - {type: map<list<node_event>>, reads: deliveries_by_observer(), one_call: true, doc: "The node events that each observer received, in order."}
    - {type: list<node_event>, reads: node_events(), one_call: true, doc: "The node events of the call, in order."}
  delivery_order: {type: list<delivery>, reads: node_deliveries(), one_call: true, doc: "Every delivery of a node event to one of `observers`, in order."}
  expected_attempt_events: {type: list<node_event>, reads: node_events(), doc: "The node events of the call, in order."}
  expected_observer_event: {type: node_event, reads: completion_of_named_node(), doc: "The node that `node_name` names completed exactly once, with this event."}
  node_completed_event_carries_error: {type: node_event, reads: completion_of_named_node(), doc: "As `expected_observer_event`, written with `error_category`."}
  observer_event_invariants: {type: invariants, reads: ., doc: Claims about the node events.}
  empty_phases_raises_at_registration: {type: bool, reads: empty_phases_refused(), attach: [empty_phases], doc: An observer that subscribes to no phase is refused.}
  node_drain_summaries: {type: map<drain_summary>, reads: node_drains(summary), doc: What each node's drain returned.}
  node_accumulator_snapshots: {type: map<map<list<node_event>>>, reads: node_snapshots(snapshots), one_call: true, doc: "By node and observer, the node events received when the node's drain returned."}
  node_accumulator_snapshot_invariants: {type: map<map<invariants>>, reads: node_snapshot_owners(snapshots), one_call: true, doc: "By node and observer, claims about those events."}
  final_accumulator_state: {type: map<list<node_event>>, reads: deliveries_by_observer(), one_call: true, doc: The node events that each observer held in the end.}

event_lineage:
  $doc: Where in the graph an event comes from.
  namespace: {type: list<string>, doc: The names of the nodes from the outermost graph down.}
  attempt_index: {type: int, doc: "The attempt, from 0."}
  fan_out_index: {type: int, doc: The innermost fan-out instance.}
  branch_name: {type: string, doc: The innermost branch.}
  fan_out_index_chain: {type: list<int | null>, doc: The instance entered at each enclosing boundary.}
  branch_name_chain: {type: list<string | null>, doc: The branch entered at each enclosing boundary.}

node_event:
  $doc: An event that has a phase.
  $extends: [event_lineage]
  phase: {type: "enum(started, completed, suspended)", doc: The phase.}
  node_name: {type: string, doc: The node.}
  step: {type: int, doc: "The node execution's number in the invocation, from 0."}
  pre_state: {type: state, doc: The whole state that the node was given.}
  post_state: {type: state, doc: The whole state after its update was merged.}
  parent_states: {type: list<state>, doc: "The states of the enclosing graphs, outermost first."}
  fan_out_config: {type: named, doc: A fan-out node's resolved configuration.}
  parallel_branches_config: {type: named, doc: A parallel-branches node's resolved configuration.}
  error:
    - {type: event_error, doc: The error that the event carries.}
    - {type: string, reads: error.category, doc: That error's category.}
  error_category: {type: string, reads: raised_error(category), doc: "The error's category, derived as for `expected_error`."}
  error_absent: {type: bool, reads: raised_nothing(), doc: The event carries no error.}

event_error:
  $doc: The error of a node event.
  category: {type: string, doc: "The engine's own category, such as `node_exception`."}

delivery:
  $doc: One event given to one observer.
  $extends: [node_event]
  observer: {type: string, doc: The observer.}
