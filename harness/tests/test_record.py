"""What `conform record` prints, and what satisfies it."""

import json
import random
import uuid
from pathlib import Path
from typing import Any

import pytest
import yaml
from conftest import Conform
from otlp_traces import Span, agent_run, chat, json_line, langfuse_export, observation, span


def record(conform: Conform, trace: str, *options: object) -> str:
    done = conform("record", *options, stdin=trace)
    assert done.returncode == 0, done.stderr
    conform.write("recorded.yaml", done.stdout)
    return done.stdout


def satisfies_recording(conform: Conform, trace: str) -> bool:
    done = conform("check", "--expect", "recorded.yaml", "--rules", "none", stdin=trace)
    assert "ERROR check" not in done.stdout and done.returncode in (0, 1), done.stdout
    return done.returncode == 0


def test_identical_siblings_are_folded(conform: Conform) -> None:
    (root,) = yaml.safe_load(record(conform, json_line(agent_run())))["expected"]["span_tree"]
    calls, tool = root["children"]
    assert (calls["name"], calls["count"], "count" in tool) == ("chat small", 2, False)
    assert calls["attributes"]["gen_ai.request.model"] == "small"
    assert calls["attributes"]["gen_ai.response.id"] == "<any-string>"


@pytest.mark.parametrize(
    "change",
    [
        {"name": "chat large"},
        {"kind": 1},
        {"status": {"code": 2}},
        {"parentSpanId": agent_run()[1]["spanId"]},
        {"spanId": agent_run()[1]["spanId"], "attributes": agent_run()[1]["attributes"]},
        {"attributes": []},
        chat(3, 1, {"gen_ai.request.model": "large"}),
    ],
    ids=["name", "kind", "status", "parent", "count", "attributes", "model"],
)
def test_a_recording_notices_a_change(conform: Conform, change: dict[str, Any]) -> None:
    spans = agent_run()
    record(conform, json_line(spans))
    assert satisfies_recording(conform, json_line(spans))
    spans[2] |= change
    assert not satisfies_recording(conform, json_line(spans))


def concurrent_run(seed: int) -> list[Span]:
    """One program, whose ids, times, counts and order vary with the seed."""
    draw = random.Random(seed)
    run_id = str(uuid.UUID(int=draw.getrandbits(128), version=4))
    spans = [span(1, None, f"run {run_id}", values={"run.id": run_id, "pid": draw.random()})]
    for number in range(10, 100, 10):
        name = f"job {draw.getrandbits(64):016x} at 2026-03-0{draw.randint(1, 9)}T10:00:0{seed}Z"
        spans.append(span(number, 1, name, draw.random(), values={"worker": draw.choice("ab")}))
        usage = {"gen_ai.usage.input_tokens": draw.randint(1, 99), "gen_ai.response.id": f"r{seed}"}
        spans.append(chat(number + 1, number, usage, start=draw.uniform(5, 20)))
        spans.append(
            span(number + 2, number, f"GET :{draw.randint(1024, 65535)}", draw.uniform(5, 20))
        )
    return draw.sample(spans, len(spans))


def test_another_run_of_a_concurrent_program_satisfies_it(conform: Conform) -> None:
    assert "count: 9" in record(conform, json_line(concurrent_run(0)))
    for seed in range(1, 6):
        assert satisfies_recording(conform, json_line(concurrent_run(seed)))


def test_payloads_and_secrets_are_left_out(conform: Conform) -> None:
    keys = ["gen_ai.input.messages", "input.value", "db.password", "user.email", "city", "url.full"]
    names = [
        "GET /a?key=saffron",
        "mail saffron@shop.test",
        "use sk-saffron1",
        "use ghp_saffronsaffronsaffron",
        "use xoxb-saffron-saffron",
        "use eyJhbGciOi.saffron.saffron",
        "login password: saffron",
        "SELECT id FROM users WHERE name = 'saffron'",
        "ask " + "about saffron " * 9,
    ]
    spans = [
        span(
            1,
            None,
            "run",
            values=dict.fromkeys(keys, "saffron") | {"error.type": "KeyError: saffron"},
            status={"code": 2, "message": "saffron"},
        )
    ]
    spans += [span(2 + n, 1, name.replace("about", "me about")) for n, name in enumerate(names)]
    export = langfuse_export(
        observation("run", None, input="saffron", metadata={"a": "saffron"}), userId="saffron"
    )
    for trace in (json_line(spans), export):
        assert "saffron" not in record(conform, trace)
        assert satisfies_recording(conform, trace)


@pytest.mark.parametrize(
    "name", ["sha256sum", "ed25519", "text2img2video4", "sk-planner", "cafe1234"]
)
@pytest.mark.parametrize("key", ["gen_ai.tool.name", "gen_ai.agent.name", "gen_ai.response.model"])
def test_the_name_of_a_tool_agent_or_model_stays(conform: Conform, key: str, name: str) -> None:
    text = record(conform, json_line([span(1, None, f"call {name}", values={key: name})]))
    (root,) = yaml.safe_load(text)["expected"]["span_tree"]
    assert (root["name"], root["attributes"]) == (f"call {name}", {key: name})


def test_the_name_of_a_langfuse_tool_stays(conform: Conform) -> None:
    record(conform, langfuse_export(observation("iso8601", None, type="TOOL")))
    assert not satisfies_recording(
        conform, langfuse_export(observation("iso3166", None, type="TOOL"))
    )


@pytest.mark.parametrize("lost", ["prompt", "completion", "total"])
def test_a_lost_token_count_is_noticed(conform: Conform, lost: str) -> None:
    counts = {f"llm.token_count.{kind}": 3 for kind in ("prompt", "completion", "total")}
    record(conform, json_line([span(1, None, "llm", values=counts)]))
    del counts[f"llm.token_count.{lost}"]
    assert not satisfies_recording(conform, json_line([span(1, None, "llm", values=counts)]))


@pytest.mark.parametrize(
    "key",
    [
        "gen_ai.input.messages",
        "gen_ai.prompt",
        "gen_ai.completion.0.content",
        "llm.input_messages.0.message.content",
        "input.value",
        "traceloop.entity.output",
        "gen_ai.tool.call.arguments",
        "mlflow.spanInputs",
        "gcp.vertex.agent.llm_response",
        "all_messages_events",
        "request_data",
    ],
)
def test_switching_on_the_capture_of_payloads_is_noticed(conform: Conform, key: str) -> None:
    def run(root: dict[str, str], call: dict[str, str]) -> str:
        counts = {"llm.token_count.prompt": 3}
        return json_line([span(1, None, "run", values=root), chat(2, 1, counts | call)])

    payload = {key: "saffron"}
    record(conform, run({}, {}))
    assert satisfies_recording(conform, run({}, {}))
    assert not satisfies_recording(conform, run(payload, {}))
    record(conform, run(payload, {}))
    assert key in conform("check", "--expect", "recorded.yaml", stdin=run(payload, payload)).stdout
    record(conform, run({}, {key: "__REDACTED__"}))
    assert not satisfies_recording(conform, run({}, payload))


def test_a_payload_in_an_event_a_log_or_langfuse_is_noticed(conform: Conform) -> None:
    content = [{"key": "content", "value": {"stringValue": "saffron"}}]
    quiet = json_line([span(1, None, "run")])
    record(conform, quiet)
    event = {"name": "gen_ai.user.message", "attributes": content}
    assert not satisfies_recording(conform, json_line([span(1, None, "run", events=[event])]))
    for log in ({"attributes": content}, {"body": {"kvlistValue": {"values": content}}}):
        logs = json.dumps({"resourceLogs": [{"scopeLogs": [{"logRecords": [log]}]}]})
        record(conform, quiet)
        assert not satisfies_recording(conform, f"{quiet}\n{logs}")
        record(conform, f"{quiet}\n{logs}", "--expect", "recorded.yaml")
        assert satisfies_recording(conform, f"{quiet}\n{logs}")
    record(conform, langfuse_export(observation("run", None)))
    assert not satisfies_recording(conform, langfuse_export(observation("run", None, input="hi")))


@pytest.mark.parametrize(
    ("key", "value", "other", "zero"),
    [
        ("gen_ai.usage.output_tokens", 18, 2, 0),
        ("llm.cost.total", 0.5, 0.001, 0.0),
        ("langfuse.observation.usage_details", '{"input": 3}', '{"input": 4}', '{"input": 0}'),
    ],
)
def test_a_count_or_cost_may_change_but_not_to_zero(
    conform: Conform, key: str, value: Any, other: Any, zero: Any
) -> None:
    record(conform, json_line([span(1, None, "llm", values={key: value})]))
    assert satisfies_recording(conform, json_line([span(1, None, "llm", values={key: other})]))
    assert not satisfies_recording(conform, json_line([span(1, None, "llm", values={key: zero})]))


def test_equal_ids_must_stay_equal(conform: Conform) -> None:
    def run(asked: str, ran: str, sessions: tuple[str, str] = ("s-11", "s-11")) -> str:
        answer = [{"parts": [{"type": "text", "content": "saffron"}, {"id": asked}]}]
        call = {"gen_ai.output.messages": json.dumps(answer), "session.id": sessions[0]}
        tool = {"gen_ai.tool.call.id": ran, "session.id": sessions[1]}
        return json_line([chat(1, None, call), span(2, 1, "tool", values=tool)])

    assert "saffron" not in record(conform, run("call_a", "call_a"))
    assert satisfies_recording(conform, run("call_b", "call_b", ("s-22", "s-22")))
    assert not satisfies_recording(conform, run("call_a", "call_b"))
    assert not satisfies_recording(conform, run("call_a", "call_a", ("s-11", "s-22")))


def test_a_langfuse_trace_must_keep_a_session(conform: Conform) -> None:
    root = observation("run", None)
    record(conform, langfuse_export(root, sessionId="monday"))
    assert satisfies_recording(conform, langfuse_export(root, sessionId="tuesday"))
    assert not satisfies_recording(conform, langfuse_export(root))


def test_a_date_or_an_address_may_change_but_not_a_models_version(conform: Conform) -> None:
    def run(day: str, host: str, model: str) -> str:
        values = {"gen_ai.request.model": model}
        return json_line([span(1, None, f"report-{day}"), span(2, 1, f"to {host}", values=values)])

    record(conform, run("2026-01-05", "10.0.0.7", "gpt-4-0613"))
    assert satisfies_recording(conform, run("2026-02-06", "10.0.12.9", "gpt-4-0613"))
    assert not satisfies_recording(conform, run("2026-01-05", "10.0.0.7", "gpt-4-turbo"))


def test_a_models_release_date_stays_in_a_name(conform: Conform) -> None:
    for name in ("chat gpt-4o-mini-2024-07-18", "chat claude-3-5-sonnet-20241022", "o1-2024-12-17"):
        assert name in record(conform, json_line([span(1, None, name)]))


def test_any_text_reads_back_as_itself(conform: Conform) -> None:
    texts = [
        "<any>",
        "<re:(>",
        "<id_a>",
        "",
        "null",
        "1.0",
        "it's",
        "a: b #",
        "\n\x7f\x85",
        "é\u2028😀",
        "GET /{id}",
        "<<",
        "x_absent_keys",
    ]
    spans = [
        span(n + 1, None, text, values={text: 1, "error.type": text})
        for n, text in enumerate(texts)
    ]
    record(conform, json_line(spans))
    assert satisfies_recording(conform, json_line(spans))
    for position in (0, 6, 10):
        renamed = spans[position] | {"name": texts[position] + "x"}
        assert not satisfies_recording(
            conform, json_line([*spans[:position], renamed, *spans[position + 1 :]])
        )


def test_random_names_satisfy_their_recording(conform: Conform) -> None:
    draw = random.Random(7)
    parts = [*"aB7.-:/@?=é<>(\\ \n", "://", "sk-", "key=", '{"', "2026-01-05", "T10:00", "c0ffee12"]
    names = ["".join(draw.choices(parts, k=draw.choice([1, 3, 8, 60]))) for _ in range(400)]
    trace = json_line(
        [span(n + 1, None, name, values={f"n{n:03}": 1}) for n, name in enumerate(names)]
    )
    record(conform, trace)
    assert satisfies_recording(conform, trace)


def test_the_mock_and_the_secrets_of_an_earlier_file_are_kept(conform: Conform) -> None:
    earlier = {
        "mock_llm": [{"body": {"a": 1}}],
        "expected": {"never_exported": ["search"], "span_tree": []},
    }
    done = conform(
        "record",
        "--expect",
        conform.write("e.yaml", json.dumps(earlier)),
        stdin=json_line(agent_run()),
    )
    recorded = yaml.safe_load(done.stdout)
    assert recorded["mock_llm"] == earlier["mock_llm"]
    assert recorded["expected"].pop("never_exported") == ["search"]
    assert "search" not in json.dumps(recorded) + done.stderr
    assert "`conform check` will fail: never_exported" in done.stderr


def test_a_broken_rule_is_pointed_out(conform: Conform) -> None:
    done = conform("record", stdin=json_line(agent_run()[1:]))
    assert done.returncode == 0
    assert "a parent that was never exported" in done.stderr


def test_the_deepest_tree_is_recorded_and_a_deeper_one_refused(conform: Conform) -> None:
    chain = [span(n, n - 1 or None, "level") for n in range(1, 202)]
    record(conform, json_line(chain[:200]))
    assert satisfies_recording(conform, json_line(chain[:200]))
    done = conform("record", stdin=json_line(chain))
    assert (done.returncode, done.stdout) == (2, "")
    assert "limit of 200" in done.stderr


def test_every_sample_trace_satisfies_its_recording(conform: Conform, shared: Path) -> None:
    samples = [[file] for file in (shared / "traces/langfuse").glob("*.json")]
    samples.append(sorted((shared / "traces/otlp").glob("*.json")))
    assert len(samples) > 1
    for files in samples:
        record(conform, "", *files)
        done = conform("check", "--expect", "recorded.yaml", *files)
        assert done.returncode == 0, done.stdout
