"""Wire and event assertions fail when they should, and bad LLM fixtures are refused."""

import json
import sys
from typing import Any

import pytest
from conftest import Conform

# Sends the bytes that it was started with to the case's mock, in place of a real request.
SENDER = """
import http.client, json, sys, urllib.parse
path, bodies = sys.argv[1], json.load(open("bodies.json"))
for line in sys.stdin:
    message = json.loads(line)
    reply = {"protocol": 1, "engine": {"name": "sender", "version": "1"},
             "features": ["llm.openai", "llm.gemini"]}
    if "plan" in message:
        url = urllib.parse.urlsplit(message["plan"]["loopback"])
        for body in bodies:
            connection = http.client.HTTPConnection(url.netloc)
            connection.request("POST", f"{url.path}/providers/llm{path}", body,
                               {"Content-Type": "application/json", "X-Key": "k"})
            connection.getresponse().read()
        reply = {"results": [{"outcome": "completed"}]}
    print(json.dumps({"id": message["id"], **reply}), flush=True)
"""
CHAT = "/v1/chat/completions"
GEMINI = "/v1beta/models/m:generateContent"
HELLO = [{"role": "user", "content": "Hello."}]
ANSWER = {
    "body": {
        "choices": [
            {
                "message": {"role": "assistant", "content": "Hi."},
                "finish_reason": "stop",
            }
        ]
    }
}
DIRECT = {
    "call": {"operation": "complete", "model": "m", "messages": HELLO},
    "mock_provider": {"responses": [ANSWER, ANSWER]},
}


def in_graph(slot: dict[str, Any], **node: object) -> dict[str, Any]:
    return {
        "entry": "ask",
        "nodes": {"ask": node or {"calls_llm": {"messages": HELLO}}},
        "edges": [{"from": "ask", "to": "END"}],
        "mock_llm": [ANSWER],
        "typed_observers": [{"name": "all", "kind": "typed_event_collector"}],
        "expected": {"observers": {"all": slot}},
    }


def verdict(conform: Conform, case: dict[str, Any], *options: str) -> str:
    fixture = conform.write("case.yaml", json.dumps(case))
    return conform.verdicts("run", fixture, *options)["case"]


@pytest.mark.parametrize(
    ("key", "written", "path", "bodies", "expected"),
    [
        ("request", {"a": 1}, CHAT, ['{"a": 1}'], "pass"),
        ("request", {"a": 1}, CHAT, ['{"a": 1, "a": 1}'], "fail"),
        ("request", {"a": 1}, CHAT, ['{"a": 1, "b": null}'], "fail"),
        ("request", {"a": 1}, CHAT, ['{"a": 1}', '{"a": 1}'], "fail"),
        ("request", {"a": 1}, CHAT, [], "fail"),
        ("request", {"model": "m"}, GEMINI, ["{}"], "pass"),
        ("request", {"model": "m"}, GEMINI, ['{"model": "m"}'], "fail"),
        ("request_includes", {"a": 1}, CHAT, ['{"a": 1, "b": 2}'], "pass"),
        ("request_includes", {"a": None}, CHAT, ["{}"], "fail"),
        (
            "request_includes",
            {"tools": [{"input_schema": {"type": "object"}}]},
            CHAT,
            ['{"tools": [{"input_schema": {"type": "object", "title": "t"}}]}'],
            "fail",
        ),
        ("request_absent_keys", ["b"], CHAT, ["{}", '{"b": null}'], "fail"),
        ("request_count", 1, CHAT, ['{"a": 1, "a": 2}'], "fail"),
        ("headers", {"x-KEY": "k"}, CHAT, ["{}"], "pass"),
        ("headers", {"x-KEY": "k"}, CHAT, [], "fail"),
        ("url", GEMINI + "?alt=sse", GEMINI + "?key=k&alt=sse", ["{}"], "pass"),
        ("url", GEMINI + "?alt=sse", GEMINI + "?alt=sse&key=k", ["{}"], "pass"),
        ("url", GEMINI + "?alt=sse", GEMINI + "?key=k", ["{}"], "fail"),
    ],
)
def test_wire_assertions_judge_the_bytes_that_were_sent(
    conform: Conform,
    key: str,
    written: object,
    path: str,
    bodies: list[str],
    expected: str,
) -> None:
    conform.write("bodies.json", json.dumps(bodies))
    sender = conform.write("sender.py", SENDER)
    case = {**DIRECT, f"expected_wire_{key}": written}
    assert verdict(conform, case, "--adapter", f"{sys.executable} {sender} '{path}'") == expected


@pytest.mark.parametrize(
    "slot",
    [
        {"contains_event": {"event_type": "LlmFailedEvent"}},
        {
            "contains_event": {
                "event_type": "LlmCompletionEvent",
                "fields_absent_keys": ["call_id"],
            }
        },
        {"contains_exactly_one_event_of_type": "NodeEvent"},
        {"event_counts": [{"event_type": "NodeEvent", "count": 1}]},
        {
            "contains_events_in_order": {
                "event_type": "NodeEvent",
                "events": [{"step": 0}],
            }
        },
        {"every_captured_event_has": {"phase": "started"}},
        {"captured_event_field_values_cover": {"field": "step", "values": [0, 1]}},
        {
            "relative_order_of_events_matching": {
                "expected_order": [{"phase": "completed"}, {"phase": "started"}]
            }
        },
    ],
)
def test_a_false_statement_about_collected_events_fails(
    conform: Conform, slot: dict[str, Any]
) -> None:
    assert verdict(conform, in_graph(slot)) == "fail"


@pytest.mark.parametrize(
    ("case", "complaint"),
    [
        (
            {**DIRECT, "expected_wire_request": {}, "expected_wire_request_count": 2},
            "the count must be 1",
        ),
        (
            {**DIRECT, "expected_wire_request_includes": {"absent_keys": ["a"]}},
            "expected_wire_request_absent_keys",
        ),
        (
            in_graph({"contains_event": {"event_type": "NodeEvent", "fields": {"modl": 1}}}),
            "the nearest known key is `model`",
        ),
        (
            in_graph({"contains_event_of_type": "NodeEvent"}, calls_llm={}),
            "give the call `messages`",
        ),
    ],
)
def test_a_bad_fixture_is_refused_with_its_reason(
    conform: Conform, case: dict[str, Any], complaint: str
) -> None:
    done = conform("run", conform.write("case.yaml", json.dumps(case)))
    assert done.returncode == 1
    assert "ERROR" in done.stdout
    assert complaint in done.stdout


def test_the_engine_refuses_a_base_url_that_is_not_the_loopback(
    conform: Conform,
) -> None:
    plan = {
        "features": ["llm.openai"],
        "loopback": "nowhere",
        "providers": {"p": {"kind": "llm", "vendor": "openai", "model": "m", "endpoint": "p"}},
        "actions": [{"do": "steps", "steps": [{"do": "ready", "provider": "p"}]}],
    }
    lines = [{"id": 0, "hello": {"protocol": 1}}, {"id": 1, "plan": plan}]
    done = conform("adapter", "serve", stdin="".join(json.dumps(line) + "\n" for line in lines))
    assert "only http://127.0.0.1" in json.loads(done.stdout.splitlines()[1])["error"]


@pytest.mark.parametrize(
    ("capability", "mapping", "has_native_output", "request_without_it"),
    [
        (
            "llm_strict_native_schema",
            "openai",
            True,
            {"response_format": {"json_schema": {"strict": False}}},
        ),
        (
            "llm_prompt_augmentation_fallback",
            "openai",
            False,
            {"response_format": {"type": "json_schema"}},
        ),
        ("anthropic_fallback_tool_coercion", "anthropic", False, {"system": "<any-string>"}),
    ],
)
def test_a_capability_taken_from_the_engine_changes_its_request(
    conform, capability, mapping, has_native_output, request_without_it
):
    case = {
        "mapping": mapping,
        "call": {
            "operation": "complete",
            "messages": [{"role": "user", "content": "Describe nothing."}],
            "config": {"max_tokens": 8},
            "response_schema": {"type": "object", "properties": {}, "additionalProperties": False},
        },
        "mock_provider": {
            "capabilities": {"supports_native_structured_output": has_native_output},
            "responses": [{"status": 503}],
        },
        "expected_wire_request_includes": request_without_it,
        "expected": {"raises": {"category": "provider_unavailable"}},
    }
    file = conform.write("gated.yaml", json.dumps(case))
    assert conform.verdicts("run", file) == {"gated": "fail"}
    assert conform.verdicts("run", file, "--without", capability) == {"gated": "pass"}
