from functools import cached_property
from typing import Self

import numpy as np
from django.db import models

from oracle_ui.accounts.models import User
from oracle_ui.datasets.models import Dataset, Label
from oracle_ui.datasets.store import Pool
from oracle_ui.jobs.services import trouble
from oracle_ui.labeling.models import Answer
from oracle_ui.outputs.job_kinds import FREEZE
from oracle_ui.records.labels import ENTRY, Labels, blank


class ReleaseQuerySet(models.QuerySet["Release"]):
    def pending(self) -> Self:
        return self.filter(array=b"")

    def frozen(self) -> Self:
        return self.exclude(array=b"")


class Release(models.Model):
    """The labels at one moment, under a name. Only erasing a record ever changes what it exports.

    Until a job has frozen it, its array and its report are empty.
    """

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="releases")
    name = models.CharField(max_length=100)
    created = models.DateTimeField(auto_now_add=True)
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    array = models.BinaryField(help_text="As a snapshot's.")
    report = models.JSONField(help_text="Data, definitions, answers, settings and quality, in the words of that day.")

    objects = ReleaseQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="one_release_per_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_frozen(self) -> bool:
        return bool(self.report)

    @property
    def trouble(self) -> str:
        return "" if self.is_frozen else trouble(FREEZE, self.id)

    @cached_property
    def labels(self) -> Labels:
        named = [Label(id=one["id"], position=one["position"], name=one["name"]) for one in self.report["labels"]]
        return Labels(np.frombuffer(bytes(self.array), ENTRY), {label.position: label for label in named})

    def forget(self, erased: np.ndarray, rewritten: dict[int, Answer]) -> None:
        array = self.labels.array.copy()
        array[erased[erased < len(array)]] = blank(1)
        self.array = array.tobytes()
        remaining = Pool.of(self.dataset, end=len(array)).rows
        self.report["erased"] = self.report["data"]["rows"] - len(remaining)
        for reported in self.report["answers"]:
            if answer := rewritten.get(reported["id"]):
                self.report["concerns"] = [
                    one.replace(reported["text"], answer.text) for one in self.report["concerns"]
                ]
                reported |= {"text": answer.text, "conditions": answer.conditions}
        self.save()
