"""SQLite zeroes what is deleted (secure_delete), but its log holds the old pages until a checkpoint.

When it moves rows between pages it can also leave a copy in a page's unused part, which only VACUUM removes.
"""

import shutil
from pathlib import Path

from django.db import connection

from oracle_ui.checkpoints import empty_the_log
from oracle_ui.jobs.models import Postponed
from oracle_ui.turns import turnstile

QUICK_BYTES = 32 * 2**20  # VACUUM holds writers up for a few tenths of a second at this size
RETRY_SECONDS = 2
TRIES = 3


def clear_the_log() -> None:
    if not any(empty_the_log() for _ in range(TRIES)):
        raise Postponed(RETRY_SECONDS)


def rewrite() -> None:
    clear_the_log()  # or the log would grow by the whole file at each try, for as long as a backup reads
    with turnstile(), connection.cursor() as cursor:
        cursor.execute("VACUUM")
    clear_the_log()


def is_quickly_rewritten() -> bool:
    return _bytes_in_use() <= QUICK_BYTES


def has_room() -> bool:
    """VACUUM writes the content twice: to a temporary file, and to the log."""
    return shutil.disk_usage(Path(connection.settings_dict["NAME"]).parent).free > 3 * _bytes_in_use()


def _bytes_in_use() -> int:
    with connection.cursor() as cursor:
        (pages,) = cursor.execute("PRAGMA page_count").fetchone()
        (free_pages,) = cursor.execute("PRAGMA freelist_count").fetchone()
        (page_bytes,) = cursor.execute("PRAGMA page_size").fetchone()
    return (pages - free_pages) * page_bytes
