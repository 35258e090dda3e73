"""From probabilities to labels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

ROUNDS = 25
TINY = 1e-30


def decide(probabilities: np.ndarray, weights: ArrayLike = 1, floor: float = 0) -> tuple[np.ndarray, np.ndarray]:
    """Return each record's label by position, or -1 if its probability is under the floor, and that probability."""
    chosen = (probabilities * np.asarray(weights)).argmax(axis=1)
    confidences = probabilities[np.arange(len(chosen)), chosen]
    return np.where(confidences < floor, -1, chosen), confidences


def corrected(probabilities: np.ndarray, odds: ArrayLike | None) -> np.ndarray:
    """Multiply each label's odds. Unlike the weights of `decide`, this changes what is believed, and so confidence."""
    if odds is None:
        return probabilities
    scaled = probabilities * np.asarray(odds)
    return scaled / scaled.sum(axis=1, keepdims=True)


def weights_for_rates(probabilities: np.ndarray, rates: Sequence[float | None]) -> np.ndarray:
    """Return a multiplier for each label, such that each one with a rate is the likeliest in that share of records.

    This keeps the order in which the model ranks the records and moves only the cut, so it mends an expert who is
    consistently too high or too low.

    Args:
        probabilities: (records, labels), of a fair sample.
        rates: for each label, a share above 0 and below 1, or None to leave it free.
    """
    scores, offsets = np.log(np.maximum(probabilities, TINY)), np.zeros(len(rates))
    known = [(label, rate) for label, rate in enumerate(rates) if rate is not None]
    for _ in range(ROUNDS):
        before = offsets.copy()
        for label, rate in known[: len(rates) - 1]:  # the last of all labels takes what is left
            rivals = np.delete(scores + offsets, label, axis=1).max(axis=1)
            offsets[label] = _cut(rivals - scores[:, label], rate)
        if np.allclose(before, offsets, atol=1e-3):
            break
    return np.exp(offsets)


def _cut(needs: np.ndarray, share: float) -> float:
    """Return a number that about this share of `needs` is below. Equal ones can't be parted."""
    values, counts = np.unique(needs, return_counts=True)
    cuts = np.concatenate([values[:1] - 0.01, (values[1:] + values[:-1]) / 2, values[-1:] + 0.01])
    return float(cuts[np.abs(np.append(0, counts.cumsum()) - share * len(needs)).argmin()])
