// The loop that answers one line of JSON with another.
import {createInterface} from 'node:readline';
import {inspect} from 'node:util';

import {runPlan} from './actions.ts';
import {Case, type Engine, Unsupported} from './case.ts';
import type {Hello, PlanRequest} from './protocol.ts';

/** The reply to one request, without its id. */
async function answer(request: Hello|PlanRequest, engine: Engine): Promise<object> {
  if ('hello' in request)
    return {protocol: 1, ...engine.greeting};
  try {
    return await runPlan(new Case(request.plan, engine));
  } catch (error) {
    return error instanceof Unsupported ? {unsupported: error.feature, reason: error.message} :
                                          {error: inspect(error)};
  }
}

/** Drops the settings that would sample a case's telemetry or send it to another host. */
function isolateEnvironment() {
  for (const name of Object.keys(process.env)) {
    if (/^(OTEL|LANGFUSE|LANGSMITH|LANGCHAIN|TRACELOOP)_|_PROXY$/i.test(name))
      delete process.env[name];
  }
}

/** Answers conform until standard input ends. Whatever else is printed goes to standard error. */
export async function serve(engine: Engine): Promise<never> {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  isolateEnvironment();
  for await (const line of createInterface({input: process.stdin})) {
    const request = JSON.parse(line);
    const reply = JSON.stringify({id: request.id, ...await answer(request, engine)});
    await new Promise((written) => write(`${reply}\n`, written));
  }
  process.exit();  // An engine's timers and idle connections would keep the process alive.
}
