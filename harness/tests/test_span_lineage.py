"""Span parents under both observer architectures, and the two faults that fixtures must catch."""

import json
import shlex
import sys
from pathlib import Path

import pytest
from conftest import Conform

OBSERVERS = ["queue", "inline"]


def engine(conform: Conform, observer: str, *options: str) -> str:
    return shlex.join([str(conform.binary), "adapter", "serve", "--observer", observer, *options])


@pytest.fixture
def own(repository: Path) -> Path:
    return repository / "fixtures" / "observability"


def upstream(shared: Path, suite: str, number: str) -> Path:
    (file,) = (shared / "corpus/openarmature/spec" / suite / "conformance").glob(f"{number}-*.yaml")
    return file


@pytest.mark.parametrize("observer", OBSERVERS)
def test_own_fixtures_pass(conform: Conform, own: Path, observer: str) -> None:
    run = conform("run", own, "--adapter", engine(conform, observer))
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize("observer", OBSERVERS)
def test_upstream_lineage_fixtures_pass_with_every_invariant_a_query(
    conform: Conform, shared: Path, observer: str
) -> None:
    files = [upstream(shared, "observability", n) for n in ["132", "133", "134", "152", "153"]]
    files.append(upstream(shared, "graph-engine", "039"))
    cases = conform.cases("run", *files, "--adapter", engine(conform, observer))
    assert len(cases) == 7
    for name, case in cases.items():
        assert case["verdict"] == "pass", name
        assert case["claims"]["queried"] >= 4, name
        assert case["claims"]["implied"] == case["claims"]["unobservable"] == 0, name


@pytest.mark.parametrize(
    ("observer", "yields", "verdict"),
    [
        ("inline", False, "pass"),
        ("inline", True, "fail"),
        ("queue", False, "fail"),
        ("queue", True, "fail"),
    ],
)
def test_only_the_yield_exposes_drain_time_parents_in_an_inline_observer(
    conform: Conform, own: Path, observer: str, yields: bool, verdict: str
) -> None:
    written = (own / "152.yaml").read_text(encoding="utf-8")
    assert "yield_after_call: true" in written
    file = conform.write(
        "152.yaml",
        written.replace("yield_after_call: true", f"yield_after_call: {json.dumps(yields)}"),
    )
    faulty = engine(conform, observer, "--fault", "drain-time-parent")
    assert conform.verdicts("run", file, "--adapter", faulty) == {
        "orphan_span_is_under_its_branch": verdict,
        "orphan_generation_is_under_its_branch": verdict,
    }


@pytest.mark.parametrize("observer", OBSERVERS)
@pytest.mark.parametrize(
    ("fault", "failing"),
    [("drain-time-parent", ["133", "134", "153"]), ("scalar-span-key", ["132", "134"])],
)
def test_each_fault_fails_the_fixtures_of_its_proposal(
    conform: Conform, own: Path, observer: str, fault: str, failing: list[str]
) -> None:
    files = [own / f"{stem}.yaml" for stem in failing]
    faulty = engine(conform, observer, "--fault", fault)
    assert set(conform.verdicts("run", *files, "--adapter", faulty).values()) == {"fail"}


@pytest.mark.parametrize(
    ("fault", "stem"), [("drain-time-parent", "132"), ("scalar-span-key", "152")]
)
def test_each_fault_leaves_the_other_rule_intact(
    conform: Conform, own: Path, fault: str, stem: str
) -> None:
    faulty = engine(conform, "queue", "--fault", fault)
    verdicts = conform.verdicts("run", own / f"{stem}.yaml", "--adapter", faulty)
    assert set(verdicts.values()) == {"pass"}


@pytest.mark.parametrize("observer", OBSERVERS)
def test_scalar_keys_fail_upstream_nested_fan_outs(
    conform: Conform, shared: Path, observer: str
) -> None:
    faulty = engine(conform, observer, "--fault", "scalar-span-key")
    verdicts = conform.verdicts(
        "run", upstream(shared, "observability", "132"), "--adapter", faulty
    )
    assert list(verdicts.values()) == ["fail"]


def test_a_misplaced_span_is_reported_on_one_screen(conform: Conform, own: Path) -> None:
    faulty = engine(conform, "queue", "--fault", "drain-time-parent")
    report = conform("run", own / "152.yaml", "--filter", "orphan_span", "--adapter", faulty).stdout
    lines = report.splitlines()
    assert len(lines) <= 40, report
    assert any(
        "openarmature.llm.complete" in line
        and "under openarmature.invocation" in line.replace("`", "")
        and "branch_a" in line
        for line in lines
    ), report
    fixture = (own / "152.yaml").read_text(encoding="utf-8").splitlines()
    entry = next(n for n, line in enumerate(fixture, 1) if "openarmature.llm.complete" in line)
    assert f"152.yaml:{entry}" in report
    assert any("conform run" in line and "drain-time-parent" in line for line in lines), report


def swapped_mismatches(conform: Conform, file: Path, first: str, second: str) -> list[str]:
    """The paths that fail when the spans of two responses have changed places."""
    script = Path(__file__).with_name("swapping_adapter.py")
    adapter = shlex.join([sys.executable, str(script), str(conform.binary), first, second])
    cases = conform.cases("run", file, "--adapter", adapter).values()
    assert {case["verdict"] for case in cases} <= {"pass", "fail"}
    return [mismatch["path"] for case in cases for mismatch in case.get("mismatches", [])]


@pytest.mark.parametrize(
    ("stem", "first", "second"),
    [
        ("132", "reply-1", "reply-3"),
        ("133", "reply-1", "reply-2"),
        ("152", "reply-a", "reply-b"),
        ("153", "reply-1", "reply-2"),
    ],
)
def test_swapping_two_calls_fails_own_fixtures(
    conform: Conform, own: Path, stem: str, first: str, second: str
) -> None:
    assert swapped_mismatches(conform, own / f"{stem}.yaml", first, first) == []
    assert swapped_mismatches(conform, own / f"{stem}.yaml", first, second) != []


@pytest.mark.parametrize(
    ("number", "first", "second", "claim"),
    [
        (
            "132",
            "cc-132-1",
            "cc-132-3",
            "llm_span_parents_under_own_lineage_calling_node",
        ),
        (
            "133",
            "cc-133-1",
            "cc-133-2",
            "orphan_llm_span_not_under_coincidentally_indexed_sibling",
        ),
        (
            "152",
            "cc-152-a",
            "cc-152-b",
            "orphan_llm_span_routed_to_correct_branch_by_name",
        ),
    ],
)
def test_swapping_two_calls_fails_the_upstream_routing_claim(
    conform: Conform, shared: Path, number: str, first: str, second: str, claim: str
) -> None:
    paths = swapped_mismatches(conform, upstream(shared, "observability", number), first, second)
    assert any(path.endswith(claim) for path in paths), paths
    assert not any("span_tree" in path for path in paths), "the tree alone cannot see a swap"
