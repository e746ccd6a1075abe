# Claims about lineage, on one graph that has calls in nodes and in wrappers, in a branch, in nested
# fan-outs and outside them all. The instances' replies share an id.

subgraphs:
  leaf:
    state: {fields: {item: {type: int, default: 0}}}
    entry: guard
    nodes:
      guard:
        calls_llm_from_wrapper: {await_event_delivery: true, messages: [{role: user, content: leaf wrapper}]}
        calls_llm: {messages: [{role: user, content: leaf body}]}
    edges: [{from: guard, to: END}]
  row:
    state: {fields: {cells: {type: list<int>, default: []}, seen: {type: list<any>, reducer: append, default: []}}}
    entry: columns
    nodes:
      columns: {fan_out: {subgraph: leaf, items_field: cells, item_field: item, collect_field: item, target_field: seen}}
    edges: [{from: columns, to: END}]
  table:
    state: {fields: {rows: {type: list<any>, default: [[1, 2], [3]]}, all: {type: list<any>, reducer: append, default: []}}}
    entry: lines
    nodes:
      lines: {fan_out: {subgraph: row, items_field: rows, item_field: cells, collect_field: seen, target_field: all}}
    edges: [{from: lines, to: END}]
  inner_note:
    state: {fields: {v: {type: int, default: 0}}}
    entry: jot
    nodes: {jot: {update: {v: 1}}}
    edges: [{from: jot, to: END}]
  note:
    state: {fields: {v: {type: int, default: 0}}}
    entry: write
    nodes:
      write:
        calls_llm_from_wrapper: {await_event_delivery: true, messages: [{role: user, content: note wrapper}]}
      deeper: {subgraph: inner_note}
    edges: [{from: write, to: deeper}, {from: deeper, to: END}]

state: {fields: {v: {type: int, default: 0}}}
entry: outside
nodes:
  outside: {calls_llm: {messages: [{role: user, content: outside}]}}
  aside: {subgraph: inner_note}
  both:
    parallel_branches:
      branches: {tabulate: {subgraph: table}, annotate: {subgraph: note}, quick: {call: {update: {v: 2}}}}
edges: [{from: outside, to: aside}, {from: aside, to: both}, {from: both, to: END}]
mock_llm:
  - when_request_contains: outside
    body: &reply {id: outside, choices: [{index: 0, message: {role: assistant, content: Done.}, finish_reason: stop}]}
  - {when_request_contains: note wrapper, body: {<<: *reply, id: note}}
  - &wrapper {when_request_contains: leaf wrapper, body: {<<: *reply, id: wrapper}}
  - *wrapper
  - *wrapper
  - &body {when_request_contains: leaf body, body: {<<: *reply, id: body}}
  - *body
  - *body

cases:
  - name: spans
    expected:
      invariants:
        orphan_llm_span_parents_under_branch_dispatch_span: true
        orphan_llm_span_parents_under_inner_fan_out_instance: true
        orphan_llm_span_not_under_coincidentally_indexed_sibling: true
        orphan_llm_span_not_under_fan_out_node_or_invocation: true
        orphan_llm_span_sibling_of_calling_node_span: true
        orphan_llm_span_routed_to_correct_branch_by_name: true
        orphan_llm_span_not_under_work_branch_dispatch_span: true
        llm_span_parents_under_own_lineage_calling_node: true
        no_inner_spans_dropped_under_concurrent_nesting: true
        callable_branch_renders_one_span_keyed_by_branch_name: true
        callable_branch_span_has_no_inner_node_spans: true
        no_edge_spans: true
  - name: observations
    expected:
      invariants:
        generation_parents_under_own_lineage_calling_node_observation: true
        orphan_generation_parents_under_inner_fan_out_instance_observation: true
        orphan_generation_not_under_coincidentally_indexed_sibling: true
        orphan_generation_not_under_fan_out_node_or_trace: true
        orphan_generation_sibling_of_calling_node_observation: true
        langfuse_parent_matches_otel_parent: true
  - name: events
    expected:
      invariants:
        inner_event_identities_unique: true
        inner_events_have_fan_out_index: true
        inner_fan_out_indices_seen: [0, 1]
        inner_branch_names_seen: [annotate, tabulate]
        outermost_events_have_no_branch_name: {nodes: [both]}
        fan_out_inner_events_carry_both_branch_name_and_fan_out_index: true
        fan_out_inner_branch_name_seen: tabulate
        plain_inner_events_carry_branch_name_but_no_fan_out_index: true
        plain_inner_branch_name_seen: annotate
        guard_scalar_fan_out_index_not_unique_across_outer_instances: true
        guard_node_attempt_indices_seen: [0]
        quick_callable_branch_attempt_indices_seen: [0]
        branch_name_null_outside_parallel_branches: true
        fan_out_index_null_outside_fan_out: true
        per_branch_branch_name_populated: true
        sibling_branches_have_distinct_branch_name: true
