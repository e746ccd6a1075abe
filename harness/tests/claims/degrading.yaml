# Claims about degraded instances among sound ones, and about branches with a bound as their `when`.

subgraphs:
  unit:
    state: {fields: {item: {type: int, default: 0}, out: {type: any, default: ""}, note: {type: any, default: ""}, tag: {type: any, default: ""}}}
    entry: work
    nodes:
      work: {flaky_per_index: {always_fail_indices: [1], success_update: {out: done, note: fine, tag: ok}}}
    edges: [{from: work, to: END}]
state:
  fields:
    size: {type: int, default: 0}
    items: {type: list<int>, default: [5, 6, 7]}
    outs: {type: list<any>, reducer: append, default: [earlier]}
    notes: {type: list<any>, reducer: append, default: []}
    tags: {type: list<any>, reducer: append, default: []}
entry: measure
nodes:
  measure: {update: {size: 3}}
  choose:
    parallel_branches:
      branches:
        large: {when: {field: size, gt: 5}, call: {update: {}}}
        small: {when: {field: size, lt: 5}, call: {update: {}}}
  process:
    fan_out:
      subgraph: unit
      items_field: items
      item_field: item
      collect_field: out
      target_field: outs
      extra_outputs: {notes: note, tags: tag}
      instance_middleware: [{type: failure_isolation, event_name: lost, degraded_update: {out: spare, tag: lost}}]
edges: [{from: measure, to: choose}, {from: choose, to: process}, {from: process, to: END}]
expected:
  invariants:
    contribution_is_the_degraded_update: true
    extra_outputs_omission_is_null_slot: true
    extra_outputs_read_by_subgraph_field_name: true
    when_false_branch_skipped: true
    when_true_branch_dispatches: true
    sibling_branch_completed: true
