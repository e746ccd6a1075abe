"""The trials of docs/performance.md. A new trial is one function and one row of TRIALS."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

from benchmark import inputs, trace_files
from benchmark.timing import BenchmarkError, Command, run
from benchmark.workspace import (
    SMALL_FIXTURE,
    Goal,
    Runs,
    Trial,
    Workspace,
    files_with,
    ratio,
    wall_time,
)

CALLER: list[str | Path] = [sys.executable, "-S", Path(__file__).with_name("caller.py")]


def beside_the_peer(space: Workspace, title: str, offered: Collection[Path]) -> list[Command]:
    """The peer, the Python adapter and the reference engine, on the fixtures that all execute.

    conform fails some cases that the peer passes, so a timed run must repeat a first run's counts.
    """
    in_memory = f"{space.python_adapter} --langfuse memory"  # As in the peer.
    engines = {"Python adapter": ["--adapter", in_memory], "reference engine": []}
    surveys = {name: space.survey(*options, *offered) for name, options in engines.items()}
    judged = (files_with(cases, {"pass", "fail"}) for cases in surveys.values())
    fixtures = sorted(set(offered).intersection(*judged))
    if not fixtures:
        raise BenchmarkError("conform and the peer execute no fixture in common")
    title = title.format(len(fixtures))
    commands = [space.peer.command(f"{title}, peer", fixtures)]
    for name, options in engines.items():
        counts = Counter(one["verdict"] for one in surveys[name] if Path(one["file"]) in fixtures)
        proof = " s: " + ", ".join(f"{counts[v]} {v}" for v in ("pass", "fail") if counts[v]) + "\n"
        line: list[str | Path] = [space.binary, "run", *options, *fixtures]
        commands.append(Command(f"{title}, {name}", line, proof, [min(counts["fail"], 1)]))
    return commands


def speed_up(ours: Command, theirs: Command, bound: float, clock: str = "wall") -> Goal:
    figure = ratio(theirs, ours, f"{clock.lower()}_seconds")
    return Goal(
        f"{ours.title}: speed against the peer, by {clock} time", figure, "at least", bound, "x"
    )


def common_corpus(space: Workspace) -> Trial:
    peer, python, reference = beside_the_peer(space, "{} common fixtures", space.peer.tests)
    goals = [
        speed_up(python, peer, 2, "CPU"),
        speed_up(python, peer, 6),
        speed_up(reference, peer, 40),
    ]
    return Trial([peer, python, reference], goals)


def one_fixture(space: Workspace) -> Trial:
    files = list(space.peer.corpus.glob("observability/*/132-*.yaml"))
    peer, python, reference = beside_the_peer(space, "One span fixture", files)
    return Trial([peer, python, reference], [speed_up(reference, peer, 40)])


def trace_formats(space: Workspace) -> Trial:
    """`check` of 50 MB of each shape, with and without the expectation that `record` prints."""
    commands = []
    speeds = []
    sizes = {}
    for shape in trace_files.SHAPES:
        file = space.scratch / f"{shape.write.__name__}.json"
        mebibytes = file.write_text(shape.text(50_000_000), encoding="utf-8") / 2**20
        recorded = file.with_suffix(".yaml")
        recorded.write_text(run(space.conform("`record`", "record", file, proof="expected")).output)
        jq = Command(f"`jq length`, {shape.title}", ["jq", "length", file], r"^\d+\n")
        checks = [
            space.conform(f"`check`, {shape.title}", "check", file),
            space.conform(f"`check --expect`, {shape.title}", "check", "--expect", recorded, file),
        ]
        commands += [jq, *checks]
        speeds += [ratio(jq, check, "cpu_seconds") for check in checks]
        sizes.update(dict.fromkeys(checks, mebibytes))

    def speed(runs: Runs) -> float:
        return min(each(runs) for each in speeds)

    def memory(runs: Runs) -> float:
        return max(runs[check].peak_mebibytes / size for check, size in sizes.items())

    title = "`check`, on the worst format"
    goals = [
        Goal(f"{title}: speed against `jq length`, by CPU time", speed, "at least", 2, "x"),
        Goal(f"{title}: peak memory against the file's size", memory, "at most", 2, "x"),
    ]
    return Trial(commands, goals)


def wrapped_command(space: Workspace) -> Trial:
    alone = Command("A program alone", [*CALLER, "idle"], "idle")
    checked = space.conform("`check --` of it", "check", "--", *CALLER, "traced", "1")

    def added(runs: Runs) -> float:
        return 1000 * (runs[checked].wall_seconds - runs[alone].wall_seconds)

    goal = Goal("What `check --` adds to a command's wall time", added, "under", 30, " ms")
    return Trial([alone, checked], [goal])


def mock_requests(space: Workspace) -> Trial:
    reply = {"match": {"userMessage": "hello"}, "response": {"content": "Hello."}}
    fixtures = space.write("aimock.json", {"fixtures": [reply]})
    server = [os.environ["AIMOCK"], "--log-level", "silent", "--fixtures", str(fixtures)]
    theirs = Command("aimock under wrk", [*CALLER, "load", *server], "timed: ")
    line = ["check", "--rules", "structure", "--", *CALLER, "load"]
    ours = space.conform("The mock under wrk", *line, proof="(?s)timed: .*The gate passes")
    figure = ratio(theirs, ours, "timed_seconds")
    goal = Goal("The mock's requests a second, against aimock", figure, "at least", 5, "x")
    return Trial([theirs, ours], [goal])


def audit_growth(space: Workspace) -> Trial:
    commands = []
    for width in (300, 3000):
        file = space.write(f"audited-{width}.yaml", inputs.fan_out(width, absent=["secret"]))
        title = f"`audit`, a fan-out of {width:,}"
        commands.append(space.conform(title, "audit", file, proof="survivors: 0"))
    growth = ratio(commands[1], commands[0], "cpu_seconds")
    title = "`audit` of a case ten times as large, by CPU time"
    return Trial(commands, [Goal(title, growth, "at most", 15, "x")])


def show(space: Workspace) -> Trial:
    traces = space.write("shown.json", inputs.agent_traces(100_000))
    command = space.conform("`show`, 100,000 spans", "show", traces, proof="chat model-a")
    return Trial([command], [wall_time(command)])


def report_difference(space: Workspace) -> Trial:
    folder = inputs.write_copies(space.scratch / "copies", [SMALL_FIXTURE], 1_000)
    run(space.conform("`run`", "run", folder, "--json", "old.json"))
    faulty = ["--json", "new.json", "--fault", "drain-time-parent"]
    run(replace(space.conform("`run`", "run", folder, *faulty, proof="The gate"), exit_codes=[1]))
    line = ["report", "--diff", "old.json", "new.json"]
    command = space.conform("`report --diff`, 2,000 cases", *line, proof="[12],?000")
    command = replace(command, exit_codes=[1])
    return Trial([command], [wall_time(command)])


def portable_exploration(space: Workspace) -> Trial:
    line = ["explore", "--portable", "--seed", "1", "--count", "1000"]
    command = space.conform("`explore --portable`, 1,000 cases", *line, proof="1,?000 pass")
    return Trial([command], [wall_time(command)])


def wire_rules(space: Workspace) -> Trial:
    title = "`check --` with the `wire` rules, 10,000 concurrent calls"
    command = space.conform(title, "check", "--", *CALLER, "traced", "10000")
    return Trial([command], [wall_time(command)])


TRIALS: dict[str, Callable[[Workspace], Trial]] = {
    "common": common_corpus,
    "one": one_fixture,
    "formats": trace_formats,
    "command": wrapped_command,
    "mock": mock_requests,
    "growth": audit_growth,
    "show": show,
    "diff": report_difference,
    "portable": portable_exploration,
    "wire": wire_rules,
}
