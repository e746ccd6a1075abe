"""Portable cases, written and generated, on the reference engine with and without defects."""

import json

import pytest
from test_explore import FAULTS, mismatches, tampering, written

NARROW = {"graph.core", "graph.subgraphs", "fan_out.core", "parallel_branches.core"}
NARROW |= {"middleware.retry.core", "llm.text", "tracing", "tracing.user_span"}
NARROW |= {"ensemble.core", "ensemble.delegation", "ensemble.tool_error"}


def case(conform, graph, outcome="completed"):
    return conform.write(
        "case.yaml", f"portable_graph: {graph}\nexpected: {{outcome: {outcome}}}\n"
    )


def test_only_the_wrappers_ask_for_more_than_the_narrow_features(conform, repository):
    for file in (repository / "fixtures/portable").glob("*.yaml"):
        lines = conform("lint", "--plan", file).stdout.splitlines()
        plans = [json.loads(line)["plan"] for line in lines if line.startswith("{")]
        asked = {feature for plan in plans for feature in plan["features"]}
        assert asked
        assert (asked <= NARROW) == (file.stem != "wrappers"), file


@pytest.mark.parametrize("observer", ["queue", "inline"])
def test_the_reference_engine_passes_generated_cases(conform, observer):
    done = conform("explore", "--portable", "--count", 60, "--observer", observer)
    assert done.returncode == 0, done.stdout + done.stderr
    assert ": 60 pass\n" in done.stdout
    assert "Not explored" not in done.stdout


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_becomes_small_fixtures_that_fail_alike_when_run(conform, fault):
    found = mismatches(conform.cases("explore", "--portable", "--count", 100, "--fault", fault))
    assert found
    assert all(path.startswith("lineage/") for each in found.values() for path, _ in each)
    assert mismatches(conform.cases("run", "findings", "--fault", fault)) == found
    assert all(len(text.splitlines()) < 30 for text in written(conform).values())
    assert conform("audit", "findings").returncode == 0, "they pass without the fault"


@pytest.mark.parametrize("fault", FAULTS)
def test_the_written_suite_finds_each_fault(conform, repository, fault):
    assert mismatches(conform.cases("run", repository / "fixtures/portable", "--fault", fault))


def test_a_failure_names_both_twins(conform):
    graph = "{outer: {instances: 2, nodes: {inner: {instances: 1, nodes: {ask: [call, call]}}}}}"
    done = conform("run", case(conform, graph), "--fault", "scalar-span-key", "--rules", "none")
    assert (
        "the call outer[1]/inner[0]/ask/call_1 and the call outer[0]/inner[0]/ask/call_1 "
        "are under the same span ask"
    ) in done.stdout


def test_a_pass_says_when_no_ancestry_was_checked(conform):
    file = case(conform, "{each: {instances: 2, nodes: {ask: [call]}}}")
    assert "ancestry" not in conform("run", file).stdout
    done = conform("run", file, *tampering(conform, "declare_no_node_spans"))
    assert "1 portable case passed with no check of ancestry" in done.stdout


def test_an_engine_that_runs_too_few_instances_fails(conform):
    file = case(conform, "{each: {instances: 2, nodes: {ask: [call]}}}")
    found = mismatches(conform.cases("run", file, *tampering(conform, "drop_an_instance")))
    assert found == {"case": [("lineage/not_made/call/each[1]/ask/call_1", "no request")]}


def test_an_adapter_with_only_narrow_features_is_checked_and_explored(conform):
    adapter = tampering(conform, "declare_narrow")
    done = conform("adapter", "check", adapter[1])
    assert done.returncode == 0, done.stdout + done.stderr
    done = conform("explore", "--portable", "--count", 20, *adapter)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "graph.subgraphs, parallel_branches.core" in done.stdout
    assert "add --portable" in conform("explore", *adapter).stderr


@pytest.mark.parametrize(
    ("graph", "complaint"),
    [
        ("{}", "a graph needs a node"),
        ("{ask: [yield]}", "a node needs a `call` or a `span`"),
        ("{ask: [fails: raise, call]}", "put a `call` or a `span` before the failure"),
        ("{ask: [call, {fails: raise, instance: 0}]}", "has no such instance"),
        ("{ask: [call, times: 2]}", "a step is"),
        ("{a/b: [call]}", "a name is a letter"),
        ("{ask: {nodes: {ask: [call]}}}", "the enclosing node of its name"),
        ("{fork: {branches: {ask: {nodes: {ask: [call]}}}}}", "a node and a branch"),
        ("{ask: {before: [fails: call], steps: [call]}}", "fail in a node's body"),
        ("{each: {instances: 2, nodes: {ask: [call, fails: raise]}}}", "let one fail"),
        (
            "{each: {attempts: 2, instances: 2, nodes: {a: [call, {fails: raise, instance: 0}]}}}",
            "no retry may follow",
        ),
        (
            "{each: {instances: 2, nodes: {a: {attempts: 2, steps: [{fails: call, times: 1}]}}}}",
            "only one instance or branch",
        ),
        ("{a: {instances: 99, nodes: {b: {instances: 99, nodes: {c: [call]}}}}}", "the limit of"),
    ],
)
def test_a_case_that_could_not_be_judged_is_refused(conform, graph, complaint):
    done = conform("lint", case(conform, graph))
    assert done.returncode != 0
    assert complaint in done.stdout + done.stderr
