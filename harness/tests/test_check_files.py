"""The files that `conform check` reads, and those that it refuses."""

import gzip
import json
import random
import re
import struct
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest
from conftest import Conform
from otlp_traces import (
    AGENT_RUN_EXPECTED,
    Span,
    agent_run,
    document,
    json_line,
    langfuse_export,
    observation,
    protobuf,
    span,
)


def respelt(
    pattern: str, replacement: Callable[[re.Match[str]], str] | str
) -> Callable[[list[Span]], str]:
    def write(spans: list[Span]) -> str:
        text, count = re.subn(pattern, replacement, json_line(spans))
        assert count > 0
        return text

    return write


def lines(spans: list[Span]) -> str:
    return "".join(json_line([each]) for each in spans)


def framed(spans: list[Span]) -> bytes:
    messages = [protobuf(document([each])) for each in spans]
    return b"".join(struct.pack(">I", len(message)) + message for message in messages)


SPELLINGS: dict[str, Callable[[list[Span]], str | bytes]] = {
    "indented": lambda spans: json.dumps(document(spans), indent=2),
    "indented documents": lambda spans: "".join(json.dumps(document([s]), indent=1) for s in spans),
    "a line a span": lines,
    "shuffled": lambda spans: lines(random.Random(4).sample(spans, len(spans))),
    "reversed": lambda spans: json_line(spans[::-1]),
    "sent twice": lambda spans: lines(spans) * 2,
    "BOM, CRLF and blank lines": lambda spans: (
        "\ufeff\r\n" + lines(spans).replace("\n", "\r\n\r\n")
    ),
    "a blank line first": lambda spans: "\n" + lines(spans),
    "upper-case span ids": respelt(r'(?<="spanId": ")\w+', lambda found: found[0].upper()),
    "64-bit numbers": respelt(r'(Nano|intValue)": "(\d+)"', r'\1": \2'),
    "enums by name": respelt(r'"kind": 3', '"kind": "SPAN_KIND_CLIENT"'),
    "no parent id": respelt(r'"parentSpanId": "", ', ""),
    "all-zero parent id": respelt(r'"parentSpanId": ""', '"parentSpanId": "0000000000000000"'),
    "omitted defaults": respelt(r', "status": \{"code": 0\}|, "attributes": \[\]', ""),
    "snake_case": respelt(r'(?<=[a-z])[A-Z](?=\w*":)', lambda found: "_" + found[0].lower()),
    "Tempo": respelt("resourceSpans", "batches"),
    "a string cut inside a character": respelt('"tests"', r'"\\ud83d"'),
    "gzip": lambda spans: gzip.compress(lines(spans).encode()),
    "protobuf": lambda spans: protobuf(document(spans)),
    "protobuf, joined": lambda spans: b"".join(protobuf(document([each])) for each in spans),
    "protobuf, length-prefixed": framed,
    "protobuf, gzip": lambda spans: gzip.compress(protobuf(document(spans))),
}


def store(conform: Conform, content: str | bytes, name: str = "trace") -> str:
    (conform.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gets_the_same_verdict(conform: Conform, spelling: str) -> None:
    expectation = conform.write("run.yaml", AGENT_RUN_EXPECTED)
    for spans, paths in (
        (agent_run(), []),
        (agent_run()[:3], ["span_tree/run/execute_tool search"]),
    ):
        trace = store(conform, SPELLINGS[spelling](spans))
        case = conform.cases("check", trace, "--expect", expectation)["run"]
        assert [each["path"] for each in case.get("mismatches", [])] == paths
        assert case["verdict"] == ("fail" if paths else "pass")


def test_a_trace_is_joined_from_files_of_any_format_and_standard_input(conform: Conform) -> None:
    root, first, *rest = agent_run()
    files = [
        store(conform, json_line([root]), "a"),
        store(conform, protobuf(document([first])), "b"),
    ]
    expectation = conform.write("run.yaml", AGENT_RUN_EXPECTED)
    assert conform("check", "--expect", expectation, *files, "-", stdin=lines(rest)).returncode == 0
    assert conform("check", "--expect", expectation, *files).returncode == 1


def test_standard_input_is_read_when_nothing_is_named(conform: Conform) -> None:
    done = subprocess.run(
        [conform.binary, "check"],
        input=SPELLINGS["protobuf, gzip"](agent_run()),
        capture_output=True,
        check=True,
    )
    assert b"Judged 4 spans" in done.stdout
    assert b"traces of shop" in done.stdout


def test_a_large_file_keeps_every_span_and_the_line_of_a_fault(conform: Conform) -> None:
    spans = [
        span(1, None, "run"),
        *(span(n, 1, "step", values={"a": "x" * 400}) for n in range(2, 6001)),
    ]
    expectation = conform.write(
        "e.yaml", "expected: {span_tree: [{children: [{name: step, count: 5999}]}]}"
    )
    assert conform("check", store(conform, lines(spans)), "--expect", expectation).returncode == 0
    spans[4999]["kind"] = "sideways"
    assert "line 5000: `kind`" in conform("check", store(conform, lines(spans))).stderr


RUN = observation("run", None)
STEP = observation("step", "run", startTime="2026-01-05 11:00:00.2+01:00")
BATCH = [
    {"id": "1", "type": "span-create", "timestamp": RUN["startTime"], "body": RUN},
    {
        "id": "2",
        "type": "span-create",
        "timestamp": RUN["startTime"],
        "body": observation("step", "run"),
    },
]


@pytest.mark.parametrize(
    "export",
    [
        langfuse_export(RUN, STEP),
        "\ufeff" + json.dumps({"data": [STEP, RUN]}, indent=2).replace("\n", "\r\n"),
        f"{json.dumps(STEP)}\r\n\r\n{json.dumps(RUN)}\r\n",
        json.dumps({"batch": BATCH}),
    ],
    ids=["trace", "page", "lines", "ingestion batch"],
)
def test_langfuse_exports_are_read(conform: Conform, export: str) -> None:
    for child, code in (("step", 0), ("other", 1)):
        tree = {"observations": [{"name": "run", "children": [{"name": child}]}]}
        expectation = conform.write("e.yaml", json.dumps({"expected": {"langfuse_trace": tree}}))
        assert conform("check", store(conform, export), "--expect", expectation).returncode == code


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ('{"id": "1", "trace_id": "1", "run_type": "llm"}', "LangSmith"),
        ('{"SpanContext": {}}', "Go's stdout exporter"),
        ('[{"traceId": "1", "id": "2", "binaryAnnotations": []}]', "version 1"),
        ('{"spans": [{"name": "a"}]}', "a list of spans in a format of its own"),
        ('[{"name": "a", "startTime": 1, "endTime": 2}]', "a format of its own"),
        ('[{"parent": {"span_id": 7}, "start_time": 1, "context": {}}]', "a format of its own"),
        ('{"records": []}', "found the field `records`"),
        (lines(agent_run())[:-20], "line 4"),
        (protobuf(document(agent_run()))[:-5], "ends in the middle"),
        (framed(agent_run())[:-5], "ends in the middle"),
        (gzip.compress(lines(agent_run()).encode())[:-12], "damaged"),
        (lines(agent_run()).encode("utf-16"), "UTF-16"),
        (b"\x28\xb5\x2f\xfd\x00", "damaged"),
        (f"{json.dumps(RUN)}\n{json.dumps(STEP)[:-3]}", "line 2"),
        (langfuse_export(RUN)[:-1] + ",}", "line 1: syntax error"),
        (langfuse_export(RUN | {"startTime": "noon"}), "RFC 3339"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 26 else "",
)
def test_another_shape_is_refused_by_name(
    conform: Conform, content: str | bytes, complaint: str
) -> None:
    done = conform("check", store(conform, json_line(agent_run()), "good"), store(conform, content))
    assert done.returncode == 2
    assert done.stderr.startswith("conform: trace: ")
    assert complaint in done.stderr


@pytest.mark.parametrize(
    "content",
    [
        "",
        "{}",
        "[]",
        '{"resourceSpans": []}',
        '{"resourceMetrics": []}',
        '{"data": [], "meta": {}}',
    ],
)
def test_no_span_at_all_fails_the_gate(conform: Conform, content: str) -> None:
    done = conform("check", store(conform, content), "--rules", "none")
    assert done.returncode == 1
    assert "no span at all" in done.stdout


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("span_tree: []", "`span_tree` is not known"),
        ("expected: {span_tree: [{name: run, childs: []}]}", "nearest known key is `children`"),
        ("expected: {final_state: {}}", "`final_state` is not known"),
        ("expected: {}", "asserts nothing"),
        ("expected: {span_tree_include: []}", "asserts nothing"),
        ("expected: {never_exported: []}", "asserts nothing"),
        ("expected: {never_exported: ['<re:sk-.*>']}", "no token"),
        ("expected: {never_exported: ['']}", "not empty"),
        ("mock_llm: {capabilities: {supports_image_input: true}}", "has no effect"),
        ("cases: [{name: a, expected: {}}, {name: b, expected: {}}]", "has one `expected`"),
    ],
)
def test_a_bad_expectation_is_an_error_and_starts_nothing(
    conform: Conform, text: str, complaint: str
) -> None:
    case = conform.cases("check", "--expect", conform.write("e.yaml", text), "--", "touch", "ran")
    (result,) = case.values()
    assert result["verdict"] == "error"
    assert complaint in result["message"]
    assert not (conform.folder / "ran").exists()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["absent"], "absent: "),
        (["."], "folder"),
        (["trace", "--expect", "absent.yaml"], "absent.yaml: no such file"),
        (["trace", "--", "true"], "not both"),
        (["trace", "--rules", "timeing"], "the nearest is `timing`"),
        (["--json", "trace", "other"], "not an earlier report"),
        (["--", "./absent"], "cannot start ./absent"),
    ],
)
def test_bad_usage_judges_nothing(conform: Conform, arguments: list[str], complaint: str) -> None:
    for name in ("trace", "other"):
        store(conform, json_line(agent_run()), name)
    done = conform("check", *arguments)
    assert done.returncode == 2
    assert complaint in done.stderr
    assert (conform.folder / "trace").read_text() == json_line(agent_run())


@pytest.mark.parametrize("option", ["--json", "--junit"])
@pytest.mark.parametrize(
    "content",
    [
        json_line(agent_run()).encode()[:99],
        b'\xef\xbb\xbf[\n  {"localEndpoint": {}}]',
        gzip.compress(b"{}")[:5],
        protobuf(document(agent_run()))[:-5],
    ],
    ids=["cut short", "foreign", "gzip", "protobuf"],
)
def test_no_report_replaces_an_unreadable_trace(
    conform: Conform, option: str, content: bytes
) -> None:
    good = store(conform, json_line(agent_run()), "good")
    assert conform("check", option, store(conform, content), good).returncode == 2
    assert (conform.folder / "trace").read_bytes() == content


def test_a_report_replaces_an_earlier_one_but_no_input(conform: Conform) -> None:
    trace = store(conform, json_line(agent_run()))
    expectation = store(conform, AGENT_RUN_EXPECTED, "wanted")
    for option in ("--json", "--junit", "--markdown", "--html", "--json"):
        assert conform("check", option, "report", trace).returncode == 0
        assert conform("check", option, "./wanted", "--expect", expectation, trace).returncode == 2
    assert (conform.folder / "wanted").read_text() == AGENT_RUN_EXPECTED


def test_the_guides_expectation_file_is_met(conform: Conform, repository: Path) -> None:
    (example,) = re.findall(
        r"```yaml\n(.*?)```", (repository / "docs/checking-traces.md").read_text(), re.S
    )
    done = conform("check", "--expect", conform.write("e.yaml", example), stdin=lines(agent_run()))
    assert done.returncode == 0, done.stdout
