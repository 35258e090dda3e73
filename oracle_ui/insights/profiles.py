"""What sets one label's records apart from the rest."""

from dataclasses import dataclass

import numpy as np

from oracle_ui.datasets.models import Column, Dataset, Label, Use
from oracle_ui.datasets.store import Pool, sample_positions
from oracle_ui.insights.breakdown import SPLITTABLE, split
from oracle_ui.records.labels import NO_LABEL, Labels

MOST_COLUMNS = 12


@dataclass(frozen=True)
class Contrast:
    column: Column
    difference: float  # the share of one side that would have to move to match the other
    groups: list[dict[str, str | float]]  # name, and its share among the label's records and among the rest


def profile_of(dataset: Dataset, labels: Labels, label: Label) -> list[Contrast]:
    """Return the columns that differ most, or none while either side is empty."""
    pool = Pool.of(dataset)
    drawn = sample_positions(len(pool.rows))
    given = labels.array["label"][pool.rows[drawn]]
    sides = given == label.position, (given != label.position) & (given != NO_LABEL)
    if not all(side.any() for side in sides):
        return []
    contrasts = []
    for column in dataset.columns.exclude(use=Use.LABELS):
        if column.kind in SPLITTABLE:
            names, groups = split(column, pool.frame([column])[column.name].iloc[drawn])
            ours, rest = (np.bincount(groups[side], minlength=len(names)) / side.sum() for side in sides)
            shares = zip(names, ours.tolist(), rest.tolist(), strict=True)
            listed = [{"name": name, "label": one, "rest": other} for name, one, other in shares if one or other]
            contrasts.append(Contrast(column, float(np.abs(ours - rest).sum() / 2), listed))
    return sorted(contrasts, key=lambda contrast: -contrast.difference)[:MOST_COLUMNS]
