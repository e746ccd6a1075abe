"""A report never costs a file, and a run that judged nothing never looks like a pass."""

import json
import os
import resource
import subprocess
from xml.etree import ElementTree

import pytest
from conftest import Conform
from otlp_traces import agent_run, json_line
from scripted_cases import adapter, case, fixture

OPTIONS = ["--junit", "--json", "--markdown", "--html"]
ALL_REPORTS = [word for option in OPTIONS for word in (option, f"out/r.{option[2:]}")]
# How each report of conform 0.1.0 begins.
RELEASED = {
    "--junit": '<?xml version="1.0"?>\n<testsuites name="conform: e 1" tests="1"',
    "--json": '{"format":1,"conform":"0.1.0","engine":',
    "--markdown": "## ❌ conform: `e 1`\n",
    "--html": '<!doctype html>\n<html lang="en">\n<head>\n<title>conform report</title>\n',
}


@pytest.fixture(autouse=True)
def inputs(conform: Conform) -> None:
    conform.write("s/f.yaml", fixture({name: case() for name in "abcdef"}))
    conform.write("t.json", json_line(agent_run()))


@pytest.mark.parametrize("option", OPTIONS)
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("app.py", "print(1)\n"),
        ("package.json", '{"format": 1, "name": "app"}'),
        ("pytest.xml", '<?xml version="1.0"?>\n<testsuites name="pytest"/>'),
        ("README.md", "## conform: how we use it\n"),
        ("index.html", "<!doctype html><title>Shop</title>"),
    ],
)
def test_no_report_replaces_another_file(
    conform: Conform, option: str, name: str, text: str
) -> None:
    file = conform.write(name, text)
    for command in (["run", "s"], ["check", "t.json"], ["explore"]):
        done = conform(*command, option, name)
        assert (done.returncode, f"{option} would overwrite {name}" in done.stderr) == (2, True)
        assert file.read_text() == text


@pytest.mark.parametrize("name", ["s.f/a.json", "requests.jsonl", "replies.jsonl"])
def test_evidence_replaces_no_other_file(conform: Conform, name: str) -> None:
    file = conform.write(f"kept/{name}", '{"case": "mine"}')
    serving = ["--serve", "--filter", "^a$"] if name.endswith("jsonl") else []
    done = conform("run", "s", "--evidence", "kept", *serving)
    assert (done.returncode, file.read_text()) == (2, '{"case": "mine"}')
    assert f"--evidence would overwrite kept/{name}" in done.stderr


def test_evidence_replaces_that_of_an_earlier_run(conform: Conform) -> None:
    assert [conform("run", "s", "--evidence", "kept").returncode for _ in range(2)] == [0, 0]


def test_a_file_that_appears_during_the_run_is_kept(conform: Conform) -> None:
    assert conform("check", "--json", "made", "--", "sh", "-c", "echo mine >made").returncode == 2
    assert (conform.folder / "made").read_text() == "mine\n"


@pytest.mark.parametrize("option", OPTIONS)
def test_an_earlier_report_or_an_empty_file_is_replaced(conform: Conform, option: str) -> None:
    for text in ("", RELEASED[option], RELEASED[option].replace("\n", "\r\n")):
        file = conform.write("report", text)
        for _ in range(2):
            assert conform("check", "t.json", option, file).returncode == 0
            assert "traces of shop" in file.read_text()


def test_a_report_is_replaced_and_not_rewritten_in_place(conform: Conform) -> None:
    report = conform.write("out/r.json", RELEASED["--json"])
    report.chmod(0o600)
    with report.open() as reader:
        conform("run", "s", "--json", report)
        assert reader.read() == RELEASED["--json"]
    assert json.loads(report.read_text())["passed"]
    assert report.stat().st_mode & 0o777 == 0o600
    assert list(report.parent.iterdir()) == [report]


def test_two_reports_cannot_share_a_file(conform: Conform) -> None:
    done = conform("run", "s", "--junit", "report", "--html", "./report")
    assert (done.returncode, "as another report does" in done.stderr) == (2, True)


@pytest.mark.parametrize("option", ["--html", "--json"])
def test_results_that_are_taken_for_a_reports_name_are_kept(conform: Conform, option: str) -> None:
    for index in (1, 2):
        conform("run", "s", "--shard", f"{index}/2", "--json", f"{index}.json")
    assert conform("report", option, "1.json", "2.json").returncode == 2
    assert conform("report", option, "1.json").returncode == 2
    assert conform("report", "1.json", "2.json", "--json", "all.json").returncode == 0
    assert conform("report", "all.json", "--json", "all.json").returncode == 0


def test_streams_and_the_job_summary_are_added_to(conform: Conform) -> None:
    summary = conform.write("summary", "Built in 3 s.\n")
    arguments = ["run", "s", "--markdown", summary, "--junit", "/dev/stdout"]
    done = conform(*arguments, env={"GITHUB_STEP_SUMMARY": str(summary)})
    assert (done.returncode, "<testsuites" in done.stdout) == (0, True)
    assert summary.read_text().startswith("Built in 3 s.\n## ✅ conform")


@pytest.mark.parametrize(
    "command",
    [
        ["run", "s", "--adapter", "false"],
        ["run", "s", "--adapter", ""],
        ["run", "s", "--filter", "no such case"],
        ["run", "s", "--no-such-option"],
        ["run", "s", "--config", "absent.toml"],
        ["check", "absent.json"],
        ["explore", "--count", "0"],
        ["report", "absent.json"],
    ],
    ids=" ".join,
)
def test_a_run_that_judged_nothing_leaves_no_old_report(
    conform: Conform, command: list[str]
) -> None:
    assert conform("check", "t.json", *ALL_REPORTS).returncode == 0
    assert conform(*command, *ALL_REPORTS).returncode == 2
    assert list((conform.folder / "out").iterdir()) == []


def test_a_run_that_is_killed_leaves_no_old_report(conform: Conform) -> None:
    conform("run", "s", "--json", "r.json")
    assert conform("run", "s", "--json", "r.json", "--adapter", "kill -9 $PPID").returncode == -9
    assert conform("report", "r.json").returncode == 2


def test_a_run_of_skipped_cases_judged_nothing(conform: Conform) -> None:
    conform.write("k/f.yaml", fixture({"a": case(requires_capability={"absent": True})}))
    done = conform("run", "k", "--json", "r.json", "--junit", "r.xml")
    assert (done.returncode, "every one was skipped" in done.stdout) == (2, True)
    assert not json.loads((conform.folder / "r.json").read_text())["passed"]
    assert ElementTree.parse(conform.folder / "r.xml").getroot().get("errors") == "1"
    assert [conform(*more).returncode for more in (["report", "r.json"], ["audit", "k"])] == [2, 2]
    assert conform("run", "k", "s").returncode == 0


def test_an_unwritable_baseline_does_not_cost_the_reports(conform: Conform) -> None:
    conform.write("s/g.yaml", fixture({"wrong": case(value=2)}))
    done = conform("run", "s", "--baseline", "t.json/b.yaml", "--update-baseline", "--json", "r")
    assert (done.returncode, "cannot write t.json/b.yaml" in done.stderr) == (2, True)
    assert json.loads((conform.folder / "r").read_text())["counts"]["fail"] == 1


@pytest.mark.parametrize(
    ("options", "code"),
    [
        (["--rules", "none"], 2),
        (["--fault", "scalar-span-key"], 2),
        (["--observer", "inline"], 2),
        (["--repeat", "2"], 2),
        (["--rules", "structure", "--jobs", "1", "--timeout", "99"], 0),
    ],
)
def test_shards_need_the_same_options(conform: Conform, options: list[str], code: int) -> None:
    conform("run", "s", "--shard", "1/2", "--json", "1.json")
    conform("run", "s", "--shard", "2/2", "--json", "2.json", *options)
    done = conform("report", "1.json", "2.json")
    assert (done.returncode, options[0] in done.stderr) == (code, code == 2)


def test_shards_may_run_in_different_checkouts(conform: Conform) -> None:
    for index in (1, 2):
        there = Conform(conform.binary, conform.folder / f"runner{index}")
        script = there.write("adapter.sh", adapter()[1])
        shard = ["--shard", f"{index}/2", "--json", f"../{index}.json"]
        there("run", "../s", "--adapter", f"sh {script}", *shard)
    assert conform("report", "1.json", "2.json").returncode == 0


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
@pytest.mark.parametrize(
    "command", ["run s", "check t.json", "record t.json", "lint s --plan", "--help"]
)
def test_a_failed_write_to_standard_output_is_no_success(
    conform: Conform, command: str, redirection: str
) -> None:
    line = ["sh", "-c", f'"$0" {command} {redirection}', conform.binary]
    done = subprocess.run(line, cwd=conform.folder, capture_output=True, text=True, check=False)
    assert (done.returncode, "cannot write to standard output" in done.stderr) == (2, True)


@pytest.mark.optimised
def test_out_of_memory_says_what_to_do(conform: Conform) -> None:
    os.truncate(conform.folder / "t.json", 2**30)
    done = subprocess.run(
        [conform.binary, "check", "-"],
        stdin=(conform.folder / "t.json").open("rb"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**27, 2**27)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, "out of memory; give conform more" in done.stderr) == (2, True)


@pytest.mark.parametrize("broken", ["jobs = \n", 'paths = ["s",\n', 'filter = "a\n', "[run\n"])
def test_a_broken_configuration_leaves_no_old_report(conform: Conform, broken: str) -> None:
    conform.write("conform.toml", '[run]\njunit = "r.xml"\n')
    assert conform("run", "s").returncode == 0
    conform.write("conform.toml", f'[run]\n{broken}junit = "r.xml"\n')
    assert conform("run", "s").returncode == 2
    assert not (conform.folder / "r.xml").exists()


@pytest.mark.parametrize(("feature", "code"), [("sessions", 0), ("otel", 2)])
def test_shards_need_the_same_baseline(conform: Conform, feature: str, code: int) -> None:
    for index, name in enumerate(["sessions", feature], 1):
        file = conform.write(
            f"{index}.yaml", f"format: 1\nentries: [{{feature: {name}, reason: r}}]\n"
        )
        conform("run", "s", "--shard", f"{index}/2", "--json", f"{index}.json", "--baseline", file)
    done = conform("report", "1.json", "2.json")
    assert ("--baseline" in done.stderr, done.returncode == 2) == (code == 2, code == 2)
