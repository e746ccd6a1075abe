import anthropic
from scenarios import CITY, TOO_HOT, instrument, play, weather

instrument(
    openinference="openinference.instrumentation.anthropic:AnthropicInstrumentor",
    openllmetry="opentelemetry.instrumentation.anthropic:AnthropicInstrumentor",
)
client = anthropic.Anthropic()


def ask(text, *more, **options):
    messages = [{"role": "user", "content": text}, *more]
    return client.messages.create(model="claude-haiku", max_tokens=99, messages=messages, **options)


def use_tool(text):
    tools = [{"name": "weather", "input_schema": CITY}]
    call = ask(text, tools=tools).content[-1]
    result = {"type": "tool_result", "tool_use_id": call.id, "content": weather(**call.input)}
    asked = {"role": "assistant", "content": [call.model_dump(exclude_none=True)]}
    ask(text, asked, {"role": "user", "content": [result]}, tools=tools)


play(ask, lambda text: ask(text, stream=True), use_tool, lambda text: ask(text, extra_body=TOO_HOT))
