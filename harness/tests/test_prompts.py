"""Prompt-management fixtures: those that pass, and mistakes in them that must not."""

from pathlib import Path

import pytest
from conftest import Conform

LIBRARY = """
backends:
  - name: shelf
    prompts:
      - {name: hail, label: production, version: "1", template: "%s", template_hash: h}
manager: {backends: [shelf]}
"""
GET = "{target: manager, operation: get, name: hail, variables: {ship: %s}, capture_as: %s}"


def test_own_fixtures_pass(conform: Conform, repository: Path) -> None:
    verdicts = conform.verdicts("run", repository / "fixtures" / "prompt-management")
    assert set(verdicts.values()) == {"pass"}


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        ("{target: {backend: attic}, operation: fetch, name: hail}", "no backend called `attic`"),
        ("{target: secondary_manager, operation: fetch, name: hail}", "no `secondary_manager`"),
        ("{target: {backend: shelf}, operation: get, name: hail}", "only a manager can `get`"),
        ("{target: manager, operation: render, fetched_prompt_ref: p}", "`capture_as: p`"),
        ("{target: manager, operation: fetch, name: hail, variables: {}}", "`variables`"),
    ],
)
def test_a_call_that_cannot_be_made_is_refused(conform: Conform, call: str, complaint: str) -> None:
    text = (
        LIBRARY % "Ahoy"
        + f"calls: [{call}]\nexpected_backend_state: {{shelf: {{source_read_count: 1}}}}"
    )
    done = conform("run", conform.write("call.yaml", text))
    assert done.returncode == 1
    assert "ERROR" in done.stdout
    assert complaint in done.stdout


@pytest.mark.parametrize(
    "assertion",
    [
        "expected: {rendered_hash_equal: [[a, b]]}",
        "expected: {rendered_hash_equal: [[a, a]]}",
        "expected: {rendered_hash_different: [[a, again]]}",
        "expected: {rendered_hash_different: [[a, never_captured]]}",
        "expected: {result_equivalence: {of: [a, b], fields_must_match: [name, messages]}}",
        "expected: {result_equivalence: {of: [a, again], fields_must_match: [chat_template]}}",
        "expected_shared_prefix: {between: [a, b], message_index: 0, prefix: Ahoy A}",
        "expected_message_equal: {between: [a, b], message_indices: [0]}",
        "expected_message_equal: {between: [a, again], message_indices: [1]}",
    ],
)
def test_a_comparison_that_is_false_or_compares_nothing_fails(
    conform: Conform, assertion: str
) -> None:
    calls = ", ".join([GET % ("Argo", "a"), GET % ("Beagle", "b"), GET % ("Argo", "again")])
    text = LIBRARY % "Ahoy {{ ship }}" + f"calls: [{calls}]\n{assertion}"
    assert conform.verdicts("run", conform.write("compare.yaml", text)) == {"compare": "fail"}


def test_a_template_cannot_include_a_file(conform: Conform) -> None:
    conform.write("logbook.txt", "private")
    expected = "{raises: {category: prompt_render_error}}"
    call = f"{{target: manager, operation: get, name: hail, expected: {expected}}}"
    text = LIBRARY % '{% include \\"logbook.txt\\" %}' + f"calls: [{call}]"
    assert conform.verdicts("run", conform.write("include.yaml", text)) == {"include": "pass"}
