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
