// What an adapter tells the kit of its engine, and what the steps of one plan share.
import type {Action, Greeting, Operator, Plan, Raised, Result, Step} from './protocol.ts';

export type State = Record<string, any>;

/** A function for some of the kinds of action or step, which takes exactly that kind. */
export type ByKind<Union extends {do: string}, Context> = {
  [Kind in Union['do']]?: (planned: Extract<Union, {do: Kind}>, context: Context) => unknown
};

/** What an adapter adds to the kit's own actions, steps and operators. */
export interface Engine {
  /** The adapter's file or folder, as a URL. A programming mistake there is the adapter's. */
  source: string;
  greeting: Omit<Greeting, 'id'|'protocol'>;
  /** Each fills in the case's `result`. */
  actions: ByKind<Action, Case>;
  /** Each gives the step's value, or a promise of it. */
  steps?: ByKind<Step, Frame>;
  operators?: {[Name in Operator]?: (frame: Frame, ...operands: any[]) => unknown};
  /** Called before a case's first action. */
  setUp?: (current: Case) => unknown;
  /** Makes the error that a `raise` step describes. */
  makeError?: (raised: Raised) => Error;
  /** The fields of one of the engine's errors, under the spec's names. */
  errorFields?: (error: any) => object;
  /** Tells apart the fan-out instances in which a body runs. */
  instance?: () => string;
  /** How the engine cancels the running body, for `sleep` to obey. */
  signal?: () => AbortSignal | undefined;
}

/** The plan needs what the engine lacks. */
export class Unsupported extends Error {
  feature: string;
  constructor(feature: string, reason = 'the adapter lacks it') {
    super(reason);
    this.feature = feature;
  }
}

type Lists = {
  [Key in keyof Result as NonNullable<Result[Key]> extends unknown[] ? Key : never] -?: Result[Key]
};

/** One run of a plan. Nothing in it outlives the reply. */
export class Case {
  plan: Plan;
  engine: Engine;
  /** One for each action that has begun. */
  results: Result[] = [];
  /** Awaited after each action, to flush exporters and complete its result. */
  afterAction: (() => unknown)[] = [];
  /** Awaited before the reply is sent, last first. */
  cleanup: (() => unknown)[] = [];
  spansEnded: {private?: number, global?: number} = {};
  /** The variables of `steps` actions. */
  variables: State = {};
  /** How many times the plan called the engine's invoke before the current call. */
  run = 0;
  /** Why the case cannot be judged. It is kept here since an engine may swallow any error. */
  fault?: unknown;
  /** The bodies that are running. One may outlive an engine's call that has failed. */
  running = new Set<Promise<unknown>>();
  #made = new Map<unknown, any>();

  constructor(plan: Plan, engine: Engine) {
    this.plan = plan;
    this.engine = engine;
  }

  /** The result of the current action. */
  get result(): Result { return this.results.at(-1)!; }

  /** What `make` returned the first time that this key was asked for. */
  once<Made>(key: unknown, make: () => Made): Made {
    if (!this.#made.has(key))
      this.#made.set(key, make());
    return this.#made.get(key);
  }

  /** Appends a copy of the entry to one of the current result's lists. */
  record<Key extends keyof Lists>(list: Key, entry: Extract<Lists[Key], unknown[]>[number]) {
    ((this.result as State)[list] ??= []).push(structuredClone(entry));
  }

  /** The address of a mock provider or a telemetry receiver. */
  url(path: string): string { return `${this.plan.loopback}/${path}`; }
}

/** One run of a node body, middleware or callback. */
export class Frame {
  case: Case;
  state: State;
  variables: State = {};
  update: State = {};
  /** How many times this body or middleware was entered before. */
  calls = 0;

  constructor(current: Case, state: State = {}) {
    this.case = current;
    this.state = state;
  }
}
