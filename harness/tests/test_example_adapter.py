"""The TypeScript adapter that docs/writing-an-adapter.md starts from."""

import shlex
import shutil

import pytest
from conftest import REPOSITORY, Conform

COUNTER = """
state: {fields: {seen: {type: list<string>, reducer: append, default: [start]}}}
entry: first
nodes:
  first: {update: {seen: [first]}}
  second: {update: {seen: [second]}}
edges: [{from: first, to: second}, {from: second, to: END}]
expected:
  final_state: {seen: [start, first, LAST]}
  execution_order: [first, second]
"""


@pytest.fixture(scope="module")
def adapter() -> str:
    node = shutil.which("node")
    if node is None:
        pytest.skip("the example needs Node 22.6 or newer on PATH")
    script = REPOSITORY / "adapter/example/adapter.ts"
    return shlex.join([node, "--experimental-strip-types", str(script)])


def test_the_example_is_a_sound_adapter(conform: Conform, adapter: str) -> None:
    done = conform("adapter", "check", adapter)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(("last", "verdict"), [("second", "pass"), ("third", "fail")])
def test_a_plain_graph_is_judged(conform: Conform, adapter: str, last: str, verdict: str) -> None:
    fixture = conform.write("plain.yaml", COUNTER.replace("LAST", last))
    assert conform.verdicts("run", fixture, "--adapter", adapter) == {"plain": verdict}


def test_what_the_example_lacks_is_unsupported(conform: Conform, adapter: str) -> None:
    verdicts = conform.verdicts("run", REPOSITORY / "fixtures/graph-engine", "--adapter", adapter)
    assert set(verdicts.values()) == {"pass", "unsupported"}
