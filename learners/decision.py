"""From probabilities to labels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

ROUNDS = 25
TINY = 1e-30


def decide(
    probabilities: np.ndarray, weights: ArrayLike = 1, floor: float = 0, unsupported: Sequence[int] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """Return each record's label by position, or -1 if it is undetermined, and the probability of that label.

    The weights choose the label, provided that its part of the weighted probabilities reaches the floor. Otherwise
    the likeliest label stands, if its own probability does. So a weight wins records for its label, and never leaves
    a record undetermined that would have had a label. A record gets none if two labels tie for the lead, or if the
    likeliest is `unsupported`.
    """
    records = np.arange(len(probabilities))
    likeliest = probabilities.argmax(axis=1)
    weighted = probabilities * np.asarray(weights)
    totals = weighted.sum(axis=1)
    weighted[:, list(unsupported)] = 0
    preferred = weighted.argmax(axis=1)
    is_clear = weighted[records, preferred] >= floor * totals
    leaders = probabilities == probabilities[records, likeliest][:, None]
    is_open = np.isin(likeliest, unsupported) | (leaders.sum(axis=1) > 1)
    chosen = np.where(is_clear & ~is_open, preferred, likeliest)
    confidences = probabilities[records, chosen]
    is_determined = (is_clear | (confidences >= floor)) & ~is_open
    return np.where(is_determined, chosen, -1), confidences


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
        rates: for each label, a share from 0 to 1, or None to leave it free.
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
