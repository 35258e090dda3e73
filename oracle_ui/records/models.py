import uuid
from typing import Self

from django.db import models

from oracle_ui.accounts.models import User
from oracle_ui.datasets.models import Dataset, Label
from oracle_ui.jobs import kinds
from oracle_ui.jobs.services import trouble

METHOD = 2  # rises with each release in which the same answers give other labels


class Source(models.IntegerChoices):
    """Where a record's label comes from. The highest that exists wins."""

    NONE = 0, "none"
    MODEL = 1, "model"
    IMPORTED = 2, "imported"
    EXPERT = 3, "expert"


class SnapshotQuerySet(models.QuerySet["Snapshot"]):
    def newest(self) -> "Snapshot | None":
        return self.defer("array", "model").order_by("-id").first()

    def reflecting(self, revision: int) -> Self:
        return self.defer("array", "model").filter(revision__gte=revision).order_by("id")


class Snapshot(models.Model):
    """The labels that follow from the answers up to a revision. Superseded ones keep only their figures."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="snapshots")
    version = models.UUIDField(default=uuid.uuid4, help_text="Keys caches, which an id reused after a restore can't.")
    created = models.DateTimeField(auto_now_add=True)
    revision = models.PositiveIntegerField()
    method = models.PositiveSmallIntegerField(help_text="The METHOD that gave these labels.")
    end_row = models.PositiveIntegerField()
    array = models.BinaryField(help_text="An entry for each row, laid out as labels.ENTRY.")
    model = models.BinaryField(help_text="As learners.Model writes it, with label ids. Empty before any evidence.")
    is_indexed = models.BooleanField(default=False, help_text="The label index holds exactly these labels.")

    answers = models.PositiveIntegerField(help_text="How many the model was told.")
    counts = models.JSONField(help_text="Records by label position.")
    changed = models.PositiveIntegerField(help_text="Records whose label differs from the snapshot before.")
    confidences = models.JSONField(help_text="The records that the model decides, by twentieths of confidence.")
    unsupported = models.JSONField(default=list, help_text="Ids of the labels that no answer supports.")
    expert_weights = models.JSONField(default=dict, help_text="By user id.")
    surprising_answers = models.JSONField(default=list, help_text="Ids of answers that the others contradict.")

    objects = SnapshotQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Labels at revision {self.revision}"

    def reflects(self, dataset: Dataset) -> bool:
        return self.revision >= dataset.revision and self.end_row >= dataset.next_row


class IndexEntry(models.Model):
    """The label index: a row for each record that has a label."""

    pk = models.CompositePrimaryKey("dataset", "row")
    # PostgreSQL would check foreign keys row by row, which takes longer than writing the index.
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="index", db_constraint=False, db_index=False)
    row = models.IntegerField()
    label = models.ForeignKey(Label, models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False)
    source = models.PositiveSmallIntegerField(choices=Source)

    class Meta:
        indexes = [models.Index(fields=["dataset", "label", "row"], name="label_index")]

    def __str__(self) -> str:
        return f"Label of record {self.row}"


class ErasureQuerySet(models.QuerySet["Erasure"]):
    def unfinished(self) -> Self:
        return self.filter(finished=None)


class Erasure(models.Model):
    """That records were erased, and how far that has got. It says nothing of who they were."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="erasures")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    records = models.PositiveIntegerField()
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True, help_text="When the database's files held them no more.")
    remark = models.TextField(blank=True, help_text="What it waits for or, once finished, what AGQ couldn't reach.")

    objects = ErasureQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Erasure of {self.records} records"

    @property
    def trouble(self) -> str:
        return "" if self.finished else trouble(kinds.CLEAR_FILES, kinds.WHOLE_INSTALL)

    @property
    def detail(self) -> str:
        if self.finished:
            return f"They are gone from the tables and the database's files. {self.remark}".strip()
        holding_up = self.trouble or self.remark
        return f"They are gone from every page and table. The database's files are being cleared. {holding_up}".strip()
