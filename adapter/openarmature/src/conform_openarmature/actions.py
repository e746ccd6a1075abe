"""Runs a plan's actions in order, and gathers their results."""

import asyncio
import contextlib
import http.client
import warnings
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from .case import Case, Frame
from .graphs import Compiled, Graphs
from .loop import SteadyLoop, now_ms, skipping_sleeps
from .observers import planned_observer, recorder
from .protocol import Crash, Json, Unsupported, pick
from .records import plain
from .state import initial_state
from .steps import blame_adapter, run_steps, seconds, timed_drain

# The values that fixtures leave to each implementation.
_PARAMETERS = {"implementation_name": "openarmature-python"}


@contextlib.contextmanager
def _outcome(case: Case, **facts: str) -> Iterator[None]:
    """Makes an error of the engine's the result of the action, together with those facts."""
    try:
        yield
    except Crash:
        case.result["outcome"] = "crashed"
    except Exception as error:
        blame_adapter(error)
        case.result.update(facts, outcome="errored", error=plain(error))


@contextlib.contextmanager
def _registration(case: Case) -> Iterator[None]:
    """Records the errors and warnings of building and compiling."""
    with (
        warnings.catch_warnings(record=True, action="always") as caught,
        _outcome(case, raised_at="registration"),
    ):
        yield
    for warning in caught or []:
        if category := getattr(warning.message, "category", None):
            case.record("warnings", category)


@contextlib.contextmanager
def _timed(case: Case) -> Iterator[None]:
    start = now_ms()
    with _outcome(case):
        yield
    case.result["elapsed_ms"] = now_ms() - start


def _outermost(name: str, case: Case) -> Compiled:
    """The compiled graph, with the observers of the telemetry backends attached."""
    graph = case.once("graphs", lambda: Graphs(case, case.plan.get("observers", [])))[name]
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
    with _timed(case):
        state = await graph.invoke(initial_state(graph.state_cls, action), observers, **options)
        case.result["state"] = plain(state)
    if case.checkpoints:
        await case.checkpoints.after_invoke()
    timeout = seconds(action.get("drain_timeout_ms"))
    # With the call over and no deadline, nothing depends on how long a slow observer really sleeps.
    with skipping_sleeps(timeout is None):
        case.result["drain"] = await timed_drain(graph.drain(timeout))
    case.run += 1


async def _steps(action: Json, case: Case) -> None:
    frame = Frame(case, variables=case.variables)
    with _timed(case):
        await run_steps(action["steps"], frame)
        case.result["state"] = plain(frame.update)


_ACTIONS = {"compile": _compile, "invoke": _invoke, "steps": _steps}


def _announce_next_action(case: Case) -> None:
    url = urlsplit(case.url("next-action"))
    with contextlib.closing(http.client.HTTPConnection(url.netloc)) as connection:
        connection.request("POST", url.path)
        if (status := connection.getresponse().status) >= 300:
            raise ConnectionError(f"POST {url.geturl()} was answered with status {status}")


async def _run_actions(plan: Json, langfuse_sdk: bool) -> Json:
    async with contextlib.AsyncExitStack() as cleanup:
        case = Case(plan, langfuse_sdk, cleanup)
        if "checkpointer" in plan:
            from .checkpoints import Checkpoints

            case.checkpoints = Checkpoints(case)
        if "otel" in plan:
            from . import otel

            otel.set_up(case)
        for action in plan["actions"]:
            if action["do"] not in _ACTIONS:
                raise Unsupported(f"action {action['do']}", "the adapter has no such action")
            if case.results and "loopback" in plan:
                _announce_next_action(case)
            case.results.append({"outcome": "completed", "parameters": _PARAMETERS})
            case.invocations.clear()
            await _ACTIONS[action["do"]](action, case)
            for finish in case.after_action:
                finish()
    return {"results": case.results, "spans_ended": case.spans_ended}


def run_plan(plan: Json, langfuse_sdk: bool) -> Json:
    """Runs the plan on an event loop of its own, so that no task outlives it."""
    return asyncio.run(_run_actions(plan, langfuse_sdk), loop_factory=SteadyLoop)
