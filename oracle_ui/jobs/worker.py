"""Running jobs. Celery's task and the built-in runner both call `work`."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import Error, IntegrityError, InterfaceError, OperationalError, connection, transaction
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string
from threadpoolctl import ThreadpoolController

from oracle_ui.errors import OUTAGE
from oracle_ui.jobs.kinds import KINDS, Queue
from oracle_ui.jobs.models import Job, State, Superseded

MAX_ATTEMPTS = 3
RETRY_AFTER = timedelta(seconds=2)
LONGEST_PAUSE = timedelta(minutes=1)
MAX_OUTAGES = 24 * 60  # a day of the longest pauses
HEARTBEAT_SECONDS = 4
MAX_SECONDS = 3600
CRASHED = "A background job failed three times. Nothing is lost; the server's log has the cause."
VANISHED = "A background job was cut off three times, perhaps for lack of memory. Nothing is lost."

logger = logging.getLogger(__name__)


def work(queue: Queue) -> None:
    """Take back the jobs of dead workers, then run the queue's jobs until none is due."""
    try:
        for silent in Job.objects.on(queue).silent():
            _retry(silent, VANISHED)
        while job := _claim(queue):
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


def _claim(queue: Queue) -> Job | None:
    for job in Job.objects.on(queue).due():
        # The constraint refuses the update while the same work is running; that worker will come back for this job.
        with suppress(IntegrityError), transaction.atomic():
            still_waiting = Job.objects.filter(id=job.id, state=State.QUEUED, attempts=job.attempts)
            if still_waiting.update(state=State.RUNNING, attempts=F("attempts") + 1, heartbeat=timezone.now()):
                job.attempts += 1
                return job
    return None


def _run(job: Job) -> None:
    try:
        with _beating(job):
            import_string(KINDS[job.kind].handler)(job)
        with job.step(1):
            job.alike().exclude(state=State.QUEUED).delete()
    except Superseded:
        logger.info("%s was superseded.", job)
    except Exception as error:
        logger.exception("%s failed.", job)
        if isinstance(error, OperationalError | InterfaceError) and job.outages < MAX_OUTAGES:
            # Not the job's fault, so it costs no attempt.
            pause = min(RETRY_AFTER * 2 ** min(job.outages, 10), LONGEST_PAUSE)
            _requeue(job, pause, attempts=job.attempts - 1, outages=job.outages + 1, error=f"{OUTAGE} Nothing is lost.")
        else:
            _retry(job, CRASHED)


@transaction.atomic
def _retry(job: Job, error: str) -> None:
    if job.attempts >= MAX_ATTEMPTS:
        if job.this_attempt().update(state=State.FAILED, error=error):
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
    """Show that the job is alive during long computations. One that hangs falls silent in the end."""
    finished = threading.Event()

    def beat() -> None:
        for _ in range(MAX_SECONDS // HEARTBEAT_SECONDS):
            if finished.wait(HEARTBEAT_SECONDS):
                return
            with suppress(Error):
                job.this_attempt().update(heartbeat=timezone.now())
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
