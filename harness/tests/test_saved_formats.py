"""The formats in which Jaeger, Zipkin, Phoenix, the console exporter and Langfuse save traces."""

import json
import re

import pytest
from otlp_traces import json_line, observation, span
from saved_formats import WRITERS, console, jaeger, phoenix_frame, phoenix_page, zipkin

CALL = {
    "gen_ai.operation.name": "chat",
    "gen_ai.request.model": "small",
    "gen_ai.response.id": "12",
    "gen_ai.request.temperature": 0.5,
    "gen_ai.usage.input_tokens": 9,
    "gen_ai.response.finish_reasons": ["stop"],
}
TREE = {
    "span_tree": [
        {
            "name": "run",
            "status": "ERROR",
            "children": [{"name": "chat small", "attributes": CALL, "duration_ms": {"min": 1}}],
        }
    ]
}
each_writer = pytest.mark.parametrize("write", WRITERS)


def run_with(values):
    return [
        span(1, None, "run") | {"status": {"code": 2}},
        span(2, 1, "chat small", values=values),
    ]


def check(conform, text, expected=None, *options):
    if expected is not None:
        options += ("--expect", conform.write("e.yaml", json.dumps({"expected": expected})))
    return conform("check", *options, conform.write("trace", text))


@each_writer
def test_a_format_reads_as_the_otlp_that_it_came_from(conform, write):
    done = check(conform, write(run_with(CALL)), TREE)
    assert done.returncode == 0, done.stdout + done.stderr
    other = run_with(CALL | {"gen_ai.usage.input_tokens": 8})
    assert check(conform, write(other), TREE).returncode == 1


@each_writer
def test_a_fault_that_the_format_keeps_is_found(conform, write):
    done = check(conform, write(run_with(CALL | {"gen_ai.usage.input_tokens": "many"})))
    assert "attribute_type" in done.stdout
    assert "missing_parent" in check(conform, write(run_with(CALL)[1:])).stdout


@each_writer
def test_a_secret_is_found_in_a_key_that_is_not_read(conform, write):
    clean = write(run_with(CALL))
    name = '"operationName"' if write is jaeger else '"name"'
    leaky = clean.replace(name, f'"comment": ["the vault code"], {name}', 1)
    expected = {"never_exported": ["the vault code"]}
    assert [check(conform, text, expected).returncode for text in (clean, leaky)] == [0, 1]


@pytest.mark.parametrize(
    ("write", "known", "written"),
    [
        (jaeger, "references", "refrences"),
        (zipkin, "parentId", "parentID"),
        (console, "parent_id", "parentId"),
    ],
)
def test_a_misspelt_parent_is_refused(conform, write, known, written):
    done = check(conform, write(run_with(CALL)).replace(known, written))
    assert (done.returncode, f"`{written}`" in done.stderr) == (2, True)


def test_whole_milliseconds_do_not_make_a_tool_instant(conform):
    tool = span(1, None, "execute_tool add", values={"gen_ai.tool.name": "add"})
    tool["endTimeUnixNano"] = tool["startTimeUnixNano"]
    assert "no_width" in check(conform, json_line([tool])).stdout
    assert check(conform, phoenix_frame([tool])).returncode == 0


def test_zipkins_lower_case_names_are_conventional(conform):
    values = CALL | {"gen_ai.request.model": "Small", "gen_ai.provider.name": "openai"}
    for write, code in ((zipkin, 0), (jaeger, 1)):
        assert (
            check(conform, write(run_with(values)), None, "--rules", "semconv").returncode == code
        )


def test_a_shared_zipkin_span_is_a_client_with_its_server_below(conform):
    client, work = json.loads(zipkin([span(1, None, "ask"), span(2, 1, "work")]))
    there = {"localEndpoint": {"serviceName": "stock"}}
    server = client | there | {"name": "answer", "kind": "SERVER", "shared": True}
    tree = [{"name": "ask", "children": [{"name": "answer", "children": [{"name": "work"}]}]}]
    text = json.dumps([[work | there, server, client]])
    assert check(conform, text, {"span_tree": tree}).returncode == 0


@pytest.mark.parametrize(
    "annotation",
    ['{"retry": {"n": 2}}', '"retry":{"n":2}', 'retry: {"n":2}', 'retry|{"n":2}|0'],
)
def test_a_zipkin_annotation_is_an_event(conform, annotation):
    (record,) = json.loads(zipkin([span(1, None, "run")]))
    record["annotations"] = [{"timestamp": record["timestamp"], "value": annotation}]
    done = check(
        conform, json.dumps([record]), {"span_tree": [{"event_attributes_present": ["n"]}]}
    )
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(("write", "start"), [(zipkin, "timestamp"), (jaeger, "startTime")])
def test_a_duration_without_a_start_gives_no_end(conform, write, start):
    text = re.sub(rf'"{start}": \d+', f'"{start}": null', write(run_with(CALL)), count=1)
    done = conform("show", conform.write("trace", text))
    assert "\nrun  0.00 ms  ERROR\n" in done.stdout, done.stderr
    assert check(conform, text, {"span_tree": [{"duration_ms": {"min": 0}}]}).returncode == 1


def test_a_comma_after_the_last_span_is_a_syntax_error(conform):
    done = check(conform, zipkin(run_with(CALL)).rstrip().removesuffix("]") + ",]")
    assert done.returncode == 2
    assert "syntax error" in done.stderr


def test_langfuse_counts_that_a_data_frame_made_doubles_are_counts(conform):
    call = observation("chat", None, "GENERATION", usageDetails={"input": 3.0, "output": 2.0})
    text = json.dumps({"id": call["traceId"], "observations": [call]})
    assert "3 tokens in, 2 tokens out" in conform("show", conform.write("trace", text)).stdout


def test_an_orphan_without_a_name_is_counted_with_the_others(conform):
    orphans = [observation("named", "lost"), observation("other", "lost") | {"name": None}]
    listed = [observation("root", None), *orphans]
    done = check(conform, json.dumps({"id": listed[0]["traceId"], "observations": listed}))
    assert done.returncode == 1
    assert "2 observations" in done.stdout


def test_tempos_lists_are_text(conform):
    text = json_line(run_with(CALL | {"gen_ai.response.finish_reasons": '["stop"]'}))
    assert "attribute_type" in check(conform, text).stdout
    assert check(conform, text.replace("resourceSpans", "batches"), TREE).returncode == 0


def test_a_data_frames_unit_of_time_is_told_by_its_size(conform):
    rows = [json.loads(line) for line in phoenix_frame(run_with(CALL)).splitlines()]
    for factor, code in ((1000, 0), (10**6, 0), (0.001, 2)):
        times = [
            {key: int(row[key] * factor) for key in ("start_time", "end_time")} for row in rows
        ]
        text = json.dumps([row | each for row, each in zip(rows, times, strict=True)])
        assert check(conform, text, TREE).returncode == code


def test_pythons_nan_is_read(conform):
    text = console([span(1, None, "run", values={"score": float("nan"), "top": float("inf")})])
    assert check(conform, text).returncode == 0


def test_a_part_of_a_listing_is_refused(conform):
    for text, complaint in (
        (
            phoenix_page(run_with(CALL)).replace('"next_cursor": null', '"next_cursor": "a"'),
            "cursor",
        ),
        (jaeger(run_with(CALL)).replace('"errors": null', '"errors": [{"code": 404}]'), "errors"),
    ):
        done = check(conform, text)
        assert (done.returncode, complaint in done.stderr) == (2, True)


def test_langfuses_blob_export_joins_traces_and_observations(conform):
    trace = {"id": "t", "timestamp": "2026-01-05 10:00:00.000", "name": "ask", "user_id": "u"}
    row = {
        "id": "g",
        "trace_id": "t",
        "type": "GENERATION",
        "parent_observation_id": "",
        "start_time": "2026-01-05 10:00:00.000000",
        "end_time": "2026-01-05 10:00:01.500000",
        "provided_model_name": "",
        "metadata": {"retries": "2"},
        "usage_details": {"input": "7"},
    }
    score = {"id": "s", "timestamp": "", "trace_id": "t", "observation_id": "g", "data_type": "X"}
    text = "\n".join(map(json.dumps, [row, trace | {"bookmarked": False}, score]))
    entry = {"model": None, "metadata": {"retries": 2}, "usage": {"input": 7}}
    entry["duration_ms"] = {"min": 1500, "max": 1500}
    done = check(conform, text, {"langfuse_trace": {"userId": "u", "observations": [entry]}})
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_large_langfuse_download_says_nothing_of_payloads(conform):
    text = json.dumps({"observations": [observation("run", None, traceName="")], "scores": []})
    assert check(conform, text, {"langfuse_trace": {"name": "run"}}).returncode == 0
    expected = {"langfuse_trace": {"observations": [{"input": None}]}}
    assert "cannot be judged" in check(conform, text, expected).stdout


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"level": "warning"}, "`level` is not one of DEBUG"),
        ({"usage": {"input": 1.5}}, "`usage.input` is not an integer"),
        ({"endTime": "2026-01-05T10:00:01"}, "`endTime` is not a time"),
        ({"promptName": "greeting"}, "only one of promptName and promptVersion"),
        ({"modelParameters": {"tools": [{}]}}, "`modelParameters` is not"),
        ({"id": None}, "no `id`"),
    ],
)
def test_an_event_that_langfuse_rejects_fails_the_gate(conform, change, reason):
    body = observation("answer", None)
    event = {"id": "1", "type": "generation-create", "timestamp": body["startTime"], "body": body}
    rejected = event | {"id": "2", "body": body | change}
    assert check(conform, json.dumps({"batch": [event]})).returncode == 0
    done = check(conform, json.dumps({"batch": [event, rejected]}))
    assert (done.returncode, reason in done.stdout) == (1, True)


def test_an_update_may_put_a_mapping_in_place_of_other_metadata(conform):
    body = observation("answer", None, metadata={"step": 1, "kept": {"a": 1}})
    event = {"id": "1", "type": "span-create", "timestamp": body["startTime"], "body": body}
    later = body | {"metadata": {"step": {"n": 2}, "kept": {"b": 2}}}
    update = event | {"id": "2", "type": "span-update", "body": later}
    merged = {"metadata": {"step": {"n": 2}, "kept": {"a": 1, "b": 2}}}
    expected = {"langfuse_trace": {"observations": [merged]}}
    assert check(conform, json.dumps({"batch": [event, update]}), expected).returncode == 0


def test_a_payload_is_judged_though_its_counts_have_its_name(conform):
    row = observation("a", None, "GENERATION", input='"hi"', output="42", usageDetails={"input": 1})
    text = json.dumps({"id": "t", "observations": [row]})
    for asked, code in (({"input": "hi"}, 0), ({"input": None}, 1), ({"output": None}, 1)):
        expected = {"langfuse_trace": {"observations": [{"usage": {"input": 1}} | asked]}}
        assert check(conform, text, expected).returncode == code
