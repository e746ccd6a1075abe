"""Calls the mock, and exports spans that record the calls in the way that a test asks for.

The argument is Python code, which runs with the functions below.
"""

import json
import os
import sys
import time
import urllib.error
import urllib.request
from typing import Any

from otlp_traces import Span, json_line, span

SPANS: list[Span] = []


def post(url: str, body: str) -> Any:
    request = urllib.request.Request(url, body.encode(), {"content-type": "application/json"})
    try:
        return urllib.request.urlopen(request)
    except urllib.error.HTTPError as error:
        return error


def call(text: str = "Hi", lines: int | None = None, **request: Any) -> dict[str, Any]:
    """What the reply said, with the call's times. Of a stream it reads this many lines, or all."""
    request = {"model": "small", "messages": [{"role": "user", "content": text}]} | request
    path = "/embeddings" if "input" in request else "/chat/completions"
    reply: dict[str, Any] = {"start": time.time_ns()}
    with post(os.environ["OPENAI_BASE_URL"] + path, json.dumps(request)) as response:
        for line in [response.readline() for _ in range(lines)] if lines else response:
            if b"{" in line:
                reply |= json.loads(line.removeprefix(b"data: "))
    return reply | {"end": time.time_ns()}


def stream(text: str = "Hi", lines: int | None = None) -> dict[str, Any]:
    return call(text, lines, stream=True, stream_options={"include_usage": True})


def stalled(reply: dict[str, Any], milliseconds: int) -> dict[str, Any]:
    """The times that JavaScript's SDK records after a stall. The end is 1 ns past a millisecond."""
    start, end = (reply[key] // 1_000_000 - milliseconds for key in ("start", "end"))
    return reply | {"start": start * 1_000_000, "end": (end + 1) * 1_000_000 + 1}


def attributes_of(reply: dict[str, Any], convention: str) -> dict[str, Any]:
    usage = reply.get("usage") or {}
    given, made = usage.get("prompt_tokens"), usage.get("completion_tokens")
    cached = usage.get("prompt_tokens_details", {}).get("cached_tokens", 0)
    buckets = {"input": given and given - cached, "input_cached_tokens": cached, "output": made}
    return {
        "genai": {
            "gen_ai.operation.name": "chat",
            "gen_ai.request.model": "small",
            "gen_ai.response.model": reply.get("model"),
            "gen_ai.response.id": reply.get("id"),
            "gen_ai.usage.input_tokens": given,
            "gen_ai.usage.output_tokens": made,
        },
        "openinference": {
            "openinference.span.kind": "LLM",
            "llm.model_name": reply.get("model"),
            "llm.token_count.prompt": given,
            "llm.token_count.completion": made,
        },
        "openllmetry": {
            "llm.request.type": "chat",
            "gen_ai.request.model": "small",
            "gen_ai.usage.prompt_tokens": given,
            "gen_ai.usage.completion_tokens": made,
        },
        "vercel": {
            "ai.operationId": "ai.generateText.doGenerate",
            "ai.model.id": "small",
            "ai.response.id": reply.get("id"),
            "ai.usage.inputTokens": given,
            "ai.usage.outputTokens": made,
        },
        "langfuse": {
            "langfuse.observation.type": "generation",
            "langfuse.observation.model.name": "small",
            "langfuse.observation.usage_details": json.dumps(buckets) if usage else None,
        },
    }[convention]


def record(
    reply: dict[str, Any],
    changes: dict[str, Any] | None = None,
    convention: str = "genai",
    parent: int = 1,
    failed: bool = False,
    **fields: Any,
) -> int:
    """Adds a span for the reply, and returns its number. A change to None removes an attribute."""
    values = attributes_of(reply, convention) | (changes or {})
    values = {key: value for key, value in values.items() if value is not None}
    times = {"startTimeUnixNano": str(reply["start"]), "endTimeUnixNano": str(reply["end"])}
    status = {"code": 2 if failed or "error" in reply else 0}
    fields = times | {"status": status} | fields
    SPANS.append(span(len(SPANS) + 2, parent, "chat", values=values, **fields))
    return len(SPANS) + 1


LANGUAGE = "python"
ENDPOINT = os.environ["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"]
LANGFUSE = os.environ["LANGFUSE_HOST"] + "/api/public/otel/v1/traces"
exec(sys.argv[1])
post(ENDPOINT, json_line([span(1, None, "run"), *SPANS], LANGUAGE))
