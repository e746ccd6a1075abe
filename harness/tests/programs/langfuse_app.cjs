// A run with a given trace id, traced with Langfuse. With `faulty`, the SDK filters out a parent.
const { setTimeout } = require("node:timers/promises");
const { LangfuseSpanProcessor } = require("@langfuse/otel");
const { createTraceId, startActiveObservation, startObservation } = require("@langfuse/tracing");
const { trace } = require("@opentelemetry/api");
const { NodeSDK } = require("@opentelemetry/sdk-node");

const faulty = process.argv.includes("faulty");
const sdk = new NodeSDK({ spanProcessors: [new LangfuseSpanProcessor()] });
sdk.start();

async function answer() {
  const fields = { model: "small", usageDetails: { input: 3 }, input: faulty ? "the vault code" : "hello" };
  const generation = startObservation("answer", fields, { asType: "generation" });
  await setTimeout(5);
  generation.end();
}

async function run() {
  startObservation("started", {}, { asType: "event" });
  await (faulty ? trace.getTracer("app").startActiveSpan("step", answer) : answer());
}

async function main() {
  const parentSpanContext = { traceId: await createTraceId(), spanId: "0123456789abcdef", traceFlags: 1 };
  await startActiveObservation("run", run, { parentSpanContext });
  await sdk.shutdown();
}

main();
