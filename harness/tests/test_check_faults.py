"""`conform check` on the faults that people report, and on what only looks like one."""

import base64
import json
from typing import Any
from urllib.parse import quote, quote_plus

import pytest
from conftest import REPOSITORY, Conform
from otlp_traces import (
    AGENT_RUN_EXPECTED,
    CHAT,
    TOOL,
    Span,
    agent_run,
    attributes,
    chat,
    json_line,
    langfuse_export,
    nanoseconds,
    observation,
    span,
    span_id,
)

SECRET = "the vault code"


def findings(conform: Conform, trace: str, *options: object) -> dict[str, str]:
    """The message of each mismatch, by its path."""
    (case,) = conform.cases("check", conform.write("trace.json", trace), *options).values()
    found = {each["path"]: each["message"] for each in case.get("mismatches", [])}
    assert case["verdict"] == ("fail" if found else "pass"), case
    return found


def judged(conform: Conform, spans: list[Span], language: str | None = "python") -> dict[str, str]:
    expectation = conform.write("run.yaml", AGENT_RUN_EXPECTED)
    return findings(conform, json_line(spans, language), "--expect", expectation)


def changed(position: int, replacement: Span | None = None, **fields: Any) -> list[Span]:
    spans = agent_run()
    spans[position] = (replacement or spans[position]) | fields
    return spans


def exception(message: Any) -> list[dict[str, Any]]:
    return [{"name": "exception", "attributes": attributes({"exception.message": message})}]


# Each is the spans with a fault, the mismatch that names it, and its clean twin.
RULE_FAULTS = {
    "parent filtered out": (agent_run()[1:], "structure/missing_parent/chat small", agent_run()),
    "parent never ended": (
        changed(0, endTimeUnixNano="0"),
        "structure/ends_before_start/run",
        agent_run(),
    ),
    "server whose parent is known to be local": (
        changed(0, parentSpanId=span_id(9), kind=2, flags=0x100),
        "structure/missing_parent/run",
        changed(0, parentSpanId=span_id(9), kind=2),
    ),
    "no id": (changed(3, spanId=""), "structure/missing_id/execute_tool search", agent_run()),
    "call recorded twice": (
        [*agent_run(), chat(5, 2, {"gen_ai.response.id": "reply-2"})],
        "genai/recorded_twice/chat small",
        [*agent_run(), chat(5, 2)],
    ),
    "call recorded by two libraries": (
        [
            span(
                1,
                None,
                "wrapper",
                values={"openinference.span.kind": "LLM", "llm.token_count.prompt": 9},
            ),
            span(2, 1, "retry"),
            chat(3, 2),
        ],
        "genai/recorded_twice/chat small",
        [chat(1, None), span(2, 1, "tool", 10, 40, TOOL), chat(3, 2, {"gen_ai.response.id": ""})],
    ),
    "model span without width": (
        changed(1, endTimeUnixNano=nanoseconds(10)),
        "timing/no_width/chat small",
        changed(1, endTimeUnixNano=nanoseconds(10.001)),
    ),
    "tool span without width": (
        [span(1, None, "tool", 5, 5, TOOL)],
        "timing/no_width/tool",
        [span(1, None, "marker", 5, 5)],
    ),
    "child before its parent": (
        changed(1, startTimeUnixNano=nanoseconds(-3)),
        "timing/starts_before_parent/chat small",
        changed(1, startTimeUnixNano=nanoseconds(-1), endTimeUnixNano=nanoseconds(101)),
    ),
    "OK beside error.type": (
        changed(1, chat(2, 1, {"error.type": "Timeout"}, status={"code": 1})),
        "genai/error_without_status/chat small",
        changed(1, chat(2, 1, {"error.type": "Timeout"}, status={"code": 2})),
    ),
    "finish reasons as a string": (
        changed(1, chat(2, 1, {"gen_ai.response.finish_reasons": "stop"})),
        "genai/attribute_type/chat small",
        changed(1, chat(2, 1, {"gen_ai.response.finish_reasons": []})),
    ),
    "tokens as a double": (
        changed(1, chat(2, 1, {"gen_ai.usage.input_tokens": 12.0})),
        "genai/attribute_type/chat small",
        changed(1, chat(2, 1, {"gen_ai.request.temperature": 1})),
    ),
    "negative token count": (
        changed(1, chat(2, 1, {"gen_ai.usage.output_tokens": -1})),
        "genai/negative_tokens/chat small",
        changed(1, chat(2, 1, {"gen_ai.usage.output_tokens": 0})),
    ),
    "unknown model": (
        changed(1, chat(2, 1, {"gen_ai.response.model": "Unknown"})),
        "genai/placeholder_model/chat small",
        changed(1, chat(2, 1, {"gen_ai.response.model": "unknown-7b"})),
    ),
}


@pytest.mark.parametrize("fault", RULE_FAULTS)
def test_a_rule_finds_the_fault_and_passes_its_twin(conform: Conform, fault: str) -> None:
    faulty, path, twin = RULE_FAULTS[fault]
    assert f"rules/{path}" in findings(conform, json_line(faulty))
    assert findings(conform, json_line(twin)) == {}


def test_the_clean_run_meets_its_expectation(conform: Conform) -> None:
    assert judged(conform, agent_run()) == {}


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        (
            changed(3, traceId="ab" * 16, parentSpanId=""),
            "the span execute_tool search is at the top, where it was expected under run",
        ),
        (
            changed(2, parentSpanId=span_id(2)),
            "the span chat small is under run/chat small, where it was expected under run",
        ),
        (agent_run()[:3], "the span execute_tool search is missing under run"),
        (
            changed(1, attributes=[], droppedAttributesCount=7),
            "the SDK dropped 7 of this span's attributes at its limit",
        ),
    ],
    ids=["split in two traces", "parallel call under another", "no tool span", "dropped"],
)
def test_an_expectation_says_what_is_wrong(
    conform: Conform, spans: list[Span], message: str
) -> None:
    assert any(message in found for found in judged(conform, spans).values())


@pytest.mark.parametrize(
    "spans",
    [
        changed(0, parentSpanId=span_id(9), flags=0x300),
        changed(0, span(1, 9, "run", values={"langfuse.internal.as_root": True})),
        agent_run() + agent_run(),
        changed(0, droppedAttributesCount=7),
        changed(1, events=exception("no secret"), status={"code": 2, "message": "none"}),
    ],
    ids=["remote parent", "invented parent", "sent twice", "others dropped", "harmless error"],
)
def test_no_false_alarm(conform: Conform, spans: list[Span]) -> None:
    assert judged(conform, spans) == {}


@pytest.mark.parametrize(("language", "passes"), [("nodejs", True), (None, True), ("go", False)])
def test_only_javascript_may_send_a_whole_double_as_an_integer(
    conform: Conform, language: str | None, passes: bool
) -> None:
    spans = changed(1, chat(2, 1, {"gen_ai.request.temperature": {"intValue": 1}}))
    assert (judged(conform, spans, language) == {}) == passes


@pytest.mark.parametrize(("count", "paths"), [(2, []), (0, ["spans_anywhere/chat small"])])
def test_part_of_the_traces_can_be_asserted(conform: Conform, count: int, paths: list[str]) -> None:
    expected = {
        "span_tree_include": [{"name": "run", "children_include": [{"name": "chat small"}]}],
        "spans_anywhere": [{"name": "chat small", "count": count}],
    }
    expectation = conform.write("e.yaml", json.dumps({"expected": expected}))
    trace = json_line([*agent_run(), span(9, None, "health check")])
    assert list(findings(conform, trace, "--expect", expectation)) == paths


def test_spans_that_break_a_rule_alike_are_one_mismatch(conform: Conform) -> None:
    found = findings(conform, json_line([span(n, 90 + n, "step", 20 - n) for n in range(1, 8)]))
    (message,) = found.values()
    assert span_id(7) in message
    assert "and 6 more" in message


def test_semconv_applies_only_when_it_is_chosen(conform: Conform) -> None:
    old = {"gen_ai.system": "openai", "gen_ai.request.model": "small"}
    trace = json_line(
        [span(1, None, "a", values=old, droppedAttributesCount=2), span(2, None, "b", values=CHAT)]
    )
    assert list(findings(conform, trace)) == ["rules/genai/attributes_dropped/a"]
    found = findings(conform, trace, "--rules", "semconv")
    assert list(found) == [
        "rules/semconv/missing_attribute/a",
        "rules/semconv/span_name/b",
        "rules/semconv/retired_attribute/a",
    ]
    assert (
        "no gen_ai.operation.name; the SDK dropped 2" in found["rules/semconv/missing_attribute/a"]
    )
    assert findings(conform, json_line(agent_run()), "--rules", "semconv") == {}


def test_a_baseline_excuses_one_fault_and_no_other(conform: Conform) -> None:
    entry = {"path": "<re:rules/genai/placeholder_model/.*>", "observed": "<re:.*unknown.*>"}
    entries = [{"every_case": [entry], "reason": "The library does not know it."}]
    baseline = conform.write("baseline.yaml", json.dumps({"format": 1, "entries": entries}))
    for tokens, verdict in ((1, "known"), (-1, "fail")):
        values = {"gen_ai.response.model": "unknown", "gen_ai.usage.input_tokens": tokens}
        trace = conform.write("trace.json", json_line([chat(1, None, values)]))
        assert conform.verdicts("check", trace, "--baseline", baseline) == {"trace": verdict}


ROOT = observation("run", None)


@pytest.mark.parametrize(
    ("export", "paths"),
    [
        (langfuse_export(observation("run", "invented"), observation("step", "run")), []),
        (langfuse_export(ROOT, observation("tick", "run", "EVENT", endTime=None)), []),
        (langfuse_export(ROOT, observation("t", "run", "TOOL", endTime=ROOT["startTime"])), []),
        (langfuse_export(ROOT, ROOT), []),
        (langfuse_export(observation("a", "0" * 16), name=None), []),
        (langfuse_export(observation("a", "invented", input="hi"), input="hi"), []),
        (langfuse_export(observation("a", "0123456789abcdef", input="hi")), []),
        (langfuse_export(observation("a", "lost", input="hi")), ["structure/missing_parent/a"]),
        (
            langfuse_export(observation("a", "lost", metadata={"scope": {"name": "openai"}})),
            ["structure/missing_parent/a"],
        ),
        (langfuse_export(ROOT, observation("a", "lost")), ["structure/missing_parent/a"]),
        (langfuse_export(observation("a", "lost"), name=None), ["structure/missing_parent/a"]),
        (
            langfuse_export(observation("a", "run"), observation("b", "run")),
            ["structure/missing_parent/a", "structure/missing_parent/b"],
        ),
        (langfuse_export(observation("a", None, endTime=None)), ["timing/never_ended/a"]),
        (
            langfuse_export(
                observation("a", None, "GENERATION", model="unknown", usageDetails={"input": -2}),
                observation("b", "a", "GENERATION", endTime=ROOT["startTime"]),
            ),
            [
                "timing/no_width/b",
                "genai/negative_tokens/a",
                "genai/placeholder_model/a",
            ],
        ),
    ],
)
def test_rules_on_a_langfuse_export(conform: Conform, export: str, paths: list[str]) -> None:
    assert list(findings(conform, export)) == [f"rules/{path}" for path in paths]


def test_a_parent_that_may_have_been_lost_is_pointed_out(conform: Conform) -> None:
    for name, is_doubtful in (("run", False), ("step", True)):
        done = conform("check", stdin=langfuse_export(observation(name, "absent")))
        assert (done.returncode, "Took 1 absent parent" in done.stdout) == (0, is_doubtful)


def test_no_span_can_be_ruled_out_of_langfuse_data(conform: Conform) -> None:
    expectation = conform.write("e.yaml", "expected: {spans_anywhere: [{name: run, count: 0}]}")
    assert "spans_anywhere" in findings(conform, langfuse_export(ROOT), "--expect", expectation)


def metric(**point: Any) -> str:
    metrics = [{"name": "calls", "sum": {"dataPoints": [point]}}]
    return json.dumps({"resourceMetrics": [{"scopeMetrics": [{"metrics": metrics}]}]})


LOG = {"resourceLogs": [{"scopeLogs": [{"logRecords": [{"body": {"stringValue": SECRET}}]}]}]}
LEAKS = {
    "exception.message": json_line(changed(1, events=exception(f"bad input: {SECRET}"))),
    "status_description": json_line(changed(1, status={"code": 2, "message": SECRET})),
    "name": json_line(changed(3, name="x" * 195 + SECRET, parentSpanId=span_id(9))),
    "attributes/gen_ai.request.temperature": json_line(
        changed(1, chat(2, 1, {"gen_ai.request.temperature": "x" * 230 + SECRET}))
    ),
    "attributes/raw": json_line(
        changed(1, chat(2, 1, {"raw": {"bytesValue": base64.b64encode(SECRET.encode()).decode()}}))
    ),
    "links": json_line(changed(1, links=[{"attributes": attributes({SECRET: 1})}])),
    "resource/service.name": json_line(agent_run()).replace("shop", SECRET),
    "body of logs": json_line(agent_run()) + json.dumps(LOG),
    "a metric": json_line(agent_run()) + metric(attributes=attributes({"question": SECRET})),
    "a trace state": json_line(changed(1, traceState=f"shop={SECRET}")),
    "other exported data": json_line(
        changed(0, attributes=attributes({"twice": SECRET}) + attributes({"twice": ""}))
    ),
    "input/question of run": langfuse_export(ROOT | {"input": json.dumps({"question": SECRET})}),
    "scores/comment": langfuse_export(ROOT, scores=[{"comment": SECRET}]),
}


@pytest.mark.parametrize("place", LEAKS)
def test_a_leak_is_found_and_no_report_repeats_it(conform: Conform, place: str) -> None:
    expectation = conform.write("run.yaml", AGENT_RUN_EXPECTED)
    assert place in findings(conform, LEAKS[place], "--expect", expectation)["never_exported"]
    kinds = ("junit", "json", "markdown", "html")
    options = [word for kind in kinds for word in (f"--{kind}", f"report.{kind}")]
    done = conform("check", "trace.json", "--expect", expectation, "--verbose", *options)
    assert done.returncode == 1
    for text in [done.stdout, *((conform.folder / f"report.{kind}").read_text() for kind in kinds)]:
        assert "never_exported" in text
        assert SECRET[:5] not in text.replace("the value", "").replace("the verdict", "")


def test_a_secret_is_found_inside_json_text(conform: Conform) -> None:
    secret = 'pässword "x"'
    expectation = conform.write("e.yaml", json.dumps({"expected": {"never_exported": [secret]}}))
    trace = json_line([span(1, None, "a", values={"k": json.dumps([json.dumps(secret)])})])
    assert list(findings(conform, trace, "--expect", expectation)) == ["never_exported"]


ESCAPED = """a/b <c> 'd' "é"!"""


@pytest.mark.parametrize(
    "value",
    [
        quote(ESCAPED),
        quote_plus(ESCAPED),
        quote(ESCAPED, safe="!*'()"),
        repr([ESCAPED]),
        r"a/b \u003Cc\u003E \u0027d\u0027 \u0022\u00E9\u0022!",
        json.dumps(ESCAPED).replace("/", "\\/"),
        json.dumps(ESCAPED, ensure_ascii=False).replace("<", "\\u003c").replace(">", "\\u003e"),
    ],
)
def test_a_secret_is_found_however_it_is_escaped(conform: Conform, value: str) -> None:
    block = conform.write("e.yaml", f"expected:\n  never_exported:\n    - |\n      {ESCAPED}\n")
    for text, paths in ((value, ["never_exported"]), (value.replace("b", "x"), [])):
        trace = json_line([span(1, None, "a", values={"k": text})])
        assert list(findings(conform, trace, "--expect", block)) == paths


def test_the_time_of_a_metric_is_no_leak(conform: Conform) -> None:
    expectation = conform.write("e.yaml", "expected: {never_exported: ['1760']}")
    trace = json_line(agent_run()) + metric(timeUnixNano=nanoseconds(0))
    assert not findings(conform, trace, "--expect", expectation)


def test_the_attributes_of_vercels_sdk_are_judged(conform: Conform) -> None:
    values = {"ai.model.id": "unknown", "ai.usage.promptTokens": -1}
    assert list(findings(conform, json_line([span(1, None, "a", values=values)]))) == [
        "rules/genai/negative_tokens/a",
        "rules/genai/placeholder_model/a",
    ]


def test_the_reference_engine_keeps_the_rules(conform: Conform) -> None:
    done = conform(
        "run", REPOSITORY / "fixtures/observability", "--rules", "structure,timing,genai"
    )
    assert done.returncode == 0, done.stdout


def test_run_applies_the_chosen_rules(conform: Conform) -> None:
    fixture = REPOSITORY / "fixtures/observability/call-spans.yaml"
    done = conform("run", fixture, "--rules", "semconv")
    assert done.returncode == 1
    assert "rules/semconv/" in done.stdout
