import asyncio

from agents import Agent, ModelSettings, OpenAIResponsesModel, Runner, function_tool
from openai import AsyncOpenAI
from scenarios import TOO_HOT, instrument, play, weather

instrument(openinference="openinference.instrumentation.openai_agents:OpenAIAgentsInstrumentor")


def agent(*tools, **settings):
    model = OpenAIResponsesModel("gpt-4o", AsyncOpenAI())
    return Agent("talker", model=model, tools=[*tools], model_settings=ModelSettings(**settings))


async def events(text):
    return [event async for event in Runner.run_streamed(agent(), text).stream_events()]


play(
    lambda text: asyncio.run(Runner.run(agent(), text)),
    lambda text: asyncio.run(events(text)),
    lambda text: asyncio.run(Runner.run(agent(function_tool(weather)), text)),
    lambda text: asyncio.run(Runner.run(agent(**TOO_HOT), text)),
)
