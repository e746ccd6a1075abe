"""Turns the engine's states, errors, events and records into the protocol's JSON."""

import dataclasses
import itertools
import math
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from openarmature.graph import State, default_classifier
from pydantic import BaseModel

from .protocol import Json

# The protocol's name for the node that an error is about. The spec names no such field.
_ERROR_FIELDS = {"source_node": "node_name", "producing_node": "node_name"}


def plain(value: Any, tagged: bool = True) -> Any:
    """The value as JSON data that shares nothing with it. `tagged` records name their type."""
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, (list, tuple, set, frozenset)):
        return [plain(item, tagged) for item in value]
    if isinstance(value, (dict, Mapping)):
        return {str(key): plain(item, tagged) for key, item in value.items()}
    if isinstance(value, State):
        return plain(vars(value))
    if isinstance(value, BaseModel):
        return _model_record(value, tagged)
    if isinstance(value, BaseException):
        return error_record(value)
    if isinstance(value, datetime):
        return value.isoformat()
    if dataclasses.is_dataclass(value):
        return plain(vars(value), tagged)
    return repr(value)


def _model_record(model: BaseModel, tagged: bool) -> Json:
    record: Json = plain(vars(model), tagged)
    if tagged:
        record["$record"] = type(model).__name__
    if model.model_extra:  # Before 0.17.0 a config keeps its undeclared fields beside the others.
        record["extras"] = plain(model.model_extra)
    return record


def causes(error: BaseException) -> Iterator[BaseException]:
    """The error and its causes, outermost first."""
    seen: set[int] = set()
    link: BaseException | None = error
    while link is not None and id(link) not in seen:
        seen.add(id(link))
        yield link
        link = link.__cause__


def error_record(error: BaseException) -> Json:
    """The error with its public fields, and its causes nested under `cause`."""
    links = [_link_record(link) for link in causes(error)]
    for outer, inner in itertools.pairwise(links):
        outer["cause"] = inner
    if isinstance(error, Exception):
        links[0]["transient"] = default_classifier(error, None)
    return links[0]


def _link_record(error: BaseException) -> Json:
    record = {
        _ERROR_FIELDS.get(name, name): plain(value)
        for name, value in vars(error).items()
        if not name.startswith("_")
    }
    for name in ("category", "fan_out_category"):  # These belong to the class.
        if hasattr(error, name):
            record[name] = getattr(error, name)
    return record | {"type": type(error).__name__, "message": str(error)}


def event_record(event: object, omit: str = "") -> Json:
    fields = {name: value for name, value in vars(event).items() if name != omit}
    return {"type": type(event).__name__, **plain(fields, tagged=False)}
