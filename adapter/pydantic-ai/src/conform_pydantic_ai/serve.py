"""The command line and the greeting."""

import argparse
from importlib.metadata import version

from conform_kit import Case, Json, serve, skip_certificates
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
    argparse.ArgumentParser(
        prog="conform-pydantic-ai",
        description="Runs conform's portable ensemble plans on Pydantic AI. Give this command to "
        "`conform run --adapter`; it speaks JSON Lines on standard input and output.",
    ).parse_args()
    skip_certificates()
    serve(_greet, _start)
