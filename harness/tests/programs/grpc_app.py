"""Exports a span, a burst of log records and a metric over gRPC, with gzip for the last two.

usage: grpc_app.py [span|log|metric], which names the signal that is to leak a secret.
"""

import os
import sys

from grpc import Compression
from opentelemetry.exporter.otlp.proto.grpc.log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.grpc.metric_exporter import OTLPMetricExporter
from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

assert os.environ["OTEL_EXPORTER_OTLP_ENDPOINT"].startswith("http://127.0.0.1:")


def text_for(signal: str) -> str:
    return "the vault code" if signal in sys.argv else "nothing"


traces = TracerProvider()
traces.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
logs = LoggerProvider()
logs.add_log_record_processor(
    BatchLogRecordProcessor(OTLPLogExporter(compression=Compression.Gzip))
)
reader = PeriodicExportingMetricReader(OTLPMetricExporter(compression=Compression.Gzip))
metrics = MeterProvider([reader])

tracer, logger = traces.get_tracer("app"), logs.get_logger("app")
with tracer.start_as_current_span("run"), tracer.start_as_current_span("step") as step:
    step.set_attributes({"text": text_for("span"), "padding": "x" * 2**20})
    metrics.get_meter("app").create_counter("calls").add(1, {"text": text_for("metric") * 50})
    # Far more than the SDK's own queue of 2,048 holds.
    for number in range(10_000 if "log" in sys.argv else 10):
        logger.emit(body=text_for("log") if number == 5_000 else "tick")
