"""Finishing erasures and deletions. One pass serves all that came before it, in any dataset."""

from datetime import timedelta

from django.contrib.sessions.backends.db import SessionStore
from django.db import connection
from django.utils import timezone

from oracle_ui.datasets.models import Event
from oracle_ui.jobs import kinds
from oracle_ui.jobs.models import Job, Postponed
from oracle_ui.jobs.services import enqueue
from oracle_ui.records.models import Erasure
from oracle_ui.records.remnants import postgresql, sqlite

QUIET = timedelta(minutes=30)
WAITING = "Something, such as a backup, is still reading the database as it was before. This goes on once it ends."


def clear_files(job: Job) -> None:
    # An erasure that grows meanwhile has queued another pass.
    erasures = list(Erasure.objects.unfinished().values_list("id", "records"))
    SessionStore.clear_expired()  # their messages may quote a cell
    try:
        remark = clear(job)
    except Postponed:
        with job.step(0):
            Erasure.objects.unfinished().update(remark=WAITING)
        raise
    with job.step(1):
        for erasure_id, records in erasures:
            Erasure.objects.filter(id=erasure_id, records=records).update(finished=timezone.now(), remark=remark)


def clear(job: Job) -> str:
    """Return what could not be cleared, if anything."""
    if connection.vendor == "postgresql":
        return postgresql.clear(job)
    if sqlite.is_quickly_rewritten():
        sqlite.rewrite()
    else:
        sqlite.clear_the_log()
        enqueue(kinds.REWRITE_FILE, None, kinds.WHOLE_INSTALL)
    return ""


def rewrite_file(job: Job) -> None:
    """Nobody can write while a large SQLite file is rewritten, so this waits until nobody is at work."""
    if connection.vendor != "sqlite":  # the job came with a backup
        return
    latest = Event.objects.order_by("-id").values_list("created", flat=True).first()
    is_in_use = latest is not None and latest > timezone.now() - QUIET
    if is_in_use or Job.objects.alive().exclude(id=job.id).exists() or not sqlite.has_room():
        raise Postponed(QUIET.total_seconds() / 3)
    sqlite.rewrite()
