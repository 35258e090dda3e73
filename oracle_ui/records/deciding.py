"""How the admin's known rates, costs of a miss and confidence floor turn probabilities into labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from learners.decision import corrected, decide, weights_for_rates
from oracle_ui.datasets.models import Label
from oracle_ui.datasets.store import sample_positions

if TYPE_CHECKING:
    from learners import Model

PredictProba = Callable[[pd.DataFrame], np.ndarray]


@dataclass(frozen=True)
class Decision:
    odds: tuple[float, ...] | None
    costs: list[float]
    floor: float

    @classmethod
    def of(cls, labels: Sequence[Label], floor: float, frame: pd.DataFrame, predict_proba: PredictProba) -> Self:
        odds, rates = None, [label.known_rate for label in labels]
        if any(rates):
            odds = tuple(weights_for_rates(predict_proba(frame.iloc[sample_positions(len(frame))]), rates).tolist())
        return cls(odds, [label.miss_cost for label in labels], floor)

    def __call__(self, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return decide(corrected(probabilities, self.odds), self.costs, self.floor)

    def built_into(self, model: "Model") -> "Model":
        return replace(model, odds=self.odds).with_decision(self.costs, self.floor)
