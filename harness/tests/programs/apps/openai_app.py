import json

import openai
from scenarios import CITY, FAULTS, INSTRUMENTATION, TOO_HOT, instrument, play, weather

if INSTRUMENTATION == "langfuse":
    import langfuse.openai  # noqa: F401
else:
    instrument(
        openinference="openinference.instrumentation.openai:OpenAIInstrumentor",
        openllmetry="opentelemetry.instrumentation.openai:OpenAIInstrumentor",
        otel="opentelemetry.instrumentation.openai_v2:OpenAIInstrumentor",
    )
client = openai.OpenAI()


def ask(text, *more, **options):
    messages = [{"role": "user", "content": text}, *more]
    return client.chat.completions.create(model="gpt-4o", messages=messages, **options)


def stream(text):
    return ask(text, stream=True, stream_options={"include_usage": True})


def use_tool(text):
    tools = [{"type": "function", "function": {"name": "weather", "parameters": CITY}}]
    message = ask(text, tools=tools).choices[0].message
    (call,) = message.tool_calls
    result = weather(**json.loads(call.function.arguments))
    answer = {"role": "tool", "tool_call_id": call.id, "content": result}
    ask(text, message.model_dump(exclude_none=True), answer, tools=tools)


play(ask, stream, use_tool, lambda text: ask(text, **TOO_HOT))
if not FAULTS:
    list(ask("Do not count this.", stream=True))
    with stream("Go on for ever.") as abandoned:
        next(iter(abandoned))
    client.embeddings.create(model="text-embedding-3-small", input="rain")
    client.responses.create(model="gpt-4o", input="Name a hill.")
