"""A misspelt key, which would make a check hold or fail for no reason, is named."""

import json
import shlex

import pytest
from conftest import Conform
from otlp_traces import json_line, span
from scripted_cases import case


def asserting_absence(conform: Conform, key: str) -> tuple[int, str]:
    conform.write("t.json", json_line([span(1, None, "run")]))
    expected = {"span_tree": [{"name": "run", "attributes_absent": [key]}]}
    conform.write("e.yaml", json.dumps({"expected": expected}))
    done = conform("check", "t.json", "--expect", "e.yaml")
    return done.returncode, done.stdout


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("gen_ai.input.mesages", "gen_ai.input.messages"),
        ("gen_ai.input_messages", "gen_ai.input.messages"),
        ("genai.output.messages", "gen_ai.output.messages"),
        ("gen_ai.request.maxTokens", "gen_ai.request.max_tokens"),
        ("gen_ai.prompt.12.contnet", "gen_ai.prompt.0.content"),
        ("input.valeu", "input.value"),
        ("openarmature.llm.output.contents", "openarmature.llm.output.content"),
        ("error.type ", "error.type"),
    ],
)
def test_an_absent_attribute_that_is_misspelt_is_refused(
    conform: Conform, written: str, meant: str
) -> None:
    code, output = asserting_absence(conform, written)
    assert (code, f"misspelling of `{meant}`" in output) == (1, True)


@pytest.mark.parametrize(
    "key",
    [
        "gen_ai.input.messages",
        "gen_ai.prompt.12.content",
        "gen_ai.request.top_n",
        "gen_ai.usage.cache_read_input_tokens",
        "llm.token_count.prompt_details.audio",
        "session_id",
        "user.ip",
        "shop.basket.items",
        r"<re:gen_ai\.input\.mesages>",
    ],
)
def test_an_honest_absent_attribute_is_accepted(conform: Conform, key: str) -> None:
    assert asserting_absence(conform, key)[0] == 0


def checking(conform: Conform, expected: str) -> tuple[int, str]:
    conform.write("t.json", json_line([span(1, None, "run")]))
    done = conform("check", "t.json", "--expect", conform.write("e.yaml", f"expected: {expected}"))
    return done.returncode, done.stdout


@pytest.mark.parametrize(
    "place",
    [
        "{spans_anywhere: [{%s, count: 0}]}",
        "{spans_anywhere: [{%s, count: {max: 2}}]}",
        "{log_records_absent: [{%s}]}",
    ],
)
@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ("attributes: {gen_ai.input.mesages: <any>}", "misspelling of `gen_ai.input.messages`"),
        ("attributes_present: [input.valeu]", "misspelling of `input.value`"),
        ("attributes: {'<re:shop.+>': <any>}", "`attributes_present`"),
        ("attributes: {shop.card: <Any>}", "is not a token"),
        ("attributes: {shop.card: '<re:4.+'}", "is not a token"),
        ("attributes: {shop.card: '4*'}", "is not read as a pattern"),
        ("attributes: {shop.card: '<re: 4.+>'}", "the space after"),
    ],
)
def test_a_slip_in_an_entry_that_need_match_nothing_is_refused(
    conform: Conform, place: str, entry: str, complaint: str
) -> None:
    code, output = checking(conform, place % entry)
    assert (code, complaint in output) == (1, True), output


@pytest.mark.parametrize(
    "key", ["shop.card.*", "re:shop.+", "<RE:shop.+>", "<any>", "shop.card shop.pin", "pin, a.card"]
)
def test_an_absent_key_that_was_meant_as_a_pattern_or_a_list_is_refused(
    conform: Conform, key: str
) -> None:
    code, output = asserting_absence(conform, key)
    assert (code, "would be absent whatever happens" in output) == (1, True), output


@pytest.mark.parametrize(
    "entry",
    [
        "name: GET /*",
        "name: GET *",
        "name: <lambda>",
        "name: '<re:GET \\*>'",
        "name: SELECT * FROM cards",
        "attributes: {card holder: '***', gen_ai.input.messages: <any>}",
    ],
)
def test_an_honest_entry_that_matches_nothing_is_accepted(conform: Conform, entry: str) -> None:
    assert checking(conform, f"{{spans_anywhere: [{{{entry}, count: 0}}]}}")[0] == 0


@pytest.mark.parametrize(("key", "refused"), [("temprature", True), ("maxTokens", False)])
def test_an_absent_member_of_a_request_is_checked(
    conform: Conform, key: str, refused: bool
) -> None:
    written = case(expected_wire_request_absent_keys=[key])
    done = conform("lint", conform.write("f.yaml", json.dumps(written)))
    assert ("misspelling of `temperature`" in done.stdout) == refused
    assert ("misspelling" in done.stdout) == refused


@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        ('s/"events":/"event":/', "`results/0/event` is no key of the protocol; did you mean"),
        ('s/"capabilities":/"capabilites":/', "did you mean `capabilities`?"),
        ('s/"spans_ended":/"spansEnded":/', "`spansEnded` is no key"),
        ('s/"state":/"final_state":/', "`results/0/visits/0/final_state` is no key"),
        (r's/"elapsed_ms":[0-9.e-]*/"elapsed_ms":"1"/', "`results/0/elapsed_ms` breaks"),
    ],
)
def test_adapter_check_names_a_key_that_breaks_the_schemas(
    conform: Conform, edit: str, complaint: str
) -> None:
    serve = shlex.join([str(conform.binary), "adapter", "serve"])
    done = conform("adapter", "check", f"{serve} | sed -u {shlex.quote(edit)}")
    assert (done.returncode, complaint in done.stdout) == (1, True), done.stdout
