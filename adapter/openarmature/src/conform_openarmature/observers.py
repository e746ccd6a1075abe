"""The plan's recording observers, and the one that the adapter adds to every invocation."""

import asyncio

from openarmature.graph import InvocationStartedEvent, Observer, SubscribedObserver

from conform_kit import Json, evaluate

from .case import Case, Frame
from .records import event_record

# Events that the engine sends its own observers, and that the spec does not define.
_INTERNAL = ("InvocationStartedEvent", "InvocationCompletedEvent", "LlmRetryAttemptEvent")


def _unforgotten(case: Case, observer: str) -> list[Json]:
    return case.once_per_action(("observer", observer), list)


def planned_observer(planned: Json, case: Case) -> SubscribedObserver:
    async def observe(event: object) -> None:
        kind = type(event).__name__
        if kind in _INTERNAL or kind not in planned.get("types", [kind]):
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
        if isinstance(event, InvocationStartedEvent):
            case.invocations.append(event.invocation_id)
        elif type(event).__name__ not in _INTERNAL:
            # Repeating a fan-out's parent state for each instance would take quadratic time.
            case.record("events", event_record(event, omit="parent_states"))

    return observe


def read_observer(step: Json, frame: Frame) -> list[Json]:
    kept = _unforgotten(frame.case, step["observer"])
    events = list(kept)
    if step.get("forget"):
        kept.clear()
    return events
