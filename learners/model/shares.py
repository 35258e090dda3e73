"""What an answer says: that a share lies between two edges, which the expert sees blurred."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from learners.answers import SHARES
from learners.columns import Floats

STEP_EDGES = np.array([low for low, _ in SHARES.values()][1:])
OPEN = 10.0  # an edge that no share comes near


class Update(NamedTuple):
    """How a normal belief about a share changes: the mean by `variance * pull`, the variance by `variance² * grip`."""

    chance: Floats  # of the answer, under that belief
    pull: Floats
    grip: Floats


def edges(shares: Floats, sizes: NDArray[np.number]) -> Floats:
    """Move edges to halfway between the shares that a group of each size can have."""
    between = (np.ceil(shares * sizes - 1e-9) - 0.5) / sizes
    return np.where(shares <= 0, -OPEN, np.where(shares >= 1, OPEN, between))


def blur(edge: Floats, noise: Floats | float) -> Floats:
    """Return the variance of an edge for an expert whose error has a spread of `noise` in log-odds."""
    edge = edge.clip(0.05, 0.95)
    return np.square(noise * edge * (1 - edge))


def update(mean: Floats, variance: Floats, low: Floats, high: Floats, noise: Floats | float) -> Update:
    below, above = np.sqrt(variance + blur(low, noise)), np.sqrt(variance + blur(high, noise))
    start, end = ((low - mean) / below).clip(-9, 8), ((high - mean) / above).clip(-8, 9)
    end = np.maximum(end, start + 0.02)  # far away, edges with different blurs would cross
    chance = np.where(start > 0, ndtr(-start) - ndtr(-end), ndtr(end) - ndtr(start)).clip(1e-30)
    at_start, at_end = density(start) / below / chance, density(end) / above / chance
    pull = at_start - at_end
    return Update(chance, pull, pull**2 + end * at_end / above - start * at_start / below)


def expected_grip(mean: Floats, variance: Floats, sizes: NDArray[np.number], noise: float) -> Floats:
    """Return the mean `grip` of a five-step answer. It is greatest for a share that may fall either side of an edge."""
    steps = edges(STEP_EDGES[:, None], sizes)
    spread = np.sqrt(variance + blur(steps, noise))
    scores = (steps - mean) / spread
    chances = np.diff(ndtr(scores), axis=0, prepend=0, append=1)
    pulls = np.diff(density(scores) / spread, axis=0, prepend=0, append=0)
    return (pulls**2 / (chances + 1e-6)).sum(axis=0)


def density(scores: Floats) -> Floats:
    return np.exp(-np.square(scores) / 2) * 0.3989422804
