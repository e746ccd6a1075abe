"""What the graph directives refuse, and that their assertions notice a wrong expectation."""

import json
from typing import Any

import pytest
from conftest import Conform

TO_END = [{"from": "only", "to": "END"}]


def graph(node: dict[str, Any], **keys: Any) -> dict[str, Any]:
    """A graph of one node, `only`, over the fields `n` and `items`."""
    fields = {
        "n": {"type": "int", "default": 0},
        "items": {"type": "list", "default": [1, 2, 3], "reducer": "append"},
    }
    return {
        "state": {"fields": fields},
        "entry": "only",
        "nodes": {"only": node},
        "edges": TO_END,
        **keys,
    }


def field_of_type(text: str) -> dict[str, Any]:
    return graph({}, state={"fields": {"n": {"type": text}}})


def fan_out(**settings: Any) -> dict[str, Any]:
    fields = {"items_field": "items", "item_field": "n", "collect_field": "n"}
    return {"fan_out": {"subgraph": "leaf", "target_field": "items", **fields, **settings}}


def run(conform: Conform, case: dict[str, Any]) -> tuple[str, str]:
    """The case's verdict and the terminal report."""
    file = conform.write("case.yaml", json.dumps(case, indent=1))
    return conform.verdicts("run", file)["case"], conform("run", file).stdout


COMPLETES = {"expected": {"outcome": "completed"}}


@pytest.mark.parametrize(
    ("case", "complaint"),
    [
        (field_of_type("list<int"), "is not a type"),
        (field_of_type("dict<int>"), "is not a type"),
        (field_of_type("list<" * 100 + "int" + ">" * 100), "is not a type"),
        (graph({"subgraph": "ghost"}), "no subgraph called `ghost`"),
        (
            graph({"subgraph": "loop"}, subgraphs={"loop": graph({"subgraph": "loop"})}),
            "contains itself",
        ),
        (graph({}, middleware={"per_node": {"other": []}}), "no node called `other`"),
        (
            graph({}, edges=[{**TO_END[0], "when": {"field": "n"}}]),
            "needs a later edge",
        ),
        (
            graph({}, observers=[{"name": "o", "target": "inner"}]),
            "runs no subgraph called `inner`",
        ),
        (
            graph({"invoke_drain_events_for": {"snapshot_observer": "o"}}),
            "no observer called `o`",
        ),
        (graph({}, run_count=0), "must be from 1 to"),
        (graph({"update_pure_from_state": {"n": "n_squared"}}), "is not an operation"),
        (graph({"error_category": "provider_unavailable"}), "error_category"),
        (graph({"middleware": [{"type": "retry", "event_name": "e"}]}), "event_name"),
        (
            graph(
                {},
                transmissions=[{"payload": {"invocation_id": "<from x suspended outcome>"}}],
            ),
            "names no earlier transmission",
        ),
    ],
)
def test_a_case_that_cannot_mean_anything_is_an_error(
    conform: Conform, case: dict[str, Any], complaint: str
) -> None:
    verdict, report = run(conform, {**case, **COMPLETES})
    assert verdict == "error"
    assert complaint in report


RATE_LIMITED = {"raises": {"category": "provider_rate_limit", "message": "slow down"}}
LEAF = {"subgraphs": {"leaf": graph({})}}


@pytest.mark.parametrize(
    ("case", "key", "right", "wrong"),
    [
        (
            graph(RATE_LIMITED),
            "expected_error",
            {"category": "provider_rate_limit"},
            {"category": "node_exception"},
        ),
        (
            graph(RATE_LIMITED),
            "expected_error",
            {
                "carries": {
                    "message_mentions": ["slow", "down"],
                    "retry_after_present": False,
                }
            },
            {"carries": {"message_mentions": ["slow", "up"]}},
        ),
        (
            graph({}, edges=[{"from": "only", "to": "ghost"}]),
            "expected_compile_error",
            "dangling_edge",
            "unreachable_node",
        ),
        (
            graph({"update": {"n": 1}}),
            "expected",
            {"final_state": {"n": 1, "items_list_length": 3}},
            {"final_state": {"items_list_length": 3}},
        ),
        (
            graph(fan_out(), **LEAF),
            "expected",
            {"concurrency_invariant": {"max_in_flight": 3}},
            {"concurrency_invariant": {"max_in_flight": 2}},
        ),
        (
            graph({}),
            "expected",
            {
                "expected_observer_event": {"node_name": "only"},
                "expected_observer_event_absent_keys": ["error"],
            },
            {
                "expected_observer_event": {"node_name": "only"},
                "expected_observer_event_absent_keys": ["post_state"],
            },
        ),
        (
            graph({}),
            "expected",
            {"observer_event_invariants": {"only_node_events_count": 2}},
            {"observer_event_invariants": {"only_node_events_count": 0}},
        ),
    ],
)
def test_an_assertion_tells_right_from_wrong(
    conform: Conform, case: dict[str, Any], key: str, right: object, wrong: object
) -> None:
    assert run(conform, {**case, key: right})[0] == "pass"
    assert run(conform, {**case, key: wrong})[0] == "fail"


def test_a_claim_on_a_node_that_is_not_there_is_an_error(conform: Conform) -> None:
    claim = {"observer_event_invariants": {"misspelt_node_events_count": 0}}
    assert run(conform, {**graph({}), "expected": claim})[0] == "error"


def test_a_runtime_error_is_no_compile_error(conform: Conform) -> None:
    case = graph(
        {"raises": "boom"},
        expected_compile_error="node_exception",
        expected={"execution_order": ["only"]},
    )
    assert run(conform, case)[0] == "fail"


def test_an_instance_reads_undeclared_fields_from_the_item(conform: Conform) -> None:
    case = graph(
        {"fan_out": {"subgraph": "leaf", "items_field": "orders"}},
        state={"fields": {"total": {"type": "list", "default": [], "reducer": "append"}}},
        subgraphs={
            "leaf": {
                "entry": "only",
                "nodes": {"only": {"update_from_field": {"total": "price"}}},
                "edges": TO_END,
            }
        },
        initial_state={"orders": [{"price": 4}, {"price": 9}]},
        expected={"final_state": {"total": [4, 9], "orders": [{"price": 4}, {"price": 9}]}},
    )
    verdict, report = run(conform, case)
    assert verdict == "pass", report
