"""The audit finds a way to break a statement that something is absent, empty or zero."""

import pytest
from conftest import Conform

STEP = """
state: {fields: {n: {type: int, default: 0}}}
entry: only
nodes: {only: {update: {n: 1}}}
edges: [{from: only, to: END}]
"""
STATEMENTS = {
    "pattern": STEP
    + r"""
expected:
  spans_anywhere: [{name: only, attributes_absent: ['<re:app\.(query|results)\.\d+>']}]
""",
    "no node": STEP
    + """
checkpointer: in_memory
resume: {from_first_run: true, expected: {nodes_executed_during_resume: []}}
""",
    "no fetch": """
backends:
  - name: near
    prompts: [{name: p, label: production, version: "1", template: t, template_hash: h}]
  - {name: far, prompts: []}
manager: {backends: [near, far]}
calls:
  - {target: manager, operation: fetch, name: p, expected: {backend_call_counts: {far: 0}}}
  - {target: {backend: near}, operation: fetch, name: p, expected: {backend_call_counts: {far: 0}}}
""",
}


@pytest.mark.parametrize("statement", STATEMENTS)
def test_a_statement_of_absence_is_no_survivor(conform: Conform, statement: str) -> None:
    done = conform("audit", conform.write("s/f.yaml", STATEMENTS[statement]))
    assert done.returncode == 0, done.stdout + done.stderr
