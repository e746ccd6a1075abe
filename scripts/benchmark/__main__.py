"""Measures the chosen trials, and prints a table of goals. Each command's times go to stderr."""

import argparse
import os
import re
import sys
import tempfile
from pathlib import Path

from benchmark.further_trials import FURTHER_TRIALS
from benchmark.timing import BenchmarkError, Command, Run, measure
from benchmark.trials import TRIALS
from benchmark.workspace import Goal, Runs, Workspace

ALL_TRIALS = TRIALS | FURTHER_TRIALS


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("trials", nargs="*", metavar="TRIAL", help=", ".join(ALL_TRIALS))
    parser.add_argument(
        "--peer", type=Path, metavar="DIR", help="an unpacked sdist or checkout of openarmature"
    )
    parser.add_argument("--corpus", type=Path, metavar="DIR", help="`spec/` of the spec v0.109.0")
    parser.add_argument("--rounds", type=int, metavar="N", help="time each command N times")
    arguments = parser.parse_args()
    if unknown := set(arguments.trials) - set(ALL_TRIALS):
        parser.error(f"there is no trial called {', '.join(unknown)}")
    return arguments


def seconds_text(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.2f} s"


def figure_row(command: Command, run: Run) -> str:
    wall, cpu = seconds_text(run.wall_seconds), seconds_text(run.cpu_seconds)
    return f"| {command.title} | {wall} | {cpu} | {run.peak_mebibytes:.0f} MiB |"


def goal_row(goal: Goal, runs: Runs) -> str:
    figure = goal.figure(runs)
    measured = f"{figure:.{2 if figure < 10 else 1 if figure < 100 else 0}f}{goal.unit}"
    if not goal.relation:
        return f"| {goal.title} | {measured} | | |"
    wanted = f"{goal.relation} {goal.bound}{goal.unit}"
    return f"| {goal.title} | {measured} | {wanted} | {'yes' if goal.is_met(runs) else '**no**'} |"


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    return f"Measured on {cores} cores of {model[1] if model else os.uname().machine}, under Linux."


def main() -> int:
    arguments = read_arguments()
    goals = ["| Work | Measured | Goal | Met |", "|---|--:|--:|---|"]
    print("| Command | Wall time | CPU time | Peak memory |\n|---|--:|--:|--:|", file=sys.stderr)
    unmeasured = 0
    with tempfile.TemporaryDirectory(prefix="conform-bench-") as scratch:
        binary = Path(os.environ["CONFORM_BINARY"]).resolve()
        space = Workspace(binary, Path(scratch), arguments.peer, arguments.corpus)
        for name in dict.fromkeys(arguments.trials or TRIALS):
            try:
                trial = ALL_TRIALS[name](space)
                runs = measure(trial.commands, arguments.rounds)
            except BenchmarkError as error:
                print(f"bench: `{name}` was not measured: {error}", file=sys.stderr)
                unmeasured += 1
                continue
            print(*(figure_row(*each) for each in runs.items()), sep="\n", file=sys.stderr)
            goals += [goal_row(goal, runs) for goal in trial.goals]
    print(hardware(), "", *goals, sep="\n")
    return 1 if unmeasured else 0


sys.exit(main())
