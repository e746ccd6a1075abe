"""Turns values and errors into the protocol's JSON, and a plan's errors into exceptions."""

import dataclasses
import math
import traceback
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from typing import Any

from .protocol import Json

_SCALARS = frozenset((type(None), bool, int, str))


def members(value: Any) -> Any:
    """What stands for an error, a mapping, a time or a dataclass. Any other has its `repr`."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, BaseException):
        return error_record(value)
    if isinstance(value, datetime):
        return value.isoformat()
    return vars(value) if dataclasses.is_dataclass(value) else repr(value)


def plain(value: Any, convert: Callable[[Any], Any] = members) -> Any:
    """The value as JSON data that shares nothing with it.

    `convert` gives what stands for any other object, as `default` does for `json.dumps`.
    """
    # Most values are dicts of scalars, so those are tested first and cost no call of their own.
    if isinstance(value, dict):
        return {
            str(key): item if type(item) in _SCALARS else plain(item, convert)
            for key, item in value.items()
        }
    if isinstance(value, (list, tuple, set, frozenset)):
        return [item if type(item) in _SCALARS else plain(item, convert) for item in value]
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    return plain(convert(value), convert)


def causes(error: BaseException) -> Iterator[BaseException]:
    """The error and its causes, outermost first."""
    seen: set[int] = set()
    link: BaseException | None = error
    while link is not None and id(link) not in seen:
        seen.add(id(link))
        yield link
        link = link.__cause__


def _labels(error: BaseException) -> Json:
    return {name: getattr(error, name) for name in ("category", "mock") if hasattr(error, name)}


def error_record(error: BaseException, fields: Callable[[BaseException], Json] = _labels) -> Json:
    """The error with its causes nested under `cause`. `fields` gives the rest of each link."""
    record: Json = {}
    for link in reversed(list(causes(error))):
        cause = {"cause": record} if record else {}
        record = fields(link) | {"type": type(link).__name__, "message": str(link)} | cause
    return record


def add_stacks(record: Json, error: BaseException) -> None:
    """Gives each link of the error's record the frames through which that link was raised."""
    for link in causes(error):
        if frames := traceback.StackSummary.extract(traceback.walk_tb(link.__traceback__)):
            record["stack"] = "".join(frames.format())
        record = record.get("cause", {})


def make_error(
    raised: Json, type_for: Callable[[str], type[Exception]] = lambda category: Exception
) -> Exception:
    """The error that a plan describes. `type_for` gives the engine's own type for a category."""
    kind = type_for(raised["category"]) if raised.get("category") else Exception
    if "type" in raised:
        kind = type(raised["type"], (kind,), {})
    # Not every constructor takes a message alone.
    error = kind.__new__(kind, raised["message"])
    vars(error).update({key: raised[key] for key in raised.keys() - {"message", "type", "cause"}})
    if "cause" in raised:
        error.__cause__ = make_error(raised["cause"], type_for)
    return error
