"""What the engine's LLM, embedding and rerank clients share: their set-up and configs."""

import functools
import ssl
from collections.abc import Callable
from typing import Any

import httpx
from openarmature.llm import classify_http_error
from pydantic import BaseModel

from .case import Case
from .protocol import Json, pick
from .steps import make_error


@functools.cache
def _tls_context() -> ssl.SSLContext:
    """The mock speaks plain HTTP, and loading the CA bundle for each client would take 10 ms."""
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class _Transport(httpx.AsyncHTTPTransport):
    """Real HTTP, except that a reply marked `Conform-Raises` is raised as the error it names."""

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        response = await super().handle_async_request(request)
        if "conform-raises" not in response.headers:
            return response
        await response.aread()
        category = classify_http_error(response).category
        raise make_error(response.json()["error"] | {"category": category})


def connect(client: Callable[..., Any], planned: Json, case: Case, **options: Any) -> Any:
    """The engine's real client, bound to the plan's model and to the mock's endpoint."""
    if "system" in planned:
        options["genai_system"] = planned["system"]
    # The tracing observers also take a call's metadata from its event.
    traced = bool(pick(case.plan, "otel", "langfuse"))
    provider = client(
        base_url=case.url(f"providers/{planned['endpoint']}"),
        model=planned["model"],
        populate_caller_metadata=traced or case.plan.get("caller_metadata_on_events", False),
        transport=_Transport(verify=_tls_context()),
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
