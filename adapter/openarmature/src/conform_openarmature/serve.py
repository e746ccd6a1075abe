"""The command line, and the loop that answers one line of JSON with another."""

import argparse
import gc
import json
import os
import sys
import traceback
from typing import TextIO

from .features import greeting
from .protocol import AdapterFault, Json, Unsupported


def answer(request: Json, langfuse_sdk: bool) -> Json:
    """The reply to one request, without its id."""
    if "hello" in request:
        return greeting()
    try:
        from .actions import run_plan

        return run_plan(request["plan"], langfuse_sdk)
    except Unsupported as missing:
        return {"unsupported": missing.feature, "reason": missing.reason}
    except (Exception, AdapterFault):
        return {"error": traceback.format_exc()}


def claim_standard_output() -> TextIO:
    """Returns standard output for the protocol alone, and sends any stray print to stderr."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    sys.stdout = sys.stderr
    return replies


def isolate_environment() -> None:
    """Drops the settings that would sample a case's telemetry or send it to another host."""
    for name in list(os.environ):
        if name.startswith(("OTEL_", "LANGFUSE_")) or name.lower().endswith("_proxy"):
            del os.environ[name]
    # A plugin may export telemetry of its own, and looking for one is a tenth of the start-up.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="conform-openarmature",
        description="Runs conform's plans on openarmature. Give this command to "
        "`conform run --adapter`; it speaks JSON Lines on standard input and output.",
    )
    parser.add_argument(
        "--langfuse",
        choices=["memory", "sdk"],
        default="memory",
        help="record with the engine's in-memory client (the default), or export through the "
        "real Langfuse SDK to conform's loopback server",
    )
    langfuse_sdk = parser.parse_args().langfuse == "sdk"
    replies = claim_standard_output()
    isolate_environment()
    # Importing the engine allocates a great deal and frees nothing, so collect between cases.
    gc.set_threshold(200_000)
    for line in sys.stdin.buffer:
        try:
            request = json.loads(line)
            reply = {"id": request["id"]}
        except (ValueError, KeyError, TypeError):
            sys.exit(f"conform-openarmature: expected a JSON request with an id, got {line[:80]!r}")
        print(json.dumps(reply | answer(request, langfuse_sdk)), file=replies, flush=True)
        gc.collect(1)
    # Every case has shut its exporters down, and tearing the interpreter down takes 0.1 s.
    os._exit(0)
