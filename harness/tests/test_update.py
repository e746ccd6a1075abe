"""`check --update` rewrites what changed in an expectation file, and nothing else."""

import json
import random

import pytest
import yaml
from conftest import Conform
from otlp_traces import Span, chat, json_line, langfuse_export, observation, span

WRITTEN = """\
# Reviewed.
expected:
  span_tree:
    - name: run   # the whole request
      duration_ms: {max: 500}
      children:
        # The model is asked twice.
        - name: "<re:chat .+>"
          count: 2
          attributes:
            gen_ai.request.model: small  # cheap
            gen_ai.usage.input_tokens: {min: 5, max: 50}
        - {name: search, status: UNSET, attributes: {index: 'it''s', shards: 2}}  # a tool
        # The end.
        - name: reply
          children: []
  never_exported: [saffron]
"""


def run(calls: int = 2, model: str = "small", tokens: int = 12, **search: object) -> list[Span]:
    values = {"gen_ai.request.model": model, "gen_ai.usage.input_tokens": tokens}
    return [
        span(1, None, "run"),
        span(2, 1, "search", values=search or {"index": "it's", "shards": 2}),
        span(3, 1, "reply"),
        *(chat(10 + n, 1, values) for n in range(calls)),
    ]


def update(conform: Conform, text: str, trace: str) -> tuple[int, str]:
    file = conform.folder / "e.yaml"
    file.write_bytes(text.encode())
    done = conform("check", "--rules", "none", "--expect", file, "--update", stdin=trace)
    return done.returncode, file.read_bytes().decode()


NEW = "{name: log, kind: INTERNAL, status: UNSET, children: []}"
SEARCH = WRITTEN[WRITTEN.index("        - {name: search") : WRITTEN.index("        # The end")]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("spans", "old", "new"),
    [
        (run(tokens=40), "", ""),
        (run(model="large"), "small", "large"),
        (run(calls=3), "count: 2", "count: 3"),
        (run(index="it's", shards=3), "shards: 2", "shards: 3"),
        (run(shards=2), "index: 'it''s', ", ""),
        (run(index="it's"), ", shards: 2", ""),
        ([*run(), span(4, 1, "log")], "[]\n", f"[]\n        - {NEW}\n"),
        ([*run(), span(4, 3, "log")], "children: []", f"children: [{NEW}]"),
        ([*run(), span(4, 1, "reply")], "[]\n", "[]\n          count: 2\n"),
        ([run()[0], *run()[2:]], SEARCH, ""),
        ([*run()[:2], *run()[3:]], "        - name: reply\n          children: []\n", ""),
        ([run()[0], run()[1] | {"name": "find"}, *run()[2:]], "search", "find"),
    ],
)
def test_only_the_change_is_rewritten(
    conform: Conform, spans: list[Span], old: str, new: str, line_end: str
) -> None:
    wanted = WRITTEN.replace(old, new).replace("\n", line_end)
    assert update(conform, WRITTEN.replace("\n", line_end), json_line(spans)) == (0, wanted)


@pytest.mark.parametrize("spans", [run(tokens=99), run(model="saffron"), []])
def test_a_bound_a_leak_or_an_empty_run_changes_nothing(
    conform: Conform, spans: list[Span]
) -> None:
    assert update(conform, WRITTEN, json_line(spans)) == (1, WRITTEN)


def test_a_file_whose_anchor_would_be_lost_is_left(conform: Conform) -> None:
    text = "expected:\n  span_tree:\n  - {name: a, kind: &k INTERNAL}\n  - {name: b, kind: *k}\n"
    assert update(conform, text, json_line([span(1, None, "b")])) == (2, text)


def test_a_langfuse_trace_is_updated(conform: Conform) -> None:
    def export(model: str, *more: str) -> str:
        call = observation("ask", "run", type="GENERATION", model=model)
        return langfuse_export(
            observation("run", None), call, *(observation(n, "run") for n in more)
        )

    recorded = conform("record", stdin=export("small")).stdout
    code, text = update(conform, recorded, export("large", "log"))
    assert (code, "model: large" in text, "name: log" in text) == (0, True, True)


def random_run(draw: random.Random) -> str:
    spans = [span(1, None, "run")]
    for number in range(2, draw.randint(2, 12)):
        values = {
            key: draw.choice("xy") for key in ("error.type", "content") if draw.random() < 0.4
        }
        spans.append(span(number, draw.randrange(1, number), draw.choice("abc"), values=values))
    return json_line(spans)


@pytest.mark.parametrize("seed", range(12))
def test_any_recording_in_any_style_is_updated_to_any_run(conform: Conform, seed: int) -> None:
    draw = random.Random(seed)
    text = conform("record", stdin=random_run(draw)).stdout
    data = yaml.safe_load(text)
    text = [text, yaml.safe_dump(data, width=999), json.dumps(data, indent=2)][seed % 3]
    trace = random_run(draw)
    code, updated = update(conform, text, trace)
    assert code == 0, text + updated
    assert update(conform, updated, trace) == (0, updated)
