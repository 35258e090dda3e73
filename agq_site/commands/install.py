"""Opening the install that the environment points to, for commands that work on it."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

DEFAULT_PORT = 8000


@contextmanager
def opened_install(*, migrated: bool = True) -> Iterator[None]:
    """Set Django up on a current schema, and report what the operator can mend without a traceback."""
    os.environ["OMP_NUM_THREADS"] = "1"  # the matrices are small, and the cores are shared between processes
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.db import OperationalError

    from oracle_ui.errors import REFUSALS

    os.environ["DJANGO_SETTINGS_MODULE"] = "agq_site.settings"
    try:
        django.setup()
        import agq_site.celery  # noqa: F401  (makes its app the one that sends wake-ups)

        if migrated:
            migrate()
        yield
    except (ImproperlyConfigured, OSError, *REFUSALS) as error:
        raise click.ClickException(str(error)) from error
    except OperationalError as error:
        raise click.ClickException(f"The database can't be used: {error}") from error


@contextmanager
def existing_install() -> Iterator[None]:
    """Open an install on a current schema, but create none where the environment is mistyped."""
    _require_sqlite_file()
    with opened_install(migrated=False):
        _require_tables()
        migrate()
        yield


@contextmanager
def untouched_install() -> Iterator[None]:
    """Open an install that exists already, as it is: nothing is created, and nothing migrated."""
    _require_sqlite_file()
    os.environ["AGQ_SECRET_KEY"] = secrets.token_urlsafe(50)  # nothing is signed, and else a key would be stored
    with opened_install(migrated=False):
        _require_tables()
        yield


def _require_sqlite_file() -> None:
    from agq_site import environment

    file = environment.sqlite_file()
    if file and not (file.is_file() and file.stat().st_size):
        raise click.ClickException(f"There is no install in {file.parent}. Check AGQ_HOME, or set DATABASE_URL.")


def _require_tables() -> None:
    from django.db import connection

    if "accounts_user" not in connection.introspection.table_names():
        raise click.ClickException("This database holds no install. Check AGQ_HOME and DATABASE_URL.")


def needs_upgrade() -> bool:
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate() -> None:
    from django.core.management import call_command
    from filelock import FileLock

    from agq_site import environment

    with FileLock(environment.home() / "migrate.lock"):  # `agq user add` is often run as the server starts
        call_command("migrate", verbosity=0, skip_checks=True)


def address() -> str:
    """Return where people reach this install: as configured, or else where it was last served."""
    from agq_site import environment

    if public := environment.public_url():
        return f"{public.scheme}://{public.netloc}"
    return f"http://127.0.0.1:{_port_file().read_text() if _port_file().exists() else DEFAULT_PORT}"


def remember_port(port: int) -> None:
    _port_file().write_text(str(port))


def _port_file() -> Path:
    from agq_site import environment

    return environment.home() / "port"
