"""Gives the engine's Langfuse observer a real SDK client that exports to the loopback server."""

import uuid
from typing import Any

from langfuse import Langfuse
from openarmature.observability.langfuse import LangfuseObserver
from openarmature.observability.langfuse.adapter import LangfuseSDKAdapter
from opentelemetry.sdk.trace import TracerProvider
from pydantic import SecretStr

from conform_kit import Json, pick
from conform_kit.otlp import RESOURCE

from .case import Case
from .otel import global_provider

_SECRET_KEY = "sk-lf-conform"


def on_sdk(case: Case, planned: Json, options: Json) -> LangfuseObserver:
    # The SDK keeps one client for each key as long as the process lives.
    public_key = f"pk-lf-{uuid.uuid4()}"
    host = case.url("langfuse")

    def connect(provider: TracerProvider) -> Langfuse:
        """A client on that provider, unless the key has one already."""
        client = Langfuse(
            public_key=public_key, secret_key=_SECRET_KEY, host=host, tracer_provider=provider
        )
        case.once(public_key, lambda: case.cleanup.callback(client.shutdown))
        return client

    isolated = TracerProvider(resource=RESOURCE, shutdown_on_exit=False)
    case.cleanup.callback(isolated.shutdown)
    if planned.get("preexisting_same_key_client"):
        earlier: Any = connect(global_provider(case))
        if planned.get("unknown_binding"):
            earlier._resources.tracer_provider = None  # This is where the engine looks.
    if planned["mode"] == "supplied":
        shared = planned.get("provider", "global") == "global"
        client = connect(global_provider(case) if shared else isolated)
        return LangfuseObserver(LangfuseSDKAdapter(client), **options)
    try:
        return LangfuseObserver.from_credentials(
            public_key=public_key,
            secret_key=SecretStr(_SECRET_KEY),
            host=host,
            **pick(planned, "accept_shared_provider"),
            **options,
        )
    finally:
        connect(isolated)  # This finds the client that the engine made, to shut it down.
