"""A baseline excuses just what it says, and says nothing that is no longer so."""

import json

import pytest
from conftest import Conform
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
    assert passes == (verdict in ("pass", "known", "skipped"))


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
        "é\u2028",
    ],
)
def test_update_pins_any_text_exactly(conform: Conform, text: str) -> None:
    expected = final_state(text="right")
    conform.write("s/f.yaml", fixture({"a": case(text=text, expected=expected)}))
    assert conform.verdicts(*RUN, "--update-baseline") == {"a": "known"}
    conform.write("s/f.yaml", fixture({"a": case(text=text + "x", expected=expected)}))
    assert conform.verdicts(*RUN) == {"a": "fail"}


def many(item: str) -> str:
    return ",".join([item] * 30)


@pytest.mark.parametrize(
    ("first", "next_run", "regression"),
    [
        ("took 0.0102242869 s", "took 9.5e-05 s", "lost 0.0102242869 s"),
        ("duration 0.04 in 2 calls", "duration 1.5 in 2 calls", "duration 0.04 in 3 calls"),
        ("at 2027-01-04T12:00:01.25Z", "at 2027-02-01T09:10:11Z", "at noon"),
        ("at 1799065234046 ms", "at 1799065299999 ms", "at no ms"),
        ("<Node at 0x7f3a2c1b9d60>", "<Node at 0x7fe0aa01c2f0>", "<Edge at 0x7f3a2c1b9d60>"),
        (many("a 0.12345678"), many("a 0.98765432101"), many("b 0.12345678")),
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


def test_an_idle_entry_is_noted_and_pruned_only_by_a_run_of_whole_folders(
    conform: Conform,
) -> None:
    conform.write("s/f.yaml", fixture({"a": case(value=2)}))
    file = conform.write("b.yaml", baseline({"every_case": [TWO]}, {"every_case": [THREE]}))
    conform("run", "s/f.yaml", "--baseline", file, "--prune-baseline")
    assert "b.yaml:4 excused nothing" in conform(*RUN).stdout
    conform(*RUN, "--prune-baseline")
    assert file.read_text() == baseline({"every_case": [TWO]})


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
