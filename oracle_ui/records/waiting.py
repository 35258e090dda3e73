"""Waiting for the jobs, where what the caller gets will be kept: a file, a model or a release."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from oracle_ui.datasets.models import Dataset
from oracle_ui.errors import Conflict
from oracle_ui.jobs.kinds import RELABEL
from oracle_ui.jobs.services import trouble
from oracle_ui.labeling.setup import Setup
from oracle_ui.records.labels import Labels, current_labels

if TYPE_CHECKING:
    from learners import Model

PATIENCE = 15  # seconds

NO_MODEL = "There is no model before the first answer."
BEING_UPDATED = "The latest changes are still being taken in. Try again in a moment."


def wait_until(is_done: Callable[[], bool]) -> None:
    """Give a job a few seconds, where what the caller gets will be kept: a file, or a release."""
    deadline = time.monotonic() + PATIENCE
    while not is_done() and time.monotonic() < deadline:
        time.sleep(0.05)


def caught_up_labels(dataset: Dataset) -> Labels:
    """Return labels that reflect every answer before this call, unless the workers are in trouble."""
    caught_up = dataset.snapshots.reflecting(dataset.revision).filter(end_row__gte=dataset.next_row)
    wait_until(lambda: caught_up.exists() or bool(trouble(RELABEL, dataset.id)))
    return current_labels(dataset)


def settled_model(setup: Setup) -> "Model":
    """Return the newest model, provided that it has today's labels and columns. Its labels are label ids."""
    from learners import Model  # which brings SciPy, and few requests need it

    if not (stored := setup.dataset.snapshots.order_by("-id").values_list("model", flat=True).first()):
        raise Conflict(BEING_UPDATED if setup.can_learn and setup.answers_in_force() else NO_MODEL)
    model, kinds = Model.from_bytes(bytes(stored)), {column.name: column.kind for column in setup.used_columns}
    if model.labels != [str(label.id) for label in setup.current_labels] or not model.kinds.items() <= kinds.items():
        raise Conflict(BEING_UPDATED)
    return model
