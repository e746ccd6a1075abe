"""The types of a plan.

Written by scripts/generate-types. The schemas in schema/protocol say what each key means.
"""

# fmt: off
# ruff: noqa
from __future__ import annotations

from typing import Any, Literal, NotRequired, TypedDict

class Plan(TypedDict):
    checkpointer: NotRequired[dict[str, Any]]
    graphs: NotRequired[dict[str, Graph]]
    observers: NotRequired[list[Observer]]
    harness: NotRequired[dict[str, Any]]
    langfuse: NotRequired[LangfuseObserver]
    providers: NotRequired[dict[str, LlmProvider | RetrievalProvider]]
    caller_metadata_on_events: NotRequired[bool]
    otel: NotRequired[Otel]
    prompt_backends: NotRequired[dict[str, PromptBackend]]
    prompt_managers: NotRequired[dict[str, PromptManager]]
    sessions: NotRequired[dict[str, Any]]
    features: list[CheckpointFeature | EnsembleFeature | GraphFeature | HarnessFeature | LangfuseFeature | LlmFeature | ObservabilityFeature | PromptsFeature | RetrievalFeature | SessionsFeature | SuspensionFeature]
    loopback: NotRequired[str]
    actions: list[Action]

class Graph(TypedDict):
    fields: dict[str, Field]
    schema_version: NotRequired[str]
    entry: NotRequired[str]
    nodes: list[GraphNode]
    edges: list[Edge]
    middleware: NotRequired[list[Middleware]]

class Field(TypedDict):
    type: FieldType
    default: NotRequired[Any]
    reducers: NotRequired[list[Reducer]]

type FieldType = Literal['string', 'int', 'float', 'bool', 'any'] | dict[str, Any]

class Reducer(TypedDict):
    name: Literal['last_write_wins', 'append', 'merge', 'concat_flatten', 'merge_all', 'bounded_append', 'dedupe_append', 'merge_by_key']
    max_len: NotRequired[int]
    key: NotRequired[str | None]

class GraphNode(TypedDict):
    name: str
    middleware: NotRequired[list[Middleware]]
    steps: NotRequired[list[Step]]
    subgraph: NotRequired[Subgraph]
    fan_out: NotRequired[FanOut]
    parallel_branches: NotRequired[ParallelBranches]

type Middleware = StepsMiddleware | RetryMiddleware | TimingMiddleware | FailureIsolationMiddleware

class StepsMiddleware(TypedDict):
    kind: Literal['steps']
    overlay: NotRequired[Expression]
    pre: NotRequired[list[Step]]
    post: NotRequired[list[Step]]
    on_error: NotRequired[list[Step]]

type Expression = None | bool | float | str | dict[str, Expression] | list[Any]

type Step = ListCheckpointsStep | DeleteCheckpointStep | GraphStep | LlmStep | ObservabilityStep | PromptsStep | RetrievalStep | SaveSessionStep | SuspendStep

class ListCheckpointsStep(TypedDict):
    do: Literal['list_checkpoints']

class DeleteCheckpointStep(TypedDict):
    do: Literal['delete_checkpoint']
    invocation_id: str

type GraphStep = UpdateStep | ReturnStep | RaiseStep | SleepStep | YieldStep | InvokeGraphStep | ProbeStep | AwaitDeliveryStep | DrainEventsStep | ReadObserverStep

class UpdateStep(TypedDict):
    do: Literal['update']
    fields: Expression

class ReturnStep(TypedDict):
    do: Literal['return']

class RaiseStep(TypedDict):
    do: Literal['raise']
    error: Raised

class Raised(TypedDict):
    message: str
    category: NotRequired[str]
    transient: NotRequired[bool]
    type: NotRequired[str]
    mock: NotRequired[str]
    cause: NotRequired[Raised]

class SleepStep(TypedDict):
    do: Literal['sleep']
    ms: float

class YieldStep(TypedDict):
    do: Literal['yield']

class InvokeGraphStep(TypedDict):
    do: Literal['invoke_graph']
    graph: str

class ProbeStep(TypedDict):
    do: Literal['probe']
    name: str
    value: NotRequired[Expression]

class AwaitDeliveryStep(TypedDict):
    do: Literal['await_delivery']

class DrainEventsStep(TypedDict):
    do: Literal['drain_events']
    timeout_ms: NotRequired[float | None]

class ReadObserverStep(TypedDict):
    do: Literal['read_observer']
    observer: str
    forget: NotRequired[bool]

type LlmStep = CompleteStep | ReadyStep | ToolStep

class CompleteStep(TypedDict):
    do: Literal['complete']
    provider: str
    messages: NotRequired[list[Any]]
    text: NotRequired[Expression]
    tools: NotRequired[list[Any]]
    tool_choice: NotRequired[Any]
    config: NotRequired[LlmConfig]
    response_schema: NotRequired[dict[str, Any]]
    stream: NotRequired[bool]
    retry: NotRequired[LlmRetry]

class LlmConfig(TypedDict):
    temperature: NotRequired[float | None]
    max_tokens: NotRequired[int | None]
    top_p: NotRequired[float | None]
    seed: NotRequired[int | None]
    frequency_penalty: NotRequired[float | None]
    presence_penalty: NotRequired[float | None]
    stop_sequences: NotRequired[list[str] | None]
    extras: NotRequired[dict[str, Any]]

class LlmRetry(TypedDict):
    max_attempts: int
    backoff_ms: float
    probe_retries: NotRequired[bool]
    overrides: NotRequired[list[LlmConfig]]
    reask: NotRequired[str]

class ReadyStep(TypedDict):
    do: Literal['ready']
    provider: str
    probe: NotRequired[Literal['catalogue', 'request']]

class ToolStep(TypedDict):
    do: Literal['tool']
    name: str
    tool_call_id: NotRequired[str]
    arguments: NotRequired[dict[str, Any] | None]
    returns: NotRequired[Any]
    raises: NotRequired[dict[str, Any]]

type ObservabilityStep = SetMetadataStep | GetMetadataStep | LogStep | GlobalSpanStep | SpanStep

class SetMetadataStep(TypedDict):
    do: Literal['set_metadata']
    entries: Expression

class GetMetadataStep(TypedDict):
    do: Literal['get_metadata']

class LogStep(TypedDict):
    do: Literal['log']
    level: Literal['DEBUG', 'INFO', 'WARNING', 'ERROR']
    message: str

class GlobalSpanStep(TypedDict):
    do: Literal['global_span']
    name: str

class SpanStep(TypedDict):
    do: Literal['span']
    name: Expression
    steps: NotRequired[list[Step]]

type PromptsStep = FetchPromptStep | RenderPromptStep | GetPromptStep | GroupPromptsStep | UsePromptStep | AdvanceClockStep

class FetchPromptStep(TypedDict):
    do: Literal['fetch_prompt']
    manager: NotRequired[str]
    backend: NotRequired[str]
    name: str
    label: NotRequired[str]
    cache_ttl_seconds: NotRequired[int]

class RenderPromptStep(TypedDict):
    do: Literal['render_prompt']
    manager: str
    prompt: str
    variables: NotRequired[dict[str, Any]]
    placeholders: NotRequired[dict[str, list[Any]]]

class GetPromptStep(TypedDict):
    do: Literal['get_prompt']
    manager: str
    name: str
    label: NotRequired[str]
    variables: NotRequired[dict[str, Any]]
    cache_ttl_seconds: NotRequired[int]

class GroupPromptsStep(TypedDict):
    do: Literal['group_prompts']
    group_name: str
    members: list[str]

class UsePromptStep(TypedDict):
    do: Literal['use_prompt']
    prompt: str
    group: NotRequired[str]

class AdvanceClockStep(TypedDict):
    do: Literal['advance_clock']
    backend: str
    seconds: int

type RetrievalStep = EmbedStep | RerankStep | RetrievalReadyStep

class EmbedStep(TypedDict):
    do: Literal['embed']
    provider: str
    input: NotRequired[list[str]]
    config: NotRequired[dict[str, Any]]

class RerankStep(TypedDict):
    do: Literal['rerank']
    provider: str
    query: NotRequired[str]
    documents: list[str]
    top_k: NotRequired[int]
    config: NotRequired[dict[str, Any]]

class RetrievalReadyStep(TypedDict):
    do: Literal['retrieval_ready']
    provider: str
    probe: NotRequired[Literal['catalogue', 'request']]

class SaveSessionStep(TypedDict):
    do: Literal['save_session']

class SuspendStep(TypedDict):
    do: Literal['suspend']
    descriptor: Descriptor
    mark_node_completed: NotRequired[bool]

class Descriptor(TypedDict):
    signal_id: str
    metadata: NotRequired[dict[str, Any] | None]

class RetryMiddleware(TypedDict):
    kind: Literal['retry']
    max_attempts: NotRequired[int]
    backoff_ms: NotRequired[float]
    probe_retries: NotRequired[bool]
    classifier: NotRequired[Expression]

class TimingMiddleware(TypedDict):
    kind: Literal['timing']
    node_name: NotRequired[str]
    probe: str
    clock_step_ms: NotRequired[float]

class FailureIsolationMiddleware(TypedDict):
    kind: Literal['failure_isolation']
    event_name: str
    degraded_update: NotRequired[dict[str, Any]]
    degraded_from_state: NotRequired[Expression]
    catch: NotRequired[list[str]]
    predicate: NotRequired[Expression]
    on_caught: NotRequired[list[Step]]

class Subgraph(TypedDict):
    graph: str
    inputs: NotRequired[dict[str, str]]
    outputs: NotRequired[dict[str, str]]
    projects_in: NotRequired[list[str]]
    projects_out: NotRequired[list[str]]

class FanOut(TypedDict):
    graph: str
    items_field: NotRequired[str]
    item_field: NotRequired[str]
    count: NotRequired[Expression]
    concurrency: NotRequired[Expression]
    collect_field: str
    target_field: str
    error_policy: NotRequired[Literal['fail_fast', 'collect']]
    errors_field: NotRequired[str]
    on_empty: NotRequired[str]
    count_field: NotRequired[str]
    inputs: NotRequired[dict[str, str]]
    extra_outputs: NotRequired[dict[str, str]]
    middleware: NotRequired[list[Middleware]]

class ParallelBranches(TypedDict):
    branches: list[Branch]
    error_policy: NotRequired[Literal['fail_fast', 'collect']]
    errors_field: NotRequired[str]

class Branch(TypedDict):
    name: str
    graph: NotRequired[str]
    steps: NotRequired[list[Step]]
    inputs: NotRequired[dict[str, str]]
    outputs: NotRequired[dict[str, str]]
    when: NotRequired[Expression]
    middleware: NotRequired[list[Middleware]]

Edge = TypedDict('Edge', {'from': 'str', 'to': 'NotRequired[str | None]', 'route': 'NotRequired[Expression]'})

class Observer(TypedDict):
    name: str
    graph: NotRequired[str]
    phases: NotRequired[list[str]]
    types: NotRequired[list[str]]
    sleep_ms: NotRequired[Expression]
    raises: NotRequired[bool]

class LangfuseObserver(TypedDict):
    disable_provider_payload: NotRequired[bool]
    disable_state_payload: NotRequired[bool]
    disable_llm_spans: NotRequired[bool]
    payload_byte_cap: NotRequired[int]
    in_memory: NotRequired[bool]
    trace_input_from_state: NotRequired[LangfuseHook]
    trace_output_from_state: NotRequired[LangfuseHook]
    detached_subgraphs: NotRequired[list[str]]
    detached_fan_outs: NotRequired[list[str]]
    client: NotRequired[LangfuseClient]

class LangfuseHook(TypedDict):
    returns: NotRequired[Any]
    returns_state: NotRequired[Literal[True]]

class LangfuseClient(TypedDict):
    mode: Literal['credentials', 'supplied']
    provider: NotRequired[Literal['global', 'isolated']]
    preexisting_same_key_client: NotRequired[bool]
    unknown_binding: NotRequired[bool]
    accept_shared_provider: NotRequired[bool]

class Otel(TypedDict):
    observer: NotRequired[OtelObserver]
    global_provider: NotRequired[Literal[True]]
    logs: NotRequired[Literal[True]]
    metrics: NotRequired[Literal[True]]

class OtelObserver(TypedDict):
    disable_llm_spans: NotRequired[bool]
    disable_provider_payload: NotRequired[bool]
    disable_genai_semconv: NotRequired[bool]
    payload_byte_cap: NotRequired[int]
    enable_metrics: NotRequired[bool]
    checkpoint_spans: NotRequired[Literal[True]]
    detached_subgraphs: NotRequired[list[str]]
    detached_fan_outs: NotRequired[list[str]]

class PromptBackend(TypedDict):
    prompts: list[Prompt]
    unavailable: NotRequired[bool]
    caching: NotRequired[bool]

class Prompt(TypedDict):
    name: str
    label: str
    version: str
    template_hash: str
    template: NotRequired[str]
    chat_template: NotRequired[list[dict[str, Any]]]
    sampling: NotRequired[dict[str, Any]]
    token_budget: NotRequired[Any]
    observability_entities: NotRequired[dict[str, Any]]
    metadata: NotRequired[dict[str, Any]]

class PromptManager(TypedDict):
    backends: list[str]
    labels: NotRequired[dict[str, str]]
    default_cache_ttl_seconds: NotRequired[int]

type CheckpointFeature = Literal['checkpoint', 'checkpoint.batching', 'checkpoint.migrations', 'checkpoint.operations', 'checkpoint.state_subclass']

type EnsembleFeature = Literal['ensemble', 'ensemble.core', 'ensemble.delegation', 'ensemble.event_task_index', 'ensemble.unknown_task', 'ensemble.tool_error', 'ensemble.llm_spans', 'ensemble.model_name', 'ensemble.remote_worker']

type GraphFeature = Literal['graph', 'graph.core', 'graph.subgraphs', 'graph.declared_projection', 'graph.parameterized_reducers', 'graph.drain_events', 'graph.nested_invoke', 'middleware', 'middleware.retry', 'middleware.retry.core', 'retry.callback', 'middleware.timing', 'middleware.timing.per_graph', 'middleware.failure_isolation', 'fan_out', 'fan_out.core', 'parallel_branches', 'parallel_branches.core', 'parallel_branches.callable']

type HarnessFeature = Literal['harness', 'harness.chat']

type LangfuseFeature = Literal['langfuse', 'langfuse.client', 'langfuse.in_memory', 'langfuse.unknown_binding', 'langfuse.label']

type LlmFeature = Literal['llm.openai', 'llm.text', 'llm.anthropic', 'llm.gemini', 'llm.atomic_stub', 'llm.ready', 'ready.probe', 'llm.stream', 'llm.retry', 'llm.adaptive_retry', 'llm.structured_output', 'tools', 'caller_metadata_on_events']

type ObservabilityFeature = Literal['metadata', 'otel', 'tracing', 'tracing.user_span', 'otel.detached', 'otel.checkpoint_spans', 'otel.global', 'otel.logs', 'otel.metrics']

type PromptsFeature = Literal['prompts', 'prompts.chat', 'prompts.cache_ttl', 'prompts.default_cache_ttl', 'prompts.token_budget']

type RetrievalFeature = Literal['embedding.openai', 'embedding.tei', 'embedding.jina', 'embedding.cohere', 'retrieval.chunk_override', 'retrieval.ready', 'rerank.tei', 'rerank.jina', 'rerank.cohere', 'rerank.stand_in']

type SessionsFeature = Literal['sessions', 'sessions.store']

type SuspensionFeature = Literal['suspension']

class LlmProvider(TypedDict):
    kind: Literal['llm']
    vendor: Literal['openai', 'anthropic', 'gemini', 'atomic_stub']
    model: str
    endpoint: str
    system: NotRequired[str]
    image_input: NotRequired[bool]
    native_structured_output: NotRequired[bool]

class RetrievalProvider(TypedDict):
    kind: Literal['embedding', 'rerank']
    vendor: Literal['openai', 'tei', 'jina', 'cohere', 'stand_in']
    model: str
    endpoint: str
    api_key: NotRequired[str]
    chunk_size: NotRequired[int]
    prompt_names: NotRequired[dict[str, str]]
    query_prefix: NotRequired[str]
    document_prefix: NotRequired[str]

type Action = RunEnsembleAction | GraphAction | HarnessAction

class RunEnsembleAction(TypedDict):
    do: Literal['run_ensemble']
    provider: str
    workflow: Literal['sequential', 'parallel']
    agents: dict[str, EnsembleAgent]
    tools: dict[str, EnsembleTool]
    tasks: list[EnsembleTask]
    model_name: NotRequired[ModelName]
    llm_spans: NotRequired[bool]
    calls_outside_tasks: NotRequired[list[str]]
    failing_listener: NotRequired[bool]

class EnsembleAgent(TypedDict):
    tools: list[str]
    allow_delegation: bool
    model_name: NotRequired[ModelName]
    remote: NotRequired[bool]

type ModelName = str

class EnsembleTool(TypedDict):
    duration_ms: int
    outcome: Literal['SUCCESS', 'FAILURE', 'ERROR']

class EnsembleTask(TypedDict):
    description: str
    agent: str
    model_name: NotRequired[ModelName]

type GraphAction = CompileAction | InvokeAction | StepsAction

class CompileAction(TypedDict):
    do: Literal['compile']
    graph: str
    observers: NotRequired[list[Observer]]

class InvokeAction(TypedDict):
    resume: NotRequired[str | int]
    amend_state: NotRequired[dict[str, Any]]
    state_schema_version: NotRequired[str]
    crash: NotRequired[dict[str, Any]]
    label: NotRequired[str]
    metadata: NotRequired[dict[str, Any]]
    session_id: NotRequired[str]
    signal_payload: NotRequired[dict[str, Any]]
    do: Literal['invoke']
    graph: str
    state: dict[str, Any]
    correlation_id: NotRequired[str]
    invocation_id: NotRequired[str]
    drain_timeout_ms: NotRequired[float]

class StepsAction(TypedDict):
    do: Literal['steps']
    steps: list[Step]

type HarnessAction = TransmitAction | SendAction | SignalAction

class TransmitAction(TypedDict):
    do: Literal['transmit']
    name: NotRequired[str]
    intent: NotRequired[Literal['new_session', 'existing_session', 'signal_resume']]
    payload: dict[str, Any]
    paused_by: NotRequired[int]
    signal_payload: NotRequired[dict[str, Any]]
    state: dict[str, Any]

class SendAction(TypedDict):
    do: Literal['send']
    session_id: str
    message: Any
    listener: NotRequired[str]

class SignalAction(TypedDict):
    do: Literal['signal']
    signal_id: str
    signal_payload: dict[str, Any]
