"""Runs a plan's actions in order, and gathers their results."""

import asyncio
import contextlib
import http.client
from collections.abc import Iterator
from urllib.parse import urlsplit

from .case import Case, Frame
from .loop import SteadyLoop, now_ms
from .plans import StepsAction
from .protocol import Json, Unsupported
from .records import add_stacks
from .steps import blame_adapter, run_steps


@contextlib.contextmanager
def outcome(case: Case, **facts: str) -> Iterator[None]:
    """Makes an error of the engine's the result of the action, together with those facts."""
    try:
        yield
    except Exception as error:
        blame_adapter(error, case)
        record = case.engine.plain(error)
        add_stacks(record, error)
        case.result.update(facts, outcome="errored", error=record)


@contextlib.contextmanager
def timed(case: Case) -> Iterator[None]:
    """As `outcome`, and records how long the call took."""
    start = now_ms()
    with outcome(case):
        yield
    case.result["elapsed_ms"] = now_ms() - start


async def _steps(action: StepsAction, case: Case) -> None:
    frame = Frame(case, variables=case.variables)
    with timed(case):
        await run_steps(action["steps"], frame)
        case.result["state"] = case.engine.plain(frame.update)


def _announce_next_action(case: Case) -> None:
    url = urlsplit(case.url("next-action"))
    with contextlib.closing(http.client.HTTPConnection(url.netloc)) as connection:
        connection.request("POST", url.path)
        if (status := connection.getresponse().status) >= 300:
            raise ConnectionError(f"POST {url.geturl()} was answered with status {status}")


async def _run_actions(case: Case) -> None:
    actions: Json = {"steps": _steps, **case.engine.actions}
    async with case.cleanup:
        case.engine.set_up(case)
        for action in case.plan["actions"]:
            if action["do"] not in actions:
                raise Unsupported(f"action {action['do']}", "the adapter has no such action")
            if case.results and "loopback" in case.plan:
                _announce_next_action(case)
            case.results.append({"outcome": "completed"})
            await actions[action["do"]](action, case)
            if case.fault:
                raise case.fault
            for finish in case.after_action:
                finish()
            if action["do"] == "invoke" and "raised_at" not in case.result:
                case.run += 1


def run_plan(case: Case) -> Json:
    """Runs the plan on an event loop of its own, so that no task outlives it."""
    asyncio.run(_run_actions(case), loop_factory=SteadyLoop)
    return {"results": case.results, "spans_ended": case.spans_ended}
