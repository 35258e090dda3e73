"""SQLite zeroes what is deleted (secure_delete), but its log holds the old pages until a checkpoint.

When it moves rows between pages it can also leave a copy in a page's unused part, which only VACUUM removes.
"""

import shutil
from datetime import timedelta
from pathlib import Path

from django.db import connection
from django.utils import timezone

from oracle_ui.checkpoints import empty_the_log
from oracle_ui.datasets.models import Event
from oracle_ui.jobs.models import Job, Postponed
from oracle_ui.turns import turnstile

QUICK_BYTES = 32 * 2**20  # VACUUM holds writers up for a few tenths of a second at this size
QUIET = timedelta(minutes=5)
RETRY_SECONDS = 2
LOOK_AGAIN_SECONDS = 10
TRIES = 3

AWAITS_QUIET = "The last step holds up all changes for a moment, so it waits until nobody has worked for five minutes."
AWAITS_ROOM = "The last step waits for free disk space of {:,} MB."


def clear(job: Job) -> str:
    """Return what AGQ could not clear, which on SQLite is nothing."""
    _clear_the_log()  # also keeps it from growing by the whole file at each try, for as long as a backup reads
    size = _bytes_in_use()
    if size > QUICK_BYTES and _is_anyone_at_work(but=job):
        raise Postponed(LOOK_AGAIN_SECONDS, AWAITS_QUIET)
    needed = 3 * size  # VACUUM writes the content to a temporary file and to the log
    if _free_bytes() < needed:
        raise Postponed(LOOK_AGAIN_SECONDS, AWAITS_ROOM.format(needed // 10**6 + 1))
    with turnstile(), connection.cursor() as cursor:
        cursor.execute("VACUUM")
    _clear_the_log()
    return ""


def _clear_the_log() -> None:
    if not any(empty_the_log() for _ in range(TRIES)):
        raise Postponed(RETRY_SECONDS)


def _is_anyone_at_work(but: Job) -> bool:
    latest_change = Event.objects.order_by("-id").values_list("created", flat=True).first()
    if latest_change and latest_change > timezone.now() - QUIET:
        return True
    return Job.objects.alive().exclude(id=but.id).exists()


def _free_bytes() -> int:
    return shutil.disk_usage(Path(connection.settings_dict["NAME"]).parent).free


def _bytes_in_use() -> int:
    with connection.cursor() as cursor:
        (pages,) = cursor.execute("PRAGMA page_count").fetchone()
        (free_pages,) = cursor.execute("PRAGMA freelist_count").fetchone()
        (page_bytes,) = cursor.execute("PRAGMA page_size").fetchone()
    return (pages - free_pages) * page_bytes
