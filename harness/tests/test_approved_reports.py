"""The reports read exactly as the files in `approved/` do. `scripts/approve` writes those again."""

import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

import pytest
from conftest import Conform
from otlp_traces import AGENT_RUN_EXPECTED, agent_run, chat, json_line, span
from scripted_cases import case, fixture
from test_reports import every_verdict

TESTS = Path(__file__).parent
APPROVED = TESTS / "approved"


def wrong_trees(conform: Conform) -> list[str]:
    """A changed, a missing, an extra and a moved span, and wrong values in the state."""

    def expecting(*children: object) -> dict[str, object]:
        root = {"name": "openarmature.invocation", "children": children}
        return case(
            entry="a",
            nodes={"a": {"update": {"value": 1}}, "b": {"update": {"value": 1}}},
            edges=[{"from": "a", "to": "b"}, {"from": "b", "to": "END"}],
            expected={"span_tree": [root]},
        )

    a, b = {"name": "a"}, {"name": "b"}
    state = {"act": "other", "value": "1", "text": "x", "items": [1], "more": None}
    cases = {
        "changed": expecting(a | {"status": "ERROR", "attributes": {"colour": "teal"}}, b),
        "missing": expecting(a, b, {"name": "c"}),
        "extra": expecting(a),
        "moved": expecting(a | {"children": [b]}),
        "values": case(expected={"final_state": state}),
        "misspelt": case(expected={"final_stat": {}}),
    }
    conform.write("s/f.yaml", fixture(cases))
    return ["run", "s"]


def broken_traces(conform: Conform) -> list[str]:
    """Traces that break some rules and their expectation."""
    strays = [span(7, 99, "orphan"), chat(8, 1, {"gen_ai.usage.input_tokens": "12"}, end=400)]
    conform.write("traces.jsonl", json_line(agent_run() + strays))
    conform.write("s/e.yaml", AGENT_RUN_EXPECTED)
    return ["check", "traces.jsonl", "--expect", "s/e.yaml"]


def passing(conform: Conform) -> list[str]:
    conform.write("s/alone.yaml", json.dumps(case()))
    return ["run", "s"]


def steady(conform: Conform, text: str) -> str:
    """The text without what depends on the machine, the clock or the version."""
    for varying, name in ((conform.binary, "conform"), (sys.executable, "python"), (TESTS, ".")):
        text = text.replace(str(varying), name)
    text = text.replace(conform("--version").stdout.split()[-1], "VERSION")
    return re.sub(r'(?<= in )\d+\.\d+(?= s:)|(?<= time=")[\d.]+', "0", text)


@pytest.mark.parametrize("scene", [every_verdict, wrong_trees, broken_traces, passing])
def test_the_reports_read_as_approved(
    conform: Conform, scene: Callable[[Conform], list[str]]
) -> None:
    done = conform(*scene(conform), "--junit", "r.xml", "--markdown", "r.md")
    written = {kind: (conform.folder / f"r.{kind}").read_text() for kind in ("xml", "md")}
    for kind, text in {"txt": done.stdout, **written}.items():
        approved = APPROVED / f"{scene.__name__}.{kind}"
        if os.environ.get("CONFORM_APPROVE"):
            approved.write_text(steady(conform, text))
        assert steady(conform, text) == approved.read_text(), "if intended, run scripts/approve"
