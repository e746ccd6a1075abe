"""An adapter that misbehaves on request, for testing the runner.

An adapter sees no names, so each case says what it wants in the field `act` of its initial state.
Whatever it has to remember goes into files in the current folder.
"""

import argparse
import atexit
import ipaddress
import json
import os
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

Message = dict[str, Any]


def note(name: str, text: object) -> int:
    """Appends a line to a file, and returns how many it now has."""
    with Path(name).open("a") as file:
        file.write(f"{text}\n")
    return len(Path(name).read_text().splitlines())


def say(message: Message | bytes) -> None:
    line = message if isinstance(message, bytes) else json.dumps(message).encode() + b"\n"
    sys.stdout.buffer.write(line)
    sys.stdout.buffer.flush()


def start_grandchild() -> None:
    """A process that holds the adapter's pipes open, and outlives it unless its group is ended."""
    note("grandchildren", subprocess.Popen(["sleep", "600"]).pid)


def export_span(loopback: str, name: str, **fields: object) -> int:
    times = {"startTimeUnixNano": 1, "endTimeUnixNano": 2}
    span = {"traceId": "ab" * 16, "spanId": "cd" * 8, "name": name, **times, **fields}
    return export_spans(loopback, [span])


def attributes(values: dict[str, str]) -> list[Message]:
    return [{"key": key, "value": {"stringValue": text}} for key, text in values.items()]


def export_spans(loopback: str, spans: list[Message], **resource: str) -> int:
    batch = {"resource": {"attributes": attributes(resource)}, "scopeSpans": [{"spans": spans}]}
    body = json.dumps({"resourceSpans": [batch]})
    return post(f"{loopback}/otlp/private/v1/traces", body.encode())


def post(url: str, body: bytes) -> int:
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return int(answer.status)
    except urllib.error.HTTPError as refusal:
        return refusal.code


class Acts:
    """Each method is an `act`. It may change `reply`, which is sent if the method returns."""

    def __init__(self, request: Message) -> None:
        self.loopback = request["plan"].get("loopback", "")
        self.state = dict(request["plan"]["actions"][0].get("state", {}))
        result = {"outcome": "completed", "state": self.state}
        self.reply: Message = {"id": request["id"], "results": [result]}

    def behave(self) -> None:
        pass

    def crash(self) -> None:
        start_grandchild()
        print("last words", file=sys.stderr, flush=True)
        os._exit(3)

    def be_killed(self) -> None:
        os.kill(os.getpid(), signal.SIGKILL)

    def close_output(self) -> None:
        os.close(1)
        time.sleep(600)

    def hang(self) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        start_grandchild()
        say(b'{"half a line')
        time.sleep(600)

    def flood(self) -> None:
        while True:
            say(b"x" * 2**20)

    def flood_standard_error(self) -> None:
        print("noise\n" * 10**6, "the end", file=sys.stderr, flush=True)

    def print_junk(self) -> None:
        say(b"Loading model \xff\x00\x1b[31m...\n")

    def nest_deeply(self) -> None:
        say(b"[" * 10**6 + b"]" * 10**6 + b"\n")

    def answer_twice(self) -> None:
        say(2 * (json.dumps(self.reply).encode() + b"\n"))
        time.sleep(600)

    def answer_wrong_id(self) -> None:
        self.reply["id"] = 4711

    def omit_results(self) -> None:
        self.reply["results"] = []

    def omit_outcome(self) -> None:
        del self.reply["results"][0]["outcome"]

    def hide_error(self) -> None:
        self.reply["results"][0]["error"] = {"type": "Error", "message": "it broke"}

    def admit_fault(self) -> None:
        self.reply = {"id": self.reply["id"], "error": "KeyError: 'nodes'"}

    def decline(self) -> None:
        self.reply = {
            "id": self.reply["id"],
            "unsupported": "graph",
            "reason": "not today",
        }

    def alternate(self) -> None:
        self.state["value"] = note("rounds", "") % 2

    def nap(self) -> None:
        time.sleep(0.5)

    def shout(self) -> None:
        print(self.state["text"], file=sys.stderr, flush=True)

    def lose_span(self) -> None:
        export_span(self.loopback, "only")
        self.reply["spans_ended"] = {"private": 2}

    def export(self) -> None:
        export_span(self.loopback, self.state.get("text") or "only")
        note("loopbacks", self.loopback)
        self.reply["spans_ended"] = {"private": 1}

    def export_over_grpc(self) -> None:
        """`text` is the path for the header that names the endpoint, or else there is no header."""
        from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import SimpleSpanProcessor

        path = self.state["text"]
        headers = {"conform-endpoint": self.loopback + path} if path else {}
        provider = TracerProvider()
        exporter = OTLPSpanExporter(self.loopback, headers=headers)
        provider.add_span_processor(SimpleSpanProcessor(exporter))
        provider.get_tracer("engine").start_span("only").end()
        self.reply["spans_ended"] = {path.removeprefix("/otlp/") or "private": 1}

    def export_late(self) -> None:
        note("late", export_span(Path("loopbacks").read_text().split()[0], "late"))
        self.export()

    def log_at_exit(self) -> None:
        record = {"body": {"stringValue": self.state["text"]}, "eventName": "late"}
        body = json.dumps({"resourceLogs": [{"scopeLogs": [{"logRecords": [record]}]}]})
        atexit.register(post, f"{self.loopback}/otlp/private/v1/logs", body.encode())
        export_span(self.loopback, "only")
        self.reply["spans_ended"] = {"private": 1}

    def export_two_traces(self) -> None:
        export_span(self.loopback, "only")
        export_span(self.loopback, self.state["text"], traceId="ef" * 16, spanId="ef" * 8)
        self.reply["spans_ended"] = {"private": 2}

    def stall(self) -> None:
        began = time.monotonic()
        time.sleep(self.state.pop("value") - 1)
        self.state["text"] = f"took {time.monotonic() - began:.7f} s"

    def export_astray(self) -> None:
        post(urllib.parse.urljoin(self.loopback, "/v1/logs"), b"{}")
        self.export()

    def export_orphan(self) -> None:
        export_span(self.loopback, "only", parentSpanId="ef" * 8)
        self.reply["spans_ended"] = {"private": 1}

    def export_edges(self) -> None:
        """A root whose children join each of eight left ends to each of eight right ends."""
        export_span(self.loopback, "only")
        pairs = [(f"left{n // 8}", f"right{n % 8}") for n in range(64)]
        for number, (start, end) in enumerate(pairs + [pair[::-1] for pair in pairs], 1):
            ids = {"spanId": f"{number:016x}", "parentSpanId": "cd" * 8}
            ends = attributes({"from": start, "to": end})
            export_span(self.loopback, "edge", attributes=ends, **ids)
        self.reply["spans_ended"] = {"private": 1 + 2 * len(pairs)}

    def flood_with_bytes(self) -> None:
        while post(f"{self.loopback}/otlp/private/v1/metrics", bytes(2**24)) == 200:
            pass

    def flood_with_resources(self) -> None:
        export_spans(self.loopback, [{"name": "only"}] * 10_000, shared_by_all="x" * 2**20)

    def list_listeners(self) -> None:
        """Notes the address of each listening socket that has the port of the plan's URL."""
        port = f"{urllib.parse.urlsplit(self.loopback).port:04X}"
        for table in Path("/proc/net").glob("tcp*"):
            for row in map(str.split, table.read_text().splitlines()[1:]):
                address, _, bound = row[1].partition(":")
                if bound == port and row[3] == "0A":
                    note("listeners", ipaddress.ip_address(bytes.fromhex(address)[::-1]))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--name", default="scripted")
    parser.add_argument("--features", default="graph,otel")
    parser.add_argument("--capability", action="append", default=[])
    parser.add_argument("--protocols", default="1", help="one for each start; the last repeats")
    parser.add_argument("--act", default="behave", help="for a case that names none")
    options = parser.parse_args()
    protocols = options.protocols.split(",")
    protocol = int(protocols[min(note("starts", os.getpid()), len(protocols)) - 1])
    for line in sys.stdin:
        request = json.loads(line)
        if "hello" in request:
            greeting = {
                "engine": {"name": options.name, "version": "1.2"},
                "features": options.features.split(","),
                "capabilities": dict.fromkeys(options.capability, True),
            }
            say({"id": request["id"], "protocol": protocol, **greeting})
            continue
        note("requests", line.strip())
        acts = Acts(request)
        act: Callable[[], None] = getattr(acts, acts.state.get("act", options.act))
        act()
        say(acts.reply)


if __name__ == "__main__":
    main()
