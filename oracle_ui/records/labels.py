"""Every record's label at one moment. A page or an export reads this once, and so never mixes two states."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from cachetools import LRUCache, cached

from oracle_ui.datasets.models import Dataset, Label, Membership
from oracle_ui.datasets.store import MEGABYTE, Rows
from oracle_ui.labeling.models import Answer
from oracle_ui.labeling.setup import Setup
from oracle_ui.labeling.sightings import note_shown
from oracle_ui.records.models import Snapshot, Source

# Labels are given by position, and confidence in thousandths. `model` is the model's label, whichever source wins.
ENTRY = np.dtype([("label", "u1"), ("source", "u1"), ("model", "u1"), ("confidence", "<u2")])
NO_LABEL = 255
CERTAIN = 1000


@dataclass(frozen=True)
class RecordLabel:
    label: Label | None
    source: str | None
    confidence: float | None


@dataclass(frozen=True)
class Labels:
    array: np.ndarray  # an ENTRY for each row
    by_position: dict[int, Label]
    snapshot: Snapshot | None = None  # set if the array is exactly that snapshot's

    @cached_property
    def counts(self) -> dict[Label, int]:
        counts = self.snapshot.counts if self.snapshot else count_labels(self.array["label"])
        return {label: counts.get(str(position), 0) for position, label in self.by_position.items()}

    @property
    def are_indexed(self) -> bool:
        return self.snapshot is not None and self.snapshot.is_indexed

    def show(self, member: Membership, rows: Rows | Sequence[int]) -> None:
        """Call it before a person gets these records' labels. They can then no longer spot-check the model's."""
        rows = np.asarray(rows, dtype=int)
        note_shown(member, rows[self.array["source"][rows] == Source.MODEL.value])

    def of(self, row: int) -> RecordLabel:
        position, source, _, confidence = self.array[row].item()
        if source == Source.NONE:
            return RecordLabel(None, None, None)
        return RecordLabel(self.by_position.get(position), Source(source).label, confidence / CERTAIN)


def current_labels(dataset: Dataset) -> Labels:
    """Return the newest snapshot's labels. What needs no model, such as an expert's own label, shows at once."""
    snapshot, array = newest_array(dataset)
    setup = Setup(dataset)
    by_position = {label.position: label for label in setup.current_labels}
    if snapshot and snapshot.reflects(dataset):
        return Labels(array, by_position, snapshot)
    array = resized(array, dataset.next_row)
    merged = np.arange(NO_LABEL + 1, dtype="u1")
    for label in dataset.labels.exclude(merged_into=None):
        merged[label.position] = setup.labels[label.id].position
    array["label"], array["model"] = merged[array["label"]], merged[array["model"]]
    vouched = array["source"] == Source.EXPERT.value  # some may have been taken back or disputed since
    for field, nothing in (("label", NO_LABEL), ("source", Source.NONE), ("confidence", 0)):
        array[field][vouched] = nothing
    mark_expert_labels(array, setup, dataset.answers.counted().exclude(row=None))
    array[[row for segment in setup.pool.segments for row in segment.erased]] = blank(1)
    return Labels(array, by_position)


def newest_array(dataset: Dataset) -> tuple[Snapshot | None, np.ndarray]:
    while snapshot := dataset.snapshots.newest():
        if len(array := _array(snapshot)):  # else a newer pass took its place between the two reads
            return snapshot, array
    return None, blank(0)


def blank(size: int) -> np.ndarray:
    return np.frombuffer(bytearray(np.array((NO_LABEL, Source.NONE, NO_LABEL, 0), ENTRY).tobytes() * size), ENTRY)


def resized(array: np.ndarray, size: int) -> np.ndarray:
    """Return a copy that has exactly `size` rows."""
    return np.frombuffer(bytearray(array[:size].tobytes() + blank(max(size - len(array), 0)).tobytes()), ENTRY)


def mark(array: np.ndarray, rows: np.ndarray | int, positions: np.ndarray | int, source: Source) -> None:
    """Give rows a label that someone vouches for."""
    array["label"][rows], array["source"][rows], array["confidence"][rows] = positions, source, CERTAIN


def mark_expert_labels(array: np.ndarray, setup: Setup, answers: Iterable[Answer]) -> None:
    """A record on which experts disagree keeps the label that it would have without them."""
    for row, label in setup.record_labels(answers).items():
        if label is not None and row < len(array):
            mark(array, row, label.position, Source.EXPERT)


def left_to_model(array: np.ndarray) -> np.ndarray:
    """Return which rows the model has labeled or, for lack of confidence, left undetermined."""
    return (array["source"] <= Source.MODEL.value) & (array["confidence"] > 0)


def count_labels(positions: np.ndarray) -> dict[str, int]:
    return {str(position): int(count) for position, count in enumerate(np.bincount(positions)[:NO_LABEL]) if count}


@cached(
    LRUCache(64 * MEGABYTE, getsizeof=lambda array: array.nbytes + 1000),
    key=lambda snapshot: snapshot.version,
    lock=threading.Lock(),
)
def _array(snapshot: Snapshot) -> np.ndarray:
    return np.frombuffer(bytes(Snapshot.objects.values_list("array", flat=True).get(id=snapshot.id)), ENTRY)
