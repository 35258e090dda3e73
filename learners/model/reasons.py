"""Why the model says what it says: by answer and by column."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from learners.columns import Codes, Floats, indicators
from learners.decision import decide
from learners.model.link import contrasts, softmax
from learners.model.posterior import Posterior
from learners.model.scorer import Predictor, Scorer
from learners.model.shifts import Region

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

    def __init__(self, posterior: Posterior, predictor: Predictor, refit: Callable[[int], Predictor]) -> None:
        self._posterior = posterior
        self._predictor = predictor
        self._without = cache(refit)
        count, belief = len(posterior.evidence.told), posterior.belief
        self._refits = int(REFIT_WORK / (belief.mean.size * len(belief.features) * (count + 30)))
        self._refits = min(self._refits, MAX_REFITS)
        shape = count, *belief.mean.shape
        self._influences = posterior.regression.influences().reshape(shape) if count else np.zeros(shape)

    def pushes(self, record: pd.DataFrame, codes: Codes, covering: Sequence[bool]) -> Floats:
        """Return how much each adds to one record's probabilities, shaped (evidence, labels)."""
        posterior = self._posterior
        features = posterior.features.of(indicators(posterior.scorer.columns, codes))[0] * posterior.sharpness
        scores, to_logits = posterior.belief.mean @ features, posterior.belief.contrasts
        without = softmax(to_logits @ (scores - self._influences @ features).T).T
        without = self._predictor.limited(without, record.iloc[[0] * len(without)])
        [now] = self._predictor.probabilities(record, codes)
        for place in self._likeliest(np.abs(now - without).sum(axis=1) + covering):
            without[place] = self._without(place).probabilities(record, codes)[0]
        return now - without

    def reach(self, frame: pd.DataFrame, sample: Codes) -> Floats:
        """Return the share of the sample's labels that each decides."""
        belief, sizes = self._posterior.belief, self._posterior.evidence.groups.sizes
        features, logits = belief.features[: len(sample)], belief.logits[:, : len(sample)]
        labels = logits.argmax(axis=0)
        withouts = (logits - belief.contrasts @ influence @ features.T for influence in self._influences)
        reach = np.array([np.mean(without.argmax(axis=0) != labels) for without in withouts])
        given, _ = decide(self._predictor.probabilities(frame, sample))
        is_only_evidence = len(reach) == 1 and self._posterior.stands_alone
        for place in self._likeliest(reach + sizes / len(sample) / 50):
            without = self._without(place).probabilities(frame, sample)
            reach[place] = 1 if is_only_evidence else np.mean(decide(without)[0] != given)
        return reach

    def _likeliest(self, scores: Floats) -> list[int]:
        return np.argsort(-scores, kind="stable")[: self._refits].tolist()


def contributions(predictor: Predictor, record: pd.DataFrame, codes: Codes, sample: Codes) -> dict[str, Floats]:
    """Return what each column adds to one record's log-odds, against the values that the sample has there."""
    scorer = predictor.scorer
    count = len(scorer.columns)
    typical = np.sort(sample, axis=0)[((np.arange(STAND_INS) + 0.5) / STAND_INS * len(sample)).astype(int)]
    variants = np.tile(codes, (count, STAND_INS, 1))
    variants[np.arange(count), :, np.arange(count)] = typical.T
    others = scorer.scores(variants.reshape(count * STAND_INS, count)).reshape(count, STAND_INS, len(scorer.constant))
    logits = (scorer.scores(codes) - others.mean(axis=1)) @ contrasts(scorer.labels).T
    by_name = _by_name(scorer, logits.astype(float))
    likeliest = predictor.probabilities(record, codes).argmax()
    for shift in predictor.shifts:
        # The columns of the rules that cover the record share what those win for it, or spare it.
        names = Region(tuple(rule for rule in shift.region.rules if rule.matches(record)[0])).columns
        if shift.region.outside and shift.label != likeliest:
            continue
        gain = np.eye(scorer.labels)[shift.label] * (-shift.log_odds if shift.region.outside else shift.log_odds)
        for name in names:
            by_name[name] = by_name.get(name, 0) + gain / len(names)
    return {name: effects - effects.mean() for name, effects in by_name.items()}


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
