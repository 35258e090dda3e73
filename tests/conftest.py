"""Settings for the tests, and the real servers that they start."""

import os
import tempfile
from contextlib import ExitStack, closing, contextmanager

import django
import pytest

from tests.support.services import MariaDB, NotInstalled, PgBouncer, PostgreSQL, Redis, TlsRedis, program

# As in the workers: on small matrices, threads only wait for each other. NumPy reads this when it is first imported.
os.environ["OMP_NUM_THREADS"] = "1"


def pytest_addoption(parser):
    parser.addoption("--database", choices=["sqlite", "postgresql"], default="sqlite", help="For tests/app.")
    parser.addoption("--no-skips", action="store_true", help="Fail where a missing program would skip a test.")
    parser.addoption("--wheel", action="store_true", help="Also build the wheel and try it, which needs an index.")
    parser.addoption("--screenshots", help="A folder for pictures of the screens that the browser tests look at.")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    cleanup = ExitStack()
    config.add_cleanup(cleanup.close)
    for name in [name for name in os.environ if name.startswith(("AGQ_", "DATABASE_URL", "REDIS_URL"))]:
        del os.environ[name]  # never a developer's own install
    os.environ["AGQ_HOME"] = cleanup.enter_context(tempfile.TemporaryDirectory())
    os.environ["DJANGO_SETTINGS_MODULE"] = "agq_site.settings"
    if config.getoption("database") == "postgresql":
        try:
            os.environ["DATABASE_URL"] = cleanup.enter_context(PostgreSQL()).url
        except NotInstalled as missing:
            pytest.exit(f"Skipped the tests on PostgreSQL: {missing}", int(config.getoption("no_skips")))
    django.setup()


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    """Workers share PostgreSQL, so each needs its own name. SQLite is in memory, where a name would mean a file."""
    if request.config.getoption("database") == "postgresql":
        request.getfixturevalue("django_db_modify_db_settings_xdist_suffix")


def pytest_ignore_collect(collection_path, config):
    return True if collection_path.name == "test_wheel.py" and not config.getoption("wheel") else None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("no_skips"):
        report.outcome, report.longrepr = "failed", f"Skips are forbidden: {report.longrepr}"
    return report


@contextmanager
def skipping_if_not_installed():
    try:
        yield
    except NotInstalled as missing:
        pytest.skip(str(missing))


@pytest.fixture(scope="session")
def postgresql():
    with skipping_if_not_installed(), PostgreSQL() as server:
        yield server


@pytest.fixture(scope="session")
def postgresql_url(postgresql):
    return postgresql.new_database()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_env(request):
    """What gives an install a new database of each kind."""
    return {} if request.param == "sqlite" else {"DATABASE_URL": request.getfixturevalue("postgresql").new_database()}


@pytest.fixture
def pgbouncer(postgresql):
    with skipping_if_not_installed(), PgBouncer(postgresql) as server:
        yield server


@pytest.fixture(scope="session")
def mariadb():
    with skipping_if_not_installed(), MariaDB() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql", "duckdb", "mariadb"])
def warehouse(request):
    """An empty database of each kind that AGQ writes SQL for."""
    from tests.support.warehouses import Warehouse  # which loads pandas, after the threads were limited

    needs_server = request.param in ("postgresql", "mariadb")
    with closing(Warehouse(request.param, request.getfixturevalue(request.param) if needs_server else None)) as opened:
        yield opened


@pytest.fixture
def redis_server():
    with skipping_if_not_installed(), Redis() as server:
        yield server


@pytest.fixture(scope="session")
def tls_redis():
    with skipping_if_not_installed(), TlsRedis() as server:
        yield server


@pytest.fixture(scope="session")
def chromium_path():
    with skipping_if_not_installed():
        return program("chromium")
