"""The examples in docs/ci.md, and the action that they use, work."""

import os
import re
import shutil
import subprocess

import pytest
import yaml
from conftest import REPOSITORY
from scripted_cases import case, fixture

SIMPLE, SHARDED, GITLAB = re.findall(
    r"```yaml\n(.*?)```", (REPOSITORY / "docs/ci.md").read_text(), re.DOTALL
)
ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())


@pytest.fixture
def shell(conform):
    """Runs a step of a job in a project whose gate fails on one case."""
    conform.write("conform.toml", '[run]\npaths = ["spec"]')
    conform.write("spec/f.yaml", fixture({f"c{n}": case(value=1 + (n == 3)) for n in range(12)}))

    def run(script, **variables):
        path = f"{conform.binary.parent}:{os.environ['PATH']}"
        env = conform.environment({"PATH": path, "GITHUB_STEP_SUMMARY": "summary.md"} | variables)
        return subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script], cwd=conform.folder, env=env
        ).returncode

    return run


def run_action(shell, arguments):
    return shell(ACTION["runs"]["steps"][-1]["run"], CONFORM_ARGUMENTS=arguments)


def test_the_action_runs_the_gate_and_writes_the_summary(conform, shell):
    assert run_action(shell, ACTION["inputs"]["args"]["default"]) == 1
    assert "spec.f" in (conform.folder / "summary.md").read_text()


def test_the_actions_cache_key_follows_the_source(conform, shell):
    for name in ["adapter/a", "fixtures/a", "harness/a", "reports/a", "schema/a", "scripts/a"]:
        conform.write(name, "")
    conform.write("CMakeLists.txt", "")
    conform.write("environment.yml", "")
    for text in ["one", "one", "two"]:
        conform.write("harness/a", text)
        step = ACTION["runs"]["steps"][0]["run"]
        assert shell(step, GITHUB_ACTION_PATH=".", GITHUB_OUTPUT="keys") == 0
    first, same, other = (conform.folder / "keys").read_text().split()
    assert first == same != other


def test_the_sharded_workflow_merges_its_shards(conform, shell):
    shard, merge = re.findall(r"args: (.*)", SHARDED)
    codes = [run_action(shell, shard.replace("${{ matrix.shard }}", index)) for index in "12"]
    assert sorted(codes) == [0, 1]
    assert run_action(shell, merge) == 1
    assert "spec.f" in (conform.folder / "summary.md").read_text()
    assert (conform.folder / "report.html").exists()


def test_the_gitlab_job_writes_its_reports(conform, shell):
    run, explore = yaml.safe_load(GITLAB)["gate"]["script"][-2:]
    assert (shell(run), shell(explore + " --count 5")) == (1, 0)
    assert "spec.f" in (conform.folder / "junit.xml").read_text()


@pytest.mark.adapters
def test_actionlint_accepts_the_workflows_and_knows_the_actions_inputs(conform):
    install = "source scripts/toolchain.sh && ensure_environment actionlint actionlint=1.7"
    toolchain = subprocess.check_output(
        ["bash", "-c", f'{install} && echo "$toolchain"'], cwd=REPOSITORY, text=True
    ).strip()
    shutil.copy(REPOSITORY / "action.yml", conform.write("tools/conform/action.yml", ""))
    subprocess.run(["git", "init", "--quiet", conform.folder], check=True)

    def findings(workflow):
        conform.write(".github/workflows/gate.yml", workflow)
        command = [f"{toolchain}/actionlint/bin/actionlint"]
        done = subprocess.run(command, cwd=conform.folder, capture_output=True, text=True)
        return done.stdout + done.stderr

    assert findings(SIMPLE) == findings(SHARDED) == ""
    assert "argz" in findings(SHARDED.replace("args:", "argz:"))
