"""The command line and the greeting."""

import functools
from importlib.metadata import version

from conform_kit import Case, Engine, Json, command_line, serve, skip_certificates

from .instrumentations import INSTRUMENTATIONS

_FEATURES = """
    graph.core graph.subgraphs fan_out.core parallel_branches.core middleware.retry.core
    llm.text tracing tracing.user_span
"""


def main() -> None:
    parser = command_line("LangGraph")
    parser.add_argument(
        "--instrumentation",
        choices=INSTRUMENTATIONS,
        default="openinference",
        help="the library that makes the spans (default: %(default)s)",
    )
    chosen = INSTRUMENTATIONS[parser.parse_args().instrumentation]

    def greet() -> Json:
        release = f"{version('langgraph')} with {chosen.package} {version(chosen.package)}"
        return {
            "engine": {"name": "langgraph", "version": release},
            "features": _FEATURES.split(),
            "span_names": {"node": chosen.node_span},
        }

    @functools.cache
    def engine() -> Engine:
        from conform_kit.otlp import tracer_provider

        from .graphs import make_engine

        return make_engine(callbacks=chosen.install(tracer_provider()))

    skip_certificates()
    serve(greet, lambda plan: Case(plan, engine()))
