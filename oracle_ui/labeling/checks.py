"""Spot checks: records drawn by lot, which an expert labels blind and the model never trains on."""

import numpy as np
from django.utils import timezone

from oracle_ui.datasets.models import Dataset
from oracle_ui.labeling.models import Question, State, rows_of
from oracle_ui.labeling.setup import Setup
from oracle_ui.labeling.sightings import shown_to

_lot = np.random.default_rng()


def check_is_due(dataset: Dataset) -> bool:
    """Keep the checks at the dataset's rate among all questions put."""
    if not dataset.check_rate:
        return False
    put = dataset.questions.filter(state__in=[State.ANSWERED, State.SHARPENED, State.SKIPPED, State.OPEN])
    return put.filter(is_check=True).count() + 1 <= dataset.check_rate * (put.count() + 1)


def draw_check(setup: Setup, expert_id: int, *, only_blind: bool = False) -> Question | None:
    """Draw uniformly from the records that only the model labels. The question's label is never shown.

    A record whose label the expert was shown is kept for someone else, since leaving it out would skew the draw.
    Someone who was shown most labels gets whatever is drawn or, if `only_blind`, nothing.
    """
    dataset, rows = setup.dataset, setup.pool.rows
    shown = shown_to(dataset, expert_id)
    free = ~np.isin(rows, rows_of(dataset.answers.standing()))
    if (known := setup.known_labels(setup.pool)) is not None:
        free &= known.isna().to_numpy()
    for waiting in dataset.questions.filter(state=State.PASSED_ON).order_by("id"):
        assert waiting.row is not None
        position = setup.pool.position(waiting.row)
        if position is None or not free[position]:
            waiting.delete()
        elif not shown[waiting.row]:
            return waiting

    candidates = rows[free & ~np.isin(rows, rows_of(dataset.questions.filter(is_check=True)))]
    if not len(candidates):
        return None
    has_seen_most = shown[candidates].mean() > 0.5
    if has_seen_most and only_blind:
        return None
    while True:
        row = int(_lot.choice(candidates))
        check = Question(dataset=dataset, setup=dataset.setup, is_check=True, row=row, matches=1)
        check.label = setup.current_labels[0]
        if has_seen_most or not shown[row]:
            return check
        check.state, check.leased_until = State.PASSED_ON, timezone.now()
        check.save()
        candidates = candidates[candidates != row]


def has_seen_label(check: Question) -> bool:
    """Say whether a spot check's expert was shown its record's label, so that their answer can't be blind."""
    return bool(check.is_check and check.expert_id and shown_to(check.dataset, check.expert_id)[check.row])
