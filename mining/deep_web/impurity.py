"""What the sample says of each cell's outputs: how mixed they are, and whether the order of results matters."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

_STRENGTHS = np.geomspace(0.05, 100, 23)
_ORDER_Z = 2.5
_HEDGE = 0.5


class Tally:
    """One output's values, counted in each sampled cell. Cells are numbered from 0, without gaps."""

    def __init__(self, cells: NDArray[np.intp], codes: NDArray[np.intp]) -> None:
        self.cells, self.codes = cells, codes
        self.sizes = np.bincount(cells)
        width = codes.max() + 1
        pairs, self._pair, self._counts = np.unique(cells * width + codes, return_inverse=True, return_counts=True)
        self._cell, self._code = np.divmod(pairs, width)
        # Each cell has one vote, so that a heavily sampled cell doesn't set the prior. The last value is yet unseen.
        votes = np.append(np.bincount(self._code, self._counts / self.sizes[self._cell]), 0.5)
        self._prior = votes / votes.sum()
        self.strength = self._likeliest_strength()

    def _likeliest_strength(self) -> float:
        """Return the prior's weight in records, by empirical Bayes: low where cells are pure, high where alike."""
        strengths = _STRENGTHS[:, None]
        repeated = self._counts > 1  # a value seen once adds log(strength) and a constant
        mass = strengths * self._prior[self._code[repeated]]
        sizes, times = np.unique(self.sizes, return_counts=True)
        evidence = (gammaln(mass + self._counts[repeated]) - gammaln(mass)).sum(axis=1)
        evidence += (~repeated).sum() * np.log(_STRENGTHS) + (gammaln(strengths) - gammaln(strengths + sizes)) @ times
        evidence -= np.log(_STRENGTHS / 2) ** 2 / 8  # a weak pull toward 2 while cells hold single records
        return float(_STRENGTHS[evidence.argmax()])

    @property
    def prior_impurity(self) -> float:
        return float(1 - self._prior @ self._prior)

    def impurities(self) -> NDArray[np.float64]:
        """Return each cell's Gini impurity under its Dirichlet posterior mean."""
        return 1 - self._squares() / (self.sizes + self.strength) ** 2

    def impurities_without(self) -> NDArray[np.float64]:
        """Return, for each record, the impurity that its cell would have without it."""
        mass = self._counts[self._pair] + self.strength * self._prior[self.codes]
        return 1 - (self._squares()[self.cells] - 2 * mass + 1) / (self.sizes[self.cells] - 1 + self.strength) ** 2

    def _squares(self) -> NDArray[np.float64]:
        mass = self.strength * self._prior
        return np.bincount(self._cell, self._counts * (self._counts + 2 * mass[self._code])) + mass @ mass

    def follows_order(self, order: NDArray[np.intp]) -> bool:
        """Whether records that are next to each other in `order`, by cell and offset, agree more than chance allows.

        This is the runs test of Wald and Wolfowitz, for any number of values and summed over cells.
        """
        cells, codes = self.cells[order], self.codes[order]
        agreements = ((cells[1:] == cells[:-1]) & (codes[1:] == codes[:-1])).sum()
        n, counts = self.sizes.astype(float), self._counts.astype(float)
        pairs = np.bincount(self._cell, counts * (counts - 1))
        triples = np.bincount(self._cell, counts * (counts - 1) * (counts - 2))
        variance = (pairs * (n - 3) + pairs**2 / n - 2 * triples) / (n * np.maximum(n - 1, 1))
        return bool(agreements - (pairs / n).sum() > _ORDER_Z * np.sqrt(max(variance.sum(), 0)) + 1e-9)


def hedged_impurities(
    tallies: list[Tally], sampled: NDArray[np.intp], positions: NDArray[np.intp], counts: NDArray[np.int64]
) -> NDArray[np.float64]:
    """Return every cell's impurity over all outputs, plus a part of that of the cells which share its input values.

    A cell judged by its own records alone is dropped just when it has missed its minority, and the miss stays.
    """
    own, sizes = np.sum([tally.impurities() for tally in tallies], axis=0), counts[sampled]
    shared = [(np.bincount(at, sizes * own) / np.bincount(at, sizes).clip(min=1))[at] for at in positions[sampled].T]
    # One value for all cells not yet visited, which `visit_chances` relies on.
    impurities = np.full(len(counts), (1 + _HEDGE) * sum(tally.prior_impurity for tally in tallies))
    impurities[sampled] = own + _HEDGE * np.mean(shared, axis=0)
    return impurities


def tilts(
    tallies: list[Tally], sampled: NDArray[np.intp], positions: NDArray[np.intp], counts: NDArray[np.int64]
) -> NDArray[np.float64]:
    """Return a factor for each record, with mean 1 in every cell, that undoes the bias of choosing by impurity.

    A record of a minority draws more records to its cell, and they dilute it. So each record counts as it would have
    in the allotment made without it. That removes the bias to first order.
    """
    cells, sizes = tallies[0].cells, tallies[0].sizes
    hedged = hedged_impurities(tallies, sampled, positions, counts)[sampled][cells]
    change = np.sum([tally.impurities_without() - tally.impurities()[cells] for tally in tallies], axis=0)
    factors = (1 + change / hedged) ** (-0.5 * (1 - sizes / counts[sampled])[cells])
    return factors * (sizes / np.bincount(cells, factors))[cells]
