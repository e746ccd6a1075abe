"""What reaches the loopback server decides the verdict, in whatever order or encoding it comes."""

import shlex
import sys
import textwrap
from pathlib import Path

import pytest
from conftest import Conform

GRAPH = """
state: {fields: {}}
entry: look
edges: [{from: look, to: END}]
"""

ONE_CALL = "nodes: {look: {calls_embed: {input: [wren]}}}\n"

CHUNKED_CALL = (
    GRAPH
    + """
tei_embedding_provider: {model: birdsong, chunk_size: 2}
nodes: {look: {calls_embed: {input: [wren, heron, swift]}}}
mock_embedding:
  - {status: 200, body: [[1], [2]]}
  - {status: 200, body: [[3]]}
expected_wire_request: [{inputs: [wren, heron]}, {inputs: [swift]}]
"""
)

ADAPTER = """
import gzip, json, sys, urllib.error, urllib.request

def post(path, body, **headers):
    url = plan["loopback"] + path
    request = urllib.request.Request(url, body, {"Content-Type": "application/json", **headers})
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).read()
    except urllib.error.HTTPError as refusal:
        return refusal.read()

def embed(*inputs):
    return json.loads(post("/providers/embedding/embed", json.dumps({"inputs": inputs}).encode()))

for line in sys.stdin:
    message = json.loads(line)
    reply = {"id": message["id"]}
    if plan := message.get("plan"):
        reply["results"] = [{"outcome": "completed", "state": {}}]
BEHAVIOUR
    else:
        reply |= {
            "protocol": 1,
            "engine": {"name": "scripted", "version": "1"},
            "features": ["graph", "embedding.tei", "otel", "otel.logs"],
            "capabilities": {},
        }
    print(json.dumps(reply), flush=True)
"""


def run_with(conform: Conform, fixture: str, behaviour: str) -> tuple[str, str]:
    """The verdict and the report for an adapter that does `behaviour` for each plan."""
    body = textwrap.indent(textwrap.dedent(behaviour), " " * 8)
    script = conform.write("adapter.py", ADAPTER.replace("BEHAVIOUR", body))
    adapter = shlex.join([sys.executable, str(script)])
    arguments = ("run", conform.write("case.yaml", fixture), "--adapter", adapter)
    return conform.verdicts(*arguments)["case"], conform(*arguments).stdout


def test_chunks_sent_in_reverse_each_get_their_own_reply(conform: Conform) -> None:
    verdict, report = run_with(
        conform,
        CHUNKED_CALL,
        """
        assert embed("swift") == [[3]]
        assert embed("wren", "heron") == [[1], [2]]
        """,
    )
    assert verdict == "pass", report


def test_a_request_without_a_reply_fails_the_case(conform: Conform) -> None:
    fixture = (
        GRAPH
        + """
tei_embedding_provider: {model: birdsong}
nodes: {look: {calls_embed: {input: [wren]}}}
expected: {final_state: {}}
"""
    )
    verdict, report = run_with(conform, fixture, 'embed("wren")')
    assert verdict == "fail"
    assert "has no reply for the request POST /embed" in report


def test_a_body_that_inflates_past_the_limit_is_an_error_that_names_it(
    conform: Conform,
) -> None:
    verdict, report = run_with(
        conform,
        CHUNKED_CALL,
        """
        bomb = gzip.compress(b" " * (1 << 20)) * 65
        post("/otlp/private/v1/traces", bomb, **{"Content-Encoding": "gzip"})
        """,
    )
    assert verdict == "error"
    assert "inflates past the limit of 67108864 bytes" in report


def test_the_examples_of_the_otlp_specification_are_read(conform: Conform, shared: Path) -> None:
    fixture = (
        GRAPH
        + """
nodes: {look: {update: {}}}
expected:
  span_tree:
    - {name: "I'm a server span", kind: SERVER, attributes: {my.span.attr: some value}}
  log_records:
    - {body: Example log record, attributes: {int.attribute: 10, double.attribute: 637.704}}
"""
    )
    examples = shared / "traces" / "otlp"
    verdict, report = run_with(
        conform,
        fixture,
        f"""
        # The example's parent is in no batch, which the structure rules would report.
        trace = open({str(examples / "trace.json")!r}, "rb").read()
        post("/otlp/private/v1/traces", trace.replace(b"EEE19B7EC3C1B173", b""))
        post("/otlp/private/v1/logs", open({str(examples / "logs.json")!r}, "rb").read())
        reply["spans_ended"] = {{"private": 1}}
        """,
    )
    assert verdict == "pass", report


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ("nodes: {look: {calls_embed: {}}}", "give either `input` or"),
        (
            ONE_CALL + "tei_embedding_provider: {}\njina_embedding_provider: {}",
            "choose one with `mapping`",
        ),
        (
            ONE_CALL + "tei_embedding_provider: {chunk_size: 0}",
            "`chunk_size` must be at least 1",
        ),
    ],
)
def test_a_call_that_cannot_be_bound_is_an_invalid_fixture(
    conform: Conform, keys: str, complaint: str
) -> None:
    fixture = conform.write("case.yaml", f"{GRAPH}{keys}\nexpected: {{final_state: {{}}}}\n")
    done = conform("run", fixture)
    assert done.returncode == 1
    assert "fixture_schema_invalid" in done.stdout
    assert complaint in done.stdout
