"""Waiting for the jobs, where what the caller gets will be kept: a file, a model or a release."""

from collections.abc import Callable
from time import monotonic, sleep
from typing import TYPE_CHECKING

from oracle_ui.datasets.models import Dataset
from oracle_ui.errors import Conflict
from oracle_ui.jobs.kinds import RELABEL
from oracle_ui.jobs.services import trouble
from oracle_ui.labeling.setup import Setup
from oracle_ui.records.labels import Labels, newest_array

if TYPE_CHECKING:
    from learners import Model

PATIENCE = 15  # seconds

NO_MODEL = "There is no model before the first answer."
BEING_UPDATED = "The latest changes are still being taken in. Try again in a moment."


class Lagging(Conflict):
    """The labels don't reflect every earlier change yet. The same request will succeed once they do."""


def wait_until(is_done: Callable[[], bool]) -> None:
    """Give a job a few seconds. The caller must look whether they were enough."""
    deadline = monotonic() + PATIENCE
    while not is_done() and monotonic() < deadline:
        sleep(0.05)


def catch_up(dataset: Dataset) -> None:
    """Return once a snapshot reflects `dataset` as it was read, or raise Lagging. Later answers don't hold this up."""
    caught_up = dataset.snapshots.reflecting(dataset.revision).filter(end_row__gte=dataset.next_row)
    wait_until(lambda: caught_up.exists() or bool(trouble(RELABEL, dataset.id)))
    if not caught_up.exists():
        raise Lagging(trouble(RELABEL, dataset.id) or BEING_UPDATED)


def caught_up_labels(dataset: Dataset) -> Labels:
    """Return labels that reflect every answer before this call, or raise Lagging."""
    catch_up(dataset)
    snapshot, array = newest_array(dataset)
    assert snapshot is not None
    # A label that was merged away while this waited may still have records in the snapshot.
    named = [one for one in dataset.labels.all() if not one.merged_into_id or str(one.position) in snapshot.counts]
    return Labels(array, {label.position: label for label in named}, snapshot)


def settled_model(setup: Setup) -> "Model":
    """Return the newest model, provided that it has today's labels and columns. Its labels are label ids."""
    from learners import Model  # which brings SciPy, and few requests need it

    dataset = setup.dataset
    revision, stored = dataset.snapshots.order_by("-id").values_list("revision", "model").first() or (-1, b"")
    if not stored:
        if revision < dataset.revision and setup.can_learn and setup.answers_in_force():
            raise Lagging(BEING_UPDATED)
        raise Conflict(NO_MODEL)
    model = Model.from_bytes(bytes(stored))
    kinds = {column.name: column.kind for column in setup.used_columns}
    if model.labels != [str(label.id) for label in setup.current_labels] or not model.kinds.items() <= kinds.items():
        raise Lagging(BEING_UPDATED)
    return model
