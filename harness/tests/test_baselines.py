"""A baseline excuses just what it says, and says nothing that is no longer so."""

import json
import time

import pytest
from conftest import Conform
from otlp_traces import json_line, span
from scripted_cases import FAN_OUT, Case, adapter, case, final_state, fixture

Entry = dict[str, object]

TWO = {"path": "final_state/value", "observed": 2}
THREE = {"path": "final_state/value", "observed": 3}
TEXT = {"path": "final_state/text", "observed": "wrong"}
FAILS_TWICE = case(value=2, text="wrong", expected=final_state(text="right"))
RUN = ["run", "s", *adapter(), "--baseline", "b.yaml"]


def excusing(*mismatches: object, name: str = "a") -> Entry:
    return {"fixture": "s.f", "case": name, "mismatches": mismatches}


def baseline(*entries: Entry) -> str:
    lines = (f"  - {json.dumps({'reason': 'because', **entry})}\n" for entry in entries)
    return "format: 1\nentries:\n" + "".join(lines)


@pytest.mark.parametrize(
    ("written", "entries", "verdict"),
    [
        (case(value=2), [excusing(TWO)], "known"),
        (case(value=3), [excusing(TWO)], "fail"),
        (case(value=2), [excusing(TWO | {"expected": 5})], "fail"),
        (case(value=3), [excusing(TWO | {"observed": "<re:[23]>"})], "known"),
        (case(value=23), [excusing(TWO | {"observed": "<re:[23]>"})], "fail"),
        (case(), [excusing(TWO)], "stale"),
        (case(value=2), [excusing(TWO, TEXT)], "stale"),
        (FAILS_TWICE, [excusing(TWO)], "fail"),
        (FAILS_TWICE, [excusing(TWO), excusing(TEXT)], "known"),
        (FAILS_TWICE, [excusing(TWO), {"every_case": [TEXT]}], "known"),
        (FAILS_TWICE, [{"every_case": [TEXT]}], "fail"),
        (case(value=2), [{"every_case": [TWO | {"path": "<re:.*/value>"}]}], "known"),
        (case(), [{"every_case": [TWO]}], "pass"),
        (case("crash", value=2), [excusing(TWO), {"every_case": [TWO]}], "error"),
        (case(**FAN_OUT), [{"feature": "fan_out"}], "known"),
        (case(**FAN_OUT), [{"feature": "sessions"}], "unsupported"),
        (case(**FAN_OUT), [excusing(TWO)], "unsupported"),
        (case(), [{"feature": "graph"}], "stale"),
        (case("decline"), [{"feature": "graph"}], "unsupported"),
        (
            case("decline"),
            [{"fixture": "s.f", "case": "a", "unsupported": ["graph"]}],
            "known",
        ),
        (case(), [{"fixture": "s.f", "case": "a", "unsupported": ["graph"]}], "stale"),
        (case(teleport=True), [{"directive": "teleport"}], "known"),
        (case(teleport=True), [{"directive": "other"}], "error"),
        (case(teleport=True, warp=True), [{"directive": "teleport"}], "error"),
        (case(teleport=True, warp=True), [{"directive": "warp"}], "error"),
        (
            case(teleport=True, warp=True),
            [{"directive": "warp"}, {"directive": "teleport"}],
            "known",
        ),
        (case(teleport=True, edges=3, warp=True), [{"directive": "teleport"}], "error"),
        (
            case(teleport=True, expected={"invariants": {"is_novel": True}}),
            [{"directive": "teleport"}],
            "error",
        ),
        (case(entry=[]), [{"directive": "entry"}], "error"),
        (
            case(expected={"invariants": {"is_novel": True}}),
            [{"claim": "is_novel"}],
            "known",
        ),
        (case(requires_capability={"absent": True}), [excusing(TWO)], "skipped"),
    ],
)
def test_what_a_baseline_makes_of_a_case(
    conform: Conform, written: Case, entries: list[Entry], verdict: str
) -> None:
    conform.write("s/f.yaml", fixture({"a": written}))
    conform.write("b.yaml", baseline(*entries))
    assert conform.verdicts(*RUN) == {"a": verdict}
    passes = json.loads((conform.folder / "results.json").read_text())["passed"]
    assert passes == (verdict in ("pass", "known"))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("entries: []", "format: 1"),
        ("format: 2\nentries: []", "format: 1"),
        ("format: 1\nentrys: []", "b.yaml:2:1"),
        (
            baseline({"fixture": "s.f", "case": "a"}),
            "either `mismatches` or `unsupported`",
        ),
        (baseline(excusing(TWO) | {"reason": ""}), "needs a `reason`"),
        (baseline(excusing(TWO) | {"cas": "a"}), "`cas` does not belong"),
        (baseline(excusing({"path": "final_state/value"})), "observed"),
        (
            baseline(excusing({"path": "<re:span_tree.*>", "observed": "<re:.*>"})),
            "any value",
        ),
        (baseline(excusing(TWO | {"path": "<re:(>"})), "not an RE2 pattern"),
        (baseline({"mismatches": [TWO]}), "needs one of fixture"),
    ],
)
def test_a_faulty_baseline_is_refused(conform: Conform, text: str, complaint: str) -> None:
    conform.write("s/f.yaml", fixture({"a": case()}))
    conform.write("b.yaml", text)
    done = conform(*RUN)
    assert done.returncode == 2
    assert complaint in done.stderr


def test_an_entry_with_a_digest_is_for_that_text_of_the_case_alone(conform: Conform) -> None:
    conform.write("s/f.yaml", fixture({"a": case(value=2)}))
    conform.write("b.yaml", baseline(excusing(TWO) | {"case_digest": "unknown"}))
    result = conform.cases(*RUN)["a"]
    assert result["verdict"] == "fail"
    digest = result["baseline"][0].split('"')[1]
    pinned = baseline(excusing(TWO) | {"case_digest": digest})
    conform.write("b.yaml", pinned)
    for cases, verdicts in [
        ({"a": case(value=2, description="Reworded."), "b": case()}, {"a": "known", "b": "pass"}),
        ({"a": case(value=2, text="other")}, {"a": "fail"}),
        ({"a": case()}, {"a": "pass"}),
        ({"renamed": case()}, {"renamed": "pass"}),
    ]:
        conform.write("s/f.yaml", fixture(cases))
        assert conform.verdicts(*RUN, "--prune-baseline") == verdicts
        assert (conform.folder / "b.yaml").read_text() == pinned

    conform.write("s/f.yaml", fixture({"a": case(value=2)}))
    conform.write("b.yaml", baseline(excusing(TWO, TEXT) | {"case_digest": digest}))
    assert conform.verdicts(*RUN) == {"a": "stale"}


def test_baselines_may_be_several_and_folders(conform: Conform) -> None:
    conform.write("s/f.yaml", fixture({name: case(value=2) for name in "abc"}))
    conform.write("b.yaml", baseline(excusing(TWO)))
    conform.write("baselines/more/errata.yaml", baseline(excusing(TWO, name="b")))
    verdicts = conform.verdicts(*RUN, "--baseline", "baselines")
    assert verdicts == {"a": "known", "b": "known", "c": "fail"}


def test_an_entry_for_no_case_of_a_file_in_the_run_is_an_error(
    conform: Conform,
) -> None:
    conform.write("s/f.yaml", fixture({"a": case(), "b": case(value=2)}))
    elsewhere = excusing(TWO) | {"fixture": "s.not_in_this_run"}
    kept = [excusing(TWO, name="b"), elsewhere]
    file = conform.write("b.yaml", baseline(excusing(TWO, name="gone"), *kept))
    assert conform.verdicts(*RUN) == {"a": "pass", "b": "known", "s.f/gone": "error"}
    assert conform.verdicts(*RUN, "--filter", "^a$") == {"a": "pass"}
    assert conform(*RUN, "--prune-baseline").returncode == 0
    assert file.read_text() == baseline(*kept)


def test_update_excuses_failures_but_no_error_and_no_flaky_case(
    conform: Conform,
) -> None:
    cases = {
        "fails": FAILS_TWICE,
        "lacks": case(**FAN_OUT),
        "declines": case("decline"),
    }
    cases |= {
        "crashes": case("crash"),
        "typo": case(teleport=1),
        "varies": case("alternate"),
    }
    conform.write("s/f.yaml", fixture(cases))
    verdicts = conform.verdicts(*RUN, "--update-baseline", "--repeat", 2)
    assert list(verdicts.values()) == [
        "known",
        "known",
        "known",
        "error",
        "error",
        "fail",
    ]
    text = (conform.folder / "b.yaml").read_text()
    assert not any(name in text for name in ("crashes", "typo", "teleport", "varies"))
    assert conform.verdicts(*RUN, "--update-baseline", "--repeat", 2) == verdicts
    assert (conform.folder / "b.yaml").read_text() == text


@pytest.mark.parametrize(
    "text",
    [
        "2",
        "null",
        "",
        "a: b # c",
        '"quoted"',
        "two\nlines\t\x7f",
        "<re:.*>",
        "<uuid>",
        pytest.param("long " * 1000, id="long"),
        "é\u2028",
    ],
)
def test_update_pins_any_text_exactly(conform: Conform, text: str) -> None:
    expected = final_state(text="right")
    conform.write("s/f.yaml", fixture({"a": case(text=text, expected=expected)}))
    assert conform.verdicts(*RUN, "--update-baseline") == {"a": "known"}
    conform.write("s/f.yaml", fixture({"a": case(text=text + "x", expected=expected)}))
    assert conform.verdicts(*RUN) == {"a": "fail"}


@pytest.mark.parametrize("value", [0.3333333333, 2147483647, 0.0012062790001436, 1234567890123456])
def test_update_pins_any_number_exactly(conform: Conform, value: float) -> None:
    def verdict(observed, *options: str) -> str:
        written = case(value=observed)
        written["state"]["fields"]["value"]["type"] = type(value).__name__
        conform.write("s/f.yaml", fixture({"a": written}))
        return conform.verdicts(*RUN, *options)["a"]

    assert verdict(value, "--update-baseline") == "known"
    assert verdict(value + (1 if isinstance(value, int) else 1e-16)) == "fail"


@pytest.mark.parametrize(
    ("pin", "text", "regression"),
    [
        (f'"{"x" * 239}... (302 bytes)', "x" * 300, "x" * 299 + "y"),
        (r'<re:"share -?\d[\d.e+-]*">', "share 0.3333333333", "share -999.0"),
    ],
    ids=["cut", "any number"],
)
def test_a_loose_pin_of_the_first_release_is_noted_and_update_tightens_it(
    conform: Conform, pin: str, text: str, regression: str
) -> None:
    expected = final_state(text="right")
    conform.write("s/f.yaml", fixture({"a": case(text=text, expected=expected)}))
    conform.write("b.yaml", baseline(excusing(TEXT | {"observed": pin})))
    done = conform(*RUN)
    assert done.returncode == 0
    assert "b.yaml:3 lets any" in done.stdout
    assert "lets any" not in conform(*RUN, "--update-baseline").stdout
    assert conform.cases(*RUN)["a"]["mismatches"][0]["excused"] == "because"
    conform.write("s/f.yaml", fixture({"a": case(text=regression, expected=expected)}))
    assert conform.verdicts(*RUN) == {"a": "fail"}


def test_an_excused_span_does_not_excuse_what_is_below_it(conform: Conform) -> None:
    def check(observed: str, *below: str) -> int:
        stray = {"path": "span_tree/run/+noise", "observed": observed}
        conform.write("b.yaml", baseline({"every_case": [stray]}))
        spans = [span(1, None, "run"), span(2, 1, "noise")]
        spans += [span(3 + n, 2 + n, name) for n, name in enumerate(below)]
        options = ["--expect", "e.yaml", "--baseline", "b.yaml"]
        return conform("check", *options, stdin=json_line(spans)).returncode

    conform.write("e.yaml", "expected: {span_tree: [{name: run, children: []}]}")
    assert [check("present"), check("present", "a")] == [0, 1]
    assert [check("present, with a", "a"), check("present, with a", "a", "b")] == [0, 1]


NOW_MS = int(time.time() * 1000)


def many(item: str) -> str:
    return ",".join([item] * 30)


@pytest.mark.parametrize(
    ("first", "next_run", "regression"),
    [
        ("took 0.0102242869 s", "took 9.5e-05 s", "lost 0.0102242869 s"),
        ("duration 0.04 in 2 calls", "duration 0.5 in 2 calls", "duration 0.04 in 3 calls"),
        ("at 2027-01-04T12:00:01.25Z", "at 2027-02-01T09:10:11Z", "at noon"),
        pytest.param(f"at {NOW_MS}", f"at {NOW_MS + 9}", f"at {NOW_MS // 1000}", id="epoch"),
        ("took 12 items", "took 12 items", "took 90 items"),
        ("due 2011-04-05T10:11:12Z", "due 2011-04-05T10:11:12Z", "due 2012-04-05T10:11:12Z"),
        ("took 0.0102242869 s", "took 0.3 s", "took 10.2242869 s"),
        (f"id {'a1' * 16}", f"id {'b2' * 16}", f"id {'b2' * 8}"),
        ("<Node at 0x7f3a2c1b9d60>", "<Node at 0x7fe0aa01c2f0>", "<Edge at 0x7f3a2c1b9d60>"),
        (many("took 0.12345678"), many("took 0.98765432101"), many("took 0.12345678") + "!"),
        ("version 1.25 of 2027", "version 1.25 of 2027", "version 1.26 of 2027"),
    ],
)
def test_update_leaves_open_only_what_varies_between_runs(
    conform: Conform, first: str, next_run: str, regression: str
) -> None:
    def verdict(text: str, *options: str) -> str:
        written = case(text=text, expected=final_state(text="right"))
        conform.write("s/f.yaml", fixture({"a": written}))
        return conform.verdicts(*RUN, *options)["a"]

    assert verdict(first, "--update-baseline") == "known"
    assert verdict(next_run) == "known"
    assert verdict(regression) == "fail"


def test_update_leaves_open_a_spans_width_and_the_id_in_its_name(conform: Conform) -> None:
    def verdict(ms: int, digit: str, *options: str) -> str:
        names = [f"job {digit * 31}{last}" for last in "ab"]
        nodes = {name: {"sleep_ms": ms, "update": {"value": 1}} for name in ["only", *names]}
        edges = [{"from": one, "to": to} for one, to in zip(nodes, [*names, "END"], strict=True)]
        tree = [{"children": [{"name": "only", "duration_ms": {"max": 1}}]}]
        written = case(nodes=nodes, edges=edges, expected={"span_tree": tree})
        conform.write("s/f.yaml", fixture({"a": written}))
        return conform.verdicts("run", "s", "--baseline", "b.yaml", *options)["a"]

    assert verdict(5, "1", "--update-baseline") == "known"
    assert verdict(70, "2") == "known"
    assert verdict(0, "2") == "stale"


WRITTEN_BY_HAND = """\
# What we know of.
format: 1
entries:
# Mended soon.
- fixture: s.f
  case: mended
  reason: An old bug.
  mismatches: [{path: final_state/value, observed: 2}]

# Here to stay.
- fixture: s.f
  case: same
  reason: >
    Section 4,
    second paragraph.
  mismatches:
    - {path: final_state/value, observed: 2}  # not 1

# Moves about.
- fixture: s.f
  case: differs
  reason: Off by some.
  mismatches: [{path: final_state/value, observed: 2}]
"""
AFTER_CHANGES = {
    "mended": case(),
    "same": case(value=2),
    "differs": case(value=3),
    "new": case(value=4),
}


def test_update_keeps_reasons_and_comments(conform: Conform) -> None:
    conform.write("s/f.yaml", fixture(AFTER_CHANGES))
    file = conform.write("b.yaml", WRITTEN_BY_HAND)
    assert conform(*RUN, "--update-baseline").returncode == 0
    text = file.read_text()
    assert text.startswith("# What we know of.\n")
    assert WRITTEN_BY_HAND[WRITTEN_BY_HAND.index("# Here") : WRITTEN_BY_HAND.index("# Mov")] in text
    assert "ended" not in text
    assert conform.cases(*RUN)["differs"]["mismatches"][0]["excused"] == "Off by some."


def test_prune_only_removes(conform: Conform) -> None:
    conform.write("s/f.yaml", fixture(AFTER_CHANGES))
    file = conform.write("b.yaml", WRITTEN_BY_HAND)
    verdicts = conform.verdicts(*RUN, "--prune-baseline")
    assert verdicts == {
        "mended": "pass",
        "same": "known",
        "differs": "fail",
        "new": "fail",
    }
    assert set(file.read_text().splitlines()) < set(WRITTEN_BY_HAND.splitlines())


@pytest.mark.parametrize("change", ["--update-baseline", "--prune-baseline"])
def test_entries_of_cases_that_were_not_judged_stay(conform: Conform, change: str) -> None:
    conform.write("s/f.yaml", fixture({"a": case("crash"), "b": case()}))
    conform.write("s/g.yaml", "cases: [")
    entries = [
        excusing(TWO),
        excusing(TWO, name="b"),
        excusing(TWO) | {"fixture": "s.g"},
    ]
    file = conform.write("b.yaml", baseline(*entries, {"every_case": [THREE]}))
    before = file.read_text()
    assert conform(*RUN, change, "--filter", "^a$").returncode == 1
    assert file.read_text() == before


def test_pruning_by_one_folder_keeps_what_another_needs(conform: Conform) -> None:
    conform.write("s/f.yaml", fixture({"a": case()}))
    conform.write("t/f.yaml", fixture({"b": case(value=2), "c": case(teleport=True)}))
    conform.write("b.yaml", baseline({"every_case": [TWO]}, {"directive": "teleport"}))
    assert conform(*RUN, "--prune-baseline").returncode == 0
    assert conform.verdicts("run", "t", "--baseline", "b.yaml") == {"b": "known", "c": "known"}


def test_what_applies_to_nothing_is_noted_by_a_run_of_whole_folders(conform: Conform) -> None:
    conform.write("s/f.yaml", fixture({"a": case(value=2)}))
    entries = [
        {"every_case": [TWO]},
        {"every_case": [THREE]},
        {"feature": "sessions"},
        excusing(TWO) | {"fixture": "s.gone"},
        excusing(TWO) | {"fixture": "s.older", "case_digest": "0"},
    ]
    conform.write("b.yaml", baseline(*entries))
    assert "b.yaml:4, 5, 6 excused nothing" in conform(*RUN).stdout
    assert "excused nothing" not in conform(*RUN, "--filter", "a").stdout
    conform.write("b.yaml", baseline({"every_case": [TWO, THREE]}))
    assert "b.yaml:3 excused nothing" in conform(*RUN).stdout


def test_check_notes_what_applies_to_nothing(conform: Conform) -> None:
    conform.write("b.yaml", baseline({"every_case": [TWO]}))
    done = conform("check", "--baseline", "b.yaml", stdin=json_line([span(1, None, "run")]))
    assert done.returncode == 0
    assert "b.yaml:3 excused nothing" in done.stdout


def test_the_patterns_of_a_file_have_a_limit(conform: Conform) -> None:
    large = [rf"<re:x{n}\pL{{200}}>" for n in range(300)]
    conform.write("s/f.yaml", fixture({"a": case()}))
    conform.write("b.yaml", baseline({"every_case": [TWO | {"path": one} for one in large]}))
    assert "limit of 2000000" in conform(*RUN).stderr
    cases = {f"c{n}": case(expected=final_state(text=one)) for n, one in enumerate(large)}
    conform.write("s/f.yaml", fixture(cases))
    assert "limit of 2000000" in conform("run", "s").stdout


def test_a_baseline_in_flow_style_with_anchors_survives_pruning(
    conform: Conform,
) -> None:
    conform.write("s/f.yaml", fixture({"a": case(), "b": case(value=2)}))
    first = f"&first {json.dumps(excusing(TWO) | {'reason': 'mine'})}"
    conform.write("b.yaml", f"{{entries: [{first}, {{<<: *first, case: b}}], format: 1}}")
    assert conform.verdicts(*RUN, "--prune-baseline") == {"a": "pass", "b": "known"}
    assert conform.cases(*RUN)["b"]["mismatches"][0]["excused"] == "mine"


def test_files_of_one_suite_and_stem_are_not_confused(conform: Conform) -> None:
    conform.write("x/s/f.yaml", fixture({"a": case(value=2)}))
    conform.write("y/s/f.yaml", fixture({"a": case(value=2)}))
    run = ["run", "x", "y", "--baseline", "b.yaml"]
    conform.write("b.yaml", baseline(excusing(TWO)))
    assert "could be x/s/f.yaml or y/s/f.yaml" in conform(*run).stderr
    conform.write("b.yaml", baseline(excusing(TWO) | {"file": "x/s/f.yaml"}))
    assert "1 fail, 1 known" in conform(*run).stdout
    assert "2 known" in conform(*run, "--update-baseline").stdout
    assert "file: y/s/f.yaml" in (conform.folder / "b.yaml").read_text()


def test_a_baseline_among_the_fixtures_is_not_run_as_one(conform: Conform) -> None:
    conform.write("s/f.yaml", fixture({"a": case(value=2)}))
    conform.write("s/b.yaml", baseline(excusing(TWO)))
    assert conform.verdicts("run", ".", "--baseline", "s/b.yaml") == {"a": "known"}


def test_update_keeps_what_was_written_during_the_run(conform: Conform) -> None:
    conform.write("s/f.yaml", fixture({"a": case(value=2), "b": case(value=3)}))
    file = conform.write("b.yaml", baseline(excusing(TWO)))
    edited = conform.write("edited", baseline(excusing(TWO) | {"reason": "explained at last"}))
    editing = f"cp edited b.yaml; exec {adapter()[1]}"
    conform("run", "s", "--adapter", editing, "--baseline", file, "--update-baseline")
    assert file.read_text().startswith(edited.read_text())
    assert conform.verdicts(*RUN) == {"a": "known", "b": "known"}


def test_an_excused_trace_does_not_excuse_other_spans_in_it(conform: Conform) -> None:
    def run(name: str, *options: str) -> int:
        expected = {"traces": [{"trace_id": "<trace_id_a>", "span_tree": [{"name": "only"}]}]}
        one = case("export_two_traces", text=name, expected=expected)
        conform.write("s/f.yaml", fixture({"a": one}))
        return conform("run", "s", *adapter(), "--baseline", "b.yaml", *options).returncode

    assert [run("stray", "--update-baseline"), run("stray"), run("another")] == [0, 0, 1]
    # As conform 0.1.0 pinned it. An update pins the contents.
    file = conform.folder / "b.yaml"
    old = file.read_text().replace("<trace-id>", "<id>").replace("; it holds stray", "")
    assert old != file.read_text()
    file.write_text(old)
    assert [run("stray"), run("stray", "--update-baseline"), run("another")] == [0, 0, 1]


def test_a_stall_does_not_break_the_pin_of_a_duration(conform: Conform) -> None:
    def run(value: int, *options: str) -> int:
        one = case("stall", value, expected={"final_state": {"text": "other"}})
        conform.write("s/f.yaml", fixture({"a": one}))
        return conform("run", "s", *adapter(), "--baseline", "b.yaml", *options).returncode

    assert [run(1, "--update-baseline"), run(3)] == [0, 0]
