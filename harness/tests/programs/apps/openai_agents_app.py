import asyncio

from agents import Agent, OpenAIResponsesModel, Runner, function_tool
from openai import AsyncOpenAI
from scenarios import instrument, play, weather

instrument(openinference="openinference.instrumentation.openai_agents:OpenAIAgentsInstrumentor")


def agent(*tools):
    return Agent(name="talker", model=OpenAIResponsesModel("gpt-4o", AsyncOpenAI()), tools=[*tools])


async def events(text):
    return [event async for event in Runner.run_streamed(agent(), text).stream_events()]


play(
    lambda text: asyncio.run(Runner.run(agent(), text)),
    lambda text: asyncio.run(events(text)),
    lambda text: asyncio.run(Runner.run(agent(function_tool(weather)), text)),
)
