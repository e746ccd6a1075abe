"""The examples in docs/running-a-gate.md work."""

import re
import shlex
from pathlib import Path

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
