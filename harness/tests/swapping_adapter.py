"""The reference engine, with two spans exchanged on their way to the harness.

Usage: swapping_adapter.py CONFORM FIRST SECOND. The two response ids, of equal length, change
places in every OTLP export, so that each call's span lies where the other's belongs. Requests,
responses and events stay true.
"""

import json
import subprocess
import sys
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit


class Relay(HTTPServer):
    """Passes requests on to the harness's loopback server."""

    def __init__(self, first: bytes, second: bytes) -> None:
        super().__init__(("127.0.0.1", 0), Forwarder)
        self.first = first
        self.second = second
        self.harness_port: int | None = None

    def swap(self, export: bytes) -> bytes:
        parts = export.split(self.first)
        return self.second.join(part.replace(self.second, self.first) for part in parts)


class Forwarder(BaseHTTPRequestHandler):
    server: Relay

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if "/otlp/" in self.path:
            body = self.server.swap(body)
        harness = HTTPConnection("127.0.0.1", self.server.harness_port)
        harness.request("POST", self.path, body, {"Content-Type": self.headers["Content-Type"]})
        reply = harness.getresponse()
        answer = reply.read()
        harness.close()
        self.send_response(reply.status)
        self.send_header("Content-Length", str(len(answer)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(answer)


def main(binary: str, first: str, second: str) -> None:
    relay = Relay(first.encode(), second.encode())
    threading.Thread(target=relay.serve_forever, daemon=True).start()
    with subprocess.Popen([binary, "adapter", "serve"], stdin=subprocess.PIPE, text=True) as engine:
        assert engine.stdin is not None
        for line in sys.stdin:
            message = json.loads(line)
            if "plan" in message:
                loopback = urlsplit(message["plan"]["loopback"])
                relay.harness_port = loopback.port
                message["plan"]["loopback"] = f"http://127.0.0.1:{relay.server_port}{loopback.path}"
            print(json.dumps(message), file=engine.stdin, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
