"""Takes the machine's load out of what the engine measures, and out of the order of its tasks."""

import asyncio
import contextlib
import itertools
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

# The least that Langfuse can record, and less than the `timing` rules allow a child to lead by.
_REPLY_SECONDS = 0.001
# More than they allow, as a real call's latency is.
_EARLY_CALL_SECONDS = 0.003
# Between two readings, so that nothing takes no time at all.
_READING_SECONDS = 1e-6

_real_clock = time.perf_counter
_readings = itertools.count()
# How long this task has waited for a reply in its current call. None outside a call.
_reply_wait: ContextVar[float | None] = ContextVar("reply_wait", default=None)
_is_early = ContextVar("is_early", default=False)


def _clock() -> float:
    if (wait := _reply_wait.get()) is None:
        return _real_clock()
    return asyncio.get_running_loop().time() + wait + next(_readings) * _READING_SECONDS


@contextlib.contextmanager
def _setting[T](variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def steady_latency() -> contextlib.AbstractContextManager[None]:
    """Makes a provider or tool call's latency its sleeps, and a fixed time for its reply.

    The engine starts a node's span when its event is delivered, and dates a call's span back by its
    latency. Any computing or stall before that delivery would start the call before its node.
    """
    time.perf_counter = _clock  # It stays, for other tasks' calls. Elsewhere it is the real one.
    return _setting(_reply_wait, 0)


def early_calls() -> contextlib.AbstractContextManager[None]:
    """For the calls of a middleware's first phase, whose own events may open their parents.

    Such a parent starts late by the call's latency, and by any stall in the observer. These calls
    take long enough for the `timing` rules to show that without a stall, and so on every run.
    """
    return _setting(_is_early, True)


def note_reply() -> None:
    if _reply_wait.get() is not None:
        _reply_wait.set(_EARLY_CALL_SECONDS if _is_early.get() else _REPLY_SECONDS)


async def hold_back_early_calls(event: object) -> None:
    """Comes before the observers that date a call back, to keep it inside a parent that is open."""
    if (getattr(event, "latency_ms", None) or 0) >= _EARLY_CALL_SECONDS * 1000:
        time.sleep(_EARLY_CALL_SECONDS - _REPLY_SECONDS)


def use_no_threads() -> None:
    """Makes the running loop do at once what the engine's stores hand to a thread."""
    loop = asyncio.get_running_loop()

    def run(executor: object, work: Callable[..., Any], *arguments: Any) -> asyncio.Future[Any]:
        done = loop.create_future()
        done.set_result(work(*arguments))
        return done

    vars(loop)["run_in_executor"] = run
