"""Each kind of fault in LLM traces is found in every convention, and its honest twin is not."""

import json
import re

import pytest

KEY = "Zq81kPw0Lm3Xv7Ty2Rb9Nc4Hs6"
MS = 1_000_000
EPOCH = 1_800_000_000_000 * MS
CHAT = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m-1"}
LLM = {"openinference.span.kind": "LLM", "llm.model_name": "m-1"}
TRACELOOP = {"llm.request.type": "chat", "gen_ai.request.model": "m-1"}
VERCEL = {"ai.operationId": "ai.streamText.doStream", "ai.model.id": "m-1"}
LANGFUSE = {"langfuse.observation.type": "generation", "langfuse.observation.model.name": "m-1"}
AGENT = {"gen_ai.operation.name": "invoke_agent"}
TOOL = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "weigh"}
USAGE = {"gen_ai.usage.input_tokens": 40, "gen_ai.usage.output_tokens": 9}


def typed(value):
    if isinstance(value, list):
        return {"arrayValue": {"values": [typed(item) for item in value]}}
    if isinstance(value, dict):
        value = json.dumps(value)
    return {{str: "stringValue", int: "intValue", float: "doubleValue"}[type(value)]: value}


def pairs(attributes):
    return [{"key": key, "value": typed(value)} for key, value in attributes.items()]


def span(attributes, *children, name="work", at=(0, 900), scope="one", error=None, **more):
    """`error` is an exception's type, and the millisecond at which it was recorded."""
    fields = {"name": name, "attributes": pairs(attributes), **more}
    fields |= {"startTimeUnixNano": EPOCH + int(at[0] * MS)}
    fields |= {"endTimeUnixNano": EPOCH + int(at[1] * MS)}
    if error:
        event = {"name": "exception", "timeUnixNano": EPOCH + error[1] * MS}
        fields["events"] = [event | {"attributes": pairs({"exception.type": error[0]})}]
    return fields, scope, children


def otlp(*roots):
    scopes = []

    def add(node, trace, parent):
        fields, scope, children = node
        own = f"{len(scopes) + 1:016x}"
        ids = {"traceId": f"{trace:032x}", "spanId": own, "parentSpanId": parent}
        scopes.append({"scope": {"name": scope}, "spans": [ids | fields]})
        for child in children:
            add(child, trace, own)

    for trace, root in enumerate(roots, 1):
        add(root, trace, "")
    return {"resourceSpans": [{"scopeSpans": scopes}]}


def export(*observations):
    """A Langfuse export in which each observation is the child of the one before."""
    rows = [
        {
            "id": f"o{index}",
            "parentObservationId": f"o{index - 1}" if index else None,
            "traceId": "t",
            "type": "GENERATION",
            "name": f"step {index}",
            "model": "m-1",
            "startTime": "2027-01-01T00:00:00.000Z",
            "endTime": "2027-01-01T00:00:01.000Z",
        }
        | fields
        for index, fields in enumerate(observations)
    ]
    return {"id": "t", "name": "step 0", "observations": rows}


def one(attributes, **more):
    return otlp(span(attributes, **more))


def from_resource(attributes):
    traces = one({})
    traces["resourceSpans"][0]["resource"] = {"attributes": pairs(attributes)}
    return traces


def logged(record):
    return [one({}), {"resourceLogs": [{"scopeLogs": [{"logRecords": [record]}]}]}]


def written_at_start(early, late):
    links = [{"traceId": f"{9:032x}", "spanId": f"{9:016x}"}]
    started = one(early, links=links)
    del started["resourceSpans"][0]["scopeSpans"][0]["spans"][0]["endTimeUnixNano"]
    return [started, one(late, links=links)]


def tokens(prefix, **counts):
    return {prefix + key: count for key, count in counts.items()}


def asks(*ids):
    parts = [{"type": "tool_call", "id": one, "name": "weigh"} for one in ids]
    return CHAT | {"gen_ai.output.messages": json.dumps([{"role": "assistant", "parts": parts}])}


def says(text):
    messages = [{"role": "assistant", "parts": [{"type": "text", "content": text}]}]
    return {"gen_ai.output.messages": json.dumps(messages)}


def answers(*ids):
    parts = [{"type": "tool_call_response", "id": one, "response": "3 g"} for one in ids]
    return CHAT | {"gen_ai.input.messages": json.dumps([{"role": "tool", "parts": parts}])}


def tool_round(ask, tool_ids, answer):
    tools = [span(TOOL | {"gen_ai.tool.call.id": one}, at=(20, 30)) for one in tool_ids]
    return otlp(span(AGENT, span(ask, at=(1, 10)), *tools, span(answer, at=(40, 90))))


def twins(first, second, **more):
    return otlp(span({}, span(first, at=(5, 800)), span(second, **{"at": (6, 799), **more})))


def sessions(key, outer, inner, *, between=None, role=CHAT):
    leaf = span(role | {key: inner})
    return otlp(span(AGENT | {key: outer}, span(between, leaf) if between else leaf))


OK, FAILED = {"code": 1}, {"code": 2}
SAME_ID = CHAT | USAGE | {"gen_ai.response.id": "r-1"}
ZERO = {"gen_ai.usage.input_tokens": 0, "gen_ai.usage.output_tokens": 0}
BUCKETS = "langfuse.observation.usage_details"
COSTS = "langfuse.observation.cost_details"
CACHED = {"cached_tokens": 90}
LEVEL_ERROR = {"langfuse.observation.level": "ERROR"}
UNREAD = "<generator object tell at 0x10a>"
REASONING = tokens("ai.usage.", inputTokens=5, outputTokens=2, reasoningTokens=80)
OI_ASKS = LLM | {"llm.output_messages.0.message.tool_calls.0.tool_call.id": "call_a"}
OI_SAYS = LLM | {"llm.output_messages.0.message.content": "Rain."}
OI_ANSWERS = LLM | {"llm.input_messages.2.message.tool_call_id": "call_a"}

FAULTS = {
    "zero_usage": [
        one(CHAT | ZERO),
        one(LLM | tokens("llm.token_count.", prompt=0, completion=0)),
        one(TRACELOOP | tokens("gen_ai.usage.", prompt_tokens=0, completion_tokens=0)),
        one(VERCEL | tokens("ai.usage.", inputTokens=0, outputTokens=0)),
        one(LANGFUSE | {BUCKETS: {"input": 0, "output": 0}}),
        export({"usageDetails": {"input": 0, "output": 0, "total": 0}, "output": "Rain."}),
        one({"openinference.span.kind": "LLM"} | ZERO),
    ],
    "negative_tokens": [
        one(VERCEL | tokens("ai.usage.", inputTokens=-4, outputTokens=9)),
        one(LANGFUSE | {BUCKETS: {"input": -4, "output": 9}}),
        export({"usageDetails": {"input": -4, "output": 9}}),
        export({"usageDetails": '{"input": -4, "output": 9}'}),
    ],
    "part_exceeds_whole": [
        one(CHAT | USAGE | {"gen_ai.usage.cache_read.input_tokens": 41}),
        one(LLM | {"llm.token_count.prompt": 4, "llm.token_count.prompt_details.cache_read": 90}),
        one(VERCEL | REASONING),
        one(CHAT | USAGE | {"gen_ai.usage.cache_write_input_tokens": 41}),
        one(LLM | {"llm.token_count.prompt": 4, "llm.token_count.prompt_details.audio": 5}),
        one(LANGFUSE | {BUCKETS: {"prompt_tokens": 4, "prompt_tokens_details": CACHED}}),
        export({"usageDetails": {"input": 4, "prompt_details.cache_read": 90}}),
    ],
    "usage_exceeds_total": [
        one(LLM | tokens("llm.token_count.", prompt=70, completion=12, total=70)),
        one(TRACELOOP | USAGE | {"llm.usage.total_tokens": 9}),
        one(LANGFUSE | {BUCKETS: {"input": 9, "input_cached_tokens": 8, "total": 9}}),
        one(VERCEL | tokens("ai.usage.", inputTokens=70, outputTokens=12, totalTokens=70)),
        export({"usageDetails": {"input": 70, "output": 12, "total": 70}}),
    ],
    "cost_exceeds_total": [
        one(LLM | tokens("llm.cost.", prompt=0.02, completion=0.01, total=0.02)),
        one(LANGFUSE | {COSTS: {"input": 0.002, "output": 0.001, "total": 0}}),
        export({"costDetails": {"input": 0.2, "output": 0.1, "total": 0.2}}),
        export({"costDetails": '{"input": 0.2, "output": 0.1, "total": 0.2}'}),
        one(LLM | {"llm.cost.prompt": 0.01, "llm.cost.prompt_details.cache_read": 0.02}),
        one(CHAT | tokens("gen_ai.cost.", input_cost=0.2, output_cost=0.1, total_cost=0.2)),
    ],
    "recorded_twice": [
        otlp(span(CHAT | USAGE, span({}, span(TRACELOOP | USAGE)))),
        export({"usageDetails": {"input": 5}}, {"model": None}, {"usageDetails": {"input": 5}}),
    ],
    "recorded_side_by_side": [
        twins(SAME_ID, SAME_ID),
        twins(CHAT | USAGE, LLM | tokens("llm.token_count.", prompt=40, completion=9), scope="two"),
        otlp(span(SAME_ID), span(SAME_ID, scope="two")),
        twins(OI_SAYS, OI_SAYS, scope="two"),
        twins(OI_SAYS, TRACELOOP | {"gen_ai.completion.0.content": "Rain."}, scope="two"),
    ],
    "credential": [
        one({"llm.invocation_parameters": {"api_key": KEY}}),
        one({"input.value": f"Client(azure_ad_token='{KEY}')"}),
        one({"url.full": f"https://models.example/v1/m:generate?alt=sse&key={KEY}"}),
        one({"db.connection_string": f"postgres://app:{KEY}@db/main"}),
        one({"http.request.header.authorization": [f"Bearer {KEY}"]}),
        one({"ai.request.headers.x-api-key": KEY}),
        one({}, name=f"GET /models?api-key={KEY}"),
        one({}, status={"code": 2, "message": f"Incorrect key: sk-proj-{KEY}"}),
        export({"modelParameters": {"apiKey": KEY}}),
        logged({"body": typed(f"GET /models?api-key={KEY}"), "traceId": f"{1:032x}"}),
        logged({"attributes": pairs({"x-api-key": KEY})}),
        export({}) | {"metadata": {"api_key": KEY}},
        from_resource({"process.command_args": ["app.py", f"--api-key={KEY}"]}),
        export({"input": json.dumps({"kwargs": json.dumps({"client_secret": KEY})})}),
    ],
    "ok_beside_exception": [
        one(TOOL, status=OK, error=("KeyError", 899)),
        one(VERCEL, status=OK, error=("APICallError", 700)),
        one({"openinference.span.kind": "CHAIN"}, status=OK, error=("KeyError", 900)),
        one({"traceloop.span.kind": "workflow"}, status=OK, error=("KeyError", 900)),
        one({"ai.operationId": "ai.streamText"}, status=OK, error=("TypeError", 900)),
        one({"langfuse.observation.type": "span"}, status=OK, error=("KeyError", 900)),
    ],
    "control_flow_as_error": [
        one({}, status=FAILED, error=("langgraph.errors.GraphInterrupt", 899)),
        one(CHAT | {"error.type": "GeneratorExit"}, status=FAILED),
        one(CHAT | {"error.type": "<class 'GeneratorExit'>"}, status=FAILED),
        one(CHAT | {"error.type": "_OTHER"}, status=FAILED | {"message": "GeneratorExit: "}),
        one(LANGFUSE | LEVEL_ERROR | {"langfuse.observation.status_message": "GraphInterrupt: 1"}),
        export({"level": "ERROR", "statusMessage": "(Interrupt(value='Sure?', id='7'),)"}),
    ],
    "output_is_repr": [
        one(LLM | {"output.value": "<openai.Stream object at 0x7f00aa11bb20>"}),
        one({"traceloop.entity.output": '"<async_generator object tell at 0x10a>"'}),
        one(VERCEL | {"ai.response.text": "[object Promise]"}),
        one(CHAT | says(UNREAD)),
        one({}, events=[{"name": "data.output", "attributes": pairs({"response": UNREAD})}]),
        one(TOOL | {"gen_ai.tool.call.result": UNREAD}, name="geocode_retrieval_reply"),
        export({"type": "SPAN", "output": "<coroutine object Agent.run at 0x7f00aa11bb20>"}),
    ],
    "session_under_another": [
        sessions("gen_ai.conversation.id", "a", "b"),
        sessions("session.id", "a", "b", role=AGENT),
        sessions("traceloop.association.properties.session_id", "a", "b", between={"x": 1}),
    ],
    "attributes_dropped": [
        one(TRACELOOP, droppedAttributesCount=3),
        one({"llm.input_messages.70.message.role": "user"}, droppedAttributesCount=30),
    ],
    "too_quick": [one(LLM | {"llm.token_count.completion": 450}, at=(0, 0.03))],
    "outlives_parent": [otlp(span({}, span(VERCEL, at=(4, 2000)), at=(0, 8)))],
    "session_missing": [otlp(span({"session.id": "a"}, span({}, span(LLM))))],
    "usage_repeated": [
        otlp(span(AGENT | USAGE, span({}, span(CHAT | USAGE)))),
        export({"type": "AGENT", "usageDetails": {"input": 5}}, {"usageDetails": {"input": 5}}),
    ],
    "usage_missing": [otlp(span(CHAT | USAGE), span(CHAT))],
    "malformed_messages": [
        one(CHAT | {"gen_ai.input.messages": text})
        for text in ['[{"role": "user", "content": "Hi"}]', '[{"role": "user", "par', "{}"]
    ],
    "unknown_tool_call_id": [
        tool_round(asks("call_a"), ["17"], answers("call_a")),
        tool_round(OI_ASKS, ["17"], OI_ANSWERS),
    ],
    "tool_call_without_span": [
        tool_round(asks("call_a", "call_b"), ["call_a"], answers("call_a", "call_b")),
        tool_round(OI_ASKS, [], OI_ANSWERS),
        tool_round(
            VERCEL | {"ai.response.toolCalls": json.dumps([{"toolCallId": "call_a"}])},
            [],
            VERCEL | {"ai.prompt.messages": json.dumps([{"toolCallId": "call_a"}])},
        ),
    ],
    "split_trace": [
        one({"traceloop.association.properties.langgraph_node": "sort"}),
        otlp(span(AGENT), span(TOOL, at=(10, 20))),
    ],
}

HONEST = {
    "a wrapper whose counts Langfuse kept only as attributes": export(
        {"metadata": {"attributes": tokens("ai.usage.", inputTokens="5", outputTokens="2")}},
        {"usageDetails": {"input": 5, "output": 2}},
    ),
    "a cost that is not a number": export({"costDetails": {"input": "NaN", "total": 0.1}}),
    "a failed call counts nothing": one(CHAT | ZERO, status=FAILED),
    "only its level says that a call failed": one(
        LANGFUSE | LEVEL_ERROR | {BUCKETS: {"input": 0, "output": 0}, "error.type": "Timeout"}
    ),
    "the server fills in zeros": export(
        {"type": "SPAN", "model": None, "usageDetails": {"input": 0, "output": 0}},
        {"usageDetails": {"input": 0, "output": 0}},
    ),
    "an export has an empty text for no model": export({"type": "SPAN", "model": ""}),
    "the id of an AWS key is no secret": one({"aws.auth.account.access_key": "ASIA" + "Q7" * 8}),
    "a tool exhausts an iterator": one(TOOL, status=FAILED, error=("StopIteration", 899)),
    "a model explains a repr": one(CHAT | says(f"{UNREAD} means that nobody read it.")),
    "a code tool is named by an attribute": one(
        {"ai.toolCall.name": "runCode", "ai.toolCall.result": UNREAD}, name="ai.toolCall"
    ),
    "a filtered call counts nothing": one(
        CHAT | ZERO | {"gen_ai.response.finish_reasons": ["content_filter"]}
    ),
    "the total counts reasoning apart": one(VERCEL | REASONING | {"ai.usage.totalTokens": 87}),
    "the vendor counts its cache apart": one(
        VERCEL
        | tokens("ai.usage.", inputTokens=4, cachedInputTokens=900)
        | {"ai.model.provider": "anthropic.messages"}
    ),
    "costs are rounded": one(LLM | tokens("llm.cost.", prompt=2e-6, completion=2e-6, total=3e-6)),
    "a wrapper has no usage": export({}, {"usageDetails": {"input": 5}}),
    "a stream fails in its wrapper": export(
        {"name": "ai.streamText", "level": "ERROR"},
        {"name": "ai.streamText.doStream", "level": "ERROR"},
    ),
    "parallel calls count the same": twins(CHAT | USAGE, CHAT | USAGE),
    "parallel streams say the same": twins(OI_SAYS, OI_SAYS),
    "two libraries stream at once": twins(OI_SAYS, LLM | says("Snow."), scope="two"),
    "a span is also written as it starts": written_at_start(CHAT, CHAT | USAGE),
    "a cache repeats a reply": twins(SAME_ID, SAME_ID, at=(850, 860)),
    "keys are masked or named": one(
        {
            "a": {"api_key": "**********", "max_tokens": "4096", "next_page_token": KEY},
            "b": "api_key=os.environ['OPENAI_API_KEY'], secret=YOUR_CLIENT_SECRET_1",
            "c": "https://REDACTED:REDACTED@db/main?key=sk-xxxxxxxxxxxxxxxxxxxxxxxx",
            "public_key": "pk-lf-0c5e4c1e-4f0b-4b59-9a51-7f1f6a9e3c11",
            "d": "pip install sk-learn-tutorials-for-beginners-and-experts",
        }
    ),
    "a call recovers": one(TOOL, status=OK, error=("Timeout", 100)),
    "a pause is no failure": one(AGENT, status=OK, error=("GraphInterrupt", 899)),
    "a cancelled task did fail": one(TOOL, status=FAILED, error=("CancelledError", 899)),
    "a code tool prints a repr": one(
        TOOL | {"gen_ai.tool.call.result": "<map object at 0x7f00>"}, name="python_repl"
    ),
    "a tool starts a session": sessions("session.id", "a", "b", between=TOOL),
    "an agent has its own conversation": sessions("gen_ai.conversation.id", "a", "b", role=AGENT),
    "the vendor has its own conversation": sessions("gen_ai.conversation.id", "a", "conv_9"),
    "an approved call resumes": tool_round(asks("call_b") | answers("call_a"), ["call_a"], CHAT),
    "a tool call is never answered": tool_round(asks("call_a"), [], CHAT),
    "runs overlap": otlp(span(AGENT), span(AGENT, at=(5, 800)), span(TOOL, at=(10, 20))),
}


def broken_rules(conform, traces, *options):
    done = conform("check", *options, "-", stdin=json.dumps(traces))
    assert done.returncode in (0, 1), done.stderr
    assert KEY not in done.stdout + done.stderr
    rules = set(re.findall(r" rules/\w+/(\w+)", done.stdout))
    assert bool(rules) == bool(done.returncode), done.stdout
    return rules


@pytest.mark.parametrize(
    ("rule", "traces"), [(rule, traces) for rule, rows in FAULTS.items() for traces in rows]
)
def test_a_fault_breaks_its_rule_and_no_other(conform, rule, traces):
    assert broken_rules(conform, traces, "--rules", "+advice") == {rule}


@pytest.mark.parametrize("reason", HONEST)
def test_an_honest_trace_breaks_no_rule(conform, reason):
    assert broken_rules(conform, HONEST[reason], "--rules", "+advice") == set()


def with_numbers_as_text(value):
    """Changes the numbers of attributes and of Langfuse's usage and costs."""
    if isinstance(value, list):
        return [with_numbers_as_text(item) for item in value]
    if not isinstance(value, dict):
        return value
    for kind in {"intValue", "doubleValue"} & value.keys():
        return typed(str(value[kind]))
    if value.get("key") in (BUCKETS, COSTS):
        buckets = json.loads(value["value"]["stringValue"], parse_int=str, parse_float=str)
        return value | {"value": typed(buckets)}
    changed = {key: with_numbers_as_text(item) for key, item in value.items()}
    for key in {"usageDetails", "costDetails"} & value.keys():
        changed[key] = json.loads(json.dumps(value[key]), parse_int=str, parse_float=str)
    return changed


@pytest.mark.parametrize(
    ("rule", "traces"),
    [
        (rule, traces)
        for rule, rows in FAULTS.items()
        for traces in rows
        if with_numbers_as_text(traces) != traces
    ],
)
def test_a_fault_is_found_though_its_numbers_are_text(conform, rule, traces):
    rules = "+advice,-attribute_type"
    assert broken_rules(conform, with_numbers_as_text(traces), "--rules", rules) == {rule}


@pytest.mark.parametrize(
    "reason",
    [reason for reason, traces in HONEST.items() if with_numbers_as_text(traces) != traces],
)
def test_numbers_as_text_raise_no_alarm_but_for_their_type(conform, reason):
    traces = with_numbers_as_text(HONEST[reason])
    assert broken_rules(conform, traces, "--rules", "+advice,-attribute_type") == set()


def test_a_record_of_a_start_is_kept_if_it_holds_something_of_its_own(conform):
    traces = written_at_start({"api_key": KEY}, {"api_key": "***"})
    assert "credential" in broken_rules(conform, traces)


def test_a_default_run_counts_its_advice_and_says_what_it_checked(conform):
    traces = json.dumps(FAULTS["split_trace"][0])
    done = conform("check", "-", stdin=traces)
    assert done.returncode == 0
    assert "1 piece of advice (split_trace)" in done.stdout
    assert re.search(r"Judged 1 span by \d\d rules", done.stdout)
    assert "0 assertions" not in done.stdout
    assert "advice" not in conform("check", "--rules", "-split_trace", "-", stdin=traces).stdout


@pytest.mark.parametrize(
    ("rules", "broken"),
    [
        ("+too_quick", {"zero_usage", "too_quick"}),
        ("-zero_usage", set()),
        ("genai/zero_usage", {"zero_usage"}),
        ("advice,genai,-genai", {"too_quick"}),
    ],
)
def test_single_rules_are_switched_by_name(conform, rules, broken):
    quick = span(LLM | {"llm.token_count.completion": 450}, at=(0, 0.03))
    traces = otlp(span(CHAT | ZERO), quick)
    assert broken_rules(conform, traces, "--rules", rules) == broken
    conform.write("conform.toml", f"[check]\nrules = {json.dumps(rules.split(','))}")
    assert broken_rules(conform, traces) == broken


def test_a_misspelt_rule_is_refused_with_the_nearest(conform):
    done = conform("check", "--rules", "-zero_useage", "-")
    assert done.returncode == 2
    assert "`zero_usage`" in done.stderr


def test_every_listed_rule_is_in_the_manual(conform, repository):
    lines = conform("check", "--list-rules", "--rules", "-cycle").stdout.splitlines()
    state = {line.split()[2]: line.split()[0] for line in lines}
    assert len(state) == len(lines)
    assert (state["credential"], state["cycle"], state["too_quick"]) == ("on", "off", "off")
    manual = "".join(page.read_text() for page in (repository / "docs").glob("*rules.md"))
    assert [rule for rule in state if f"`{rule}`" not in manual] == []


def test_the_orphans_of_one_parent_are_one_sentence_with_its_id(conform):
    traces = otlp(span({}, span({}, name="a"), span({}, name="b"), span({}, name="b")))
    del traces["resourceSpans"][0]["scopeSpans"][0]
    done = conform("check", "-", stdin=json.dumps(traces))
    assert "3 spans (a, b) have a parent that was never exported, 0000000000000001" in done.stdout
