"""The edges of conformance-adapter §5 and §8.4: what holds, what fails and what is refused."""

import json

import pytest

QUESTION = {"role": "user", "content": "High water?"}
REPLY = {"body": {"choices": [{"message": {"content": "At six."}, "finish_reason": "stop"}]}}
EXTRAS = {"extras": {"gauge": {"port": "Leith", "datum": 2}, "unit": None}}
TOOL_TURNS = [
    QUESTION,
    {"role": "assistant", "tool_calls": [{"id": "t", "name": "n", "arguments": {"a": 1, "b": 2}}]},
    {"role": "tool", "tool_call_id": "t", "content": "06:00"},
]


def graph(node=None, **keys):
    nodes = {"a": node or {"update": {}}}
    return {"entry": "a", "nodes": nodes, "edges": [{"from": "a", "to": "END"}], **keys}


def asking(messages=(QUESTION,), **keys):
    call = {"calls_llm": {"messages": messages}}
    return graph(call, **{"mock_llm": [REPLY], "typed_observers": [{"name": "all"}], **keys})


def direct(**keys):
    call = {"operation": "complete", "messages": [QUESTION], "config": EXTRAS}
    return {"call": call, "mock_provider": {"responses": [REPLY]}, **keys}


def gemini(**includes):
    reply = {"body": {"promptFeedback": {"blockReason": "SAFETY"}}}
    mock = {"responses": [reply]}
    return direct(mapping="gemini", mock_provider=mock, expected_wire_request_includes=includes)


def parsed_call(arguments):
    messages = [{}, {"tool_calls": [{"arguments": arguments}]}, {}]
    span = {"attribute_parses_as_messages": {"openarmature.llm.input.messages": messages}}
    observer = {"disable_provider_payload": False}
    return asking(TOOL_TURNS, otel_observer=observer, expected={"llm_spans": [span]})


def collected(**assertions):
    return {"observers": {"all": assertions}}


def resumed(**keys):
    crash = {"checkpointer": "in_memory", "crash_injection": {"after_node": "a"}}
    return asking(**crash, resume={"from_first_run": True, **keys})


VERDICTS = {
    "an_absence_alone_holds": (graph(expected={"langfuse_trace_absent_keys": ["userId"]}), "pass"),
    "an_absence_alone_fails": (graph(expected={"langfuse_trace_absent_keys": ["name"]}), "fail"),
    "empty_entries_count_items": (graph(expected={"expected_attempt_events": [{}, {}]}), "pass"),
    "too_few_empty_entries": (graph(expected={"expected_attempt_events": [{}]}), "fail"),
    "an_extra_whole": (
        direct(expected_wire_request_includes={"gauge": {"port": "Leith", "datum": 2}}),
        "pass",
    ),
    "an_extra_in_part": (direct(expected_wire_request_includes={"gauge": {"datum": 2}}), "fail"),
    "a_gemini_extra_in_part": (gemini(generationConfig={"gauge": {"datum": 2}}), "fail"),
    "a_missing_member_is_absent": (gemini(generationConfig_absent_keys=["seed"]), "pass"),
    "a_null_member_is_not_absent": (gemini(generationConfig_absent_keys=["unit"]), "fail"),
    "a_null_member_is_not_absent_from_within": (
        gemini(generationConfig={"absent_keys": ["unit"]}),
        "fail",
    ),
    "a_missing_member_is_not_null": (
        direct(expected_wire_request_includes={"tools": None}),
        "fail",
    ),
    "parsed_arguments_whole": (parsed_call({"a": 1, "b": 2}), "pass"),
    "parsed_arguments_in_part": (parsed_call({"a": 1}), "fail"),
    "a_value_that_no_event_has": (
        asking(
            expected=collected(
                captured_event_field_values_cover={"field": "finish_reason", "values": ["length"]}
            )
        ),
        "fail",
    ),
    "a_covered_value_may_repeat": (
        asking(
            expected=collected(
                captured_event_field_values_cover={"field": "finish_reason", "values": ["stop"] * 2}
            )
        ),
        "pass",
    ),
    "requests_of_each_invocation": (
        asking(mock_llm=[REPLY] * 2, invocations=[{"expected_wire_request_count": 1}] * 2),
        "pass",
    ),
    "requests_of_a_resume": (resumed(expected_wire_request_count=0), "pass"),
    "requests_before_a_resume_are_not_its_own": (resumed(expected_wire_request_count=1), "fail"),
    "raises_replaces_a_body": (
        asking(
            mock_llm=[{"status": 503, "body": {"error": "ebb"}, "raises": {"message": "flood"}}],
            expected_error={"category": "provider_unavailable", "message": "flood"},
        ),
        "pass",
    ),
}


def test_each_rule_gives_its_verdict(conform):
    cases = [{"name": name, **case} for name, (case, _) in VERDICTS.items()]
    verdicts = conform.verdicts("run", conform.write("rules.yaml", json.dumps({"cases": cases})))
    assert verdicts == {name: verdict for name, (_, verdict) in VERDICTS.items()}


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        (direct(expected={"raises": {"carries": {"error_message_mentions": []}}}), "empty list"),
        (direct(expected={"raises": {"category": "x"}, "response": {}}), "cannot both"),
        (asking(expected={"llm_spans": [{"attribute_truncation": {"k": {}}}]}), "how `k` was"),
        (graph(invocations=2, expected={"delivery_order": []}), "reads one call"),
        (
            graph(state={"fields": {"n_absent_keys": {"type": "int"}}}, expected={"success": True}),
            "another name",
        ),
        (
            asking(invocations=[{"expected_wire_request": [], "expected_wire_request_count": 1}]),
            "the count must be 0",
        ),
    ],
)
def test_what_the_spec_forbids_a_fixture_is_refused(conform, case, cause):
    result = conform.cases("run", conform.write("bad.yaml", json.dumps(case)))["bad"]
    assert (result["verdict"], result["category"]) == ("error", "fixture_schema_invalid")
    assert cause in result["message"]


def test_the_audit_gets_past_a_neighbour_in_an_existence_list(conform):
    schema = {"type": "object", "properties": {}, "additionalProperties": False}
    retry = {"max_attempts": 2, "reask": {"template": "JSON only."}}
    call = {"messages": [QUESTION], "response_schema": schema, "retry": retry}
    records = [{"attributes": {"openarmature.llm.attempt_index": index}} for index in (0, 1)]
    case = graph(
        {"calls_llm": call},
        mock_llm=[REPLY] * 2,
        expected_error={"category": "structured_output_invalid"},
        expected={"log_records": records},
    )
    done = conform("audit", conform.write("attempts.yaml", json.dumps(case)))
    assert done.returncode == 0, done.stdout


def test_the_audit_refutes_an_absence_inside_a_payload(conform):
    case = parsed_call({"a": 1, "b": 2})
    parsed = case["expected"]["llm_spans"][0]["attribute_parses_as_messages"]
    parsed["openarmature.llm.input.messages"][0] = {"absent_keys": ["signature"]}
    case["expected"]["no_failure_isolation_event"] = True
    done = conform("audit", conform.write("absences.yaml", json.dumps(case)))
    assert done.returncode == 0, done.stdout
