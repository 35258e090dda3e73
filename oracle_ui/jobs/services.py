"""Asking for work, and telling people why it isn't getting done."""

import logging
from contextlib import suppress
from functools import partial
from multiprocessing.synchronize import Semaphore

from celery import current_app
from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils import timezone
from kombu.exceptions import OperationalError

from oracle_ui.jobs.kinds import Kind, Queue
from oracle_ui.jobs.models import SILENCE_MEANS_DEAD, Job, State

NO_WORKER = "No worker is running, so this is on hold. Nothing is lost. Tell whoever runs this server."

logger = logging.getLogger(__name__)
doorbells: dict[Queue, Semaphore] = {}  # filled in by the built-in runner


@transaction.atomic(savepoint=False)
def enqueue(kind: Kind, dataset_id: int | None, target: int | None = None) -> None:
    """Make sure that a job starts after the current transaction commits. Deleting the dataset cancels it."""
    target = dataset_id if target is None else target
    assert target is not None
    waiting = Job.objects.of(kind, target).filter(state=State.QUEUED)
    # The update locks a job that is already waiting. Otherwise it could start, and miss this transaction's changes.
    while not waiting.update(due=F("due")):
        with suppress(IntegrityError), transaction.atomic():
            Job.objects.create(kind=kind.name, target=target, within_id=dataset_id)
            break
    transaction.on_commit(partial(_wake, kind.queue))


def trouble(kind: Kind, target: int) -> str:
    """Say why a job isn't getting done, or nothing if all is well."""
    jobs = list(Job.objects.of(kind, target).order_by("id"))
    if any(job.state != State.FAILED for job in jobs) and is_stalled(kind.queue):
        return NO_WORKER
    return next((job.error for job in jobs if job.error and job.state != State.RUNNING), "")


def is_stalled(queue: Queue) -> bool:
    jobs = Job.objects.on(queue)
    return jobs.unfinished().filter(due__lt=timezone.now() - SILENCE_MEANS_DEAD).exists() and not jobs.alive().exists()


def progress(kind: Kind, target: int) -> float:
    running = Job.objects.of(kind, target).filter(state=State.RUNNING).first()
    return running.progress if running else 0.0


def _wake(queue: Queue) -> None:
    if settings.CELERY_BROKER_URL:
        try:
            current_app.send_task("agq.work", [queue.value], queue=queue.value, ignore_result=True)
        except OperationalError as error:
            logger.warning("Redis is unreachable (%s); the job stays queued until the next sweep.", error)
    elif queue in doorbells:
        doorbells[queue].release()
