"""What an adapter tells the kit of its engine, and what the steps of one plan share."""

from collections.abc import Awaitable, Callable, Hashable, Mapping
from contextlib import AsyncExitStack, ExitStack
from dataclasses import dataclass, field
from typing import Any

from . import records
from .plans import Plan
from .protocol import Json


@dataclass(frozen=True)
class Engine:
    """What an adapter adds to the kit's own actions, steps and operators, by their names."""

    # The adapter's package or module. A programming mistake that arises there is the adapter's.
    package: str
    # Each takes the action and the case, and fills in `case.result`.
    actions: Mapping[str, Callable[[Any, Any], Awaitable[None]]]
    # Each takes the step and its frame, and gives the step's value. It may be a coroutine function.
    steps: Mapping[str, Callable[[Any, Any], Any]] = field(default_factory=dict)
    # Each takes the frame and the values of its operands.
    operators: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    # Called with the case before its first action.
    set_up: Callable[[Any], object] = lambda case: None
    # Turns a state, an error or any other value of the engine's into JSON data.
    plain: Callable[[Any], Any] = records.plain
    # Makes the error that a `raise` step describes.
    make_error: Callable[[Json], Exception] = records.make_error
    # Tells apart the fan-out instances in which a body runs, given its state.
    instance: Callable[[Any], Hashable] = lambda state: None


@dataclass
class Case:
    """One run of a plan. Nothing in it outlives the reply."""

    plan: Plan
    engine: Engine
    # Unwound before the reply is sent.
    cleanup: AsyncExitStack = field(default_factory=AsyncExitStack)
    # One for each action that has begun.
    results: list[Json] = field(default_factory=list)
    # Called after each action, to flush exporters and complete its result.
    after_action: list[Callable[[], object]] = field(default_factory=list)
    spans_ended: dict[str, int] = field(default_factory=dict)
    # The variables of `steps` actions.
    variables: Json = field(default_factory=dict)
    # How many times the plan called the engine's invoke before the current call.
    run: int = 0
    # Why the case cannot be judged. It is kept here since an engine may swallow any error.
    fault: BaseException | None = None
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
        self.record("probes", {"name": name, "value": self.engine.plain(value)})

    def url(self, path: str) -> str:
        """The address of a mock provider or a telemetry receiver."""
        return f"{self.plan['loopback']}/{path}"


@dataclass
class Frame[C: Case]:
    """One run of a node body, middleware or callback."""

    case: C
    state: Any = None
    variables: Json = field(default_factory=dict)
    update: Json = field(default_factory=dict)
    # How many times this body or middleware was entered before.
    calls: int = 0
    # Contexts that a step entered for the rest of its list.
    contexts: ExitStack = field(default_factory=ExitStack)
