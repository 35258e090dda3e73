"""The functions of a record that the model adds up: column effects, main directions, bumps and answered rules."""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from learners.columns import Codes, Column, Floats, indicators, passing
from learners.model.tuning import T
from learners.pool import Pool
from learners.rules import Rule
from learners.rules.conditions import Mask

MAX_EFFECTS = 900  # wide tables get fewer steps a column


class Basis:
    """What the features take from the pool alone. Tables have one row for each code of each column, in turn.

    Attributes:
        effects: (codes, features), each column's trend and steps, or its values.
        owners: the column of each effect.
        variances: each effect's prior variance.
        directions: (effects, directions), the pool's principal components. Labels tend to follow them.
        distances: (codes, landmarks), each column's part of the squared distance to each landmark.
    """

    def __init__(self, pool: Pool) -> None:
        self.columns = pool.columns
        count = max(len(self.columns), 1)
        steps = int(np.clip(MAX_EFFECTS // count - 1, 1, T.nsteps))
        described = [_describe(*pair, steps) for pair in zip(self.columns, pool.codes.T, strict=True)]
        tables = [table for table, _, _ in described] or [np.zeros((0, 0))]
        places = [place for _, _, place in described]
        self.effects = sparse.block_diag(tables, format="csr", dtype=np.float32)
        self.variances = np.concatenate([[], *(variances for _, variances, _ in described)]) / count
        self.owners = np.repeat(np.arange(len(tables)), [table.shape[1] for table in tables])
        self.code_owners = np.repeat(np.arange(len(self.columns)), [column.size for column in self.columns])
        self.starts = np.searchsorted(self.code_owners, np.arange(len(self.columns) + 1))
        self.sample = indicators(self.columns, pool.codes)
        self._sample_effects = (self.sample @ self.effects).toarray()
        self.directions = self._find_directions()
        self._sample_linear = self.linear(self.sample)
        self._places = places
        self._landmarks = self._find_landmarks(pool)
        self.distances = np.vstack(
            [np.zeros((0, len(self._seeds))), *map(_squared_distances, places, self._landmarks)], dtype=np.float32
        )
        self._between = np.array([_squared_distances(marks, marks) for marks in self._landmarks], dtype=np.float32)
        self.passes = lru_cache(maxsize=8192)(self._passes)
        self._condition_passes = lru_cache(maxsize=8192)(partial(passing, self.columns))

    def linear(self, records: sparse.csr_array) -> Floats:
        """Return the effects and directions of any records."""
        effects = (records @ self.effects).toarray()
        return np.hstack([effects, effects @ self.directions])

    def working_linear(self, records: sparse.csr_array) -> Floats:
        """Return the same, faster, for records that start with the sample."""
        known = self._sample_linear
        return np.vstack([known, self.linear(records[len(known) :])]) if records.shape[0] > len(known) else known

    def bumps(self, relevance: Floats) -> tuple[Floats, Floats]:
        """Return Nyström features of a Gaussian kernel over columns weighted by `relevance`, as two tables.

        The features are `exp(indicators @ first) @ second`.
        """
        if not self.columns:
            return self.distances, np.zeros((len(self._seeds),) * 2, dtype=np.float32)
        weights = (relevance / relevance.sum() * T.width / 2).astype(np.float32)
        kernel = np.exp(-np.tensordot(weights, self._between, 1).astype(float))
        whitening = np.linalg.inv(np.linalg.cholesky(kernel + 1e-3 * np.eye(len(kernel)))).T
        return -weights[self.code_owners, None] * self.distances, whitening.astype(np.float32)

    def _passes(self, rule: Rule) -> Mask | None:
        """Return the codes that a rule lets through, or None if the model's columns can't express it."""
        passes = np.ones(len(self.code_owners), dtype=bool)
        for condition in rule.conditions:
            if (found := self._condition_passes(condition)) is None:
                return None
            passes[self.code_owners == found[0]] &= found[1]
        return passes

    def _find_directions(self) -> Floats:
        scales = np.sqrt(self.variances).astype(np.float32)
        count = min(T.npc, *self._sample_effects.shape)
        if not count:
            return np.zeros((0, 0), dtype=np.float32)
        _, spreads, axes = randomized_svd(self._sample_effects * scales, count, random_state=0)
        directions = scales[:, None] * axes.T * spreads**T.pcpow
        return directions / np.sqrt(np.square(self._sample_effects @ directions).sum(axis=1).mean())

    def _find_landmarks(self, pool: Pool) -> Sequence[Floats]:
        """Return each column's part of the landmarks. Each is a mean of neighbours, so that none copies a record."""
        self._seeds = pool.rng(3).permutation(len(pool.sample))[: T.marks]
        parts = [place[codes] for place, codes in zip(self._places, pool.codes.T, strict=True)]
        points = np.hstack([np.zeros((len(pool.sample), 0)), *parts])
        nearest = np.argsort(_squared_distances(points[self._seeds], points), axis=1, kind="stable")[:, : T.near]
        return [part[nearest].mean(axis=1) for part in parts]


def _describe(column: Column, codes: Codes, steps: int) -> tuple[Floats, Floats, Floats]:
    """Return a column's effects by code, their prior variances, and each code's place for measuring distance."""
    shares = np.bincount(codes, minlength=column.size) / len(codes)

    def centred(table: Floats) -> Floats:
        return table - shares @ table

    def spread(table: Floats) -> float:
        return max(float(shares @ np.square(table).sum(axis=1)), 1e-9)

    if (positions := column.positions) is None:
        values = centred(np.eye(column.size)[:, shares > 0])
        values[shares == 0] = 0  # an unseen value says nothing
        if values.shape[1] == 2:
            values = values[:, :1] * 2**0.5
        scale = max(spread(values), T.minspread)
        return values, np.full(values.shape[1], T.cat / scale), values / scale**0.5
    present = shares[:-1] / shares[:-1].sum()
    ranks = present.cumsum() - present / 2
    scaled = positions / (np.abs(positions).max() or 1)
    deviations = scaled - present @ scaled
    score = (deviations / (np.sqrt(present @ deviations**2) or 1)).clip(-3, 3)
    mix = T.rankmix
    trend = (1 - mix) * score + mix * (ranks - 0.5) * 12**0.5
    trend = np.append(trend - present @ trend, 0)[:, None]
    trend /= spread(trend) ** 0.5
    cuts = np.unique(np.searchsorted(present.cumsum(), (np.arange(steps) + 0.5) / steps).clip(0, len(present) - 2))
    stairs = (np.arange(len(present))[:, None] > cuts).astype(float)
    stairs = np.vstack([stairs - present @ stairs, np.zeros(len(cuts))])
    gap = centred(np.eye(column.size)[:, -1:])[:, : int(shares[-1] > 0)]
    variances = [T.lin, *[T.step / spread(stairs)] * len(cuts), *[T.cat * T.gap] * gap.shape[1]]
    return np.hstack([trend, stairs, gap]), np.array(variances), np.hstack([trend, gap])


def _squared_distances(these: Floats, those: Floats) -> Floats:
    return np.square(these).sum(axis=1)[:, None] + np.square(those).sum(axis=1) - 2 * these @ those.T
