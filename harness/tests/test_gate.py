"""Verdicts, exit codes, selection, workers, shards and configuration."""

import json
import os
import pty
import subprocess
from pathlib import Path

import pytest
from conftest import Conform
from scripted_cases import FAN_OUT, ONE_SPAN, adapter, case, fixture


def starts(conform: Conform) -> int:
    return len((conform.folder / "starts").read_text().splitlines())


def requests(conform: Conform) -> list[str]:
    return (conform.folder / "requests").read_text().splitlines()


@pytest.mark.parametrize(
    ("written", "verdict", "code"),
    [
        (case(), "pass", 0),
        (case(value=2), "fail", 1),
        (case(misspelt=1), "error", 1),
        (case(**FAN_OUT), "unsupported", 1),
        (case("decline"), "unsupported", 1),
        (case(requires_capability={"declared": True}), "pass", 0),
        (case(requires_capability={"declared": False}), "skipped", 2),
        (case(requires_capability={"undeclared": True}), "skipped", 2),
        (case(requires_capability={"undeclared": False}), "pass", 0),
    ],
)
def test_the_verdict_decides_the_exit_code(
    conform: Conform, written: dict[str, object], verdict: str, code: int
) -> None:
    command = ["run", conform.write("s/f.yaml", fixture({"a": written}))]
    command += adapter("--capability", "declared")
    assert conform.verdicts(*command) == {"a": verdict}
    assert conform(*command).returncode == code


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "name at least one"),
        (["absent"], "absent"),
        (["empty"], "no case selected"),
        (["s", "empty"], "no case selected from empty"),
        (["s", "--adapter", ""], "--adapter: the value is empty"),
        (["s", "--rules", ""], "--rules: the value is empty"),
        (["s", "--filter", "nothing"], "no case selected"),
        (["s", "--filter", "("], "not an RE2 pattern"),
        (["s", "--shard", "0/2"], "not a shard"),
        (["s", "--shard", "3/2"], "not a shard"),
        (["s", "--jobs", "-1"], "--jobs"),
        (["s", "--timeout", "0"], "--timeout"),
        (["s", "--repeat", "0"], "--repeat"),
        (["s", "--rules", "strukture"], "no rule set or rule `strukture`"),
        (["s", "--fault", "typo"], "typo"),
        (["s", "--observer", "inline", "--adapter", "cat"], "do not go with --adapter"),
        (["s", "--update-baseline"], "--baseline FILE"),
        (["s", "--baseline", "absent.yaml"], "does not exist"),
        (["s", "--claims", "absent.yaml"], "absent.yaml"),
        (["s", "--junit", "s/f.yaml/r.xml"], "cannot write s/f.yaml/r.xml"),
        (["s", "--no-such-option"], "--no-such-option"),
    ],
)
def test_bad_usage_exits_with_2(conform: Conform, arguments: list[str], complaint: str) -> None:
    conform.write("s/f.yaml", fixture({"a": case()}))
    (conform.folder / "empty").mkdir()
    done = conform("run", *arguments)
    assert done.returncode == 2
    assert complaint in done.stderr


def test_the_adapter_sees_no_name_and_no_expectation(conform: Conform) -> None:
    written = case(expected={"final_state": {"text": "hidden-value"}})
    conform(
        "run",
        conform.write("hidden/hidden.yaml", fixture({"hidden": written})),
        *adapter(),
    )
    (request,) = requests(conform)
    assert "hidden" not in request


def test_a_filter_takes_ids_and_names_and_hides_no_unreadable_file(
    conform: Conform,
) -> None:
    conform.write("s/f.yaml", fixture({"one": case(), "done": case()}))
    conform.write("s/g.yaml", fixture({"two": case()}))
    assert list(conform.cases("run", "s", "--filter", "^one$")) == ["one"]
    assert list(conform.cases("run", "s", "--filter", r"s\.g/")) == ["two"]
    conform.write("s/h.yaml", "cases: [")
    assert conform.verdicts("run", "s", "--filter", "two") == {
        "two": "pass",
        "h": "error",
    }


def test_the_rerun_command_runs_just_that_case(conform: Conform) -> None:
    name = "it's (a) $case"
    conform.write("a suite/f.yaml", fixture({name: case(value=2), f"{name} too": case()}))
    rerun = conform.cases("run", "a suite", *adapter())[name]["rerun"]
    done = subprocess.run(
        ["sh", "-c", rerun],
        cwd=conform.folder,
        capture_output=True,
        text=True,
        check=False,
    )
    assert "scripted 1.2: 1 case" in done.stdout
    assert f"FAIL a suite.f/{name}\n" in done.stdout


def test_a_verdict_that_varies_is_flaky_and_fails(conform: Conform) -> None:
    file = conform.write("s/f.yaml", fixture({"varies": case("alternate"), "steady": case()}))
    cases = conform.cases("run", file, *adapter(), "--repeat", 5)
    assert (cases["varies"]["verdict"], cases["varies"]["flaky"]) == (
        "fail",
        "3 pass, 2 fail",
    )
    assert cases["varies"]["mismatches"]
    assert cases["steady"]["verdict"] == "pass"
    assert len(requests(conform)) == 10


def test_structure_rules_apply_unless_others_are_chosen(conform: Conform) -> None:
    file = conform.write("s/f.yaml", fixture({"a": case("export_orphan", expected=ONE_SPAN)}))

    def broken_rules(*options: str) -> list[str]:
        mismatches = conform.cases("run", file, *adapter(), *options)["a"].get("mismatches", [])
        return [each["path"] for each in mismatches if each["path"].startswith("rules/")]

    assert broken_rules() == ["rules/structure/missing_parent/only"]
    assert broken_rules("--rules", "none") == []


def test_a_users_claim_is_judged(conform: Conform) -> None:
    conform.write("mine.yaml", "value_is_even: {query: '.state.value % 2 == 0'}")
    claim = {"invariants": {"value_is_even": True}}
    cases = {"even": case(value=2, expected=claim), "odd": case(expected=claim)}
    file = conform.write("s/f.yaml", fixture(cases))
    assert conform.verdicts("run", file, "--claims", "mine.yaml") == {
        "even": "pass",
        "odd": "fail",
    }


def test_missing_features_are_ranked_by_what_they_unlock(conform: Conform) -> None:
    traced = case(expected=ONE_SPAN)
    cases = {
        "a": traced,
        "b": traced,
        "c": case(**FAN_OUT),
        "d": case(**FAN_OUT, expected=ONE_SPAN),
    }
    done = conform(
        "run",
        conform.write("s/f.yaml", fixture(cases)),
        *adapter("--features", "graph"),
    )
    rows = done.stdout.partition("Missing feature")[2].splitlines()[1:3]
    assert [row.split() for row in rows] == [["otel", "2", "3"], ["fan_out", "1", "2"]]


def test_evidence_keeps_twins_and_odd_names_apart(conform: Conform) -> None:
    for folder in ("x/s", "y/s"):
        conform.write(f"{folder}/f.yaml", fixture({"../a": case(), "..:a": case(value=2)}))
    conform("run", "x", "y", "--evidence", "kept")
    kept = [json.loads(file.read_text()) for file in conform.folder.glob("kept/*/*.json")]
    assert len({(each["file"], each["case"]) for each in kept}) == 4
    assert {each["actions"][0]["result"]["state"]["value"] for each in kept} == {1, 2}


def test_a_few_cases_start_one_adapter_and_jobs_is_the_limit(conform: Conform) -> None:
    conform(
        "run",
        conform.write("few/f.yaml", fixture({n: case() for n in "abc"})),
        *adapter(),
    )
    assert starts(conform) == 1
    (conform.folder / "starts").unlink()
    naps = conform.write("s/f.yaml", fixture({name: case("nap") for name in "abcdefgh"}))
    assert conform("run", naps, *adapter(), "--jobs", 3).returncode == 0
    assert starts(conform) == 3


@pytest.mark.parametrize(("sleep_ms", "worth_a_worker"), [(500, False), (600_000, True)])
def test_sleepers_start_first_and_long_ones_bring_more_workers(
    conform: Conform, sleep_ms: int, worth_a_worker: bool
) -> None:
    sleeper = case("nap", nodes={"only": {"update": {"value": 1}, "sleep_ms": sleep_ms}})
    file = conform.write("s/f.yaml", fixture({"a": case(), "b": sleeper, "c": sleeper}))
    # The greeting is held back until every case is loaded.
    assert conform("run", file, "--adapter", f"sleep 1; {adapter()[1]}").returncode == 0
    assert '"nap"' in requests(conform)[0]
    assert (starts(conform) > 1) == worth_a_worker


def run_shards(conform: Conform, count: int, *options: str) -> list[Path]:
    files = [conform.folder / f"shard-{index + 1}-of-{count}.json" for index in range(count)]
    for index, file in enumerate(files):
        conform("run", "s", "--shard", f"{index + 1}/{count}", "--json", file, *options)
    return files


def names_in(file: Path) -> set[str]:
    return {result["name"] for result in json.loads(file.read_text())["cases"]}


def test_shards_are_stable_and_merge_into_the_whole_run(conform: Conform) -> None:
    conform.write("s/f.yaml", fixture({f"c{n}": case(value=1 + (n == 7)) for n in range(30)}))
    shards = run_shards(conform, 3)
    before = [names_in(file) for file in shards]
    assert sum(map(len, before)) == 30
    assert all(before)
    assert conform.verdicts("report", *shards) == conform.verdicts("run", "s")
    assert conform("report", *shards).returncode == 1

    conform.write("s/a.yaml", fixture({"added": case()}))
    assert [names_in(file) - {"added"} for file in run_shards(conform, 3)] == before


def test_report_refuses_shards_that_are_not_one_whole_run(conform: Conform) -> None:
    conform.write("s/f.yaml", fixture({f"c{n}": case() for n in range(20)}))
    first, second = run_shards(conform, 2)
    assert conform("report", first, second).returncode == 0
    copy = conform.write("copy.json", first.read_text())
    conform("run", "s", "--shard", "2/2", "--filter", "c1", "--json", "filtered.json")
    conform.write("future.json", '{"format": 2}')
    conform.write("cut.json", first.read_text()[:-20])
    refusals: list[tuple[list[object], str]] = [
        ([first], "shard 2/2 of"),
        ([first, second, copy], "is repeated"),
        ([first, first], "is repeated"),
        ([first, run_shards(conform, 3)[1]], "not parts of one run"),
        ([first, "filtered.json"], "not parts of one run"),
        (["future.json"], "`format` is 2"),
        (["cut.json"], "is not what `--json` writes"),
        (["absent.json"], "cannot be read"),
    ]
    for files, complaint in refusals:
        done = conform("report", *files)
        assert (done.returncode, complaint in done.stderr) == (2, True), done.stderr


def test_the_command_line_wins_over_a_section_and_that_over_the_top(
    conform: Conform,
) -> None:
    conform.write("s/f.yaml", fixture({name: case() for name in ("top", "section", "line")}))
    top = f'adapter = {json.dumps(adapter()[1])}\nfilter = "top"\npaths = ["s"]\n'
    conform.write("conform.toml", top)
    assert list(conform.cases("run")) == ["top"]
    conform.write("conform.toml", top + '[run]\nfilter = "section"\njunit = "out/r.xml"\n')
    assert list(conform.cases("run")) == ["section"]
    assert list(conform.cases("run", "--filter", "line")) == ["line"]
    assert "scripted" in (conform.folder / "out/r.xml").read_text()


@pytest.mark.parametrize(
    "text",
    [
        "adapter = ''",
        "adapter = []",
        "adapter = 'one'\nadapter = 'two'",
        "paths = ['s'\nadapter = 'mine'",
        "[run]\nbaselin = 'b'",
        "[run]\njobs = 'many'",
        "[rnu]\njobs = 1",
    ],
)
def test_a_faulty_configuration_is_refused(conform: Conform, text: str) -> None:
    conform.write("conform.toml", text)
    done = conform("run", conform.write("s/f.yaml", fixture({"a": case()})))
    assert done.returncode == 2
    assert "conform.toml: " in done.stderr


def test_a_configuration_saved_on_windows_is_read(conform: Conform) -> None:
    conform.write("s/f.yaml", fixture({"a": case(), "b": case()}))
    conform.write("conform.toml", '\ufeff[run]\r\nfilter = "b"\r\n')
    assert list(conform.cases("run", "s")) == ["b"]


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_progress_and_colour(
    conform: Conform, no_color: str, coloured: bool
) -> None:
    file = conform.write("s/f.yaml", fixture({"a": case()}))
    piped = conform("run", file)
    assert "\x1b" not in piped.stdout + piped.stderr
    screen, terminal = pty.openpty()
    environment = conform.environment({"TERM": "xterm", "NO_COLOR": no_color})
    command = [str(conform.binary), "run", str(file)]
    subprocess.run(command, stdout=terminal, stderr=terminal, env=environment, check=True)
    shown = b""
    while b"The gate passes" not in shown:
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"[1/1] 0 failing" in shown
    assert (b"\x1b[32m" in shown) == coloured
