"""Setting known rates, costs of a miss and the confidence floor, and seeing their effect first."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from oracle_ui.datasets.changes import evidence_changed, locked, log
from oracle_ui.datasets.labels import find_label
from oracle_ui.datasets.models import Dataset, Label, Membership
from oracle_ui.datasets.store import sample_positions
from oracle_ui.errors import InvalidInput
from oracle_ui.labeling.setup import Setup
from oracle_ui.records.deciding import FREE, Decision, fixed_labels
from oracle_ui.records.labels import NO_LABEL, current_labels
from oracle_ui.records.models import Source
from oracle_ui.records.waiting import settled_model
from oracle_ui.wording import counted

NEAR = 0.05  # a count within this share of what a rate asks for, or two records, meets it

Changes = Sequence[Mapping[str, Any]]  # as serializers.LabelDecision validates them


@dataclass(frozen=True)
class Shift:
    label: Label | None
    now: int
    then: int
    note: str = ""  # why its rate or its cost doesn't do what one would expect


def save_decisions(member: Membership, labels: Changes = (), confidence_floor: float | None = None) -> None:
    with locked(member.dataset) as dataset:
        before = dict(_settings(Setup(dataset).current_labels, dataset.confidence_floor))
        changed = _changed(Setup(dataset), labels)
        if confidence_floor is not None:
            dataset.confidence_floor = confidence_floor
        after = dict(_settings(changed, dataset.confidence_floor))
        if after == before:
            return
        Label.objects.bulk_update(changed, ["known_rate", "miss_cost"])
        dataset.save(update_fields=["confidence_floor"])
        changes = [f"{name} from {before[name]} to {value}" for name, value in after.items() if value != before[name]]
        log(member, "changed", "; ".join(changes))
        evidence_changed(dataset)


def preview_decisions(dataset: Dataset, labels: Changes = (), confidence_floor: float | None = None) -> list[Shift]:
    """Return the counts as they are and would be. A large table's are scaled up from a sample."""
    setup = Setup(dataset)
    now = current_labels(dataset)
    changed = _changed(setup, labels)
    model = settled_model(setup)
    floor = dataset.confidence_floor if confidence_floor is None else confidence_floor
    snapshot = dataset.snapshots.newest()
    assert snapshot is not None  # it holds the model
    decision = Decision.of(setup, floor, model.predict_proba, snapshot.unsupported)

    is_free = now.array["source"][setup.pool.rows] <= Source.MODEL.value
    counts = np.bincount(now.array["label"][setup.pool.rows[~is_free]], minlength=NO_LABEL + 1)
    if len(free := np.flatnonzero(is_free)):
        drawn = free[sample_positions(len(free))]
        chosen, _ = decision(model.predict_proba(setup.pool.frame(setup.used_columns).iloc[drawn]))
        positions = np.array([*(label.position for label in changed), NO_LABEL])
        counts += np.round(np.bincount(positions[chosen], minlength=NO_LABEL + 1) * len(free) / len(drawn)).astype(int)
    then = {label: int(counts[label.position]) for label in changed}
    notes = notes_on(setup, then, floor)
    shifts = [Shift(label, now.counts[label], then[label], notes.get(label, "")) for label in changed]
    return [*shifts, Shift(None, dataset.rows - sum(now.counts.values()), int(counts[NO_LABEL]))]


def notes_on(setup: Setup, counts: Mapping[Label, int], floor: float) -> dict[Label, str]:
    """Say of each label why its count misses its known rate, and why its cost has no effect."""
    labels = setup.current_labels
    if not any(label.known_rate for label in labels):
        return {}
    fixed = fixed_labels(setup)
    is_floor_in_the_way = floor > 0 and sum(counts.values()) < len(fixed)
    is_one_left = sum(not label.known_rate for label in labels) == 1
    notes = {}
    for place, label in enumerate(labels):
        sentences = []
        if label.known_rate:
            wanted = round(label.known_rate * len(fixed))
            if abs(counts[label] - wanted) > max(NEAR * wanted, 2):
                cause = _cause_of_miss(wanted, place, fixed, is_floor_in_the_way and counts[label] < wanted)
                sentences.append(f"Its known rate asks for {counted(wanted, 'record')}, but {cause}.")
        if label.miss_cost != 1 and (label.known_rate or is_one_left):
            sentences.append("The known rates fix its count, so the cost of missing it has no effect.")
        if sentences:
            notes[label] = " ".join(sentences)
    return notes


def _cause_of_miss(wanted: int, place: int, fixed: np.ndarray, is_floor_in_the_way: bool) -> str:
    own = int((fixed == place).sum())
    possible = own + int((fixed == FREE).sum())
    if own > wanted:
        return f"the file and the experts give it to {own:,}"
    if possible < wanted:
        return f"the file and the experts give other labels to all but {possible:,}"
    if is_floor_in_the_way:
        return "the confidence floor leaves some of them undetermined"
    return "records that the model can't tell apart get the same label, and spot checks keep their own"


def _settings(labels: Sequence[Label], floor: float) -> Iterator[tuple[str, str]]:
    """Yield each setting's name and value, as the audit log gives them."""
    for label in labels:
        yield f"the known rate of {label}", _in_percent(label.known_rate)
        yield f"the cost of missing {label}", f"{label.miss_cost:.12g}"
    yield "the confidence floor", _in_percent(floor)


def _in_percent(share: float | None) -> str:
    return f"{100 * share:.12g}%" if share else "none"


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
