"""Traces that lack something, or say it in another way, must not pass for sound ones."""

import json
import re
import sys

import pytest
from otlp_traces import attributes, json_line, langfuse_export, observation, span


def check(conform, expected, *texts):
    """Checks the texts as the files 1.json, 2.json and so on."""
    files = [conform.write(f"{n}.json", text).name for n, text in enumerate(texts, 1)]
    if expected:
        files += ["--expect", conform.write("e.yaml", json.dumps({"expected": expected}))]
    return conform("check", *files)


ROOT = observation("run", None)
STEP = observation("step", "run")


def without(record, *keys):
    return {key: value for key, value in record.items() if key not in keys}


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (json_line([without(span(1, None, "run"), "startTimeUnixNano")]), "missing_time"),
        (json_line([span(1, None, "run", startTimeUnixNano=0, endTimeUnixNano=0)]), "missing_time"),
        (json_line([span(1, None, "run", 9, 5)]), "ends_before_start"),
        (langfuse_export(without(ROOT, "startTime")), "never_started"),
        (langfuse_export(without(ROOT, "endTime")), "never_ended"),
    ],
)
def test_what_has_no_times_breaks_a_rule_and_every_bound(conform, text, rule):
    bounded = [{"name": "run", "duration_ms": {"max": 1e15}}]
    is_otlp = "resourceSpans" in text
    done = check(
        conform,
        {"span_tree": bounded} if is_otlp else {"langfuse_trace": {"observations": bounded}},
        text,
    )
    assert done.returncode == 1
    assert f"/{rule}/run" in done.stdout
    assert "run/duration_ms" in done.stdout


@pytest.mark.parametrize(
    ("known", "written"),
    [
        *(
            ("parentSpanId", slip)
            for slip in (
                "parentSpanID",
                "ParentSpanId",
                "parent_spanid",
                "parentId",
                "parnetSpanId",
            )
        ),
        ("status", "Status"),
        ("attributes", "atributes"),
        ("code", "cdoe"),
        ("endTimeUnixNano", "endTimeUnixNanos"),
        ("parentObservationId", "parentObservationID"),
        ("endTime", "endtime"),
    ],
)
def test_a_misspelt_key_is_refused_by_name(conform, known, written):
    otlp = json_line([span(1, 9, "orphan")])
    text = otlp if f'"{known}"' in otlp else langfuse_export(observation("a", "lost"))
    done = check(conform, None, text.replace(f'"{known}"', f'"{written}"'))
    assert done.returncode == 2
    assert re.search(f"`{written}`.*`{known}`", done.stderr)


@pytest.mark.parametrize(
    ("key", "written", "known"),
    [
        ("type", "GENERATON", "GENERATION"),
        ("type", "SPAN.", "SPAN"),
        ("type", "GENRATON", "GENERATION"),
        ("level", "RROR", "ERROR"),
    ],
)
def test_a_misspelt_type_or_level_is_refused_by_name(conform, key, written, known):
    done = check(conform, None, langfuse_export(ROOT | {key: written}))
    assert done.returncode == 2
    assert f"`{written}`; write `{known}`" in done.stderr


def test_a_type_in_letters_that_only_look_like_ascii_is_refused(conform):
    done = check(conform, None, langfuse_export(ROOT | {"type": "\uff33\uff30\uff21\uff2e"}))
    assert done.returncode == 2
    assert "write it in ASCII" in done.stderr


@pytest.mark.parametrize(
    ("written", "read", "other"),
    [
        ({"type": " Generation "}, {"type": "generation"}, {"type": "span"}),
        ({"type": "MEMORY"}, {}, {"type": "span"}),
        ({"totalCost": "0.5"}, {"costDetails": {"total": 0.5}}, {"costDetails": {"total": 5}}),
        ({"level": "error"}, {"level": "ERROR"}, {"level": "DEFAULT"}),
        (
            {"usageDetails": {"input": "12"}},
            {"usageDetails": {"input": 12}},
            {"usageDetails": {"input": 13}},
        ),
        (
            {"costDetails": {"total": "0.5"}},
            {"costDetails": {"total": 0.5}},
            {"costDetails": {"total": 5}},
        ),
    ],
)
def test_a_field_of_an_export_matches_however_it_is_written(conform, written, read, other):
    for fields, status in ((read, 0), (other, 1)):
        expected = {"langfuse_trace": {"observations": [{"name": "run"} | fields]}}
        done = check(conform, expected, langfuse_export(ROOT | written))
        assert done.returncode == status, done.stdout + done.stderr


def test_other_unknown_keys_are_ignored(conform):
    more = {"traceState": "a=b", "droppedLinksCount": 0, "id": 1, "duration": 3, "parentName": "x"}
    assert check(conform, None, json_line([span(1, None, "run", **more)])).returncode == 0


def page(row, **meta):
    return json.dumps({"data": [row], "meta": meta})


FIRST, SECOND = page(ROOT, page=1, totalPages=2), page(STEP, page=2, totalPages=2)
OTHER_FIRST = page(observation("other", None), page=1, totalPages=2)


@pytest.mark.parametrize(
    ("pages", "missing"),
    [
        ([FIRST], "page 2 of 2"),
        ([SECOND], "page 1"),
        ([FIRST, SECOND, OTHER_FIRST], "page 2 of 2"),
        ([page(ROOT, cursor="next")], "meta.cursor"),
        ([SECOND, FIRST], None),
        ([FIRST, FIRST + SECOND], None),
        ([page(ROOT, cursor="next"), page(STEP)], None),
        ([page(ROOT, cursor=None)], None),
    ],
)
def test_a_listing_needs_all_its_pages(conform, pages, missing):
    done = check(conform, None, *pages)
    assert done.returncode == (2 if missing else 0)
    assert (missing or "") in done.stderr


@pytest.mark.parametrize(
    "expected",
    [
        *(
            {"langfuse_trace": {"observations": [entry]}}
            for entry in ({"input": None}, {"metadata_absent": ["card"]}, {"level": "DEFAULT"})
        ),
        {"never_exported": ["the vault code"]},
    ],
)
def test_a_field_that_a_listing_leaves_out_is_not_absent(conform, expected):
    done = check(conform, expected, page(ROOT))
    assert (done.returncode, "cannot be judged" in done.stdout) == (1, True)
    asked_for = ROOT | dict.fromkeys(["input", "output", "metadata", "level"])
    assert check(conform, expected, page(asked_for)).returncode == 0


def test_a_listing_says_nothing_of_its_traces(conform):
    expected = {"langfuse_trace": {"userId": None}}
    assert "cannot be judged" in check(conform, expected, page(ROOT)).stdout
    assert check(conform, expected, langfuse_export(ROOT)).returncode == 0


def test_a_listing_meets_its_own_recording(conform):
    recording = conform.write("r.yaml", conform("record", stdin=page(ROOT)).stdout)
    done = conform("check", "--expect", recording, stdin=page(ROOT))
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(("name", "code"), [("web", 0), ("api", 1)])
def test_a_double_goes_by_the_language_of_its_own_span(conform, name, code):
    web = json_line([span(1, None, "web", values={"t": 1, "list": [2]})], "webjs")
    api = json_line([span(2, None, "api", values={"t": 1, "list": [2]})], "python")
    expected = {"span_tree_include": [{"name": name, "attributes": {"t": 1.0, "list": [2.0]}}]}
    assert check(conform, expected, web + api).returncode == code


@pytest.mark.parametrize(
    ("record", "entry", "code"),
    [
        ({"attributes": attributes({"event.name": "choice"})}, {"event_name": "choice"}, 1),
        ({"severityText": "error"}, {"level": "ERROR"}, 1),
        ({"severityText": "WARN2"}, {"level": "WARNING"}, 1),
        ({"severityText": "CRITICAL"}, {"level": "FATAL"}, 1),
        ({"severityText": "INFO"}, {"level": "ERROR"}, 0),
    ],
)
def test_a_log_record_is_found_however_it_names_itself(conform, record, entry, code):
    logs = json.dumps({"resourceLogs": [{"scopeLogs": [{"logRecords": [record]}]}]})
    done = check(conform, {"log_records_absent": [entry]}, json_line([span(1, None, "run")]), logs)
    assert done.returncode == code


POSTS_TO_METRICS = """
import os, sys, urllib.error, urllib.request
for signal, file, kind in [("traces", "1.json", "json"), ("metrics", *sys.argv[1:])]:
    url = f"{os.environ['OTEL_EXPORTER_OTLP_ENDPOINT']}/v1/{signal}"
    headers = {"Content-Type": "application/" + kind}
    request = urllib.request.Request(url, open(file, "rb").read(), headers)
    try:
        urllib.request.urlopen(request)
    except urllib.error.HTTPError:
        pass
"""


@pytest.mark.parametrize(("sample", "kind"), [("otlp.json", "json"), ("otlp.pb", "x-protobuf")])
def test_spans_that_are_sent_as_metrics_are_lost_evidence(conform, repository, sample, kind):
    conform.write("1.json", json_line([span(1, None, "run")]))
    app = conform.write("app.py", POSTS_TO_METRICS)
    spans = repository / "harness" / "fuzz" / "traces" / sample
    done = conform("check", "--", sys.executable, app, spans, kind)
    assert done.returncode != 0
    assert "it holds spans, which go to v1/traces" in done.stdout + done.stderr


METRIC_ADAPTER = """
import json, subprocess, sys, urllib.request
engine = subprocess.Popen([sys.argv[1], "adapter", "serve"], stdin=-1, stdout=-1, text=True)
for line in sys.stdin:
    plan = json.loads(line).get("plan")
    if plan and sys.argv[2] == "exported":
        body = b'{"resourceMetrics": [{"scopeMetrics": [{"metrics": [{"name": "vault-77"}]}]}]}'
        url = plan["loopback"] + "/otlp/private/v1/metrics"
        headers = {"Content-Type": "application/json"}
        urllib.request.urlopen(urllib.request.Request(url, body, headers))
    print(line, end="", file=engine.stdin, flush=True)
    reply = json.loads(engine.stdout.readline())
    if plan and sys.argv[2] == "reported":
        point = {"instrument": "m", "kind": "counter", "unit": "", "value": 1}
        reply["results"][0]["metrics"] = [point | {"dimensions": {"user": "vault-77"}}]
    print(json.dumps(reply), flush=True)
"""
SECRET_FIXTURE = """
state: {fields: {answer: {type: string, default: ""}}}
entry: only
nodes: {only: {update: {answer: hi}}}
edges: [{from: only, to: END}]
initial_state: {}
expected: {never_exported: [vault-77]}
"""


@pytest.mark.parametrize(
    ("metric", "verdict"), [("exported", "fail"), ("reported", "fail"), ("none", "pass")]
)
def test_run_finds_a_secret_in_a_metric(conform, metric, verdict):
    adapter = f"{sys.executable} {conform.write('a.py', METRIC_ADAPTER)} {conform.binary} {metric}"
    fixture = conform.write("s/f.yaml", SECRET_FIXTURE)
    assert conform.verdicts("run", fixture, "--adapter", adapter) == {"f": verdict}


BATCH = {
    "batch": [{"id": "1", "type": "span-create", "timestamp": ROOT["startTime"], "body": STEP}]
}


@pytest.mark.parametrize(
    ("expected", "bad"),
    [
        (None, json_line([span(2, 9, "orphan", traceId="ab" * 16)])),
        (None, langfuse_export(observation("a", None, endTime=None), id="ab" * 16)),
        (None, json.dumps(BATCH).replace(STEP["traceId"], "ab" * 16)),
        ({"span_tree": [{"name": "run"}]}, json_line([span(2, None, "stray", traceId="ab" * 16)])),
        (
            {
                "span_tree": [
                    {"name": "run"},
                    {"name": "b", "status": "OK", "children": [{"name": "c"}]},
                ]
            },
            json_line([span(2, None, "b", traceId="ab" * 16)]),
        ),
    ],
)
def test_a_fault_names_its_own_file_and_trace(conform, expected, bad):
    done = check(conform, expected, json_line([span(1, None, "run")]), bad)
    assert done.returncode == 1
    report = done.stdout.split("rerun:")[0]
    assert f"trace {'ab' * 16} of 2.json" in report
    assert "1.json" not in report
