"""An install as one file that any database can take back.

It is a ZIP archive: manifest.json, and a file of JSON lines for each table. The manifest names the migrations that
the tables were at, so a later version restores to those and then migrates as on any upgrade.
"""

import base64
import json
import zipfile
from itertools import islice
from typing import IO, Any

from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from oracle_ui.accounts.models import User
from oracle_ui.errors import InvalidInput
from oracle_ui.turns import one_moment

FORMAT = 1
LEFT_OUT = {"auth", "axes", "contenttypes", "sessions"}  # apps that hold nothing lasting
MOST_ROWS, MOST_PARAMETERS = 2000, 30_000

Migrations = list[tuple[str, str]]


def back_up(file: IO[bytes]) -> dict[str, int]:
    """Write the database as it is at one moment, without holding up anyone. Return the rows by table."""
    counts = {}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, one_moment():
        migrations = _latest_applied()
        for model in _models_at(migrations):
            rows = model._base_manager.values_list(*(field.attname for field in model._meta.concrete_fields))
            with archive.open(f"{model._meta.db_table}.jsonl", "w", force_zip64=True) as table:
                table.write(_line([field.column for field in model._meta.concrete_fields]))
                written = (table.write(_line(row)) for row in rows.iterator(_rows_at_a_time(model)))
                counts[model._meta.db_table] = sum(1 for _ in written)
        archive.writestr("manifest.json", json.dumps({"format": FORMAT, "migrations": migrations, "rows": counts}))
    return counts


def _latest_applied() -> Migrations:
    """The database may be behind this version, since the time for a backup is just before an upgrade."""
    loader = MigrationExecutor(connection).loader
    applied = {(app, name) for app, name in loader.applied_migrations if app not in LEFT_OUT}
    if not applied <= loader.disk_migrations.keys():
        raise InvalidInput("This install is from a later version. Back it up with that version.")
    latest = []
    for app, name in sorted(applied & loader.graph.nodes.keys()):
        followers = [child.key for child in loader.graph.node_map[app, name].children if child.key[0] == app]
        if applied.isdisjoint(followers):
            latest.append((app, name))
    return latest


def restore(file: IO[bytes]) -> dict[str, int]:
    """Fill a database that nobody has an account in. A damaged file leaves it without any."""
    if User._meta.db_table in connection.introspection.table_names() and User.objects.exists():
        raise InvalidInput("This install is in use. Restore into an empty AGQ_HOME or an empty database.")
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = json.loads(archive.read("manifest.json"))
            migrations, executor = [tuple(pair) for pair in manifest["migrations"]], MigrationExecutor(connection)
            if manifest["format"] > FORMAT or not set(migrations) <= executor.loader.graph.nodes.keys():
                raise InvalidInput("This backup is from a later version. Upgrade AGQ to restore it.")
            executor.migrate(migrations)
            _fill(_models_at(migrations), archive)
    except (zipfile.BadZipFile, KeyError, ValueError, EOFError) as error:
        raise InvalidInput("The file is not an AGQ backup, or it is damaged.") from error
    return manifest["rows"]


@transaction.atomic
def _fill(tables: list[type[models.Model]], archive: zipfile.ZipFile) -> None:
    """Foreign keys are checked at the end, so the order of the tables doesn't matter."""
    with connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), [model._meta.db_table for model in tables]):
            cursor.execute(statement)  # the demos of a server that has started once
        for model in tables:
            with archive.open(f"{model._meta.db_table}.jsonl") as lines:
                _insert(model, lines)
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)


def _insert(model: type[models.Model], lines: IO[bytes]) -> None:
    """The ORM would stamp today's date on every row."""
    by_column, quote = {field.column: field for field in model._meta.concrete_fields}, connection.ops.quote_name
    columns = json.loads(next(lines))
    fields, target = (
        [by_column[name] for name in columns],
        f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})",
    )
    with connection.cursor() as cursor:
        while batch := list(islice(lines, _rows_at_a_time(model))):
            cells = (pair for line in batch for pair in zip(fields, json.loads(line), strict=True))
            values = [field.get_db_prep_save(field.to_python(cell), cursor.db) for field, cell in cells]
            slots = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(batch))
            cursor.execute(f"INSERT INTO {target} VALUES {slots}", values)


def _models_at(migrations: Migrations) -> list[type[models.Model]]:
    state = MigrationExecutor(connection).loader.project_state(migrations)
    return [
        model for model in state.apps.get_models(include_auto_created=True) if model._meta.app_label not in LEFT_OUT
    ]


def _rows_at_a_time(model: type[models.Model]) -> int:
    fields = model._meta.concrete_fields
    has_blobs = any(isinstance(field, models.BinaryField) for field in fields)
    return 4 if has_blobs else min(MOST_ROWS, MOST_PARAMETERS // len(fields))


def _line(values: Any) -> bytes:
    return _encoder.encode(values).encode() + b"\n"


def _as_text(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


_encoder = json.JSONEncoder(default=_as_text, separators=(",", ":"))
