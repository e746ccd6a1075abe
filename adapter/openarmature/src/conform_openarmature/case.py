"""What the steps of one plan share on this engine."""

from dataclasses import dataclass, field
from typing import Any

import conform_kit


class Crash(BaseException):
    """Abandons an invocation as the death of its process would, past every handler."""


@dataclass
class Case(conform_kit.Case):
    # Its parts are passed on to the engine as keyword arguments.
    plan: Any
    langfuse_sdk: bool = True
    # The outermost graph of the current `invoke` action.
    graph: Any = None
    # The `Checkpoints` of a plan that has a checkpointer.
    checkpoints: Any = None
    # The ids of the invocations that began in the current action.
    invocations: list[str] = field(default_factory=list)


Frame = conform_kit.Frame[Case]
