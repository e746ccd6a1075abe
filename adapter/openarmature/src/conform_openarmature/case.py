"""What the steps of one plan share, and what those of one step list do."""

from collections.abc import Callable
from contextlib import AsyncExitStack, ExitStack
from dataclasses import dataclass, field
from typing import Any

from .protocol import Json
from .records import plain


@dataclass
class Case:
    """One run of a plan. Nothing in it outlives the reply."""

    plan: Json
    langfuse_sdk: bool
    # Unwound before the reply is sent.
    cleanup: AsyncExitStack
    # One for each action that has begun.
    results: list[Json] = field(default_factory=list)
    # Called after each action, to flush exporters and complete its result.
    after_action: list[Callable[[], object]] = field(default_factory=list)
    spans_ended: dict[str, int] = field(default_factory=dict)
    # The variables of `steps` actions.
    variables: Json = field(default_factory=dict)
    # The outermost graph of the current `invoke` action, and how many calls came before it.
    graph: Any = None
    run: int = 0
    # The `Checkpoints` of a plan that has a checkpointer.
    checkpoints: Any = None
    # The ids of the invocations that began in the current action.
    invocations: list[str] = field(default_factory=list)
    _made: dict[object, Any] = field(default_factory=dict)

    @property
    def result(self) -> Json:
        """The result of the current action."""
        return self.results[-1]

    def once[T](self, key: object, make: Callable[[], T]) -> T:
        """What `make` returned the first time that this key was asked for."""
        if key not in self._made:
            self._made[key] = make()
        made: T = self._made[key]
        return made

    def once_per_action[T](self, key: object, make: Callable[[], T]) -> T:
        return self.once((len(self.results), key), make)

    def record(self, kind: str, entry: object) -> None:
        """Appends to one of the current result's lists."""
        self.result.setdefault(kind, []).append(entry)

    def probe(self, name: str, value: object) -> None:
        self.record("probes", {"name": name, "value": plain(value)})

    def url(self, path: str) -> str:
        return f"{self.plan['loopback']}/{path}"


@dataclass
class Frame:
    """One run of a node body, middleware or callback."""

    case: Case
    state: Any = None
    variables: Json = field(default_factory=dict)
    update: Json = field(default_factory=dict)
    # How many times this body or middleware was entered before.
    calls: int = 0
    # Contexts that a step entered for the rest of its list.
    contexts: ExitStack = field(default_factory=ExitStack)
