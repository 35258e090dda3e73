"""From uncertain scores to probabilities, and from those to the shares of groups."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from learners.columns import Floats
from learners.model.groups import Groups
from learners.model.regression import Covariance

Positions = NDArray[np.intp]

SOFTENING = 0.7 * np.pi / 8  # a little under MacKay's, as the linear approximation overstates the variance
DAMPING = 0.7


def contrasts(labels: int) -> Floats:
    """Return the (labels, scores) matrix that turns scores into log-odds. Two labels need only one score."""
    return (np.array([[-0.5], [0.5]]) if labels == 2 else np.eye(labels) / 2**0.5).astype(np.float32)


def softmax(logits: Floats) -> Floats:
    """Take (labels, records): reducing over the long axis is many times faster."""
    odds = np.exp((logits - logits.max(axis=0)).clip(-30))  # smaller odds turn subnormal in products, which is slow
    return odds / odds.sum(axis=0)


class Belief:
    """Each working record's probabilities under normal weights, and their best linear approximation.

    Args:
        features: (records, features).
        mean: (scores, features), the weights' mean.
        earlier: the last round's `variance`, which this one moves only part of the way from.

    Attributes:
        variance: of the log-odds between each record's two likeliest labels.
        logits, probabilities: (labels, records).
    """

    def __init__(
        self, features: Floats, labels: int, mean: Floats, covariance: Covariance, earlier: Floats | None = None
    ) -> None:
        self.features, self.contrasts, self.mean, self.covariance = features, contrasts(labels), mean, covariance
        self.logits = self.contrasts @ (mean @ features.T)
        self.variance = self._margin_variance().clip(1e-4)
        if earlier is not None:
            self.variance = self.variance**DAMPING * earlier ** (1 - DAMPING)
        # MacKay's mean of a logistic. Among more labels, the same doubt softens the leader's probability less.
        self.softness = 1 / np.sqrt(1 + SOFTENING * max((2 / labels) ** 0.8, 0.3) * self.variance)
        self.probabilities = softmax(self.logits * self.softness)

    @cached_property
    def rivals(self) -> tuple[Positions, Positions]:
        """Each record's likeliest label and its runner-up."""
        first = self.logits.argmax(axis=0)
        return first, np.where(np.arange(len(self.logits))[:, None] == first, -np.inf, self.logits).argmax(axis=0)

    @cached_property
    def scatter(self) -> Floats:
        """(labels, records): the variance of having a label that the linear approximation leaves unexplained."""
        both = self.probabilities * (1 - self.probabilities)
        return both * (1 - both * self.softness**2 * self.variance).clip(0.1)

    def slopes(self, labels: Positions, rows: Positions) -> Floats:
        """Return how each record's probability of its label moves with each score, shaped (scores, rows)."""
        chances = self.probabilities[labels, rows]
        if len(self.mean) == 1:
            return (self.softness[rows] * chances * (1 - chances) * (2 * labels - 1).astype(np.float32))[None]
        away = self.contrasts.T[:, labels] - (self.contrasts.T @ self.probabilities)[:, rows]
        return away * (self.softness[rows] * chances)

    def shares(self, groups: Groups, labels: Positions) -> tuple[Floats, Floats]:
        """Return groups' expected shares of their labels, and the gradients, shaped (groups, weights)."""
        labels = labels[groups.owners]
        gradients = groups.weighted_means(self.slopes(labels, groups.rows), self.features)
        return groups.means(self.probabilities[labels, groups.rows]), gradients.reshape(-1, self.mean.size)

    def _margin_variance(self) -> Floats:
        prior = self.covariance.prior.reshape(self.mean.shape) @ np.square(self.features).T
        learned = self.covariance.learned.reshape(-1, *self.mean.shape)
        if len(self.mean) == 1:
            projected = self.features @ learned[:, 0].T
            return prior[0] - np.einsum("rk,rk->r", projected, projected)
        projected = np.zeros((len(self.features), len(learned)), dtype=np.float32)
        for label in range(len(self.mean)):
            for rival, sign in zip(self.rivals, (1, -1), strict=True):
                rows = np.flatnonzero(rival == label)
                projected[rows] += sign * (self.features[rows] @ learned[:, label].T)
        (first, second), records = self.rivals, np.arange(len(projected))
        return (prior[first, records] + prior[second, records] - np.einsum("rk,rk->r", projected, projected)) / 2
