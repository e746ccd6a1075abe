# Ensembles of agents, and what their listeners hear. docs/ensemble.md has an example.

case:
  ensemble: {type: ensemble, needs: ensemble, doc: "Runs an ensemble of agents once, with its tracing listener, in place of a graph."}

ensemble:
  $doc: Tasks that agents work on in a ReAct loop.
  workflow:
    type: enum(sequential, parallel)
    doc: "`sequential`, the default, stops at the first failure. `parallel` runs every task to its end."
  agents: {type: map<ensemble_agent | null>, required: true, doc: "The agents, by role."}
  tools: {type: map<ensemble_tool | null>, doc: "The tools, by name. An agent has those that its turns call."}
  tasks: {type: list<ensemble_task>, required: true, doc: "The tasks, whose indexes count from 1."}
  model_name: {type: string, needs: ensemble.model_name, doc: The model's name in telemetry unless an agent or a task gives one.}
  llm_spans: {type: bool, needs: {true: ensemble.llm_spans, false: ensemble.llm_spans}, doc: The tracing listener's `llmSpans` switch.}
  calls_outside_tasks:
    type: list<string>
    needs: ensemble.unknown_task
    doc: Tools to call before the first task. Their events have the unknown task index, -1.
  failing_listener: {type: bool, doc: Registers a listener that raises ahead of the tracing listener.}

ensemble_agent:
  $doc: An agent. It may delegate if one of its turns does.
  model_name: {type: string, needs: ensemble.model_name, doc: "The model's name in telemetry, before the task's and the ensemble's."}
  remote:
    type: bool
    needs: ensemble.remote_worker
    doc: It owns no task, and does delegated work as an ensemble of its own that is given a `traceparent`.

ensemble_tool:
  $doc: A tool that waits, and then ends in the same way on every call.
  duration_ms: {type: int, range: [0, 600000], doc: How long a call takes; 1 by default.}
  outcome:
    type: enum(SUCCESS, FAILURE, ERROR)
    needs: {ERROR: ensemble.tool_error}
    doc: "`FAILURE` is a negative result, and `ERROR` a malfunction. `SUCCESS` by default."

ensemble_work:
  $doc: Something that an agent is asked to do.
  agent: {type: string, required: true, doc: The agent's role.}
  description: {type: string, required: true, doc: "One line, unique in the case, by which the mock picks its replies."}
  turns: {type: list<ensemble_turn>, required: true, doc: "The model's replies. The last one, and no other, answers or fails."}

ensemble_task:
  $doc: A task of the ensemble.
  $extends: [ensemble_work]
  model_name: {type: string, needs: ensemble.model_name, doc: The model's name in telemetry unless the agent gives one.}

ensemble_turn:
  $doc: The model's reply in one iteration.
  calls: {type: list<string>, excludes: [delegates, answers, fails], doc: "Asks for these tools, all at once."}
  delegates: {type: ensemble_work, excludes: [answers, fails], doc: Hands work to another agent.}
  answers: {type: string, excludes: [fails], doc: Gives the final answer.}
  fails: {type: string, excludes: [usage], doc: Is an HTTP 500 with this message.}
  usage: {type: ensemble_usage, doc: The token counts that it reports; none by default.}

# Clients read the counts, and their sum, into 32 bits.
ensemble_usage:
  $doc: The token counts of a reply, which may be negative.
  input_tokens: {type: int, required: true, range: [-1000000000, 1000000000], doc: Those of the prompt.}
  output_tokens: {type: int, required: true, range: [-1000000000, 1000000000], doc: Those of the reply.}

expected:
  open_spans:
    type: unordered<string>
    reads: open_spans
    refuted_by: {open_spans: [a span]}
    doc: The names of the spans that started and never ended.
  reported_trace_id: {type: string, reads: reported_trace_id, doc: The trace id in the output of an ensemble's run.}
  listener: {type: ensemble_listener, reads: listener, doc: The events that an ensemble's listener received.}

ensemble_listener:
  $doc: Every event of a kind, in any order.
  iterations_started: {type: unordered<ensemble_iteration_event>, doc: Each `LlmIterationStartedEvent`.}
  iterations_completed: {type: unordered<ensemble_iteration_completed>, doc: Each `LlmIterationCompletedEvent`.}
  delegations_started: {type: unordered<ensemble_delegation_event>, doc: Each `DelegationStartedEvent`.}
  tool_calls: {type: unordered<ensemble_tool_event>, doc: Each `ToolCallEvent`.}

ensemble_work_event:
  $doc: What iteration and delegation events share.
  agent_role: {type: string, doc: The agent that iterates or delegates.}
  task_description: {type: string, doc: "The work at hand, or the work handed over."}
  task_index: {type: int, attach: [event_task_index], doc: The task within which it happened.}

ensemble_iteration_event:
  $doc: The start of an iteration.
  $extends: [ensemble_work_event]
  iteration_index: {type: int, doc: "Its place in the loop, from 0."}

ensemble_iteration_completed:
  $doc: The model's reply in an iteration.
  $extends: [ensemble_iteration_event]
  response_type: {type: "enum(TOOL_CALLS, FINAL_ANSWER)", doc: The branch that the model took.}
  input_tokens: {type: int, doc: The prompt's tokens.}
  output_tokens: {type: int, doc: The reply's tokens.}

ensemble_delegation_event:
  $doc: The start of a delegation.
  $extends: [ensemble_work_event]
  worker_role: {type: string, doc: The agent that gets the work.}

ensemble_tool_event:
  $doc: A tool call that has ended.
  tool_name: {type: string, doc: The tool.}
  agent_role: {type: string, doc: The agent that called it.}
  task_index: {type: int, doc: The task within which it happened.}
  outcome: {type: "enum(SUCCESS, FAILURE, ERROR)", doc: How it ended.}
