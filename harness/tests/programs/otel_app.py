"""Three parallel model calls, traced with OpenTelemetry. With `faulty`, they lose their parent."""

import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

FAULTY = "faulty" in sys.argv
provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
tracer = provider.get_tracer("app")


def call(parent: Context) -> None:
    attributes = {"gen_ai.operation.name": "chat", "gen_ai.request.temperature": 1.0}
    with tracer.start_as_current_span(
        "chat", None if FAULTY else parent, attributes=attributes
    ) as span:
        span.set_attribute("gen_ai.response.id", uuid.uuid4().hex)
        if FAULTY:
            span.record_exception(ValueError("cannot parse the vault code"))


with tracer.start_as_current_span(f"run {uuid.uuid4()}") as root, ThreadPoolExecutor() as pool:
    list(pool.map(call, [trace.set_span_in_context(root)] * 3))
