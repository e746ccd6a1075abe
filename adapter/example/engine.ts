// A very small graph engine, which stands where yours would. It knows nothing of conform.

export type State = Record<string, any>;
export interface NodeEvent {
  phase: 'started'|'completed';
  node_name: string;
  namespace: string[];
  step: number;
  attempt_index: number;
  pre_state: State;
  post_state?: State;
  parent_states: State[];
  error?: GraphError;
}
export interface Graph {
  entry?: string;
  reducers: Record<string, (prior: any, update: any) => any>;
  nodes: Map<string, (state: State) => Promise<State>>;
  // Null is END.
  edges: {from: string; to: string | null | ((state: State) => string | null)}[];
}

export class GraphError extends Error {
  category: string;
  fields: object;
  constructor(category: string, fields: object = {}, cause?: unknown) {
    super(category, {cause});
    this.category = category;
    this.fields = fields;
  }
}

export const reducers: Graph['reducers'] = {
  last_write_wins: (_prior, update) => update,
  append: (prior, update) => {
    if (!Array.isArray(update))
      throw new TypeError('append takes a list');
    return [...prior, ...update];
  },
  merge: (prior, update) => ({...prior, ...update}),
};

async function step(graph: Graph, node: string, state: State): Promise<[State, string | null]> {
  const failure = (category: string, recoverable_state: State, cause?: unknown) =>
      new GraphError(category, {node_name: node, recoverable_state}, cause);
  const update = await graph.nodes.get(node)!(state).catch((cause) => {
    throw failure('node_exception', state, cause);
  });
  const merged = {...state};
  for (const [field, value] of Object.entries(update)) {
    try {
      merged[field] = graph.reducers[field](state[field], value);
    } catch (cause) {
      throw failure('reducer_error', state, cause);
    }
  }
  const {to} = graph.edges.find((edge) => edge.from === node)!;
  const next = typeof to === 'function' ? to(merged) : to;
  if (next !== null && !graph.nodes.has(next))
    throw failure('routing_error', merged);
  return [merged, next];
}

export async function invoke(graph: Graph, state: State, observe: (event: NodeEvent) => void) {
  let node = graph.entry ?? null;
  for (let index = 0; node !== null; index++) {
    const event = {
      node_name: node,
      namespace: [node],
      step: index,
      attempt_index: 0,
      pre_state: state,
      parent_states: [],
    };
    observe({...event, phase: 'started'});
    try {
      [state, node] = await step(graph, node, state);
    } catch (error) {
      observe({...event, phase: 'completed', error: error as GraphError});
      throw error;
    }
    observe({...event, phase: 'completed', post_state: state});
  }
  return state;
}
