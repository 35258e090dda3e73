"""Reading answers as normal observations of shares, by expectation propagation, and judging who gave them."""

import numpy as np
from scipy.special import ndtri

from learners.columns import Floats
from learners.model import shares
from learners.model.evidence import Evidence
from learners.rules.conditions import Mask

NOISES = np.array([0.05, 0.1, 0.2, 0.35, 0.6, 1.0])  # how far experts may misjudge a share, in log-odds
SLIPS = np.array([0.01, 0.05, 0.2, 0.5, 0.95])  # how often an expert may answer at random
SLIP_PRIOR = np.array([0.85, 0.08, 0.03, 0.02, 0.02])
USUAL_NOISE = 0.2
GUESS_SLACK = 0.2  # how far a wild guess may lie outside its step
TAIL = 0.15  # a share that the other answers leave vague is far off more often than a normal belief says
BENEFIT = 0.02  # of the doubt: added to a sure answer's chance until the fit has settled
DAMPING = 0.7


class Testimony:
    """Each answer stands for "the share is `targets`, with variance `variances`", revised in light of the others.

    Attributes:
        noise: the experts' error in log-odds.
        slips: for each of `experts`, the chance that an answer is unrelated to the truth.
        chances: how likely each answer is, given the others.

    Args:
        undoubted: the answers that nothing can contradict. They count in full, and say nothing about their authors.
    """

    def __init__(self, evidence: Evidence, labels: int, undoubted: Mask) -> None:
        self._undoubted = undoubted
        slack = GUESS_SLACK * (1 - evidence.weights.clip(max=1))
        self._low = shares.edges(evidence.low, evidence.sizes) - slack
        self._high = shares.edges(evidence.high, evidence.sizes) + slack
        self._judged = evidence.sizes > 1  # one record's label is named, not estimated
        # A guess pays for its low weight partly in precision, and partly in the chance that it is unfounded.
        self._weights = np.maximum(evidence.weights, evidence.weights**0.5)
        self._sureness = evidence.weights.clip(max=1) ** 0.25
        self._by_luck = np.where(self._judged, (evidence.high - evidence.low).clip(max=0.2), 1 / labels)
        self.experts = list(dict.fromkeys(evidence.experts))
        self._authors = np.array([self.experts.index(expert) for expert in evidence.experts], dtype=np.intp)
        self.targets = (evidence.low + evidence.high) / 2
        self._named = np.where(evidence.high == 1, 1, np.where(evidence.low == 0, 0, self.targets))
        self.variances = (np.square(evidence.high - evidence.low) / 12 + 0.003) / evidence.weights
        self.noise: float = USUAL_NOISE
        self.slips = np.full(len(self.experts), SLIPS[0])
        self.chances: Floats = np.ones(len(self.targets))

    @property
    def surprises(self) -> Floats:
        """How far the other answers contradict each, in standard deviations."""
        return np.where(self._undoubted, 0, -ndtri(self.chances.clip(1e-15, 0.5)))

    def judge(self, mean: Floats, variance: Floats) -> None:
        """Estimate noise and slips, given each share's mean and variance according to the other answers."""
        chances = shares.update(mean, variance, self._low, self._high, NOISES[:, None] * self._judged).chance
        chances += TAIL * variance
        chances = self._sureness * chances + (1 - self._sureness) * self._by_luck  # a wrong guess is no slip
        chances = np.where(self._undoubted, self._by_luck, chances)
        slips = self.slips[self._authors]
        fits = np.log((1 - slips) * chances + slips * self._by_luck).sum(axis=1)
        belief = _normalised(fits - np.log(NOISES / USUAL_NOISE) ** 2 / 2)
        self.noise = float(np.exp(belief @ np.log(NOISES)))
        fits = np.log((1 - SLIPS[:, None]) * (belief @ chances) + SLIPS[:, None] * self._by_luck)
        by_expert = np.array([np.bincount(self._authors, fit) for fit in fits])
        self.slips = SLIPS @ _normalised(by_expert + np.log(SLIP_PRIOR)[:, None])

    def revise(self, mean: Floats, variance: Floats, doubting: bool) -> None:
        """Match each observation to what its answer adds to the others'. If `doubting`, it may be a slip."""
        benefit = TAIL * variance + (0 if doubting else BENEFIT * self._sureness**8)
        variance = np.maximum(variance, np.square((mean - mean.clip(self._low, self._high)) / 6))
        self.chances, pull, grip = shares.update(mean, variance, self._low, self._high, self.noise * self._judged)
        # A record's label is no interval: its share is 0 or 1.
        pull = np.where(self._judged, pull, (self._named - mean) / variance)
        grip = np.where(self._judged, grip, 1 / variance)
        sound = (1 - self.slips[self._authors]) * self._sureness
        genuine = sound * (self.chances + benefit)
        trust = genuine / (genuine + (1 - sound) * self._by_luck)
        trust = np.where(self._undoubted & (self._sureness == 1), 1, trust)
        pull, grip = trust * pull, trust * grip - trust * (1 - trust) * pull**2
        grip = grip.clip(np.maximum(0.02 * trust / variance, np.abs(pull)) + 1e-3, 0.98 / variance)
        new, old = DAMPING * self._weights / (1 / grip - variance), (1 - DAMPING) / self.variances
        self.targets = (new * (mean + pull / grip) + old * self.targets) / (new + old)
        self.variances = 1 / (new + old)


def _normalised(logs: Floats) -> Floats:
    odds = np.exp(logs - logs.max(axis=0))
    return odds / odds.sum(axis=0)
