"""Where the labeling stands, and whether to go on."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from learners import stopping
from oracle_ui.datasets.models import Column, Membership
from oracle_ui.insights import concerns
from oracle_ui.insights.findings import finding
from oracle_ui.insights.models import Finding
from oracle_ui.insights.quality import SpotChecks
from oracle_ui.labeling.history import Entry, Reader
from oracle_ui.records.labels import Labels, current_labels
from oracle_ui.records.summary import summary_of
from oracle_ui.wording import percent

ENOUGH_CHECKS = 30


@dataclass(frozen=True)
class Advice:
    action: str  # go_on, spot_check or stop
    reason: str


@dataclass(frozen=True)
class Weighty:
    entry: Entry
    reach: float  # the share of labels that would differ without it
    rows: list[int]


class Dashboard:
    """Each part is worked out when a template or a serializer first asks."""

    def __init__(self, member: Membership) -> None:
        self.dataset, self.reader = member.dataset, Reader(member)
        self.setup, self.summary = self.reader.setup, summary_of(member.dataset)

    @cached_property
    def labels(self) -> Labels:
        return current_labels(self.dataset)

    @cached_property
    def checks(self) -> SpotChecks:
        return SpotChecks(self.setup, self.labels)

    @cached_property
    def influences(self) -> Finding:
        return finding(self.dataset, "oracle_ui.insights.probing.influences")

    @property
    def is_current(self) -> bool:
        return self.influences.is_current and self.summary.is_current

    @cached_property
    def changes(self) -> list[float]:
        """For each answer, the share of labels that it changed. Answers taken in together share their effect."""
        changes: list[float] = []
        passes = self.dataset.snapshots.order_by("id").values_list("answers", "changed")
        for (before, _), (answers, changed) in pairwise([(0, 0), *passes]):
            added = answers - before
            changes = changes[:answers] + [min(changed / self.dataset.rows / max(added, 1), 1)] * added
        return changes

    @cached_property
    def confidences(self) -> list[int]:
        snapshot = self.dataset.snapshots.newest()
        return snapshot.confidences if snapshot and any(snapshot.confidences) else []

    @cached_property
    def columns(self) -> list[tuple[Column, float]]:
        used = {column.name: column for column in self.setup.used_columns}
        return [(used[name], share) for name, share in self._found("columns") if name in used]

    @cached_property
    def weighty(self) -> list[Weighty]:
        return [Weighty(*found) for found in self._with_entries("weighty")]

    @cached_property
    def concerns(self) -> list[concerns.Concern]:
        return [
            *concerns.unsupported_labels(self.setup),
            *concerns.contradicted_rates(self.checks),
            *concerns.outdated_checks(self.checks),
            *(concerns.contradicted_answer(*found) for found in self._with_entries("contradicted")),
            *concerns.sensitive_columns(self.columns),
        ]

    @cached_property
    def advice(self) -> Advice:
        quality, moved = self.checks.overall, percent(stopping.recent_change(self.changes))
        if len(self.changes) < stopping.FEWEST_ANSWERS:
            return Advice("go_on", f"Labels seldom settle before {stopping.FEWEST_ANSWERS} answers.")
        if not stopping.has_settled(self.changes):
            return Advice("go_on", f"Each of the latest answers still changed about {moved} of the labels.")
        if quality.accuracy is None or quality.checks < ENOUGH_CHECKS:
            return Advice("spot_check", f"The labels have settled. {ENOUGH_CHECKS} checks show if they are right.")
        if quality.accuracy.estimate <= (quality.baseline or 0):
            return Advice("go_on", "The labels have settled, but do no better than guessing. Look over the answers.")
        if not quality.beats_guessing:
            return Advice("spot_check", "The checks so far can't tell the labels from always guessing the commonest.")
        if any(concern.kind != "sensitive_column" for concern in self.concerns):
            return Advice("go_on", "The labels have settled, but there are concerns to look into.")
        return Advice("stop", "The labels have settled, and the spot checks bear them out. Freeze them as a release.")

    def _found(self, key: str) -> list[list]:
        return (self.influences.content or {}).get(key, [])

    def _with_entries(self, key: str) -> list[list]:
        entries = self.reader.entries_by_id(found[0] for found in self._found(key))
        return [[entries[answer_id], *rest] for answer_id, *rest in self._found(key) if answer_id in entries]
