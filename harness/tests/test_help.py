"""A user who is lost is told what to do next."""

import pytest
from conftest import Conform

COMMANDS = ["run", "check", "record", "show", "lint", "audit", "explore", "report"]


def test_conform_alone_says_where_to_start(conform: Conform) -> None:
    done = conform()
    assert (done.returncode, "conform check -- python app.py" in done.stderr) == (2, True)


@pytest.mark.parametrize("command", [*COMMANDS, "adapter serve", "adapter check"])
def test_each_commands_help_has_an_example(conform: Conform, command: str) -> None:
    done = conform(*command.split(), "--help")
    assert done.returncode == 0
    assert f"Example:\n  conform {command} " in done.stdout
    assert conform("help", *command.split()).stdout == done.stdout


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("chek t.json", "Did you mean `check`? `conform --help`"),
        ("adapter sevre", "Did you mean `serve`? `conform adapter --help`"),
        ("adapter sevre", "conform: the word `sevre` was not expected"),
        ("check --tokn=hunter2", "conform: there is no option `--tokn`\n"),
        ("run s --adaptr x", "Did you mean `--adapter`? `conform run --help`"),
        ("check --expct=e.yaml", "Did you mean `--expect`?"),
        ("lint --nothing-like-it", "\n  `conform lint --help`"),
    ],
)
def test_a_misspelt_command_or_option_is_corrected(
    conform: Conform, typed: str, advice: str
) -> None:
    done = conform(*typed.split())
    assert (done.returncode, advice in done.stderr) == (2, True), done.stderr
