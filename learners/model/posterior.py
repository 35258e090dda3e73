"""Fitting the model to the evidence, by a fixed number of rounds from a fixed start."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from learners.columns import Floats, indicators
from learners.model.basis import Basis
from learners.model.evidence import Evidence
from learners.model.features import Features, Relevance
from learners.model.link import Belief, contrasts, softmax
from learners.model.regression import ByObservations, ByWeights, Covariance, Regression
from learners.model.scorer import Scorer
from learners.model.testimony import Testimony
from learners.rules import Rule

FEW = 400  # observations up to which they are solved for directly, whatever the number of weights
MAX_ROUNDS, MIN_ROUNDS = 8, 5
ROUND_WORK = 6e5  # observations times features, over all rounds, past which rounds are dropped
JUDGING, REFOCUSING, DOUBTING = 2, 3, 4  # the rounds at which experts are judged, bumps reshaped and slips believed
DAMPING = 0.7
MAX_MOVE = 2.0  # root mean square of the log-odds, in one round
LATE_RULE = 8.0  # the prior variance of a rule that follows known labels, which may not have reached its records
RARE_AT_FIRST = -12.0  # the prior mean of the score of a label that is presumed rare
MISFIT = 0.02  # the error that the model makes in any share near a half
SHARPENING = 1.15  # measured: without it, confidence falls short of accuracy


class Posterior:
    """Each round makes shares linear in the weights around the current belief, then regresses on the answers.

    Args:
        earlier: a fit to many known labels, to start from. Its relevances stand, and it is never fitted again.
        presumed_rare: positions of labels that start far behind the others, unless there is an earlier fit.
    """

    def __init__(
        self,
        basis: Basis,
        evidence: Evidence,
        labels: int,
        earlier: "Posterior | None" = None,
        presumed_rare: Collection[int] = (),
    ) -> None:
        self.evidence = evidence
        self.labels = labels
        self.stands_alone = earlier is None
        # The smallest groups first: the other features are least able to set them apart.
        subjects = (evidence.told[place].subject for place in np.argsort(evidence.sizes, kind="stable"))
        rules = (subject for subject in subjects if isinstance(subject, Rule) and subject.conditions)
        focus = np.ones(len(basis.columns)) if earlier is None else earlier.features.relevance
        self.features: Features = Features(basis, indicators(basis.columns, evidence.codes), rules, focus)
        self.testimony = Testimony(evidence, labels, evidence.unchallenged() & self.stands_alone)
        self._relevance = Relevance(self.features, contrasts(labels).shape[1])
        self._centre, self._before = self._start(earlier, presumed_rare)
        self.belief: Belief = Belief(self.features.values, labels, self._centre, self._before)
        if evidence.told:
            self._rounds = _rounds(len(evidence.told), *self._centre.shape)
            for number in range(self._rounds):
                self._round(number)

    @cached_property
    def sharpness(self) -> float:
        """The one factor on all scores that makes them about as confident as the belief with its doubts."""
        wanted, low, high = self.belief.probabilities.max(axis=0).mean(), 0.0, 1.0
        for _ in range(10):
            middle = (low + high) / 2
            too_soft = softmax(self.belief.logits * middle).max(axis=0).mean() < wanted
            low, high = (middle, high) if too_soft else (low, middle)
        return high * SHARPENING

    @cached_property
    def scorer(self) -> Scorer:
        return self.features.scorer(self.belief.mean * self.sharpness, self.labels)

    def _start(self, earlier: "Posterior | None", presumed_rare: Collection[int]) -> tuple[Floats, Covariance]:
        """Return the weights' mean and covariance before the evidence."""
        prior = self._relevance.variances
        centre, learned = np.zeros_like(prior), np.zeros((0, *prior.shape), dtype=np.float32)
        if earlier is None:
            centre[list(presumed_rare), -1] = RARE_AT_FIRST  # the last feature is the constant
        else:
            shared = np.delete(np.arange(prior.shape[1]), self.features.rules)
            known, prior[:, self.features.rules] = earlier.belief.covariance, LATE_RULE
            learned = np.zeros((len(known.learned), *prior.shape), dtype=np.float32)
            centre[:, shared], prior[:, shared] = earlier.belief.mean, known.prior.reshape(len(prior), -1)
            learned[:, :, shared] = known.learned.reshape(len(learned), len(prior), -1)
        return centre, Covariance(prior.ravel(), learned.reshape(-1, prior.size))

    def _round(self, number: int) -> None:
        belief, testimony = self.belief, self.testimony
        start = self._refocus() if self.stands_alone and number == REFOCUSING else belief.mean
        expected, gradients = belief.shares(self.evidence.groups, self.evidence.labels)
        offsets = expected - gradients @ (start - self._centre).ravel()
        self.regression = regression = self._regression(gradients)
        for inner in range(2 if len(gradients) <= FEW else 1):
            residuals, variances = regression.solve(testimony.targets - offsets, testimony.variances)
            if number >= JUDGING and not inner:
                testimony.judge(testimony.targets - residuals, variances)
            testimony.revise(testimony.targets - residuals, variances, doubting=number >= DOUBTING)
        if len(gradients) <= FEW:  # for many, the revision waits for the next round
            regression.solve(testimony.targets - offsets, testimony.variances)
        mean, covariance = self._centre + regression.mean().reshape(start.shape), regression.covariance()
        # The linear approximation holds only nearby, so no round moves the log-odds far.
        moves = np.abs((mean - start) @ belief.features.T * belief.softness).max(axis=0)
        step = min(DAMPING if number else 1, MAX_MOVE / (float(np.sqrt(np.mean(moves**2))) + 1e-9))
        earlier = belief.variance if number else None
        self.belief = Belief(belief.features, self.labels, start + step * (mean - start), covariance, earlier)
        if self.stands_alone and 0 < number < self._rounds - 1:
            explained = np.einsum("rw,rw->w", covariance.learned, covariance.learned).reshape(mean.shape)
            self._relevance.learn(mean - self._centre, explained)
            self._before = self._before._replace(prior=self._relevance.variances.ravel())

    def _refocus(self) -> Floats:
        """Reshape the bumps by the columns' relevance. Return the weights that come closest to the same scores."""
        mean, bumps = self.belief.mean.copy(), self.features.bumps
        scores = self.features.values[:, bumps] @ mean[:, bumps].T
        self.features.focus(self._relevance.of_columns)
        values = self.features.values[:, bumps]
        mean[:, bumps] = np.linalg.solve(values.T @ values + 0.01 * np.eye(values.shape[1]), values.T @ scores).T
        return mean

    def _regression(self, gradients: Floats) -> Regression:
        """Shares also scatter in ways that no weights explain, and together as far as their groups share records."""
        groups, labels = self.evidence.groups, self.evidence.labels
        scatter = self.belief.scatter[labels[groups.owners], groups.rows]
        mean_scatter = groups.means(scatter)
        misfit = 4 * MISFIT**2 * mean_scatter + 1e-5
        if len(gradients) > max(FEW, gradients.shape[1]):
            return ByWeights(gradients, self._before, mean_scatter / groups.sizes + misfit)
        spread = groups.matrix(np.sqrt(scatter))
        alike = np.where(labels[:, None] == labels, 1, -1 / (self.labels - 1))
        # Where the answers ask for small weights, labels are noisy: more of a share is chance than the belief admits.
        noisiness = float(np.clip(1 / self._relevance.overall, 0.5, 2.5))
        return ByObservations(gradients, self._before, noisiness * spread @ spread.T * alike + np.diag(misfit))


def _rounds(observations: int, scores: int, features: int) -> int:
    return int(np.clip(ROUND_WORK / (observations * features * scores**0.25), MIN_ROUNDS, MAX_ROUNDS))
