import uuid
from enum import Enum
from functools import cached_property
from typing import Self

from django.db import models

from learners.rules import Term
from learners.tables import ColumnFormat, Kind
from oracle_ui.accounts.models import OneTimeLink, User
from oracle_ui.jobs import kinds

LABEL_COLOURS = 10  # the classes c0 to c9 in static/css/tokens.css


class Status(models.TextChoices):
    READING = "reading"
    PREVIEW = "preview"
    IMPORTING = "importing"
    READY = "ready"
    FAILED = "failed"


class Use(models.TextChoices):
    USED = "used"
    IGNORED = "ignored"
    PRIVATE = "private"
    LABELS = "labels", "Labels known so far"


class Can(Enum):
    SEE = "see this dataset"
    ANSWER = "answer questions"
    BROWSE = "browse or export records"
    MANAGE = "manage this dataset"


class Role(models.TextChoices):
    ADMIN = "admin"
    EXPERT = "expert"
    ANALYST = "analyst"


ABILITIES = {Role.ADMIN: set(Can), Role.EXPERT: {Can.SEE, Can.ANSWER}, Role.ANALYST: {Can.SEE, Can.BROWSE}}


class Dataset(models.Model):
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True, help_text="Who or what the records are.")
    credit = models.TextField(blank=True, help_text="Where the data comes from.")
    is_demo = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    status = models.CharField(max_length=10, choices=Status, default=Status.READING)
    error = models.TextField(blank=True, help_text="Why the latest file was refused.")
    notes = models.JSONField(default=list, help_text="What the reader did to the file, such as skipping a title.")
    rows = models.PositiveIntegerField(default=0)
    next_row = models.PositiveIntegerField(default=0, help_text="Rows from here on are hidden or don't exist.")
    learned_rows = models.PositiveIntegerField(default=0, help_text="`next_row` as it was at the latest revision.")

    strategy = models.CharField(max_length=40, default="bayes")
    second_opinion_rate = models.FloatField(default=0.1)
    check_rate = models.FloatField(default=0, help_text="The share of questions that are spot checks.")
    confidence_floor = models.FloatField(default=0, help_text="Below it, the model leaves a record undetermined.")

    revision = models.PositiveIntegerField(default=0, help_text="Rises with all that can change a record's label.")
    setup = models.PositiveIntegerField(default=0, help_text="Rises with all that outdates prepared questions.")

    def __str__(self) -> str:
        return self.name

    @property
    def is_ready(self) -> bool:
        return self.status == Status.READY

    @property
    def is_appending(self) -> bool:
        return self.jobs.of(kinds.APPEND_RECORDS, self.id).unfinished().exists()


class ColumnQuerySet(models.QuerySet["Column"]):
    def used(self) -> Self:
        return self.filter(use=Use.USED)

    def shown_to_experts(self) -> Self:
        return self.filter(use__in=[Use.USED, Use.IGNORED])

    def vocabulary(self) -> dict[str, Term]:
        return {column.name: column.term for column in self}


class Column(models.Model):
    """Rules refer to a column by `name`, its header in the file, which never changes. Renaming sets `title`."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="columns")
    position = models.PositiveSmallIntegerField()
    name = models.TextField()
    use = models.CharField(max_length=10, choices=Use)
    stored_format = models.JSONField()
    profile = models.JSONField(default=dict)
    title = models.CharField(max_length=200, blank=True)
    unit = models.CharField(max_length=40, blank=True)
    value_names = models.JSONField(default=dict)

    objects = ColumnQuerySet.as_manager()

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["dataset", "position"], name="one_column_per_position")]

    def __str__(self) -> str:
        return self.title or self.name

    @property
    def format(self) -> ColumnFormat:
        return ColumnFormat.from_dict(self.stored_format)

    @property
    def kind(self) -> Kind:
        return Kind(self.stored_format["kind"])

    @property
    def term(self) -> Term:
        is_yes_or_no = self.kind == Kind.NUMBER and self.profile.get("edges") == [-0.5, 0.5, 1.5]
        return Term(str(self), self.kind, self.unit, (0, 1) if is_yes_or_no else self.format.levels, self.value_names)

    def spoken(self, cell: str) -> str:
        """Return a cell as an expert should read it: by its value's name, or with its unit. Empty if it is missing."""
        cell = cell.strip()
        if not cell or cell in self.stored_format["missing_codes"]:
            return ""
        return self.value_names.get(cell) or f"{cell} {self.unit}".strip()


class Origin(models.TextChoices):
    FIRST = "first", "There before the first answer"
    ADDED = "added", "Added later, so earlier answers say nothing of it"
    COINED = "coined", "Typed as a group's name"


class LabelQuerySet(models.QuerySet["Label"]):
    def current(self) -> Self:
        return self.filter(merged_into=None)


class Label(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="labels")
    position = models.PositiveSmallIntegerField(help_text="Never reused, so snapshots store it in place of the id.")
    name = models.CharField(max_length=100)
    definition = models.TextField(blank=True, help_text="What counts, and by when.")
    known_as = models.JSONField(default=list, help_text="Its spellings in the column of labels known so far.")
    known_rate = models.FloatField(null=True, help_text="Its share of all records, where that is known.")
    miss_cost = models.FloatField(default=1, help_text="How many times worse missing it is than a false alarm.")
    is_catch_all = models.BooleanField(default=False, help_text="It takes the records that no answer gives to another.")
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.FIRST)
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    widened_at = models.PositiveIntegerField(default=0, help_text="The dataset's revision at its last merge.")

    objects = LabelQuerySet.as_manager()

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["dataset", "position"], name="one_label_per_position")]

    def __str__(self) -> str:
        return self.name

    @property
    def colour(self) -> str:
        return f"c{self.position % LABEL_COLOURS}"


class Membership(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "user"], name="one_role_per_person")]

    def __str__(self) -> str:
        return f"{self.user} as {self.role}"

    @cached_property
    def can(self) -> dict[str, bool]:
        """For templates: `{% if member.can.answer %}`."""
        return {ability.name.lower(): self.may(ability) for ability in Can}

    def may(self, ability: Can) -> bool:
        return ability in ABILITIES[Role(self.role)]

    def visible_columns(self) -> ColumnQuerySet:
        columns = Column.objects.filter(dataset_id=self.dataset_id)
        return columns if self.may(Can.BROWSE) else columns.shown_to_experts()


class Invitation(OneTimeLink):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role)
    invited_by = models.ForeignKey(User, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Invitation as {self.role}"


class Event(models.Model):
    """A line of the audit log. Only `conditions` and `text` may quote a cell, since erasing rewrites those."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="events")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    action = models.CharField(max_length=20)
    detail = models.TextField()
    answer_id = models.BigIntegerField(null=True, help_text="Of the answer that it is about.")
    conditions = models.JSONField(default=list, help_text="The rule that picked the records that it is about.")
    text = models.TextField(blank=True, default="", help_text="That rule, in the words of that day.")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.user} {self.action} {self.detail}"


class Upload(models.Model):
    """A file on its way in. It waits in the database, so that workers need no shared disk."""

    dataset = models.OneToOneField(Dataset, models.CASCADE, related_name="upload")
    filename = models.TextField()
    sheet = models.TextField(blank=True)
    sheets = models.JSONField(default=list)
    column_changes = models.JSONField(null=True, help_text="Given in advance, they skip the preview.")

    def __str__(self) -> str:
        return self.filename


class UploadPart(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts")
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Part of upload {self.upload_id}"


class Segment(models.Model):
    """A run of records as Parquet, every cell as it was typed. It feeds the learner, filters and exports."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="segments")
    first_row = models.PositiveIntegerField()
    end_row = models.PositiveIntegerField()
    erased = models.JSONField(default=list, help_text="Rows of the run that are gone. The others keep their numbers.")
    version = models.UUIDField(default=uuid.uuid4, help_text="Changes with the content, so it can key a cache.")
    parquet = models.BinaryField()

    class Meta:
        ordering = ["first_row"]

    def __str__(self) -> str:
        return f"Rows {self.first_row} to {self.end_row}"


class Record(models.Model):
    """One row, for pages and SQL. `cells` is an array of texts in the order of the columns."""

    pk = models.CompositePrimaryKey("dataset", "row")
    # PostgreSQL would check a foreign key row by row, which takes longer than the import itself.
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="records", db_constraint=False, db_index=False)
    row = models.IntegerField()
    cells = models.JSONField()

    def __str__(self) -> str:
        return f"Record {self.row}"
