"""Why the model says what it says: by answer and by column."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from learners.columns import Codes, Floats, indicators
from learners.model.link import contrasts, softmax
from learners.model.posterior import Posterior
from learners.model.scorer import Scorer

MAX_REFITS = 40
REFIT_WORK = 1e9  # weights times records times answers, over all refits: about a second
STAND_INS = 16  # values that stand for a column's spread
CELLS = 3_000_000  # scored to rank the columns


class Explanation(NamedTuple):
    """Why one record has its probabilities. Labels are in the learner's order.

    Attributes:
        answers: (answers, labels), each probability less what it would be without that answer.
        columns: by column name, the log-odds that the record's cell adds to each label, against a typical cell.
    """

    answers: Floats
    columns: dict[str, Floats]


class LeavingOut:
    """What the model would say without each piece of evidence.

    The linear estimate misses an answer that the model has come to take for granted, such as the only one that names
    a label. So as many as are affordable are fitted again, those likeliest to matter first.

    Args:
        refit: fits the model without the evidence at a position.
    """

    def __init__(self, posterior: Posterior, refit: Callable[[int], Posterior]) -> None:
        self._posterior, self._without = posterior, cache(lambda place: refit(place).scorer)
        count, belief = len(posterior.evidence.told), posterior.belief
        self._refits = int(REFIT_WORK / (belief.mean.size * len(belief.features) * (count + 30)))
        self._refits = min(self._refits, MAX_REFITS)
        shape = count, *belief.mean.shape
        self._influences = posterior.regression.influences().reshape(shape) if count else np.zeros(shape)

    def pushes(self, codes: Codes, covering: Sequence[bool]) -> Floats:
        """Return how much each adds to one record's probabilities, shaped (evidence, labels)."""
        posterior = self._posterior
        features = posterior.features.of(indicators(posterior.scorer.columns, codes))[0] * posterior.sharpness
        scores, to_logits = posterior.belief.mean @ features, posterior.belief.contrasts
        without = softmax(to_logits @ (scores - self._influences @ features).T).T
        [now] = posterior.scorer.probabilities(codes)
        for place in self._likeliest(np.abs(now - without).sum(axis=1) + covering):
            without[place] = self._without(place).probabilities(codes)[0]
        return now - without

    def reach(self, sample: Codes) -> Floats:
        """Return the share of the sample's labels that each decides."""
        belief, sizes = self._posterior.belief, self._posterior.evidence.groups.sizes
        features, logits = belief.features[: len(sample)], belief.logits[:, : len(sample)]
        labels = logits.argmax(axis=0)
        withouts = (logits - belief.contrasts @ influence @ features.T for influence in self._influences)
        reach = np.array([np.mean(without.argmax(axis=0) != labels) for without in withouts])
        for place in self._likeliest(reach + sizes / len(sample) / 50):
            without = self._without(place).probabilities(sample)
            reach[place] = np.mean((without.argmax(axis=1) != labels) | (np.ptp(without, axis=1) == 0))
        return reach

    def _likeliest(self, scores: Floats) -> list[int]:
        return np.argsort(-scores, kind="stable")[: self._refits].tolist()


def contributions(scorer: Scorer, codes: Codes, sample: Codes) -> dict[str, Floats]:
    """Return what each column adds to one record's log-odds, against the values that the sample has there."""
    count = len(scorer.columns)
    typical = np.sort(sample, axis=0)[((np.arange(STAND_INS) + 0.5) / STAND_INS * len(sample)).astype(int)]
    variants = np.tile(codes, (count, STAND_INS, 1))
    variants[np.arange(count), :, np.arange(count)] = typical.T
    others = scorer.scores(variants.reshape(count * STAND_INS, count)).reshape(count, STAND_INS, len(scorer.constant))
    logits = (scorer.scores(codes) - others.mean(axis=1)) @ contrasts(scorer.labels).T
    return _by_name(scorer, (logits - logits.mean(axis=1, keepdims=True)).astype(float))


def importance(scorer: Scorer, sample: Codes, rng: np.random.Generator) -> dict[str, float]:
    """Return each column's share of the change in probabilities that comes from shuffling it, largest first."""
    count = len(scorer.columns)
    codes = rng.permutation(sample)[: max(CELLS // max(count, 1) ** 2, 50)]
    before, changes = scorer.probabilities(codes), np.zeros(count)
    for index in range(count):
        shuffled = codes.copy()
        shuffled[:, index] = np.roll(codes[:, index], 1)
        changes[index] = np.abs(scorer.probabilities(shuffled) - before).mean() + 1e-12
    shares = {name: float(share) for name, share in _by_name(scorer, changes / changes.sum()).items()}
    return dict(sorted(shares.items(), key=lambda item: -item[1]))


def _by_name(scorer: Scorer, values: Floats) -> dict[str, Floats]:
    """Add up the keywords of each text column."""
    totals: dict[str, Floats] = {}
    for column, value in zip(scorer.columns, values, strict=True):
        totals[column.name] = totals.get(column.name, 0) + value
    return totals
