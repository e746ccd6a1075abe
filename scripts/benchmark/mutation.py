"""Seeds bugs in openarmature one at a time, and counts those that the gate and the peer catch."""

import argparse
import contextlib
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import metadata
from itertools import islice
from pathlib import Path

from benchmark import reach
from benchmark.mutants import Mutant, mutants
from benchmark.timing import BenchmarkError, Command, run
from benchmark.workspace import PASSED, ROOT, Workspace

# Most mutants fail the first few tests that reach them, so the tests run in batches that end here.
BATCH_ENDS = (8, 60, None)
# A run that takes this long has hung, which catches the mutant.
HUNG_SECONDS = 240
SURVIVED = ("survived", "not reached")


class Engine:
    """A copy of the installed package, which Python finds first."""

    def __init__(self, scratch: Path) -> None:
        self.source = Path(str(metadata.distribution("openarmature").locate_file("openarmature")))
        self.copy = scratch / "engine" / "openarmature"
        shutil.copytree(self.source, self.copy)
        self.environment = {"PYTHONPATH": f"{self.copy.parent}{os.pathsep}{ROOT / 'scripts'}"}

    @contextlib.contextmanager
    def mutated(self, mutant: Mutant, index: int) -> Iterator[None]:
        original, target = self.source / mutant.file, self.copy / mutant.file
        target.write_bytes(mutant.apply(original.read_bytes()))
        os.utime(target, (index, index))  # Cached bytecode is told apart by its source's time.
        yield
        shutil.copy2(original, target)


@dataclass(frozen=True)
class Harness:
    """Tests that all pass on the unchanged engine."""

    title: str
    command: Callable[[Sequence[str]], Command]
    # Finds a failed test's name in the output.
    failure: str
    reached: reach.Reach
    # What a mutant meets once it has survived the tests.
    last_try: Callable[[], str | None] = lambda: None

    def tests_for(self, mutant: Mutant) -> list[str]:
        """Those that run the mutant's line, the ones that run most of its file first."""
        in_file, lines = self.reached[mutant.file], mutant.lines()
        if lines is None:
            tests = {test for by_test in self.reached.values() for test in by_test}
        else:
            tests = {test for test, ran in in_file.items() if not ran.isdisjoint(lines)}
        return sorted(tests, key=lambda test: (-len(in_file.get(test, ())), test))

    def outcome(self, mutant: Mutant) -> str:
        """One of SURVIVED, or else what caught the mutant."""
        tests = self.tests_for(mutant)
        for start, end in zip((0, *BATCH_ENDS), BATCH_ENDS, strict=False):
            batch = tests[start:end]
            if batch and (caught := first_failure(self.command(batch), self.failure)):
                return caught
        return self.last_try() or (SURVIVED[0] if tests else SURVIVED[1])


def first_failure(command: Command, failure: str) -> str | None:
    with subprocess.Popen(
        command.arguments,
        cwd=command.folder,
        env={**os.environ, "NO_COLOR": "1", **command.environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        try:
            output = process.communicate(timeout=HUNG_SECONDS)[0]
        except subprocess.TimeoutExpired:
            process.send_signal(signal.SIGTERM)
            process.communicate()
            return "hung"
    if process.returncode == 0:
        return None
    named = re.search(failure, output, re.MULTILINE)
    return named[1] if named else f"exit code {process.returncode}"


def baseline_options() -> list[str]:
    names = ("reference", f"openarmature-{metadata.version('openarmature')}")
    return [f"--baseline={ROOT / 'fixtures' / 'baselines' / name}" for name in names]


def gate(space: Workspace, corpus: Path, engine: Engine, adapter: str) -> Harness:
    """`conform run` on the spec's suites, with the project's cases for them. A test is a file."""
    fixtures, log, evidence = ROOT / "fixtures", space.scratch / "gate.log", space.scratch / "kept"
    options = ["--jobs=1", "--fail-fast", *baseline_options()]

    def command(arguments: Sequence[str], launcher: str = "") -> Command:
        whole = space.conform("The gate", "run", *options, f"--adapter={launcher}{adapter}")
        return replace(
            whole, arguments=[*whole.arguments, *arguments], environment=engine.environment
        )

    suites = sorted(str(own) for own in fixtures.iterdir() if (corpus / own.name).is_dir())
    survey = command(
        [*suites, str(corpus), f"--evidence={evidence}"],
        f"{shlex.quote(str(Path(adapter).with_name('python')))} -m benchmark.reach ",
    )
    logging = {**survey.environment, **reach.environment(engine.copy, log)}
    run(replace(survey, environment=logging, proof=PASSED))

    files: dict[str, set[str]] = {}
    for kept in evidence.glob("*/*.json"):
        case = json.loads(kept.read_bytes())
        files.setdefault(reach.digest(case["plan"]), set()).add(case["file"])
    reached = reach.read(log, files.__getitem__)
    return Harness("`conform run`", command, r"^(?:FAIL|ERROR|STALE) (\S+)", reached)


def exploration(space: Workspace, engine: Engine, adapter: str) -> Callable[[], str | None]:
    """Gives what runs `conform explore` on the engine, and says whether it found anything."""
    options = ["--count=300", "--seed=1", f"--adapter={adapter}", *baseline_options()]
    command = space.conform("The exploration", "explore", *options, proof="Nothing was found")
    command = replace(command, environment=engine.environment)
    run(command)
    return lambda: first_failure(command, "(?!)") and "explore"


def peer_harness(space: Workspace, engine: Engine) -> Harness:
    """The tests in which the peer executes a fixture."""
    peer, log = space.peer, space.scratch / "peer.log"

    def command(arguments: Sequence[str]) -> Command:
        pytest = peer.pytest("The peer", ["-x", "--tb=no", *arguments], r"\d+ passed")
        return replace(pytest, environment={**pytest.environment, **engine.environment})

    tests = sorted(test for of_fixture in peer.tests.values() for test in of_fixture)
    survey = command(["-p", "benchmark.reach", *tests])
    run(replace(survey, environment={**survey.environment, **reach.environment(engine.copy, log)}))
    return Harness(
        "The peer", command, r"^(?:FAILED|ERROR) (\S+)", reach.read(log, lambda test: [test])
    )


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench mutants", description=__doc__)
    parser.add_argument(
        "--corpus", type=Path, metavar="DIR", help="`spec/` of the spec v0.109.0, to try the gate"
    )
    parser.add_argument(
        "--peer",
        type=Path,
        metavar="DIR",
        help="an unpacked sdist of openarmature, to try the peer",
    )
    parser.add_argument("--adapter", metavar="FILE", help="an installed `conform-openarmature`")
    parser.add_argument("--seed", type=int, required=True, help="chooses the mutants")
    parser.add_argument("--count", type=int, default=200, help="how many (default: 200)")
    parser.add_argument("--only", type=int, nargs="+", metavar="INDEX", help="of those, just these")
    parser.add_argument(
        "--explore", action="store_true", help="try 300 generated cases on survivors"
    )
    arguments = parser.parse_args()
    if not arguments.corpus and not arguments.peer:
        parser.error("give --corpus, --peer or both")
    return arguments


def install_adapter() -> str:
    line = [str(ROOT / "scripts/install-adapter"), "openarmature", metadata.version("openarmature")]
    printed = subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout
    return shlex.split(printed)[0]


def trial(arguments: argparse.Namespace, scratch: Path) -> None:
    """Prints a line of tab-separated values for each mutant, and the totals on standard error."""
    binary = Path(os.environ["CONFORM_BINARY"]).resolve()
    space, engine = Workspace(binary, scratch, arguments.peer, arguments.corpus), Engine(scratch)
    harnesses = []
    if arguments.corpus:
        adapter = arguments.adapter or install_adapter()
        ours = gate(space, arguments.corpus, engine, adapter)
        if arguments.explore:
            ours = replace(ours, last_try=exploration(space, engine, adapter))
        harnesses.append(ours)
    if arguments.peer:
        harnesses.append(peer_harness(space, engine))
    print("index", "place", "change", *(each.title for each in harnesses), sep="\t")
    tried, caught = 0, Counter[str]()
    for index, mutant in enumerate(islice(mutants(engine.source, arguments.seed), arguments.count)):
        if arguments.only and index not in arguments.only:
            continue
        with engine.mutated(mutant, index):
            outcomes = {each.title: each.outcome(mutant) for each in harnesses}
        place = f"{mutant.file}:{mutant.node.lineno}"
        print(index, place, mutant.change(), *outcomes.values(), sep="\t", flush=True)
        tried += 1
        caught.update(title for title, outcome in outcomes.items() if outcome not in SURVIVED)
    for each in harnesses:
        print(f"{each.title} caught {caught[each.title]} of {tried}.", file=sys.stderr)


def main() -> None:
    arguments = read_arguments()
    with tempfile.TemporaryDirectory(prefix="conform-mutants-") as scratch:
        try:
            trial(arguments, Path(scratch))
        except BenchmarkError as error:
            sys.exit(f"bench: the mutants were not tried: {error}")


if __name__ == "__main__":
    main()
