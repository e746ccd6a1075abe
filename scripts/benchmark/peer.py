"""The peer: openarmature-python's own pytest harness, in an unpacked sdist or a checkout."""

import re
import sys
import tomllib
from collections.abc import Collection
from functools import cached_property
from importlib import metadata
from pathlib import Path

from benchmark.timing import BenchmarkError, Command, run


class Peer:
    def __init__(self, tree: Path, scratch: Path) -> None:
        self.tree = tree
        self.corpus = tree / "openarmature-spec" / "spec"
        if not self.corpus.is_dir() or not (tree / "tests" / "conformance").is_dir():
            raise BenchmarkError(f"{tree} lacks openarmature-spec/spec or tests/conformance")
        self.version = metadata.version("openarmature")
        tested = tomllib.loads((tree / "pyproject.toml").read_text("utf-8"))["project"]["version"]
        if tested != self.version:
            raise BenchmarkError(
                f"{tree} tests openarmature {tested}, "
                f"but scripts/benchmark/requirements.txt installs {self.version}"
            )
        # Its bytecode is cached, as in daily use, but outside its tree.
        self.environment = {
            "PYTHONPYCACHEPREFIX": str(scratch / "bytecode"),
            "PYTHONDONTWRITEBYTECODE": "",
        }

    @cached_property
    def tests(self) -> dict[Path, list[str]]:
        """The fixtures that it executes, rather than skips or only parses, with their tests."""
        choice = ["-rp", "-k", "_fixture[", "tests/conformance"]
        output = run(self.pytest("The peer's fixtures", choice, r"\d+ passed")).output
        tests: dict[Path, list[str]] = {}
        for test, stem in re.findall(r"^PASSED (\S+_fixture\[(\S+)\])$", output, re.MULTILINE):
            files = list(self.corpus.glob(f"*/conformance/{stem}.yaml"))
            if len(files) == 1:
                tests.setdefault(files[0], []).append(test)
        return tests

    def command(self, title: str, fixtures: Collection[Path]) -> Command:
        tests = sorted(test for fixture in fixtures for test in self.tests[fixture])
        return self.pytest(title, tests, rf"\b{len(tests)} passed")

    def pytest(self, title: str, choice: list[str], proof: str) -> Command:
        arguments = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *choice]
        return Command(title, arguments, proof, folder=self.tree, environment=self.environment)
