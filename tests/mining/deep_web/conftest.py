import pytest

from tests.support.census import SearchServer, census


@pytest.fixture(scope="session")
def people():
    return census()


@pytest.fixture
def server(people):
    with SearchServer(people[:400]) as server:
        yield server


@pytest.fixture
def declare(tmp_path):
    """Write a file of sources, and return its first declaration."""
    from mining.deep_web.sources.declarations import read_declarations

    def declare(text):
        (tmp_path / "sources.toml").write_text(text)
        return next(iter(read_declarations(tmp_path / "sources.toml").values()))

    return declare
