"""Bayesian linear regression of shares on weights: the linear algebra of one round of fitting."""

from typing import NamedTuple, Protocol

import numpy as np
from scipy.linalg import cholesky, lapack

from learners.columns import Floats

ROUNDING = 2e-5  # this share of each prior variance is added as noise, to outweigh single precision


class Covariance(NamedTuple):
    """The weights' covariance, `diag(prior) - learned.T @ learned`."""

    prior: Floats  # (weights,)
    learned: Floats  # (rank, weights)

    def times(self, rows: Floats) -> Floats:
        return rows * self.prior - rows @ self.learned.T @ self.learned

    def less(self, learned: Floats) -> "Covariance":
        return Covariance(self.prior, np.vstack([self.learned, learned]))


class Regression(Protocol):
    """Observations are `gradients @ weights` plus scatter plus noise, and the weights have mean zero before them."""

    def solve(self, targets: Floats, noise: Floats) -> tuple[Floats, Floats]:
        """Condition on the targets. Return each one's distance from what the others predict, and their variance."""

    def mean(self) -> Floats: ...

    def covariance(self) -> Covariance: ...

    def influences(self) -> Floats:
        """Return how far the mean would move back without each observation, shaped (observations, weights)."""


class ByObservations:
    """For few observations. `scatter` is their covariance matrix."""

    def __init__(self, gradients: Floats, before: Covariance, scatter: Floats) -> None:
        self._before, self._spread = before, before.times(gradients)
        rounding = ROUNDING * np.square(gradients) @ before.prior
        self._gram = (self._spread @ gradients.T).astype(float) + scatter + np.diag(rounding)

    def solve(self, targets: Floats, noise: Floats) -> tuple[Floats, Floats]:
        self._root = inverse_root(self._gram + np.diag(noise))
        self._pulls = self._root.T @ (self._root @ targets)
        precisions = np.einsum("ij,ij->j", self._root, self._root)
        self._residuals = self._pulls / precisions
        return self._residuals, (1 / precisions - noise).clip(1e-6)

    def mean(self) -> Floats:
        return self._pulls.astype(np.float32) @ self._spread

    def covariance(self) -> Covariance:
        return self._before.less(self._root.astype(np.float32) @ self._spread)

    def influences(self) -> Floats:
        return (self._root.T @ self._root * self._residuals[:, None]).astype(np.float32) @ self._spread


class ByWeights:
    """For more observations than weights. `scatter` holds only their variances."""

    def __init__(self, gradients: Floats, before: Covariance, scatter: Floats) -> None:
        self._prior, self._scales = before.prior, np.sqrt(before.prior)
        self._gradients = gradients * self._scales  # for weights of unit prior variance
        self._scatter = scatter + ROUNDING * np.square(self._gradients).sum(axis=1)
        self._precision = np.eye(len(self._prior))
        if len(before.learned):
            learned = (before.learned / self._scales).astype(float)
            self._precision = np.linalg.inv(self._precision * (1 + ROUNDING) - learned.T @ learned)

    def solve(self, targets: Floats, noise: Floats) -> tuple[Floats, Floats]:
        self._noise = noise + self._scatter
        weighted = self._gradients / np.sqrt(self._noise)[:, None]
        self._root = inverse_root(self._precision + weighted.T @ weighted).astype(np.float32)
        self._whitened = self._gradients @ self._root.T
        self._moves = (targets / self._noise).astype(np.float32) @ self._whitened
        kept = (1 - np.einsum("ow,ow->o", self._whitened, self._whitened) / self._noise).clip(1e-4)
        self._residuals = (targets - self._whitened @ self._moves) / kept
        return self._residuals, (self._noise / kept - noise).clip(1e-6)

    def mean(self) -> Floats:
        return self._moves @ self._root * self._scales

    def covariance(self) -> Covariance:
        root = self._root.astype(float)
        explained = np.eye(len(root)) - (1 - ROUNDING) * root.T @ root
        return Covariance(self._prior, cholesky(explained, check_finite=False).astype(np.float32) * self._scales)

    def influences(self) -> Floats:
        return self._whitened * (self._residuals / self._noise)[:, None] @ self._root * self._scales


def inverse_root(matrix: Floats) -> Floats:
    """Return the lower triangular `root` for which `root.T @ root` is the inverse of a covariance matrix."""
    return lapack.dtrtri(cholesky(matrix, lower=True, check_finite=False), lower=1)[0] if len(matrix) else matrix
