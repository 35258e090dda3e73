"""From uncertain scores to probabilities, and from those to the shares of groups."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from learners.columns import Floats
from learners.model.tuning import T

Positions = NDArray[np.intp]


def contrasts(labels: int) -> Floats:
    """Return the (labels, scores) matrix that turns scores into log-odds. Two labels need only one score."""
    return (np.array([[-0.5], [0.5]]) if labels == 2 else np.eye(labels) / 2**0.5).astype(np.float32)


def softmax(logits: Floats) -> Floats:
    """Take (labels, records): reducing over the long axis is many times faster."""
    odds = np.exp(logits - logits.max(axis=0))
    return odds / odds.sum(axis=0)


class Belief:
    """Each working record's probabilities under normal weights, and their best linear approximation.

    Args:
        features: (records, features).
        mean: (scores, features), the weights' mean.
        prior: (scores, features), their prior variances.
        learned: (rank, scores, features). The weights' covariance is `diag(prior) - learned.T @ learned`.
    """

    def __init__(
        self, features: Floats, labels: int, mean: Floats, prior: Floats, learned: Floats, earlier: Floats | None = None
    ) -> None:
        self.features, self.contrasts = features, contrasts(labels)
        self.mean, self.prior, self.learned = mean, prior, learned
        self.logits = self.contrasts @ mean @ features.T  # (labels, records)
        self.variance = self._margin_variance().clip(1e-4)
        if earlier is not None:
            self.variance = self.variance**T.vdamp * earlier ** (1 - T.vdamp)
        self.softness = 1 / np.sqrt(
            1 + np.pi / 8 * T.vs * self.variance
        )  # MacKay's approximation of the mean of a logistic
        self.probabilities = softmax(self.logits * self.softness)

    @cached_property
    def rivals(self) -> tuple[Positions, Positions]:
        """Each record's likeliest label and its runner-up."""
        if len(self.logits) == 2:
            first = (self.logits[1] > self.logits[0]).astype(np.intp)
            return first, 1 - first
        first = self.logits.argmax(axis=0)
        return first, np.where(np.arange(len(self.logits))[:, None] == first, -np.inf, self.logits).argmax(axis=0)

    @cached_property
    def scatter(self) -> Floats:
        """(labels, records): the variance of having a label that the linear approximation leaves unexplained."""
        both = self.probabilities * (1 - self.probabilities)
        return both * (1 - both * self.softness**2 * self.variance).clip(0.1)

    def slopes(self, label: int) -> Floats:
        """Return how each record's probability of a label moves with each score, shaped (scores, records)."""
        away = self.contrasts[label][:, None] - self._centre
        return away * (self.softness * self.probabilities[label])

    def shares(self, members: Floats, labels: Positions) -> tuple[Floats, Floats]:
        """Return groups' expected shares of their labels, and the gradients, shaped (groups, scores * features)."""
        expected = np.einsum("gr,gr->g", members, self.probabilities[labels])
        if len(self.mean) == 1:
            return expected, (members * self.slopes(1)) @ self.features * (2 * labels[:, None] - 1).astype(np.float32)
        slopes = {label: self.slopes(label) for label in set(labels.tolist())}
        gradients = np.empty((len(members), *self.mean.shape), dtype=np.float32)
        for index, (group, label) in enumerate(zip(members, labels.tolist(), strict=True)):
            rows = np.flatnonzero(group > 0)
            gradients[index] = (slopes[label][:, rows] * group[rows]) @ self.features[rows]
        return expected, gradients.reshape(len(members), self.mean.size)

    @cached_property
    def _centre(self) -> Floats:
        return self.contrasts.T @ self.probabilities

    def _margin_variance(self) -> Floats:
        """Return the variance of the log-odds between each record's two likeliest labels."""
        prior = self.prior @ np.square(self.features).T
        if len(self.mean) == 1:
            projected = self.features @ self.learned[:, 0].T
            return prior[0] - np.einsum("rk,rk->r", projected, projected)
        projected = np.zeros((len(self.features), len(self.learned)), dtype=np.float32)
        first, second = self.rivals
        for label in range(len(self.mean)):
            sign = (first == label).astype(np.float32) - (second == label)
            rows = np.flatnonzero(sign)
            projected[rows] += self.features[rows] @ self.learned[:, label].T * sign[rows, None]
        records = np.arange(len(first))
        return (prior[first, records] + prior[second, records] - np.einsum("rk,rk->r", projected, projected)) / 2
