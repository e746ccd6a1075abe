// A first-tier adapter: plain graphs, on the engine in engine.ts.
// docs/writing-an-adapter.md says how to run it.
import {createInterface} from 'node:readline';
import {setTimeout as sleep} from 'node:timers/promises';
import {isDeepStrictEqual} from 'node:util';

import {type Graph, invoke, reducers, type State} from './engine.ts';

// What the current plan needs and this adapter lacks. It is kept here because the engine would
// wrap an error thrown from a node.
let missing: string|undefined;
const lack = (what: string): any => void (missing ??= what);

const mapValues = (object: State, change: (value: any) => any) =>
    Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

function evaluate(expression: any, state: State): any {
  const value = (operand: any) => evaluate(operand, state);
  if (expression === null || typeof expression !== 'object')
    return expression;
  if (!Array.isArray(expression))
    return mapValues(expression, value);
  const [operator, a, b, c] = expression;
  switch (operator) {
    case 'quote':
      return a;
    case 'state':
      return state;
    case 'get':
      return expression.slice(1).map(value).reduce((at, key) => at?.[key] ?? null);
    case 'if':
      return value(value(a) ? b : c);
    case '==':
      return isDeepStrictEqual(value(a), value(b));
    default:
      return lack(`operator ${operator}`);
  }
}

async function runSteps(steps: any[], state: State): Promise<State> {
  const update = {};
  for (const step of steps) {
    if ('when' in step && !evaluate(step.when, state))
      continue;
    if (step.do === 'return')
      break;
    else if (step.do === 'update')
      Object.assign(update, evaluate(step.fields, state));
    else if (step.do === 'raise')
      throw Object.assign(new Error(), step.error);
    else if (step.do === 'sleep')
      await sleep(step.ms);
    else
      lack(`step ${step.do}`);
  }
  return update;
}

function build(name: string, planned: any, visits: object[]): Graph {
  const body = (node: any) => (state: State) => {
    visits.push({graph: name, node: node.name, attempt_index: 0, state});
    return runSteps(node.steps ?? lack('subgraphs') ?? [], state);
  };
  const reducer = (named = 'last_write_wins') => reducers[named] ?? lack(`reducer ${named}`);
  return {
    entry: planned.entry,
    reducers: mapValues(planned.fields, (field) => reducer(field.reducers?.[0]?.name)),
    nodes: new Map(planned.nodes.map((node: any) => [node.name, body(node)])),
    edges: planned.edges.map(
        (edge: any) => ({
          from: edge.from,
          to: 'route' in edge ? (state: State) => evaluate(edge.route, state) : edge.to,
        })),
  };
}

function errorRecord(error: any): object|undefined {
  if (!error)
    return undefined;
  const {message, category, mock, fields, cause} = error;
  const type = error.constructor.name;
  return {type, message, category, mock, ...fields, cause: errorRecord(cause)};
}

async function runAction(action: any, plan: any): Promise<object> {
  if (action.do !== 'invoke')
    return lack(`action ${action.do}`);
  if (plan.observers?.length)
    return lack('observers');
  const planned = plan.graphs[action.graph];
  const facts = {visits: [] as object[], events: [] as object[]};
  const graph = build(action.graph, planned, facts.visits);
  const initial = {...mapValues(planned.fields, (field) => field.default), ...action.state};
  try {
    const state = await invoke(
        graph, initial,
        (event) =>
            facts.events.push({type: 'NodeEvent', ...event, error: errorRecord(event.error)}));
    return {outcome: 'completed', state, ...facts};
  } catch (error) {
    return {outcome: 'errored', error: errorRecord(error), ...facts};
  }
}

async function answer(request: any): Promise<object> {
  if (request.hello) {
    return {protocol: 1, engine: {name: 'example', version: '1.0.0'}, features: ['graph']};
  }
  missing = undefined;
  const results = [];
  for (const action of request.plan.actions)
    results.push(await runAction(action, request.plan));
  return missing ? {unsupported: missing, reason: 'the example stops short of it'} : {results};
}

for await (const line of createInterface({input: process.stdin})) {
  const request = JSON.parse(line);
  const reply = await answer(request).catch((error) => ({error: error.stack}));
  console.log(JSON.stringify({id: request.id, ...reply}));
}
