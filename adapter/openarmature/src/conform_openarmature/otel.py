"""The engine's OpenTelemetry observer, exporting through the real SDK and OTLP exporter."""

import logging

from openarmature.observability.otel import OTelObserver, install_log_bridge
from opentelemetry.sdk.trace import TracerProvider

from conform_kit import Json
from conform_kit.otlp import RESOURCE, Export, install_provider, session

from .case import Case
from .graphs import Compiled
from .metrics import RecordingMeterProvider

# The observer gets the events of checkpoints only if it subscribes to them.
_CHECKPOINT_PHASES = ("started", "completed", "checkpoint_saved", "checkpoint_migrated")


def global_provider(case: Case) -> TracerProvider:
    """The case's global tracer provider, which this installs the first time."""
    return case.once("global provider", lambda: install_provider(case, Export(case, "global")))


def _export_logs(case: Case) -> None:
    from opentelemetry.exporter.otlp.proto.http._log_exporter import OTLPLogExporter
    from opentelemetry.sdk._logs import LoggerProvider
    from opentelemetry.sdk._logs.export import SimpleLogRecordProcessor

    provider = LoggerProvider(resource=RESOURCE, shutdown_on_exit=False)
    exporter = OTLPLogExporter(endpoint=case.url("otlp/private/v1/logs"), session=session())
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
    phases = _CHECKPOINT_PHASES if options.pop("checkpoint_spans", False) else None
    observer = OTelObserver(Export(case, "private"), resource=RESOURCE, **options)

    def finish_action() -> None:
        # The observer keeps an invocation's span open until it is told to close it.
        for invocation in case.invocations:
            observer.close_invocation(invocation)
        observer.force_flush()

    case.after_action.append(finish_action)
    case.cleanup.callback(observer.shutdown)
    graph.attach_observer(observer, phases=phases)
