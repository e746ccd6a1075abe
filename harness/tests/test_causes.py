"""Failures are grouped by cause, and each says what a reader needs to mend it."""

import json
import re
import shlex
from pathlib import Path

import pytest
import yaml
from conftest import Conform
from otlp_traces import TOOL, json_line, span
from scripted_cases import FAN_OUT, adapter, case, fixture
from test_python_kit import ADAPTER, KIT, ONE_NODE


def with_status(status: str, **keys: object) -> dict[str, object]:
    """The reference engine's invocation has the status OK, unless its node raises."""
    root = {"name": "openarmature.invocation", "status": status}
    return case(expected={"span_tree": [root]}, **keys)


def causes(conform: Conform, file: str = "r.json") -> list[tuple[str, list[str]]]:
    run = json.loads((conform.folder / file).read_text())
    return [
        (cause["title"], [run["cases"][index]["name"] for index in cause["cases"]])
        for cause in run["causes"]
    ]


def test_every_report_groups_by_cause_and_a_case_is_under_each_of_its_own(conform: Conform) -> None:
    both = with_status("UNSET")
    both["expected"]["final_state"] = {"value": 9}
    cases = {"two": case(value=2), "both": both} | {n: with_status("UNSET") for n in "ab"}
    conform.write("s/f.yaml", fixture(cases))
    done = conform("run", "s", "--json", "r.json", "--markdown", "r.md", "--junit", "r.xml")
    title = 'status of openarmature.invocation: expected "UNSET", observed "OK"'
    assert causes(conform) == [
        (title, ["a", "both", "b"]),
        ("the state differs", ["two", "both"]),
    ]
    assert done.stdout.startswith(f"3 cases: {title}\nFAIL s.f/a\n")
    assert "  also: s.f/both, s.f/b\n" in done.stdout
    assert done.stdout.count("FAIL ") == 2
    assert f"| 3 | `{title}` |" in (conform.folder / "r.md").read_text()
    assert (conform.folder / "r.xml").read_text().count("3 cases have this cause") == 3
    # The results round the run's time, which may then be printed differently.
    untimed = re.compile(r" in [\d.]+ s")
    assert untimed.sub("", conform("report", "r.json").stdout) == untimed.sub("", done.stdout)


def test_a_long_run_fits_150_lines_with_failures_first(conform: Conform) -> None:
    cases = {f"needs_{n}": case(**FAN_OUT) for n in range(30)}
    cases |= {f"skips_{n}": case(requires_capability={"absent": True}) for n in range(30)}
    cases |= {f"same_{'long_' * 9}{n}": case(value=2) for n in range(300)}
    cases |= {f"own_{n}": case(**{f"misspelt_{n}": 1}) for n in range(100)}
    conform.write("s/f.yaml", fixture(cases))
    lines = conform("run", "s", *adapter("--features", "graph")).stdout.splitlines()
    assert lines[0] == "300 cases: the state differs"
    assert len(lines) <= 150
    assert any("30 unsupported" in line for line in lines)


def test_results_of_the_first_release_are_grouped_too(conform: Conform) -> None:
    conform.write(
        "s/f.yaml", fixture({n: with_status("UNSET") for n in "ab"} | {"c": case(value=2)})
    )
    conform("run", "s", "--json", "r.json")
    run = json.loads((conform.folder / "r.json").read_text())
    for result in run["cases"]:
        for mismatch in result["mismatches"]:
            del mismatch["kind"], mismatch["steps"]
    conform.write("old.json", json.dumps(run))
    conform("report", "old.json", "--json", "again.json")
    assert causes(conform, "again.json") == causes(conform)


def test_a_symptom_follows_its_cause(conform: Conform) -> None:
    common = {"traceId": "t", "type": "SPAN", "startTime": "2026-01-01T00:00:00Z"}
    ended = common | {"endTime": "2026-01-01T00:00:01Z", "parentObservationId": "lost"}
    observations = [ended | {"id": n, "name": f"orphan_{n}"} for n in "abc"]
    observations.append(common | {"id": "r", "name": "root"})
    conform.write("t.json", json.dumps({"id": "t", "name": "n", "observations": observations}))
    done = conform("check", "t.json", "--json", "r.json")
    assert done.stdout.index("never_ended/root") < done.stdout.index("missing_parent")
    assert done.stdout.count("missing_parent") == 1
    assert "lost" in done.stdout
    assert [title for title, _ in causes(conform)] == ["rules/timing/never_ended: no end"]


@pytest.mark.parametrize("holds_somewhere", [False, True])
def test_an_engine_wide_fault_gets_one_baseline_entry_if_that_excuses_nothing_else(
    conform: Conform, holds_somewhere: bool
) -> None:
    for n in range(5):
        conform.write(f"s/f{n}.yaml", json.dumps(with_status("ERROR")))
    conform.write("s/value.yaml", json.dumps(case(value=2)))
    if holds_somewhere:
        raising = with_status("ERROR", nodes={"only": {"raises": "no"}})
        raising["expected_error"] = {"category": "node_exception"}
        conform.write("s/raising.yaml", json.dumps(raising))
    assert conform("run", "s", "--baseline", "b.yaml", "--update-baseline").returncode == 0
    entries = yaml.safe_load((conform.folder / "b.yaml").read_text())["entries"]
    assert len(entries) == (6 if holds_somewhere else 2)
    wide = {"path": "span_tree/openarmature.invocation/status", "expected": "ERROR"}
    assert entries[0].get("every_case") == (
        None if holds_somewhere else [wide | {"observed": "OK"}]
    )
    conform.write("s/new.yaml", json.dumps(with_status("UNSET")))
    assert conform("run", "s", "--baseline", "b.yaml").returncode == 1


def test_a_failure_points_to_its_companion_and_sections(conform: Conform) -> None:
    conform.write("sessions/a.yaml", json.dumps(case(value=2)))
    listed = "**Spec sections exercised:**\n\n- §5.10\n- graph-engine §3 and §6.1\n- §5.9"
    conform.write("sessions/a.md", f"Unlike §1.\n\n{listed}\n\n**What passes:** §2")
    own = fixture({"head": case(), "own": case(description="See §7.")}).replace("\\u00a7", "§")
    conform.write("sessions/b.yaml", "# Of graph-engine\n# §3.\n" + own)
    done = conform("run", "sessions", "--by-section")
    cited = "sessions §5.10, graph-engine §3, §6.1, sessions §5.9"
    assert f"  see: sessions/a.md; {cited}\n" in done.stdout
    assert [line.split() for line in done.stdout.splitlines()[1:6]] == [
        ["graph-engine", "§3", "1", "1"],
        ["graph-engine", "§6.1", "1"],
        ["sessions", "§5.9", "1"],
        ["sessions", "§5.10", "1"],
        ["sessions", "§7", "1"],
    ]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ('spans[] | .status == "OK" and parent == null', "openarmature.invocation/only: `parent`"),
        (".outcome != null and (.spans | length == 7)", "`.spans | length` is 2"),
        ('.state | has("a | b")', '`.state` is {"act":"behave"'),
        (
            'classified_as("lost"; "other")',
            '`any(.error | recurse(.cause | values); .category == "l',
        ),
        ("records_exception", "`any(.events[]; .name == "),
    ],
)
def test_a_failed_claim_shows_what_its_query_found(
    conform: Conform, query: str, found: str
) -> None:
    conform.write("c.yaml", json.dumps({"it_is_so": {"query": query, "attach": ["otel"]}}))
    conform.write("s/f.yaml", json.dumps(case(expected={"invariants": {"it_is_so": True}})))
    done = conform("run", "s", "--claims", "c.yaml")
    assert f"    found: {found}" in done.stdout
    assert done.stdout.count("found:") == (2 if query.startswith("classified_as") else 1)


def test_spans_of_one_name_are_told_apart_by_ancestors_and_tool(conform: Conform) -> None:
    spans = [span(1, None, "run"), span(2, 1, "left"), span(3, 1, "right")]
    spans += [span(4, 2, "step"), span(5, 3, "step"), span(6, 5, "call", values=TOOL)]
    conform.write("t.jsonl", json_line(spans))
    sides = [
        {"name": "left", "children": [{"name": "step", "children": [{"name": "call"}]}]},
        {"name": "right", "children": [{"name": "step", "children": []}]},
    ]
    tree = [{"name": "run", "children": sides}]
    conform.write("e.yaml", json.dumps({"expected": {"span_tree": tree}}))
    assert (
        "the span call [search] is under run/right/step, where it was expected under run/left/step"
        in conform("check", "t.jsonl", "--expect", "e.yaml", "--rules", "none").stdout
    )


def test_an_engines_exception_comes_with_its_stack_which_is_never_pinned(conform: Conform) -> None:
    conform.write("s/f.yaml", ONE_NODE)
    run = ("run", "s", "--adapter", shlex.join(ADAPTER))
    env = {"PYTHONPATH": str(Path(KIT) / "src"), "ENGINE": "\n\nstate.missing"}
    done = conform(*run, env=env)
    assert 'File "<string>", line 3, in <module>\n  │ AttributeError: ' in done.stdout
    assert conform(*run, "--baseline", "b.yaml", "--update-baseline", env=env).returncode == 0
    moved = env | {"ENGINE": "state.missing"}
    assert conform(*run, "--baseline", "b.yaml", env=moved).returncode == 0
