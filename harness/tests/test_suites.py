"""The project's fixtures and upstream's corpus, on the reference engine."""

import re

import pytest

ERRATA = "fixtures/baselines/reference"
# A case in the baseline is not audited, so the baseline must stay short.
MOST_ERRATA = 40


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
    assert "730 cases" in done.stdout
    assert " s: 691 pass, 39 known\n" in done.stdout


def test_no_mutant_of_the_upstream_cases_survives(conform, corpus):
    done = conform("audit", *corpus)
    assert done.returncode == 0, done.stdout
    audited, cases = map(int, re.search(r"Audited (\d+) of (\d+) cases", done.stdout).groups())
    assert cases - audited <= MOST_ERRATA
