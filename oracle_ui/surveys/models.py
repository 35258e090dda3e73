import math
from collections.abc import Iterable
from typing import Self

from django.db import models

from oracle_ui.accounts.models import User
from oracle_ui.datasets.models import ABILITIES, Can, Dataset, Membership


class SurveyStatus(models.TextChoices):
    RUNNING = "running"
    FINISHED = "finished"
    STOPPED = "stopped"
    FAILED = "failed"


def browsed_by(user: User) -> models.QuerySet[Dataset]:
    roles = [role for role, abilities in ABILITIES.items() if Can.BROWSE in abilities]
    return Dataset.objects.filter(id__in=Membership.objects.filter(user=user, role__in=roles).values("dataset"))


class SurveyQuerySet(models.QuerySet["Survey"]):
    def visible_to(self, user: User, sources: Iterable[str]) -> Self:
        """One's own, for as long as one may read what they came from. Admins see all surveys of declared sources."""
        declared = models.Q(dataset=None) if user.is_admin else models.Q(owner=user, source__in=list(sources))
        rehearsed = models.Q(owner=user, dataset__in=browsed_by(user))
        return self.filter(declared | rehearsed).select_related("dataset").defer("sample").order_by("-id")

    def running(self) -> Self:
        return self.filter(status=SurveyStatus.RUNNING)


class Survey(models.Model):
    """A survey of a declared source, or a rehearsal on a dataset. It stores a source's name, never its address."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="+")
    source = models.TextField(blank=True)
    title = models.TextField()
    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True, related_name="rehearsals")
    end_row = models.PositiveIntegerField(default=0, help_text="A rehearsal leaves out the records added since.")
    form = models.JSONField()
    method = models.CharField(max_length=20)
    seed = models.PositiveIntegerField()
    budget = models.PositiveIntegerField()
    min_support = models.FloatField()
    created = models.DateTimeField(auto_now_add=True)

    status = models.CharField(max_length=10, choices=SurveyStatus, default=SurveyStatus.RUNNING)
    stop_wanted = models.BooleanField(default=False)
    error = models.TextField(blank=True)
    count_requests = models.PositiveIntegerField(default=0)
    fetch_requests = models.PositiveIntegerField(default=0)
    fetched = models.PositiveIntegerField(default=0)
    pace = models.JSONField(default=dict, help_text="The HTTP client's state between slices.")

    findings = models.JSONField(null=True)
    margins = models.JSONField(default=list, help_text="Pairs of records fetched and the widest margin then.")
    sample = models.BinaryField(null=True, help_text="Parquet, with the weights last. Written whenever it halts.")

    objects = SurveyQuerySet.as_manager()

    class Meta:
        constraints = [
            # Two at once would double the rate of requests.
            models.UniqueConstraint(
                fields=["source"],
                condition=models.Q(status=SurveyStatus.RUNNING, dataset=None),
                name="one_running_survey_per_source",
            )
        ]

    def __str__(self) -> str:
        return f"Rehearsal on {self.dataset}" if self.dataset_id else self.title

    @property
    def sample_name(self) -> str:
        return f"Sample of {self.dataset or self.title}"[:200]

    @property
    def is_running(self) -> bool:
        return self.status == SurveyStatus.RUNNING

    @property
    def is_finished(self) -> bool:
        return self.status == SurveyStatus.FINISHED

    @property
    def least_budget(self) -> int:
        """To go on with. One that failed after its last record needs no more than it has."""
        return max(1, self.fetched + self.is_finished)

    @property
    def inputs(self) -> list[str]:
        return [name for name, _ in self.form["inputs"]]

    @property
    def outputs(self) -> list[str]:
        return self.form["outputs"]

    @property
    def cells(self) -> int:
        return math.prod(len(values) for _, values in self.form["inputs"])

    @property
    def progress(self) -> float:
        return (self.count_requests + self.fetched) / (self.cells + self.budget)

    @property
    def http_requests(self) -> int:
        return self.pace.get("requests", 0)


class Batch(models.Model):
    """Some of the source's replies, stored as they arrive so that no record is paid for twice."""

    survey = models.ForeignKey(Survey, models.CASCADE, related_name="batches")
    replies = models.TextField(help_text="JSON as text, since PostgreSQL's own type would reorder a record's fields.")

    def __str__(self) -> str:
        return f"Replies to survey {self.survey_id}"
