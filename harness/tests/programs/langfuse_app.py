"""A run with a given trace id, traced with Langfuse. With `faulty`, a parent is filtered out."""

import sys
import uuid
from contextlib import nullcontext

from langfuse import get_client
from opentelemetry import trace

FAULTY = "faulty" in sys.argv
langfuse = get_client()

with langfuse.start_as_current_observation(
    name="run", trace_context={"trace_id": uuid.uuid4().hex}
):
    langfuse.create_event(name="started")
    with trace.get_tracer("app").start_as_current_span("step") if FAULTY else nullcontext():
        generation = langfuse.start_observation(name="answer", as_type="generation", model="small")
        generation.update(usage_details={"input": 3}, input="the vault code" if FAULTY else "hello")
        generation.end()
langfuse.shutdown()
