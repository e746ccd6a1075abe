"""Slips that a fixture's author can make, none of which may pass, and what each is told."""

import pytest

REPLY = "{body: {id: r1, model: m, choices: [{message: {content: hi}, finish_reason: stop}]}}"
ASK = "{calls_llm: {messages: [{role: user, content: secret}]}}"
RAN = "expected: {execution_order: [a]}\n"
COLLECTOR = "typed_observers: [{name: c}]\n"


def graph(node="{update: {n: 1}}", edge="to: END"):
    return (
        "state: {fields: {n: {type: int, default: 0}}}\n"
        f"entry: a\nnodes: {{a: {node}}}\nedges: [{{from: a, {edge}}}]\n"
    )


def beside_cases(root, case):
    return f"{root}\ncases:\n- name: case\n" + "".join(f"  {line}\n" for line in case.splitlines())


PLAIN = graph()
ASKING = graph(ASK) + f"mock_llm: [{REPLY}]\n"
LOGGING = graph("{emits_log: {message: noted}}")


def typed(name):
    return PLAIN.replace("}}}\nentry", f"}}, m: {{type: '{name}', default: []}}}}}}\nentry") + RAN


def completion_without(names):
    event = f"{{event_type: LlmCompletionEvent, fields_absent_keys: {names}}}"
    return ASKING + COLLECTOR + f"expected: {{observers: {{c: {{contains_event: {event}}}}}}}"


ERRORS = {
    "a block without a value": (ASKING + "expected_wire_request_count: 1\nexpected:", "no value"),
    "a comparison without a value": (PLAIN + "expected: {never_exported: }", "no value"),
    "an empty list of what must exist": (LOGGING + "expected: {log_records: []}", "`count: 0`"),
    "an empty list of absences": (PLAIN + "expected: {log_records_absent: []}", "asserts nothing"),
    "an empty list of secrets": (PLAIN + "expected: {never_exported: []}", "asserts nothing"),
    "only an unobservable claim": (
        PLAIN + "invariants: {snapshot_is_immutable_mapping: true}",
        "asserts nothing",
    ),
    "a token among secrets": (ASKING + "expected: {never_exported: ['<re:sec.*>']}", "no token"),
    "a token for a parameter": (
        PLAIN
        + COLLECTOR
        + "expected: {observers: {c: {event_count: {event_type: <any>, count: 0}}}}",
        "no token",
    ),
    "no space after a colon": (
        graph("{raises: boom}") + "expected_error: {carries: {node_name:b}}",
        "put a space after the colon",
    ),
    "a misspelt capability": (
        PLAIN + RAN + "requires_capability: {llm_strict_nativ_schema: true}",
        "the nearest known key is `llm_strict_native_schema`",
    ),
    "a misspelt absent key": (
        PLAIN + "expected: {expected_attempt_events: [{}, {absent_keys: [post_stat]}]}",
        "the nearest known key is `post_state`",
    ),
    "a short misspelt absent key": (
        PLAIN + "expected: {expected_attempt_events: [{}, {absent_keys: [eror]}]}",
        "the nearest known key is `error`",
    ),
    "an absent key that the record cannot have": (
        ASKING + "expected: {llm_spans: [{absent_keys: [gen_ai.response.id]}]}",
        "`gen_ai.response.id` is not known",
    ),
    "a misspelt absent field of a typed event": (
        completion_without("[output_contents]"),
        "the nearest known key is `output_content`",
    ),
    "a misspelt absent member of such a field": (
        completion_without("{usage: [cached]}"),
        "`cached` is not known in `event_usage`",
    ),
    "an absent key that stands for another field": (
        graph("{raises: boom}")
        + "expected_error: {message: boom}\nexpected_error_absent_keys: [branch_name]",
        "not one of its fields",
    ),
    "a claim denied": (PLAIN + "expected: {no_llm_provider_span: false}", "can only be `true`"),
    "a token for a claim": (PLAIN + "expected: {no_llm_provider_span: <any>}", "only be `true`"),
    "a claim without its value": (PLAIN + "invariants: {first_run_correlation_id: }", "no value"),
    "a misspelt type": (typed("itn"), "the nearest known type is `int`"),
    "a type in capitals": (typed("String"), "the nearest known type is `string`"),
    "a misspelt item type": (typed("list<strng>"), "the nearest known type is `string`"),
    "a type of another language": (typed("number"), "`number` is not a type"),
    "a misspelt phase": (
        PLAIN + "observers: [{name: o, phases: [complete]}]\nexpected: {observer_events: {o: []}}",
        "one of started, completed",
    ),
    "a misspelt field in a condition": (
        graph(edge="condition: {if_field: m, equals: 1, then: a, else: END}") + RAN,
        "the field `m` is read, but no state declares it",
    ),
    "a misspelt key that every case overrides": (
        beside_cases("otel_observer: {atached: true}", PLAIN + RAN + "otel_observer: {}"),
        "`atached` is not known",
    ),
    "an observer without a graph": (
        f"call: {{operation: complete, messages: []}}\nmock_llm: [{REPLY}]\n"
        + COLLECTOR
        + "expected: {observers: {c: {event_count: {event_type: LlmFailedEvent, count: 0}}}}",
        "would get no event",
    ),
    "a record without a value": (
        PLAIN + RAN + "checkpointer: in_memory\nseeded_record:",
        "needs the key `state`",
    ),
}

FAILURES = {
    "an assertion beside the cases that one of them also has": (
        beside_cases(
            "saved_record_assertions: {schema_version: v9}",
            PLAIN + "checkpointer: in_memory\nsaved_record_assertions: {state: {n: 1}}",
        ),
        "saved_record_assertions/schema_version",
    ),
    "an assertion on the run beside one on compiling": (
        ASKING + "expected_compile_warning: []\nexpected_wire_request_count: 0",
        "expected 0, observed 1",
    ),
    "a pattern for absent attributes": (
        ASKING + "expected: {llm_spans: [{attributes_absent: ['<re:gen_ai.response..*>']}]}",
        "gen_ai.response.id",
    ),
    "a pattern for present attributes": (
        ASKING + "expected: {llm_spans: [{attributes_present: ['<re:no.such..*>']}]}",
        "<re:no.such..*> absent",
    ),
    "a prompt group without a value": (PLAIN + "expected: {prompt_group: }", "no call captured"),
    "no log record at all": (LOGGING + "expected: {log_records: [{count: 0}]}", "observed 1"),
    "absent wire members without a request": (
        PLAIN + "expected_wire_request_absent_keys: [seed]",
        "no request was sent",
    ),
    "every save without a save": (
        PLAIN + "every_save_assertions: {schema_version: v9}",
        "no record was saved",
    ),
    "a recorder that does not exist": (
        graph("{middleware: [{type: trace_recorder, name: r}]}")
        + "expected: {trace_records: {s: []}}",
        "trace_records/s",
    ),
    "the final state of a suspended call": (
        graph("{suspend_with_descriptor: {signal_id: s}}") + "expected: {final_state: {n: 0}}",
        "the call was suspended",
    ),
    "the absent keys of an error that nothing expects": (
        graph("{raises: boom}") + "expected_error_absent_keys: [cause]",
        "the case expects no error",
    ),
    "a claim about the other order of writing and reading": (
        "entry: a\nedges: [{from: a, to: END}]\n"
        "nodes: {a: {augment_metadata: {k: 1}, capture_invocation_metadata_into: read}}\n"
        "invariants: {capture_before_augment_misses_write: true}",
        "expected true, observed false",
    ),
}


@pytest.mark.parametrize(("verdict", "slips"), [("error", ERRORS), ("fail", FAILURES)])
def test_a_slip_does_not_pass_and_is_named(conform, verdict, slips):
    files = {
        slip: conform.write(
            f"slips/{number:02}.yaml", text.replace("name: case", f"name: '{number:02}'")
        )
        for number, (slip, (text, _)) in enumerate(slips.items())
    }
    cases = conform.cases("run", "slips")
    for slip, (_, complaint) in slips.items():
        case = cases[files[slip].stem]
        said = [f"{one['path']}: {one['message']}" for one in case.get("mismatches", [])]
        assert case["verdict"] == verdict, (slip, case)
        assert complaint in " ".join([case.get("message") or "", *said]), (slip, case)


@pytest.mark.parametrize(
    "text",
    [
        PLAIN + "expected: {log_records: [{count: 0}]}",
        PLAIN + "expected: {final_state_absent_keys: [m]}",
        ASKING + "expected: {llm_spans: [{children: []}]}",
        ASKING + "expected: {llm_spans: [{attributes_absent: ['<re:.*input.messages>']}]}",
        ASKING + "expected: {llm_spans: [{attributes_present: ['<re:gen_ai..*>']}]}",
        typed("list<tool>"),
        typed("ToolCalls"),
        completion_without("[error_type]"),
        completion_without("{request_params: [seed]}"),
        PLAIN + RAN + "requires_capability: {a_capability_of_my_own: false}",
    ],
)
def test_the_right_form_of_such_an_assertion_passes(conform, text):
    assert conform.verdicts("run", conform.write("case.yaml", text)) == {"case": "pass"}
