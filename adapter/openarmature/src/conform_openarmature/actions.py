"""The actions that compile and invoke graphs, and the engine as the kit sees it."""

import contextlib
import warnings
from collections.abc import Iterator
from typing import Any

from openarmature import observability
from openarmature.observability.correlation import current_fan_out_index_chain

from conform_kit import Engine, Json, outcome, pick, timed
from conform_kit.loop import skipping_sleeps

from .case import Case, Crash, Frame
from .graphs import Compiled, Graphs
from .observers import planned_observer, recorder
from .records import make_error, plain
from .state import initial_state
from .steady import hold_back_early_calls, use_no_threads
from .steps import STEPS, seconds, timed_drain

# The values that fixtures leave to each implementation.
_PARAMETERS = {"implementation_name": "openarmature-python"}


@contextlib.contextmanager
def _crashing(case: Case) -> Iterator[None]:
    try:
        yield
    except Crash:
        case.result["outcome"] = "crashed"


@contextlib.contextmanager
def _registration(case: Case) -> Iterator[None]:
    """Records the errors and warnings of building and compiling."""
    with (
        warnings.catch_warnings(record=True, action="always") as caught,
        outcome(case, raised_at="registration"),
    ):
        yield
    for warning in caught or []:
        if category := getattr(warning.message, "category", None):
            case.record("warnings", category)


def _graphs(case: Case) -> Graphs:
    return case.once("graphs", lambda: Graphs(case, case.plan.get("observers", [])))


def _outermost(name: str, case: Case) -> Compiled:
    """The compiled graph, with the observers of the telemetry backends attached."""
    graph = _graphs(case)[name]
    if "observer" in case.plan.get("otel", {}) or "langfuse" in case.plan:
        graph.attach_observer(hold_back_early_calls)
    if "observer" in case.plan.get("otel", {}):
        from . import otel

        otel.attach(graph, case)
    if "langfuse" in case.plan:
        from . import langfuse

        langfuse.attach(graph, case)
    return graph


async def _compile(action: Json, case: Case) -> None:
    observers = action.get("observers", [])
    with _registration(case):
        Graphs(case, observers)[action["graph"]]
        _invocation_observers(observers, case)


def _invocation_observers(observers: list[Json], case: Case) -> list[Any]:
    return [planned_observer(each, case) for each in observers if "graph" not in each]


async def _invoke(action: Json, case: Case) -> None:
    name = action["graph"]
    case.invocations.clear()
    with _registration(case):
        graph = case.graph = case.once(("outermost", name), lambda: _outermost(name, case))
        observers = [*_invocation_observers(case.plan.get("observers", []), case), recorder(case)]
    if "error" in case.result:
        return
    options = pick(action, "correlation_id", "invocation_id", "metadata")
    if (resume := action.get("resume")) is not None:
        by_index = isinstance(resume, int)
        options["resume_invocation"] = case.results[resume]["invocation_id"] if by_index else resume
    if case.checkpoints:
        await case.checkpoints.before_invoke(action)
    with timed(case), _crashing(case):
        state = await graph.invoke(initial_state(graph.state_cls, action), observers, **options)
        case.result["state"] = plain(state)
    if case.checkpoints:
        await case.checkpoints.after_invoke()
    timeout = seconds(action.get("drain_timeout_ms"))
    # With the call over and no deadline, nothing depends on how long a slow observer really sleeps.
    with skipping_sleeps(timeout is None), outcome(case):
        case.result["drain"] = await timed_drain(graph.drain(timeout))


async def _invoke_graph(step: Json, frame: Frame) -> None:
    graph = _graphs(frame.case)[step["graph"]]
    await graph.invoke(graph.state_cls())


def _set_up(case: Case) -> None:
    use_no_threads()
    case.after_action.append(lambda: case.result.update(parameters=_PARAMETERS))
    if "checkpointer" in case.plan:
        from .checkpoints import Checkpoints

        case.checkpoints = Checkpoints(case)
    if "otel" in case.plan:
        from . import otel

        otel.set_up(case)


ENGINE = Engine(
    package="conform_openarmature",
    actions={"compile": _compile, "invoke": _invoke},
    steps=STEPS | {"invoke_graph": _invoke_graph},
    operators={
        "attempt": lambda frame: observability.current_attempt_index(),
        "fan_out_index": lambda frame: observability.current_fan_out_index(),
    },
    set_up=_set_up,
    plain=plain,
    make_error=make_error,
    instance=lambda state: tuple(i for i in current_fan_out_index_chain() if i is not None),
)
