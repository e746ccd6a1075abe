"""An adapter on the Python kit, whose engine runs one node after the Python code in `ENGINE`."""

import os

from conform_kit import Case, Engine, body, serve, timed


async def engine(node, state):
    """Like many engines, it wraps any error."""
    try:
        exec(os.environ.get("ENGINE", ""), {"__name__": "engine", "state": state})
        return state | await node(state)
    except BaseException as error:
        raise RuntimeError("the node failed") from error


async def invoke(action, case):
    (node,) = case.plan["graphs"]["@root"]["nodes"]
    with timed(case):
        case.result["state"] = await engine(body(node["steps"], case), action["state"])


serve(
    lambda: {"engine": {"name": "small", "version": "1"}, "features": ["graph"]},
    lambda plan: Case(plan, Engine(__name__, {"invoke": invoke})),
)
