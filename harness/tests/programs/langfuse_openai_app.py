"""Calls a model through Langfuse's own wrapper of the OpenAI client, and scores the answer."""

import os

from langfuse import get_client
from langfuse.openai import OpenAI

assert os.environ["LANGFUSE_BASE_URL"].startswith("http://127.0.0.1")
assert os.environ["OPENAI_BASE_URL"].startswith("http://127.0.0.1")
langfuse = get_client()
with langfuse.start_as_current_observation(name="run") as run:
    OpenAI().chat.completions.create(model="small", messages=[{"role": "user", "content": "hi"}])
    run.score(name="quality", value=1)
langfuse.flush()
