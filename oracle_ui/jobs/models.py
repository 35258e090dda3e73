import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING, Self

from django.db import models
from django.utils import timezone

from oracle_ui.jobs.kinds import DELETE_DATASET, KINDS, Kind, Queue
from oracle_ui.turns import fair_transaction

if TYPE_CHECKING:
    from oracle_ui.datasets.models import Dataset

SILENCE_MEANS_DEAD = timedelta(seconds=20)


class Superseded(Exception):
    """This attempt was given up for dead, or its dataset is gone. It must write nothing more."""


class Postponed(Exception):
    """A handler can't go on yet. Its job runs again after the pause, at no cost of an attempt."""

    def __init__(self, seconds: float, reason: str = "") -> None:
        super().__init__(seconds, reason)
        self.reason = reason
        self.pause = timedelta(seconds=seconds)


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    FAILED = "failed"


def names_on(*queues: Queue) -> list[str]:
    return [kind.name for kind in KINDS.values() if kind.queue in queues]


class JobQuerySet(models.QuerySet["Job"]):
    def of(self, kind: Kind, target: int) -> Self:
        return self.filter(kind=kind.name, target=target)

    def on(self, *queues: Queue) -> Self:
        return self.filter(kind__in=names_on(*queues))

    def unserved(self) -> Self:
        """Jobs whose dataset has nothing running in their queue. A job without a dataset stands for itself."""
        same_work = models.Q(kind=models.OuterRef("kind"), target=models.OuterRef("target"))
        served = models.Q(models.Exists(Job.objects.alive().filter(same_work)))
        for queue in Queue:
            datasets = Job.objects.on(queue).alive().filter(within=models.OuterRef("within"))
            served |= models.Q(models.Exists(datasets), kind__in=names_on(queue))
        return self.exclude(served)

    def unfinished(self) -> Self:
        return self.exclude(state=State.FAILED)

    def unresolved(self) -> Self:
        """Failed jobs that are still wanted. Those with an `on_failure` were given up, and their owners told."""
        wanted = [kind.name for kind in KINDS.values() if not kind.on_failure]
        return self.filter(state=State.FAILED, kind__in=wanted)

    def due(self) -> Self:
        return self.filter(state=State.QUEUED, due__lte=timezone.now()).order_by("due")

    def alive(self) -> Self:
        return self.filter(state=State.RUNNING, heartbeat__gte=timezone.now() - SILENCE_MEANS_DEAD)

    def silent(self) -> Self:
        return self.filter(state=State.RUNNING, heartbeat__lt=timezone.now() - SILENCE_MEANS_DEAD)


class Job(models.Model):
    """Work that is waiting, under way or has failed. A job that succeeds is deleted."""

    kind = models.CharField(max_length=40)
    target = models.BigIntegerField(
        help_text="The id of what it works on: the dataset, unless its kind says otherwise."
    )
    within = models.ForeignKey("datasets.Dataset", models.CASCADE, null=True, related_name="jobs")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    due = models.DateTimeField(default=timezone.now)
    heartbeat = models.DateTimeField(null=True)
    progress = models.FloatField(default=0)
    attempts = models.PositiveSmallIntegerField(default=0)
    outages = models.PositiveSmallIntegerField(default=0, help_text="Attempts that the database let down.")
    error = models.TextField(blank=True)

    objects = JobQuerySet.as_manager()

    latest_step = 0.0  # by the clock of the process that runs it

    class Meta:
        constraints = [
            # One waiting job folds many requests into one pass; one running job keeps passes in order.
            models.UniqueConstraint(
                fields=["kind", "target", "state"], condition=~models.Q(state=State.FAILED), name="one_job_per_state"
            )
        ]

    def __str__(self) -> str:
        return f"Job “{self.kind}” for {self.target}"

    @property
    def dataset(self) -> "Dataset":
        assert self.within is not None
        return self.within

    def alike(self) -> JobQuerySet:
        return Job.objects.filter(kind=self.kind, target=self.target)

    def this_attempt(self) -> JobQuerySet:
        return Job.objects.filter(id=self.id, state=State.RUNNING, attempts=self.attempts)

    def is_unwanted(self) -> bool:
        """Whether its dataset is being deleted, and it isn't the job that does so."""
        deletion = Job.objects.filter(kind=DELETE_DATASET.name, target=self.within_id or 0)
        return self.kind != DELETE_DATASET.name and deletion.exists()

    @contextmanager
    def step(self, progress: float) -> Iterator[None]:
        """Open a transaction that only the current attempt can enter.

        The update locks the job's row, so a sweep can't hand the job to another worker until this commits.
        """
        self.latest_step = time.monotonic()
        with fair_transaction():
            if not self.this_attempt().update(progress=progress, heartbeat=timezone.now()):
                raise Superseded
            yield
