"""The steps that need the engine."""

import importlib
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

from openarmature import observability

from conform_kit import Json, evaluate
from conform_kit.loop import now_ms

from .case import Frame
from .observers import read_observer
from .records import plain

# Steps whose module is imported when one first runs. A step's function has the step's name.
_MODULES = {
    ".llm": ("complete", "ready", "tool"),
    ".retrieval": ("embed", "rerank", "retrieval_ready"),
    ".checkpoints": ("list_checkpoints", "delete_checkpoint"),
    "conform_kit.otlp": ("global_span",),
    ".prompts": (
        "fetch_prompt",
        "render_prompt",
        "get_prompt",
        "group_prompts",
        "use_prompt",
        "advance_clock",
    ),
}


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


def _imported(module: str, name: str) -> Callable[[Json, Frame], Any]:
    return lambda *given: getattr(importlib.import_module(module, __package__), name)(*given)


STEPS: dict[str, Callable[[Json, Frame], Any]] = {
    **{name: _imported(module, name) for module, names in _MODULES.items() for name in names},
    "await_delivery": lambda step, frame: _drain_events({"timeout_ms": None}, frame),
    "drain_events": _drain_events,
    "read_observer": read_observer,
    "set_metadata": lambda step, frame: observability.set_invocation_metadata(
        **evaluate(step["entries"], frame)
    ),
    "get_metadata": _get_metadata,
}
