// Runs step lists, and holds the steps that need no engine.
import {setImmediate, setTimeout} from 'node:timers/promises';

import {type ByKind, type Case, Frame, type State, Unsupported} from './case.ts';
import {evaluate, isTrue} from './expressions.ts';
import type {Step} from './protocol.ts';
import {makeError} from './records.ts';

const kitFolder = new URL('.', import.meta.url).href;

const steps: ByKind<Step, Frame> = {
  update: (step, frame) => void Object.assign(frame.update, evaluate(step.fields, frame)),
  raise: (step, frame) => {
    throw (frame.case.engine.makeError ?? makeError)(step.error);
  },
  sleep: (step, frame) => setTimeout(step.ms, null, {signal: frame.case.engine.signal?.()}),
  yield: () => setImmediate(),
  probe: (step, frame) =>
      frame.case.record('probes', {name: step.name, value: evaluate(step.value ?? null, frame)}),
};

/** Notes an error that is not the engine's: a missing feature, or a mistake in the adapter. */
export function blameAdapter(error: unknown, current: Case) {
  const isMistake = error instanceof TypeError || error instanceof ReferenceError;
  const origin = isMistake && error.stack?.match(/^ +at .*?(file:\/\/.*)/m)?.[1] || '';
  if (error instanceof Unsupported || origin.startsWith(kitFolder) ||
      origin.startsWith(current.engine.source))
    current.fault ??= error;
}

/** Runs the steps, and says whether a `return` ended them. */
export async function runSteps(planned: Step[], frame: Frame): Promise<boolean> {
  try {
    for (const step of planned) {
      if (step.when !== undefined && !isTrue(evaluate(step.when, frame)))
        continue;
      if (step.do === 'return')
        return true;
      const run = frame.case.engine.steps?.[step.do] ?? steps[step.do];
      if (!run)
        throw new Unsupported(`step ${step.do}`);
      let value = run(step as never, frame);
      if (value instanceof Promise)  // Awaiting any other value would give way to other tasks.
        value = await value;
      if (step.as !== undefined)
        frame.variables[step.as] = value ?? null;
    }
    return false;
  } catch (error) {
    blameAdapter(error, frame.case);
    throw error;
  }
}

/** The steps as a function from a state to an update. */
export function body(planned: Step[], current: Case): (state: State) => Promise<State> {
  const calls = new Map<string, number>();
  return async (state) => {
    const frame = new Frame(current, state);
    const place = `${current.results.length} ${current.engine.instance?.()}`;
    frame.calls = calls.get(place) ?? 0;
    calls.set(place, frame.calls + 1);
    const run = runSteps(planned, frame);
    current.running.add(run);
    try {
      await run;
    } finally {
      current.running.delete(run);
    }
    return frame.update;
  };
}
