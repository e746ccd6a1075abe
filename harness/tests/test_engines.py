"""LangGraph, LangGraph.js and Pydantic AI, behind their adapters and baselines."""

import functools
import shlex
import subprocess
from pathlib import Path

import pytest
from conftest import REPOSITORY

pytestmark = pytest.mark.adapters

SUITE = REPOSITORY / "fixtures/portable"
# The installer's arguments, and the baselines in fixtures/baselines/engines.
ENGINES = {
    "langgraph": ["langgraph-features", "langgraph-openinference"],
    "langgraph --instrumentation openllmetry": ["langgraph-features"],
    "langgraph --instrumentation otel": ["langgraph-features"],
    "langgraph --instrumentation langfuse": ["langgraph-features", "langgraph-langfuse"],
    "langgraphjs": ["langgraph-features", "langgraphjs-openinference"],
    "pydantic-ai": ["pydantic-ai-features"],
}


def installer(engine):
    command = [REPOSITORY / "scripts/install-adapter", *engine.split()]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@functools.cache
def install(engine):
    done = installer(engine)
    assert done.returncode == 0, done.stderr
    (command,) = done.stdout.splitlines()
    return command


def gate(engine, adapter=None):
    files = (REPOSITORY / f"fixtures/baselines/engines/{name}.yaml" for name in ENGINES[engine])
    baselines = [word for file in files for word in ("--baseline", file)]
    return "--adapter", adapter or install(engine), "--jobs", 1, "--timeout", 120, *baselines


@pytest.mark.parametrize("engine", ["langgraph", "langgraphjs", "pydantic-ai"])
def test_the_adapter_is_sound(conform, engine):
    done = conform("adapter", "check", install(engine), "--timeout", 120)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("engine", ENGINES)
def test_the_portable_suite_matches_the_baseline(conform, engine):
    cases = conform.cases("run", SUITE, *gate(engine)).values()
    assert {case["verdict"] for case in cases} <= {"pass", "known", "skipped"}
    assert any(case["verdict"] == "pass" for case in cases)
    # An entry for every case is never stale, so this notices when its defect is mended.
    user_spans = {case["verdict"] for case in cases if case["stem"] == "user-spans"}
    is_excused = len(ENGINES[engine]) > 1 or engine == "pydantic-ai"
    assert ("known" in user_spans) == is_excused


@pytest.mark.parametrize("engine", ["langgraph", "langgraphjs"])
def test_generated_cases_find_nothing_new(conform, engine):
    done = conform("explore", "--portable", "--seed", 1, "--count", 25, *gate(engine))
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_call_that_the_sdk_moves_under_its_twin_is_found_and_shrunk(conform):
    python = Path(shlex.split(install("langgraph"))[0]).with_name("python")
    program = Path(__file__).parent / "programs/langgraph_twin_bug.py"
    planted = gate("langgraph", shlex.join(map(str, (python, program))))
    done = conform("explore", "--portable", "--seed", 1, "--count", 10, "--out", "found", *planted)
    assert done.returncode == 1, done.stdout + done.stderr
    twins = [
        case
        for case in conform.cases("run", "found", *planted).values()
        if any(each["path"].startswith("lineage/under_twin/") for each in case["mismatches"])
    ]
    assert twins
    texts = [(conform.folder / case["file"]).read_text() for case in twins]
    assert min(text.partition("portable_graph:")[2].count("call") for text in texts) <= 2
    assert conform("run", "found", *gate("langgraph")).returncode == 0


def test_the_installer_refuses_an_unknown_instrumentation():
    done = installer("langgraph --instrumentation other")
    assert (done.returncode, done.stdout) == (2, "")
    assert "openllmetry" in done.stderr
