"""What every module shares: JSON objects, and the errors that the engine must not catch."""

from collections.abc import Mapping
from typing import Any

type Json = dict[str, Any]


class Unsupported(BaseException):
    """The plan needs what the engine lacks. Not an `Exception`, which the engine would wrap."""

    def __init__(self, feature: str, reason: str) -> None:
        super().__init__(reason)
        self.feature = feature
        self.reason = reason


class AdapterFault(BaseException):
    """A mistake of the adapter's own, which must never pass for an error of the engine's."""


def pick(source: Mapping[str, Any], *keys: str) -> Json:
    """Those of the keys that are present, so that the engine's defaults apply to the others."""
    return {key: source[key] for key in keys if key in source}
