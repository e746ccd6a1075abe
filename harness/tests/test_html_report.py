"""The HTML report, as headless Chromium shows it."""

import json
import re
from collections.abc import Iterator

import pytest
from browser import CHROMIUM, Browser
from conftest import Conform
from otlp_traces import attributes, chat, json_line, nanoseconds, span
from scripted_cases import HOSTILE, ONE_SPAN, adapter, case, fixture

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

TWO_STEPS = {
    "entry": "first",
    "nodes": {"first": {"update": {"value": 1}}, "second": {"update": {"value": 1}}},
    "edges": [{"from": "first", "to": "second"}, {"from": "second", "to": "END"}],
}
MOVED = "moved_" + "long_" * 20
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.fixture(scope="module")
def page(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Browser]:
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


def report(conform: Conform) -> str:
    return (conform.folder / "r.html").as_uri()


def mixed_run(conform: Conform) -> str:
    """One case passes, two have a wrong value, and one expects `second` under `first`."""
    nested = [{"name": "first", "children": [{"name": "second"}]}]
    expected = {
        "span_tree": [{"name": "openarmature.invocation", "children": nested}],
        "langfuse_trace": {"name": "first"},
    }
    cases = {"fine": case(), MOVED: case(**TWO_STEPS, expected=expected)}
    conform.write("s/f.yaml", fixture(cases | {"two": case(value=2), "three": case(value=3)}))
    conform.write("s/f.md", "It tests graph-engine §2.")
    assert conform("run", "s", "--html", "r.html").returncode == 1
    return report(conform)


def is_green(colour: str) -> bool:
    red, green, blue = map(int, re.findall(r"\d+", colour)[:3])
    return green > red and green > blue


def test_it_opens_on_causes_with_the_largest_explained(conform: Conform, page: Browser) -> None:
    page.open(mixed_run(conform))
    assert page.texts(".cause > summary") == [
        "2 casesthe state differs",
        "1 casea span has the wrong parent",
    ]
    assert page.texts(".case .id") == ["s.f/two", "s.f/three"]
    assert page.texts(".mismatch dd") == ["final_state/value", "1", "2"]
    assert page.texts(".sources") == ["See s/f.md; graph-engine §2"]


def test_a_button_shows_its_verdict_and_counts_follow_the_search(
    conform: Conform, page: Browser
) -> None:
    page.open(mixed_run(conform))
    page.click("#verdicts .fail")
    assert page.texts(".case .cell") == ["fail"] * 3
    page.click("#verdicts .pass")
    assert page.texts(".case .id") == ["s.f/fine"]
    page.click("#verdicts .pass")
    for words in ("OPENARMATURE.node.name", "wrong parent", "second long_"):
        page.search(words)
        assert page.texts("#verdicts button") == ["fail 1", "pass 0"], words
        assert page.texts(".case .id") == [f"s.f/{MOVED}"]
    page.search("nowhere")
    assert page.texts(".nothing")


def test_cases_are_counted_and_chosen_by_section(conform: Conform, page: Browser) -> None:
    page.open(mixed_run(conform) + "#view=sections")
    assert page.texts(".counts td") == ["s", "3 fail, 1 pass", "graph-engine §2", "3 fail, 1 pass"]
    page.click(".link", 1)
    assert len(page.texts(".case")) == 4


def test_a_link_a_reload_and_back_keep_the_view(conform: Conform, page: Browser) -> None:
    page.open(mixed_run(conform))
    page.click("#verdicts .fail")
    page.search("three")
    link = page("all('.detail a')[0].href")
    page.load("Page.reload")
    assert page("all('#search')[0].value") == "three"
    assert page.texts(".case .id") == ["s.f/three"]
    page.back()
    assert len(page.texts(".case")) == 3
    page.back()
    assert page.texts(".cause")
    page.open(link)
    assert page.texts(".case[open] .id") == ["s.f/three"]


def test_the_keyboard_copies_a_command(conform: Conform, page: Browser) -> None:
    page.open(mixed_run(conform))
    page("(navigator.clipboard.writeText = async (text) => { window.copied = text; }, null)")
    page("all('.detail a')[0].focus()")
    page.press("Tab", 9)
    page.press("Enter", 13, "\r")
    assert page("window.copied").endswith(" run s/f.yaml --filter '^two$'")
    assert page("document.activeElement.textContent") == "Copied"


@pytest.mark.parametrize("dark", [False, True])
def test_a_moved_span_is_drawn_on_a_phone_with_its_line_and_never_green(
    conform: Conform, page: Browser, dark: bool
) -> None:
    page.open(mixed_run(conform) + "#q=moved_", width=360, dark=dark)
    assert page.texts(".tree :is(.expected, .moved)") == [
        "3- second  ← expected here",
        "+ second  ← observed here",
    ]
    assert page.texts(".bar .label") == ["openarmature.invocation", *["first", "second"] * 2]
    colours = page("all('.tree > div, .mismatch *').map((each) => getComputedStyle(each).color)")
    assert not any(map(is_green, colours))
    assert is_green(page("getComputedStyle(all('#verdicts .pass')[0]).color"))
    assert page(OVERFLOW) == 0
    background = page("getComputedStyle(document.body).backgroundColor")
    assert (max(map(int, re.findall(r"\d+", background))) < 128) == dark


def test_each_side_is_its_own_tree_when_a_parent_moved_and_a_name_differs(
    conform: Conform, page: Browser
) -> None:
    root = {"name": "openarmature.invocation", "children": [{"name": "first"}, {"name": "other"}]}
    for tree, above in [([root], []), ([{"name": "outer", "children": [root]}], ["outer"])]:
        conform.write("s/f.yaml", fixture({"c": case(**TWO_STEPS, expected={"span_tree": tree})}))
        assert conform("run", "s", "--html", "r.html").returncode == 1
        page.open(report(conform))
        expected, observed = (page.texts(f".sides > :nth-child({n}) .label") for n in (1, 2))
        assert expected == [*above, "openarmature.invocation", "first", "other"]
        assert observed == ["openarmature.invocation", "first", "second"]


def test_each_trace_has_its_own_heading_and_axis(conform: Conform, page: Browser) -> None:
    later = span(2, None, "later", start=3_600_000, end=3_600_005, traceId="ab" * 16)
    conform.write("t.jsonl", json_line([span(1, None, "early"), later]))
    conform("check", "t.jsonl", "--html", "r.html")
    page.open(report(conform))
    assert [text[:8] for text in page.texts(".detail h3")] == ["Trace 5b", "Trace ab"]
    assert page.texts(".ticks > :last-child") == ["100.00 ms", "5.00 ms"]
    assert min(page("all('.track span').map((bar) => bar.offsetWidth)")) > 200


@pytest.mark.parametrize("asked", [[], ["--payloads"]])
def test_a_span_opens_to_its_attributes_and_events(
    conform: Conform, page: Browser, asked: list[str]
) -> None:
    values = {"input.value": "my diary, the vault code", "db.password": "hunter2", "colour": "teal"}
    event = {"name": "retry", "timeUnixNano": nanoseconds(20), "attributes": attributes({"n": 2})}
    conform.write("t.jsonl", json_line([chat(1, None, values, events=[event])]))
    conform.write("e.yaml", "expected: {never_exported: [the vault code]}")
    conform("check", "t.jsonl", "--expect", "e.yaml", "--html", "r.html", *asked)
    page.open(report(conform))
    page.click(".bar > summary")
    facts = dict(zip(page.texts(".facts dt"), page.texts(".facts dd"), strict=True))
    assert (facts["n"], facts["db.password"]) == ("2", "[hidden]")
    assert facts["colour"] == ('"teal"' if asked else "[payload left out]")
    assert page.texts(".facts h4") == ["Event retry, at 10.00 ms"]
    source = (conform.folder / "r.html").read_text()
    assert ("my diary" in source) == bool(asked)
    assert "hunter2" not in source
    assert "vault code" not in source


def test_failed_and_unended_observations_look_so(conform: Conform, page: Browser) -> None:
    times = {"startTime": "2026-01-01T00:00:00Z", "endTime": "2026-01-01T00:00:01Z"}
    common = {"traceId": "t", "type": "SPAN", **times}
    observations = [
        {**common, "id": "a", "name": "fine"},
        {**common, "id": "b", "name": "broke", "level": "ERROR"},
        {**common, "id": "c", "name": "hangs", "endTime": None},
    ]
    conform.write("t.json", json.dumps({"id": "t", "name": "n", "observations": observations}))
    conform("check", "t.json", "--html", "r.html")
    page.open(report(conform))
    assert page.texts(".bar.error .label") == ["broke"]
    assert page.texts(".bar.unended .figure") == ["span never ended"]
    assert len(set(page("all('.bar .name').map((each) => getComputedStyle(each).color)"))) == 3


def test_a_finding_of_explore_holds_its_fixture_cause_clause_and_seed(
    conform: Conform, page: Browser
) -> None:
    fault = ("--fault", "drain-time-parent")
    conform("explore", "--count", 30, "--seed", 7, *fault, "--html", "r.html")
    page.open(report(conform))
    cause, clause, seed = page.texts(".detail > dl dd")
    assert (cause, seed) == (page.texts(".cause > summary .name")[0], "7")
    assert "observability §" in clause
    page.click(".fixture > summary")
    written = [file.read_text().strip() for file in (conform.folder / "findings").iterdir()]
    assert page.texts(".fixture pre")[0] in written


def test_foreign_text_stays_text_in_a_matrix(conform: Conform, page: Browser) -> None:
    conform.write("s/f.yaml", fixture({HOSTILE: case("export", text=HOSTILE, expected=ONE_SPAN)}))
    conform("run", "s", *adapter("--name", HOSTILE), "--json", "a.json")
    conform("run", "s", *adapter("--features", "graph"), "--json", "b.json")
    conform("report", "a.json", "b.json", "--html", "r.html")
    page.open(report(conform))
    assert not page("'broken' in window || all('[src], [href]:not([href^=\"#\"])').length")
    assert page.texts("h1") == [f"{HOSTILE} 1.2", "scripted 1.2"]
    assert page.texts(".case .cell") == ["fail", "unsupported"]
    assert page.texts(".bar .label") == [HOSTILE]


def test_a_matrix_of_10000_cases_draws_few_and_keeps_its_headings_on_a_phone(
    conform: Conform, page: Browser
) -> None:
    conform.write("s/f.yaml", fixture({"good": case(), "bad": case(value=2)}))
    conform("run", "s", "--json", "one.json")
    run = json.loads((conform.folder / "one.json").read_text())
    good, bad = run["cases"]
    for label, broken in [("old", ()), ("new", (9998, 9999))]:
        cases = [(bad if n in broken else good) | {"name": f"case_{n}"} for n in range(10_000)]
        conform.write(f"{label}.json", json.dumps(run | {"label": label, "cases": cases}))
    conform("report", "old.json", "new.json", "--html", "r.html")
    page.open(report(conform), width=360)
    assert page.texts("#verdicts button") == ["regressed 2", "fail 2", "pass 10000"]
    assert page.texts(".case .id")[:2] == ["s.f/case_9998", "s.f/case_9999"]
    assert page("document.querySelectorAll('*').length") < 2000
    assert page("document.documentElement.scrollHeight") < 8000
    assert page(OVERFLOW) == 0
    assert page("scrollTo(0, 3000), all('.heading')[0].getBoundingClientRect().top") == 0
    cells = "all('.heading .cell, .case:first-child .cell')"
    lefts = page(cells + ".map((cell) => cell.getBoundingClientRect().left)")
    assert lefts[:2] == lefts[2:]
    page.click(".more")
    assert len(page.texts(".case")) == 300
    page.open(report(conform) + "#case=s.f/case_7777")
    assert page.texts(".case[open] .id") == ["s.f/case_7777"]
