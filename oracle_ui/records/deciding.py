"""How the admin's known rates, costs of a miss and confidence floor turn probabilities into labels."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from learners.decision import corrected, decide, weights_for_rates
from oracle_ui.datasets.models import Label
from oracle_ui.datasets.store import SAMPLE, sample_positions
from oracle_ui.labeling.setup import Setup

if TYPE_CHECKING:
    from learners import Model

PredictProba = Callable[[pd.DataFrame], np.ndarray]

FREE = -1
EXPECTED_CASES = 2000  # of the rarest label, in the sample that sets the cut: enough to meet its rate within 2%
MOST_CELLS = 2_000_000  # records × labels in that sample


@dataclass(frozen=True)
class Decision:
    odds: tuple[float, ...] | None
    costs: list[float]
    floor: float
    unsupported: tuple[int, ...]

    @classmethod
    def of(cls, setup: Setup, floor: float, predict_proba: PredictProba, unsupported: Collection[int]) -> Self:
        """Decide by the rates and costs of the setup's labels. The `unsupported` ones go by their ids."""
        labels = setup.current_labels
        costs = costs_in_effect(labels)
        odds = _odds_for_rates(setup, costs, predict_proba) if any(one.known_rate for one in labels) else None
        # A known rate says that the label occurs, as an answer would.
        withheld = [at for at, label in enumerate(labels) if label.id in unsupported and not label.known_rate]
        return cls(odds, costs, floor, tuple(withheld))

    def __call__(self, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return decide(corrected(probabilities, self.odds), self.costs, self.floor, self.unsupported)

    def built_into(self, model: "Model") -> "Model":
        return replace(model, odds=self.odds, unsupported=self.unsupported).with_decision(self.costs, self.floor)


def costs_in_effect(labels: Sequence[Label]) -> list[float]:
    """A known rate fixes a label's count, so costs only move the lines between the labels that have none."""
    cheapest = min((label.miss_cost for label in labels if not label.known_rate), default=1)
    return [1 if label.known_rate else label.miss_cost / cheapest for label in labels]


def fixed_labels(setup: Setup) -> np.ndarray:
    """Return, for each position, the place among the current labels of the one from the file or an expert, or FREE.

    Spot checks count as free, since they must not move the model that they measure.
    """
    places = {str(label.id): place for place, label in enumerate(setup.current_labels)}
    fixed = np.full(len(setup.pool.rows), FREE)
    if (known := setup.known_labels(setup.pool)) is not None:
        for label_id, place in places.items():
            fixed[(known == label_id).to_numpy()] = place
    for row, label in setup.record_labels(setup.lessons(setup.answers_in_force())).items():
        if label is not None and (position := setup.pool.position(row)) is not None:
            fixed[position] = places[str(label.id)]
    return fixed


def _odds_for_rates(setup: Setup, costs: list[float], predict_proba: PredictProba) -> tuple[float, ...] | None:
    """A rate is a share of all records, so the model gives what the file's and the experts' labels leave of it."""
    labels = setup.current_labels
    fixed = fixed_labels(setup)
    free = np.flatnonzero(fixed == FREE)
    if not len(free):
        return None
    given = np.bincount(fixed[fixed != FREE], minlength=len(labels))
    rates = [
        None if label.known_rate is None else float(np.clip((label.known_rate * len(fixed) - count) / len(free), 0, 1))
        for label, count in zip(labels, given, strict=True)
    ]
    rarest = min(label.known_rate for label in labels if label.known_rate)
    size = max(SAMPLE, min(int(EXPECTED_CASES / rarest), MOST_CELLS // len(labels)))
    sample = setup.pool.frame(setup.used_columns).iloc[free[sample_positions(len(free), size)]]
    return tuple(weights_for_rates(predict_proba(sample) * costs, rates).tolist())
