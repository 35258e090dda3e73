"""The features of one fit, their prior variances, and how the answers re-weigh them."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
from scipy import sparse

from learners.columns import Floats
from learners.model.basis import Basis
from learners.model.scorer import Scorer
from learners.rules import Rule

MAX_RULES = 48
BUMPS, RULE, CONSTANT = 40.0, 0.3, 4.0  # prior variances of the log-odds

# Imaginary observations which say that a multiplier of the prior is 1.
OVERALL_FIRMNESS, GROUP_FIRMNESS, WEIGHT_FIRMNESS = 1.0, 0.45, 1.0
DAMPING = 0.8


class Features:
    """Column effects, main directions, bumps, answered rules and a constant, in that order.

    Only the first `MAX_RULES` of `rules` get a feature.

    Attributes:
        values: (records, features) for the working records.
        groups: each feature's group: its column, or one of four more for the other kinds.
    """

    def __init__(self, basis: Basis, records: sparse.csr_array, rules: Iterable[Rule], relevance: Floats) -> None:
        self.basis, self._records = basis, records
        expressed = (found for found in map(basis.passes, dict.fromkeys(rules)) if found is not None)
        passes = list(islice(expressed, MAX_RULES))
        self._passes = np.array(passes, dtype=bool).reshape(len(passes), records.shape[1]).T
        covered = self._covered(records)
        self._rule_means = covered[: basis.sampled].mean(axis=0)
        counts = [basis.directions.shape[1], basis.distances.shape[1], len(passes), 1]
        self._stops = np.cumsum([len(basis.variances), *counts])
        self.bumps, self.rules = slice(*self._stops[1:3]), slice(*self._stops[2:4])
        self.groups = np.concatenate([basis.owners, np.repeat(len(basis.columns) + np.arange(4), counts)])
        self.variances = np.concatenate([basis.variances, np.repeat([1, BUMPS, RULE, CONSTANT], counts)])
        self.values = np.ones((records.shape[0], len(self.groups)), dtype=np.float32)
        self.values[:, : self.bumps.start] = basis.working_linear(records)
        self.values[:, self.rules] = covered - self._rule_means
        self.focus(relevance)

    def focus(self, relevance: Floats) -> None:
        """Reshape the bumps so that they depend on each column as far as it is relevant."""
        self.relevance = relevance
        self._exponents, self._whitening = self.basis.bumps(relevance)
        bumps = np.exp(self._records @ self._exponents) @ self._whitening
        self._bump_means = bumps[: self.basis.sampled].mean(axis=0)
        self.values[:, self.bumps] = bumps - self._bump_means

    def of(self, records: sparse.csr_array) -> Floats:
        """Return the features of any records."""
        bumps = np.exp(records @ self._exponents) @ self._whitening - self._bump_means
        rules = self._covered(records) - self._rule_means
        return np.hstack([self.basis.linear(records), bumps, rules, np.ones((len(bumps), 1), dtype=np.float32)])

    def scorer(self, weights: Floats, labels: int) -> Scorer:
        """Fold weights, shaped (scores, features), into look-up tables."""
        effects, directions, bumps, rules, constant = np.split(weights.T, self._stops[:-1])
        return Scorer(
            columns=self.basis.columns,
            labels=labels,
            constant=constant[0] - self._bump_means @ bumps - self._rule_means @ rules,
            effects=self.basis.effects @ effects + self.basis.directions @ directions,
            exponents=self._exponents,
            bump_weights=self._whitening @ bumps,
            passes=self._passes,
            rule_weights=rules,
        )

    def _covered(self, records: sparse.csr_array) -> Floats:
        return (records @ (~self._passes).astype(np.float32) == 0).astype(np.float32)


class Relevance:
    """Multipliers of the prior variances, learned by MacKay's updates: one overall, one a group and one a weight."""

    def __init__(self, features: Features, scores: int) -> None:
        self._base, self._groups = features.variances, features.groups
        self.overall = 1.0
        self._of_groups = np.ones(self._groups[-1] + 1)
        self._of_weights = np.ones((scores, len(self._groups)))
        self._firmness = np.full(len(self._groups), WEIGHT_FIRMNESS)
        self._firmness[features.bumps] = 1e6  # their order means nothing

    @property
    def of_columns(self) -> Floats:
        return self._of_groups[:-4].copy()

    @property
    def variances(self) -> Floats:
        return (self._base * self.overall * self._of_groups[self._groups] * self._of_weights).astype(np.float32)

    def learn(self, mean: Floats, explained: Floats) -> None:
        """Raise the variances of weights that moved further than the variance that the answers explained."""
        moved, known = np.square(mean) / self.variances, explained / self.variances
        group_moved, group_known = (
            np.bincount(self._groups, part.sum(axis=0)).astype(float) for part in (moved, known)
        )
        self.overall *= float(_step(self.overall, moved.sum(), known.sum(), OVERALL_FIRMNESS))
        self._of_groups *= _step(self._of_groups, group_moved, group_known, GROUP_FIRMNESS) ** DAMPING
        self._of_weights *= _step(self._of_weights, moved, known, self._firmness) ** DAMPING


def _step(current: Floats | float, moved: Floats, known: Floats, firmness: Floats | float) -> Floats:
    """`firmness` counts imaginary observations that say the multiplier is 1."""
    return (moved + firmness / current) / (known + firmness)
