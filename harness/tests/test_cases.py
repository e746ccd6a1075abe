"""Small inputs that once got a wrong result, each with its command and the right exit code.

A row of cases/cases.tsv runs under bash in a copy of its folder. A folder below `shared/` is in the
upstream material.
"""

import csv
import os
import shutil
import subprocess
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"
with (CASES / "cases.tsv").open(encoding="utf-8") as table:
    ROWS = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["folder"])
def test_a_case_gets_its_exit_code(conform, request, row):
    top, _, below = row["folder"].partition("/")
    source = request.getfixturevalue("shared") / below if top == "shared" else CASES / row["folder"]
    folder = shutil.copytree(source, conform.folder / "case")
    folder.chmod(0o700)
    done = subprocess.run(
        ["bash", "-c", row["command"]],
        cwd=folder,
        env=conform.environment({"PATH": f"{conform.binary.parent}:{os.environ['PATH']}"}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
        timeout=120,
    )
    assert str(done.returncode) in row["exit"].split("|"), (row["why"], done.stdout, done.stderr)
