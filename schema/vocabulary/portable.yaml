# Cases that any engine can run, whatever it calls its spans. docs/portable.md has examples.

case:
  portable_graph:
    type: "map<portable_node | list<enum(call, span, yield) | portable_step>>"
    needs: graph.core
    excludes: [nodes, graph, ensemble, portable_ensemble]
    doc: Nodes that run in turn, whose trace is held to the lineage rules. A list is a node's `steps`.
  portable_ensemble:
    type: portable_ensemble
    needs: ensemble.core
    excludes: [ensemble]
    doc: An ensemble whose trace is held to the lineage rules.

portable_wrapped:
  $doc: What middleware around a node or branch does.
  before: {type: "list<enum(call, span, yield) | portable_step>", needs: middleware, doc: Steps that run before it.}
  after: {type: "list<enum(call, span, yield) | portable_step>", needs: middleware, doc: Steps that run after it has succeeded.}

portable_node:
  $doc: A function, a subgraph, a fan-out or parallel branches.
  $extends: [portable_wrapped]
  steps:
    type: "list<enum(call, span, yield) | portable_step>"
    excludes: [nodes, branches, instances]
    doc: A function's body. It makes a call or opens a span before it can fail.
  nodes:
    type: "map<portable_node | list<enum(call, span, yield) | portable_step>>"
    excludes: [branches]
    doc: The nodes of a subgraph, or with `instances` those of each instance.
  instances: {type: int, range: [1, 100], needs: fan_out.core, excludes: [branches], doc: Runs `nodes` this many times at once.}
  before_instance: {type: "list<enum(call, span, yield) | portable_step>", needs: middleware, doc: Steps that middleware runs before each instance.}
  after_instance: {type: "list<enum(call, span, yield) | portable_step>", needs: middleware, doc: Steps that middleware runs after each instance.}
  branches: {type: map<portable_branch>, needs: parallel_branches.core, doc: "Branches that run at once, by name."}
  attempts: {type: int, range: [1, 100], doc: "Retries the node, with its middleware, until it has run this many times."}

portable_branch:
  $doc: One of several parallel branches.
  $extends: [portable_wrapped]
  nodes: {type: "map<portable_node | list<enum(call, span, yield) | portable_step>>", required: true, doc: Its nodes.}

portable_step:
  $doc: A step with an argument. The words `call`, `span` and `yield` are steps too.
  span: {type: "list<enum(call, span, yield) | portable_step>", excludes: [sleep_ms, fails], doc: Opens a span with the OpenTelemetry API around these steps.}
  sleep_ms: {type: int, range: [0, 600000], excludes: [fails], doc: Waits this long.}
  fails: {type: "enum(raise, call)", doc: "Raises an error, or makes a model call that gets HTTP 500."}
  times: {type: int, range: [1, 100], doc: "It fails only so often, and then goes on."}
  instance: {type: int, range: [0, 99], doc: It fails only in this instance of the innermost fan-out.}

portable_ensemble:
  $doc: Tasks that agents work on. Each tool is called once.
  workflow: {type: "enum(sequential, parallel)", doc: As in an `ensemble`.}
  agents: {type: map<ensemble_agent | null>, required: true, doc: "The agents, by role."}
  tools: {type: map<ensemble_tool | null>, doc: "The tools, by name."}
  tasks: {type: list<ensemble_task>, required: true, doc: The tasks.}
