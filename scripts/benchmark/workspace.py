"""What trials are made of."""

import json
import operator
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from benchmark import inputs
from benchmark.peer import Peer
from benchmark.timing import BenchmarkError, Command, Run, run

ROOT = Path(__file__).resolve().parents[2]
SMALL_FIXTURE = ROOT / "fixtures" / "observability" / "152.yaml"
PASSED = "The gate passes"
RELATIONS = {"at least": operator.ge, "at most": operator.le, "under": operator.lt}

Runs = Mapping[Command, Run]


@dataclass(frozen=True)
class Goal:
    """A row of the table. One without a relation is a figure that has no goal."""

    title: str
    figure: Callable[[Runs], float]
    relation: str = ""
    bound: float = 0
    unit: str = " s"

    def is_met(self, runs: Runs) -> bool:
        return bool(RELATIONS[self.relation](self.figure(runs), self.bound))


@dataclass(frozen=True)
class Trial:
    commands: list[Command]
    goals: list[Goal] = field(default_factory=list)


def given(folder: Path | None, option: str) -> Path:
    if folder is None:
        raise BenchmarkError(f"it needs {option}")
    return folder.resolve()


@dataclass
class Workspace:
    """What trials draw on. Each part is prepared when a trial first needs it."""

    binary: Path
    scratch: Path
    peer_tree: Path | None
    corpus_folder: Path | None

    @cached_property
    def peer(self) -> Peer:
        return Peer(given(self.peer_tree, "--peer"), self.scratch)

    @cached_property
    def corpus(self) -> Path:
        return given(self.corpus_folder, "--corpus")

    @cached_property
    def python_adapter(self) -> str:
        install = [str(ROOT / "scripts" / "install-adapter"), "openarmature", self.peer.version]
        return subprocess.run(install, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()

    def survey(self, *arguments: str | Path) -> list[inputs.Json]:
        """The cases' results in a run that is not timed."""
        results = self.scratch / "survey.json"
        line = [self.binary, "run", "--json", results, *arguments]
        run(Command("A first run", line, "The gate", exit_codes=(0, 1)))
        return list(json.loads(results.read_bytes())["cases"])

    def conform(self, title: str, *arguments: str | Path, proof: str = PASSED) -> Command:
        return Command(title, [self.binary, *arguments], proof, folder=self.scratch)

    def write(self, name: str, value: inputs.Json) -> Path:
        return inputs.write_json(self.scratch / name, value)


def ratio(top: Command, bottom: Command, of: str = "wall_seconds") -> Callable[[Runs], float]:
    return lambda runs: float(getattr(runs[top], of) / getattr(runs[bottom], of))


def wall_time(command: Command) -> Goal:
    return Goal(command.title, lambda runs: runs[command].wall_seconds)


def wall_limit(command: Command, bound: float) -> Goal:
    return Goal(command.title, lambda runs: runs[command].wall_seconds, "at most", bound, " s")


def memory_limit(command: Command, bound: float) -> Goal:
    title = f"{command.title}: memory"
    return Goal(title, lambda runs: runs[command].peak_mebibytes, "at most", bound, " MiB")


def files_with(cases: list[inputs.Json], verdicts: set[str]) -> set[Path]:
    """The files in which every case has one of the verdicts."""
    others = {Path(case["file"]) for case in cases if case["verdict"] not in verdicts}
    return {Path(case["file"]) for case in cases} - others
