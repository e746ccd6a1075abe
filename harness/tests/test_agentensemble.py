"""The published AgentEnsemble, behind the Java adapter and its baseline."""

import subprocess

import pytest
from conftest import REPOSITORY, Conform

pytestmark = pytest.mark.adapters

RELEASE = "3.6.1"
RELEASE_NOT_SERVED = 3
SUITE = REPOSITORY / "fixtures/ensemble"
BASELINE = REPOSITORY / f"fixtures/baselines/agentensemble-{RELEASE}"


@pytest.fixture(scope="module")
def adapter() -> str:
    installer = [REPOSITORY / "scripts/install-adapter", "agentensemble", RELEASE]
    done = subprocess.run(installer, capture_output=True, text=True, check=False)
    if done.returncode == RELEASE_NOT_SERVED:
        pytest.skip(f"left out the Java adapter: Maven does not serve AgentEnsemble {RELEASE} here")
    assert done.returncode == 0, done.stderr
    (command,) = done.stdout.splitlines()
    return command


def test_the_adapter_is_sound_and_names_its_release(conform: Conform, adapter: str) -> None:
    done = conform("adapter", "check", adapter, "--timeout", 120)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"agentensemble {RELEASE}" in done.stdout
    assert done.stdout.endswith("The adapter speaks the protocol.\n")


def test_only_what_works_today_passes_and_the_baseline_has_the_rest(
    conform: Conform, adapter: str
) -> None:
    gate = "--adapter", adapter, "--baseline", BASELINE, "--repeat", 2, "--timeout", 120
    verdicts = conform.verdicts("run", SUITE, *gate)
    working = conform.cases("run", SUITE / "boundaries.yaml")
    assert verdicts == {name: "pass" if name in working else "known" for name in verdicts}
    assert len(verdicts) > len(working) > 0
