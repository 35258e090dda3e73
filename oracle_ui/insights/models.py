from django.db import models

from oracle_ui.accounts.models import User
from oracle_ui.labeling.models import Answer


class Confirmation(models.Model):
    """An admin looked at an answer that was in dispute, and let it stand."""

    answer = models.OneToOneField(Answer, models.CASCADE, related_name="confirmation")
    admin = models.ForeignKey(User, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"Confirmation of answer {self.answer_id}"
