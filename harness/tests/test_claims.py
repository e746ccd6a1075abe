"""Named claims, and the audit that proves that they and the other assertions can fail."""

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
