"""The libraries that trace LangGraph, each switched on as its own documentation says."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple


class Instrumentation(NamedTuple):
    package: str
    # The name of a node's span, or None if nodes have none.
    node_span: str | None
    # Takes the tracer provider, and gives the callbacks to pass to each invoke call.
    install: Callable[[Any], list[Any]]


def _instrumentor(module: str, name: str) -> Callable[[Any], list[Any]]:
    def install(provider: Any) -> list[Any]:
        getattr(import_module(module), name)().instrument(tracer_provider=provider)
        return []

    return install


def _langfuse(provider: Any) -> list[Any]:
    from langfuse import Langfuse
    from langfuse.langchain import CallbackHandler
    from opentelemetry.sdk.trace.export import SpanExporter

    # The kit exports the provider's spans to each case's own receiver, so the SDK sends nothing.
    Langfuse(
        public_key="pk-lf-conform",
        secret_key="sk-lf-conform",
        base_url="unused:",
        tracer_provider=provider,
        span_exporter=SpanExporter(),
    )
    return [CallbackHandler()]


INSTRUMENTATIONS = {
    "openinference": Instrumentation(
        "openinference-instrumentation-langchain",
        "{name}",
        _instrumentor("openinference.instrumentation.langchain", "LangChainInstrumentor"),
    ),
    "openllmetry": Instrumentation(
        "opentelemetry-instrumentation-langchain",
        "execute_task {name}",
        _instrumentor("opentelemetry.instrumentation.langchain", "LangchainInstrumentor"),
    ),
    "otel": Instrumentation(
        "opentelemetry-instrumentation-genai-langchain",
        None,
        _instrumentor("opentelemetry.instrumentation.genai.langchain", "LangChainInstrumentor"),
    ),
    "langfuse": Instrumentation("langfuse", "{name}", _langfuse),
}
