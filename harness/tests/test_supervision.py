"""A bad adapter costs the case in hand, and nothing else."""

import json
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import pytest
from conftest import Conform
from scripted_cases import ONE_SPAN, adapter, case, fixture


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(process: str) -> bool:
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def lines_of(file: Path) -> list[str]:
    return file.read_text().splitlines() if file.exists() else []


def assert_nothing_outlives(conform: Conform) -> None:
    processes = lines_of(conform.folder / "starts") + lines_of(conform.folder / "grandchildren")
    assert processes
    wait_until(lambda: not any(map(is_running, processes)))


@pytest.mark.parametrize(
    ("act", "category", "quotation"),
    [
        ("crash", "adapter_crash", "exited with status 3"),
        ("be_killed", "adapter_crash", "signal 9"),
        ("close_output", "adapter_", "the adapter"),
        ("hang", "adapter_timeout", '`{"half a line`'),
        ("flood", "protocol_fault", "limit of 256 MiB a line. It had printed: `xxx"),
        ("print_junk", "protocol_fault", "It said: `Loading model"),
        ("nest_deeply", "protocol_fault", "nests deeper than the limit"),
        ("answer_twice", "protocol_fault", "went on printing"),
        ("answer_wrong_id", "protocol_fault", "with the id `4711`"),
        ("omit_results", "protocol_fault", "0 results for 1 action"),
        ("omit_outcome", "protocol_fault", "must give each result an `outcome`"),
        ("hide_error", "protocol_fault", "none when it completed"),
        ("admit_fault", "adapter_error", "KeyError: 'nodes'"),
    ],
)
def test_a_fault_costs_one_case(conform: Conform, act: str, category: str, quotation: str) -> None:
    file = conform.write("s/f.yaml", fixture({"before": case(), "bad": case(act), "after": case()}))
    timeout = 3 if act in ("hang", "close_output") else 300
    cases = conform.cases("run", file, *adapter(), "--jobs", 1, "--timeout", timeout)
    assert [result["verdict"] for result in cases.values()] == ["pass", "error", "pass"]
    assert cases["bad"]["category"].startswith(category)
    assert quotation in cases["bad"]["message"]
    assert len(lines_of(conform.folder / "starts")) == 2
    assert_nothing_outlives(conform)


def test_standard_error_goes_with_its_case_and_fails_nothing(conform: Conform) -> None:
    written = {
        "loud": case("flood_standard_error"),
        "quiet": case(),
        "dying": case("crash"),
    }
    cases = conform.cases("run", conform.write("s/f.yaml", fixture(written)), *adapter())
    assert cases["loud"]["verdict"] == "pass"
    assert cases["loud"]["standard_error"].endswith("the end\n")
    assert len(cases["loud"]["standard_error"]) < 20_000
    assert "standard_error" not in cases["quiet"]
    assert cases["dying"]["standard_error"] == "last words\n"


def test_another_version_after_a_restart_costs_one_case(conform: Conform) -> None:
    file = conform.write("s/f.yaml", fixture({"a": case("crash"), "b": case(), "c": case()}))
    cases = conform.cases("run", file, *adapter("--protocols", "1,7,1"), "--jobs", 1)
    assert [result["verdict"] for result in cases.values()] == [
        "error",
        "error",
        "pass",
    ]
    assert "speaks protocol `7`" in cases["b"]["message"]


@pytest.mark.parametrize(
    ("command", "quotation"),
    [
        (adapter("--protocols", "7")[1], '"protocol": 7'),
        ("no-such-program-anywhere", "not found"),
        ("echo Welcome; cat", "It said: `Welcome`"),
        ("""echo '{"id":0,"protocol":1,"features":[]}'; cat""", "`engine.name`"),
    ],
)
def test_an_adapter_that_will_not_start_judges_nothing(
    conform: Conform, command: str, quotation: str
) -> None:
    done = conform("run", conform.write("s/f.yaml", fixture({"a": case()})), "--adapter", command)
    assert done.returncode == 2
    assert quotation in done.stderr


def test_a_lost_span_is_an_error_and_not_the_engines_failure(conform: Conform) -> None:
    file = conform.write("s/f.yaml", fixture({"a": case("lose_span", expected=ONE_SPAN)}))
    result = conform.cases("run", file, *adapter())["a"]
    assert (result["verdict"], result["category"]) == ("error", "evidence_incomplete")


def test_an_export_to_the_bare_origin_is_an_error_of_its_own_case(conform: Conform) -> None:
    written = {name: case("export", expected=ONE_SPAN) for name in "abc"}
    written["b"] = case("export_astray", expected=ONE_SPAN)
    cases = conform.cases(
        "run", conform.write("s/f.yaml", fixture(written)), *adapter(), "--jobs", 3
    )
    assert [result["verdict"] for result in cases.values()] == ["pass", "error", "pass"]
    assert "POST /v1/logs was refused" in cases["b"]["message"]


def test_late_telemetry_reaches_no_other_case(conform: Conform) -> None:
    cases = {
        "a": case("export", expected=ONE_SPAN),
        "b": case("export_late", expected=ONE_SPAN),
    }
    verdicts = conform.verdicts("run", conform.write("s/f.yaml", fixture(cases)), *adapter())
    assert verdicts == {"a": "pass", "b": "pass"}
    assert len(lines_of(conform.folder / "late")) == 1


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGQUIT])
def test_a_signal_keeps_finished_verdicts_and_fails(conform: Conform, stop: signal.Signals) -> None:
    conform.write("s/f.yaml", fixture({"done": case(), "stuck": case("hang"), "never": case()}))
    options = [
        "--jobs",
        "1",
        "--timeout",
        "600",
        "--json",
        "r.json",
        "--junit",
        "r.xml",
    ]
    options += ["--baseline", "b.yaml", "--update-baseline"]
    command = [str(conform.binary), "run", "s", *adapter(), *options]
    with subprocess.Popen(command, cwd=conform.folder, stdout=subprocess.DEVNULL) as process:
        wait_until(lambda: lines_of(conform.folder / "grandchildren"))
        process.send_signal(stop)
        process.send_signal(stop)  # as `timeout` does
        assert process.wait(120) == 1
    results = json.loads((conform.folder / "r.json").read_text())
    assert [(each["name"], each["verdict"]) for each in results["cases"]] == [("done", "pass")]
    assert (results["interrupted"], results["passed"]) == (True, False)
    assert 'name="done"' in (conform.folder / "r.xml").read_text()
    assert not (conform.folder / "b.yaml").exists()
    assert conform("report", "r.json").returncode == 1
    assert_nothing_outlives(conform)


def test_serve_judges_a_reply_file_with_the_mocks_still_up(conform: Conform) -> None:
    conform.write("s/f.yaml", fixture({"a": case("export", expected=ONE_SPAN), "b": case()}))
    assert "--serve takes one case" in conform("run", "s", "--serve").stderr
    command = [
        str(conform.binary),
        "run",
        "s",
        "--serve",
        "--filter",
        "^a$",
        "--evidence",
        "out",
    ]
    with subprocess.Popen(command, cwd=conform.folder, stdout=subprocess.PIPE, text=True) as served:
        try:
            wait_until((conform.folder / "out/requests.jsonl").exists)
            by_hand = f"{adapter()[1]} < out/requests.jsonl > out/replies.jsonl"
            subprocess.run(["sh", "-c", by_hand], cwd=conform.folder, check=True)
            output, _ = served.communicate(timeout=120)
        finally:
            served.kill()
    assert served.returncode == 0
    assert "scripted 1.2: 1 case" in output


def test_adapter_check_accepts_the_reference_engine(conform: Conform) -> None:
    done = conform("adapter", "check", "--", conform.binary, "adapter", "serve")
    assert done.returncode == 0
    assert [line.split()[0] for line in done.stdout.splitlines()] == ["ok"] * 8 + ["The"]


@pytest.mark.parametrize(
    ("options", "code", "conclusion"),
    [
        (
            ["--features", "graph"],
            0,
            "speaks the protocol, but its engine does not conform",
        ),
        (
            ["--features", "graph", "--act", "answer_wrong_id"],
            1,
            "The adapter is broken",
        ),
        (["--features", "graph,otel"], 1, "no spans arrived"),
        (["--features", "otel"], 1, "does not declare graph"),
        (["--protocols", "2"], 2, "speaks protocol `2`"),
    ],
)
def test_adapter_check_tells_a_broken_adapter_from_a_wrong_engine(
    conform: Conform, options: list[str], code: int, conclusion: str
) -> None:
    done = conform("adapter", "check", adapter(*options)[1])
    assert done.returncode == code
    assert conclusion in done.stdout + done.stderr
