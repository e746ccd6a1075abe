"""Logs the lines of the engine that each test runs, to spare a mutant the tests that miss it.

As a program, `reach ADAPTER` runs the Python adapter, and a test is a plan's digest. As a pytest
plugin, a test is its id. The environment names the engine's folder and the log.
"""

import hashlib
import json
import os
import runpy
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import CodeType

# By file of the engine and by test, the lines that ran.
type Reach = dict[str, dict[str, set[int]]]


def environment(package: Path, log: Path) -> dict[str, str]:
    return {"REACH_PACKAGE": f"{package}/", "REACH_LOG": str(log)}


def digest(plan: Mapping[str, object]) -> str:
    """Leaves out the loopback URL, which differs from run to run."""
    lasting = json.dumps({**plan, "loopback": None}, sort_keys=True)
    return hashlib.sha256(lasting.encode()).hexdigest()[:16]


def read(log: Path, owners: Callable[[str], Iterable[str]]) -> Reach:
    """Credits what each logged test ran to its owners."""
    reach: Reach = defaultdict(lambda: defaultdict(set))
    for entry in log.read_text("utf-8").splitlines():
        test, file, line = entry.split("\t")
        for owner in owners(test):
            reach[file][owner].add(int(line))
    return reach


def watch(test: str) -> None:
    """Logs each line the first time that it runs from now on."""
    package, monitoring = os.environ["REACH_PACKAGE"], sys.monitoring

    def log_line(code: CodeType, line: int) -> object:
        if code.co_filename.startswith(package):
            with open(os.environ["REACH_LOG"], "a", encoding="utf-8") as log:
                log.write(f"{test}\t{code.co_filename.removeprefix(package)}\t{line}\n")
        return monitoring.DISABLE

    if not monitoring.get_tool(monitoring.COVERAGE_ID):
        monitoring.use_tool_id(monitoring.COVERAGE_ID, "reach")
    monitoring.register_callback(monitoring.COVERAGE_ID, monitoring.events.LINE, log_line)
    monitoring.set_events(monitoring.COVERAGE_ID, monitoring.events.LINE)
    monitoring.restart_events()


def pytest_runtest_logstart(nodeid: str) -> None:
    watch(nodeid)


def relay(requests: int, adapter: int) -> None:
    with open(requests, "rb") as source, open(adapter, "wb") as sink:
        for request in source:
            if plan := json.loads(request).get("plan"):
                watch(digest(plan))
            sink.write(request)
            sink.flush()


def main() -> None:
    reader, writer = os.pipe()
    requests = os.dup(0)
    os.dup2(reader, 0)
    threading.Thread(target=relay, args=(requests, writer), daemon=True).start()
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
