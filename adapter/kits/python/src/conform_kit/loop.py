"""An event loop whose timers fire in the same order however busy the machine is."""

import asyncio
import contextlib
import selectors
from collections.abc import Iterator
from time import perf_counter
from typing import Any, cast

# Far below the loop's resolution: timers of one length fire together, in the order they were set.
_TICK = 1e-12


class _Selector(selectors.DefaultSelector):
    waited = 0.0
    skipped = 0.0
    skipping = False

    def select(self, timeout: float | None = None) -> Any:
        ready = super().select(0 if timeout and self.skipping else timeout)
        if timeout and not ready:
            self.waited += timeout
            self.skipped += timeout if self.skipping else 0
        return ready


class SteadyLoop(asyncio.SelectorEventLoop):
    """Sleeps for real, but counts only the waits that it asked for, and no computing or stall."""

    def __init__(self) -> None:
        self.clock = _Selector()
        super().__init__(self.clock)

    def time(self) -> float:
        self.clock.waited += _TICK
        return self.clock.waited


def _clock() -> _Selector:
    return cast(SteadyLoop, asyncio.get_running_loop()).clock


def now_ms() -> float:
    """The real time, as it would be had no sleep been skipped."""
    return (perf_counter() + _clock().skipped) * 1000


@contextlib.contextmanager
def skipping_sleeps(skip: bool) -> Iterator[None]:
    """If `skip`, goes straight to the next timer whenever there is nothing else to do."""
    _clock().skipping = skip
    try:
        yield
    finally:
        _clock().skipping = False
