"""The examples in docs/running-a-gate.md and docs/baselines.md work."""

import re
import shlex
from pathlib import Path

from conftest import Conform
from scripted_cases import case, fixture


def examples(repository: Path, page: str, language: str) -> list[str]:
    guide = (repository / "docs" / page).read_text()
    return re.findall(rf"```{language}\n(.*?)```", guide, re.DOTALL)


def test_the_configuration_and_the_baseline_load(conform: Conform, repository: Path) -> None:
    conform.write("conform.toml", examples(repository, "running-a-gate.md", "toml")[0])
    conform.write("conformance/baseline.yaml", examples(repository, "baselines.md", "yaml")[0])
    conform.write("spec/f.yaml", fixture({"newer": case(mock_audio=[])}))
    engine = shlex.join([str(conform.binary), "adapter", "serve"])
    assert conform.verdicts("run", "--adapter", engine, "--filter", "^newer$") == {"newer": "known"}
    assert (conform.folder / "reports" / "junit.xml").exists()
