"""Sends one span properly, and one to the bare origin, as `urljoin` makes an exporter do."""

import contextlib
import json
import os
import urllib.error
import urllib.parse
import urllib.request

endpoint = os.environ["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"]
for number, (name, url) in enumerate(
    [("run", endpoint), ("the vault code", urllib.parse.urljoin(endpoint, "/v1/traces"))], 1
):
    span = {
        "traceId": f"{number:032x}",
        "spanId": f"{number:016x}",
        "name": name,
        "startTimeUnixNano": "1",
        "endTimeUnixNano": "2",
    }
    body = json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}).encode()
    with contextlib.suppress(urllib.error.HTTPError):
        urllib.request.urlopen(
            urllib.request.Request(url, body, {"Content-Type": "application/json"})
        )
