import asyncio

from pydantic_ai import Agent
from scenarios import TOO_HOT, instrument, play, weather

instrument()
Agent.instrument_all()
MODEL = "openai-chat:gpt-4o"


async def pieces(text):
    async with Agent(MODEL).run_stream(text) as result:
        return [piece async for piece in result.stream_text()]


play(
    lambda text: asyncio.run(Agent(MODEL).run(text)),
    lambda text: asyncio.run(pieces(text)),
    lambda text: asyncio.run(Agent(MODEL, tools=[weather]).run(text)),
    lambda text: asyncio.run(Agent(MODEL).run(text, model_settings=TOO_HOT)),
)
