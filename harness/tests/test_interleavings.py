"""`conform run --interleavings`."""

import re

import pytest
from test_explore import tampering

LUCKY_ENGINE = ("--observer", "inline", "--fault", "drain-time-parent")

# It says nothing of the call's parent, so only a comparison of the runs can fail it.
ORPHAN = """
subgraphs:
  guarded:
    state: {fields: {}}
    entry: work
    nodes:
      work: {calls_tool_from_wrapper: {tool_name: screen, mock_tool: {returns: 0}}}
    edges: [{from: work, to: END}]
state: {fields: {}}
entry: fork
nodes:
  fork: {parallel_branches: {branches: {only: {subgraph: guarded}}}}
edges: [{from: fork, to: END}]
expected:
"""
SPANS = ORPHAN + "  span_tree: [{name: openarmature.invocation}]"
OBSERVATIONS = ORPHAN + "  langfuse_trace: {observations_include: [{name: fork}]}"
NO_TREE = ORPHAN + "  final_state: {}"


@pytest.mark.parametrize("text", [SPANS, OBSERVATIONS], ids=["spans", "observations"])
def test_a_tree_that_depends_on_the_schedule_fails_and_names_the_pause(conform, text):
    file = conform.write("orphan.yaml", text)
    assert conform("run", file, *LUCKY_ENGINE).returncode == 0
    done = conform("run", file, *LUCKY_ENGINE, "--interleavings")
    assert done.returncode == 1
    assert "with a yield after the tool call in the middleware of `work`" in done.stdout
    assert re.search(r"rerun: .* --interleavings", done.stdout)


def test_every_placement_is_run_and_counted(conform):
    done = conform("run", conform.write("orphan.yaml", SPANS), "--interleavings")
    assert done.returncode == 0, done.stdout
    # Two choices before the call, three after it, and three in the body, less the plan as written.
    assert "Ran 17 placements of yields and delays in 1 case.\n" in done.stdout


@pytest.mark.parametrize("most", [2, 12])
def test_the_bound_is_kept_and_stated(conform, most):
    file = conform.write("orphan.yaml", SPANS)
    done = conform("run", file, *LUCKY_ENGINE, "--interleavings", "--max-placements", most)
    assert re.search(rf"Ran {most} placement.* 1 had more than {most},", done.stdout)
    assert done.returncode == 1


def test_a_case_without_a_tree_never_passes(conform):
    bare = conform.write("bare.yaml", NO_TREE)
    done = conform("run", bare, "--interleavings")
    assert done.returncode == 2
    assert "compared nothing" in done.stderr
    verdicts = conform.verdicts("run", bare, conform.write("orphan.yaml", SPANS), "--interleavings")
    assert verdicts == {"bare": "skipped", "orphan": "pass"}


def test_a_crash_under_one_placement_is_an_error(conform):
    file = conform.write("orphan.yaml", SPANS)
    adapter = tampering(conform, "crash_on_yield")
    case = conform.cases("run", file, "--interleavings", *adapter)["orphan"]
    assert (case["verdict"], case["category"]) == ("error", "adapter_crash")
    assert case["message"].startswith("with a yield")


@pytest.mark.parametrize("observer", ["queue", "inline"])
def test_the_reference_engines_trees_depend_on_no_schedule(conform, repository, observer):
    bounded = ("--interleavings", "--max-placements", 6)
    done = conform("run", repository / "fixtures/observability", "--observer", observer, *bounded)
    assert done.returncode == 0, done.stdout


def test_upstreams_152_passes_the_faulty_engine_only_by_luck(conform, shared):
    (file,) = (shared / "corpus/openarmature/spec/observability/conformance").glob("152-*.yaml")
    assert conform("run", file, *LUCKY_ENGINE).returncode == 0
    done = conform("run", file, *LUCKY_ENGINE, "--interleavings")
    assert done.returncode == 1
    assert "the tree depends on the schedule" in done.stdout
    assert conform("run", file, "--observer", "inline", "--interleavings").returncode == 0
