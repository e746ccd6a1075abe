"""The reference engine on graphs that are very large, or that never end."""

import json
from typing import Any

import pytest
from conftest import Conform

Graph = dict[str, Any]

COUNTER = {"fields": {"n": {"type": "int", "default": 0}}}


def one_node(node: dict[str, Any], state: dict[str, Any], to: str = "END") -> Graph:
    return {
        "state": state,
        "entry": "only",
        "nodes": {"only": node},
        "edges": [{"from": "only", "to": to}],
    }


def run(conform: Conform, case: Graph) -> Any:
    return conform.cases("run", conform.write("case.yaml", json.dumps(case)))["case"]


def fan_out_over(items: list[int], **settings: Any) -> Graph:
    state = {
        "fields": {
            "items": {"type": "list<int>", "default": items},
            "results": {"type": "list<int>", "reducer": "append", "default": []},
        }
    }
    fan_out = {
        "subgraph": "double",
        "items_field": "items",
        "item_field": "n",
        "collect_field": "n",
        "target_field": "results",
    }
    double = {"sleep_ms": 5, "update_from_field": {"n": "n", "multiplier": 2}}
    return {
        **one_node({"fan_out": fan_out | settings}, state),
        "subgraphs": {"double": one_node(double, COUNTER)},
        "expected": {"final_state": {"items": items, "results": [2 * n for n in items]}},
    }


@pytest.mark.optimised
def test_a_fan_out_of_ten_thousand_keeps_its_order(conform: Conform) -> None:
    case = fan_out_over(list(range(10_000)), concurrency=None)
    assert run(conform, case)["verdict"] == "pass"


def test_an_error_rises_through_two_hundred_subgraphs(conform: Conform) -> None:
    levels = {f"level{n}": one_node({"subgraph": f"level{n + 1}"}, COUNTER) for n in range(199)}
    levels["level199"] = one_node({"raises": "from the depths"}, COUNTER)
    case = {
        **one_node({"subgraph": "level0"}, COUNTER),
        "subgraphs": levels,
        "expected_error": {"category": "node_exception", "message": "from the depths"},
    }
    assert run(conform, case)["verdict"] == "pass"


def test_a_mismatch_at_the_bottom_of_a_deep_tree_is_found(conform: Conform) -> None:
    levels = {f"level{n}": one_node({"subgraph": f"level{n + 1}"}, COUNTER) for n in range(60)}
    levels["level60"] = one_node({"update": {"n": 1}}, COUNTER)
    span: Graph = {"name": "only", "status": "ERROR"}
    for _ in levels:
        span = {"name": "only", "children": [span]}
    case = {
        **one_node({"subgraph": "level0"}, COUNTER),
        "subgraphs": levels,
        "expected": {"span_tree": [{"name": "openarmature.invocation", "children": [span]}]},
    }
    paths = [mismatch["path"] for mismatch in run(conform, case)["mismatches"]]
    assert paths == [f"span_tree/openarmature.invocation{'/only' * 62}/status"]


def test_a_loop_that_never_ends_is_an_error_that_says_so(conform: Conform) -> None:
    loop = one_node({"update": {"n": 1}}, COUNTER, to="only")
    result = run(conform, {**loop, "expected": {"final_state": {"n": 1}}})
    assert result["verdict"] == "error"
    assert "make its loop reach END" in json.dumps(result)


def test_a_loop_whose_state_grows_is_stopped_by_the_limit_on_evidence(
    conform: Conform,
) -> None:
    state = {"fields": {"log": {"type": "list<int>", "reducer": "append", "default": []}}}
    loop = one_node({"update": {"log": list(range(100))}}, state, to="only")
    result = run(conform, {**loop, "expected": {"final_state": {"log": []}}})
    assert result["verdict"] == "error"
    assert "look for a loop that never ends" in json.dumps(result)
