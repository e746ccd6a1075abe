// Runs conform's portable plans on LangGraph.js, traced by OpenInference.
import {LangChainInstrumentation} from '@arizeai/openinference-instrumentation-langchain';
import * as callbackManager from '@langchain/core/callbacks/manager';
import {getConfig} from '@langchain/langgraph';
import {ChatOpenAI} from '@langchain/openai';
import {readFileSync} from 'node:fs';

import * as kit from '../kits/typescript/src/index.ts';
import {exportSpans, span, tracerProvider} from '../kits/typescript/src/otlp.ts';

import {buildGraph, instances} from './graphs.ts';

function version(name: string): string {
  const manifest = new URL(import.meta.resolve(`${name}/package.json`));
  return JSON.parse(readFileSync(manifest, 'utf8')).version;
}

async function complete(step: kit.CompleteStep, frame: kit.Frame) {
  const planned = frame.case.plan.providers![step.provider];
  const connect = () => new ChatOpenAI({
    model: planned.model,
    apiKey: 'conform',
    maxRetries: 0,
    configuration: {baseURL: frame.case.url(`providers/${planned.endpoint}/v1`)},
  });
  return (await frame.case.once(planned, connect).invoke(kit.evaluate(step.text!, frame))).text;
}

function invoke(action: kit.InvokeAction, current: kit.Case) {
  const run = current.once(action.graph, () => buildGraph(action.graph, current));
  return kit.outcome(current, () => run(action.state));
}

const instrumentation = new LangChainInstrumentation({tracerProvider: tracerProvider()});
instrumentation.manuallyInstrument(callbackManager);

await kit.serve({
  source: new URL('.', import.meta.url).href,
  greeting: {
    engine: {
      name: 'langgraphjs',
      version: `${version('@langchain/langgraph')} with ${instrumentation.instrumentationName} ${
          instrumentation.instrumentationVersion}`,
    },
    features: [
      'graph.core', 'graph.subgraphs', 'fan_out.core', 'parallel_branches.core',
      'middleware.retry.core', 'llm.text', 'tracing', 'tracing.user_span'
    ],
  },
  actions: {invoke},
  steps: {complete, span},
  operators: {
    attempt: () => (getConfig().executionInfo?.nodeAttempt ?? 1) - 1,
    fan_out_index: () => instances.getStore()?.at(-1) ?? null,
  },
  setUp: (current) => {
    // In the background, a call's span may start after the call, depending on the machine's load.
    process.env.LANGCHAIN_CALLBACKS_BACKGROUND = 'false';
    exportSpans(current);
  },
  signal: () => getConfig().signal,
  instance: () => `${instances.getStore()}`,
});
