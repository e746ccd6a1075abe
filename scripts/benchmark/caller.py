"""A program that calls a mock of OpenAI's chat API on this machine, at little cost to itself.

usage: caller.py idle                     does nothing
       caller.py traced COUNT             exports a span for each call, all open at once
       caller.py load [SERVER...]         has $WRK make calls, and prints the seconds for each

It calls $OPENAI_BASE_URL, or a SERVER that it starts with --host and --port.
"""

import json
import os
import socket
import subprocess
import sys
import time
from typing import Any, BinaryIO
from urllib.parse import urlsplit

CONNECTIONS = 16
# The mock holds each reply for 2 ms, so a few connections would measure only that wait.
LOAD_CONNECTIONS = 256
LOAD_SECONDS = 3
HOST = "127.0.0.1"
QUESTION = {"model": "model-a", "messages": [{"role": "user", "content": "hello"}]}


def read_reply(stream: BinaryIO) -> bytes:
    status = stream.readline()
    if not status.startswith(b"HTTP/1.1 200"):
        sys.exit(f"the server answered {status!r}")
    length = None
    while (line := stream.readline()).strip():
        if line[:15].lower() == b"content-length:":
            length = int(line[15:])
    if length is not None:
        return stream.read(length)
    body = b""
    while size := int(stream.readline(), 16):
        body += stream.read(size + 2)[:-2]
    stream.readline()
    return body


def post(url: str, document: object, count: int = 1) -> list[bytes]:
    """Posts `count` times over kept connections, each with one request under way."""
    address = urlsplit(url)
    body = json.dumps(document)
    request = (
        f"POST {address.path} HTTP/1.1\r\nHost: {address.netloc}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    ).encode()
    sockets = [
        socket.create_connection((HOST, address.port)) for _ in range(min(count, CONNECTIONS))
    ]
    streams = [each.makefile("rb") for each in sockets]
    for each in sockets:
        each.sendall(request)
    replies = []
    for index in range(count):
        replies.append(read_reply(streams[index % CONNECTIONS]))
        if index + CONNECTIONS < count:
            sockets[index % CONNECTIONS].sendall(request)
    return replies


def call_attributes(reply: Any) -> list[dict[str, object]]:
    """Without the response's id, which would make it easy to pair spans with calls."""
    values = {
        "gen_ai.operation.name": {"stringValue": "chat"},
        "gen_ai.provider.name": {"stringValue": "openai"},
        "gen_ai.request.model": {"stringValue": QUESTION["model"]},
        "gen_ai.usage.input_tokens": {"intValue": reply["usage"]["prompt_tokens"]},
        "gen_ai.usage.output_tokens": {"intValue": reply["usage"]["completion_tokens"]},
    }
    return [{"key": key, "value": value} for key, value in values.items()]


def export(began: int, replies: list[bytes]) -> None:
    """Exports a root span with a child for each reply. All last from `began` until now."""
    root = {
        "traceId": f"{1:032x}",
        "spanId": f"{1:016x}",
        "name": "agent",
        "startTimeUnixNano": str(began),
        "endTimeUnixNano": str(time.time_ns()),
    }
    children = [
        {
            **root,
            "spanId": f"{number:016x}",
            "parentSpanId": root["spanId"],
            "name": "chat model-a",
            "attributes": call_attributes(json.loads(reply)),
        }
        for number, reply in enumerate(replies, start=2)
    ]
    document = {"resourceSpans": [{"scopeSpans": [{"spans": [root, *children]}]}]}
    post(os.environ["OTEL_EXPORTER_OTLP_ENDPOINT"].rstrip("/") + "/v1/traces", document)


def time_calls(base_url: str) -> None:
    """Only the second round counts. The first warms up a server that compiles as it runs."""
    url = f"{base_url}/chat/completions"
    script = os.path.join(os.path.dirname(__file__), "load.lua")
    options = ["-t1", f"-c{LOAD_CONNECTIONS}", f"-d{LOAD_SECONDS}s", "--timeout", "10s"]
    for _ in range(2):
        line = [os.environ["WRK"], *options, "-s", script, url, "--", json.dumps(QUESTION)]
        summary = json.loads(subprocess.check_output(line).splitlines()[-1])
    if summary["errors"] or b'"choices"' not in post(url, QUESTION)[0]:
        sys.exit("a reply is not a chat completion")
    print(f"timed: {summary['microseconds'] / 1e6 / summary['requests']}", flush=True)


def time_server(command: list[str]) -> None:
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([*command, "--host", HOST, "--port", str(port)]) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex((HOST, port)) == 0:
                        time_calls(f"http://{HOST}:{port}/v1")
                        return
                time.sleep(0.02)
        finally:
            server.kill()


def main() -> None:
    began = time.time_ns()
    match sys.argv[1:]:
        case ["idle"]:
            print("idle")
        case ["traced", count]:
            url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
            export(began, post(url, QUESTION, int(count)))
        case ["load"]:
            time_calls(os.environ["OPENAI_BASE_URL"])
            export(began, [])
        case ["load", *server]:
            time_server(server)
        case _:
            sys.exit(__doc__)


main()
