"""Makes the engine's state class from a graph's fields."""

import functools
import json
from types import GenericAlias
from typing import Annotated, Any
from weakref import WeakValueDictionary

from openarmature import graph as engine
from pydantic import create_model

from conform_kit import Json, Unsupported

_SCALARS = {"string": str, "int": int, "float": float, "bool": bool, "any": Any}
_classes = WeakValueDictionary[str, type[engine.State]]()


def _type(planned: str | Json) -> Any:
    if isinstance(planned, str):
        return _SCALARS[planned]
    if "list" in planned:
        return GenericAlias(list, _type(planned["list"]))
    return GenericAlias(dict, (str, _type(planned["dict"])))


def _reducer(planned: Json) -> engine.Reducer:
    reducer = getattr(engine, planned["name"], None)
    if not isinstance(reducer, engine.Reducer):
        raise Unsupported("graph.parameterized_reducers", f"there is no {planned['name']} reducer")
    return reducer


def _field(planned: Json) -> tuple[Any, Any]:
    annotation = _type(planned["type"])
    if reducers := [_reducer(each) for each in planned.get("reducers", [])]:
        annotation = Annotated[annotation, *reducers]
    return annotation, planned.get("default", ...)


def _subclass(base: type[engine.State], schema_version: str, members: Json) -> type[engine.State]:
    made = create_model("PlannedState", __base__=base, __module__=__name__, **members)
    made.schema_version = schema_version
    made.__qualname__ = f"PlannedState{id(made)}"
    _classes[made.__qualname__] = made
    return made


def __getattr__(name: str) -> type[engine.State]:
    """Lets pickle, which the SQLite store uses, find each state class in this module."""
    if name not in _classes:
        raise AttributeError(name)
    return _classes[name]


@functools.lru_cache(maxsize=256)  # Making a class takes longer than running most cases.
def _state_class(fields: str, schema_version: str) -> type[engine.State]:
    members: Json = {name: _field(planned) for name, planned in json.loads(fields).items()}
    return _subclass(engine.State, schema_version, members)


def state_class(graph: Json) -> type[engine.State]:
    return _state_class(json.dumps(graph["fields"]), graph.get("schema_version", ""))


def initial_state(kind: type[engine.State], action: Json) -> engine.State:
    """The state to pass to an `invoke` action's call."""
    if "state_schema_version" in action:
        kind = _subclass(kind, action["state_schema_version"], {})
    # The engine ignores the state of a call that resumes, which may therefore be incomplete.
    return (
        kind.model_construct(**action["state"]) if "resume" in action else kind(**action["state"])
    )
