"""The mock and its scripts, with programs that speak HTTP themselves."""

import json
import random

import jsonschema
import pytest
from test_check_commands import program

CLIENT = """
export()
BASE = os.environ["ANTHROPIC_BASE_URL"]

def send(text, path="/v1/chat/completions", **more):
    body = {"model": "small", "messages": [{"role": "user", "content": text}], **more}
    return post(BASE + path, json.dumps(body).encode())

def chat(text, **more):
    return json.loads(send(text, **more))

def say(text, **more):
    return chat(text, **more)["choices"][0]["message"]["content"]

def show(value):
    print(json.dumps(value))
"""


def check(conform, body, *options):
    """What the program shows, and the run. No span stands for its calls, so no rule is applied."""
    done = conform("check", "--rules=none", *options, *program(conform, CLIENT + body))
    assert done.stdout[:1] in "[{", done.stdout + done.stderr
    return json.loads(done.stdout.splitlines()[0]), done


def test_replies_are_their_own_and_the_same_in_any_order(conform):
    body = """
import concurrent.futures, random, uuid
numbers = [*range(300), *[7] * 20]
random.shuffle(numbers)
def ask(number):
    reply = chat(f"item {number} of {uuid.uuid4()}", user=str(random.random()))
    return number, reply["id"], reply["usage"]["prompt_tokens"], reply["usage"]["completion_tokens"]
show(sorted(concurrent.futures.ThreadPoolExecutor(8).map(ask, numbers)))
"""
    first, done = check(conform, body)
    assert done.returncode == 0
    assert len({row[1] for row in first}) == 320
    assert len({tuple(row[2:]) for row in first if row[0] == 7}) == 21
    assert len({tuple(row[2:]) for row in first}) >= 318, "few pairs of counts meet by chance"
    assert check(conform, body)[0] == first


@pytest.mark.parametrize(
    ("tools", "settings", "rounds"),
    [
        ("a b", {}, [["a", "b"], []]),
        ("a b", {"parallel_tool_calls": False}, [["a"], []]),
        ("a b", {"tool_choice": "none"}, [[], []]),
        ("a b", {"tool_choice": {"type": "function", "function": {"name": "a"}}}, [["a"], ["a"]]),
        ("a b Report", {"tool_choice": "required"}, [["a", "b"], ["Report"]]),
        ("final_result a", {}, [["a"], ["final_result"]]),
        ("a transfer_to_b transfer_to_c", {}, [["a", "transfer_to_b"], []]),
    ],
)
def test_tools_get_one_round_as_the_request_allows(conform, tools, settings, rounds):
    offered = [{"type": "function", "function": {"name": name}} for name in tools.split()]
    body = f"""
history, rounds = [], []
for _ in range(2):
    reply = chat("", messages=history, tools={offered}, **{settings})
    history.append(reply["choices"][0]["message"])
    rounds.append([call["function"]["name"] for call in history[-1].get("tool_calls", [])])
show(rounds)
"""
    assert check(conform, body)[0] == rounds


LEAVES = [
    {"type": "string", "minLength": 12},
    {"type": "string", "maxLength": 2},
    {"type": "string", "format": "date"},
    {"type": "string", "pattern": r"^[A-Z]{3}-\d+(px|em)?$", "minLength": 9},
    {"type": "string", "pattern": r"^(?:\+?[1-9]\d{1,3}|none)\.[^a-z\s]\w*$"},
    {"type": "integer", "exclusiveMinimum": 4, "multipleOf": 4},
    {"type": "integer", "exclusiveMaximum": -3},
    {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
    {"type": ["null", "boolean"]},
    {"enum": ["rain", 3]},
    {"const": None},
    {
        "type": "array",
        "items": {"type": "integer", "maximum": 2},
        "minItems": 4,
        "uniqueItems": True,
    },
    {"type": "array", "prefixItems": [{"type": "null"}, {"type": "number"}], "minItems": 2},
    {"type": "object", "additionalProperties": {"type": "integer"}, "minProperties": 2},
    {"$ref": "#/$defs/tree"},
    {"$ref": "#/$defs/sum"},
]


def record(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


DEFINITIONS = {
    "tree": record(
        children={"type": "array", "items": {"$ref": "#/$defs/tree"}},
        next={"anyOf": [{"$ref": "#/$defs/tree"}, {"type": "null"}]},
    ),
    "sum": {"anyOf": [{"$ref": "#/$defs/pair"}, {"$ref": "#/$defs/number"}]},
    "pair": record(left={"$ref": "#/$defs/sum"}, right={"$ref": "#/$defs/sum"}),
    "number": record(value={"type": "number"}),
}


def random_schema(chance, depth):
    if depth == 0:
        return chance.choice(LEAVES)
    first, second = (random_schema(chance, chance.randrange(depth)) for _ in range(2))
    return chance.choice(
        [
            record(a=first, b=second) | {"additionalProperties": False},
            {"type": "array", "items": first, "minItems": 2},
            {"anyOf": [{"type": "null"}, first]},
            {"allOf": [record(a=first), record(b=second)]},
        ]
    )


def test_an_answer_fits_the_schema_that_was_asked_for(conform):
    chance = random.Random(1)
    schemas = [*LEAVES, *(random_schema(chance, 5) for _ in range(150))]
    schemas = [schema | {"$defs": DEFINITIONS} for schema in schemas]
    endless = [record(a={"$ref": "#"}, b={"$ref": "#"}), {"type": "array", "minItems": 10**12}]
    body = f"""
show([json.loads(say("", response_format={{"type": "json_schema", "json_schema": {{"schema": s}}}}))
      for s in {schemas + endless}])
"""
    for schema, instance in zip(schemas, check(conform, body)[0][:-2], strict=True):
        checker = jsonschema.FormatChecker()
        jsonschema.Draft202012Validator(schema, format_checker=checker).validate(instance)


SCRIPT = """\
- {when_request_contains: Oslo, text: {sky: grey}}
- {when_request_contains: Rome, text: Sun.}
- First.
- repeat: true
"""


@pytest.mark.parametrize("options", [("--mock", "in/script.yaml"), ("--expect", "in/run.yaml")])
def test_a_script_in_its_own_file_is_matched_by_content_or_in_order(conform, options):
    conform.write("in/script.yaml", SCRIPT)
    conform.write("in/run.yaml", "mock_llm: script.yaml")
    body = """
send("", path="/v1/embeddings", input="Oslo")
send("", path="/v1/messages/count_tokens")
show([say("Hello"), say("In Oslo?"), say("In Oslo?")])
"""
    said, done = check(conform, body, *options)
    assert said == ["First.", '{"sky":"grey"}', "This is the mock's answer."]
    assert done.returncode == 0
    assert "No request took 1 reply of the script: in/script.yaml:2." in done.stdout


def test_a_call_past_the_end_of_a_script_fails(conform):
    script = conform.write("script.yaml", "[Once.]")
    _, done = check(conform, "show([say(''), chat('')])", "--mock", script)
    assert done.returncode == 1
    assert "no reply for the request POST /v1/chat/completions; add a reply" in done.stdout


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ("- Fine.\n- txet: Hello", "script.yaml:2:3"),
        ("- {text: Hello, body: {}}", "body"),
        ("- {text: Hello, error: 500}", "mid_stream"),
        ("- {error: 200}", "400"),
        ("- usage: {input: 3, cached: 5}", "part of `input`"),
        ("mock_llm: script.yaml", "a list of replies"),
        ("", "script.yaml:1"),
    ],
)
def test_a_bad_script_is_refused_before_the_command_runs(conform, script, complaint):
    done = conform("check", "--mock", conform.write("script.yaml", script), "--", "touch", "ran")
    assert (done.returncode, (conform.folder / "ran").exists()) == (2, False)
    assert complaint in done.stderr


def test_a_delay_holds_up_no_other_call(conform):
    script = "[{when_request_contains: slow, delay_ms: 600000}, {text: Quick., delay_ms: 30}]"
    body = """
import http.client
slow = http.client.HTTPConnection(*ADDRESS)
slow.request("POST", BASE.removeprefix(ORIGIN) + "/v1/messages", '{"system": "slow"}')
began = time.monotonic()
show([say(""), time.monotonic() - began >= 0.03])
"""
    said, _ = check(conform, body, "--mock", conform.write("script.yaml", script))
    assert said == ["Quick.", True]


def test_a_wire_body_is_streamed_if_the_client_asks(conform):
    message = {"role": "assistant", "content": "Rain all day."}
    body = {"id": "mine", "choices": [{"message": message, "finish_reason": "stop"}]}
    script = conform.write("script.json", json.dumps([{"body": body, "repeat": True}]))
    (plain, stream), _ = check(
        conform, "show([chat(''), send('', stream=True).decode()])", "--mock", script
    )
    *events, end = (event.removeprefix("data: ") for event in stream.strip().split("\n\n"))
    choices = [json.loads(event)["choices"][0] for event in events]
    assert (plain, end, choices[-1]["finish_reason"]) == (body, "[DONE]", "stop")
    assert "".join(choice["delta"].get("content", "") for choice in choices) == "Rain all day."


@pytest.mark.parametrize("mapping", ["openai", "anthropic", "gemini"])
def test_a_fixture_may_be_neutral_but_gets_nothing_unscripted(conform, mapping):
    content = "Rain." if mapping == "openai" else "[{type: text, text: Rain.}]"

    def verdict(replies):
        fixture = f"""
mapping: {mapping}
mock_llm: {replies}
call:
  operation: complete
  messages: [{{role: user, content: Weather}}]
  config: {{max_tokens: 9}}
  expected:
    response: {{message: {{content: {content}}}, finish_reason: stop, usage: {{prompt_tokens: 7}}}}
"""
        done = conform("run", conform.write("neutral.yaml", fixture))
        return done.returncode, "has no reply for the request" in done.stdout

    assert verdict("[{text: Rain., usage: {input: 7}}]") == (0, False)
    assert verdict("[{text: Sun., usage: {input: 7}}]") == (1, False)
    assert verdict("[{text: Rain., when_request_contains: Oslo}]") == (1, True)
