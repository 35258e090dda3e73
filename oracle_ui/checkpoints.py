"""Emptying SQLite's write-ahead log into the database, at a moment when nobody can write.

Before 3.51.3, SQLite can lose commits if one connection starts the log afresh while another begins a checkpoint
(https://sqlite.org/wal.html#walresetbug). So automatic checkpoints are off, and ours run while a second connection
holds SQLite's own write lock, which stops every writer however it writes. A TRUNCATE checkpoint won't do: if it
can't get that lock in time, it goes ahead without. The checkpoint at a close is safe, since only the last connection
makes it, with the whole file locked.
"""

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from django.db import connection

from oracle_ui.turns import turnstile

# How long writers are held while readers finish: not at all on the first try, and twice this on the second.
PAUSES = (0, 0.02)
HEADER_BYTES = 32 + 24  # of the log, and of one page in it
LONG_LOG_BYTES = 4 * 2**20  # as for SQLite's automatic checkpoints
RETRY_SECONDS = 1
STARTS_OF_WRITES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")


class KeepTheLogShort:
    """Wraps each statement of a connection. Whoever is about to add to a long log empties it first."""

    def __init__(self) -> None:
        self.next_try = 0.0

    def __call__(self, execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
        starts_a_write = not context["connection"].connection.in_transaction and sql.startswith(STARTS_OF_WRITES)
        is_due = starts_a_write and time.monotonic() >= self.next_try and log_bytes() > LONG_LOG_BYTES
        if is_due and not _checkpoint():
            self.next_try = time.monotonic() + RETRY_SECONDS
        return execute(sql, params, many, context)


def empty_the_log() -> bool:
    """Return whether the log now holds no data. It can't while someone, such as a backup, reads an older state.

    Call it outside any transaction.
    """
    if connection.vendor != "sqlite" or not log_bytes():
        return True
    with turnstile():
        return _checkpoint()


def log_bytes() -> int:
    try:
        return Path(f"{connection.settings_dict['NAME']}-wal").stat().st_size
    except FileNotFoundError:
        return 0


def _checkpoint() -> bool:
    with connection.wrap_database_errors, closing(_connect()) as writer, closing(_connect()) as copier:
        return any(_copy_the_log(writer, copier, pause) and _restart_the_log(writer) for pause in PAUSES)


def _connect() -> sqlite3.Connection:
    return connection.get_new_connection(connection.get_connection_params())


def _copy_the_log(writer: sqlite3.Connection, copier: sqlite3.Connection, pause: float) -> bool:
    writer.execute("BEGIN IMMEDIATE")
    time.sleep(pause)  # for readers of older states, who keep pages from being copied
    is_busy, logged, copied = copier.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
    is_complete = not is_busy and copied == logged
    if is_complete:
        time.sleep(pause)  # for those who still read from the log; whoever starts now doesn't
    writer.rollback()
    return is_complete


def _restart_the_log(writer: sqlite3.Connection) -> bool:
    """The first write after a complete checkpoint cuts the log off. This one rewrites only the file's header page."""
    writer.execute("PRAGMA user_version=0")
    (page_bytes,) = writer.execute("PRAGMA page_size").fetchone()
    return log_bytes() <= HEADER_BYTES + page_bytes
