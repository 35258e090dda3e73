"""Opening the install that the environment points to, for commands that work on it."""

import os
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


def migrate() -> None:
    from django.core.management import call_command
    from filelock import FileLock

    from agq_site import environment

    with FileLock(environment.home() / "migrate.lock"):  # `agq user add` is often run while the server starts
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
