"""The HTML report, as headless Chromium shows it. Set CONFORM_CHROMIUM if it is not on the PATH."""

import html
import json
import os
import re
import shutil
import subprocess
from typing import Any

import pytest
from conftest import Conform
from scripted_cases import HOSTILE, ONE_SPAN, adapter, case, fixture

CHROMIUM = os.environ.get("CONFORM_CHROMIUM") or shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

OFFLINE = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]

# The report is shown in a frame, because a headless window cannot be as narrow as a phone.
FRAME = """<iframe style="width: {width}px; height: 800px" srcdoc="{page}"></iframe>
<script>addEventListener("load", () => {{
  const page = frames[0].document;
  const all = (selector) => [...page.querySelectorAll(selector)];
  const texts = (selector) => all(selector).filter((each) => each.checkVisibility())
    .map((each) => each.textContent.trim());
  const answer = (() => {{ {script} }})();
  document.body.replaceChildren(document.createElement("output"));
  document.body.firstChild.append(JSON.stringify(answer));
}});</script>"""


def evaluate(conform: Conform, script: str, width: int = 1200, dark: bool = False) -> Any:
    """What a function body returns, run on the page r.html."""
    page = html.escape((conform.folder / "r.html").read_text())
    frame = conform.write("frame.html", FRAME.format(width=width, page=page, script=script))
    command = [str(CHROMIUM), *OFFLINE, f"--user-data-dir={conform.folder / 'profile'}"]
    command += [f"--blink-settings=preferredColorScheme={0 if dark else 1}"]
    dumped = subprocess.run(
        [*command, "--dump-dom", frame.as_uri()],
        capture_output=True,
        check=True,
        timeout=300,
    ).stdout.decode()
    answer = re.search(r"<output>(.*)</output>", dumped, re.DOTALL)
    assert answer, "the script did not finish"
    return json.loads(html.unescape(answer[1]))


def write_moved_span(conform: Conform) -> None:
    """A run in which one case expects the span `second` under `first`, and one passes."""
    nested = [{"name": "first", "children": [{"name": "second"}]}]
    moved = case(
        entry="first",
        nodes={"first": {"update": {"value": 1}}, "second": {"update": {"value": 1}}},
        edges=[{"from": "first", "to": "second"}, {"from": "second", "to": "END"}],
        expected={
            "span_tree": [{"name": "openarmature.invocation", "children": nested}],
            "langfuse_trace": {"name": "first"},
        },
    )
    conform.write("s/f.yaml", fixture({"fine": case(), "moved_" + "long_" * 20: moved}))
    assert conform("run", "s", "--html", "r.html").returncode == 1


def test_a_failure_is_drawn_and_cases_can_be_filtered(conform: Conform) -> None:
    write_moved_span(conform)
    shown = evaluate(
        conform,
        """const seen = {
          marked: all(".tree").map((tree) => tree.querySelector(".expected, .moved").textContent),
          bars: texts(".waterfall .name"), headings: texts("h3"), cases: texts(".case .cell")};
        all("#verdicts .fail")[0].click();
        seen.withoutFailures = texts(".case .cell");
        all("#verdicts .fail")[0].click();
        page.getElementById("search").value = "MOVED";
        page.getElementById("search").dispatchEvent(new Event("input"));
        return {...seen, searched: texts(".case .cell")};""",
    )
    assert shown["marked"] == ["- second  ← expected here", "+ second  ← observed here"]
    assert shown["bars"] == [
        "openarmature.invocation",
        "first",
        "second",
        "first",
        "second",
    ]
    assert "Langfuse observations" in shown["headings"]
    assert shown["cases"] == ["fail", "pass"]
    assert shown["withoutFailures"] == ["pass"]
    assert shown["searched"] == ["fail"]


def test_it_fits_a_phone_and_follows_the_colour_scheme(conform: Conform) -> None:
    write_moved_span(conform)
    script = """const root = page.documentElement;
        const style = getComputedStyle(page.body);
        return [root.scrollWidth - root.clientWidth, style.backgroundColor];"""
    for dark in (False, True):
        overflow, background = evaluate(conform, script, width=360, dark=dark)
        assert overflow == 0
        assert (max(map(int, re.findall(r"\d+", background))) < 128) == dark


def test_foreign_text_stays_text_in_a_matrix(conform: Conform) -> None:
    cases = {HOSTILE: case("export", text=HOSTILE, expected=ONE_SPAN)}
    conform.write("s/f.yaml", fixture(cases))
    conform("run", "s", *adapter("--name", HOSTILE), "--json", "a.json")
    conform("run", "s", *adapter("--features", "graph"), "--json", "b.json")
    conform("report", "a.json", "b.json", "--html", "r.html")
    shown = evaluate(
        conform,
        """all(".case")[0].open = true;
        all(".case")[0].dispatchEvent(new Event("toggle"));
        return {broken: "broken" in frames[0], loaded: all("[src], [href]").length,
          engines: texts("h1"), cells: texts(".case .cell"), bars: texts(".waterfall .name")};""",
    )
    assert shown == {
        "broken": False,
        "loaded": 0,
        "engines": [f"{HOSTILE} 1.2", "scripted 1.2"],
        "cells": ["fail", "unsupported"],
        "bars": [HOSTILE],
    }


def test_each_side_is_its_own_tree_when_a_parent_moved_and_a_name_differs(conform: Conform) -> None:
    steps = {"first": {"update": {}}, "second": {"update": {}}}
    edges = [{"from": "first", "to": "second"}, {"from": "second", "to": "END"}]
    root = {"name": "openarmature.invocation", "children": [{"name": "first"}, {"name": "other"}]}
    trees = {"renamed": [root], "moved": [{"name": "outer", "children": [root]}]}
    for name, above in [("renamed", []), ("moved", ["outer"])]:
        written = case(entry="first", nodes=steps, edges=edges, expected={"span_tree": trees[name]})
        conform.write("s/f.yaml", fixture({name: written}))
        assert conform("run", "s", "--html", "r.html").returncode == 1
        expected, observed = evaluate(
            conform,
            """return all(".tree").map((tree) => [...tree.querySelectorAll(":scope > :not(.gap)")]
              .map((row) => row.textContent.slice(2).split("  ")[0]));""",
        )
        assert expected == [*above, "openarmature.invocation", "first", "other"]
        assert observed == ["openarmature.invocation", "first", "second"]
