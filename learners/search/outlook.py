"""What an answer would be worth: the drop in doubt that it would bring to records near a boundary."""

from collections.abc import Sequence

import numpy as np

from learners.columns import Floats
from learners.model import shares
from learners.model.groups import Groups
from learners.model.link import Positions
from learners.model.posterior import MISFIT, Posterior
from learners.model.regression import ByObservations, inverse_root
from learners.pool import Pool, Rows

TYPICAL_NOISE = 0.004  # the variance that five steps leave in a share
MIN_NOISE = 0.6  # questions are chosen for an expert at least this careless, in log-odds
SINGLE = 0.5  # the part of a label's information that reaches the weights
NEAR = 0.6  # the share of a record's variance within which it counts as near a boundary
AXES = 32
SEARCHED_LABELS = 2
SCREENED = 240  # groups whose rough worth is worked out in full


class Outlook:
    """Groups are given as positions in the pool's sample.

    Args:
        waiting: the groups and labels of open questions. How much an answer teaches hardly depends on what it says,
            so they count as answered.
    """

    def __init__(self, posterior: Posterior, pool: Pool, waiting: Sequence[tuple[Rows, int]]) -> None:
        self.belief = belief = posterior.belief
        self._noise = max(posterior.testimony.noise, MIN_NOISE)
        self._covariance, self._records = belief.covariance, np.arange(len(belief.features))
        if waiting:
            groups = Groups([rows for rows, _ in waiting], len(self._records))
            labels = np.array([label for _, label in waiting])
            noise = self._scatter(groups, labels) + TYPICAL_NOISE
            foreseen = ByObservations(belief.shares(groups, labels)[1], self._covariance, np.diag(noise))
            foreseen.solve(np.zeros(len(labels)), np.zeros(len(labels)))
            self._covariance = foreseen.covariance()
        self._stakes = self._find_stakes(len(pool.sample))
        first, second = belief.rivals
        self._margins = ((belief.contrasts[first] - belief.contrasts[second]).T * self._stakes**0.5).astype(np.float32)
        self._axes, self._strengths = self._find_axes(pool.rng(4))

    def doubted_labels(self) -> list[int]:
        """Return the labels with the most at stake. Of two labels, either says all."""
        count = len(self.belief.logits)
        doubt = sum(np.bincount(rival, self._stakes * self.belief.variance, count) for rival in self.belief.rivals)
        return [1] if count == 2 else np.argsort(-doubt)[:SEARCHED_LABELS].tolist()

    def summands(self, label: int) -> Floats:
        """Return, for each record, numbers whose totals over a group are enough for `rough_worth`. The first is 1."""
        moves = self._at_records(self.belief.slopes(np.full(len(self._records), label), self._records), self._axes)
        chance = self.belief.probabilities[label]
        rest = (chance * (1 - chance) - np.square(moves).sum(axis=1)).clip(self.belief.scatter[label])
        return np.column_stack([np.ones_like(chance), chance, rest, moves])

    def rough_worth(self, totals: Floats) -> Floats:
        """Estimate `worth` from the main axes of doubt alone, for thousands of groups at once."""
        sizes, moves = totals[:, 0], np.square(totals[:, 3:])
        taught = moves @ self._strengths / sizes**2
        variances = (moves.sum(axis=1) + totals[:, 2]) / sizes**2 + MISFIT**2
        best = np.argsort(-taught / (variances + TYPICAL_NOISE))[:SCREENED]
        worth = np.zeros(len(totals))
        worth[best] = taught[best] * self._grip(totals[best, 1] / sizes[best], variances[best], sizes[best])
        return worth

    def worth(self, candidates: Sequence[Rows]) -> tuple[Floats, Positions]:
        """Return what asking about each group is worth, and the label to propose."""
        groups = Groups(candidates, len(self._records))
        labels = groups.means(self.belief.probabilities[:, groups.rows]).argmax(axis=0)
        expected, gradients = self.belief.shares(groups, labels)
        spread, scatter = self._covariance.times(gradients), self._scatter(groups, labels)
        variances = (spread * gradients).sum(axis=1).clip(0) + scatter + 1e-5
        taught = np.square(self._at_records(self._margins, spread)).sum(axis=0)
        return taught * self._grip(expected, variances, groups.sizes), labels

    def _grip(self, expected: Floats, variances: Floats, sizes: Floats | Rows) -> Floats:
        single = SINGLE / (expected * (1 - expected) + 1e-3)
        return np.where(sizes > 1, shares.expected_grip(expected, variances, sizes, self._noise), single)

    def _find_stakes(self, sampled: int) -> Floats:
        """Weigh each record by the density of its margin at zero: there, less variance means fewer errors."""
        belief, records = self.belief, np.arange(len(self.belief.features))
        first, second = belief.rivals
        margins = belief.logits[first, records] - belief.logits[second, records]
        stakes = np.exp(-(margins**2) / (2 * NEAR * belief.variance))
        stakes *= belief.probabilities[first, records] + belief.probabilities[second, records]
        stakes[sampled:] = 0
        return stakes / (stakes.max() + 1e-30) + 1e-6

    def _find_axes(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Return the independent changes of weights that move the staked margins most, and by how much."""
        probes: Floats = rng.standard_normal((len(self._stakes), min(AXES, len(self._stakes))), dtype=np.float32)
        probes = self._at_records(self._margins, self._covariance.times(self._at_weights(probes))).astype(float)
        gram = probes.T @ probes
        probes = probes @ inverse_root(gram + np.eye(len(gram)) * (1e-9 * gram.trace() + 1e-30)).T
        gradients = self._at_weights(probes.astype(np.float32))
        spread = self._covariance.times(gradients)
        strengths, turn = np.linalg.eigh((spread @ gradients.T).astype(float))
        strengths = strengths.clip(abs(strengths.max()) * 1e-5 + 1e-20)
        return ((turn / np.sqrt(strengths)).T @ spread).astype(np.float32), strengths.astype(np.float32)

    def _scatter(self, groups: Groups, labels: Positions) -> Floats:
        scatter = groups.means(self.belief.scatter[labels[groups.owners], groups.rows])
        return scatter * (1 / groups.sizes + 4 * MISFIT**2)

    def _at_records(self, slopes: Floats, changes: Floats) -> Floats:
        """Return what changes of weights do to each record's sum of scores times `slopes`: (records, changes)."""
        features, by_score = self.belief.features, changes.reshape(len(changes), len(slopes), -1)
        moves = np.zeros((len(features), len(changes)), dtype=np.float32)
        for score, slope in enumerate(slopes):
            rows = slice(None) if len(slopes) < 4 else np.flatnonzero(np.abs(slope) > 0.02 * np.abs(slopes).max(axis=0))
            moves[rows] += features[rows] @ by_score[:, score].T * slope[rows, None]
        return moves

    def _at_weights(self, probes: Floats) -> Floats:
        return np.hstack([(probes * margin[:, None]).T @ self.belief.features for margin in self._margins])
