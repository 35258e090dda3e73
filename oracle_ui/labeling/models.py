from datetime import timedelta
from typing import Self

from django.db import models
from django.utils import timezone

import learners
from learners.rules import Rule, Values
from oracle_ui.accounts.models import User
from oracle_ui.datasets.models import Dataset, Label

LEASE = timedelta(minutes=15)
ERASED = "(erased)"  # stands in a rule for what only erased records had


class Seat(models.Model):
    """An expert's place at a dataset. It outlasts their membership, as their answers do."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="seats")
    expert = models.ForeignKey(User, models.PROTECT, related_name="+")
    last_asked = models.DateTimeField(null=True)
    nothing_left_at = models.PositiveIntegerField(null=True, help_text="The revision at which no question was left.")
    withdrawn = models.BooleanField(default=False, help_text="Their answers are kept, but don't count.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "expert"], name="one_seat_per_expert")]

    def __str__(self) -> str:
        return str(self.expert)


class Sighting(models.Model):
    """The records whose label by the model a person has been shown. It outlasts their membership."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="sightings", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    rows = models.BinaryField(default=b"", help_text="A bit for each row, compressed.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "user"], name="one_sighting_per_person")]

    def __str__(self) -> str:
        return f"Labels shown to {self.user}"


class Subject(models.Model):
    """A rule's records or one record, with a label."""

    conditions = models.JSONField(default=list)
    row = models.PositiveIntegerField(null=True)
    label = models.ForeignKey(Label, models.CASCADE, related_name="+")
    text = models.TextField(help_text="The words for the records, as the expert saw them.")
    matches = models.PositiveIntegerField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.text

    @property
    def rule(self) -> Rule:
        return Rule.from_dicts(self.conditions)

    def is_about_same(self, other: "Subject") -> bool:
        return self.row == other.row and self.rule == other.rule


class State(models.TextChoices):
    PREPARED = "prepared"
    REQUESTED = "requested", "Sent to the experts by a member"
    PASSED_ON = "passed_on", "A spot check that waits for someone who wasn't shown its label"
    OPEN = "open"
    ANSWERED = "answered"
    SHARPENED = "sharpened", "Answered with other conditions"
    SKIPPED = "skipped"
    DROPPED = "dropped", "No longer makes sense"


class QuestionQuerySet(models.QuerySet["Question"]):
    def leased(self) -> Self:
        """Those that an expert has in hand or next in line, so that nobody else is asked the same."""
        return self.filter(state__in=[State.PREPARED, State.OPEN], leased_until__gt=timezone.now())

    def waiting_for(self, expert_id: int) -> Self:
        """An expert's open question and those that may follow it, oldest first."""
        theirs = models.Q(expert_id=expert_id) | models.Q(expert_id=None)
        return self.filter(theirs, state__in=[State.OPEN, State.REQUESTED, State.PREPARED]).order_by("id")

    def declined(self) -> Self:
        """Those not to be asked again, though they taught nothing."""
        return self.filter(models.Q(state__in=[State.SKIPPED, State.SHARPENED]) | models.Q(is_check=True))

    def columns_beyond(self, expert_id: int | None) -> set[str]:
        """Return the columns that an expert said they can't judge."""
        skips = self.filter(expert_id=expert_id, state=State.SKIPPED).exclude(unjudgeable_column="")
        return set(skips.values_list("unjudgeable_column", flat=True))


class Question(Subject):
    """One question put to one expert. It stays theirs to answer after its lease runs out."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="questions", db_index=False)
    expert = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", help_text="Empty: whoever is first.")
    state = models.CharField(max_length=10, choices=State, default=State.PREPARED)
    setup = models.PositiveIntegerField(help_text="The dataset's setup that it was prepared for.")
    leased_until = models.DateTimeField()
    is_check = models.BooleanField(default=False)
    repeats = models.OneToOneField("self", models.CASCADE, null=True, related_name="second_opinion")
    skip_reason = models.CharField(max_length=500, blank=True)
    unjudgeable_column = models.TextField(blank=True)
    turn = models.PositiveIntegerField(default=0, help_text="Rises when it is reopened, which tells its skips apart.")
    label_names = models.JSONField(default=dict, help_text="The ids that each name had when it was handed out.")
    seen_revision = models.PositiveIntegerField(null=True, help_text="The dataset's, when it was last handed out.")

    objects = QuestionQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["dataset", "state", "expert"], name="questions_by_state")]
        constraints = [
            models.UniqueConstraint(
                fields=["dataset", "expert"], condition=models.Q(state=State.OPEN), name="one_open_question"
            )
        ]


class AnswerQuerySet(models.QuerySet["Answer"]):
    def standing(self) -> Self:
        """Those that were neither changed nor taken back, oldest first."""
        return self.filter(successor=None, is_retraction=False).order_by("id")

    def counted(self) -> Self:
        withdrawn = Seat.objects.filter(
            dataset=models.OuterRef("dataset"), expert=models.OuterRef("expert"), withdrawn=True
        )
        return self.standing().exclude(models.Exists(withdrawn))

    def checks(self) -> Self:
        return self.counted().filter(question__is_check=True, saw_label=False)


class Answer(Subject):
    """The truth that all labels follow from. Rows are only ever added: a change or a retraction supersedes."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="answers")
    expert = models.ForeignKey(User, models.PROTECT, related_name="+")
    question = models.ForeignKey(Question, models.CASCADE, null=True, related_name="answers")
    label_name = models.CharField(max_length=100, default="", help_text="As it was when the answer was given.")
    share = models.JSONField(help_text="The name of a step, or a number from 0 to 1.")
    is_guess = models.BooleanField(default=False)
    saw_label = models.BooleanField(default=False, help_text="Of a spot check, which then doesn't count as one.")
    supersedes = models.OneToOneField("self", models.CASCADE, null=True, related_name="successor")
    is_retraction = models.BooleanField(default=False)
    restores = models.ForeignKey(
        "self", models.CASCADE, null=True, related_name="+", help_text="The original that an undo brought back."
    )
    revision = models.PositiveIntegerField(help_text="The dataset's revision that this answer brought about.")
    seen_revision = models.PositiveIntegerField(default=0, help_text="The one whose labels the expert had in view.")
    pool_size = models.PositiveIntegerField()
    key = models.UUIDField(null=True, help_text="Chosen by the sender, so that sending twice stores once.")

    objects = AnswerQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "expert", "key"], name="one_answer_per_key")]

    @property
    def is_check(self) -> bool:
        return self.question is not None and self.question.is_check and not self.saw_label

    @property
    def bounds(self) -> tuple[float, float]:
        return learners.Answer("", self.share).bounds

    @property
    def share_words(self) -> str:
        return self.share.replace("_", " ") if isinstance(self.share, str) else f"{100 * self.share:g}%"


def rows_of(subjects: models.QuerySet) -> list[int]:
    """Return the rows of those questions or answers that are about one record."""
    return list(subjects.exclude(row=None).values_list("row", flat=True))


def is_erased(rule: Rule) -> bool:
    return any(one == Values(one.column, (ERASED,)) for one in rule.conditions)
