"""Runs step lists, and holds the steps that need nothing but the graph engine."""

import asyncio
import importlib
import inspect
import logging
import traceback
from collections import Counter
from collections.abc import Awaitable, Callable, MutableMapping
from pathlib import Path
from typing import Any

from openarmature import observability
from openarmature.observability.correlation import current_fan_out_index_chain

from .case import Case, Frame
from .expressions import evaluate
from .loop import now_ms
from .observers import read_observer
from .protocol import AdapterFault, Json, Unsupported
from .records import plain

# Steps whose module is imported when one first runs. A step's function has the step's name.
_MODULES = {
    "llm": ("complete", "ready", "tool"),
    "retrieval": ("embed", "rerank"),
    "otel": ("global_span",),
    "prompts": (
        "fetch_prompt",
        "render_prompt",
        "get_prompt",
        "group_prompts",
        "use_prompt",
        "advance_clock",
    ),
}


def make_error(raised: Json) -> Exception:
    """The error that a plan describes: the engine's own type if it has one for the category."""
    kind: type[Exception] = Exception
    if category := raised.get("category"):
        from openarmature.llm import LlmProviderError

        own = (each for each in LlmProviderError.__subclasses__() if each.category == category)
        kind = next(own, Exception)
    if "type" in raised:
        kind = type(raised["type"], (kind,), {})
    # Not every constructor takes a message alone.
    error = kind.__new__(kind, raised["message"])
    vars(error).update({key: raised[key] for key in raised.keys() - {"message", "type", "cause"}})
    if "cause" in raised:
        error.__cause__ = make_error(raised["cause"])
    return error


def _raise(step: Json, frame: Frame) -> None:
    raise make_error(step["error"])


async def timed_drain(drain: Awaitable[object]) -> Json:
    """The engine's drain summary, and how long the drain took."""
    start = now_ms()
    summary: Json = plain(await drain)
    return summary | {"elapsed_ms": now_ms() - start}


def seconds(milliseconds: float | None) -> float | None:
    return None if milliseconds is None else milliseconds / 1000


async def _drain_events(step: Json, frame: Frame) -> Json:
    timeout = {"timeout": seconds(step["timeout_ms"])} if "timeout_ms" in step else {}
    invocation = observability.current_invocation_id()
    return await timed_drain(frame.case.graph.drain_events_for(invocation, **timeout))


def _get_metadata(step: Json, frame: Frame) -> Any:
    metadata = observability.get_invocation_metadata()
    frame.case.probe("metadata_immutable", not isinstance(metadata, MutableMapping))
    return plain(metadata)


_STEPS: dict[str, Callable[[Json, Frame], Any]] = {
    "update": lambda step, frame: frame.update.update(evaluate(step["fields"], frame)),
    "raise": _raise,
    "sleep": lambda step, frame: asyncio.sleep(step["ms"] / 1000),
    "yield": lambda step, frame: asyncio.sleep(0),
    "probe": lambda step, frame: frame.case.probe(step["name"], evaluate(step.get("value"), frame)),
    "await_delivery": lambda step, frame: _drain_events({"timeout_ms": None}, frame),
    "drain_events": _drain_events,
    "read_observer": read_observer,
    "set_metadata": lambda step, frame: observability.set_invocation_metadata(
        **evaluate(step["entries"], frame)
    ),
    "get_metadata": _get_metadata,
    "log": lambda step, frame: logging.getLogger("application").log(
        logging.getLevelNamesMapping()[step["level"]], step["message"]
    ),
}


def _find_step(name: str) -> Any:
    if name in _STEPS:
        return _STEPS[name]
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f".{module}", __package__), name)
    raise Unsupported(f"step {name}", "this adapter is older than the harness")


def blame_adapter(error: Exception) -> None:
    """Raises `AdapterFault` if the error is a programming mistake that arose in this package."""
    if type(error) in (AttributeError, ImportError, IndexError, KeyError, NameError, TypeError):
        *_, (origin, _line) = traceback.walk_tb(error.__traceback__)
        if Path(origin.f_code.co_filename).parent == Path(__file__).parent:
            raise AdapterFault from error


async def run_steps(steps: list[Json], frame: Frame) -> bool:
    """Runs the steps, and says whether a `return` ended them."""
    with frame.contexts:
        try:
            for step in steps:
                if not evaluate(step.get("when", True), frame):
                    continue
                if step["do"] == "return":
                    return True
                value = _find_step(step["do"])(step, frame)
                if inspect.iscoroutine(value):
                    value = await value
                if "as" in step:
                    frame.variables[step["as"]] = value
        except Exception as error:
            blame_adapter(error)
            raise
    return False


def enter(owner: object, case: Case, state: Any) -> Frame:
    """A frame for one more call of a body or middleware, counted by action and instance."""
    calls: Counter[object] = case.once_per_action("calls", Counter)
    key = (owner, tuple(index for index in current_fan_out_index_chain() if index is not None))
    calls[key] += 1
    return Frame(case, state, calls=calls[key] - 1)


def body(steps: list[Json], case: Case) -> Callable[[Any], Awaitable[Json]]:
    """The steps as a function from a state to an update."""

    async def run(state: Any) -> Json:
        frame = enter(run, case, state)
        await run_steps(steps, frame)
        return frame.update

    return run
