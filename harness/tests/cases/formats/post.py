"""Under `conform check --`, posts each line of a file to Langfuse: `post.py lf|ingest FILE`."""

import os
import sys
import urllib.request
from pathlib import Path

endpoint = {"lf": "otel/v1/traces", "ingest": "ingestion"}[sys.argv[1]]
url = f"{os.environ['LANGFUSE_BASE_URL']}/api/public/{endpoint}"
assert url.startswith("http://127.0.0.1")
for line in Path(sys.argv[2]).read_bytes().splitlines():
    request = urllib.request.Request(url, line, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request) as reply:
        print(reply.status, reply.read().decode())
