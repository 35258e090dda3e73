"""Freezing the labels, and comparing two states of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.utils import timezone

from oracle_ui.datasets.changes import locked, log
from oracle_ui.datasets.models import Dataset, Label, Membership
from oracle_ui.datasets.store import Pool
from oracle_ui.errors import Conflict, InvalidInput
from oracle_ui.insights.dashboard import Dashboard
from oracle_ui.insights.serializers import OverallQualityOut
from oracle_ui.jobs.services import enqueue
from oracle_ui.labeling.history import answers_seen_by
from oracle_ui.labeling.serializers import AnswerOut
from oracle_ui.outputs.job_kinds import FREEZE
from oracle_ui.outputs.models import Release
from oracle_ui.records.labels import NO_LABEL, Labels, current_labels
from oracle_ui.records.waiting import Lagging, wait_until

SETTINGS = ("strategy", "second_opinion_rate", "check_rate", "confidence_floor")
LABEL_FIELDS = ("id", "position", "colour", "name", "definition", "is_catch_all", "known_rate", "miss_cost")
PAGE_SIZE = 50

NO_LABELS = "No record has a label yet."
BEING_FROZEN = "This release is still being frozen. Try again in a moment."


@dataclass(frozen=True)
class Change:
    before: Label | None
    after: Label | None
    count: int = 1
    row: int | None = None


@dataclass(frozen=True)
class Comparison:
    compared: int
    differing: int
    only_in_one: int  # records added in between
    changes: list[Change]
    records: list[Change]
    next_after: int | None


def make_release(member: Membership, name: str) -> Release:
    """Freeze a state that reflects every answer so far. If a job needs longer for it, return the release unfrozen."""
    with locked(member.dataset) as dataset:
        if dataset.releases.frozen().filter(name=name).exists():
            raise InvalidInput(f"There is already a release “{name}”.")
        dashboard = Dashboard(member)
        if dashboard.summary.is_current and not dashboard.summary.has_labels:
            raise Conflict(NO_LABELS)
        release, is_new = dataset.releases.get_or_create(name=name, defaults={"created_by": member.user, "report": {}})
        if is_new and dashboard.is_current:
            store(release, dashboard.labels, report_of(dashboard))
            return release
        enqueue(FREEZE, dataset.id, release.id)
    return _waited_for(release)


def frozen(release: Release) -> Release:
    """Return a release once it is frozen, or raise Lagging."""
    if not release.is_frozen:
        release = _waited_for(release)
    if not release.is_frozen:
        raise Lagging(release.trouble or BEING_FROZEN)
    return release


def store(release: Release, labels: Labels, report: dict[str, Any]) -> None:
    """Call it under the lock."""
    release.array = labels.array.tobytes()
    release.report = report
    release.created = timezone.now()
    release.save()
    log(Membership(dataset=release.dataset, user=release.created_by), "released", release.name)


def _waited_for(release: Release) -> Release:
    stored = Release.objects.filter(id=release.id)
    wait_until(lambda: not stored.pending().exists() or bool(release.trouble))
    if latest := stored.first():
        return latest
    raise Conflict(NO_LABELS)  # so the job dropped it


def compare_release(member: Membership, release: Release, to: int | None = None, after: int = -1) -> Comparison:
    """Compare with another release or with today's labels, and list the differing records after a row."""
    dataset = release.dataset
    if to is None:
        later = current_labels(dataset)
    elif other := dataset.releases.frozen().filter(id=to).first():
        later = other.labels
    else:
        raise InvalidInput(f"This dataset has no release {to}.")
    comparison = _compare(dataset, release.labels, later, after)
    for labels in (release.labels, later):
        labels.show(member, [change.row for change in comparison.records if change.row is not None])
    return comparison


def _compare(dataset: Dataset, before: Labels, after: Labels, beyond: int) -> Comparison:
    """Labels are matched by identity, so renaming one is no difference."""
    rows = Pool.of(dataset).rows
    shared, in_either = (rows[rows < size] for size in sorted([len(before.array), len(after.array)]))
    old, new = (labels.array["label"][shared] for labels in (before, after))
    differing = shared[old != new]
    counts = np.bincount(old[old != new].astype(int) * (NO_LABEL + 1) + new[old != new])
    changes = [
        Change(
            before.by_position.get(pair // (NO_LABEL + 1)),
            after.by_position.get(pair % (NO_LABEL + 1)),
            int(counts[pair]),
        )
        for pair in sorted(np.flatnonzero(counts).tolist(), key=lambda pair: -counts[pair])
    ]
    page = differing[differing > beyond][: PAGE_SIZE + 1].tolist()
    records = [Change(before.of(row).label, after.of(row).label, row=row) for row in page[:PAGE_SIZE]]
    next_after = page[PAGE_SIZE - 1] if len(page) > PAGE_SIZE else None
    return Comparison(len(shared), len(differing), len(in_either) - len(shared), changes, records, next_after)


def report_of(dashboard: Dashboard) -> dict[str, Any]:
    dataset = dashboard.dataset
    member = dashboard.reader.member
    entries = [entry for entry in dashboard.reader.entries(answers_seen_by(member)) if not entry.set_aside]
    return {
        "data": {field: getattr(dataset, field) for field in ("name", "description", "credit", "rows")},
        "columns": [{"name": str(column), "use": column.use} for column in dataset.columns.all()],
        "erased": 0,
        "labels": [
            {field: getattr(label, field) for field in LABEL_FIELDS} for label in dashboard.setup.current_labels
        ],
        "answers": [AnswerOut(entry).data | {"share_words": entry.answer.share_words} for entry in entries],
        "settings": {field: getattr(dataset, field) for field in SETTINGS},
        "quality": OverallQualityOut(dashboard.checks.overall).data,
        "concerns": [concern.text for concern in dashboard.concerns],
    }
