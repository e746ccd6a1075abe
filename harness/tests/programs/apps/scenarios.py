"""What the apps share: their tracing, their tool, and the calls that each of them makes.

An app's first argument names its instrumentation. With `faults` after it, the app makes the calls
that faults.yaml has replies for.
"""

import importlib
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

INSTRUMENTATION = sys.argv[1]
FAULTS = "faults" in sys.argv
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
OUTAGE = threading.Event()
# Every vendor refuses it.
TOO_HOT = {"temperature": 3}


def weather(city: str) -> str:
    """Says what the weather is in a city."""
    if OUTAGE.is_set():
        raise ConnectionError("the weather service is down")
    return f"Rain in {city}."


def instrument(**choices: str) -> None:
    """Switches on the chosen one of several instrumentors, each given as `module:class`.

    `own` chooses none, for a library that traces itself.
    """
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
    if INSTRUMENTATION == "own":
        return
    module, name = choices[INSTRUMENTATION].split(":")
    getattr(importlib.import_module(module), name)().instrument()


def play(
    ask: Callable[[str], object],
    stream: Callable[[str], Iterator[object]],
    use_tool: Callable[[str], object],
    overheat: Callable[[str], object],
) -> None:
    if FAULTS:
        with suppress(Exception):
            ask("Be refused.")
        ask("Be throttled.")
        with suppress(Exception):
            list(stream("Break off."))
        ask("Use the cache.")
        return
    use_tool("Will it rain in Oslo?")
    with ThreadPoolExecutor() as pool:
        list(pool.map(ask, ["Name a bird.", "Name a fish.", "Name a tree."]))
    list(stream("Tell a story."))
    try:
        overheat("Say anything.")
    except Exception as error:
        print("refused:", error)
    OUTAGE.set()
    with suppress(ConnectionError):
        use_tool("Will it rain in Bergen?")
