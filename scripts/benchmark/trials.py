"""What is timed side by side, and the goals. A new trial is one function and one row of TRIALS."""

import json
import operator
import subprocess
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from benchmark import inputs, trace_files
from benchmark.peer import Peer
from benchmark.timing import BenchmarkError, Command, Run, run

ROOT = Path(__file__).resolve().parents[2]
SMALL_FIXTURE = ROOT / "fixtures" / "observability" / "152.yaml"
PASSED = "The gate passes"
RELATIONS = {"at least": operator.ge, "at most": operator.le}

Runs = Mapping[Command, Run]


@dataclass(frozen=True)
class Goal:
    title: str
    figure: Callable[[Runs], float]
    relation: str
    bound: float
    unit: str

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


def speed_up(ours: Command, theirs: Command, bound: float) -> Goal:
    return Goal(
        f"{ours.title}: speed against the peer", ratio(theirs, ours), "at least", bound, "x"
    )


def wall_limit(command: Command, bound: float) -> Goal:
    return Goal(command.title, lambda runs: runs[command].wall_seconds, "at most", bound, " s")


def memory_limit(command: Command, bound: float) -> Goal:
    title = f"{command.title}: memory"
    return Goal(title, lambda runs: runs[command].peak_mebibytes, "at most", bound, " MiB")


def files_with(cases: list[inputs.Json], verdicts: set[str]) -> set[Path]:
    """The files in which every case has one of the verdicts."""
    others = {Path(case["file"]) for case in cases if case["verdict"] not in verdicts}
    return {Path(case["file"]) for case in cases} - others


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


def one_fixture(space: Workspace) -> Trial:
    trial = Trial([])
    for kind, pattern in {"graph": "graph-engine/*/001-*", "span": "observability/*/132-*"}.items():
        files = list(space.peer.corpus.glob(f"{pattern}.yaml"))
        peer, python, reference = beside_the_peer(space, f"One {kind} fixture", files)
        trial.commands.extend([peer, python, reference])
        trial.goals.extend([speed_up(python, peer, 1), speed_up(reference, peer, 20)])
    return trial


def common_corpus(space: Workspace) -> Trial:
    peer, python, reference = beside_the_peer(space, "{} common fixtures", space.peer.tests)
    goals = [speed_up(python, peer, 2), speed_up(reference, peer, 10), memory_limit(reference, 100)]
    return Trial([peer, python, reference], goals)


def corpus_arguments(space: Workspace) -> list[str | Path]:
    return [space.corpus, "--baseline", ROOT / "fixtures" / "baselines" / "reference"]


def whole_corpus(space: Workspace) -> Trial:
    gate = ["run", *corpus_arguments(space)]
    plain = space.conform("`run`, whole corpus", *gate)
    reports = ["--html", "all.html", "--json", "all.json", "--junit", "all.xml"]
    commands = [
        plain,
        space.conform("`run --html --json --junit`, whole corpus", *gate, *reports),
        space.conform("`report --html`, whole corpus", "report", "all.json", "--html", "all.html"),
        space.conform("`lint`, whole corpus", "lint", space.corpus, proof=r"\d+ cases"),
    ]
    return Trial(commands, [memory_limit(plain, 100)])


def audit(space: Workspace) -> Trial:
    arguments = corpus_arguments(space)
    command = space.conform("`audit`, whole corpus", "audit", *arguments, proof="survivors: 0")
    return Trial([command], [wall_limit(command, 30)])


def explore(space: Workspace) -> Trial:
    count = 3000
    arguments = ["explore", "--seed", "1", "--count", str(count)]
    command = space.conform(f"`explore`, {count:,} cases", *arguments, proof=f"{count} pass")
    goal = Goal(
        command.title, lambda runs: count / runs[command].wall_seconds, "at least", 500, "/s"
    )
    return Trial([command], [goal])


def small_inputs(space: Workspace) -> Trial:
    trace = space.write("small.json", inputs.agent_traces(10))
    served = f"'{space.binary}' adapter serve"
    reports = ["--html", "one.html", "--json", "one.json"]
    return Trial(
        [
            space.conform("`lint`, one fixture", "lint", SMALL_FIXTURE, proof="2 cases"),
            space.conform("`run --html --json`, one fixture", "run", SMALL_FIXTURE, *reports),
            space.conform("`report`, one fixture", "report", "one.json"),
            space.conform("`audit`, one fixture", "audit", SMALL_FIXTURE, proof="survivors: 0"),
            space.conform("`adapter check`", "adapter", "check", served, proof=r"protocol\."),
            space.conform("`check`, 10 spans", "check", trace),
            space.conform("`record`, 10 spans", "record", trace, proof="span_tree"),
        ]
    )


def many_fixtures(space: Workspace) -> Trial:
    passing = sorted(files_with(space.survey(space.corpus), {"pass"}))
    folder = inputs.write_copies(space.scratch / "many", passing, 10_000)
    reports = ["--html", "many.html", "--json", "many.json"]
    return Trial(
        [
            space.conform("`lint`, 10,000 fixtures", "lint", folder, proof=r"\d{5} cases"),
            space.conform("`run --html --json`, 10,000 fixtures", "run", folder, *reports),
            space.conform(
                "`report --junit`, 10,000 fixtures", "report", "many.json", "--junit", "x"
            ),
        ]
    )


def large_cases(space: Workspace) -> Trial:
    wide = space.write("wide.yaml", inputs.fan_out(10_000))
    deep = space.write("deep.yaml", inputs.nesting(200))
    return Trial(
        [
            space.conform("`lint`, a fan-out of 10,000", "lint", wide, proof="1 case"),
            space.conform("`run --html`, a fan-out of 10,000", "run", wide, "--html", "wide.html"),
            space.conform("`lint`, a tree 200 deep", "lint", deep, proof="1 case"),
            space.conform("`run --html`, a tree 200 deep", "run", deep, "--html", "deep.html"),
            space.conform("`audit`, a tree 200 deep", "audit", deep, proof="survivors: 0"),
        ]
    )


def many_spans(space: Workspace) -> Trial:
    tenth = space.write("tenth.json", inputs.agent_traces(10_000))
    whole = space.write("whole.json", inputs.agent_traces(100_000))
    jq = Command("`jq length`, 100,000 spans", ["jq", "length", whole], r"^1\n$")
    small = space.conform("`check`, 10,000 spans", "check", tenth)
    large = space.conform("`check`, 100,000 spans", "check", whole)
    record = space.conform("`record`, 100,000 spans", "record", whole, proof="span_tree")
    recorded = space.scratch / "recorded.yaml"
    recorded.write_text(run(record).output, encoding="utf-8")
    title = "`check --expect` with what `record` prints, 100,000 spans"
    expect = space.conform(title, "check", "--expect", recorded, whole)
    growth = "`check`, ten times the spans"
    goals = [
        Goal(f"{large.title}: speed against `jq length`", ratio(jq, large), "at least", 1, "x"),
        Goal(f"{growth}: time", ratio(large, small), "at most", 12, "x"),
        Goal(f"{growth}: memory", ratio(large, small, "peak_mebibytes"), "at most", 12, "x"),
    ]
    return Trial([jq, small, large, record, expect], goals)


def checked_shape(space: Workspace, shape: trace_files.Shape) -> Trial:
    """`check` of 50 MB, with and without the expectation that `record` prints for it."""
    file = space.scratch / f"{shape.write.__name__}.json"
    mebibytes = file.write_text(shape.text(50_000_000), encoding="utf-8") / 2**20
    recorded = file.with_suffix(".yaml")
    recorded.write_text(run(space.conform("`record`", "record", file, proof="expected")).output)
    jq = Command(f"`jq length`, {shape.title}", ["jq", "length", file], r"^\d+\n")
    plain = space.conform(f"`check`, {shape.title}", "check", file)
    expect = space.conform(f"`check --expect`, {shape.title}", "check", "--expect", recorded, file)

    def goals_of(command: Command) -> list[Goal]:
        def memory(runs: Runs) -> float:
            return runs[command].peak_mebibytes / mebibytes

        speed = ratio(jq, command, "cpu_seconds")
        return [
            Goal(f"{command.title}: CPU speed against `jq length`", speed, "at least", 2, "x"),
            Goal(f"{command.title}: memory against the file", memory, "at most", 2, "x"),
        ]

    return Trial([jq, plain, expect], goals_of(plain) + goals_of(expect))


def trace_formats(space: Workspace) -> Trial:
    trials = [checked_shape(space, shape) for shape in trace_files.SHAPES]
    return Trial(
        [command for trial in trials for command in trial.commands],
        [goal for trial in trials for goal in trial.goals],
    )


def many_siblings(space: Workspace) -> Trial:
    trace, expectation = inputs.siblings(10_000)
    files = [space.write("siblings.yaml", expectation), space.write("siblings.json", trace)]
    command = space.conform("`check --expect`, 10,000 siblings", "check", "--expect", *files)
    return Trial([command], [wall_limit(command, 1)])


TRIALS: dict[str, Callable[[Workspace], Trial]] = {
    "one": one_fixture,
    "common": common_corpus,
    "corpus": whole_corpus,
    "audit": audit,
    "explore": explore,
    "small": small_inputs,
    "many": many_fixtures,
    "large": large_cases,
    "spans": many_spans,
    "formats": trace_formats,
    "siblings": many_siblings,
}
