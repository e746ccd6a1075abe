"""Langfuse assertions, judged on the reference engine and on damaged copies of its results."""

import shlex
import sys
from pathlib import Path

import pytest
from conftest import Conform

DETECTION = "langfuse_bound_provider_detection"

# Runs the reference engine, and lets the statement in argv[2] change what it recorded.
DAMAGING_ADAPTER = """
import json, subprocess, sys
engine = subprocess.Popen([sys.argv[1], "adapter", "serve"], stdout=subprocess.PIPE)
for line in engine.stdout:
    reply = json.loads(line)
    for result in reply.get("results", []):
        observations = [o for entry in result["langfuse"] for o in entry["observations"]]
        generations = [o for o in observations if o["type"] == "generation"]
        exec(sys.argv[2])
    print(json.dumps(reply), flush=True)
"""


def engine(conform: Conform, *options: str) -> str:
    return shlex.join([str(conform.binary), "adapter", "serve", *options])


def damaged(conform: Conform, statement: str) -> str:
    return shlex.join([sys.executable, "-c", DAMAGING_ADAPTER, str(conform.binary), statement])


def upstream(shared: Path, pattern: str) -> Path:
    (file,) = (shared / "corpus/openarmature/spec/observability/conformance").glob(pattern)
    return file


@pytest.fixture
def own(repository: Path) -> Path:
    return repository / "fixtures" / "observability"


def test_every_isolation_case_passes_on_one_kind_of_engine(conform: Conform, own: Path) -> None:
    file = own / "langfuse-isolation.yaml"
    detecting = conform.verdicts("run", file)
    blind = conform.verdicts("run", file, "--adapter", engine(conform, "--without", DETECTION))
    assert blind["a_client_that_may_be_shared_gets_no_payload"] == "pass"
    for name, verdict in detecting.items():
        assert {verdict, blind[name]} in ({"pass"}, {"pass", "skipped"}), name


@pytest.mark.parametrize(
    "option",
    [
        "disable_provider_payload: false",
        "disable_state_payload: false",
        "trace_input_from_state: returns_job_input_summary",
        "trace_output_from_state: returns_state_snapshot",
    ],
)
def test_each_payload_channel_counts_as_a_leak(conform: Conform, option: str) -> None:
    file = conform.write(
        "leak.yaml",
        f"""
state: {{fields: {{depth: {{type: int, default: 0}}}}}}
entry: sound
nodes:
  sound:
    calls_tool: {{tool_name: sonar, mock_tool: {{raises: {{error_type: Lost, message: no echo}}}}}}
edges: [{{from: sound, to: END}}]
langfuse_client: {{mode: supplied}}
langfuse_observer: {{{option}}}
expected_error: {{raised_from: sound}}
expected: {{no_payload_bearing_langfuse_observations_on_global: true}}
""",
    )
    (mismatch,) = conform.cases("run", file)["leak"]["mismatches"]
    assert mismatch["path"] == "no_payload_bearing_langfuse_observations_on_global"


def test_a_call_without_a_trace_fails_a_trace_that_asserts_only_absences(conform: Conform) -> None:
    file = conform.write(
        "absent.yaml",
        """
state: {fields: {depth: {type: int, default: 0}}}
entry: sound
nodes: {sound: {update: {depth: 1}}}
edges: [{from: sound, to: END}]
expected: {langfuse_trace: {userId: null}}
""",
    )
    assert conform("run", file).returncode == 0
    done = conform("run", file, "--adapter", damaged(conform, "result['langfuse'] = []"))
    assert done.returncode == 1
    assert "no Langfuse trace" in done.stdout


def test_an_observation_whose_parent_is_missing_is_not_taken_for_a_top_level_one(
    conform: Conform, own: Path
) -> None:
    adapter = damaged(conform, "observations[0]['parentObservationId'] = 'lost'")
    verdicts = conform.verdicts("run", own / "langfuse-calls.yaml", "--adapter", adapter)
    assert set(verdicts.values()) == {"fail"}


def test_generations_that_change_places_fail_although_the_tree_looks_right(
    conform: Conform, shared: Path
) -> None:
    swap = (
        "a, b, key = generations[0], generations[-1], 'parentObservationId';"
        "a[key], b[key] = b[key], a[key]"
    )
    cases = conform.cases(
        "run", upstream(shared, "134-*.yaml"), "--adapter", damaged(conform, swap)
    )
    assert len(cases) == 2
    for case in cases.values():
        paths = {mismatch["path"] for mismatch in case["mismatches"]}
        assert "invariants/langfuse_parent_matches_otel_parent" in paths
        assert len(paths) > 1
        assert all(path.startswith("invariants/") for path in paths)
