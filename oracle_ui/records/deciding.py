"""What the admin's known rates and costs of a miss do to each label's probability."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from learners.decision import weights_for_rates
from oracle_ui.datasets.models import Label
from oracle_ui.datasets.store import sample_positions


def label_weights(
    labels: Sequence[Label], frame: pd.DataFrame, predict_proba: Callable[[pd.DataFrame], np.ndarray]
) -> np.ndarray:
    weights, rates = np.array([label.miss_cost for label in labels], float), [label.known_rate for label in labels]
    if any(rates):
        weights *= weights_for_rates(predict_proba(frame.iloc[sample_positions(len(frame))]), rates)
    return weights
