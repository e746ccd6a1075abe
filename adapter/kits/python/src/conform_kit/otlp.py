"""Exports a case's spans through the real OpenTelemetry SDK, and counts them."""

import functools
import itertools
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import requests
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, SpanProcessor, TracerProvider
from opentelemetry.util._once import Once

from .case import Case, Frame
from .expressions import evaluate
from .plans import GlobalSpanStep, SpanStep
from .steps import run_steps

# Keeps each request far below the receiver's limit on size.
_SPANS_PER_REQUEST = 512

RESOURCE = Resource({"service.name": "conform-adapter"})


@functools.cache
def session() -> requests.Session:
    """One session for all cases, which keeps its connection when an exporter shuts down."""
    shared = requests.Session()
    shared.trust_env = False
    vars(shared)["close"] = lambda: None
    return shared


class Export(SpanProcessor):
    """Counts the spans that end, and sends them to the `private` or `global` receiver on a flush.

    The SDK's batch processor has a bounded queue, which drops spans, and a thread.
    """

    def __init__(self, case: Case, receiver: str) -> None:
        self._counts = case.spans_ended
        self._receiver = receiver
        self._ended: list[ReadableSpan] = []
        self._exporter = OTLPSpanExporter(
            endpoint=case.url(f"otlp/{receiver}/v1/traces"), session=session()
        )
        self._counts.setdefault(receiver, 0)

    def on_end(self, span: ReadableSpan) -> None:
        self._ended.append(span)

    def force_flush(self, timeout_millis: int = 0) -> bool:
        ended, self._ended = self._ended, []
        self._counts[self._receiver] += len(ended)
        for batch in itertools.batched(ended, _SPANS_PER_REQUEST):
            self._exporter.export(batch)
        return True

    def shutdown(self) -> None:
        self.force_flush()


class _Relay(SpanProcessor):
    """Hands the current case's spans to its export, and knows those that are open."""

    def __init__(self) -> None:
        self.export = SpanProcessor()
        self.open: dict[int, ReadableSpan] = {}

    def on_start(self, span: ReadableSpan, parent_context: Any = None) -> None:
        self.open[span.context.span_id] = span

    def on_end(self, span: ReadableSpan) -> None:
        # A span that an earlier case left open is not this one's.
        if self.open.pop(span.context.span_id, None):
            self.export.on_end(span)


_relay = _Relay()


@functools.cache
def tracer_provider() -> TracerProvider:
    """The global tracer provider, which serves all cases, as an application's does."""
    provider = TracerProvider(resource=RESOURCE, shutdown_on_exit=False)
    provider.add_span_processor(_relay)
    trace.set_tracer_provider(provider)
    return provider


def export_spans(case: Case) -> None:
    """After each action, exports the spans of `tracer_provider` and reports the open ones."""
    _relay.open.clear()
    _relay.export = Export(case, "private") if "loopback" in case.plan else SpanProcessor()

    def finish_action() -> None:
        case.result["open_spans"] = [span.name for span in _relay.open.values()]
        _relay.export.force_flush()

    case.after_action.append(finish_action)


def _forget_global_provider() -> None:
    """OpenTelemetry lets a process set its global provider once, and each case needs its own."""
    trace._TRACER_PROVIDER = None
    trace._TRACER_PROVIDER_SET_ONCE = Once()


def install_provider(case: Case, *processors: SpanProcessor) -> TracerProvider:
    """Makes a new provider the global one for this case alone, and flushes it after each action."""
    provider = TracerProvider(resource=RESOURCE, shutdown_on_exit=False)
    for processor in processors:
        provider.add_span_processor(processor)
    trace.set_tracer_provider(provider)
    case.after_action.append(provider.force_flush)
    case.cleanup.callback(_forget_global_provider)
    case.cleanup.callback(provider.shutdown)
    return provider


def global_span(step: GlobalSpanStep, frame: Frame[Any]) -> None:
    """The `global_span` step."""
    trace.get_tracer("another.library").start_span(step["name"]).end()


async def span(step: SpanStep, frame: Frame[Any]) -> None:
    """The `span` step, for an engine that traces on `tracer_provider`."""
    with trace.get_tracer("application").start_as_current_span(evaluate(step["name"], frame)):
        await run_steps(step.get("steps", []), replace(frame, contexts=ExitStack()))
