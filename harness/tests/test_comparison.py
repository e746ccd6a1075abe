"""`conform report --diff`, and labels."""

import json

from conftest import Conform
from scripted_cases import case, fixture


def store(conform: Conform, name: str, cases: dict[str, dict], *options: str) -> None:
    conform.write("s/f.yaml", fixture(cases))
    conform("run", "s", "--json", f"{name}.json", *options)


def rows(text: str) -> list[list[str]]:
    return [line.split(None, 3) for line in text.splitlines() if line.startswith("s.f/")]


def test_each_change_is_listed_and_only_a_regression_fails(conform: Conform) -> None:
    bad, dash = case(value=2), "\N{EN DASH}"
    same = {"good": case(), "bad": bad}
    store(
        conform, "old", same | {"broke": case(), "mended": bad, "gone": case()}, "--label", "main"
    )
    same["good"] = case(description="Prose is no change.")
    store(conform, "new", same | {"broke": bad, "mended": case(), "fresh": bad})
    done = conform("report", "--diff", "old.json", "new.json", "--markdown", "r.md")
    assert done.returncode == 1
    assert rows(done.stdout) == [
        ["s.f/broke", "pass", "fail", "regressed (its text changed)"],
        ["s.f/mended", "fail", "pass", "fixed (its text changed)"],
        ["s.f/fresh", dash, "fail", "added"],
        ["s.f/gone", "pass", dash, "removed"],
    ]
    assert done.stdout.startswith("FAIL s.f/broke\n")
    summary = done.stdout.splitlines()[-1]
    assert summary.startswith("From main (conform-reference ")
    assert summary.endswith(": 1 regressed, 1 fixed, 1 added, 1 removed.")
    assert summary in (conform.folder / "r.md").read_text()
    assert rows(conform("report", "old.json", "new.json").stdout)[:4] == rows(done.stdout)

    store(conform, "better", same | {"broke": case(), "mended": case(), "fresh": bad})
    done = conform("report", "--diff", "old.json", "better.json", "--label", "a", "--label", "b")
    assert done.returncode == 0
    assert "From a (" in done.stdout


def test_a_known_failure_that_fails_anew_regresses_and_a_stale_one_is_fixed(
    conform: Conform,
) -> None:
    baseline = ("--baseline", "b.yaml")
    store(conform, "old", {"a": case(value=2), "b": case(value=2)}, *baseline, "--update-baseline")
    store(conform, "new", {"a": case(value=3), "b": case()}, *baseline)
    done = conform("report", "--diff", "old.json", "new.json")
    assert done.stdout.endswith(": 1 regressed, 1 fixed.\n")


def test_runs_that_cannot_show_a_regression_are_refused(conform: Conform) -> None:
    store(conform, "old", {"a": case(), "b": case()})
    store(conform, "other", {"c": case()})
    run = json.loads((conform.folder / "old.json").read_text())
    conform.write("cut.json", json.dumps(run | {"interrupted": True, "cases": run["cases"][:1]}))
    for files in (["old.json"], ["old.json", "other.json"], ["old.json", "cut.json"]):
        done = conform("report", "--diff", *files)
        assert (done.returncode, "--diff" in done.stderr) == (2, True)
    assert conform("report", "old.json", "other.json", "--label", "one").returncode == 2
