"""Fixtures for tests that drive the real binary."""

import json
import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Conform:
    """Runs the binary in a test's own folder: `conform("run", path).returncode`."""

    binary: Path
    folder: Path

    def __call__(
        self, *arguments: object, env: Mapping[str, str] | None = None, stdin: str = ""
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [self.binary, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment(env),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            check=False,
            timeout=600,
        )

    def environment(self, extra: Mapping[str, str] | None = None) -> dict[str, str]:
        """This process's environment, without what would change the binary's output."""
        hidden = ("GITHUB_", "NO_COLOR", "FORCE_COLOR")
        kept = {name: text for name, text in os.environ.items() if not name.startswith(hidden)}
        cache = str(self.folder.parent / "cache")
        return {**kept, "XDG_CACHE_HOME": cache, **(extra or {})}

    def write(self, name: str, text: str) -> Path:
        """Writes a file, such as a fixture, under the test's folder."""
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return file

    def cases(self, *arguments: object) -> dict[str, Any]:
        """Runs a command with `--json`, and returns each case's result by its name."""
        file = self.folder / "results.json"
        file.unlink(missing_ok=True)
        done = self(arguments[0], "--json", file, *arguments[1:])
        assert file.exists(), done.stdout + done.stderr
        return {case["name"]: case for case in json.loads(file.read_bytes())["cases"]}

    def verdicts(self, *arguments: object) -> dict[str, str]:
        """Like `cases`, with only the verdict of each."""
        return {name: case["verdict"] for name, case in self.cases(*arguments).items()}


@pytest.fixture(scope="session")
def repository() -> Path:
    return REPOSITORY


@pytest.fixture
def conform(tmp_path: Path) -> Conform:
    binary = Path(os.environ.get("CONFORM_BINARY", REPOSITORY / "build" / "conform")).resolve()
    if not binary.is_file():
        pytest.fail(f"{binary} does not exist: build it, or set CONFORM_BINARY")
    return Conform(binary, tmp_path)


@pytest.fixture(scope="session")
def shared() -> Path:
    """The folder with upstream's corpus and sample traces, which the repository does not hold."""
    folder = Path(os.environ.get("CONFORM_SHARED", REPOSITORY.parent / "shared")).resolve()
    if not (folder / "corpus").is_dir():
        pytest.skip(f"no upstream material in {folder}: set CONFORM_SHARED")
    return folder
