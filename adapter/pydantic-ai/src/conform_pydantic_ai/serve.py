"""The command line and the greeting."""

from importlib.metadata import version

from conform_kit import Case, Json, command_line, serve, skip_certificates
from conform_kit.plans import Plan


def _greet() -> Json:
    return {
        "engine": {"name": "pydantic-ai", "version": version("pydantic-ai-slim")},
        "features": ["ensemble.core", "ensemble.delegation", "ensemble.tool_error"],
        "span_names": {"agent": "invoke_agent {name}", "tool": "execute_tool {name}"},
    }


def _start(plan: Plan) -> Case:
    from .ensembles import ENGINE

    return Case(plan, ENGINE)


def main() -> None:
    command_line("Pydantic AI").parse_args()
    skip_certificates()
    serve(_greet, _start)
