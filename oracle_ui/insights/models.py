from django.db import models

from oracle_ui.accounts.models import User
from oracle_ui.datasets.models import Dataset
from oracle_ui.labeling.models import Answer


class Confirmation(models.Model):
    """An admin looked at an answer that was in dispute, and let it stand."""

    answer = models.OneToOneField(Answer, models.CASCADE, related_name="confirmation")
    admin = models.ForeignKey(User, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"Confirmation of answer {self.answer_id}"


class Finding(models.Model):
    """Something that takes the learner to work out, so a job does it when a page first asks. It is only a cache."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="findings", db_index=False)
    topic = models.TextField(help_text="The dotted name of the function that works it out.")
    argument = models.IntegerField(default=0)
    wanted_at = models.PositiveIntegerField(help_text="The dataset's revision when it was last asked for.")
    revision = models.IntegerField(default=-1, help_text="The one that `content` is for.")
    content = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "topic", "argument"], name="one_finding_per_topic")]

    def __str__(self) -> str:
        return self.topic

    @property
    def is_current(self) -> bool:
        return self.revision >= self.wanted_at
