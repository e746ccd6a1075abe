"""The `wire` rules on a program whose spans are right, or wrong in one way; and `--save`."""

import json
import re
import sys
from pathlib import Path

import pytest
import yaml
from conftest import Conform

SCRIPT = """
- {when_request_contains: throttled, error: 429, repeat: true}
- {when_request_contains: breaks, error: {status: 500, mid_stream: true}, repeat: true}
- {when_request_contains: cached, usage: {input: 90, cached: 60, output: 7}, repeat: true}
- {when_request_contains: slow, delay_ms: 30, repeat: true}
- repeat: true
"""
NO_FACTS = {"gen_ai.response.id": None} | {
    f"gen_ai.usage.{x}_tokens": None for x in ("input", "output")
}
MESSAGES = [{"role": "user", "content": "Hi"}]
JAVASCRIPT = "LANGUAGE = 'nodejs'"
EARLY_EMBEDDING = "record(stalled(call(input='rain'), 20), {'gen_ai.operation.name': 'embeddings'})"
RETRY = "first = call('throttled'); both = call() | {'start': first['start']}"


def app(code: str) -> list[object]:
    return ["--", sys.executable, Path(__file__).parent / "wire_app.py", code]


def broken_rules(conform: Conform, code: str) -> dict[str, str]:
    """Each rule's message. The saved run must break the same."""
    script = conform.write("mock.yaml", SCRIPT)
    rules = "wire,untraced_embedding,span_without_call,stream_without_usage"
    found = []
    for inputs in (["--mock", script, "--save", "run.jsonl", *app(code)], ["run.jsonl"]):
        (case,) = conform.cases("check", "--rules", rules, *inputs).values()
        assert case["verdict"] in ("pass", "fail"), case
        found.append({m["path"].split("/")[2]: m["message"] for m in case.get("mismatches", [])})
    assert found[0] == found[1]
    return found[0]


HONEST = {
    "plain": "record(call()); record(stream())",
    "retry in one span": f"{RETRY}; record(both)",
    "retry in two spans": "record(call('throttled')); record(call())",
    "all attempts fail": "a = call('throttled'); record(call('throttled') | {'start': a['start']})",
    "fallback": "a = call('throttled'); record(call(model='large') | {'start': a['start']})",
    "abandoned stream": "record(stream(lines=1))",
    "stream without usage": "record(call(stream=True))",
    "failed stream": "record(stream('breaks'))",
    "gateway": "record(call(), {'gen_ai.request.model': 'openai/small'})",
    "either model": "record(call(), {'llm.model_name': 'small'}, 'openinference')",
    "another word": "record(call(), {'gen_ai.response.finish_reasons': ['end_turn']})",
    "wrapper": f"r = call(); record(r, parent=record(r, {NO_FACTS}))",
    "a stall of JavaScript's clock": f"{JAVASCRIPT}; record(stalled(call('slow'), 50))",
    "the same in an embedding": f"{JAVASCRIPT}; {EARLY_EMBEDDING}",
    "the program raises": "record(call(), failed=True, events=[{'name': 'exception'}])",
}


@pytest.mark.parametrize("case", HONEST)
def test_an_honest_trace_breaks_no_rule(conform: Conform, case: str) -> None:
    assert broken_rules(conform, HONEST[case]) == {}


FAULTS = [
    ("untraced_call", "call()"),
    ("untraced_call", "record(call()); call('Again')"),
    ("untraced_call", "call('throttled'); record(call())"),
    ("untraced_call", "a = call(); record(call() | {'start': a['start']})"),
    ("traced_twice", "r = call(); record(r); record(r, convention='openinference')"),
    ("traced_twice", "r = call(); record(r, parent=record(r))"),
    ("traced_twice", f"{RETRY}; record(both); record(both, convention='openinference')"),
    ("call_time", "r = call('slow'); record(r | {'start': r['end'] - 1})"),
    ("call_time", "r = call('slow'); record(r | {'end': r['start'] + 1})"),
    ("call_time", "record(stalled(call('slow'), 50))"),
    ("call_time", f"{JAVASCRIPT}; record(stalled(call('slow'), 10_000))"),
    (
        "call_time",
        f"{JAVASCRIPT}; r = stalled(call('slow'), 0); record(r | {{'end': r['start'] + 1}})",
    ),
    (
        "call_time",
        f"{JAVASCRIPT}; r = stalled(call('slow'), 50); record(r | {{'end': r['end'] - 1}})",
    ),
    ("call_time", EARLY_EMBEDDING),
    ("call_model", "record(call(model='large'))"),
    ("call_model", "record(call(), {'gen_ai.response.model': 'small'})"),
    ("call_model", "record(call(), {'llm.model_name': 'large'}, 'openinference')"),
    ("call_model", "record(call(), {'gen_ai.operation.name': 'embeddings'})"),
    ("response_id", "record(call(), {'gen_ai.response.id': 'run-1'})"),
    ("token_counts", "record(call('cached'), {'gen_ai.usage.input_tokens': 30})"),
    ("token_counts", "record(call('cached'), {'gen_ai.usage.cache_read.input_tokens': 0})"),
    ("token_counts", "record(call(), {'gen_ai.usage.total_tokens': 1})"),
    ("token_counts", f"record(stream(), {NO_FACTS})"),
    ("finish_reason", "record(call(), {'gen_ai.response.finish_reasons': ['length']})"),
    ("call_failure", "record(call('throttled'), status={})"),
    ("call_failure", "record(stream('breaks'), status={})"),
    ("call_failure", f"{RETRY}; record(both, failed=True, events=[{{'name': 'exception'}}])"),
    ("untraced_embedding", "record(call()); call(input='rain')"),
    ("span_without_call", "r = call(); record(r); record(r | {'start': r['end']})"),
    ("stream_without_usage", f"LANGUAGE = 'nodejs'; record(stream(), {NO_FACTS})"),
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_breaks_just_its_rule(conform: Conform, rule: str, code: str) -> None:
    assert list(broken_rules(conform, code)) == [rule]


def test_a_javascript_span_that_ended_without_its_usage_is_early(conform: Conform) -> None:
    code = f"{JAVASCRIPT}; record(stalled(call('slow'), 50) | {{'usage': None}})"
    assert broken_rules(conform, code).keys() == {"call_time", "token_counts"}


OUTPUT = {
    "genai": "gen_ai.usage.output_tokens",
    "openinference": "llm.token_count.completion",
    "openllmetry": "gen_ai.usage.completion_tokens",
    "vercel": "ai.usage.outputTokens",
    "langfuse": "langfuse.observation.usage_details and 8 in usageDetails",
}


@pytest.mark.parametrize("name", OUTPUT)
def test_every_convention_is_read(conform: Conform, name: str) -> None:
    code = f"""
ENDPOINT = LANGFUSE if {name!r} == 'langfuse' else ENDPOINT
record(call('cached'), convention={name!r})
wrong = stream('cached')
wrong['usage']['completion_tokens'] += 1
record(wrong, convention={name!r})
"""
    assert broken_rules(conform, code) == {
        "token_counts": "call 2 (POST /v1/chat/completions, streamed) was served 7 output tokens, "
        f"and the {'observation' if name == 'langfuse' else 'span'} chat says 8 in {OUTPUT[name]}"
    }


SECOND_CONVENTION = [
    ("token_counts", "llm.token_count.prompt", 30),
    ("token_counts", "llm.token_count.completion", "8"),
    ("token_counts", "ai.usage.outputTokens", 8.0),
    ("token_counts", "llm.token_count.prompt_details.cache_read", 0),
    ("token_counts", "llm.usage.total_tokens", 37),
    ("token_counts", "langfuse.observation.usage_details", '{"input": 90, "input_cached": 60}'),
    ("call_model", "llm.request.model_name", "large"),
    ("call_model", "ai.response.model", "large"),
    ("call_model", "ai.model.id", "large"),
    ("call_model", "openinference.span.kind", "EMBEDDING"),
    ("response_id", "ai.response.id", "run-1"),
    ("finish_reason", "llm.finish_reason", "length"),
]
RIGHT = {
    "llm.model_name": "small",
    "gen_ai.response.finish_reasons": ["stop"],
    "gen_ai.usage.total_tokens": 97,
    "gen_ai.usage.cache_read.input_tokens": 60,
}


@pytest.mark.parametrize(("rule", "key", "value"), SECOND_CONVENTION)
def test_a_wrong_attribute_beside_a_right_one_is_named(conform, rule, key, value):
    found = broken_rules(conform, f"record(call('cached'), {RIGHT | {key: value}})")
    assert list(found) == [rule]
    assert found[rule].endswith(f" in {key}")


@pytest.mark.parametrize("endpoint", ["ENDPOINT", "LANGFUSE"])
def test_right_buckets_do_not_hide_a_wrong_attribute(conform: Conform, endpoint: str) -> None:
    code = f"ENDPOINT = {endpoint}; "
    code += "record(call('cached'), {'llm.token_count.prompt': N}, 'langfuse')"
    assert broken_rules(conform, f"N = 90; {code}") == {}
    found = broken_rules(conform, f"N = 30; {code}")
    assert found["token_counts"].endswith("says 30 in llm.token_count.prompt")


def test_only_vercels_own_counts_may_leave_out_the_cache(conform: Conform) -> None:
    own = {"ai.usage.inputTokens": 30, "ai.usage.totalTokens": 37, "gen_ai.usage.input_tokens": 30}
    for count, rules in ((90, []), (30, ["token_counts"])):
        values = own | {"llm.token_count.prompt": count}
        assert list(broken_rules(conform, f"record(call('cached'), {values}, 'vercel')")) == rules


def test_the_rules_are_on_by_default_and_their_advice_is_not(conform: Conform) -> None:
    assert conform("check", *app("record(call()); call()")).returncode == 1
    assert conform("check", *app("record(call()); call(input='rain')")).returncode == 0


def test_a_recording_pins_what_the_mock_fixed(conform: Conform) -> None:
    program = app("record(call()); record(call('Again'))")
    text = conform("record", *program).stdout
    for entry in yaml.safe_load(text)["expected"]["span_tree"][0]["children"]:
        assert entry["attributes"]["gen_ai.response.id"].startswith("chatcmpl-")
        assert entry["attributes"]["gen_ai.usage.input_tokens"] > 0
    check = ["check", "--expect", conform.write("e.yaml", text)]
    assert conform(*check, *program).returncode == 0
    changed = app("record(call()); record(call('Once more'))")
    assert conform(*check, *changed).returncode == 1
    assert conform(*check, "--update", *changed).returncode == 0
    assert (conform.folder / "e.yaml").read_text() == conform("record", *changed).stdout


def test_a_saved_run_keeps_a_failure_and_no_request(conform: Conform) -> None:
    code = "record(call('saffron')); import atexit; atexit.register(os._exit, 3)"
    assert conform("check", "--save", "run.jsonl", *app(code)).returncode == 1
    done = conform("check", "run.jsonl")
    assert (done.returncode, "exited with status 3" in done.stdout) == (1, True)
    saved = (conform.folder / "run.jsonl").read_text()
    assert "saffron" not in saved
    assert all(re.match("resource(Spans|Logs)", *json.loads(line)) for line in saved.splitlines())


def test_an_untraced_call_is_named_with_its_saved_run(conform: Conform) -> None:
    conform("check", "--save", "a.jsonl", *app("record(call()); record(call())"))
    conform("check", "--save", "b.jsonl", *app("record(call()); call()"))
    done = conform("check", "--rules", "wire", "a.jsonl", "b.jsonl")
    assert "call 2 of b.jsonl (POST /v1/chat/completions) has no model span" in done.stdout


def test_save_replaces_only_a_saved_run(conform: Conform) -> None:
    notes = conform.write("notes.txt", "mine")
    done = conform("check", "--save", notes, *app("record(call())"))
    assert (done.returncode, notes.read_text()) == (2, "mine")
    for _ in range(2):
        assert conform("check", "--save", "run.jsonl", *app("record(call())")).returncode == 0


def asking_fixture(conform: Conform, replies: int = 1, **observer: bool) -> Path:
    case = {
        "state": {"fields": {"reply": {"type": "string", "default": ""}}},
        "entry": "ask",
        "nodes": {"ask": {"calls_llm": {"messages": MESSAGES, "stores_response_in": "reply"}}},
        "edges": [{"from": "ask", "to": "END"}],
        "mock_llm": [{"text": "Hello", "delay_ms": 30} for _ in range(replies)],
        "otel_observer": observer,
        "expected": {"final_state": {"reply": "Hello"}},
    }
    return conform.write("s/f.yaml", json.dumps(case))


@pytest.mark.parametrize("disabled", [False, True])
def test_the_reference_engine_keeps_the_wire_rules(conform: Conform, disabled: bool) -> None:
    file = asking_fixture(conform, disable_llm_spans=disabled)
    done = conform("run", file, "--rules", "+wire")
    assert done.returncode == 0, done.stdout
    assert "no request took" not in done.stdout


def test_a_run_names_a_reply_that_no_request_took(conform: Conform) -> None:
    done = conform("run", asking_fixture(conform, replies=2, disable_llm_spans=False))
    assert done.returncode == 0, done.stdout
    assert (
        "1 case passed with a scripted reply that no request took: s.f/f (line 1)." in done.stdout
    )


def test_a_run_names_an_embedding_reply_that_no_request_took(conform: Conform) -> None:
    body = {"data": [{"index": 0, "embedding": [1.0]}], "model": "m"}
    case = {
        "state": {"fields": {"reply": {"type": "dict", "default": {}}}},
        "entry": "ask",
        "nodes": {"ask": {"calls_embed": {"input": ["rain"], "stores_response_in": "reply"}}},
        "edges": [{"from": "ask", "to": "END"}],
        "mock_embedding": [{"status": 200, "body": body}] * 2,
        "expected": {"execution_order": ["ask"]},
    }
    done = conform("run", conform.write("s/f.yaml", json.dumps(case)))
    assert "1 case passed with a scripted reply that no request took" in done.stdout, done.stdout
