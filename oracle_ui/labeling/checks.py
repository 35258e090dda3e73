"""Spot checks: records drawn by lot, which an expert labels blind and the model never trains on."""

import numpy as np

from oracle_ui.datasets.models import Dataset
from oracle_ui.labeling.models import Question, State, rows_of
from oracle_ui.labeling.setup import Setup

_lot = np.random.default_rng()


def check_is_due(dataset: Dataset) -> bool:
    """Keep the checks at the dataset's rate among all questions put."""
    if not dataset.check_rate:
        return False
    put = dataset.questions.filter(state__in=[State.ANSWERED, State.SHARPENED, State.SKIPPED, State.OPEN])
    return put.filter(is_check=True).count() + 1 <= dataset.check_rate * (put.count() + 1)


def draw_check(setup: Setup) -> Question | None:
    """Draw uniformly from the records that only the model labels. The question's label is never shown."""
    dataset, rows = setup.dataset, setup.pool.rows
    free = ~np.isin(rows, rows_of(dataset.questions.filter(is_check=True)) + rows_of(dataset.answers.standing()))
    if (known := setup.known_labels(setup.pool)) is not None:
        free &= known.isna().to_numpy()
    if not free.any():
        return None
    row, label = int(_lot.choice(rows[free])), setup.current_labels[0]
    return Question(dataset=dataset, setup=dataset.setup, is_check=True, row=row, label=label, matches=1)
