from google import genai
from scenarios import CITY, TOO_HOT, instrument, play, weather

instrument(openinference="openinference.instrumentation.google_genai:GoogleGenAIInstrumentor")
client = genai.Client(http_options={"retry_options": {"attempts": 2, "initial_delay": 0.01}})
MODEL = "gemini-2.5-flash"


def ask(contents, **config):
    return client.models.generate_content(model=MODEL, contents=contents, config=config)


def stream(text):
    return client.models.generate_content_stream(model=MODEL, contents=text)


def use_tool(text):
    tools = [{"function_declarations": [{"name": "weather", "parameters_json_schema": CITY}]}]
    reply = ask(text, tools=tools)
    result = {"name": "weather", "response": {"is": weather(**reply.function_calls[0].args)}}
    answer = genai.types.Content(role="user", parts=[{"function_response": result}])
    ask([text, reply.candidates[0].content, answer], tools=tools)


play(ask, stream, use_tool, lambda text: ask(text, **TOO_HOT))
