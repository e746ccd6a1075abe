"""The trials that run only when they are named: other commands, and inputs of extreme size."""

from collections.abc import Callable
from pathlib import Path

from benchmark import inputs
from benchmark.timing import Command, run
from benchmark.workspace import (
    ROOT,
    SMALL_FIXTURE,
    Goal,
    Trial,
    Workspace,
    files_with,
    memory_limit,
    ratio,
    wall_limit,
)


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


def many_siblings(space: Workspace) -> Trial:
    trace, expectation = inputs.siblings(10_000)
    files = [space.write("siblings.yaml", expectation), space.write("siblings.json", trace)]
    command = space.conform("`check --expect`, 10,000 siblings", "check", "--expect", *files)
    return Trial([command], [wall_limit(command, 1)])


FURTHER_TRIALS: dict[str, Callable[[Workspace], Trial]] = {
    "corpus": whole_corpus,
    "audit": audit,
    "explore": explore,
    "small": small_inputs,
    "many": many_fixtures,
    "large": large_cases,
    "spans": many_spans,
    "siblings": many_siblings,
}
