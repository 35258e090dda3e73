"""Running jobs. Celery's task and the built-in runner both call `work`."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import Error, IntegrityError, InterfaceError, OperationalError, connection, transaction
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string
from threadpoolctl import ThreadpoolController

from learners.tables import TableError
from oracle_ui.errors import OUTAGE
from oracle_ui.jobs.kinds import KINDS, Queue
from oracle_ui.jobs.models import Job, JobQuerySet, Postponed, State, Superseded
from oracle_ui.turns import fair_transaction

MAX_ATTEMPTS = 3
LAST_ATTEMPT = MAX_ATTEMPTS + 8  # the late ones come ever more slowly, over a day
REVIVE_AFTER = timedelta(minutes=5)
RETRY_AFTER = timedelta(seconds=2)
LONGEST_PAUSE = timedelta(minutes=1)
MAX_OUTAGES = 24 * 60  # a day of the longest pauses
HEARTBEAT_SECONDS = 4
MAX_SECONDS = 3600
CRASHED = "A background job failed three times. Nothing is lost; the server's log has the cause."
VANISHED = "A background job was cut off three times, perhaps for lack of memory. Nothing is lost."

logger = logging.getLogger(__name__)


def work(
    queue: Queue,
    among: Callable[[], JobQuerySet] = Job.objects.all,
    on_start: Callable[[Job], None] = lambda job: None,
) -> None:
    """Take back the jobs of dead workers, then run the queue's jobs until none is due."""
    try:
        for silent in Job.objects.on(queue).silent():
            _retry(silent, VANISHED)
        for failed in Job.objects.on(queue).unresolved().filter(due__lt=timezone.now(), attempts__lt=LAST_ATTEMPT):
            _revive(failed)
        job = None
        while job := _claim(among().on(queue), after=job):
            on_start(job)
            _run(job)
    except Error as error:
        logger.warning("The database is unavailable (%s); the next sweep tries again.", type(error).__name__)


def prepare(queue: Queue) -> None:
    """Import the queue's handlers now, so that the first job doesn't wait for it."""
    for kind in KINDS.values():
        if kind.queue == queue:
            import_string(kind.handler)
    # The matrices are small and the cores are shared with the web server: BLAS threads would only fight over them.
    ThreadpoolController().limit(limits=1)


def _claim(jobs: JobQuerySet, after: Job | None) -> Job | None:
    """Take the oldest job, but let datasets take turns: the one that was served last goes behind the others."""
    for job in sorted(jobs.due(), key=lambda job: after is not None and job.within_id == after.within_id):
        # The constraint refuses the update while the same work is running; that worker will come back for this job.
        with suppress(IntegrityError), fair_transaction():
            still_waiting = Job.objects.filter(id=job.id, state=State.QUEUED, attempts=job.attempts)
            if still_waiting.update(state=State.RUNNING, attempts=F("attempts") + 1, heartbeat=timezone.now()):
                job.attempts += 1
                return job
    return None


def _run(job: Job) -> None:
    try:
        if not job.is_unwanted():
            with _beating(job):
                import_string(KINDS[job.kind].handler)(job)
        with job.step(1):
            job.alike().exclude(state=State.QUEUED).delete()
    except Superseded:
        logger.info("%s was superseded.", job)
    except Postponed as postponed:
        _requeue(job, postponed.pause, attempts=job.attempts - 1, error="")
    except Exception as error:
        if _drop_if_unwanted(job):
            return
        logger.exception("%s failed.", job)
        if isinstance(error, OperationalError | InterfaceError) and job.outages < MAX_OUTAGES:
            _wait_out_the_outage(job)
        elif isinstance(error, TableError):  # cells that an earlier release let in; the message names their column
            _retry(job, f"A background job can't use the records. {error}")
        else:
            _retry(job, CRASHED)


def _drop_if_unwanted(job: Job) -> bool:
    """A job whose dataset is deleted under its hands can fail in any way, and none is worth telling."""
    with suppress(Error):
        if job.is_unwanted():
            job.this_attempt().delete()
        return not Job.objects.filter(id=job.id).exists()
    return False


def _wait_out_the_outage(job: Job) -> None:
    """It isn't the job's fault, so it costs no attempt. Noting that takes the database, which may still be away."""
    pause = min(RETRY_AFTER * 2 ** min(job.outages, 10), LONGEST_PAUSE)
    for _ in range(MAX_SECONDS):
        try:
            changes = {"attempts": job.attempts - 1, "outages": job.outages + 1, "error": f"{OUTAGE} Nothing is lost."}
            return _requeue(job, pause, **changes)
        except (OperationalError, InterfaceError):
            connection.close()
            time.sleep(1)
    return None


def _revive(job: Job) -> None:
    with suppress(IntegrityError), transaction.atomic():  # the same work is waiting already
        Job.objects.filter(id=job.id, state=State.FAILED).update(state=State.QUEUED)


@transaction.atomic
def _retry(job: Job, error: str) -> None:
    if job.attempts >= MAX_ATTEMPTS:
        due = timezone.now() + REVIVE_AFTER * 2 ** (job.attempts - MAX_ATTEMPTS)
        if job.this_attempt().update(state=State.FAILED, error=error, due=due):
            job.alike().filter(state=State.FAILED, id__lt=job.id).delete()
            if on_failure := KINDS[job.kind].on_failure:
                import_string(on_failure)(job.target, error)
    else:
        _requeue(job, RETRY_AFTER)


def _requeue(job: Job, pause: timedelta, **changes: object) -> None:
    try:
        with transaction.atomic():
            job.this_attempt().update(state=State.QUEUED, due=timezone.now() + pause, **changes)
    except IntegrityError:
        job.this_attempt().delete()  # the same work is already waiting


@contextmanager
def _beating(job: Job) -> Iterator[None]:
    """Show that the job is alive during long computations. One that hangs ends its process, which is replaced."""
    finished, job.latest_step = threading.Event(), time.monotonic()

    def beat() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            if time.monotonic() - job.latest_step > MAX_SECONDS:
                logger.error("%s took no step for %s s.", job, MAX_SECONDS)
                os._exit(1)
            with suppress(Error):
                job.this_attempt().update(heartbeat=timezone.now())
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
