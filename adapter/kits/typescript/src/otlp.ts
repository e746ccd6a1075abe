// Exports a case's spans through the real OpenTelemetry SDK, and counts them.
import {context, SpanStatusCode, trace} from '@opentelemetry/api';
import {AsyncLocalStorageContextManager} from '@opentelemetry/context-async-hooks';
import {OTLPTraceExporter} from '@opentelemetry/exporter-trace-otlp-http';
import {BasicTracerProvider, type ReadableSpan} from '@opentelemetry/sdk-trace-base';

import type {Case, Frame} from './case.ts';
import {evaluate} from './expressions.ts';
import type {SpanStep} from './protocol.ts';
import {runSteps} from './steps.ts';

// Keeps each request far below the receiver's limit on size.
const spansPerRequest = 512;

// The current case's spans. The SDK's batch processor has a bounded queue, which drops some.
const open = new Set<ReadableSpan>();
const ended: ReadableSpan[] = [];
let provider: BasicTracerProvider|undefined;

/** The global tracer provider, which serves all cases, as an application's does. */
export function tracerProvider(): BasicTracerProvider {
  if (!provider) {
    const collector = {
      onStart: (span: ReadableSpan) => open.add(span),
      // A span that an earlier case left open is not this one's.
      onEnd: (span: ReadableSpan) => open.delete(span) && ended.push(span),
      forceFlush: async () => {},
      shutdown: async () => {},
    };
    provider = new BasicTracerProvider({spanProcessors: [collector]});
    trace.setGlobalTracerProvider(provider);
    context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  }
  return provider;
}

/** After each action of a traced plan, exports that provider's spans and reports the open ones. */
export function exportSpans(current: Case) {
  open.clear();
  ended.length = 0;
  if (!current.plan.loopback)
    return;
  const exporter = new OTLPTraceExporter({url: current.url('otlp/private/v1/traces')});
  current.cleanup.push(() => exporter.shutdown());
  current.afterAction.push(async () => {
    current.result.open_spans = [...open].map((span) => span.name);
    const spans = ended.splice(0);
    current.spansEnded.private = (current.spansEnded.private ?? 0) + spans.length;
    while (spans.length)
      await new Promise((sent) => exporter.export(spans.splice(0, spansPerRequest), sent));
  });
}

/** The `span` step. */
export function span(step: SpanStep, frame: Frame): Promise<void> {
  const name = evaluate(step.name, frame);
  return trace.getTracer('application').startActiveSpan(name, async (opened) => {
    try {
      await runSteps(step.steps ?? [], frame);
    } catch (error) {
      opened.setStatus({code: SpanStatusCode.ERROR, message: String(error)});
      throw error;
    } finally {
      opened.end();
    }
  });
}
