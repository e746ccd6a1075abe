"""The published openarmature engine, behind the Python adapter and its baselines."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any

import pytest
from conftest import REPOSITORY, Conform

pytestmark = pytest.mark.adapters

FIXTURES = REPOSITORY / "fixtures"
RELEASES = ("0.16.0", "0.17.0")
# The tests' own environment has no pip.
PIP = (Path(sys.base_prefix) / "bin/python3", "-m", "pip")


def run(*command: object, stdin: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        list(map(str, command)),
        input=stdin,
        capture_output=True,
        text=True,
        check=False,
        timeout=600,
    )


def succeed(*command: object, stdin: str = "") -> str:
    done = run(*command, stdin=stdin)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(release: object) -> str:
    """The adapter's command, which must be all that the installer prints."""
    (command,) = succeed(REPOSITORY / "scripts/install-adapter", "openarmature", release).split(
        "\n"
    )[:-1]
    return command


def baseline(release: str, name: str = "") -> Path:
    return FIXTURES / "baselines" / f"openarmature-{release}" / name


UPSTREAM_BASELINES = (
    *("--baseline", FIXTURES / "baselines/reference"),
    *("--baseline", baseline(RELEASES[-1])),
)


def ask(adapter: str, **request: object) -> Any:
    return json.loads(succeed(*shlex.split(adapter), stdin=json.dumps({"id": 1, **request}) + "\n"))


def plan_of(*steps: object) -> dict[str, object]:
    """A plan that invokes one node with those steps."""
    graph = {
        "fields": {},
        "entry": "only",
        "nodes": [{"name": "only", "steps": steps}],
        "edges": [{"from": "only", "to": None}],
    }
    return {
        "graphs": {"@root": graph},
        "actions": [{"do": "invoke", "graph": "@root", "state": {}}],
    }


@pytest.fixture(scope="module")
def adapter() -> str:
    return install(RELEASES[-1])


@pytest.mark.parametrize("release", RELEASES)
def test_the_adapter_is_sound_and_names_its_release(conform: Conform, release: str) -> None:
    done = conform("adapter", "check", install(release))
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"openarmature {release}" in done.stdout


def test_features_follow_the_release() -> None:
    old, new = (set(ask(install(each), hello={"protocol": 1})["features"]) for each in RELEASES)
    assert old < new
    assert {"prompts.token_budget", "llm.adaptive_retry", "langfuse.client"} <= new - old


@pytest.mark.parametrize("release", RELEASES)
def test_own_fixtures_match_the_baseline_on_every_repeat(conform: Conform, release: str) -> None:
    gate = ("--adapter", install(release), "--baseline", baseline(release))
    suites = [each for each in FIXTURES.iterdir() if each.name not in ("baselines", "portable")]
    done = conform("run", *suites, *gate, "--repeat", 2, "--rules", "+timing")
    assert done.returncode == 0, done.stdout + done.stderr


def test_only_a_call_that_opens_its_parent_starts_before_it(conform: Conform, adapter: str) -> None:
    files = [FIXTURES / f"observability/{name}.yaml" for name in ("152", "call-attributes")]
    cases = conform.cases("run", *files, "--adapter", adapter, "--rules", "+timing")
    early = {
        name
        for name, case in cases.items()
        if any("starts_before_parent" in each["path"] for each in case["mismatches"])
    }
    assert early == {"orphan_span_is_under_its_branch"}


@pytest.mark.parametrize("release", RELEASES)
def test_portable_fixtures_match_the_baseline(conform: Conform, release: str) -> None:
    """Whether a call's span is late depends on the load, which --repeat would call flaky."""
    gate = ("--adapter", install(release), "--baseline", baseline(release))
    done = conform("run", FIXTURES / "portable", *gate)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_upstream_corpus_matches_the_baseline(
    conform: Conform, adapter: str, shared: Path
) -> None:
    corpus, results = shared / "corpus/openarmature/spec", conform.folder / "results.json"
    done = conform("run", corpus, "--adapter", adapter, *UPSTREAM_BASELINES, "--json", results)
    assert done.returncode == 0, done.stdout + done.stderr
    cases = json.loads(results.read_bytes())["cases"]
    executed = {(case["suite"], case["stem"]) for case in cases if case["assertions"]}
    rows = map(str.split, (shared / "corpus/peer-coverage.tsv").read_text().splitlines())
    by_its_own_harness = {(suite, stem) for suite, stem, status in rows if status == "executed"}
    assert by_its_own_harness
    assert by_its_own_harness < executed


def test_upstreams_langfuse_cases_match_the_baseline_on_the_in_memory_client(
    conform: Conform, adapter: str, shared: Path
) -> None:
    suite, kept = shared / "corpus/openarmature/spec/observability", conform.folder / "baseline"
    shutil.copytree(baseline(RELEASES[-1]), kept, ignore=shutil.ignore_patterns("*-sdk.yaml"))
    gate = ("--adapter", f"{adapter} --langfuse memory", *UPSTREAM_BASELINES[:2])
    done = conform("run", suite, "--filter", "langfuse", *gate, "--baseline", kept)
    assert done.returncode == 0, done.stdout + done.stderr


def test_excusing_the_unset_status_does_not_hide_the_misplaced_orphan(conform: Conform) -> None:
    gate = ("--adapter", install("0.16.0"), "--baseline", baseline("0.16.0", "status.yaml"))
    plain = conform.verdicts("run", FIXTURES / "observability/spans.yaml", *gate)
    assert "known" in plain.values()
    assert "fail" not in plain.values()
    orphans = conform.cases("run", FIXTURES / "observability/152.yaml", *gate)
    places = {
        name: {
            each["observed"] for each in case["mismatches"] if each["expected"].startswith("under")
        }
        for name, case in orphans.items()
        if case["verdict"] == "fail"
    }
    assert places == {
        "orphan_span_is_under_its_branch": {"under openarmature.invocation"},
        "orphan_generation_is_under_its_branch": {"at the top"},
    }


def test_the_real_langfuse_sdk_exports_to_the_loopback_server(
    conform: Conform, adapter: str
) -> None:
    evidence = conform.folder / "evidence"
    elsewhere = {"LANGFUSE_BASE_URL": "http://127.0.0.1:9", "LANGFUSE_TRACING_ENABLED": "false"}
    fixture = conform.write("generation.yaml", GENERATION)
    options = ("--adapter", adapter, "--evidence", evidence)
    done = conform("run", fixture, *options, env=elsewhere)
    assert done.returncode == 0, done.stdout + done.stderr
    (stored,) = evidence.rglob("*.json")
    assert "langfuse-sdk" in stored.read_text()


GENERATION = """
state: {fields: {answer: {type: string, default: ""}}}
entry: ask
nodes:
  ask: {calls_llm: {messages: [{role: user, content: Hello.}], stores_response_in: answer}}
edges: [{from: ask, to: END}]
mock_llm:
  - status: 200
    body:
      id: reply-1
      model: test-model
      choices: [{message: {role: assistant, content: Hi.}, finish_reason: stop}]
      usage: {prompt_tokens: 3, completion_tokens: 2, total_tokens: 5}
expected:
  langfuse_trace:
    observations:
      - name: ask
        children: [{type: generation, model: test-model, usage: {input: 3, output: 2, total: 5}}]
      - name: openarmature.trace_io
"""

WIDE_FAN_OUT = """
subgraph:
  name: leaf
  state: {fields: {n: {type: int, default: 0}}}
  entry: work
  nodes: {work: {update: {n: 1}}}
  edges: [{from: work, to: END}]
state: {fields: {all: {type: list<int>, reducer: append, default: []}}}
entry: spread
nodes:
  spread: {fan_out: {subgraph: leaf, count: 1500, collect_field: n, target_field: all}}
edges: [{from: spread, to: END}]
expected:
  span_tree:
    - name: openarmature.invocation
      children:
        - name: spread
          children: [{name: spread, count: 1500, children: [{name: work}]}]
"""


def test_more_spans_than_a_batch_queue_holds_all_arrive(conform: Conform, adapter: str) -> None:
    fixture = conform.write("wide.yaml", WIDE_FAN_OUT)
    assert conform.verdicts("run", fixture, "--adapter", adapter) == {"wide": "pass"}


def test_a_stall_does_not_change_the_order_in_which_sleeps_end(adapter: str) -> None:
    python = Path(shlex.split(adapter)[0]).with_name("python")
    assert succeed(python, "-c", STALLED_SLEEPS).split() == ["short", *"abcdefgh", "long"]


STALLED_SLEEPS = """
import asyncio, time
from conform_kit.loop import SteadyLoop

async def sleeper(name, seconds, stall=0):
    time.sleep(stall)
    await asyncio.sleep(seconds)
    print(name)

async def main():
    equal = [sleeper(name, 0.02) for name in "abcdefgh"]
    await asyncio.gather(sleeper("long", 0.03), *equal, sleeper("short", 0.01, stall=0.05))

asyncio.run(main(), loop_factory=SteadyLoop)
"""


def test_an_error_says_where_the_engine_raised_it(adapter: str) -> None:
    plan = plan_of({"do": "raise", "error": {"message": "planned"}})
    (result,) = ask(adapter, plan=plan)["results"]
    assert "openarmature/graph/compiled.py" in result["error"]["stack"]


def test_a_slow_observer_is_not_waited_for_after_the_call(adapter: str) -> None:
    hour = 3_600_000
    plan = plan_of() | {"observers": [{"name": "slow", "sleep_ms": hour}]}
    (result,) = ask(adapter, plan=plan)["results"]
    assert [event["phase"] for event in result["deliveries"]] == ["started", "completed"]
    assert result["drain"]["elapsed_ms"] >= 2 * hour


def test_a_mistake_in_the_adapter_is_never_reported_as_the_nodes_error(adapter: str) -> None:
    reply = ask(adapter, plan=plan_of({"do": "update"}))
    assert "results" not in reply
    assert "KeyError: 'fields'" in reply["error"]


def test_an_unknown_step_is_unsupported_by_name(adapter: str) -> None:
    assert ask(adapter, plan=plan_of({"do": "juggle"}))["unsupported"] == "step juggle"


@pytest.mark.parametrize("arguments", [(), ("nothing",), ("openarmature", "no/such/folder")])
def test_the_installer_refuses_what_it_cannot_install(arguments: tuple[str, ...]) -> None:
    done = run(REPOSITORY / "scripts/install-adapter", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert "usage:" in done.stderr


def test_a_working_tree_is_gated_as_it_changes(tmp_path: Path) -> None:
    succeed(*PIP, "download", "--no-deps", "--dest", tmp_path, f"openarmature=={RELEASES[-1]}")
    tree = tmp_path / "working tree"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tree, [name for name in wheel.namelist() if ".dist-info" not in name])
    (tree / "pyproject.toml").write_text(
        f'[project]\nname = "openarmature"\nversion = "{RELEASES[-1]}"\n'
        'dependencies = ["httpx", "jinja2", "jsonschema", "pydantic"]\n'
    )
    command = install(tree)
    try:
        with (tree / "openarmature/__init__.py").open("a") as module:
            module.write('__version__ = "edited"\n')
        assert ask(command, hello={"protocol": 1})["engine"]["version"] == "edited"
    finally:
        shutil.rmtree(Path(shlex.split(command)[0]).parents[1])


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_installs_the_adapter(conform: Conform, tmp_path: Path, source: str) -> None:
    checkout, environment = tmp_path / "checkout", tmp_path / "environment"
    for folder in ("adapter/openarmature", "adapter/kits/python"):
        shutil.copytree(REPOSITORY / folder, checkout / folder, symlinks=True)
    if source == "wheel":
        succeed(*PIP, "wheel", "--no-deps", "-w", tmp_path, checkout / "adapter/openarmature")
        requirement = str(next(tmp_path.glob("*.whl")))
        assert "conform_openarmature/py.typed" in zipfile.ZipFile(requirement).namelist()
    else:
        git = (
            "git",
            "-C",
            checkout,
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.invalid",
        )
        for command in ("init", "add .", "commit --message adapter"):
            succeed(*git, *command.split())
        requirement = f"git+{checkout.as_uri()}#subdirectory=adapter/openarmature"
    succeed(sys.executable, "-m", "venv", "--without-pip", environment)
    succeed(*PIP, "--python", environment / "bin/python", "install", "--no-compile", requirement)
    shutil.rmtree(checkout)
    command = shlex.quote(os.fspath(environment / "bin/conform-openarmature"))
    verdicts = conform.verdicts("run", FIXTURES / "graph-engine/routing.yaml", "--adapter", command)
    assert set(verdicts.values()) == {"pass"}
