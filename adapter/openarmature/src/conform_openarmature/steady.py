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
# Between two readings, so that nothing takes no time at all.
_READING_SECONDS = 1e-6

_real_clock = time.perf_counter
_readings = itertools.count()
# How long this task has waited for a reply in its current call. None outside a call.
_reply_wait: ContextVar[float | None] = ContextVar("reply_wait", default=None)


def _clock() -> float:
    if (wait := _reply_wait.get()) is None:
        return _real_clock()
    return asyncio.get_running_loop().time() + wait + next(_readings) * _READING_SECONDS


@contextlib.contextmanager
def steady_latency() -> Iterator[None]:
    """Makes a provider or tool call's latency its sleeps, and a millisecond if it got a reply.

    The engine starts a node's span when its event is delivered, and dates a call's span back by its
    latency. Any computing or stall before that delivery would start the call before its node.
    """
    time.perf_counter = _clock  # It stays, for other tasks' calls. Elsewhere it is the real one.
    token = _reply_wait.set(0)
    try:
        yield
    finally:
        _reply_wait.reset(token)


def note_reply() -> None:
    if _reply_wait.get() is not None:
        _reply_wait.set(_REPLY_SECONDS)


def use_no_threads() -> None:
    """Makes the running loop do at once what the engine's stores hand to a thread."""
    loop = asyncio.get_running_loop()

    def run(executor: object, work: Callable[..., Any], *arguments: Any) -> asyncio.Future[Any]:
        done = loop.create_future()
        done.set_result(work(*arguments))
        return done

    vars(loop)["run_in_executor"] = run
