"""What the engine's LLM, embedding and rerank clients share: their set-up and configs."""

import functools
import ssl
from collections.abc import Callable
from typing import Any

import httpx
from pydantic import BaseModel

from .case import Case
from .protocol import Json


@functools.cache
def _tls_context() -> ssl.SSLContext:
    """The mock speaks plain HTTP, and loading the CA bundle for each client would take 10 ms."""
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def connect(client: Callable[..., Any], planned: Json, case: Case, **options: Any) -> Any:
    """The engine's real client, bound to the plan's model and to the mock's endpoint."""
    if "system" in planned:
        options["genai_system"] = planned["system"]
    provider = client(
        base_url=case.url(f"providers/{planned['endpoint']}"),
        model=planned["model"],
        populate_caller_metadata=case.plan.get("caller_metadata_on_events", False),
        transport=httpx.AsyncHTTPTransport(verify=_tls_context()),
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
