"""Evaluates the plan's expressions."""

import json
import operator
from collections.abc import Callable
from typing import Any

from .case import Case, Frame
from .protocol import Unsupported
from .records import causes


def _get(frame: Frame[Any], container: Any, *keys: Any) -> Any:
    for key in keys:
        if not isinstance(container, dict | list):
            container = frame.case.engine.plain(container)
        if isinstance(container, dict):
            container = container.get(key)
        elif isinstance(container, list) and isinstance(key, int):
            container = container[key] if -len(container) <= key < len(container) else None
        else:
            return None
    return container


def _equal(left: Any, right: Any) -> bool:
    """Equality as in JSON, where true is not 1."""
    if left != right:
        return False
    if isinstance(left, dict):
        return all(_equal(left[key], right[key]) for key in left)
    if isinstance(left, list):
        return all(map(_equal, left, right))
    return isinstance(left, bool) == isinstance(right, bool)


def _text(frame: Frame[Any], *parts: Any) -> str:
    plain = frame.case.engine.plain
    return "".join(
        part
        if isinstance(part, str)
        else json.dumps(plain(part), separators=(",", ":"), ensure_ascii=False)
        for part in parts
    )


def _fail(message: str) -> None:
    raise RuntimeError(message)


def _probes(frame: Frame[Any], name: str) -> list[Any]:
    return [each["value"] for each in frame.case.result.get("probes", []) if each["name"] == name]


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "==": _equal,
    "<": operator.lt,
    "in": lambda value, items: any(_equal(value, item) for item in items),
    "+": operator.add,
    "*": operator.mul,
    "//": operator.floordiv,
    "len": len,
    "fail": _fail,
}

_FRAME_READERS: dict[str, Callable[..., Any]] = {
    "state": lambda frame: dict(frame.state or {}),
    "update": lambda frame: dict(frame.update),
    "var": lambda frame, name: frame.variables.get(name),
    "get": _get,
    "text": _text,
    "probes": _probes,
    "run": lambda frame: frame.case.run,
    "calls": lambda frame: frame.calls,
}


def evaluate(expression: Any, frame: Frame[Any]) -> Any:
    if isinstance(expression, dict):
        return {key: evaluate(member, frame) for key, member in expression.items()}
    if not isinstance(expression, list):
        return expression
    name, *operands = expression
    if name == "quote":
        return frame.case.engine.plain(operands[0])
    if name == "if":
        return evaluate(operands[1 if evaluate(operands[0], frame) else 2], frame)
    values = [evaluate(operand, frame) for operand in operands]
    if name in _FUNCTIONS:
        return _FUNCTIONS[name](*values)
    if reader := frame.case.engine.operators.get(name) or _FRAME_READERS.get(name):
        return reader(frame, *values)
    frame.case.fault = Unsupported(f"operator {name}", "the adapter has no such operator")
    raise frame.case.fault


def of_state(expression: Any, case: Case) -> Callable[[Any], Any]:
    """The expression as a function of the state, for the engine to call."""
    return lambda state: evaluate(expression, Frame(case, state))


def with_error[C: Case](frame: Frame[C], error: BaseException) -> Frame[C]:
    """Binds the variables that describe an error at hand."""
    categories = [getattr(link, "category", None) for link in causes(error)]
    frame.variables["error"] = frame.case.engine.plain(error)
    frame.variables["categories"] = list(filter(None, categories))
    return frame
