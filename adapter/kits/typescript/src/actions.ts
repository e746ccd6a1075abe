// Runs a plan's actions in order, and gathers their results.
import {setImmediate} from 'node:timers/promises';

import {type ByKind, type Case, Frame, type State, Unsupported} from './case.ts';
import type {Action} from './protocol.ts';
import {errorRecord} from './records.ts';
import {blameAdapter, runSteps} from './steps.ts';

/** Makes the state that the call gives, or the engine's error, the result of the action. */
export async function outcome(current: Case, call: () => Promise<State|void>) {
  const start = performance.now();
  try {
    current.result.state = await call() ?? undefined;
  } catch (error) {
    blameAdapter(error, current);
    current.result.outcome = 'errored';
    current.result.error = errorRecord(error, current.engine);
  }
  current.result.elapsed_ms = performance.now() - start;
}

const actions: ByKind<Action, Case> = {
  steps: (action, current) => {
    const frame = Object.assign(new Frame(current), {variables: current.variables});
    return outcome(current, () => runSteps(action.steps, frame).then(() => frame.update));
  },
};

/** Otherwise their spans would count as left open, and their calls would reach the next case. */
async function letBodiesEnd(current: Case) {
  do {
    await Promise.allSettled(current.running);
    await setImmediate();
  } while (current.running.size);
}

async function runAction(action: Action, current: Case) {
  const run = current.engine.actions[action.do] ?? actions[action.do];
  if (!run)
    throw new Unsupported(`action ${action.do}`);
  if (current.results.length && current.plan.loopback) {
    const answer = await fetch(current.url('next-action'), {method: 'POST'});
    if (!answer.ok)
      throw new Error(`POST ${answer.url} was answered with status ${answer.status}`);
  }
  current.results.push({outcome: 'completed'});
  await run(action as never, current);
  await letBodiesEnd(current);
  if (current.fault)
    throw current.fault;
  for (const finish of current.afterAction)
    await finish();
  if (action.do === 'invoke' && !current.result.raised_at)
    current.run++;
}

export async function runPlan(current: Case) {
  try {
    await current.engine.setUp?.(current);
    for (const action of current.plan.actions)
      await runAction(action, current);
  } finally {
    for (const undo of current.cleanup.toReversed())
      await undo();
  }
  return {results: current.results, spans_ended: current.spansEnded};
}
