"""agq backup, restore and verify."""

from pathlib import Path

import click

from agq_site.commands.install import migrate, needs_upgrade, opened_install, untouched_install


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write the whole install to FILE. The server may keep running."""
    if file.exists():
        raise click.ClickException(f"{file} exists already. Choose another name.")
    if not file.parent.is_dir():
        raise click.ClickException(f"There is no folder {file.parent}.")
    with untouched_install():
        from agq_site.backup import back_up
        from agq_site.file_systems import written_whole

        with written_whole(file) as draft:
            counts = back_up(draft)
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
    with untouched_install():
        if needs_upgrade():
            raise click.ClickException("This install is from an earlier version. Start `agq serve` to upgrade it.")
        found = _differences_by_dataset()
    for dataset_id, count in found.items():
        state = "still taking in changes" if count is None else f"{count:,} labels differ"
        click.echo(f"Dataset {dataset_id}: {state}.")
    if any(count != 0 for count in found.values()):
        raise click.ClickException("Not every label index equals its rebuild.")
    click.echo("Every label index equals its rebuild.")


def _differences_by_dataset() -> dict[int, int | None]:
    from oracle_ui.datasets.models import Dataset, Status
    from oracle_ui.records.relabeling import differences_from_rebuild
    from oracle_ui.turns import one_moment

    ready = Dataset.objects.filter(status=Status.READY)
    found = {}
    for dataset_id in ready.values_list("id", flat=True):
        with one_moment():
            if dataset := ready.filter(id=dataset_id).first():  # unless it was deleted meanwhile
                found[dataset_id] = differences_from_rebuild(dataset)
    return found


def _contents(counts: dict[str, int]) -> str:
    tables = {
        "datasets": "datasets_dataset",
        "records": "datasets_record",
        "answers": "labeling_answer",
        "users": "accounts_user",
    }
    return ", ".join(f"{name}: {counts.get(table, 0):,}" for name, table in tables.items())
