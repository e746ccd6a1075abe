"""Abandons a stream after a pause, by when the mock has sent the rest of it."""

import asyncio
import sys

import openai
from scenarios import instrument

instrument(openinference="openinference.instrumentation.openai:OpenAIInstrumentor")


async def leave(http_client, last_event):
    async with openai.AsyncOpenAI(http_client=http_client) as client:
        stream = await client.responses.create(model="gpt-4o", input="Hi", stream=True)
        async with stream:
            async for event in stream:
                if event.type == last_event:
                    await asyncio.sleep(0.1)
                    break


if sys.argv[2] == "aiohttp":
    asyncio.run(leave(openai.DefaultAioHttpClient(), "response.created"))
else:
    asyncio.run(leave(None, "response.output_item.done"))
