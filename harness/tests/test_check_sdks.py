"""`check --` and `record --` on programs that use the real SDKs, and a real agent framework."""

import json
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
from conftest import REPOSITORY, Conform
from scripted_cases import ONE_SPAN, case, fixture

pytestmark = pytest.mark.adapters

PROGRAMS = Path(__file__).parent / "programs"
INSTALL = """
set -euo pipefail
source scripts/toolchain.sh
ensure_virtualenv sdks-python "$1/requirements.txt"
ensure_node_packages sdks-node "$1/package.json"
echo "$toolchain"
"""

REFUSAL = "conform: the temperature is above 2"

OTEL = """
expected:
  span_tree:
    - name: "<re:run .+>"
      children: [{name: chat, count: 3, attributes: {gen_ai.request.temperature: 1.0}}]
  never_exported: [the vault code]
"""
LANGFUSE = """
expected:
  langfuse_trace:
    observations:
      - name: run
        children:
          - {name: started, type: event}
          - {name: answer, type: generation, model: small, usage: {input: 3}}
  never_exported: [the vault code]
"""


def completion(number: int, finish_reason: str, **message: Any) -> dict[str, Any]:
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", **message},
    }
    usage = {"prompt_tokens": 9, "completion_tokens": 4, "total_tokens": 13}
    head = {"id": f"reply-{number}", "object": "chat.completion", "created": 1, "model": "small"}
    return {"body": head | {"choices": [choice], "usage": usage}}


TOOL_CALLS = [
    {
        "id": city,
        "type": "function",
        "function": {"name": "weather", "arguments": json.dumps({"city": city})},
    }
    for city in ("Oslo", "Bergen")
]
AGENT = f"""
mock_llm:
  - {json.dumps(completion(1, "tool_calls", tool_calls=TOOL_CALLS))}
  - {json.dumps(completion(2, "stop", content="Rain in both."))}
expected:
  span_tree:
    - name: invoke_agent forecaster
      children:
        - {{name: chat small, count: 2, kind: CLIENT, attributes: {{gen_ai.usage.input_tokens: 9}}}}
        - {{name: execute_tool weather, count: 2}}
  never_exported: [the vault code]
"""

# Each program's expectation, and a mismatch of its faulty twin besides the leak.
CASES = {
    "otel_app.py": (OTEL, "is at the top"),
    "otel_app.cjs": (OTEL, "is at the top"),
    "langfuse_app.py": (LANGFUSE, "answer has a parent that was never exported"),
    "langfuse_app.cjs": (LANGFUSE, "answer has a parent that was never exported"),
    "agent_app.py": (AGENT, "gen_ai.input.messages"),
}


@dataclass(frozen=True)
class Sdks:
    toolchain: Path

    def command(self, program: str) -> list[object]:
        if program.endswith(".py"):
            return ["--", self.toolchain / "sdks-python/bin/python", PROGRAMS / program]
        modules = f"NODE_PATH={self.toolchain / 'sdks-node/node_modules'}"
        return ["--", "env", modules, self.toolchain / "node/bin/node", PROGRAMS / program]


@pytest.fixture(scope="module")
def sdks() -> Sdks:
    done = subprocess.run(
        ["bash", "-c", INSTALL, "install", PROGRAMS],
        cwd=REPOSITORY,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return Sdks(REPOSITORY / done.stdout.strip())


@pytest.mark.parametrize("program", CASES)
def test_a_program_passes_and_its_faulty_twin_fails(
    conform: Conform, sdks: Sdks, program: str
) -> None:
    expected, complaint = CASES[program]
    check = [
        "check",
        "--verbose",
        "--expect",
        conform.write("e.yaml", expected),
        *sdks.command(program),
    ]
    # As on a developer's machine, where these would switch the export off.
    inherited = {
        "OTEL_TRACES_EXPORTER": "none",
        "OTEL_SDK_DISABLED": "true",
        "LANGFUSE_SAMPLE_RATE": "0",
    }
    done = conform(*check, env=inherited)
    assert done.returncode == 0, done.stdout + done.stderr
    done = conform(*check, "faulty")
    assert done.returncode == 1
    assert complaint in done.stdout
    assert "found entry 1 in" in done.stdout
    assert "vault" not in done.stdout


@pytest.mark.parametrize("program", CASES)
def test_a_second_run_satisfies_the_recording(conform: Conform, sdks: Sdks, program: str) -> None:
    earlier = conform.write("e.yaml", CASES[program][0])
    recorded = conform("record", "--expect", earlier, *sdks.command(program))
    assert recorded.returncode == 0, recorded.stderr
    done = conform(
        "check", "--expect", conform.write("r.yaml", recorded.stdout), *sdks.command(program)
    )
    assert done.returncode == 0, recorded.stdout + done.stdout


GRPC = """
expected:
  span_tree: [{name: run, children: [{name: step}]}]
  never_exported: [the vault code]
"""
BUILD_GO = """
set -euo pipefail
source scripts/toolchain.sh
if ! command -v go; then
  ensure_environment go go-nocgo=1.26
  PATH=$toolchain/go/bin:$PATH
fi
CGO_ENABLED=0 go build -C "$1" -buildvcs=false -gcflags='all=-N -l' -o "$2" .
"""


def assert_only_the_leak_fails(conform: Conform, command: list[object], leak: str) -> None:
    done = conform("check", "--expect", conform.write("e.yaml", GRPC), *command, leak)
    leaks = leak != "none"
    assert (done.returncode, "never_exported" in done.stdout) == (int(leaks), leaks), done.stdout
    assert "Judged 2 spans" in done.stdout
    assert "Failed to export" not in done.stderr


@pytest.mark.parametrize("leak", ["none", "span", "log", "metric"])
def test_every_signal_arrives_over_grpc(conform: Conform, sdks: Sdks, leak: str) -> None:
    assert_only_the_leak_fails(conform, sdks.command("grpc_app.py"), leak)


def test_an_adapter_exports_over_grpc_if_a_header_names_its_case(conform, sdks):
    paths = {"private": "/otlp/private", "global": "/otlp/global", "nameless": ""}
    cases = {n: case("export_over_grpc", text=path, expected=ONE_SPAN) for n, path in paths.items()}
    conform.write("s/f.yaml", fixture(cases))
    script = Path(__file__).with_name("scripted_adapter.py")
    command = shlex.join([str(sdks.toolchain / "sdks-python/bin/python"), str(script)])
    found = conform.cases("run", "s", "--adapter", command)
    assert [found[name]["verdict"] for name in paths] == ["pass", "fail", "error"], found
    assert "conform-endpoint" in json.dumps(found["nameless"])


def test_a_go_program_exports_over_grpc(conform: Conform) -> None:
    """Its exporter is one of those that take the endpoint's path for part of the host."""
    binary = conform.folder / "app"
    build = ["bash", "-c", BUILD_GO, "build", PROGRAMS / "grpc_app", binary]
    subprocess.run(build, cwd=REPOSITORY, check=True)
    for leak in ("none", "the vault code"):
        assert_only_the_leak_fails(conform, ["--", binary], leak)
    for script in ([], ["--mock", PROGRAMS / "apps/faults.yaml"]):
        done = conform("check", *script, "--", binary, "calls")
        assert (done.returncode, "Judged 9 spans" in done.stdout) == (0, True), done.stdout
        assert script or REFUSAL in done.stdout


def test_langfuses_openai_wrapper_has_its_usage_and_its_score_is_taken(conform, sdks):
    generation = {"type": "generation", "usage": {"input": 9, "output": 4, "total": 13}}
    file = {
        "mock_llm": [completion(1, "stop", content="Rain.")],
        "expected": {"langfuse_trace": {"observations": [{"children": [generation]}]}},
    }
    expectation = conform.write("e.yaml", json.dumps(file))
    done = conform("check", "--expect", expectation, *sdks.command("langfuse_openai_app.py"))
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
