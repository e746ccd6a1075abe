# Graphs: state, nodes, edges and composition.

case:
  $extends: [graph, call_arguments]
  graph: {type: graph, excludes: [state, entry, nodes, edges], doc: "The case's graph, in place of keys on the case itself."}
  subgraph_with_idx: {type: subgraph_declaration, doc: A second inline subgraph declaration.}
  informative: {type: bool, match: prose, doc: The fixture illustrates a contract's boundary. It is judged like any other.}

graph:
  $doc: A graph specification. Of the subgraphs declared under one name, the innermost is used.
  state: {type: state_schema, doc: The state's schema. Without it the graph has the fields that its nodes write.}
  entry: {type: string, doc: The first node.}
  nodes: {type: map<node>, doc: The nodes by name.}
  edges: {type: list<edge>, doc: The edges.}
  middleware: {type: graph_middleware, doc: Middleware for the whole graph and for named nodes.}
  subgraph: {type: subgraph_declaration, doc: Declares one subgraph.}
  subgraphs: {type: map<graph>, doc: Declares subgraphs by name. An entry outranks an inline declaration beside it.}
  inner_subgraphs: {type: map<graph>, doc: Another spelling of `subgraphs`.}

subgraph_declaration:
  $doc: A graph with a name.
  $extends: [graph]
  name: {type: string, required: true, doc: The name that nodes use for it.}

state_schema:
  $doc: The typed state of a graph.
  fields: {type: map<state_field>, doc: The fields by name.}
  schema_version: {type: string, doc: The version that saved records carry.}

state_field:
  $doc: One field of the state.
  type: {type: string, required: true, means: {string: string, str: string, int: int, integer: int, float: float, bool: bool, boolean: bool, any: any, record: any}, doc: "`string`, `int`, `float`, `bool`, `any`, `list<T>`, `dict<K,V>`, or a record's name."}
  default: {type: any, doc: The value when the caller gives none.}
  required: {type: bool, doc: The field has no default.}
  reducer: &reducer
    type: enum(last_write_wins, append, merge, concat_flatten, merge_all) | reducer_factory
    doc: How an update is merged into the field.
  alt_reducer: {<<: *reducer, doc: "A second reducer, to provoke `conflicting_reducers`."}

reducer_factory:
  $doc: One reducer that takes arguments.
  bounded_append: {type: reducer_bound, doc: Appends and keeps the newest items.}
  dedupe_append: {type: reducer_key, doc: Appends the items whose key is new.}
  merge_by_key: {type: reducer_key, doc: Replaces the items whose key is known and appends the others.}

reducer_bound:
  $doc: The argument of `bounded_append`.
  max_len: {type: int, required: true, doc: How many items are kept.}

reducer_key:
  $doc: The argument of a keyed reducer.
  key: {type: string | null, doc: The member of an item that is its key.}

edge:
  $doc: An edge. `END` ends the graph.
  from: {type: string, required: true, doc: The source node.}
  to: {type: string, doc: The destination of a static edge.}
  condition: {type: edge_condition, excludes: [when], doc: Chooses the destination from the state.}
  when: {type: state_condition, doc: "Takes this edge if it holds, else the next one from the same node."}

edge_condition:
  $doc: A comparison, or a named edge function.
  if_field: {type: string, excludes: [callable], doc: The field to compare.}
  equals: {type: any, doc: The value to compare it with.}
  then: {type: string, doc: The destination when they are equal.}
  else: {type: string, doc: The destination when they differ.}
  callable: {type: "enum(state_field_read, edge_raises)", doc: "Routes to the node that `field` names, or raises."}
  field: {type: string, doc: The field that holds the destination.}
  message: {type: string, doc: The message of the error that the edge raises.}

state_condition:
  $doc: A test of one field. With no comparison, the field must be true or not empty.
  field: {type: string, required: true, doc: The field.}
  gt: {type: number, excludes: [lt, equals], doc: It is greater than this.}
  lt: {type: number, excludes: [equals], doc: It is less than this.}
  equals: {type: any, doc: It equals this.}

body:
  $doc: What a node does, in the order written. On a fan-out or a branch it is done by a middleware, before the instance or branch runs.
  update: {type: map<any>, doc: Returns these values as its update.}
  update_pure: {type: map<any>, doc: "As `update`. A field's name, given to a field that holds no string, stands for its value."}
  update_from_field: {type: field_copies, doc: Copies fields of the state into the update.}
  update_pure_from_state: {type: map<string>, means: {doubling: _times_two}, doc: "Sets each field by a named operation: `<field>_times_two`."}
  sleep_ms: {type: number, doc: Sleeps.}
  yields: {type: bool, doc: Lets every other ready task run once.}
  awaits_event_delivery: {type: bool, needs: graph.drain_events, doc: Waits until the observers have received the invocation's events so far.}
  noop: {type: bool, match: prose, doc: Does nothing.}
  per_attempt_behavior: {type: list<attempt_behavior>, doc: Directives for single attempts of a retried node.}

field_copies:
  $doc: The source field for each field of the update.
  $other: {type: string, doc: The field to read.}
  multiplier: {type: number, doc: Multiplies each value.}

attempt_behavior:
  $doc: What one attempt does.
  $extends: [body]
  attempt: {type: int, required: true, doc: "Which attempt, from 0."}
  succeeds: {type: bool, match: prose, doc: Says that the attempt does not raise.}

projection:
  $doc: Which fields cross a subgraph's boundary.
  inputs: {type: map<string>, doc: The parent's field for each field of the subgraph.}
  outputs: {type: map<string>, doc: The subgraph's field for each field of the parent.}

subgraph_use:
  $doc: A subgraph run as a node.
  $extends: [projection]
  subgraph: {type: string, excludes: [fan_out, parallel_branches, subgraph_call], doc: The subgraph to run.}
  projects_in: {type: list<string>, needs: graph.declared_projection, doc: Fields of the same name that are copied in.}
  projects_out: {type: list<string>, needs: graph.declared_projection, doc: Fields of the same name that are merged out.}
  mapping: {type: projection, excludes: [inputs, outputs], doc: Another place for `inputs` and `outputs`.}

node:
  $doc: A function, a subgraph, a fan-out or parallel branches.
  $extends: [body, subgraph_use]
  subgraph_call: {type: subgraph_use, excludes: [fan_out, parallel_branches], doc: Another place for `subgraph` and its projection.}
  fan_out: {type: fan_out, excludes: [parallel_branches], needs: fan_out, doc: Runs a subgraph once for each item.}
  parallel_branches: {type: parallel_branches, needs: parallel_branches, doc: Runs named branches at the same time.}
  invokes_graph: {type: string, excludes: [subgraph, subgraph_call, fan_out, parallel_branches], needs: graph.nested_invoke, doc: "Before the rest of its body, runs this subgraph as an invocation of its own, without observers."}

fan_out:
  $doc: A fan-out node's configuration.
  $extends: [body]
  subgraph: {type: string, excludes: [inner_subgraph], doc: The subgraph that each instance runs.}
  inner_subgraph: {type: string, doc: Another spelling of `subgraph`.}
  items_field: {type: string, doc: The parent's list of items.}
  item_field: {type: string, doc: "The instance's field that gets its item. Without it, fields that the instance reads but does not declare come from the item's members."}
  count: {type: int | state_quantity, doc: "The number of instances, in place of items."}
  concurrency: {type: int | null | state_quantity, doc: How many instances may run at once. Null is unbounded.}
  concurrent_mode: {type: "enum(serial, concurrent)", doc: "`serial` is a concurrency of 1."}
  collect_field: {type: string, doc: The instance's field that is its result.}
  target_field: {type: string, doc: The parent's field that gets the list of results.}
  error_policy: {type: "enum(fail_fast, collect)", doc: Whether one failure ends the others.}
  errors_field: {type: string, doc: The parent's field that gets the collected failures.}
  on_empty: {type: string, doc: "`raise` or `noop`, when there are no instances."}
  count_field: {type: string, doc: The parent's field that gets the number of instances.}
  inputs: {type: map<string>, doc: The parent's field for each further field of the instance.}
  extra_outputs: {type: map<string>, doc: The instance's field for each further field of the parent.}
  mapping: {type: projection, excludes: [collect_field, target_field], doc: "Another spelling: the input `<fan_out_item>` is the item, and the first output is the result."}
  instance_middleware: {type: list<middleware>, doc: "Middleware around each instance, outermost first."}

state_quantity:
  $doc: A number computed from the state.
  callable: {type: "enum(state_field_read, queue_chunk)", required: true, doc: "The field's value, or how many whole chunks its list has (at least 1)."}
  field: {type: string, required: true, doc: The field.}
  chunk_size: {type: int, range: [1], doc: The size of a chunk.}

parallel_branches:
  $doc: A parallel-branches node's configuration.
  branches: {type: map<branch> | list<string>, required: true, doc: "The branches by name, or the names of subgraphs."}
  error_policy: {type: "enum(fail_fast, collect)", doc: Whether one failure ends the others.}
  errors_field: {type: string, doc: The parent's field that gets the collected failures.}

branch:
  $doc: One of the parallel branches.
  $extends: [body, projection]
  subgraph: {type: string, doc: The subgraph that it runs.}
  call: {type: body, doc: "The function that it runs on the parent's state, in place of a subgraph."}
  when: {type: state_condition, doc: The branch is skipped unless this holds.}
  middleware: {type: list<middleware>, doc: "Middleware around the branch, outermost first."}

expected:
  final_state:
    - {type: chat_history, reads: state, doc: The history that a chat session holds after the turn.}
    - {type: state, reads: final_state(), means: {inner_vector_lengths_all_equal: vectors}, doc: The whole state that the call returned.}
  final_state_bounds: {type: map<bounds>, reads: state, doc: Limits on numeric fields of the final state.}
  execution_order: {type: list<string>, reads: execution_order(), refuted_by: {visits: [{graph: "@root", node: another, attempt_index: 0}]}, doc: "The outermost graph's nodes in the order in which they ran, with retries counted once."}
  concurrency_invariant: {type: concurrency_limit, reads: ., attach: [overlap], doc: A limit on concurrent fan-out instances.}

bounds:
  $doc: Inclusive limits on a number.
  min: {type: number, reads: ., match: min, doc: The least.}
  max: {type: number, reads: ., match: max, doc: The greatest.}

concurrency_limit:
  $doc: How many instances of one fan-out ran at once.
  max_in_flight: {type: int, reads: most_instances_in_flight(), match: max, doc: Never more than this.}

chat_history:
  $doc: A summary of the `messages` field.
  messages_count: {type: int, required: true, reads: messages, match: length, doc: How many messages it holds.}
  messages_history_contains: {type: subsequence<named>, reads: messages, doc: Messages that it holds in this order.}
