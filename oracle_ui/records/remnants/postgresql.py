"""PostgreSQL keeps deleted rows in three places: tables' files, the planner's statistics and the write-ahead log.

Plain VACUUM only marks their space as free, so each table that can hold a cell is written anew by VACUUM FULL.
"""

import time
from collections.abc import Callable
from typing import Any

from django.apps import apps
from django.db import NotSupportedError, OperationalError, connection, models, transaction

from oracle_ui.jobs.models import Job, Postponed

PATIENCE = 5  # seconds, for readers and for each table's lock
RETRY_SECONDS = 5
HOLD_CELLS = (models.TextField, models.JSONField, models.BinaryField)

IN_STATISTICS = "PostgreSQL's statistics may still hold a copy. As the database's owner, run VACUUM FULL pg_statistic."
IN_A_VIEW = "PostgreSQL's statistics on {} may still hold a copy, since a view keeps AGQ from resetting them."
IN_THE_LOG = "PostgreSQL's write-ahead log, which AGQ can't clear here, holds a copy until it is written over."

# Whether any transaction or replica may still see what was deleted before a given transaction.
OLDER_READERS = """
    SELECT pg_snapshot_xmin(pg_current_snapshot()) <= %(marker)s::xid8 OR EXISTS (
        SELECT FROM (
            SELECT backend_xmin AS horizon FROM pg_stat_activity
            WHERE pid <> pg_backend_pid() AND (datname = current_database() OR datname IS NULL)
            UNION ALL SELECT xmin FROM pg_replication_slots
        ) AS readers WHERE age(horizon) >= age(%(marker)s::xid8::xid)
    )
"""


def clear(job: Job) -> str:
    """Return what AGQ lacks the rights to clear."""
    tables = _tables_with_cells()
    _outwait_readers()  # spares the rest while a backup runs
    remarks = [_renew_statistics(table, columns) for table, columns in tables.items()]
    _outwait_readers()
    if _value("SELECT pg_has_role(datdba, 'USAGE') FROM pg_database WHERE datname = current_database()"):
        _rewrite("pg_statistic")
    else:
        remarks.append(IN_STATISTICS)
    # A table in constant use postpones the job, which then starts over. So the costly ones come last.
    for done, table in enumerate(sorted(tables, key=_size_of)):
        _rewrite(table)
        with job.step(done / len(tables)):
            pass
    if not _clear_the_log():
        remarks.append(IN_THE_LOG)
    return " ".join(filter(None, remarks))


def _tables_with_cells() -> dict[str, list[models.Field]]:
    tables: dict[str, list[models.Field]] = {}
    for model in apps.get_models():
        fields = model._meta.concrete_fields
        columns: list[models.Field] = [field for field in fields if isinstance(field, HOLD_CELLS)]
        if columns and (model.__module__.startswith("oracle_ui.") or model._meta.app_label == "sessions"):
            tables[model._meta.db_table] = columns
    return tables


def _size_of(table: str) -> int:
    return _value("SELECT pg_total_relation_size(%s::regclass)", [table])


def _outwait_readers() -> None:
    """VACUUM FULL keeps the rows that any open transaction could still see."""
    marker = _value("SELECT pg_current_xact_id()::text")
    _keep_trying(lambda: not _value(OLDER_READERS, {"marker": marker}))


def _renew_statistics(table: str, columns: list[models.Field]) -> str:
    """The statistics quote whole values. ANALYZE replaces them, unless it finds no row."""
    quote = connection.ops.quote_name
    _value(f"ANALYZE {quote(table)}")
    has_statistics = "SELECT EXISTS (SELECT FROM pg_stats WHERE schemaname = current_schema() AND tablename = %s)"
    found_rows = _value("SELECT reltuples > 0 FROM pg_class WHERE oid = %s::regclass", [table])
    if found_rows or not _value(has_statistics, [table]):
        return ""
    # Giving a column its own type again drops its statistics, and rewrites nothing.
    changes = ", ".join(f"ALTER {quote(str(field.column))} TYPE {field.db_type(connection)}" for field in columns)
    try:
        with transaction.atomic():
            _value("SET LOCAL lock_timeout = '50ms'")
            _value(f"ALTER TABLE {quote(table)} {changes}")
    except NotSupportedError:
        return IN_A_VIEW.format(table)
    except OperationalError as busy:
        raise Postponed(RETRY_SECONDS) from busy
    return ""


def _rewrite(table: str) -> None:
    """Start only at a moment when nobody uses the table, since waiting for its lock would hold up all who follow."""
    file_number = "SELECT pg_relation_filenode(%s::regclass)"
    before = _value(file_number, [table])

    def is_rewritten() -> bool:
        _value(f"VACUUM (FULL, SKIP_LOCKED) {connection.ops.quote_name(table)}")
        return _value(file_number, [table]) != before

    _keep_trying(is_rewritten)


def _clear_the_log() -> bool:
    """Old files of the log are renamed for reuse with their content. Switching past one fills it with zeros."""
    if not _value("SELECT current_setting('is_superuser') = 'on' AND current_setting('archive_mode') = 'off'"):
        return False
    last_old = _next_log_file()
    _value("CHECKPOINT")
    last_reused = _value("SELECT max(name) FROM pg_ls_waldir() WHERE name ~ '^[0-9A-F]{24}$'")
    while _next_log_file() < last_reused:
        time.sleep(0.02)  # commits wait while a file is filled
    return not _value("SELECT EXISTS (SELECT FROM pg_ls_waldir() WHERE name <= %s AND length(name) = 24)", [last_old])


def _next_log_file() -> str:
    """Close the log's present file, and return its name."""
    _value("SELECT pg_logical_emit_message(true, 'agq', '')")  # an unused file would stay the present one
    return _value("SELECT pg_walfile_name(pg_switch_wal())")


def _keep_trying(attempt: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not attempt():
        if time.monotonic() > deadline:
            raise Postponed(RETRY_SECONDS)
        time.sleep(0.02)


def _value(statement: str, parameters: Any = None) -> Any:
    """Run a statement, and return the one value that it gives, if any."""
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return cursor.fetchone()[0] if cursor.description else None
