"""agq backup, restore and verify."""

import os
import tempfile
from pathlib import Path

import click

from agq_site.commands.install import migrate, opened_install


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write the whole install to FILE. The server may keep running."""
    if file.exists():
        raise click.ClickException(f"{file} exists already. Choose another name.")
    with opened_install():
        from agq_site.backup import back_up

        # Only its owner can read the draft, and a backup that was cut off never has the final name.
        with tempfile.TemporaryDirectory(dir=file.parent) as folder:
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
                counts = back_up(draft)
                draft.flush()
                os.fsync(draft)
            Path(draft.name).rename(file)
    click.echo(f"Backed up {_contents(counts)}.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Fill an empty install from a backup, on SQLite or on PostgreSQL."""
    with opened_install(migrated=False), file.open("rb") as opened:
        from agq_site.backup import restore

        counts = restore(opened)
        migrate()
    click.echo(f"Restored {_contents(counts)}.")


@click.command()
def verify() -> None:
    """Rebuild each dataset's labels from its answers, and compare the label index with them. Nothing is changed."""
    with opened_install():
        from oracle_ui.datasets.models import Dataset, Status
        from oracle_ui.records.relabeling import differences_from_rebuild

        found = {one.id: differences_from_rebuild(one) for one in Dataset.objects.filter(status=Status.READY)}
    for dataset_id, count in found.items():
        state = "still taking in changes" if count is None else f"{count:,} labels differ"
        click.echo(f"Dataset {dataset_id}: {state}.")
    if any(count != 0 for count in found.values()):
        raise click.ClickException("Not every label index equals its rebuild.")
    click.echo("Every label index equals its rebuild.")


def _contents(counts: dict[str, int]) -> str:
    tables = {"datasets": "datasets_dataset", "records": "datasets_record", "answers": "labeling_answer"}
    return ", ".join(f"{name}: {counts[table]:,}" for name, table in (tables | {"users": "accounts_user"}).items())
