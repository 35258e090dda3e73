"""Setting known rates, costs of a miss and the confidence floor, and seeing their effect first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from oracle_ui.datasets.changes import evidence_changed, locked, log
from oracle_ui.datasets.labels import find_label
from oracle_ui.datasets.models import Dataset, Label, Membership
from oracle_ui.datasets.store import sample_positions
from oracle_ui.errors import InvalidInput
from oracle_ui.labeling.setup import Setup
from oracle_ui.records.deciding import Decision
from oracle_ui.records.labels import NO_LABEL, current_labels, left_to_model
from oracle_ui.records.waiting import settled_model

Changes = Sequence[Mapping[str, Any]]  # as serializers.LabelDecision validates them


@dataclass(frozen=True)
class Shift:
    label: Label | None
    now: int
    then: int


def save_decisions(member: Membership, labels: Changes = (), confidence_floor: float | None = None) -> None:
    with locked(member.dataset) as dataset:
        Label.objects.bulk_update(_changed(Setup(dataset), labels), ["known_rate", "miss_cost"])
        if confidence_floor is not None:
            dataset.confidence_floor = confidence_floor
            dataset.save(update_fields=["confidence_floor"])
        log(member, "changed", "the known rates, costs and confidence floor")
        evidence_changed(dataset)


def preview_decisions(dataset: Dataset, labels: Changes = (), confidence_floor: float | None = None) -> list[Shift]:
    """Return the counts as they are and would be. A large table's are scaled up from a sample."""
    setup, now = Setup(dataset), current_labels(dataset)
    changed, model = _changed(setup, labels), settled_model(setup)
    drawn = sample_positions(len(setup.pool.rows))
    sample, entries = setup.pool.frame(setup.used_columns).iloc[drawn], now.array[setup.pool.rows[drawn]]
    floor = dataset.confidence_floor if confidence_floor is None else confidence_floor
    chosen, _ = Decision.of(changed, floor, sample, model.predict_proba)(model.predict_proba(sample))
    positions = np.array([*(label.position for label in changed), NO_LABEL])
    then = np.where(left_to_model(entries), positions[chosen], entries["label"])
    counts = np.round(np.bincount(then, minlength=NO_LABEL + 1) * dataset.rows / len(drawn)).astype(int).tolist()
    undetermined = Shift(None, dataset.rows - sum(now.counts.values()), counts[NO_LABEL])
    return [*(Shift(label, now.counts[label], counts[label.position]) for label in changed), undetermined]


def _changed(setup: Setup, changes: Changes) -> list[Label]:
    labels = setup.current_labels
    for change in changes:
        label = find_label(labels, change["name"])
        label.known_rate = change.get("known_rate", label.known_rate)
        label.miss_cost = change.get("miss_cost", label.miss_cost)
    rates = [label.known_rate for label in labels if label.known_rate]
    if rates and (abs(sum(rates) - 1) > 0.011 if len(rates) == len(labels) else sum(rates) >= 1):
        raise InvalidInput(f"The known rates add up to {sum(rates):.0%}. All labels together must make 100%.")
    return labels
