from django.db import models

from oracle_ui.datasets.models import Column, Dataset, Membership


class Topic(models.TextChoices):
    PECULIAR = "peculiar"
    RULES = "rules"
    LINKED = "linked"
    PATTERNS = "patterns"
    COUNT_COLUMNS = "count columns"


class Analysis(models.Model):
    """A member's latest run on one topic. A new run is a new row, so a job for the old one has nowhere to write."""

    member = models.ForeignKey(Membership, models.CASCADE, related_name="analyses")
    topic = models.CharField(max_length=20, choices=Topic)
    settings = models.JSONField()
    datasets = models.ManyToManyField(Dataset, related_name="analyses", help_text="All whose cells it may quote.")
    basis = models.CharField(max_length=64, blank=True, help_text="A digest of what the result was computed from.")
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "topic"], name="one_analysis_per_topic")]

    def __str__(self) -> str:
        return f"Analysis {self.id} ({self.topic})"

    @property
    def status(self) -> str:
        return "failed" if self.error else "working" if self.result is None else "ready"


class Marks(models.Model):
    """What a pattern search found out about each record: a byte a row, of its cluster plus FLAGGED if it is."""

    FLAGGED = 128

    analysis = models.OneToOneField(Analysis, models.CASCADE, related_name="marks")
    array = models.BinaryField()

    def __str__(self) -> str:
        return f"Marks of analysis {self.analysis_id}"


class CountColumn(models.Model):
    """How a column of counts follows from a column of texts, so that records added later get theirs."""

    column = models.OneToOneField(Column, models.CASCADE, related_name="+")
    source = models.ForeignKey(Column, models.CASCADE, related_name="+")
    pattern = models.TextField()
    iupac = models.BooleanField()
    both_strands = models.BooleanField()

    def __str__(self) -> str:
        return f"Counts in column {self.source_id}"
