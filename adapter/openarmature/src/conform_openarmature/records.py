"""Turns the engine's states, errors, events and records into the protocol's JSON."""

from typing import Any

from openarmature.graph import State, default_classifier
from pydantic import BaseModel

from conform_kit import Json, records

# The protocol's name for the node that an error is about. The spec names no such field.
_ERROR_FIELDS = {"source_node": "node_name", "producing_node": "node_name"}


def plain(value: Any) -> Any:
    """The value as JSON data, in which each of the engine's records names its type."""
    return records.plain(value, _tagged)


def _tagged(value: Any) -> Any:
    if isinstance(value, State):
        return vars(value)
    if isinstance(value, BaseModel):
        return _untagged(value) | {"$record": type(value).__name__}
    return _untagged(value)


def _untagged(value: Any) -> Any:
    if isinstance(value, State):
        return plain(vars(value))
    if isinstance(value, BaseModel):
        # Before 0.17.0 a config keeps its undeclared fields beside the others.
        return vars(value) | ({"extras": plain(value.model_extra)} if value.model_extra else {})
    if isinstance(value, Exception):
        transient = default_classifier(value, None)
        return records.error_record(value, _error_fields) | {"transient": transient}
    if isinstance(value, BaseException):
        return records.error_record(value, _error_fields)
    return records.members(value)


def _error_fields(error: BaseException) -> Json:
    fields = {
        _ERROR_FIELDS.get(name, name): plain(value)
        for name, value in vars(error).items()
        if not name.startswith("_")
    }
    for name in ("category", "fan_out_category"):  # These belong to the class.
        if hasattr(error, name):
            fields[name] = getattr(error, name)
    return fields


def event_record(event: object, omit: str = "") -> Json:
    fields = {name: value for name, value in vars(event).items() if name != omit}
    return {"type": type(event).__name__, **records.plain(fields, _untagged)}


def _error_type(category: str) -> type[Exception]:
    from openarmature.llm import LlmProviderError

    own = (each for each in LlmProviderError.__subclasses__() if each.category == category)
    return next(own, Exception)


def make_error(raised: Json) -> Exception:
    """The error that a plan describes: the engine's own type if it has one for the category."""
    return records.make_error(raised, _error_type)
