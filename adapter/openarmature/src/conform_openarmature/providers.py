"""What the engine's LLM, embedding and rerank clients share: their set-up and configs."""

import asyncio
import functools
import ssl
from collections.abc import Callable
from typing import Any

import httpx
from openarmature.llm import classify_http_error
from pydantic import BaseModel

from conform_kit import Json

from .case import Case
from .records import make_error
from .steady import note_reply

# Enough for the caller of one reply to get on, and for its events to be delivered, before the next.
_YIELDS_BETWEEN_REPLIES = 8


@functools.cache
def _connections() -> httpx.HTTPTransport:
    """One pool for all cases. The mock speaks plain HTTP, so no certificates are loaded."""
    return httpx.HTTPTransport(verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))


class _Transport(httpx.AsyncBaseTransport):
    """Makes each HTTP exchange at once, and hands the replies back one at a time.

    Concurrent calls overlap as they would on a network, but in the same way on every run.
    A reply marked `Conform-Raises` is raised as the error that it describes.
    """

    def __init__(self, case: Case) -> None:
        self._turn = case.once("reply turn", asyncio.Lock)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        reply = _connections().handle_request(request)
        response = httpx.Response(reply.status_code, headers=reply.headers, content=reply.read())
        async with self._turn:
            for _ in range(_YIELDS_BETWEEN_REPLIES):
                await asyncio.sleep(0)
        note_reply()
        if "conform-raises" in response.headers:
            category = classify_http_error(response).category
            raise make_error(response.json()["error"] | {"category": category})
        return response


def connect(client: Callable[..., Any], planned: Json, case: Case, **options: Any) -> Any:
    """The engine's real client, bound to the plan's model and to the mock's endpoint."""
    if "system" in planned:
        options["genai_system"] = planned["system"]
    if "caller_metadata_on_events" in case.plan:
        options["populate_caller_metadata"] = case.plan["caller_metadata_on_events"]
    provider = client(
        base_url=case.url(f"providers/{planned['endpoint']}"),
        model=planned["model"],
        transport=_Transport(case),
        **options,
    )
    case.cleanup.push_async_callback(provider.aclose)
    return provider


def make_config[Config: BaseModel](kind: type[Config], planned: Json | None) -> Config | None:
    if planned is None:
        return None
    if "extras" in kind.model_fields:
        return kind(**planned)
    # Before 0.17.0 a config keeps its undeclared fields beside the others.
    config = kind(**{key: value for key, value in planned.items() if key != "extras"})
    if config.model_extra is not None:
        config.model_extra.update(planned.get("extras", {}))
    return config
