"""What a user stored with an earlier release still opens whole."""

import shutil
from pathlib import Path

import pytest
from conftest import Conform

RELEASES = sorted((Path(__file__).parent / "released").iterdir())


@pytest.fixture(autouse=True, params=RELEASES, ids=lambda folder: folder.name)
def stored_files(request: pytest.FixtureRequest, conform: Conform) -> None:
    shutil.copytree(request.param, conform.folder, dirs_exist_ok=True)


def test_the_settings_fixture_and_baseline_give_a_passing_gate(conform: Conform) -> None:
    baseline = (conform.folder / "baseline.yaml").read_bytes()
    assert set(conform.verdicts("run").values()) == {"known"}
    assert conform("run", "--update-baseline").returncode == 0
    assert (conform.folder / "baseline.yaml").read_bytes() == baseline


def test_passing_results_open(conform: Conform) -> None:
    done = conform("report", "known.json", "--junit", "j.xml", "--html", "r.html")
    assert done.returncode == 0, done.stderr
    for report in ("j.xml", "r.html"):
        assert "orphan_span_is_under_its_branch" in (conform.folder / report).read_text()


def test_failing_results_open_whole(conform: Conform) -> None:
    done = conform("report", "failing.json", "--html", "r.html")
    assert done.returncode == 1, done.stderr
    assert "branch_a" in done.stdout
    assert "branch_a" in (conform.folder / "r.html").read_text()


@pytest.mark.parametrize(
    ("recording", "traces"),
    [
        ("recorded-otlp.yaml", "saved/otlp-rag-agent.json"),
        ("recorded-langfuse.yaml", "langfuse/langgraph*.json"),
    ],
)
def test_a_recording_still_holds(
    conform: Conform, shared: Path, recording: str, traces: str
) -> None:
    files = sorted((shared / "traces").glob(traces))
    done = conform("check", "--rules", "none", "--expect", recording, *files)
    assert done.returncode == 0, done.stdout + done.stderr
