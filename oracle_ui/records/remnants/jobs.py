"""Finishing erasures and deletions. One pass serves all that came before it, in any dataset."""

from django.contrib.sessions.backends.db import SessionStore
from django.db import connection
from django.utils import timezone

from oracle_ui.jobs.models import Job, Postponed
from oracle_ui.records.models import Erasure
from oracle_ui.records.remnants import postgresql, sqlite

WAITING = "Something, such as a backup, is still reading the database as it was before. This goes on once it ends."


def clear_files(job: Job) -> None:
    # An erasure that grows meanwhile has queued another pass.
    erasures = list(Erasure.objects.unfinished().values_list("id", "records"))
    SessionStore.clear_expired()  # their messages may quote a cell
    database = postgresql if connection.vendor == "postgresql" else sqlite
    try:
        remark = database.clear(job)
    except Postponed as postponed:
        with job.step(0):
            Erasure.objects.unfinished().update(remark=postponed.reason or WAITING)
        raise
    with job.step(1):
        for erasure_id, records in erasures:
            Erasure.objects.filter(id=erasure_id, records=records).update(finished=timezone.now(), remark=remark)
