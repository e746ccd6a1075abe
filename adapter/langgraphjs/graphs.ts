// Builds a plan's graphs with LangGraph's `StateGraph`. A subgraph is invoked from its node. A
// fan-out's node invokes a graph that sends each item to an instance, and the node of parallel
// branches one in which each branch follows the start.
import {Annotation, END, Send, START, StateGraph} from '@langchain/langgraph';
import {AsyncLocalStorage} from 'node:async_hooks';

import * as kit from '../kits/typescript/src/index.ts';

/** From the fields of a state to an update or a list of them, or for a graph to its last fields. */
type Body = (fields: kit.State) => Promise<kit.State>;

/** The indices of the enclosing fan-out instances, outermost first. */
export const instances = new AsyncLocalStorage<number[]>();

/** All fields share one channel, since LangGraph refuses a node that has a channel's name. */
function newBuilder(appended: string[] = []) {
  const merge = (fields: kit.State, update: kit.State) => {
    const joined = appended.filter((name) => name in fields && name in update)
                       .map((name) => [name, [...fields[name], ...update[name]]]);
    return {...fields, ...update, ...Object.fromEntries(joined)};
  };
  const state = Annotation.Root({
    $fields: Annotation<kit.State>({
      reducer: (fields, updates) => [updates].flat().reduce(merge, fields),
      default: () => ({}),
    }),
  });
  return new StateGraph<typeof state, typeof state.State, typeof state.Update, string>(state);
}

type Builder = ReturnType<typeof newBuilder>;

function addNode(builder: Builder, name: string, run: Body, options = {}) {
  builder.addNode(name, async (state) => ({$fields: await run(state.$fields)}), options);
}

function runner(builder: Builder): Body {
  const compiled = builder.compile();
  // The default limit of 25 steps would end a plan's longer loops.
  return async ($fields) => (await compiled.invoke({$fields}, {recursionLimit: 10_000})).$fields;
}

const mapped = (names: Record<string, string>, fields: kit.State) =>
    kit.mapValues(names, (source) => fields[source]);

function refuse<Planned>(feature: string, planned: Planned, ...keys: (keyof Planned&string)[]) {
  const present = keys.find((key) => !['', 'fail_fast'].includes(`${planned[key] ?? ''}`));
  if (present)
    throw new kit.Unsupported(feature, `the adapter builds no \`${present}\``);
}

export function buildGraph(name: string, current: kit.Case): Body {
  const graph = current.plan.graphs![name];
  refuse('middleware', graph, 'middleware');
  const reducers = kit.mapValues(graph.fields, (field) => field.reducers?.[0]?.name);
  const other = Object.values(reducers).find((each) => each?.match(/^(?!append$|last_write)/));
  if (other)
    throw new kit.Unsupported('graph', `LangGraph has no reducer ${other}`);
  const builder = newBuilder(Object.keys(reducers).filter((key) => reducers[key] === 'append'));
  for (const node of graph.nodes)
    addNode(builder, node.name, nodeBody(node, graph, current), retry(node));
  builder.addEdge(START, graph.entry!);
  for (const {from, to, route} of graph.edges) {
    if (route === undefined) {
      builder.addEdge(from, to ?? END);
    } else {
      builder.addConditionalEdges(
          from, (state) => kit.evaluate(route, new kit.Frame(current, state.$fields)) ?? END);
    }
  }
  const run = runner(builder);
  const defaults = kit.mapValues(graph.fields, (field) => field.default);
  return (fields) => run({...defaults, ...fields});
}

function retry({middleware: [planned, ...others] = []}: kit.GraphNode) {
  if (!planned)
    return {};
  if (others.length || planned.kind !== 'retry' || planned.classifier !== true)
    throw new kit.Unsupported('middleware', 'LangGraph has only a retry policy on a node');
  const retryPolicy = {
    maxAttempts: planned.max_attempts,
    initialInterval: planned.backoff_ms ?? 0,
    backoffFactor: 1,
    jitter: false,
    logWarning: false,
    retryOn: () => true,
  };
  return {retryPolicy};
}

function nodeBody(node: kit.GraphNode, parent: kit.Graph, current: kit.Case): Body {
  if (node.steps)
    return kit.body(node.steps, current);
  if (node.fan_out)
    return fanOut(node.fan_out, current);
  if (node.parallel_branches)
    return branches(node.parallel_branches, current);
  const shared = Object.keys(current.plan.graphs![node.subgraph!.graph].fields)
                     .filter((key) => key in parent.fields);
  const outputs = Object.fromEntries(shared.map((key) => [key, key]));
  return subgraph({outputs, ...node.subgraph!}, current);
}

function subgraph({graph, inputs = {}, outputs = {}}: Partial<kit.Subgraph>, current: kit.Case) {
  const inner = buildGraph(graph!, current);
  return async (fields: kit.State) => mapped(outputs, await inner(mapped(inputs, fields)));
}

function fanOut(planned: kit.FanOut, current: kit.Case): Body {
  refuse(
      'fan_out', planned, 'middleware', 'error_policy', 'extra_outputs', 'concurrency',
      'count_field');
  const inner = buildGraph(planned.graph, current);
  const builder = newBuilder();
  addNode(builder, 'one instance', async ({index, start}) => {
    const final = await instances.run([...instances.getStore() ?? [], index], inner, start);
    return {[index]: final[planned.collect_field]};
  });
  const send = (start: kit.State, index: number) =>
      new Send('one instance', {$fields: {index, start}});
  builder.addConditionalEdges(START, (state) => state.$fields.starts.map(send));
  const spread = runner(builder);
  return async (fields) => {
    const inputs = mapped(planned.inputs ?? {}, fields);
    const starts: kit.State[] = planned.items_field ?
        fields[planned.items_field].map(
            (item: unknown) => ({...inputs, [planned.item_field!]: item})) :
        Array(kit.evaluate(planned.count!, new kit.Frame(current, fields))).fill(inputs);
    const collected = await spread({starts});
    return {[planned.target_field]: starts.map((_, index) => collected[index])};
  };
}

function branches(planned: kit.ParallelBranches, current: kit.Case): Body {
  refuse('parallel_branches', planned, 'error_policy');
  const builder = newBuilder();
  const names = planned.branches.map((branch) => {
    refuse('parallel_branches', branch, 'middleware', 'steps', 'when');
    const name = `branch ${branch.name}`;
    const inner = subgraph(branch, current);
    addNode(builder, name, async ({start}) => ({[name]: await inner(start)}));
    builder.addEdge(START, name);
    return name;
  });
  const together = runner(builder);
  return async (start) => {
    const updates = await together({start});
    return names.map((name) => updates[name]);
  };
}
