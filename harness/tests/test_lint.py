"""Loading: what a fixture may hold, and what is said when it holds something else."""

import copy
import json

import jsonschema
import pytest
import yaml

PLAIN = """\
state: {fields: {n: {type: int, default: 0}}}
entry: a
nodes:
  a: {update: {n: 1}}
edges: [{from: a, to: END}]
expected:
  final_state: {n: 1}
"""

# Keys whose members are the author's own names and data.
AUTHORED = {"attributes", "metadata", "update", "body", "final_state", "initial_state", "inputs"}
NAMING = {"fields", "nodes", "subgraphs", "branches", "outputs"}


def directive_paths(value, path=()):
    """The path of each key that is a directive, at every depth."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from directive_paths(item, (*path, index))
    elif isinstance(value, dict):
        for key, item in value.items():
            if not (path and path[-1] in NAMING):
                yield (*path, key)
            if key not in AUTHORED and key != "messages":
                yield from directive_paths(item, (*path, key))


def test_a_misspelt_key_at_any_depth_is_unknown_with_its_line_and_the_nearest_key(
    conform, repository
):
    document = yaml.safe_load((repository / "fixtures/observability/152.yaml").read_text())
    first = document["cases"][0]
    fixture = json.loads(json.dumps({**document, "cases": [first]}))
    paths = [path for path in directive_paths(fixture) if path != ("cases",)]
    assert max(map(len, paths)) > 10
    lines = []
    for number, (*holder_path, key) in enumerate(paths):
        changed = holder = copy.deepcopy(fixture)
        for step in holder_path:
            holder = holder[step]
        holder[key + "x"] = holder.pop(key)
        text = yaml.safe_dump(changed, sort_keys=False)
        conform.write(f"typos/{number:04}.yaml", text)
        lines.append(text[: text.index(key + "x:")].count("\n") + 1)
    said = conform("lint", "typos").stdout.splitlines()
    for number, (path, line) in enumerate(zip(paths, lines, strict=True)):
        assert said[number].startswith(f"typos/{number:04}.yaml:{line}:"), path
        assert f"fixture_directive_unknown: `{path[-1]}x`" in said[number]
        assert said[number].endswith(f"the nearest known key is `{path[-1]}`")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PLAIN + "expected:\n  final_state: {n: 2}\n", "repeated from line 6"),
        (PLAIN + 'description: "open\nexpected_error: {category: x}\n', "never closed"),
        (PLAIN + "---\nexpected_error: {category: x}\n", "one YAML document"),
        (PLAIN + "]\n", "YAML"),
        (PLAIN + "description: &loop [*loop]\n", "alias"),
        (PLAIN + "# why\rexpected_error: {category: x}\n", "carriage return alone"),
        ("```yaml\n" + PLAIN + "```\n", "line 1 is a Markdown fence"),
        (PLAIN + "expected_error:\n\tcategory: x\n", "is indented with a tab"),
        ("entry:\u00a0a\n" + PLAIN, "line 1 has a no-break space"),
        (",", "YAML"),
        ("", "empty"),
        ("cases: []\n", "one case or more"),
        (PLAIN[: PLAIN.index("expected")], "asserts nothing"),
        (PLAIN.replace("entry: a", "entry: [a]"), "`entry` must be a string, not a list"),
        (PLAIN + "  span_tree: [{name: '<re:(>'}]\n", "not an RE2 pattern"),
    ],
)
def test_a_file_that_could_lose_an_assertion_is_an_error(conform, text, cause):
    case = conform.cases("run", conform.write("trap.yaml", text))["trap"]
    assert (case["verdict"], case["category"]) == ("error", "fixture_schema_invalid")
    assert cause in case["message"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("value", "verdict"), [(1, "pass"), (2, "fail")])
def test_a_file_saved_on_windows_gives_the_same_verdict(conform, encoding, value, verdict):
    text = PLAIN.replace("final_state: {n: 1}", f"final_state: {{n: {value}}}")
    (conform.folder / "saved.yaml").write_text(text, encoding=encoding, newline="\r\n")
    assert conform.verdicts("run", "saved.yaml") == {"saved": verdict}


def test_anchors_and_merge_keys_carry_assertions_along(conform):
    shared = "".join(f"    {line}\n" for line in PLAIN.splitlines())
    text = (
        f"cases:\n  - &base\n    name: base\n{shared}"
        "  - {<<: *base, name: merged}\n"
        "  - {<<: *base, name: changed, nodes: {a: {update: {n: 2}}}}\n"
    )
    verdicts = conform.verdicts("run", conform.write("merge.yaml", text))
    assert verdicts == {"base": "pass", "merged": "pass", "changed": "fail"}


def test_a_fixture_for_a_later_spec_is_refused_before_its_keys_are_read(conform):
    done = conform("lint", conform.write("new.yaml", 'conformance_version: "9.0.0"\nfuture: 1\n'))
    assert done.returncode == 1
    assert "new.yaml:1:1: fixture_version_unsupported" in done.stdout


def test_a_call_that_raises_fails_a_case_that_does_not_expect_it(conform):
    text = PLAIN.replace("update: {n: 1}", "raises: boom").replace(
        "final_state: {n: 1}", "execution_order: [a]"
    )
    done = conform("run", conform.write("raises.yaml", text))
    assert done.returncode == 1
    assert "the case expects no error" in done.stdout
    assert "boom" in done.stdout


def test_a_plan_holds_neither_an_expectation_nor_a_name(conform):
    text = "name: private-name\n" + PLAIN + "  span_tree: [{name: private-span}]\n"
    shown = json.loads(conform("lint", "--plan", conform.write("private-file.yaml", text)).stdout)
    assert "private" not in json.dumps(shown["plan"])
    [inferred] = shown["inferred"]
    assert (inferred["input"], inferred["line"]) == ("capture otel", 9)
    assert "observer is attached" in inferred["effect"]


def test_the_editor_schema_and_the_reference_are_those_of_the_loader(conform, repository):
    for name, file in ("schema", "schema/fixture.schema.json"), ("reference", "docs/directives.md"):
        printed = conform("lint", "--print", name).stdout
        assert printed == (repository / file).read_text(), f"conform lint --print {name} > {file}"


def test_the_editor_schema_accepts_the_fixtures_and_rejects_a_misspelt_key(repository, shared):
    schema = json.loads((repository / "schema/fixture.schema.json").read_text())
    validator = jsonschema.Draft202012Validator(schema)
    files = sorted(repository.glob("fixtures/observability/1*.yaml"))
    files += (shared / "corpus/openarmature/spec/observability").rglob("06*.yaml")
    assert files
    for file in files:
        validator.validate(yaml.safe_load(file.read_text()))
    assert not validator.is_valid(yaml.safe_load(PLAIN.replace("update:", "updat:")))
    assert not validator.is_valid(yaml.safe_load(PLAIN.replace("final_state:", "final_stat:")))


def faulty_lines(conform, text):
    done = conform("lint", conform.write("bad.yaml", text))
    assert "1 case, 1 with an error" in done.stdout
    return [int(line.split(":")[1]) for line in done.stdout.splitlines()[:-1]]


def test_lint_lists_every_bad_key_and_value_and_none_that_follows_from_them(conform):
    text = """\
state: {fields: {n: {typ: int}}}
entry: a
nodes:
  a: {updat: {n: 1}}
  b: {sleep_ms: soon}
  c: {subgraph: inner}
subgraps: {inner: {}}
edges: [{from: a, to: END}]
expected:
  execution_order: a
  final_stat: {n: 1}
"""
    assert faulty_lines(conform, text) == [1, 4, 5, 7, 10, 11]


def test_lint_lists_every_faulty_assertion(conform):
    text = PLAIN + '  span_tree:\n    - name: "<re:(>"\n    - name: "<re:[>"\n  final_stat: {}\n'
    assert faulty_lines(conform, text) == [9, 10, 11]


@pytest.mark.parametrize(
    "keys", ["checkpointer: redis", "checkpointer: {kind: redis}", "session_store: redis"]
)
def test_a_backend_that_is_not_known_is_a_missing_primitive(conform, keys):
    case = conform.cases("run", conform.write("case.yaml", f"{keys}\n{PLAIN}"))["case"]
    assert (case["verdict"], case["category"]) == ("error", "harness_primitive_missing")


def test_a_checkout_of_the_spec_is_searched_under_spec_alone(conform):
    conform.write("checkout/mkdocs.yml", "site_name: x\n")
    conform.write("checkout/spec/conformance-adapter/spec.md", "")
    conform.write("checkout/spec/graphs/conformance/one.YML", PLAIN)
    (conform.folder / "checkout/spec/graphs/loop").symlink_to("..")
    assert conform.verdicts("run", "checkout") == {"one": "pass"}


def members(value):
    """Each mapping below the value, with each of its keys."""
    if isinstance(value, dict):
        yield from ((value, key) for key in value)
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from members(part)


def test_a_key_that_is_left_empty_is_judged_like_any_other(conform, repository):
    seen, count = set(), 0
    for file in sorted(repository.glob("fixtures/*/*.yaml")):
        fixture = json.loads(json.dumps(yaml.safe_load(file.read_text()), default=str))
        for case in fixture.get("cases", [{}]):
            alone = fixture | {"cases": [case]} if case else fixture
            for mapping, key in list(members(alone)):
                if (file.parent, key) not in seen:
                    seen.add((file.parent, key))
                    written, mapping[key] = mapping[key], None
                    conform.write(f"empty/{(count := count + 1)}.yaml", json.dumps(alone))
                    mapping[key] = written
    done = conform("lint", "empty")
    assert done.returncode == 1, done.stderr[-500:]
    assert f"{count} cases, " in done.stdout + done.stderr
