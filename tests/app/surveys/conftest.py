import pytest

from tests.support.census import SearchServer, census


@pytest.fixture
def declare(settings, tmp_path):
    settings.SURVEY_SOURCES = tmp_path / "sources.toml"
    return settings.SURVEY_SOURCES.write_text


@pytest.fixture
def server(declare):
    """400 generated people behind a search form, declared as `registry`."""
    with SearchServer(census(400)) as server:
        declare(server.declaration())
        yield server


@pytest.fixture
def survey(admin):
    """Run a survey until it halts, and return its address in the API."""
    from tests.support.team import run_jobs

    def survey(person=admin, **body):
        body = {"budget": 30, **({} if "dataset" in body else {"source": "registry"}), **body}
        started = person.ok("post", "/api/surveys/", body)
        run_jobs()
        return f"/api/surveys/{started['id']}/"

    return survey
