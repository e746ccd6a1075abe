"""The examples in docs/writing-fixtures.md work."""

import re

import pytest


@pytest.mark.parametrize("command", ["lint", "run", "audit"])
def test_each_example_is_a_sound_fixture(conform, repository, command):
    guide = (repository / "docs" / "writing-fixtures.md").read_text()
    examples = re.findall(r"```yaml\n(.*?)```", guide, re.DOTALL)
    assert examples
    for number, example in enumerate(examples):
        done = conform(command, conform.write(f"{number}.yaml", example))
        assert done.returncode == 0, done.stdout + done.stderr
