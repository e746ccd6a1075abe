"""The engine's Langfuse observer, on its in-memory client or on the real SDK."""

import sys
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from conform_kit import Json

from .case import Case
from .graphs import Compiled
from .records import plain

# The engine's package imports the SDK if it can, which takes 0.15 s that few cases need.
sys.modules["langfuse"] = None  # type: ignore[assignment]
try:
    from openarmature.observability import langfuse as engine
finally:
    del sys.modules["langfuse"]

# The fields of the engine's records, under their names in Langfuse's export.
_TRACE_FIELDS = {"user_id": "userId", "session_id": "sessionId"}
_OBSERVATION_FIELDS = {
    "parent_observation_id": "parentObservationId",
    "start_time": "startTime",
    "end_time": "endTime",
    "status_message": "statusMessage",
    "model_parameters": "modelParameters",
}
_SHARED_FIELDS = ("id", "type", "name", "level", "input", "output", "metadata", "model")


def _exported(record: object, renamed: dict[str, str]) -> Json:
    names = {name: name for name in _SHARED_FIELDS} | renamed
    return {names[name]: plain(value) for name, value in vars(record).items() if name in names}


def _observation(observation: engine.LangfuseObservation) -> Json:
    exported = _exported(observation, _OBSERVATION_FIELDS)
    if observation.usage is not None:
        usage = vars(observation.usage).items()
        exported["usageDetails"] = {
            name.replace("search_units", "searchUnits"): figure
            for name, figure in usage
            if figure is not None
        }
    exported["promptName"] = getattr(observation.prompt_entity_link, "name", None)
    return exported


class _TimedClient(engine.InMemoryLangfuseClient):
    """Dates the observations that the observer leaves to the client to date, as the SDK does."""

    def span(self, **fields: Any) -> Any:
        handle: Any = super().span(**fields)
        observation, end = handle.observation, handle.end
        observation.start_time = observation.start_time or datetime.now(UTC)
        handle.end = lambda **last: end(**{"end_time": datetime.now(UTC), **last})
        return handle


def _in_memory(case: Case, options: Json) -> engine.LangfuseObserver:
    client = _TimedClient()
    reported: dict[tuple[str, ...], Json] = {}

    def changed(key: tuple[str, ...], record: Json) -> bool:
        before, reported[key] = reported.get(key), record
        return before != record

    def report_changes() -> None:
        for recorded in client.traces.values():
            trace = _exported(recorded, _TRACE_FIELDS)
            trace["id"] = engine.langfuse_trace_id(recorded.id)
            every = map(_observation, recorded.observations)
            observations = [each for each in every if changed((recorded.id, each["id"]), each)]
            if changed((recorded.id,), trace) or observations:
                case.record("langfuse", {"trace": trace, "observations": observations})

    case.after_action.append(report_changes)
    return engine.LangfuseObserver(client, **options)


def _hook(planned: Json) -> Callable[[Any], Any]:
    return lambda state: plain(state if planned.get("returns_state") else planned["returns"])


def attach(graph: Compiled, case: Case) -> None:
    options: Json = dict(case.plan["langfuse"])
    client = options.pop("client", None)
    in_memory = options.pop("in_memory", False)
    for key, value in options.items():
        if key.startswith("detached_"):
            options[key] = frozenset(value)
        elif key.endswith("_from_state"):
            options[key] = _hook(value)
    # The engine derives a trace's id from a caller's id only on its way to the SDK.
    callers_id = any("invocation_id" in action for action in case.plan["actions"])
    if not in_memory and (client or callers_id or case.langfuse_sdk):
        from .langfuse_sdk import on_sdk

        observer = on_sdk(case, client or {"mode": "supplied", "provider": "isolated"}, options)
    else:
        observer = _in_memory(case, options)

    def finish_action() -> None:
        for invocation in case.invocations:
            observer.close_invocation(invocation)
        observer.force_flush()

    # First, since it may end observations that the others report or export.
    case.after_action.insert(0, finish_action)
    graph.attach_observer(observer)
