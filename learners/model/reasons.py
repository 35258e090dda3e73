"""Why the model says what it says: by answer and by column."""

from typing import NamedTuple

import numpy as np

from learners.columns import Codes, Floats, indicators
from learners.model.link import contrasts, softmax
from learners.model.posterior import Posterior
from learners.model.scorer import Scorer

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


def pushes(posterior: Posterior, codes: Codes) -> Floats:
    """Return how much each piece of evidence adds to one record's probabilities, shaped (evidence, labels)."""
    features = posterior.features.of(indicators(posterior.features.basis.columns, codes))[0] * posterior.sharpness
    scores, to_logits = posterior.belief.mean @ features, contrasts(posterior.labels)
    without = scores - _influences(posterior) @ features
    return softmax(to_logits @ scores) - softmax(to_logits @ without.T).T


def reach(posterior: Posterior, records: int) -> Floats:
    """Return the share of the first `records` working records whose label each piece of evidence decides."""
    belief = posterior.belief
    features, logits = belief.features[:records], belief.logits[:, :records]
    labels = logits.argmax(axis=0)
    withouts = (logits - belief.contrasts @ influence @ features.T for influence in _influences(posterior))
    return np.array([np.mean(without.argmax(axis=0) != labels) for without in withouts])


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


def _influences(posterior: Posterior) -> Floats:
    shape = len(posterior.evidence.told), *posterior.belief.mean.shape
    return posterior.regression.influences().reshape(shape) if shape[0] else np.zeros(shape)


def _by_name(scorer: Scorer, values: Floats) -> dict[str, Floats]:
    """Add up the keywords of each text column."""
    totals: dict[str, Floats] = {}
    for column, value in zip(scorer.columns, values, strict=True):
        totals[column.name] = totals.get(column.name, 0) + value
    return totals
