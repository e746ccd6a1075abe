"""The project's fixtures and upstream's corpus, on the reference engine."""

import pytest

ERRATA = "fixtures/baselines/reference"


@pytest.fixture
def corpus(shared, repository):
    return shared / "corpus/openarmature/spec", "--baseline", repository / ERRATA


@pytest.mark.parametrize("observer", ["queue", "inline"])
def test_the_projects_fixtures_pass(conform, repository, observer):
    done = conform("run", repository / "fixtures", "--observer", observer)
    assert done.returncode == 0, done.stdout


def test_no_mutant_of_the_projects_fixtures_survives(conform, repository):
    done = conform("audit", repository / "fixtures")
    assert done.returncode == 0, done.stdout


def test_every_upstream_case_lints(conform, corpus):
    done = conform("lint", corpus[0])
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("observer", ["queue", "inline"])
def test_every_upstream_case_passes_but_for_the_errata(conform, corpus, observer):
    done = conform("run", *corpus, "--observer", observer)
    assert done.returncode == 0, done.stdout
    assert "unsupported" not in done.stdout


def test_no_mutant_of_the_upstream_cases_survives(conform, corpus):
    done = conform("audit", *corpus)
    assert done.returncode == 0, done.stdout
