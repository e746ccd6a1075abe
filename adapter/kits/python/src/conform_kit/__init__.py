"""The parts of a conform adapter that know no engine.

An adapter describes its engine in an `Engine`, and calls `serve`. `conform_kit.otlp` exports spans,
and is the only module that needs other packages.
"""

from .actions import outcome, timed
from .case import Case, Engine, Frame
from .expressions import evaluate, of_state, with_error
from .protocol import AdapterFault, Json, Unsupported, pick
from .records import make_error, plain
from .serve import command_line, serve, skip_certificates
from .steps import body, enter, run_steps

__all__ = [
    "AdapterFault",
    "Case",
    "Engine",
    "Frame",
    "Json",
    "Unsupported",
    "body",
    "command_line",
    "enter",
    "evaluate",
    "make_error",
    "of_state",
    "outcome",
    "pick",
    "plain",
    "run_steps",
    "serve",
    "skip_certificates",
    "timed",
    "with_error",
]
