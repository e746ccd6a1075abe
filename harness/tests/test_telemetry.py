"""The OpenTelemetry assertions fail, or refuse a fixture, where they should."""

import json
from typing import Any

import pytest
from conftest import Conform

LONG_MESSAGE = {"role": "user", "content_repeat": {"char": "x", "bytes": 400}}
MESSAGES = "openarmature.llm.input.messages"


def judged(conform: Conform, node: dict[str, Any], **keys: object) -> dict[str, Any]:
    """The result of a case with one node and these further keys."""
    case = {
        "state": {"fields": {}},
        "entry": "only",
        "nodes": {"only": node},
        "edges": [{"from": "only", "to": "END"}],
        **keys,
    }
    result: dict[str, Any] = conform.cases("run", conform.write("it.yaml", json.dumps(case)))["it"]
    return result


@pytest.mark.parametrize(
    ("cap", "entry", "verdict"),
    [
        (256, {"max_bytes": 256}, "pass"),
        (257, {"max_bytes": 256}, "fail"),
        (1000, {"max_bytes": 1000}, "fail"),
        (256, {"marker_pattern": "truncated"}, "fail"),
        (256, {}, "error"),
    ],
    ids=[
        "truncated",
        "too long",
        "merely short",
        "pattern not at the end",
        "asserts nothing",
    ],
)
def test_a_truncation_entry_demands_a_truncated_attribute(
    conform: Conform, cap: int, entry: dict[str, Any], verdict: str
) -> None:
    result = judged(
        conform,
        {"calls_llm": {"messages": [LONG_MESSAGE], "response": "ok"}},
        otel_observer={"disable_provider_payload": False, "payload_byte_cap": cap},
        expected={"llm_spans": [{"attribute_truncation": {MESSAGES: entry}}]},
    )
    assert result["verdict"] == verdict


def test_a_cap_below_the_minimum_raises_when_the_observer_is_constructed(
    conform: Conform,
) -> None:
    result = judged(
        conform,
        {"noop": True},
        otel_observer={"payload_byte_cap": 255},
        expected_error={"raised_at": "registration"},
    )
    assert result["verdict"] == "pass"


@pytest.mark.parametrize(
    ("expected", "verdict"),
    [
        ({"log_records": [{"body": "hello", "count": 1}]}, "pass"),
        ({"log_records": [{"body": "hello", "count": 2}]}, "fail"),
        ({"log_records": [{"body": "hello", "level": "WARNING"}]}, "fail"),
        ({"log_records_absent": [{"body": "hello", "level": "WARNING"}]}, "pass"),
        ({"log_records_absent": [{"body": "hello"}]}, "fail"),
    ],
)
def test_log_records_are_counted_and_excluded(
    conform: Conform, expected: dict[str, Any], verdict: str
) -> None:
    result = judged(conform, {"emits_log": {"message": "hello"}}, expected=expected)
    assert result["verdict"] == verdict


def test_a_record_outside_any_span_matches_no_trace_id(conform: Conform) -> None:
    result = judged(
        conform,
        {"emits_log": {"message": "hello"}},
        otel_observer={"attached": False},
        expected={"log_records": [{"body": "hello", "trace_id": "<trace_id_any>"}]},
    )
    assert [mismatch["path"] for mismatch in result["mismatches"]] == ["log_records/0/trace_id"]


def test_runs_that_differ_in_an_attribute_are_not_deterministic(
    conform: Conform,
) -> None:
    check = {
        "compare_runs": [0, 1],
        "compare": ["span_attributes_excluding_ignored"],
        "ignore_attributes": ["openarmature.invocation_id"],
        "require_equal": True,
    }
    result = judged(conform, {"noop": True}, invocations=2, expected={"determinism_check": check})
    assert result["verdict"] == "fail"


def test_only_a_failed_root_span_says_that_the_call_is_meant_to_raise(
    conform: Conform,
) -> None:
    failed_node = {"children": [{"name": "only", "status": "ERROR"}]}
    for root, verdict in [(failed_node, "fail"), ({"status": "ERROR"}, "pass")]:
        result = judged(conform, {"raises": "boom"}, expected={"span_tree": [root]})
        assert result["verdict"] == verdict


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"otel_observer": {"attached": False}}, "attached: false"),
        ({"detached_fan_outs": ["only"]}, "no `fan_out` node is called `only`"),
    ],
)
def test_a_contradictory_case_is_refused(
    conform: Conform, keys: dict[str, Any], complaint: str
) -> None:
    result = judged(conform, {"noop": True}, expected={"span_tree": [{"status": "OK"}]}, **keys)
    assert result["verdict"] == "error"
    assert complaint in json.dumps(result)
