"""The plan's recording observers, and the one that the adapter adds to every invocation."""

import asyncio

from openarmature.graph import InvocationStartedEvent, Observer, SubscribedObserver

from .case import Case, Frame
from .expressions import evaluate
from .protocol import Json
from .records import event_record


def _unforgotten(case: Case, observer: str) -> list[Json]:
    return case.once_per_action(("observer", observer), list)


def planned_observer(planned: Json, case: Case) -> SubscribedObserver:
    async def observe(event: object) -> None:
        if "types" in planned and type(event).__name__ not in planned["types"]:
            return
        if delay := evaluate(planned.get("sleep_ms", 0), Frame(case)):
            await asyncio.sleep(delay / 1000)
        record = event_record(event)
        case.record("deliveries", record | {"observer": planned["name"]})
        _unforgotten(case, planned["name"]).append(record)
        if planned.get("raises"):
            raise RuntimeError(f"observer {planned['name']} raised, as planned")

    if "phases" in planned:
        return SubscribedObserver(observe, frozenset(planned["phases"]))
    return SubscribedObserver(observe)


def recorder(case: Case) -> Observer:
    """Keeps every event in the result, without ever giving way to another task."""

    async def observe(event: object) -> None:
        # Repeating a fan-out's parent state for each instance would take quadratic time.
        case.record("events", event_record(event, omit="parent_states"))
        if isinstance(event, InvocationStartedEvent):
            case.invocations.append(event.invocation_id)

    return observe


def read_observer(step: Json, frame: Frame) -> list[Json]:
    kept = _unforgotten(frame.case, step["observer"])
    events = list(kept)
    if step.get("forget"):
        kept.clear()
    return events
