"""The loop that answers one line of JSON with another."""

import argparse
import gc
import json
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from .actions import run_plan
from .case import Case
from .plans import Plan
from .protocol import AdapterFault, Json, Unsupported
from .terminal import claim_streams, debugging

type Greet = Callable[[], Mapping[str, Any]]
type Start = Callable[[Plan], Case]


def _answer(request: Json, greet: Greet, start: Start) -> Json:
    """The reply to one request, without its id."""
    if "hello" in request:
        return {"protocol": 1, **greet()}
    try:
        with debugging():
            return run_plan(start(request["plan"]))
    except Unsupported as missing:
        return {"unsupported": missing.feature, "reason": missing.reason}
    except (Exception, AdapterFault):
        return {"error": traceback.format_exc()}


def _isolate_environment() -> None:
    """Drops the settings that would sample a case's telemetry or send it to another host."""
    telemetry = ("OTEL_", "LANGFUSE_", "LANGSMITH_", "LANGCHAIN_", "LOGFIRE_", "TRACELOOP_")
    for name in list(os.environ):
        if name.startswith(telemetry) or name.lower().endswith("_proxy"):
            del os.environ[name]
    # A plugin may export telemetry of its own, and looking for one is a tenth of the start-up.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"


def command_line(engine: str) -> argparse.ArgumentParser:
    """A parser for the adapter's options, whose help says how to use an adapter."""
    return argparse.ArgumentParser(
        description=f"Runs conform's plans on {engine}. Give this command to "
        "`conform run --adapter`; it speaks JSON Lines on standard input and output."
    )


def skip_certificates() -> None:
    """Spares each httpx client 7 ms of loading certificates. The loopback server has no TLS."""
    os.environ.pop("SSL_CERT_FILE", None)
    os.environ["SSL_CERT_DIR"] = os.path.dirname(__file__)


def serve(greet: Greet, start: Start) -> NoReturn:
    """Answers conform until standard input ends.

    `greet` gives the greeting's `engine` and `features`, and `start` makes the `Case` of a plan.
    Import the engine in these, so that it sees neither the protocol's streams nor the user's
    telemetry settings.
    """
    requests, replies = claim_streams()
    _isolate_environment()
    # An import allocates a great deal and frees nothing, so collect between cases, and not that.
    gc.set_threshold(200_000)
    for line in requests:
        try:
            request = json.loads(line)
            reply = {"id": request["id"]}
        except (ValueError, KeyError, TypeError):
            sys.exit(f"expected a JSON request with an id from conform, got {line[:80]!r}")
        modules = len(sys.modules)
        print(json.dumps(reply | _answer(request, greet, start)), file=replies, flush=True)
        if len(sys.modules) > modules:
            gc.freeze()
        gc.collect(1)
    # Every case has shut its exporters down, and tearing the interpreter down takes 0.1 s.
    os._exit(0)
