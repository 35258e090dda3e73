"""Whether counts are beyond chance, once every rule that could have been reported is allowed for (Webb, 2007)."""

from math import comb, log

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammaln, xlogy

FALSE_ALARMS = 0.002  # the chance, at most, that one search of independent columns reports a rule


def needed(tests: float) -> float:
    """Return the surprise that one of so many tests must reach."""
    return log(max(tests, 1) / FALSE_ALARMS)


def needed_for(conditions: int, items: int, conclusions: int) -> float:
    return needed(comb(items, conditions) * conclusions)


def information(total: ArrayLike, covered: ArrayLike, concluded: ArrayLike, hits: ArrayLike) -> NDArray[np.float64]:
    """Return half the G statistic of a 2 × 2 table, negative if there are fewer hits than chance gives.

    It is a quick and slightly generous stand-in for `surprise`.
    """
    n, a, c, h = (np.asarray(counts, dtype=float) for counts in (total, covered, concluded, hits))
    cells, margins = (h, a - h, c - h, n - a - c + h, n), (a, n - a, c, n - c)
    gain = sum(xlogy(cell, cell) for cell in cells) - sum(xlogy(margin, margin) for margin in margins)
    return np.sign(h * n - a * c) * np.abs(gain)


def surprise(total: ArrayLike, covered: ArrayLike, concluded: ArrayLike, hits: ArrayLike) -> NDArray[np.float64]:
    """Return -log p of so many hits by Fisher's exact test, or just under it.

    Each further term of the tail is at most `ratio` of the one before, so a geometric series bounds their sum.
    """
    n, a, c, h = (np.asarray(counts, dtype=float) for counts in (total, covered, concluded, hits))
    cells, margins = (h, a - h, c - h, n - a - c + h, n), (a, n - a, c, n - c)
    exactly = sum(gammaln(cell + 1) for cell in cells) - sum(gammaln(margin + 1) for margin in margins)
    ratio = (a - h) * (c - h) / ((h + 1) * (n - a - c + h + 1))
    return np.maximum(0, exactly + np.log(np.maximum(1 - ratio, 1e-300))) * (ratio < 1)
