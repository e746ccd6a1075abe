"""An event loop whose timers fire in the same order however busy the machine is."""

import asyncio
import selectors
from typing import Any

# Far below the loop's resolution: timers of one length fire together, in the order they were set.
_TICK = 1e-12


class _Selector(selectors.DefaultSelector):
    waited = 0.0

    def select(self, timeout: float | None = None) -> Any:
        ready = super().select(timeout)
        if timeout and not ready:
            self.waited += timeout
        return ready


class SteadyLoop(asyncio.SelectorEventLoop):
    """Sleeps for real, but counts only the waits that it asked for, and no computing or stall.

    Every duration that the engine or the adapter reports still comes from the real clock.
    """

    def __init__(self) -> None:
        self._clock = _Selector()
        super().__init__(self._clock)

    def time(self) -> float:
        self._clock.waited += _TICK
        return self._clock.waited
