"""The reference engine, and beside each case a metric that holds a secret."""

import json
import subprocess
import sys
import urllib.request

metric = json.dumps(
    {
        "resourceMetrics": [
            {"scopeMetrics": [{"metrics": [{"name": "m", "description": "vault-code-77"}]}]}
        ]
    }
)
engine = subprocess.Popen(
    ["conform", "adapter", "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
)
for line in sys.stdin:
    if plan := json.loads(line).get("plan"):
        urllib.request.urlopen(
            urllib.request.Request(
                plan["loopback"] + "/otlp/private/v1/metrics",
                metric.encode(),
                {"Content-Type": "application/json"},
            )
        )
    print(line, end="", file=engine.stdin, flush=True)
    print(engine.stdout.readline(), end="", flush=True)
