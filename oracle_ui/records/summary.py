"""Where a dataset's labels stand, from stored figures alone."""

from dataclasses import dataclass

from oracle_ui.datasets.models import Dataset, Label
from oracle_ui.jobs import kinds
from oracle_ui.jobs.services import trouble
from oracle_ui.labeling.models import Answer
from oracle_ui.labeling.setup import Setup
from oracle_ui.wording import counted


@dataclass(frozen=True)
class Share:
    label: Label
    count: int
    share: float
    start: float  # the sum of the shares before it


@dataclass(frozen=True)
class Summary:
    dataset: Dataset
    shares: list[Share]
    is_current: bool

    @property
    def unlabeled(self) -> int:
        return max(self.dataset.rows - sum(share.count for share in self.shares), 0)

    @property
    def has_labels(self) -> bool:
        return any(share.count for share in self.shares)

    @property
    def trouble(self) -> str:
        return "" if self.is_current else trouble(kinds.RELABEL, self.dataset.id)


def summary_of(dataset: Dataset) -> Summary:
    snapshot, labels = dataset.snapshots.newest(), list(dataset.labels.all())
    counts = {label: 0 for label in labels if not label.merged_into_id}
    for label in labels:
        counts[label.merged_into or label] += snapshot.counts.get(str(label.position), 0) if snapshot else 0
    is_current = bool(snapshot and snapshot.is_indexed and snapshot.reflects(dataset))
    return Summary(dataset, shares_of(counts, dataset.rows), is_current)


def shares_of(counts: dict[Label, int], total: int) -> list[Share]:
    shares, start = [], 0.0
    for label, count in counts.items():
        shares.append(Share(label, count, count / max(total, 1), start))
        start += shares[-1].share
    return shares


def effect_of(answer: Answer) -> dict[str, object] | None:
    """Say what the pass that took an answer in did to the labels, or None until there has been one."""
    if _is_set_aside(answer):
        return {"changed": 0, "answers": 1, "text": "It is set aside, so it counts for nothing."}
    snapshots = answer.dataset.snapshots
    if (after := snapshots.reflecting(answer.revision).first()) is None:
        return None
    before = snapshots.filter(id__lt=after.id).newest()
    folded = after.revision - (before.revision if before else 1)
    subject = "That answer" if folded <= 1 else f"With {counted(folded - 1, 'other change')}, that answer"
    if answer.is_check:
        still_counts = answer.dataset.answers.checks().filter(id=answer.id).exists()
        text = "It counts as a spot check." if still_counts else "It no longer counts."
    elif not (before and before.counts):
        text = f"{subject} gave {counted(after.changed, 'record')} a first label."
    elif after.changed:
        text = f"{subject} changed the label of {counted(after.changed, 'record')}."
    else:
        text = f"{subject} changed no label."
    return {"changed": after.changed, "answers": max(folded, 1), "text": text}


def _is_set_aside(answer: Answer) -> bool:
    is_withdrawn = answer.dataset.seats.filter(expert_id=answer.expert_id, withdrawn=True).exists()
    return is_withdrawn or bool(Setup(answer.dataset).suspension(answer))
