// Three parallel model calls, traced with OpenTelemetry. With `faulty`, they lose their context.
const { randomUUID } = require("node:crypto");
const { setTimeout } = require("node:timers/promises");
const { trace } = require("@opentelemetry/api");
const { NodeSDK } = require("@opentelemetry/sdk-node");

const faulty = process.argv.includes("faulty");
const sdk = new NodeSDK();
sdk.start();
const tracer = trace.getTracer("app");

async function call() {
  const attributes = { "gen_ai.operation.name": "chat", "gen_ai.request.temperature": 1.0 };
  const span = tracer.startSpan("chat", { attributes, root: faulty });
  await setTimeout(5);
  span.setAttribute("gen_ai.response.id", randomUUID());
  if (faulty) span.recordException(new Error("cannot parse the vault code"));
  span.end();
}

tracer.startActiveSpan(`run ${randomUUID()}`, async (root) => {
  await Promise.all([call(), call(), call()]);
  root.end();
  await sdk.shutdown();
});
