"""Keeping the label index equal to the newest snapshot, and paging through it."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from oracle_ui import bulk
from oracle_ui.datasets.models import Dataset, Label
from oracle_ui.jobs.models import Job
from oracle_ui.records.labels import NO_LABEL, blank
from oracle_ui.records.models import IndexEntry, Snapshot

BATCH, SPAN = 10_000, 50_000


def read_index(dataset: Dataset) -> np.ndarray:
    """Return what the index holds, as a snapshot's array without the model's part."""
    array, positions = blank(dataset.next_row), dict(dataset.labels.values_list("id", "position"))
    for start in range(0, dataset.next_row, 10 * BATCH):
        entries = dataset.index.filter(row__gte=start, row__lt=start + 10 * BATCH).values_list("row", "label", "source")
        if entries:
            rows, labels, sources = map(list, zip(*entries, strict=True))
            array["label"][rows], array["source"][rows] = [positions[label] for label in labels], sources
    return array


def write_index(job: Job, old: np.ndarray, new: np.ndarray) -> None:
    """Write only the rows that differ, in transactions too short to hold up an answer."""
    label_ids = np.zeros(NO_LABEL + 1, int)
    for position, label_id in job.dataset.labels.values_list("position", "id"):
        label_ids[position] = label_id
    had, has = old["label"] != NO_LABEL, new["label"] != NO_LABEL
    changed = np.flatnonzero((old["label"] != new["label"]) | (has & (old["source"] != new["source"])))
    for rows in _batches(changed):
        with job.step(rows[0] / len(new)):
            if len(stale := rows[had[rows]]):
                job.dataset.index.filter(bulk.rows_in(stale)).delete()
            if len(fresh := rows[has[rows]]):
                entries = {"row": fresh, "label_id": label_ids[new["label"][fresh]], "source": new["source"][fresh]}
                bulk.insert(IndexEntry, pa.table({"dataset_id": np.full(len(fresh), job.dataset.id), **entries}))


def _batches(rows: np.ndarray) -> Iterator[np.ndarray]:
    """Rows that lie far apart each cost a page of the index, so a batch is limited in its span too."""
    for near in np.split(rows, np.flatnonzero(np.diff(rows // SPAN)) + 1):
        yield from (near[start : start + BATCH] for start in range(0, len(near), BATCH))


def page_of_label(snapshot: Snapshot, label: Label, beyond: int | None, size: int, *, back: bool) -> list[int] | None:
    """Return a label's next rows beyond a given one, or None if the index has moved on from the snapshot."""
    entries = IndexEntry.objects.filter(dataset_id=snapshot.dataset_id, label=label)
    if beyond is not None:
        entries = entries.filter(row__lt=beyond) if back else entries.filter(row__gt=beyond)
    rows = list(entries.order_by("-row" if back else "row").values_list("row", flat=True)[:size])
    # A pass clears the flag before its first write, so if it is still set, these rows were all this snapshot's.
    return rows if Snapshot.objects.filter(id=snapshot.id, is_indexed=True).exists() else None
