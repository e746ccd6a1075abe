"""The engine's OpenTelemetry observer, exporting through the real SDK and OTLP exporter."""

import functools
import itertools
import logging
from typing import Any

import requests
from openarmature.observability.otel import OTelObserver, install_log_bridge
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, SpanProcessor, TracerProvider
from opentelemetry.util._once import Once

from .case import Case, Frame
from .graphs import Compiled
from .metrics import RecordingMeterProvider
from .protocol import Json

# Keeps each request far below the receiver's limit on size.
_SPANS_PER_REQUEST = 512

RESOURCE = Resource({"service.name": "conform-openarmature"})


@functools.cache
def _session() -> requests.Session:
    """One session for all cases, which keeps its connection when an exporter shuts down."""
    session = requests.Session()
    session.trust_env = False
    vars(session)["close"] = lambda: None
    return session


class _Export(SpanProcessor):
    """Counts the spans that end, and exports them after each action.

    The SDK's batch processor has a bounded queue, which drops spans, and a thread.
    """

    def __init__(self, case: Case, provider: str) -> None:
        self._counts = case.spans_ended
        self._provider = provider
        self._ended: list[ReadableSpan] = []
        self._exporter = OTLPSpanExporter(
            endpoint=case.url(f"otlp/{provider}/v1/traces"), session=_session()
        )
        self._counts.setdefault(provider, 0)

    def on_end(self, span: ReadableSpan) -> None:
        self._counts[self._provider] += 1
        self._ended.append(span)

    def force_flush(self, timeout_millis: int = 0) -> bool:
        ended, self._ended = self._ended, []
        for batch in itertools.batched(ended, _SPANS_PER_REQUEST):
            self._exporter.export(batch)
        return True

    def shutdown(self) -> None:
        self.force_flush()


def _forget_global_provider() -> None:
    """OpenTelemetry lets a process set its global provider once, and each case needs its own."""
    trace._TRACER_PROVIDER = None
    trace._TRACER_PROVIDER_SET_ONCE = Once()


def global_provider(case: Case) -> TracerProvider:
    """The case's global tracer provider, which this installs the first time."""

    def install() -> TracerProvider:
        provider = TracerProvider(resource=RESOURCE, shutdown_on_exit=False)
        provider.add_span_processor(_Export(case, "global"))
        trace.set_tracer_provider(provider)
        case.after_action.append(provider.force_flush)
        case.cleanup.callback(_forget_global_provider)
        case.cleanup.callback(provider.shutdown)
        return provider

    return case.once("global provider", install)


def _export_logs(case: Case) -> None:
    from opentelemetry.exporter.otlp.proto.http._log_exporter import OTLPLogExporter
    from opentelemetry.sdk._logs import LoggerProvider
    from opentelemetry.sdk._logs.export import SimpleLogRecordProcessor

    provider = LoggerProvider(resource=RESOURCE, shutdown_on_exit=False)
    exporter = OTLPLogExporter(endpoint=case.url("otlp/private/v1/logs"), session=_session())
    provider.add_log_record_processor(SimpleLogRecordProcessor(exporter))
    root = logging.getLogger()
    case.cleanup.callback(provider.shutdown)
    case.cleanup.callback(setattr, root, "handlers", list(root.handlers))
    case.cleanup.callback(root.setLevel, root.level)
    case.cleanup.callback(logging.setLogRecordFactory, logging.getLogRecordFactory())
    root.setLevel(logging.INFO)
    logging.getLogger("httpx").setLevel(logging.WARNING)  # It logs every request.
    install_log_bridge(provider)


def set_up(case: Case) -> None:
    """Installs what must be there before any observer is constructed."""
    if case.plan["otel"].get("global_provider"):
        global_provider(case)
    if case.plan["otel"].get("logs"):
        _export_logs(case)


def attach(graph: Compiled, case: Case) -> None:
    options: Json = {
        key: frozenset(value) if key.startswith("detached_") else value
        for key, value in case.plan["otel"]["observer"].items()
    }
    if "payload_byte_cap" in options:
        options["payload_max_bytes"] = options.pop("payload_byte_cap")
    if case.plan["otel"].get("metrics"):
        options["meter_provider"] = RecordingMeterProvider(case)
    observer = OTelObserver(_Export(case, "private"), resource=RESOURCE, **options)

    def finish_action() -> None:
        # The observer keeps an invocation's span open until it is told to close it.
        for invocation in case.invocations:
            observer.close_invocation(invocation)
        observer.force_flush()

    case.after_action.append(finish_action)
    case.cleanup.callback(observer.shutdown)
    graph.attach_observer(observer)


def global_span(step: Json, frame: Frame) -> Any:
    trace.get_tracer("another.library").start_span(step["name"]).end()
