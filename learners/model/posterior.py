"""Fitting the model to the evidence, by a fixed number of rounds from a fixed start."""

from functools import cached_property

import numpy as np
from scipy.optimize import brentq

from learners.columns import Floats, indicators
from learners.model.basis import Basis
from learners.model.evidence import Evidence
from learners.model.features import Features, Relevance
from learners.model.link import Belief, contrasts, softmax
from learners.model.regression import Regression
from learners.model.scorer import Scorer
from learners.model.testimony import Testimony
from learners.model.tuning import T
from learners.rules import Rule


class Posterior:
    """Each round makes shares linear in the weights around the current belief, then regresses on the answers."""

    def __init__(self, basis: Basis, evidence: Evidence, labels: int) -> None:
        self.evidence, self.labels = evidence, labels
        subjects = dict.fromkeys(told.subject for told in evidence.told)
        rules = [subject for subject in subjects if isinstance(subject, Rule) and subject.conditions]
        self.features = Features(basis, indicators(basis.columns, evidence.codes), rules)
        self.testimony = Testimony(evidence, labels)
        self._relevance = Relevance(self.features, contrasts(labels).shape[1])
        prior = self._relevance.variances
        nothing = np.zeros((0, *prior.shape), dtype=np.float32)
        self.belief = Belief(self.features.values, labels, np.zeros_like(prior), prior, nothing)
        for number in range(T.its if evidence.told else 0):
            self._round(number)

    @cached_property
    def sharpness(self) -> float:
        """The one factor on all scores that makes them as confident, on average, as the belief with its doubts."""
        wanted = float(self.belief.probabilities.max(axis=0).mean())

        def excess(factor: float) -> float:
            return float(softmax(self.belief.logits * factor).max(axis=0).mean()) - wanted

        return (
            brentq(excess, 1e-3, 1, rtol=1e-3) if excess(1e-3) < 0 < excess(1) else float(self.belief.softness.mean())
        )

    @cached_property
    def scorer(self) -> Scorer:
        return self.features.scorer(self.belief.mean * self.sharpness, self.labels)

    def _round(self, number: int) -> None:
        belief, testimony, prior = self.belief, self.testimony, self._relevance.variances
        start = self._refocus() if number in T.rekernel else belief.mean
        expected, gradients = belief.shares(self.evidence.members, self.evidence.labels)
        offsets = expected - gradients @ start.ravel()
        self.regression = Regression(gradients, prior.ravel(), self._scatter())
        for inner in range(T.inner):
            residuals, variances = self.regression.solve(testimony.targets - offsets, testimony.variances)
            if number >= 2 and not inner:
                testimony.judge(testimony.targets - residuals, variances)
            testimony.revise(testimony.targets - residuals, variances, doubting=number >= T.slipfrom)
        self.regression.solve(testimony.targets - offsets, testimony.variances)
        mean, learned = self.regression.mean().reshape(prior.shape), self.regression.learned().reshape(-1, *prior.shape)
        moves = np.abs((mean - start) @ belief.features.T * belief.softness).max(axis=0)
        step = min(T.damp if number else 1, T.trust / (float(np.sqrt(np.mean(moves**2))) + 1e-9))
        earlier = belief.variance if number else None
        self.belief = Belief(belief.features, self.labels, start + step * (mean - start), prior, learned, earlier)
        if T.afrom <= number < T.its - T.aend:
            self._relevance.learn(mean, np.square(learned).sum(axis=0))

    def _refocus(self) -> Floats:
        """Reshape the bumps by the columns' relevance. Return the weights that come closest to the same scores."""
        mean, bumps = self.belief.mean.copy(), self.features.bumps
        scores = self.features.values[:, bumps] @ mean[:, bumps].T
        self.features.focus(self._relevance.of_groups[:-4] ** T.kpow)
        values = self.features.values[:, bumps]
        mean[:, bumps] = np.linalg.solve(values.T @ values + 0.01 * np.eye(values.shape[1]), values.T @ scores).T
        return mean

    def _scatter(self) -> Floats:
        """Return the covariance of shares that no weights explain. Groups share it as far as they share records."""
        members, labels = self.evidence.members, self.evidence.labels
        scatter = self.belief.scatter[labels]
        spread = members * np.sqrt(scatter)
        alike = np.where(labels[:, None] == labels, 1, -1 / (self.labels - 1))
        misfit = 4 * T.floor**2 * np.einsum("gr,gr->g", members, scatter) + 1e-5
        return T.res * spread @ spread.T * alike + np.diag(misfit)
