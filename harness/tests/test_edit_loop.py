"""The options that choose a few cases to run, and those that show what one did."""

import json
import shutil
import subprocess

import pytest
import yaml
from conftest import Conform
from otlp_traces import TRACE, chat, json_line, span
from scripted_cases import adapter, case, fixture


def test_list_names_the_selected_cases_and_touches_nothing(conform: Conform) -> None:
    conform.write("s/f.yaml", fixture({"one": case(), "two": case(), "three": case()}))
    conform("run", "s", "--json", "r.json")
    done = conform("run", "s", "--list", "--filter", "^t", "--adapter", "false", "--json", "r.json")
    assert (done.returncode, done.stdout) == (0, "s.f/two\ns.f/three\n")
    assert (conform.folder / "r.json").read_text()


def test_fail_fast_starts_no_case_after_a_failure(conform: Conform) -> None:
    conform.write("s/f.yaml", fixture({f"c{n}": case(value=1 + (n == 1)) for n in range(20)}))
    run = ("run", "s", "--fail-fast", "--jobs", 1)
    assert conform.verdicts(*run) == {"c0": "pass", "c1": "fail"}
    assert conform(*run).returncode == 1
    assert conform(*run, "--filter", "c1.").returncode == 0


def test_last_failed_reruns_what_failed_until_it_passes(conform: Conform) -> None:
    conform.write("s/f.yaml", fixture({"a": case(), "b": case(value=2), "c": case(value=2)}))
    conform("run", "s")
    conform("run", "s", "--filter", "^a$")
    assert conform("run", "s", "--last-failed", *adapter()).returncode == 2, "another adapter"
    conform.write("s/f.yaml", fixture({"a": case(), "b": case(), "c": case(value=2)}))
    assert conform.verdicts("run", "s", "--last-failed") == {"b": "pass", "c": "fail"}
    conform.write("s/f.yaml", fixture({"c": case()}))
    assert conform.verdicts("run", "s", "--last-failed") == {"c": "pass"}
    done = conform("run", "s", "--last-failed")
    assert (done.returncode, "none of these failed" in done.stderr) == (2, True)
    assert conform("run", "s", env={"XDG_CACHE_HOME": "/dev/null/x"}).returncode == 0


def test_the_rerun_line_of_a_served_case_serves_it_again(conform: Conform) -> None:
    conform.write("s/f.yaml", json.dumps(case(value=2)))
    with subprocess.Popen(
        [conform.binary, "run", "s", "--serve", "--evidence", "debug"],
        cwd=conform.folder,
        env=conform.environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as serving:
        assert "plan is written" in serving.stderr.readline()
        requests = (conform.folder / "debug/requests.jsonl").read_text()
        conform.write("debug/replies.jsonl", conform("adapter", "serve", stdin=requests).stdout)
        assert " run s/f.yaml --serve --evidence debug\n" in serving.communicate(timeout=60)[0]


def test_bundled_adds_the_fixtures_of_a_checkout_or_an_installation(conform: Conform) -> None:
    conform.write("s/f.yaml", json.dumps(case()))
    listed = conform("run", "s", "--bundled", "--list", "--filter", r"^s\.|\.152/").stdout
    assert "s.f/f\n" in listed
    assert "observability.152/" in listed
    copy = conform.write("prefix/bin/conform", "")
    shutil.copy(conform.binary, copy)
    installed = Conform(copy, conform.folder)
    done = installed("run", "--bundled", "--list")
    assert (done.returncode, "prefix/share/conform" in done.stderr) == (2, True)
    conform.write("prefix/share/conform/schema/vocabulary/README.md", "")
    conform.write("prefix/share/conform/fixtures/own/g.yaml", json.dumps(case()))
    assert installed("run", "--bundled", "--list").stdout == "own.g/g\n"


def test_show_prints_the_tree_and_attributes_on_request(conform: Conform) -> None:
    key = "sk-proj-" + "a1B2" * 12
    values = {"input.value": "my diary", "note": f"sent {key}", "x.headers.authorization": "abc"}
    spans = [span(1, None, "run", end=1500), chat(2, 1, values, status={"code": 2})]
    conform.write("t.jsonl", json_line([*spans, span(3, 1, "last\x1b", start=50)]))
    assert conform("show", "t.jsonl").stdout.splitlines() == [
        f"Trace {TRACE}",
        "run  1.50 s  UNSET",
        "├─ chat small  30.00 ms  ERROR  small, 12 tokens in",
        "└─ last\\u001b  50.00 ms  UNSET",
    ]
    plain, whole = (
        conform("show", "t.jsonl", how).stdout for how in ("--attributes", "--payloads")
    )
    assert "gen_ai.request.temperature: 1.0\n" in plain
    assert "input.value: [payload left out]\n" in plain
    assert "note: [payload left out]\n" in plain
    assert 'gen_ai.request.model: "small"\n' in plain
    assert 'input.value: "my diary"\n' in whole
    assert 'note: "sent [hidden]"\n' in whole
    assert "authorization: [hidden]\n" in whole
    assert conform("show", stdin=json_line([])).returncode == 2


def unfinished(**keys: object) -> dict[str, object]:
    return {key: value for key, value in case(**keys).items() if key != "expected"}


def test_show_runs_a_fixture_that_expects_nothing_yet(conform: Conform) -> None:
    conform.write("s/f.yaml", fixture({"a": unfinished(), "b": case()}))
    lines = conform("show", "s/f.yaml").stdout.splitlines()
    assert [line.split()[0] for line in lines] == [
        *("s.f/a", "Trace", "openarmature.invocation", "└─"),
        *("s.f/b", "Nothing"),
    ]
    done = conform("show", "s/f.yaml", *adapter("--features", "llm.openai"))
    assert (done.returncode, "does not declare graph" in done.stderr) == (2, True)


@pytest.mark.parametrize("keys", [{}, {"nodes": {"only": {"raises": "no"}}}])
def test_what_record_prints_for_a_fixture_completes_it(conform: Conform, keys: dict) -> None:
    conform.write("s/f.yaml", yaml.safe_dump(unfinished(**keys)))
    recorded = conform("record", "s/f.yaml").stdout
    assert "span_tree" in yaml.safe_load(recorded)["expected"]
    conform.write("s/f.yaml", yaml.safe_dump(unfinished(**keys)) + recorded)
    assert conform.verdicts("run", "s") == {"f": "pass"}
    conform.write("s/f.yaml", yaml.safe_dump(unfinished(value=2)) + recorded)
    assert conform.verdicts("run", "s") == {"f": "fail"}


def test_record_gives_each_call_of_a_case_its_own_block(conform: Conform) -> None:
    calls = [{"name": "first", "initial_state": {}}, {"name": "second", "initial_state": {}}]
    conform.write("s/f.yaml", json.dumps(unfinished(invocations=calls)))
    done = conform("record", "s/f.yaml")
    assert done.returncode == 0, done.stderr
    blocks = yaml.safe_load(done.stdout)["invocations"]
    assert all(len(block["expected"]["span_tree"]) == 1 for block in blocks)
    calls = [call | block for call, block in zip(calls, blocks, strict=True)]
    for value, verdict in ({}, "pass"), ({"value": 2}, "fail"):
        conform.write("s/f.yaml", json.dumps(unfinished(invocations=calls, **value)))
        assert conform.verdicts("run", "s") == {"f": verdict}
