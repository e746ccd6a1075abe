"""Runs whole processes in turn, checks that each did its work, and measures them."""

import contextlib
import os
import re
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

# A trial is timed for this long, but within these numbers of rounds.
TRIAL_SECONDS = 2.0
FEWEST_ROUNDS = 2
MOST_ROUNDS = 40


class BenchmarkError(Exception):
    """Something that makes a timing worthless."""


@dataclass(frozen=True, eq=False)
class Command:
    title: str
    arguments: Sequence[str | Path]
    # A pattern that its output holds only if it did all of its work.
    proof: str
    exit_codes: Sequence[int] = (0,)
    folder: Path | None = None
    environment: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Run:
    wall_seconds: float
    cpu_seconds: float
    peak_mebibytes: float
    # What the program timed itself, if it prints `timed: SECONDS`.
    timed_seconds: float
    output: str = ""


def tree_mebibytes(pid: int) -> float:
    """The sum of the peak resident sizes of a process and its living descendants."""
    total = 0.0
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
        total += int(peak[1]) / 1024 if peak else 0
        for thread in os.listdir(f"/proc/{pid}/task"):
            children = Path(f"/proc/{pid}/task/{thread}/children").read_text()
            total += sum(tree_mebibytes(int(child)) for child in children.split())
    return total


def watch_memory(pid: int) -> float:
    """Samples until the process exits, and leaves it to be waited for."""
    peak = 0.0
    began = time.perf_counter()
    while os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None:
        peak = max(peak, tree_mebibytes(pid))
        time.sleep(min(0.01, (time.perf_counter() - began) / 100))
    return peak


def run(command: Command, *, with_memory: bool = False) -> Run:
    """Runs the command once. Raises BenchmarkError unless it did its work."""
    with tempfile.TemporaryFile() as printed:
        began = time.perf_counter()
        process = subprocess.Popen(
            command.arguments,
            cwd=command.folder,
            env={**os.environ, "NO_COLOR": "1", **command.environment},
            stdin=subprocess.DEVNULL,
            stdout=printed,
            stderr=printed,
        )
        peak = watch_memory(process.pid) if with_memory else 0
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        printed.seek(0)
        output = printed.read().decode(errors="replace")
    if process.returncode not in command.exit_codes or not re.search(command.proof, output):
        raise BenchmarkError(
            f"{command.title}: wanted `{command.proof}` and an exit code in {command.exit_codes}, "
            f"but got {process.returncode} from\n"
            f"{shlex.join(map(str, command.arguments))[:500]}\n{output[-2000:]}"
        )
    timed = re.search(r"^timed: (\S+)", output, re.MULTILINE)
    return Run(wall, usage.ru_utime + usage.ru_stime, peak, float(timed[1]) if timed else 0, output)


def measure(commands: Sequence[Command], rounds: int | None) -> dict[Command, Run]:
    """Each command's median times over interleaved rounds, and its memory from a warm-up."""
    warm_ups = {command: run(command, with_memory=True) for command in commands}
    fitting = int(TRIAL_SECONDS / sum(each.wall_seconds for each in warm_ups.values()))
    count = rounds or min(MOST_ROUNDS, max(FEWEST_ROUNDS, fitting))
    timed = [{command: run(command) for command in commands} for _ in range(count)]
    return {
        command: Run(
            statistics.median(each[command].wall_seconds for each in timed),
            statistics.median(each[command].cpu_seconds for each in timed),
            warm_ups[command].peak_mebibytes,
            statistics.median(each[command].timed_seconds for each in timed),
        )
        for command in commands
    }
