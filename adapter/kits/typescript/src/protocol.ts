// Written by scripts/generate-types. The schemas in schema/protocol say what each key means.
// clang-format off

export type Message =
  | (Hello & {
      error?: never;
      plan?: never;
      protocol?: never;
      results?: never;
      unsupported?: never;
    })
  | (Greeting & {
      error?: never;
      hello?: never;
      plan?: never;
      results?: never;
      unsupported?: never;
    })
  | (PlanRequest & {
      error?: never;
      hello?: never;
      protocol?: never;
      results?: never;
      unsupported?: never;
    })
  | (ResultsReply & {
      error?: never;
      hello?: never;
      plan?: never;
      protocol?: never;
      unsupported?: never;
    })
  | (UnsupportedReply & {
      error?: never;
      hello?: never;
      plan?: never;
      protocol?: never;
      results?: never;
    })
  | (FaultReply & {
      hello?: never;
      plan?: never;
      protocol?: never;
      results?: never;
      unsupported?: never;
    });
export type Plan = CheckpointPlan &
  GraphPlan &
  HarnessPlan &
  LangfusePlan &
  LlmPlan &
  ObservabilityPlan &
  PromptsPlan &
  SessionsPlan & {
    features: (
      | CheckpointFeature
      | EnsembleFeature
      | GraphFeature
      | HarnessFeature
      | LangfuseFeature
      | LlmFeature
      | ObservabilityFeature
      | PromptsFeature
      | RetrievalFeature
      | SessionsFeature
      | SuspensionFeature
    )[];
    loopback?: string;
    providers?: {
      [k: string]: LlmProvider | RetrievalProvider;
    };
    actions: Action[];
  };
export type Expression =
  | null
  | boolean
  | number
  | string
  | {
      [k: string]: Expression;
    }
  | [Operator, ...unknown[]];
export type Operator =
  | "quote"
  | "state"
  | "update"
  | "var"
  | "probes"
  | "run"
  | "calls"
  | "attempt"
  | "fan_out_index"
  | "get"
  | "if"
  | "=="
  | "<"
  | "in"
  | "+"
  | "*"
  | "//"
  | "len"
  | "text"
  | "fail";
export type FieldType =
  | "string"
  | "int"
  | "float"
  | "bool"
  | "any"
  | {
      list: FieldType;
      dict?: never;
    }
  | {
      dict: FieldType;
      list?: never;
    };
export type Middleware = StepsMiddleware | RetryMiddleware | TimingMiddleware | FailureIsolationMiddleware;
export type Step = (
  | ListCheckpointsStep
  | DeleteCheckpointStep
  | GraphStep
  | LlmStep
  | ObservabilityStep
  | PromptsStep
  | RetrievalStep
  | SaveSessionStep
  | SuspendStep
) & {
  when?: Expression;
  as?: string;
};
export type GraphStep =
  | UpdateStep
  | ReturnStep
  | RaiseStep
  | SleepStep
  | YieldStep
  | InvokeGraphStep
  | ProbeStep
  | AwaitDeliveryStep
  | DrainEventsStep
  | ReadObserverStep;
export type LlmStep = CompleteStep | ReadyStep | ToolStep;
export type ObservabilityStep = SetMetadataStep | GetMetadataStep | LogStep | GlobalSpanStep | SpanStep;
export type PromptsStep =
  FetchPromptStep | RenderPromptStep | GetPromptStep | GroupPromptsStep | UsePromptStep | AdvanceClockStep;
export type RetrievalStep = EmbedStep | RerankStep | RetrievalReadyStep;
export type CheckpointFeature =
  | "checkpoint"
  | "checkpoint.batching"
  | "checkpoint.migrations"
  | "checkpoint.operations"
  | "checkpoint.state_subclass";
export type EnsembleFeature =
  | "ensemble"
  | "ensemble.core"
  | "ensemble.delegation"
  | "ensemble.event_task_index"
  | "ensemble.unknown_task"
  | "ensemble.tool_error"
  | "ensemble.llm_spans"
  | "ensemble.model_name"
  | "ensemble.remote_worker";
export type GraphFeature =
  | "graph"
  | "graph.core"
  | "graph.subgraphs"
  | "graph.declared_projection"
  | "graph.parameterized_reducers"
  | "graph.drain_events"
  | "graph.nested_invoke"
  | "middleware"
  | "middleware.retry"
  | "middleware.retry.core"
  | "retry.callback"
  | "middleware.timing"
  | "middleware.timing.per_graph"
  | "middleware.failure_isolation"
  | "fan_out"
  | "fan_out.core"
  | "parallel_branches"
  | "parallel_branches.core"
  | "parallel_branches.callable";
export type HarnessFeature = "harness" | "harness.chat";
export type LangfuseFeature =
  "langfuse" | "langfuse.client" | "langfuse.in_memory" | "langfuse.unknown_binding" | "langfuse.label";
export type LlmFeature =
  | "llm.openai"
  | "llm.text"
  | "llm.anthropic"
  | "llm.gemini"
  | "llm.atomic_stub"
  | "llm.ready"
  | "ready.probe"
  | "llm.stream"
  | "llm.retry"
  | "llm.adaptive_retry"
  | "llm.structured_output"
  | "tools"
  | "caller_metadata_on_events";
export type ObservabilityFeature =
  | "metadata"
  | "otel"
  | "tracing"
  | "tracing.user_span"
  | "otel.detached"
  | "otel.checkpoint_spans"
  | "otel.global"
  | "otel.logs"
  | "otel.metrics";
export type PromptsFeature =
  "prompts" | "prompts.chat" | "prompts.cache_ttl" | "prompts.default_cache_ttl" | "prompts.token_budget";
export type RetrievalFeature =
  | "embedding.openai"
  | "embedding.tei"
  | "embedding.jina"
  | "embedding.cohere"
  | "retrieval.chunk_override"
  | "retrieval.ready"
  | "rerank.tei"
  | "rerank.jina"
  | "rerank.cohere"
  | "rerank.stand_in";
export type SessionsFeature = "sessions" | "sessions.store";
export type SuspensionFeature = "suspension";
export type Action = RunEnsembleAction | GraphAction | HarnessAction;
export type ModelName = string;
export type GraphAction = CompileAction | InvokeAction | StepsAction;
export type InvokeAction = CheckpointInvoke &
  LangfuseInvoke &
  ObservabilityInvoke &
  SessionsInvoke &
  SuspensionInvoke & {
    do: "invoke";
    graph: string;
    state: {
      [k: string]: unknown;
    };
    correlation_id?: string;
    invocation_id?: string;
    drain_timeout_ms?: number;
  };
export type HarnessAction = TransmitAction | SendAction | SignalAction;
export type Result = CheckpointResult &
  EnsembleResult &
  GraphResult &
  HarnessResult &
  LangfuseResult &
  ObservabilityResult &
  SessionsResult &
  SuspensionResult;
export type LangfuseRecorded = {
  trace: LangfuseTrace;
  observations: LangfuseObservation[];
}[];

export interface Hello {
  id: number;
  hello: {
    protocol: 1;
  };
}
export interface Greeting {
  id: number;
  protocol: 1;
  engine: EngineRelease;
  features: string[];
  capabilities?: {
    [k: string]: boolean;
  };
  span_names?: SpanNames;
}
export interface EngineRelease {
  name: string;
  version: string;
}
export interface SpanNames {
  node?: string | null;
  agent?: string;
  tool?: string;
}
export interface PlanRequest {
  id: number;
  plan: Plan;
}
export interface CheckpointPlan {
  checkpointer?: {
    plain_data?: boolean;
    flush_every?: number;
    saves_fail?: boolean;
    log_saves?: boolean;
    seed?: CheckpointRecord;
    migrations?: Migration[];
  };
}
export interface CheckpointRecord {
  invocation_id: string;
  correlation_id: string;
  schema_version?: string;
  last_saved_at?: string;
  state: {
    [k: string]: unknown;
  };
  parent_states?: {
    [k: string]: unknown;
  }[];
  completed_positions: CheckpointPosition[];
  fan_out_progress?: FanOutProgress[];
}
export interface CheckpointPosition {
  namespace?: string[];
  node_name: string;
  step?: number;
  attempt_index?: number;
  fan_out_index?: number | null;
}
export interface FanOutProgress {
  namespace?: string[];
  fan_out_node_name: string;
  enclosing_fan_out_lineage?: {
    [k: string]: unknown;
  }[];
  instance_count: number;
  instances: {
    state: "completed" | "in_flight" | "not_started";
    result?: unknown;
    result_is_error?: boolean;
    completed_inner_positions?: CheckpointPosition[];
  }[];
}
export interface Migration {
  from_version: string;
  to_version: string;
  fields?: Expression;
  raises?: Raised;
}
export interface Raised {
  message: string;
  category?: string;
  transient?: boolean;
  type?: string;
  mock?: string;
  cause?: Raised;
}
export interface GraphPlan {
  graphs?: {
    [k: string]: Graph;
  };
  observers?: Observer[];
}
export interface Graph {
  fields: {
    [k: string]: Field;
  };
  schema_version?: string;
  entry?: string;
  nodes: GraphNode[];
  edges: Edge[];
  middleware?: Middleware[];
}
export interface Field {
  type: FieldType;
  default?: unknown;
  reducers?: Reducer[];
}
export interface Reducer {
  name:
    | "last_write_wins"
    | "append"
    | "merge"
    | "concat_flatten"
    | "merge_all"
    | "bounded_append"
    | "dedupe_append"
    | "merge_by_key";
  max_len?: number;
  key?: string | null;
}
export interface GraphNode {
  name: string;
  middleware?: Middleware[];
  steps?: Step[];
  subgraph?: Subgraph;
  fan_out?: FanOut;
  parallel_branches?: ParallelBranches;
}
export interface StepsMiddleware {
  kind: "steps";
  overlay?: Expression;
  pre?: Step[];
  post?: Step[];
  on_error?: Step[];
}
export interface ListCheckpointsStep {
  do: "list_checkpoints";
}
export interface DeleteCheckpointStep {
  do: "delete_checkpoint";
  invocation_id: string;
}
export interface UpdateStep {
  do: "update";
  fields: Expression;
}
export interface ReturnStep {
  do: "return";
}
export interface RaiseStep {
  do: "raise";
  error: Raised;
}
export interface SleepStep {
  do: "sleep";
  ms: number;
}
export interface YieldStep {
  do: "yield";
}
export interface InvokeGraphStep {
  do: "invoke_graph";
  graph: string;
}
export interface ProbeStep {
  do: "probe";
  name: string;
  value?: Expression;
}
export interface AwaitDeliveryStep {
  do: "await_delivery";
}
export interface DrainEventsStep {
  do: "drain_events";
  timeout_ms?: number | null;
}
export interface ReadObserverStep {
  do: "read_observer";
  observer: string;
  forget?: boolean;
}
export interface CompleteStep {
  do: "complete";
  provider: string;
  messages?: unknown[];
  text?: Expression;
  tools?: unknown[];
  tool_choice?: unknown;
  config?: LlmConfig;
  response_schema?: {
    [k: string]: unknown;
  };
  /**
   * @default false
   */
  stream?: boolean;
  retry?: LlmRetry;
}
export interface LlmConfig {
  temperature?: number | null;
  max_tokens?: number | null;
  top_p?: number | null;
  seed?: number | null;
  frequency_penalty?: number | null;
  presence_penalty?: number | null;
  stop_sequences?: string[] | null;
  extras?: {
    [k: string]: unknown;
  };
}
export interface LlmRetry {
  max_attempts: number;
  backoff_ms: number;
  probe_retries?: boolean;
  overrides?: LlmConfig[];
  reask?: string;
}
export interface ReadyStep {
  do: "ready";
  provider: string;
  probe?: "catalogue" | "request";
}
export interface ToolStep {
  do: "tool";
  name: string;
  tool_call_id?: string;
  arguments?: {
    [k: string]: unknown;
  } | null;
  returns?: unknown;
  raises?: {
    type: string;
    message: string;
  };
}
export interface SetMetadataStep {
  do: "set_metadata";
  entries: Expression;
}
export interface GetMetadataStep {
  do: "get_metadata";
}
export interface LogStep {
  do: "log";
  level: "DEBUG" | "INFO" | "WARNING" | "ERROR";
  message: string;
}
export interface GlobalSpanStep {
  do: "global_span";
  name: string;
}
export interface SpanStep {
  do: "span";
  name: Expression;
  steps?: Step[];
}
export interface FetchPromptStep {
  do: "fetch_prompt";
  manager?: string;
  backend?: string;
  name: string;
  label?: string;
  cache_ttl_seconds?: number;
}
export interface RenderPromptStep {
  do: "render_prompt";
  manager: string;
  prompt: string;
  variables?: {
    [k: string]: unknown;
  };
  placeholders?: {
    [k: string]: unknown[];
  };
}
export interface GetPromptStep {
  do: "get_prompt";
  manager: string;
  name: string;
  label?: string;
  variables?: {
    [k: string]: unknown;
  };
  cache_ttl_seconds?: number;
}
export interface GroupPromptsStep {
  do: "group_prompts";
  group_name: string;
  members: string[];
}
export interface UsePromptStep {
  do: "use_prompt";
  prompt: string;
  group?: string;
}
export interface AdvanceClockStep {
  do: "advance_clock";
  backend: string;
  seconds: number;
}
export interface EmbedStep {
  do: "embed";
  provider: string;
  input?: string[];
  config?: {
    dimensions?: number;
    input_type?: string;
    extras?: {
      [k: string]: unknown;
    };
  };
}
export interface RerankStep {
  do: "rerank";
  provider: string;
  query?: string;
  documents: string[];
  top_k?: number;
  config?: {
    return_documents?: boolean;
    extras?: {
      [k: string]: unknown;
    };
  };
}
export interface RetrievalReadyStep {
  do: "retrieval_ready";
  provider: string;
  probe?: "catalogue" | "request";
}
export interface SaveSessionStep {
  do: "save_session";
}
export interface SuspendStep {
  do: "suspend";
  descriptor: Descriptor;
  mark_node_completed?: boolean;
}
export interface Descriptor {
  signal_id: string;
  metadata?: {
    [k: string]: unknown;
  } | null;
}
export interface RetryMiddleware {
  kind: "retry";
  max_attempts?: number;
  backoff_ms?: number;
  probe_retries?: boolean;
  classifier?: Expression;
}
export interface TimingMiddleware {
  kind: "timing";
  node_name?: string;
  probe: string;
  clock_step_ms?: number;
}
export interface FailureIsolationMiddleware {
  kind: "failure_isolation";
  event_name: string;
  degraded_update?: {
    [k: string]: unknown;
  };
  degraded_from_state?: Expression;
  catch?: string[];
  predicate?: Expression;
  on_caught?: Step[];
}
export interface Subgraph {
  graph: string;
  inputs?: {
    [k: string]: string;
  };
  outputs?: {
    [k: string]: string;
  };
  projects_in?: string[];
  projects_out?: string[];
}
export interface FanOut {
  graph: string;
  items_field?: string;
  item_field?: string;
  count?: Expression;
  concurrency?: Expression;
  collect_field: string;
  target_field: string;
  error_policy?: "fail_fast" | "collect";
  errors_field?: string;
  on_empty?: string;
  count_field?: string;
  inputs?: {
    [k: string]: string;
  };
  extra_outputs?: {
    [k: string]: string;
  };
  middleware?: Middleware[];
}
export interface ParallelBranches {
  branches: Branch[];
  error_policy?: "fail_fast" | "collect";
  errors_field?: string;
}
export interface Branch {
  name: string;
  graph?: string;
  steps?: Step[];
  inputs?: {
    [k: string]: string;
  };
  outputs?: {
    [k: string]: string;
  };
  when?: Expression;
  middleware?: Middleware[];
}
export interface Edge {
  from: string;
  to?: string | null;
  route?: Expression;
}
export interface Observer {
  name: string;
  graph?: string;
  phases?: string[];
  types?: string[];
  sleep_ms?: Expression;
  raises?: boolean;
}
export interface HarnessPlan {
  harness?: {
    graph: string;
    mode: "sessioned" | "stateless";
  };
}
export interface LangfusePlan {
  langfuse?: LangfuseObserver;
}
export interface LangfuseObserver {
  disable_provider_payload?: boolean;
  disable_state_payload?: boolean;
  disable_llm_spans?: boolean;
  payload_byte_cap?: number;
  in_memory?: boolean;
  trace_input_from_state?: LangfuseHook;
  trace_output_from_state?: LangfuseHook;
  detached_subgraphs?: string[];
  detached_fan_outs?: string[];
  client?: LangfuseClient;
}
export interface LangfuseHook {
  returns?: unknown;
  returns_state?: true;
}
export interface LangfuseClient {
  mode: "credentials" | "supplied";
  /**
   * @default "global"
   */
  provider?: "global" | "isolated";
  /**
   * @default false
   */
  preexisting_same_key_client?: boolean;
  /**
   * @default false
   */
  unknown_binding?: boolean;
  /**
   * @default false
   */
  accept_shared_provider?: boolean;
}
export interface LlmPlan {
  providers?: {
    [k: string]: unknown;
  };
  caller_metadata_on_events?: boolean;
}
export interface ObservabilityPlan {
  otel?: Otel;
}
export interface Otel {
  observer?: OtelObserver;
  global_provider?: true;
  logs?: true;
  metrics?: true;
}
export interface OtelObserver {
  disable_llm_spans?: boolean;
  disable_provider_payload?: boolean;
  disable_genai_semconv?: boolean;
  payload_byte_cap?: number;
  enable_metrics?: boolean;
  checkpoint_spans?: true;
  detached_subgraphs?: string[];
  detached_fan_outs?: string[];
}
export interface PromptsPlan {
  prompt_backends?: {
    [k: string]: PromptBackend;
  };
  prompt_managers?: {
    [k: string]: PromptManager;
  };
}
export interface PromptBackend {
  prompts: Prompt[];
  unavailable?: boolean;
  caching?: boolean;
}
export interface Prompt {
  name: string;
  label: string;
  version: string;
  template_hash: string;
  template?: string;
  chat_template?: {
    [k: string]: unknown;
  }[];
  sampling?: {
    [k: string]: unknown;
  };
  token_budget?: unknown;
  observability_entities?: {
    [k: string]: unknown;
  };
  metadata?: {
    [k: string]: unknown;
  };
}
export interface PromptManager {
  backends: string[];
  labels?: {
    [k: string]: string;
  };
  default_cache_ttl_seconds?: number;
}
export interface SessionsPlan {
  sessions?: {
    auto_save?: boolean;
    fields?: string[];
    seeds?: {
      [k: string]: SessionsRecord;
    };
    migrations?: Migration[];
    load_raises?: boolean;
    save_raises?: boolean;
  };
}
export interface SessionsRecord {
  schema_version?: string;
  state: {
    [k: string]: unknown;
  };
}
export interface LlmProvider {
  kind: "llm";
  vendor: "openai" | "anthropic" | "gemini" | "atomic_stub";
  model: string;
  endpoint: string;
  system?: string;
  /**
   * @default true
   */
  image_input?: boolean;
  /**
   * @default true
   */
  native_structured_output?: boolean;
}
export interface RetrievalProvider {
  kind: "embedding" | "rerank";
  vendor: "openai" | "tei" | "jina" | "cohere" | "stand_in";
  model: string;
  endpoint: string;
  api_key?: string;
  chunk_size?: number;
  prompt_names?: {
    [k: string]: string;
  };
  query_prefix?: string;
  document_prefix?: string;
}
export interface RunEnsembleAction {
  do: "run_ensemble";
  provider: string;
  workflow: "sequential" | "parallel";
  agents: {
    [k: string]: EnsembleAgent;
  };
  tools: {
    [k: string]: EnsembleTool;
  };
  tasks: EnsembleTask[];
  model_name?: ModelName;
  llm_spans?: boolean;
  calls_outside_tasks?: string[];
  failing_listener?: boolean;
}
export interface EnsembleAgent {
  tools: string[];
  allow_delegation: boolean;
  model_name?: ModelName;
  remote?: boolean;
}
export interface EnsembleTool {
  duration_ms: number;
  outcome: "SUCCESS" | "FAILURE" | "ERROR";
}
export interface EnsembleTask {
  description: string;
  agent: string;
  model_name?: ModelName;
}
export interface CompileAction {
  do: "compile";
  graph: string;
  observers?: Observer[];
}
export interface CheckpointInvoke {
  resume?: string | number;
  amend_state?: {
    [k: string]: unknown;
  };
  state_schema_version?: string;
  crash?: {
    node: string;
    index?: number;
    raises?: boolean;
  };
}
export interface LangfuseInvoke {
  label?: string;
}
export interface ObservabilityInvoke {
  metadata?: {
    [k: string]: unknown;
  };
}
export interface SessionsInvoke {
  session_id?: string;
}
export interface SuspensionInvoke {
  signal_payload?: {
    [k: string]: unknown;
  };
}
export interface StepsAction {
  do: "steps";
  steps: Step[];
}
export interface TransmitAction {
  do: "transmit";
  name?: string;
  intent?: "new_session" | "existing_session" | "signal_resume";
  payload: {
    [k: string]: unknown;
  };
  paused_by?: number;
  signal_payload?: {
    [k: string]: unknown;
  };
  state: {
    [k: string]: unknown;
  };
}
export interface SendAction {
  do: "send";
  session_id: string;
  message: unknown;
  listener?: string;
}
export interface SignalAction {
  do: "signal";
  signal_id: string;
  signal_payload: {
    [k: string]: unknown;
  };
}
export interface ResultsReply {
  id: number;
  results: Result[];
  spans_ended?: {
    private?: number;
    global?: number;
  };
}
export interface CheckpointResult {
  checkpoint?: CheckpointRecord;
  checkpoint_saves?: CheckpointRecord[];
  record_type?: "checkpoint" | "suspended";
}
export interface EnsembleResult {
  open_spans?: string[];
  reported_trace_id?: string | null;
  listener?: {
    iterations_started?: unknown[];
    iterations_completed?: unknown[];
    delegations_started?: unknown[];
    tool_calls?: unknown[];
  };
}
export interface GraphResult {
  outcome: "completed" | "errored" | "suspended" | "crashed";
  state?: {
    [k: string]: unknown;
  };
  error?: ErrorRecord;
  raised_at?: "registration";
  warnings?: string[];
  invocation_id?: string;
  correlation_id?: string;
  events?: ObserverEvent[];
  deliveries?: (ObserverEvent & {
    observer: string;
  })[];
  visits?: Visit[];
  probes?: Probe[];
  drain?: DrainSummary;
  elapsed_ms?: number;
}
export interface ErrorRecord {
  type: string;
  category?: string | null;
  message: string;
  stack?: string;
  node_name?: string;
  recoverable_state?: {
    [k: string]: unknown;
  };
  branch_name?: string;
  fan_out_category?: string;
  transient?: boolean;
  mock?: string;
  cause?: ErrorRecord;
}
export interface ObserverEvent {
  type: string;
  observer?: string;
  phase?: string;
  node_name?: string;
  namespace?: string[];
  step?: number;
  attempt_index?: number;
  fan_out_index?: number | null;
  branch_name?: string | null;
  fan_out_index_chain?: (number | null)[];
  branch_name_chain?: (string | null)[];
  pre_state?: {
    [k: string]: unknown;
  };
  post_state?: {
    [k: string]: unknown;
  } | null;
  parent_states?: {
    [k: string]: unknown;
  }[];
  error?: ErrorRecord | null;
}
export interface Visit {
  graph: string;
  node: string;
  attempt_index: number;
  fan_out_index?: number | null;
  state?: {
    [k: string]: unknown;
  };
}
export interface Probe {
  name: string;
  value: unknown;
}
export interface DrainSummary {
  undelivered_count: number;
  timeout_reached: boolean;
  elapsed_ms: number;
}
export interface HarnessResult {
  turn?: {
    dispatch_path?: "3.0" | "3.1" | "3.2" | "3.3";
    invoke_calls?: {
      arguments: {
        [k: string]: unknown;
      };
      outcome: "completed" | "errored" | "suspended";
    }[];
    resolved_invocation_id?: string;
    subscription?: {
      [k: string]: unknown;
    };
    error_bucket?: "session_terminating" | "retryable_transient" | "user_correctable";
    outbound?: {
      shape?: "completion_response" | "error_response" | "suspended_acknowledgment";
      payload?: {
        [k: string]: unknown;
      };
    };
    chat?: ChatOutcome;
    callbacks?: ChatOutcome[];
  };
}
export interface ChatOutcome {
  outcome: unknown;
}
export interface LangfuseResult {
  langfuse?: LangfuseRecorded;
}
export interface LangfuseTrace {
  id: string;
  name?: string | null;
  userId?: string | null;
  sessionId?: string | null;
  input?: unknown;
  output?: unknown;
  metadata?: {
    [k: string]: unknown;
  } | null;
}
export interface LangfuseObservation {
  id: string;
  parentObservationId?: string | null;
  type: string;
  name?: string | null;
  startTime?: string | null;
  endTime?: string | null;
  level?: "DEBUG" | "DEFAULT" | "WARNING" | "ERROR" | null;
  statusMessage?: string | null;
  input?: unknown;
  output?: unknown;
  metadata?: {
    [k: string]: unknown;
  } | null;
  model?: string | null;
  modelParameters?: {
    [k: string]: unknown;
  } | null;
  usageDetails?: {
    [k: string]: unknown;
  } | null;
  promptName?: string | null;
}
export interface ObservabilityResult {
  parameters?: {
    implementation_name?: string;
  };
  metrics?: Recording[];
}
export interface Recording {
  instrument: string;
  kind: "histogram" | "counter";
  unit?: string;
  buckets?: number[];
  value: number;
  dimensions: {
    [k: string]: unknown;
  };
}
export interface SessionsResult {
  sessions?: {
    [k: string]: SessionsRecord;
  };
  session_calls?: {
    operation: "load" | "save";
    session_id: string;
    record?: SessionsRecord | null;
  }[];
}
export interface SuspensionResult {
  suspension?: {
    descriptor: Descriptor;
    node_name: string;
    namespace?: string[];
  };
}
export interface UnsupportedReply {
  id: number;
  unsupported: string;
  reason?: string;
}
export interface FaultReply {
  id: number;
  error: string;
}
