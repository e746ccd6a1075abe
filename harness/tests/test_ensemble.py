"""The `ensemble` shape: its features, its refusals, and its runs on the reference engine."""

import json

import pytest
from conftest import Conform

ANSWER = {"answers": "Done."}
CALL = {"calls": ["almanac"]}


def work(description="Look", *turns, agent="Scout"):
    return {"agent": agent, "description": description, "turns": turns or [ANSWER]}


def delegation(description="Help", *turns, agent="Editor"):
    return {"delegates": work(description, *turns, agent=agent)}


def case(*tasks, expected=None, **keys):
    ensemble = {"agents": {"Scout": {}}, "tasks": tasks or [work()], **keys}
    return {"ensemble": ensemble, "expected": expected or {"open_spans": []}}


def result_of(conform: Conform, written, *options):
    return conform.cases("run", conform.write("s/f.yaml", json.dumps(written)), *options)["f"]


TWO_AGENTS = {"agents": {"Scout": {}, "Editor": {}}}
ALMANAC = {"tools": {"almanac": {}}}


@pytest.mark.parametrize(
    ("written", "complaint"),
    [
        (case(tasks=[]), "needs a task"),
        (case(work(agent="Nobody")), "has no role `Nobody`"),
        (case(work("Look", CALL, ANSWER)), "has no tool `almanac`"),
        (case(**ALMANAC), "nothing calls the tool `almanac`"),
        (case(**TWO_AGENTS), "no task or delegation goes to `Editor`"),
        (case(tools={"delegate": {}}), "not `delegate`"),
        (case(tools={"almanac": {"duration_ms": -1}}), "must be from 0 to"),
        (case(work(), work()), "each must be different"),
        (case(work("Greet {name}")), "template variable"),
        (case(work("Look", CALL), **ALMANAC), "the last turn"),
        (case(work("Look", ANSWER, ANSWER)), "the last turn"),
        (case(work("Look", {"calls": []}, ANSWER)), "a turn `calls` a tool"),
        (case(work("Look", delegation(agent="Scout"), ANSWER)), "cannot delegate to itself"),
        (case(work("Look", delegation(), ANSWER), **TWO_AGENTS), "give it one"),
        (case(agents={"Scout": {"remote": True}}), "a remote agent owns no task"),
        (case(agents={"Scout": {}, "scout": {}}), "ignores the case of a role"),
        (case(work("Look", {"answers": ""})), "an answer needs some text"),
        (case(workflow="hierarchical"), "sequential"),
        (case(colour="red"), "colour"),
        (case() | {"otel_observer": {}}, "no OpenTelemetry observer"),
    ],
)
def test_a_script_that_cannot_run_as_written_is_refused(conform, written, complaint):
    result = result_of(conform, written)
    assert result["verdict"] == "error"
    assert complaint in result["message"]


@pytest.mark.parametrize(
    ("written", "feature"),
    [
        (case(llm_spans=False), "llm_spans"),
        (case(model_name="heron"), "model_name"),
        (case(work() | {"model_name": "heron"}), "model_name"),
        (case(agents={"Scout": {"model_name": "heron"}}), "model_name"),
        (case(calls_outside_tasks=["almanac"], **ALMANAC), "unknown_task"),
        (case(work("Look", CALL, ANSWER), tools={"almanac": {"outcome": "ERROR"}}), "tool_error"),
        (
            case(expected={"listener": {"iterations_started": [{"task_index": 1}]}}),
            "event_task_index",
        ),
        (
            case(
                work("Look", delegation(), ANSWER),
                agents={"Scout": {}, "Editor": {"remote": True}},
            ),
            "remote_worker",
        ),
    ],
)
def test_what_only_some_engines_can_show_is_a_feature(conform, written, feature):
    assert result_of(conform, written, "--evidence", "kept")["verdict"] == "pass"
    plan = json.loads((conform.folder / "kept/s.f/f.json").read_bytes())["plan"]
    assert plan["features"] == ["ensemble", f"ensemble.{feature}"]


def test_parallel_tasks_get_their_own_replies_in_whatever_order_they_ask(conform):
    """Each description begins with the one before it, and later tasks ask again sooner."""
    numbers = range(1, 41)
    tasks = [
        work(
            "x" * n,
            {"calls": [f"tool{n}"]},
            ANSWER | {"usage": {"input_tokens": n, "output_tokens": 0}},
        )
        for n in numbers
    ]
    spans = [
        {
            "attributes": {"agentensemble.task.index": n},
            "children_include": [
                {"attributes": {"gen_ai.tool.name": f"tool{n}"}},
                {"attributes": {"gen_ai.usage.input_tokens": n}},
            ],
        }
        for n in numbers
    ]
    written = case(
        *tasks,
        workflow="parallel",
        tools={f"tool{n}": {"duration_ms": 100 - n} for n in numbers},
        expected={"span_tree": [{"children": spans}]},
    )
    assert result_of(conform, written)["verdict"] == "pass"


def test_a_sequential_run_stops_at_a_failure_that_the_case_must_expect(conform):
    tasks = work("Look", {"fails": "Overloaded."}), work("Rest")
    one_task = {"spans_anywhere": [{"name": "task.execute", "count": 1}]}
    (raised,) = result_of(conform, case(*tasks, expected=one_task))["mismatches"]
    assert "Overloaded." in raised["message"]
    expecting = case(*tasks, expected=one_task | {"outcome": "errored"})
    assert result_of(conform, expecting)["verdict"] == "pass"


def test_the_example_in_the_guide_passes(conform, repository):
    example = (repository / "docs/ensemble.md").read_text().split("```yaml\n")[1].split("```")[0]
    assert conform.verdicts("run", conform.write("s/f.yaml", example)) == {"f": "pass"}
