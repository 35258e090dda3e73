"""Supports and their intervals from a sample that is spread unevenly over cells of known size.

A cell's unseen records have the mean of its Dirichlet posterior. The prior is shared: a ridge regression of the cells'
frequencies on their input values, weighted so that what shrinkage takes from one cell it gives to the others (the
self-benchmarking of You and Rao, 2002). So a support is a weighted sum of cell frequencies, and its error has two
parts: sampling within cells, and cells standing in for one another.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import splu

from learners.rules.conditions import Mask

Floats = NDArray[np.float64]

Z = 1.959964  # 95% intervals
_RIDGE = 2.0  # an input value's effect is trusted as much as its prior after this many records


class Supports(NamedTuple):
    estimates: Floats
    lows: Floats
    highs: Floats


class Network:
    def __init__(
        self,
        positions: NDArray[np.intp],
        counts: NDArray[np.int64],
        chances: Floats,
        cells: NDArray[np.intp],
        runs: NDArray[np.intp],
        tilts: Floats,
        strength: float,
    ) -> None:
        """`positions` (cells × inputs), `counts` and `chances` describe every cell; the next three, each record."""
        self.counts = counts.astype(float)
        self.sampled, member = np.unique(cells, return_inverse=True)
        self.by_cell, self.tilted_by_cell = _summing(member, np.ones(len(member))), _summing(member, tilts)
        self.sizes = np.bincount(member).astype(float)
        self.squared_tilts = np.bincount(member, tilts**2)
        self.unseen = self.counts - np.bincount(cells, minlength=len(counts))
        self.borrowed = self.unseen.copy()  # of each cell's records, how many the prior speaks for
        self.borrowed[self.sampled] *= strength / (self.sizes + strength)

        self.features = _features(positions)
        self.sampled_features = self.features[self.sampled]
        stand_ins = (self.counts * (1 / chances.clip(min=1e-12) - 1))[self.sampled]
        say = self.borrowed[self.sampled] + stand_ins + 1e-9
        self.say = say * (self.sizes * (strength + 1) / (self.sizes + strength)).sum() / say.sum()
        penalty = sparse.diags_array(np.append(0, np.full(self.features.shape[1] - 1, _RIDGE)))
        gram = self.sampled_features.T @ sparse.diags_array(self.say) @ self.sampled_features
        self.solve = splu((gram + penalty).tocsc()).solve

        _, first, run = np.unique(runs, return_index=True, return_inverse=True)
        self.by_run, self.run_lengths = _summing(run, np.ones(len(run))), np.bincount(run).astype(float)
        self.run_cells = member[first]
        self.mean_run = np.bincount(self.run_cells, self.run_lengths**2) / self.sizes

    def supports(self, domain: Mask, held: Mask) -> Supports:
        """Estimate the share of all records that lie in the cells of `domain` and hold each column of `held`.

        `held` is records × itemsets, and says whether a sampled record has an itemset's outputs.
        """
        inside, size = domain[self.sampled], self.counts[domain].sum()
        if not size:
            return Supports(*np.zeros((3, held.shape[1])))
        hits = self.tilted_by_cell @ held
        weights = inside * (self.counts - self.borrowed)[self.sampled]
        weights += self.say * (self.sampled_features @ self.solve(self.features.T @ (self.borrowed * domain)))
        least = inside @ (self.by_cell @ held)
        most = least + self.unseen[domain].sum()
        total = (weights / self.sizes @ hits).clip(least, most)
        shares = total / size
        lows, highs = wilson(shares, self._variances(domain, weights, hits, held) / size**2, self._rarest)
        # While no record has shown otherwise, all of the domain may hold the itemset, or none of it.
        lows, highs = np.where(least == 0, 0, lows), np.where(least == inside @ self.sizes, 1, highs)
        bounded = (np.clip(bound * size, least, most) for bound in (shares, lows, highs))
        return Supports(*(bound / self.counts.sum() for bound in bounded))

    @property
    def _rarest(self) -> float:
        return 0.5 / (self.sizes.sum() + 1)

    def _variances(self, domain: Mask, weights: Floats, hits: Floats, held: Mask) -> Floats:
        sizes, counts = self.sizes[:, None], self.counts[self.sampled]
        means = (hits / sizes).clip(max=1)
        fitted = self.sampled_features @ self.solve(self.sampled_features.T @ (self.say[:, None] * means))
        prior = fitted.clip(self._rarest, 1 - self._rarest)
        spreads = hits * (1 - means) / np.maximum(sizes - 1, 1)
        strength = self._strength(means - fitted, spreads)
        posterior = (hits + strength * prior) / (sizes + strength)
        within = posterior * (1 - posterior) * (sizes + strength) / (sizes + strength + 1)
        clustering = 1 + self._run_correlation(held) * (self.mean_run[:, None] - 1)
        leverage = weights**2 * (1 - self.sizes / counts) * self.squared_tilts / self.sizes**2
        # What no sampled record holds may still be held by a few in as many records.
        sampling = np.maximum(leverage @ (within * clustering), leverage.sum() * self._rarest)

        excess = -self.counts * domain
        excess[self.sampled] += weights
        # Cells depart from the prior by their own effect, and by the luck of holding finitely many records.
        noise = prior * (1 - prior)
        own, luck = (self._summed(part, noise) for part in (excess**2, excess**2 / self.counts.clip(min=1)))
        between = (own + strength * luck) / (strength + 1)
        unbalanced = self.features.T @ excess
        overall = self.say @ prior / self.say.sum()
        return sampling + between + overall * (1 - overall) / _RIDGE * (unbalanced @ unbalanced)

    def _summed(self, weights: Floats, noise: Floats) -> Floats:
        """Weigh the noise of every cell, where those without a record have the mean of the others."""
        known = weights[self.sampled]
        return (known + (weights.sum() - known.sum()) * self.say / self.say.sum()) @ noise

    def _strength(self, residuals: Floats, spreads: Floats) -> Floats:
        """Return each itemset's ratio of variance within cells to that between them, by moments."""
        freedom = 1 - 1 / self.sizes
        within = freedom @ spreads + 1e-6
        between = (freedom @ (residuals**2 - spreads / self.sizes[:, None])).clip(min=0) + 1e-7
        return (within / between).clip(0.2, 50)

    def _run_correlation(self, held: Mask) -> Floats:
        """Return how much more alike the records of one request are than those of their cell."""
        if self.mean_run.max() == 1:
            return np.zeros(held.shape[1])
        sizes, plain = self.sizes[:, None], self.by_cell @ held
        spreads = plain * (1 - plain / sizes) / np.maximum(sizes - 1, 1)
        hits, lengths = self.by_run @ held, self.run_lengths[:, None]
        expected = (self.run_lengths - 1) @ spreads[self.run_cells]
        return ((expected - (hits * (1 - hits / lengths)).sum(axis=0)) / (expected + 1e-9)).clip(min=0)


def direct_supports(held: Mask, population: int) -> Supports:
    """Count a uniform sample, records × itemsets."""
    records, shares = len(held), held.mean(axis=0)
    rarest = 0.5 / (records + 1)
    likely = shares.clip(rarest, 1 - rarest)
    return Supports(shares, *wilson(shares, likely * (1 - likely) * (1 / records - 1 / population), rarest))


def wilson(shares: Floats, variances: Floats, rarest: float) -> tuple[Floats, Floats]:
    """Return Wilson's interval at the number of records that would give these variances."""
    likely = shares.clip(rarest, 1 - rarest)
    pull = Z**2 * variances / (likely * (1 - likely))
    middle, half = shares + pull / 2, np.sqrt(pull * shares * (1 - shares) + pull**2 / 4)
    return ((middle - half) / (1 + pull)).clip(0, shares), ((middle + half) / (1 + pull)).clip(shares, 1)


def _summing(groups: NDArray[np.intp], weights: Floats) -> sparse.csr_array:
    return sparse.csr_array((weights, (groups, np.arange(len(groups)))))


def _features(positions: NDArray[np.intp]) -> sparse.csr_array:
    """Return an intercept and each input's one-hot values, cells × features."""
    widths = positions.max(axis=0) + 1
    columns = np.column_stack([np.zeros(len(positions), np.intp), 1 + positions + widths.cumsum() - widths])
    starts = np.arange(len(positions) + 1) * columns.shape[1]
    return sparse.csr_array((np.ones(columns.size), columns.ravel(), starts))
