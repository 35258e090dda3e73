"""Bayesian linear regression of shares on weights: the linear algebra of one round of fitting."""

import numpy as np
from scipy.linalg import cholesky, lapack

from learners.columns import Floats


def inverse_root(matrix: Floats) -> Floats:
    """Return the lower triangular `root` for which `root.T @ root` is the inverse of a covariance matrix."""
    if not len(matrix):
        return matrix
    return lapack.dtrtri(cholesky(matrix, lower=True, check_finite=False), lower=1)[0]


class Regression:
    """Observations are `gradients @ weights`, plus `scatter`, plus noise. Solved in the space of observations.

    Args:
        gradients: (observations, weights).
        prior: (weights,) variances about zero.
        scatter: (observations, observations) covariance.
    """

    def __init__(self, gradients: Floats, prior: Floats, scatter: Floats) -> None:
        self._spread = gradients * prior
        gram = (self._spread @ gradients.T).astype(float) + scatter
        self._gram = gram + np.diag(gram.diagonal() * 2e-5)  # outweighs the rounding of single precision

    def solve(self, targets: Floats, noise: Floats) -> tuple[Floats, Floats]:
        """Condition on the targets. Return each one's distance from what the others predict, and their variance."""
        self._root = inverse_root(self._gram + np.diag(noise))
        self._pulls = self._root.T @ (self._root @ targets)
        precisions = np.square(self._root).sum(axis=0)
        self._residuals = self._pulls / precisions
        return self._residuals, (1 / precisions - noise).clip(1e-6)

    def mean(self) -> Floats:
        return self._pulls.astype(np.float32) @ self._spread

    def learned(self) -> Floats:
        """Return the matrix for which the weights' covariance is `diag(prior) - learned.T @ learned`."""
        return self._root.astype(np.float32) @ self._spread

    def influences(self) -> Floats:
        """Return how far the mean would move back without each observation, shaped (observations, weights)."""
        return (self._root.T * self._residuals[:, None]).astype(np.float32) @ self.learned()
