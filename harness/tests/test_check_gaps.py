"""Traces that lack something, or say it in another way, must not pass for sound ones."""

import json
import re

import pytest
from otlp_traces import json_line, langfuse_export, observation, span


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


def test_other_unknown_keys_are_ignored(conform):
    more = {"traceState": "a=b", "droppedLinksCount": 0, "id": 1, "duration": 3, "parentName": "x"}
    assert check(conform, None, json_line([span(1, None, "run", **more)])).returncode == 0
