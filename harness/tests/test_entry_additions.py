"""What conform adds to an entry for a span or an observation holds, and fails, in any suite."""

import json

import pytest
from conftest import Conform

# Each shape makes a parent whose two children start one after the other, the first for 40 ms.
GRAPH = {
    "state": {"fields": {"n": {"type": "int", "default": 0}}},
    "entry": "step_1",
    "nodes": {"step_1": {"sleep_ms": 40, "update": {"n": 1}}, "step_2": {"update": {"n": 2}}},
    "edges": [{"from": "step_1", "to": "step_2"}, {"from": "step_2", "to": "END"}],
}
NESTED = {
    "state": GRAPH["state"],
    "subgraphs": {"inner": GRAPH},
    "entry": "outer",
    "nodes": {"outer": {"subgraph": "inner"}},
    "edges": [{"from": "outer", "to": "END"}],
}
ENSEMBLE = {
    "agents": {"Scout": None},
    "tools": {"slow": {"duration_ms": 38}},
    "tasks": [
        {"agent": "Scout", "description": "1", "turns": [{"calls": ["slow"]}, {"answers": "a"}]},
        {"agent": "Scout", "description": "2", "turns": [{"answers": "b"}]},
    ],
}
STEPS = {"name": "step_1"}, {"name": "step_2"}, r"step_\d"
TASKS = (
    *({"name": "task.execute", "attributes": {"agentensemble.task.index": n}} for n in (1, 2)),
    r"task\.\w+",
)
SUITES = {
    "graph spans": (lambda parent: GRAPH | {"expected": {"span_tree": [parent]}}, *STEPS),
    "observations": (
        lambda parent: NESTED | {"expected": {"langfuse_trace": {"observations": [parent]}}},
        *STEPS,
    ),
    "ensemble spans": (
        lambda parent: {"ensemble": ENSEMBLE, "expected": {"span_tree": [parent]}},
        *TASKS,
    ),
}


def parents(first, second, pattern):
    """By the verdict that they earn and what they try."""
    alike = {"name": f"<re:{pattern}>"}
    in_order = {"children_start_in_order": True}

    def including(entry):
        return {"children_include": [entry]}

    return {
        "pass children_include": including(second),
        "fail children_include": {"children_include": [second, second]},
        "pass pattern": including(alike),
        "fail pattern for a part": including({"name": f"<re:{pattern[1:]}>"}),
        "pass count": {"children": [alike | {"count": 2}]},
        "fail count too low": {"children": [alike | {"count": 1}]},
        "fail count too high": {"children": [alike | {"count": 3}]},
        "pass count among others": including(alike | {"count": 1}),
        "fail count among others": including(alike | {"count": 3}),
        "pass duration": including(first | {"duration_ms": {"min": 40, "max": 40.5}}),
        "fail duration min": including(first | {"duration_ms": {"min": 41}}),
        "fail duration max": including(first | {"duration_ms": {"max": 39}}),
        "pass order": in_order | {"children": [first, second]},
        "fail order": in_order | {"children": [second, first]},
        "fail order among others": in_order | {"children_include": [second, first]},
        "pass no order": {"children": [second, first]},
    }


def judge(conform: Conform, cases):
    listed = [{"name": name, **keys} for name, keys in cases.items()]
    results = conform.cases("run", conform.write("any/f.yaml", json.dumps({"cases": listed})))
    assert {name: result["verdict"] for name, result in results.items()} == {
        name: name.split()[0] for name in cases
    }
    return results


@pytest.mark.parametrize("suite", SUITES)
def test_each_addition_can_hold_and_can_fail(conform: Conform, suite: str) -> None:
    case_with, *children = SUITES[suite]
    entries = parents(*children)
    if suite.endswith("spans"):
        entries |= {"pass kind": {"kind": "INTERNAL"}, "fail kind": {"kind": "CLIENT"}}
    judge(conform, {name: case_with(parent) for name, parent in entries.items()})


def test_a_span_anywhere_is_reported_by_its_name(conform: Conform) -> None:
    entries = {
        "pass": {"name": "step_2", "status": "OK", "attributes_absent": ["colour"]},
        "pass count": {"name": r"<re:step_\d>", "count": 2},
        "fail count": {"name": r"<re:step_\d>", "count": 1},
        "fail absent": {"name": "step_3", "attributes_absent": ["colour"]},
        "fail width": {"name": "step_2", "duration_ms": {"min": 40}},
    }
    cases = {name: GRAPH | {"expected": {"spans_anywhere": [it]}} for name, it in entries.items()}
    results = judge(conform, cases)
    (absent,) = results["fail absent"]["mismatches"]
    assert absent["message"] == "no span called step_3 was exported"
    (width,) = results["fail width"]["mismatches"]
    assert width["path"] == "spans_anywhere/step_2/duration_ms/min"
