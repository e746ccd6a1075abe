"""Evaluates the plan's expressions."""

import json
import operator
from collections.abc import Callable
from typing import Any

from openarmature.observability import current_attempt_index, current_fan_out_index

from .case import Case, Frame
from .protocol import Unsupported
from .records import causes, plain


def _get(container: Any, *keys: Any) -> Any:
    for key in keys:
        if not isinstance(container, dict | list):
            container = plain(container)
        if isinstance(container, dict):
            container = container.get(key)
        elif isinstance(container, list) and isinstance(key, int):
            container = container[key] if -len(container) <= key < len(container) else None
        else:
            return None
    return container


def _equal(left: Any, right: Any) -> bool:
    """Equality as in JSON, where true is not 1."""
    return bool(left == right) and isinstance(left, bool) == isinstance(right, bool)


def _text(*parts: Any) -> str:
    return "".join(
        part if isinstance(part, str) else json.dumps(plain(part), separators=(",", ":"))
        for part in parts
    )


def _fail(message: str) -> None:
    raise RuntimeError(message)


def _probes(frame: Frame, name: str) -> list[Any]:
    return [each["value"] for each in frame.case.result.get("probes", []) if each["name"] == name]


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "attempt": current_attempt_index,
    "fan_out_index": current_fan_out_index,
    "get": _get,
    "==": _equal,
    "<": operator.lt,
    "in": lambda value, items: any(_equal(value, item) for item in items),
    "+": operator.add,
    "*": operator.mul,
    "//": operator.floordiv,
    "len": len,
    "text": _text,
    "fail": _fail,
}

_FRAME_READERS: dict[str, Callable[..., Any]] = {
    "state": lambda frame: dict(frame.state or {}),
    "update": lambda frame: dict(frame.update),
    "var": lambda frame, name: frame.variables.get(name),
    "probes": _probes,
    "run": lambda frame: frame.case.run,
    "calls": lambda frame: frame.calls,
}


def evaluate(expression: Any, frame: Frame) -> Any:
    if isinstance(expression, dict):
        return {key: evaluate(member, frame) for key, member in expression.items()}
    if not isinstance(expression, list):
        return expression
    name, *operands = expression
    if name == "quote":
        return plain(operands[0])
    if name == "if":
        return evaluate(operands[1 if evaluate(operands[0], frame) else 2], frame)
    values = [evaluate(operand, frame) for operand in operands]
    if name in _FUNCTIONS:
        return _FUNCTIONS[name](*values)
    if name in _FRAME_READERS:
        return _FRAME_READERS[name](frame, *values)
    raise Unsupported(f"operator {name}", "this adapter is older than the harness")


def of_state(expression: Any, case: Case) -> Callable[[Any], Any]:
    """The expression as a function of the state, for the engine to call."""
    return lambda state: evaluate(expression, Frame(case, state))


def with_error(frame: Frame, error: BaseException) -> Frame:
    """Binds the variables that describe an error at hand."""
    categories = [getattr(link, "category", None) for link in causes(error)]
    frame.variables |= {"error": plain(error), "categories": list(filter(None, categories))}
    return frame
