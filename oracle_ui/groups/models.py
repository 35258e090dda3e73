from typing import Self

from django.db import models

from oracle_ui.accounts.models import User
from oracle_ui.datasets.models import Dataset
from oracle_ui.labeling.models import Answer, Seat

MAX_GROUPS = 20


class Result(models.Model):
    """What a job worked out. It can always be worked out again."""

    basis = models.CharField(max_length=64, blank=True, help_text="Digest of the records and columns that it used.")
    evidence = models.CharField(max_length=64, blank=True, help_text="Digest of the answers or marks that it used.")
    error = models.TextField(blank=True, help_text="Why these records can't be compared.")

    class Meta:
        abstract = True


class Grouping(Result):
    dataset = models.OneToOneField(Dataset, models.CASCADE, related_name="grouping")
    chosen_count = models.PositiveSmallIntegerField(null=True, help_text="Empty: suggested, then as answers show.")
    suggested_count = models.PositiveSmallIntegerField(null=True)
    groups = models.JSONField(default=list, help_text="Each one's number, size, conditions, and typical rows.")
    points = models.JSONField(default=list, help_text="The map: row, group, x, y.")
    contradictions = models.JSONField(default=list, help_text="Ids of an answer left out, then of those against it.")
    by_row = models.BinaryField(default=b"", help_text="One byte a row: its group's number, or 0 if it was erased.")

    def __str__(self) -> str:
        return f"Groups of {self.dataset}"


class GroupName(models.Model):
    """An answer that was given as a group's name. Groups shift, so it shows on the one that holds `row`."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="group_names")
    answer = models.OneToOneField(Answer, models.CASCADE, related_name="+")
    row = models.PositiveIntegerField(help_text="The most typical record of the group that was named.")

    def __str__(self) -> str:
        return f"Name for the group of record {self.row}"


class PairState(models.TextChoices):
    WANTED = "wanted", "A job is choosing its records"
    NONE_LEFT = "none_left"
    OPEN = "open"
    ANSWERED = "answered"
    SKIPPED = "skipped"
    SET_ASIDE = "set_aside", "An undone question took its place"


IN_HAND = [PairState.WANTED, PairState.NONE_LEFT, PairState.OPEN]


class PairQuestion(models.Model):
    """A pair put to one expert. It stays theirs to answer after its lease runs out."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="pair_questions")
    expert = models.ForeignKey(User, models.PROTECT, related_name="+")
    first = models.PositiveIntegerField(null=True)
    second = models.PositiveIntegerField(null=True)
    state = models.CharField(max_length=10, choices=PairState, default=PairState.WANTED)
    leased_until = models.DateTimeField()
    repeats = models.OneToOneField("self", models.CASCADE, null=True, related_name="second_opinion")
    turn = models.PositiveIntegerField(default=0, help_text="Rises when it is reopened, which tells its skips apart.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["dataset", "expert"], condition=models.Q(state__in=IN_HAND), name="one_pair_in_hand"
            )
        ]

    def __str__(self) -> str:
        return f"Records {self.first} and {self.second}"

    @property
    def rows(self) -> list[int]:
        return [row for row in (self.first, self.second) if row is not None]


class PairAnswerQuerySet(models.QuerySet["PairAnswer"]):
    def standing(self) -> Self:
        return self.filter(taken_back=None).order_by("id")

    def counted(self) -> Self:
        seat = {"dataset": models.OuterRef("dataset"), "expert": models.OuterRef("expert")}
        return self.standing().exclude(models.Exists(Seat.objects.filter(**seat, withdrawn=True)))


class PairAnswer(models.Model):
    """Never edited: a change takes it back and adds another."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="pair_answers")
    expert = models.ForeignKey(User, models.PROTECT, related_name="+")
    question = models.ForeignKey(PairQuestion, models.CASCADE, null=True, related_name="answers")
    first = models.PositiveIntegerField()
    second = models.PositiveIntegerField()
    same = models.BooleanField()
    created = models.DateTimeField(auto_now_add=True)
    taken_back = models.DateTimeField(null=True)
    supersedes = models.OneToOneField("self", models.CASCADE, null=True, related_name="successor")
    restores = models.ForeignKey(
        "self", models.CASCADE, null=True, related_name="+", help_text="The original that an undo brought back."
    )
    key = models.UUIDField(null=True, help_text="Chosen by the sender, so that sending twice stores once.")

    objects = PairAnswerQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Records {self.first} and {self.second} are {'the same kind' if self.same else 'different kinds'}"

    @property
    def rows(self) -> list[int]:
        return [self.first, self.second]


class Ranking(Result):
    """One person's search for "more like these"."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="rankings")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    best = models.JSONField(default=list, help_text="Row and score, best first.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "user"], name="one_ranking_per_person")]

    def __str__(self) -> str:
        return f"Ranking for {self.user}"


class Mark(models.Model):
    ranking = models.ForeignKey(Ranking, models.CASCADE, related_name="marks")
    row = models.PositiveIntegerField()
    interesting = models.BooleanField()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["ranking", "row"], name="one_mark_per_record")]

    def __str__(self) -> str:
        return f"Mark on record {self.row}"
