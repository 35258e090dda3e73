"""What the model's features take from the pool alone: column effects, main directions and landmarks."""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from learners.columns import Codes, Column, Floats, indicators, passing
from learners.model.regression import inverse_root
from learners.pool import Pool
from learners.rules import Rule
from learners.rules.conditions import Mask

MAX_EFFECTS = 900  # wide tables get fewer steps a column
MAX_STEPS = 9
LANDMARKS = 96
NEIGHBOURS = 5  # records averaged into each landmark
SHARPNESS = 1.25  # a bump falls by this in its logarithm per unit of mean squared distance
DIRECTIONS = 8
CLUMPED = 2.2  # kurtosis less squared skewness is 1 for two points, 1.8 for an even spread and 3 for a bell
MIN_SPREAD = 0.2  # a category that hardly varies is not scaled up as far as the others

# Prior variances of the log-odds. A column's is divided by the number of columns.
TREND, STEPS, VALUES = 6.0, 6.0, 16.0
LONG_AXES, CLUMPED_AXES = 10.0, 24.0


class Described(NamedTuple):
    """One column, as tables with a row for each code."""

    effects: Floats  # a trend and steps, or the values
    variances: Floats  # each effect's prior variance
    places: Floats  # coordinates for measuring distance


class Basis:
    """Tables have a row for each code of each column, in turn, so `indicators @ table` evaluates one on records.

    Attributes:
        effects: (codes, effects), with their prior `variances` and the column that `owners` each.
        directions: (codes, directions), principal components that labels are likely to follow.
        distances: (codes, landmarks), each column's part of the squared distance to each landmark.
    """

    def __init__(self, pool: Pool) -> None:
        self.columns, self.sampled = pool.columns, len(pool.sample)
        count = len(self.columns)
        steps = int(np.clip(MAX_EFFECTS // max(count, 1) - 1, 1, MAX_STEPS))
        described = [_describe(*pair, steps) for pair in zip(self.columns, pool.codes.T, strict=True)]
        self.code_owners = np.repeat(np.arange(count), [column.size for column in self.columns])
        self.owners = np.repeat(np.arange(count), [len(one.variances) for one in described])
        self.effects = _side_by_side([one.effects for one in described])
        self.variances = np.concatenate([[], *(one.variances / count for one in described)])

        sample, places = indicators(self.columns, pool.codes), _side_by_side([one.places for one in described])
        points = (sample @ places).toarray().astype(float)
        self.directions = (places @ _directions(points)).astype(np.float32)
        self._sample_linear = self.linear(sample)

        seeds = pool.rng(3).permutation(len(points))[:LANDMARKS]
        nearest = np.argsort(_squared_distances(points[seeds], points), axis=1, kind="stable")[:, :NEIGHBOURS]
        landmarks = [
            one.places[codes[nearest]].mean(axis=1) for one, codes in zip(described, pool.codes.T, strict=True)
        ]
        distances = (_squared_distances(one.places, marks) for one, marks in zip(described, landmarks, strict=True))
        self.distances = np.vstack([np.zeros((0, len(seeds))), *distances], dtype=np.float32)
        between = [_squared_distances(marks, marks) for marks in landmarks]
        self._between = np.array(between).reshape(count, len(seeds), len(seeds))
        self.passes = lru_cache(maxsize=8192)(self._passes)
        self._condition_passes = lru_cache(maxsize=8192)(partial(passing, self.columns))

    def linear(self, records: sparse.csr_array) -> Floats:
        """Return the effects and directions of any records."""
        return np.hstack([(records @ self.effects).toarray(), records @ self.directions])

    def working_linear(self, records: sparse.csr_array) -> Floats:
        """Return the same, faster, for records that start with the sample."""
        known = self._sample_linear
        return np.vstack([known, self.linear(records[len(known) :])]) if records.shape[0] > len(known) else known

    def bumps(self, relevance: Floats) -> tuple[Floats, Floats]:
        """Return Nyström features of a Gaussian kernel over columns weighted by `relevance`, as two tables.

        The features are `exp(indicators @ first) @ second`.
        """
        weights = relevance / (relevance.sum() or 1) * SHARPNESS
        kernel = np.exp(-np.tensordot(weights, self._between, 1))
        whitening = inverse_root(kernel + 1e-3 * np.eye(len(kernel))).T
        return -weights.astype(np.float32)[self.code_owners, None] * self.distances, whitening.astype(np.float32)

    def _passes(self, rule: Rule) -> Mask | None:
        """Return the codes that a rule lets through, or None if the model's columns can't express it."""
        passes = np.ones(len(self.code_owners), dtype=bool)
        for condition in rule.conditions:
            if (found := self._condition_passes(condition)) is None:
                return None
            passes[self.code_owners == found[0]] &= found[1]
        return passes


def _directions(points: Floats) -> Floats:
    """Return the principal axes that are long, or along which records fall into two clumps, scaled by that promise."""
    gram = points.T @ points if points.shape[1] <= len(points) else points @ points.T
    spreads, axes = np.linalg.eigh(gram / len(points))
    real = spreads > 1e-6 * spreads.max(initial=0)
    spreads, axes = spreads[real], axes[:, real]
    if not len(spreads):
        return np.zeros((points.shape[1], 0))
    axes = axes if len(axes) == points.shape[1] else points.T @ axes
    axes = axes / (points @ axes).std(axis=0)
    scores = points @ axes
    squares = np.square(scores)
    clumping = (CLUMPED - np.square(squares).mean(axis=0) + (squares * scores).mean(axis=0) ** 2).clip(0)
    promise = LONG_AXES * spreads**3 / (spreads**3).sum() + CLUMPED_AXES * clumping**2 / max((clumping**2).sum(), 1)
    best = np.argsort(-promise)[:DIRECTIONS]
    return axes[:, best] * np.sqrt(promise[best])


def _describe(column: Column, codes: Codes, steps: int) -> Described:
    shares = np.bincount(codes, minlength=column.size) / len(codes)
    values = (np.eye(column.size) - shares) * (shares > 0)[:, None]  # an unseen value says nothing

    def spread(table: Floats) -> float:
        return max(float(shares @ np.square(table).sum(axis=1)), 1e-9)

    if (positions := column.positions) is None:
        values = values[:, shares > 0]
        values = values[:, :1] * 2**0.5 if values.shape[1] == 2 else values
        values /= max(spread(values), MIN_SPREAD) ** 0.5
        return Described(values, np.full(values.shape[1], VALUES), values)
    present = shares[:-1] / shares[:-1].sum()
    scaled = positions / (np.abs(positions).max() or 1)
    deviations = scaled - present @ scaled
    scores = (deviations / (np.sqrt(present @ deviations**2) or 1)).clip(-3, 3)
    ranks = (present.cumsum() - present / 2) * 12**0.5
    trend = scores + ranks
    trend = np.append(trend - present @ trend, 0)[:, None]
    trend /= spread(trend) ** 0.5
    quantiles = (np.arange(steps) + 0.5) / steps
    quantiles = 0.6 * quantiles + 0.2 * (1 - np.cos(np.pi * quantiles))  # closer together at the ends
    cuts = np.unique(np.searchsorted(present.cumsum(), quantiles).clip(0, len(present) - 2))
    stairs = (np.arange(len(present))[:, None] > cuts).astype(float)
    stairs = np.vstack([stairs - present @ stairs, np.zeros(len(cuts))])
    gap = values[:, -1:] if shares[-1] else values[:, :0]
    variances = [TREND, *[STEPS / spread(stairs)] * len(cuts), *[VALUES] * gap.shape[1]]
    return Described(np.hstack([trend, stairs, gap]), np.array(variances), np.hstack([trend, gap]))


def _side_by_side(tables: list[Floats]) -> sparse.csr_array:
    return sparse.csr_array(sparse.block_diag(tables or [np.zeros((0, 0))], dtype=np.float32))


def _squared_distances(these: Floats, those: Floats) -> Floats:
    return np.square(these).sum(axis=1)[:, None] + np.square(those).sum(axis=1) - 2 * these @ those.T
