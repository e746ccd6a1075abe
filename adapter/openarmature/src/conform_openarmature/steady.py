"""Takes the machine's load out of the order of the engine's tasks, and of its spans' starts."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Iterator
from contextvars import ContextVar
from typing import Any

# The `timing` rules let a child start 2 ms before its parent. Langfuse's rounding may take half.
_ALLOWED_LEAD_SECONDS = 0.001
_EARLY_CALL_SECONDS = 0.003

_is_early = ContextVar("is_early", default=False)


def pacer() -> Callable[[object], Awaitable[None]]:
    """An observer that holds each call's event back for as long as the call took.

    The observers after it date a call back from its delivery by its latency. It then starts after
    each span that was open by then, however late those were opened.
    """
    attached = time.perf_counter()

    async def observe(event: object) -> None:
        latency = (getattr(event, "latency_ms", None) or 0) / 1000
        # No true latency is longer than the case so far.
        wait = min(latency, time.perf_counter() - attached) - _ALLOWED_LEAD_SECONDS
        if wait > 0:
            time.sleep(wait)

    return observe


@contextlib.contextmanager
def early_calls() -> Iterator[None]:
    """For the calls of a middleware's first phase, whose own events may open their parents.

    Such a parent starts late by the call's latency. A real call takes long enough for the `timing`
    rules to show that on every run, and so do these.
    """
    token = _is_early.set(True)
    try:
        yield
    finally:
        _is_early.reset(token)


def take_time(least_seconds: float = 0) -> None:
    """Each call runs this once. It lets no other task run."""
    if seconds := _EARLY_CALL_SECONDS if _is_early.get() else least_seconds:
        time.sleep(seconds)


def use_no_threads() -> None:
    """Makes the running loop do at once what the engine's stores hand to a thread."""
    loop = asyncio.get_running_loop()

    def run(executor: object, work: Callable[..., Any], *arguments: Any) -> asyncio.Future[Any]:
        done = loop.create_future()
        done.set_result(work(*arguments))
        return done

    vars(loop)["run_in_executor"] = run
