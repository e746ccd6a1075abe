"""The examples in docs/running-a-gate.md work."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from conftest import Conform
from scripted_cases import case, fixture


def examples(repository: Path, language: str) -> list[str]:
    guide = (repository / "docs" / "running-a-gate.md").read_text()
    return re.findall(rf"```{language}\n(.*?)```", guide, re.DOTALL)


def test_the_configuration_and_the_baseline_load(conform: Conform, repository: Path) -> None:
    conform.write("conform.toml", examples(repository, "toml")[0])
    conform.write("conformance/baseline.yaml", examples(repository, "yaml")[0])
    conform.write("spec/f.yaml", fixture({"newer": case(mock_audio=[])}))
    engine = shlex.join([str(conform.binary), "adapter", "serve"])
    assert conform.verdicts("run", "--adapter", engine) == {"newer": "known"}
    assert (conform.folder / "reports" / "junit.xml").exists()


@pytest.mark.parametrize(("example", "summary"), [(1, "summary.md"), (2, "junit.xml")])
def test_the_ci_commands_shard_and_merge(
    conform: Conform, repository: Path, example: int, summary: str
) -> None:
    conform.write("conform.toml", '[run]\npaths = ["spec"]')
    conform.write("spec/f.yaml", fixture({f"c{n}": case(value=1 + (n == 3)) for n in range(12)}))
    script = conform.folder / "tools/conform/scripts/conform"
    script.parent.mkdir(parents=True)
    script.symlink_to(conform.binary)
    shard, merge = re.findall(r"tools/conform/\S+ r.*", examples(repository, "yaml")[example])

    def job(command: str, index: int = 0) -> int:
        variables = {"CI_NODE_INDEX": str(index), "CI_NODE_TOTAL": "2"}
        return subprocess.run(
            ["sh", "-c", command.replace("${{ matrix.shard }}", str(index))],
            cwd=conform.folder,
            env=conform.environment(variables | {"GITHUB_STEP_SUMMARY": "summary.md"}),
            check=False,
        ).returncode

    assert sorted(job(shard, index) for index in (1, 2)) == [0, 1]
    assert job(merge) == 1
    assert "spec.f" in (conform.folder / summary).read_text()
    assert (conform.folder / "report.html").exists()
