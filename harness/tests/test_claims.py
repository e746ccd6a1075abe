"""Named claims, and the audit that proves that they and the other assertions can fail."""

import json
import re

import pytest
import yaml

CASE = """\
state: {fields: {n: {type: int, default: 0}}}
entry: a
nodes:
  a: {update: {n: 1}}
edges: [{from: a, to: END}]
expected:
  final_state: {n: 1}
  invariants:
    my_claim: %s
"""


def arguments(conform, entry, value="true"):
    claims = conform.write("claims.yml", f"my_claim: {entry}\n")
    return conform.write("case.yaml", CASE % value), "--claims", claims


@pytest.mark.parametrize(
    ("entry", "value", "verdict"),
    [
        ("{query: .state.n, takes_value: true}", "1", "pass"),
        ("{query: .state.n, takes_value: true}", "2", "fail"),
        ("{query: '.state.n == 1', takes_value: true}", "false", "fail"),
        ("{query: '.state.n == 2'}", "false", "error"),
        ("{query: 'true, false'}", "true", "fail"),
        ("{query: empty}", "true", "fail"),
        ("{query: empty, absence: true}", "true", "pass"),
        ("{query: 'error(\"no\")', absence: true}", "true", "fail"),
        ("{query: 'env.PATH == null and $ENV.PATH == null'}", "true", "pass"),
        ("{query: 'nonsense('}", "true", "error"),
        ("{implied_by: [final_state.n]}", "true", "pass"),
        ("{implied_by: [final_state.n]}", "false", "error"),
        ("{implied_by: [span_tree]}", "true", "error"),
        ("{implied_by: [my_claim]}", "true", "error"),
        ("{unobservable: A reason.}", "true", "pass"),
        ("{unobservable: A reason.}", "3", "error"),
    ],
)
def test_a_claim_is_decided_by_its_entry(conform, entry, value, verdict):
    assert conform.verdicts("run", *arguments(conform, entry, value)) == {"case": verdict}


def test_a_claim_that_is_not_catalogued_is_an_error(conform):
    case = conform.cases("run", conform.write("case.yaml", CASE % "true"))["case"]
    assert (case["verdict"], case["category"]) == ("error", "fixture_directive_unknown")


def test_a_faulty_claims_file_is_named_with_its_line(conform):
    done = conform("run", *arguments(conform, "{querry: .state}"))
    assert done.returncode == 2
    assert "claims.yml:1:1" in done.stderr


def test_the_audit_passes_a_query_that_reads_the_evidence(conform):
    done = conform("audit", *arguments(conform, "{query: '.state.n == 1'}"))
    assert done.returncode == 0
    assert "killed: 2 changed values, 2 assertions and queries" in done.stdout


@pytest.mark.parametrize(
    ("entry", "value", "survivor"),
    [
        ("{query: 'true'}", "true", "holds however the evidence is damaged"),
        ("{query: '$case.entry == \"a\"'}", "true", "holds however the evidence is damaged"),
        ("{query: '.visits[] | true'}", "true", "holds however the evidence is damaged"),
        ("{query: '.state.n + 1 | true'}", "true", "holds however the evidence is damaged"),
        ("{query: '.visits[] | empty', absence: true}", "true", "holds however"),
        (
            "{query: 'select(.state.n == 1) | $written', takes_value: true}",
            "7",
            "changing 7 does not fail",
        ),
    ],
)
def test_the_audit_lists_a_check_that_cannot_fail(conform, entry, value, survivor):
    done = conform("audit", *arguments(conform, entry, value))
    assert done.returncode == 1
    assert "case.yaml:9:5: survivor" in done.stdout
    assert survivor in done.stdout


def test_the_audit_counts_an_implied_claim_apart_from_the_kills(conform):
    done = conform("audit", *arguments(conform, "{implied_by: [final_state]}"))
    assert "killed: 1 changed values, 1 assertions" in done.stdout
    assert "1 implied claims" in done.stdout


def test_the_audit_does_not_pass_a_case_that_fails(conform):
    done = conform("audit", *arguments(conform, "{query: .state.n, takes_value: true}", "2"))
    assert done.returncode == 1
    assert "not audited" in done.stdout


def test_claims_hold_and_can_fail_on_shapes_unlike_their_first_fixtures(conform, repository):
    done = conform("audit", repository / "harness/tests/claims")
    assert done.returncode == 0, done.stdout


def with_one_claim(repository, file, claim):
    case = yaml.safe_load((repository / f"harness/tests/claims/{file}.yaml").read_text())
    case.pop("cases", None)
    return json.dumps({**case, "expected": {"invariants": {claim: True}}})


@pytest.mark.parametrize(
    ("file", "claim", "assumption"),
    [
        ("calls", "orphan_llm_span_parents_under_branch_dispatch_span", "from a wrapper"),
        ("calls", "vectors_in_input_order", "one `embed` or `rerank` call"),
        ("calls", "inner_events_have_fan_out_index", "a fan-out"),
        ("calls", "no_new_correlation_id_generated_on_resume", "resumes an earlier one"),
        ("calls", "distinct_trace_ids", "an OpenTelemetry or Langfuse observer"),
        ("calls", "nowhere_started_present", "a node called `nowhere`"),
        ("calls", "span_omits_all_usage_attributes_when_all_counters_malformed", "any sound usage"),
        ("failures", "search_units_omitted_when_provider_reports_none", "no search units"),
        ("lineage", "exactly_one_attempt_issued", "one `complete` call"),
        ("lineage", "extra_outputs_omission_is_null_slot", "isolates failures"),
    ],
)
def test_a_claim_that_does_not_apply_is_an_error(conform, repository, file, claim, assumption):
    text = with_one_claim(repository, file, claim)
    case = conform.cases("run", conform.write("case.yaml", text))["case"]
    assert case["verdict"] == "error"
    assert f"`{claim}` does not apply to this case" in case["message"]
    assert assumption in case["message"]


def test_calls_that_no_id_tells_apart_are_an_error(conform, repository):
    claim = "search_units_omitted_when_provider_reports_none"
    text = with_one_claim(repository, "calls", claim).replace('"r2"', '"r1"')
    case = conform.cases("run", conform.write("case.yaml", text))["case"]
    assert "replies with different ids" in case["message"]


def test_every_claim_is_written_in_some_fixture(repository, shared):
    folders = shared / "corpus", repository / "fixtures", repository / "harness/tests/claims"
    files = [file for folder in folders for file in folder.rglob("*.yaml")]
    keys = {key for file in files for key in re.findall(r"(\w+):", file.read_text())}
    for file in (repository / "schema/claims").glob("*.yaml"):
        for name in yaml.safe_load(file.read_text()):
            ending = name.removeprefix("<name>")
            assert name in keys or (ending != name and any(key.endswith(ending) for key in keys))


def test_few_claims_of_the_catalogue_are_unobservable(repository):
    files = (repository / "schema/claims").glob("*.yaml")
    claims = [claim for file in files for claim in yaml.safe_load(file.read_text()).values()]
    assert 0 < sum("unobservable" in claim for claim in claims) <= 0.03 * len(claims)


def test_a_jq_file_in_the_home_folder_decides_no_claim(conform):
    home = conform.write("home/.jq", "def length: 5;").parent
    adapter = f'test "$HOME" = "{home}" && exec "{conform.binary}" adapter serve'
    claim = arguments(conform, "{query: '.state | length == 5'}")
    done = conform("run", *claim, "--adapter", adapter, env={"HOME": str(home)})
    assert (done.returncode, "1 fail" in done.stdout) == (1, True), done.stdout + done.stderr
