// The calls of scenarios.py on the Vercel AI SDK, with its `genai` or its `legacy` spans.
const { openai } = require("@ai-sdk/openai");
const { LegacyOpenTelemetry, OpenTelemetry } = require("@ai-sdk/otel");
const { NodeSDK } = require("@opentelemetry/sdk-node");
const { embed, generateText, isStepCount, registerTelemetry, streamText, tool } = require("ai");
const { z } = require("zod");

const sdk = new NodeSDK({ autoDetectResources: false });
sdk.start();
registerTelemetry(process.argv[2] === "legacy" ? new LegacyOpenTelemetry() : new OpenTelemetry());

const model = openai.chat("gpt-4o");
const ask = (prompt, options) => generateText({ model, prompt, ...options });
const stream = (prompt) => streamText({ model, prompt, onError() {} }).consumeStream();
let outage = false;
const weather = tool({
  inputSchema: z.object({ city: z.string() }),
  execute: async ({ city }) => {
    if (outage) throw new Error("the weather service is down");
    return `Rain in ${city}.`;
  },
});
const useTool = (prompt) => ask(prompt, { tools: { weather }, stopWhen: isStepCount(3) });

async function play() {
  if (process.argv.includes("faults")) {
    await ask("Be refused.").catch(() => {});
    await ask("Be throttled.");
    await stream("Break off.");
    await ask("Use the cache.");
    return;
  }
  await useTool("Will it rain in Oslo?");
  await Promise.all(["Name a bird.", "Name a fish.", "Name a tree."].map((text) => ask(text)));
  await stream("Tell a story.");
  await ask("Say anything.", { temperature: 3 }).catch((error) => console.log("refused:", error.message));
  outage = true;
  await useTool("Will it rain in Bergen?");
  await embed({ model: openai.embedding("text-embedding-3-small"), value: "rain" });
}

play().then(() => sdk.shutdown());
