import gc
import signal
import sys
from contextlib import nullcontext
from typing import Any

import click

from agq_site.commands.install import DEFAULT_PORT, address, opened_install, remember_port


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=DEFAULT_PORT, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="Set AGQ_URL too if others are to reach it.")
@click.option("--demo/--no-demo", default=True, help="Whether a new install gets the two demo datasets.")
def serve(port: int, host: str, demo: bool) -> None:
    """Run the web server and, unless REDIS_URL hands them to Celery, the jobs."""
    with opened_install():
        from django.conf import settings

        from oracle_ui.accounts.services import needs_first_admin, password_link
        from oracle_ui.jobs.runner import running_jobs

        server = _listen(host, port)
        remember_port(port)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the job runner is stopped too
        with nullcontext() if settings.CELERY_BROKER_URL else running_jobs():
            if demo:
                _add_demos_once()
            click.echo(f"AGQ is running at {address()}/")
            if needs_first_admin():
                click.echo(
                    f"Create the first admin with this link, which works once:\n{address()}{password_link(None)}"
                )
            gc.freeze()  # or else a request now and then waits while every loaded library is searched for garbage
            server.run()


def _listen(host: str, port: int) -> Any:
    from django.urls import get_resolver

    from agq_site.server import create_server

    get_resolver().check()  # imports every view now, and not during the first request
    try:
        return create_server(host, port)
    except (OSError, ValueError) as error:
        raise click.ClickException(f"Can't listen on {host}:{port}: {error}. Try another --port.") from error


def _add_demos_once() -> None:
    from agq_site import environment
    from oracle_ui.datasets.demo import add_demos
    from oracle_ui.datasets.models import Dataset

    marker = environment.home() / "demos-added"  # so that deleted demos stay away
    if not marker.exists() and not Dataset.objects.exists():
        add_demos()
    marker.touch()
