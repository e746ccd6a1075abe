"""The two first pages work as they are written.

After a page's installation, each file that it shows is saved, and each command is run. The output
must have the lines that the page shows.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import REPOSITORY, Conform
from test_check_sdks import Sdks, sdks  # noqa: F401


def without_varying_numbers(text: str) -> str:
    return re.sub(r"[\d.]+ (ns|µs|ms|s)\b|(?<=\.yaml:)\d+", "N", text)


def follow(conform: Conform, page: str, tools: Path) -> list[int]:
    """Does what a page says with `tools` on the PATH, and returns the exit codes of the gate."""
    path = os.pathsep.join([str(conform.binary.parent), str(tools), os.environ["PATH"]])
    env = conform.environment({"PATH": path, "checkout": str(REPOSITORY)})
    text = (REPOSITORY / "docs" / page).read_text()
    codes = []
    for name, content in re.findall(r"```\w+\n# (\S+)\n(.*?)```", text, re.DOTALL):
        conform.write(name, content)
    consoles = "".join(re.findall(r"```console\n(.*?)```", text, re.DOTALL))
    for step in re.split(r"^\$ ", consoles, flags=re.MULTILINE)[1:]:
        command, *shown = step.splitlines()
        done = subprocess.run(
            ["bash", "-c", command], cwd=conform.folder, env=env, capture_output=True, text=True
        )
        printed = without_varying_numbers(done.stdout + done.stderr)
        for line in shown:
            assert without_varying_numbers(line).strip(" .") in printed, f"{command}\n{printed}"
        if "The gate" in step:
            codes.append(done.returncode)
        else:
            assert done.returncode == 0, f"{command}\n{printed}"
    assert (conform.folder / "junit.xml").exists()
    return codes


def test_the_page_for_an_engine_ends_in_a_working_gate(conform: Conform) -> None:
    node = shutil.which("node")
    if node is None:
        pytest.skip("the example needs Node 22.6 or newer on PATH")
    assert follow(conform, "first-engine-gate.md", Path(node).parent) == [0, 1, 0]


@pytest.mark.adapters
def test_the_page_for_an_application_ends_in_a_working_gate(conform: Conform, sdks: Sdks) -> None:  # noqa: F811
    assert follow(conform, "first-app-gate.md", sdks.toolchain / "sdks-python/bin") == [0, 0, 1]
