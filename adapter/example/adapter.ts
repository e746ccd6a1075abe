// A first-tier adapter: plain graphs, on the engine in engine.ts.
// docs/writing-an-adapter.md says how to run it. Outside this checkout, import 'conform-kit'.
import * as kit from '../kits/typescript/src/index.ts';

import {type Graph, invoke, type NodeEvent, reducers, type State} from './engine.ts';

function lack(feature: string): never {
  throw new kit.Unsupported(feature, 'the example stops short of it');
}

function buildNode(graph: string, node: kit.GraphNode, current: kit.Case) {
  const run = kit.body(node.steps ?? lack('subgraphs'), current);
  return (state: State) => {
    current.record('visits', {graph, node: node.name, attempt_index: 0, state});
    return run(state);
  };
}

function build(name: string, current: kit.Case): Graph {
  const {entry, fields, nodes, edges} = current.plan.graphs![name];
  const reducer = (named = 'last_write_wins') => reducers[named] ?? lack(`reducer ${named}`);
  const target = ({route, to = null}: kit.Edge) => route === undefined ?
      to :
      (state: State) => kit.evaluate(route, new kit.Frame(current, state));
  return {
    entry,
    reducers: kit.mapValues(fields, (field) => reducer(field.reducers?.[0]?.name)),
    nodes: new Map(nodes.map((node) => [node.name, buildNode(name, node, current)])),
    edges: edges.map((edge) => ({from: edge.from, to: target(edge)})),
  };
}

async function runInvoke(action: kit.InvokeAction, current: kit.Case) {
  if (current.plan.observers?.length)
    lack('observers');
  const graph = build(action.graph, current);
  const {fields} = current.plan.graphs![action.graph];
  const state = {...kit.mapValues(fields, (field) => field.default), ...action.state};
  const observe = ({error, ...event}: NodeEvent) => current.record(
      'events',
      {type: 'NodeEvent', ...event, error: error && kit.errorRecord(error, current.engine)});
  await kit.outcome(current, () => invoke(graph, state, observe));
}

await kit.serve({
  source: import.meta.url,
  greeting: {engine: {name: 'example', version: '1.0.0'}, features: ['graph']},
  actions: {invoke: runInvoke},
  errorFields: (error) => error.fields,
});
