"""The engine's canonical middleware, and the adapter's own that runs steps."""

import itertools
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from openarmature import graph as engine

from conform_kit import Json, Unsupported, enter, evaluate, of_state, pick, run_steps, with_error

from .case import Case, Frame
from .steady import early_calls


def _steps(planned: Json, case: Case) -> engine.Middleware:
    async def wrap(state: Any, rest: engine.NextCall) -> Mapping[str, Any]:
        frame = enter(wrap, case, state)
        with early_calls():
            if await run_steps(planned.get("pre", []), frame):
                return frame.update
        if "overlay" in planned:
            state = state.model_copy(update=evaluate(planned["overlay"], frame))
        try:
            frame.update |= await rest(state)
        except Exception as error:
            if await run_steps(planned.get("on_error", []), with_error(frame, error)):
                return frame.update
            raise
        await run_steps(planned.get("post", []), frame)
        return frame.update

    return wrap


def _of_error(expression: Any, case: Case) -> Callable[..., bool]:
    def decide(error: Exception, state: Any = None) -> bool:
        return bool(evaluate(expression, with_error(Frame(case, state), error)))

    return decide


def retry_options(planned: Json, case: Case) -> Json:
    """What the retry of a node and that of a call share."""

    async def on_retry(error: Exception, attempt: int) -> None:
        case.probe("on_retry", attempt)

    callback = {"on_retry": on_retry} if planned.get("probe_retries") else {}
    return pick(planned, "max_attempts") | callback


def _retry(planned: Json, case: Case) -> engine.Middleware:
    options = retry_options(planned, case)
    if "backoff_ms" in planned:
        options["backoff"] = engine.deterministic_backoff(planned["backoff_ms"] / 1000)
    if "classifier" in planned:
        options["classifier"] = _of_error(planned["classifier"], case)
    return engine.RetryMiddleware(engine.RetryConfig(**options))


def _timing(planned: Json, case: Case) -> engine.Middleware:
    if "node_name" not in planned:
        raise Unsupported("middleware.timing.per_graph", "TimingMiddleware needs one node's name")

    async def keep(record: engine.TimingRecord) -> None:
        case.probe(planned["probe"], record)

    clock: Any = None
    if "clock_step_ms" in planned:
        # Fractions, so that the engine's subtraction of two readings is exact.
        clock = itertools.count(Fraction(0), Fraction(planned["clock_step_ms"]) / 1000).__next__
    return engine.TimingMiddleware(node_name=planned["node_name"], on_complete=keep, clock=clock)


def _failure_isolation(planned: Json, case: Case) -> engine.Middleware:
    async def on_caught(error: Exception) -> None:
        await run_steps(planned["on_caught"], with_error(Frame(case), error))

    options = pick(planned, "event_name", "degraded_update", "catch")
    if "degraded_from_state" in planned:
        options["degraded_update"] = of_state(planned["degraded_from_state"], case)
    if "predicate" in planned:
        options["predicate"] = _of_error(planned["predicate"], case)
    if "on_caught" in planned:
        options["on_caught"] = on_caught
    return engine.FailureIsolationMiddleware(**options)


_KINDS = {
    "steps": _steps,
    "retry": _retry,
    "timing": _timing,
    "failure_isolation": _failure_isolation,
}


def middleware_of(owner: Json, case: Case) -> tuple[engine.Middleware, ...]:
    """The middleware of a graph, node, fan-out or branch, outermost first."""
    return tuple(_KINDS[planned["kind"]](planned, case) for planned in owner.get("middleware", []))
