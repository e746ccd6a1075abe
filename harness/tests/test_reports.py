"""Each report says what happened, and takes nothing in a fixture or from an adapter for markup."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
import xmlschema
from conftest import Conform
from scripted_cases import FAN_OUT, HOSTILE, ONE_SPAN, adapter, case, fixture

BASELINE = """\
format: 1
entries:
  - fixture: s.f
    case: known
    reason: Section 9.
    mismatches: [&m {path: final_state/value, observed: 2}]
  - {fixture: s.f, case: stale, reason: Section 9., mismatches: [*m]}
"""


def every_verdict(conform: Conform) -> list[str]:
    """The arguments of a run with one case for each verdict, named after it."""
    cases = {
        "pass": case(),
        "fail": case("export", text="other", expected=ONE_SPAN),
        "error": case("crash"),
        "unsupported": case(**FAN_OUT),
        "skipped": case(requires_capability={"absent": True}),
        "known": case(value=2),
        "stale": case(),
    }
    conform.write("s/conformance/f.yaml", fixture(cases))
    conform.write("b.yaml", BASELINE)
    return ["run", "s", *adapter(), "--baseline", "b.yaml"]


def hostile_run(conform: Conform) -> list[str]:
    cases = {
        HOSTILE: case("shout", text=HOSTILE, expected={"final_state": {"text": HOSTILE + "!"}}),
        "span": case("export", text=HOSTILE, expected=ONE_SPAN),
        "junk": case("print_junk"),
    }
    conform.write("s,%/f.yaml", fixture(cases))
    return ["run", "s,%", *adapter("--name", HOSTILE)]


def test_junit_has_the_contracts_names_and_elements(conform: Conform) -> None:
    conform.write("s/conformance/alone.yaml", json.dumps(case()))
    conform(*every_verdict(conform), "--junit", "r.xml")
    root = ElementTree.parse(conform.folder / "r.xml").getroot()
    tests = {(test.get("classname"), test.get("name")): test for test in root.iter("testcase")}
    assert {key: [child.tag for child in test][:1] for key, test in tests.items()} == {
        ("s.alone", "alone"): [],
        ("s.f", "pass"): [],
        ("s.f", "fail"): ["failure"],
        ("s.f", "error"): ["error"],
        ("s.f", "unsupported"): ["error"],
        ("s.f", "skipped"): ["skipped"],
        ("s.f", "known"): ["skipped"],
        ("s.f", "stale"): ["failure"],
    }
    assert [root[0].get(n) for n in ("tests", "failures", "errors", "skipped")] == list("8222")
    body = tests["s.f", "fail"][0].text or ""
    assert "s/conformance/f.yaml:3: " in body
    assert re.search(r"^  ~ .*differs \(line 3\)", body, re.MULTILINE)
    assert tests["s.f", "unsupported"][0].get("type") == "harness_primitive_missing"
    assert "Section 9." in tests["s.f", "known"][0].attrib["message"]


def test_junit_is_valid_whatever_the_bytes(conform: Conform, shared: Path) -> None:
    schema = xmlschema.XMLSchema(shared / "junit" / "junit-10.xsd")
    conform.write("s,%/not\udcffutf8.yaml", "cases: [")
    for arguments in (hostile_run(conform), every_verdict(conform)):
        assert conform(*arguments, "--junit", "r.xml").returncode == 1
        schema.validate(conform.folder / "r.xml")


def test_json_fits_its_schema_and_report_loses_nothing(conform: Conform, repository: Path) -> None:
    schema = json.loads((repository / "schema" / "results.schema.json").read_text())
    # Closed here alone, so that a field which the schema does not describe is noticed.
    for described in (schema, schema["$defs"]["case"], schema["$defs"]["mismatch"]):
        described["additionalProperties"] = False
    first = conform(*every_verdict(conform), "--json", "a.json")
    second = conform("report", "a.json", "--json", "b.json")
    results = json.loads((conform.folder / "a.json").read_text())
    jsonschema.validate(results, schema)
    assert [each["verdict"] for each in results["cases"]] == [e["name"] for e in results["cases"]]
    assert json.loads((conform.folder / "b.json").read_text()) == results
    assert second.stdout.partition("scripted 1.2:")[0] == first.stdout.partition("scripted 1.2:")[0]
    assert second.returncode == 1


@pytest.mark.parametrize("option", ["--junit", "--json", "--markdown", "--html"])
def test_every_report_names_the_engine_and_version(conform: Conform, option: str) -> None:
    file = conform.write("s/f.yaml", fixture({"a": case()}))
    done = conform("run", file, *adapter(), option, "report")
    assert "scripted 1.2" in done.stdout
    assert re.search(r'scripted( |","version":")1\.2', (conform.folder / "report").read_text())


def test_a_failure_in_a_large_tree_fits_a_screen(conform: Conform) -> None:
    names = [f"n{index}" for index in range(60)]
    written = case(
        entry="n0",
        nodes={name: {"update": {"value": 1}} for name in names},
        edges=[{"from": a, "to": b} for a, b in zip(names, [*names[1:], "END"], strict=True)],
    )
    children = [{"name": name, "status": "ERROR" if name == "n30" else "OK"} for name in names]
    written["expected"] = {"span_tree": [{"name": "openarmature.invocation", "children": children}]}
    file = conform.write("s/f.yaml", fixture({"a": written}))
    shown = conform("run", file).stdout
    assert len(shown.splitlines()) <= 24
    assert re.search(r"… 30 as expected\n  ~ ├─ n30 .*\n.*└─ … 29 as expected", shown)
    assert "n59" in conform("run", file, "--verbose").stdout


def test_the_terminal_gets_no_control_character(conform: Conform) -> None:
    shown = conform(*hostile_run(conform)).stdout
    assert "\\u001b[2J" in shown
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", shown)


def test_github_gets_an_annotation_a_failure_and_no_other_command(
    conform: Conform,
) -> None:
    environment = {
        "GITHUB_ACTIONS": "true",
        "GITHUB_WORKSPACE": str(conform.folder.parent),
    }
    lines = conform(*hostile_run(conform), env=environment).stdout.splitlines()
    token = lines[0].removeprefix("::stop-commands::")
    obeyed = lines[lines.index(f"::{token}::") + 1 :]
    places = [re.match(r"::error file=([^,]*),line=(\d+),title=[^,:]*::", line) for line in obeyed]
    file = f"{conform.folder.name}/s%2C%25/f.yaml"
    assert [place and place.groups() for place in places] == [(file, line) for line in "234"]


def test_markdown_keeps_foreign_text_inside_code(conform: Conform) -> None:
    conform(*hostile_run(conform), "--json", "a.json", "--markdown", "one.md")
    conform(*every_verdict(conform), "--json", "b.json")
    conform("report", "a.json", "b.json", "--markdown", "two.md")
    for name in ("one.md", "two.md"):
        text = (conform.folder / name).read_text()
        assert "<script>" in text
        outside_code = re.sub(r"(?s)(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", text)
        assert not re.search(r"[<`\[@]", outside_code)
        for table in re.findall(r"(?m)(?:^\|.*\n)+", text):
            assert len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}) == 1


def test_markdown_fits_a_job_summary(conform: Conform) -> None:
    conform(*every_verdict(conform), "--json", "a.json")
    results = json.loads((conform.folder / "a.json").read_text())
    results["cases"] = [results["cases"][2] | {"name": f"{n:0200}"} for n in range(5000)]
    conform("report", conform.write("many.json", json.dumps(results)), "--markdown", "r.md")
    text = (conform.folder / "r.md").read_bytes()
    assert len(text) < 2**20
    assert b"5000 error" in text
    assert b"The rest is left out" in text


def test_several_implementations_make_a_matrix(conform: Conform) -> None:
    conform.write("s/f.yaml", fixture({"both": case(), "one": case("decline")}))
    conform.write("t/g.yaml", fixture({"extra": case()}))
    conform("run", "s", "t", "--json", "a.json")
    conform("run", "s", *adapter(), "--json", "b.json")
    done = conform("report", "a.json", "b.json")
    rows = [line.split() for line in done.stdout.splitlines()]
    assert done.returncode == 1
    assert ["s.f/one", "pass", "unsupported", "regressed"] in rows
    assert ["t.g/extra", "pass", "\N{EN DASH}", "removed"] in rows
    assert ["s", "2/2", "1/2"] in rows
    assert conform("report", "a.json", "b.json", "--junit", "r.xml").returncode == 2
