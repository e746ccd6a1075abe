"""Runs conform's portable ensemble plans on Pydantic AI, with its own instrumentation."""
