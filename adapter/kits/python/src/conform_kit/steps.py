"""Runs step lists, and holds the steps that need no engine."""

import asyncio
import inspect
import logging
import traceback
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from .case import Case, Frame
from .expressions import evaluate
from .protocol import AdapterFault, Json, Unsupported

_MISTAKES = (AttributeError, ImportError, IndexError, KeyError, NameError, TypeError)


def _raise(step: Json, frame: Frame[Any]) -> None:
    raise frame.case.engine.make_error(step["error"])


_STEPS: dict[str, Callable[[Json, Frame[Any]], Any]] = {
    "update": lambda step, frame: frame.update.update(evaluate(step["fields"], frame)),
    "raise": _raise,
    "sleep": lambda step, frame: asyncio.sleep(step["ms"] / 1000),
    "yield": lambda step, frame: asyncio.sleep(0),
    "probe": lambda step, frame: frame.case.probe(step["name"], evaluate(step.get("value"), frame)),
    "log": lambda step, frame: logging.getLogger("application").log(
        logging.getLevelNamesMapping()[step["level"]], step["message"]
    ),
}


def blame_adapter(error: Exception, case: Case) -> None:
    """Raises `AdapterFault` if the error is a programming mistake of the adapter's or the kit's."""
    if type(error) in _MISTAKES:
        *_, (origin, _line) = traceback.walk_tb(error.__traceback__)
        module = f"{origin.f_globals.get('__name__')}."
        if module.startswith((f"{case.engine.package}.", f"{__package__}.")):
            case.fault = AdapterFault("the adapter made this mistake while the engine ran it")
            raise case.fault from error


async def run_steps(steps: Sequence[Any], frame: Frame[Any]) -> bool:
    """Runs the steps, and says whether a `return` ended them."""
    with frame.contexts:
        try:
            for step in steps:
                if "when" in step and not evaluate(step["when"], frame):
                    continue
                if (name := step["do"]) == "return":
                    return True
                if not (run := frame.case.engine.steps.get(name) or _STEPS.get(name)):
                    raise Unsupported(f"step {name}", "the adapter has no such step")
                value = run(step, frame)
                if inspect.iscoroutine(value):
                    value = await value
                if "as" in step:
                    frame.variables[step["as"]] = value
        except Exception as error:
            blame_adapter(error, frame.case)
            raise
        except Unsupported as missing:
            frame.case.fault = missing
            raise
    return False


def enter[C: Case](owner: object, case: C, state: Any) -> Frame[C]:
    """A frame for one more call of a body or middleware, counted by action and instance."""
    calls: Counter[object] = case.once_per_action("calls", Counter)
    key = (owner, case.engine.instance(state))
    calls[key] += 1
    return Frame(case, state, calls=calls[key] - 1)


def body(steps: Sequence[Any], case: Case) -> Callable[[Any], Awaitable[Json]]:
    """The steps as a function from a state to an update."""

    async def run(state: Any) -> Json:
        frame = enter(run, case, state)
        await run_steps(steps, frame)
        return frame.update

    return run
