"""Simulated experts. Each takes a question and gives an answer, or None for "can't say"."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from learners.answers import SHARES, Answer, step_of
from learners.columns import Floats
from learners.pool import Pool
from learners.questions import Question

Expert = Callable[[Question], Answer | None]


class CountingExpert:
    """Counts the true labels of the records that a question covers, and answers in five steps.

    Args:
        noise: the spread of each answer's error, in log-odds.
        bias: an error that all answers share, in log-odds. Neither applies to a single record.
    """

    def __init__(
        self,
        pool: pd.DataFrame,
        truth: Sequence[str] | np.ndarray,
        labels: Sequence[str],
        seed: int = 0,
        noise: float = 0,
        bias: float = 0,
    ) -> None:
        self._pool, self._labels, self._noise = pool, list(labels), noise
        self._truth = pd.Index(self._labels).get_indexer(pd.Index(truth))
        self._rng = np.random.default_rng(seed)
        self._bias = self._rng.permutation(np.linspace(-bias / 2, bias / 2, len(labels)))

    def __call__(self, question: Question) -> Answer | None:
        truth = self._truth[[question.row] if question.rule is None else question.rule.matches(self._pool)]
        if not len(truth):
            return None
        error = self._bias + self._rng.normal(0, self._noise / 2**0.5, len(self._labels))
        shares = np.bincount(truth, minlength=len(self._labels)) / len(truth)
        if error.any() and len(truth) > 1:
            shares = (shares + 0.01) * np.exp(error)
            shares /= shares.sum()
        named = truth[0] if len(truth) == 1 else _named(shares, self._labels.index(question.label))
        return Answer(self._labels[named], step_of(shares[named]))


class ModelExpert:
    """Du and Ling's expert: a model fitted to all true labels, which can judge records that don't exist.

    It answers a rule with the exact mean probability over random completions, and a record with its true label.
    """

    def __init__(
        self, pool: pd.DataFrame, truth: Sequence[str] | np.ndarray, labels: Sequence[str], seed: int = 0
    ) -> None:
        from learners.strategies.published.models import Examples, Trainer, bagged_trees
        from learners.strategies.published.space import Space

        self._labels, self._rng = list(labels), np.random.default_rng(seed)
        self._truth = pd.Index(self._labels).get_indexer(pd.Index(truth))
        self._space = Space(Pool(pool, seed, ignore=(), text=()))
        examples = Examples(self._space.rows(self._space.pool.encode(pool)), self._truth, np.ones(len(pool)))
        self._predict = Trainer(bagged_trees(), len(labels), seed).supervised(examples)

    def __call__(self, question: Question) -> Answer | None:
        if question.rule is None:
            return Answer(self._labels[self._truth[question.row]])
        if not len(codes := self._space.completions(question.rule, 100, self._rng)):
            return None
        shares = self._predict(self._space.rows(codes)).mean(axis=0)
        named = _named(shares, self._labels.index(question.label))
        return Answer(self._labels[named], min(float(shares[named]), 1))


class RandomExpert:
    """Presses any key."""

    def __init__(self, labels: Sequence[str], seed: int = 0) -> None:
        self._labels, self._rng = list(labels), np.random.default_rng(seed)

    def __call__(self, question: Question) -> Answer:
        if question.rule is None:
            return Answer(self._labels[self._rng.integers(len(self._labels))])
        return Answer(question.label, list(SHARES)[self._rng.integers(len(SHARES))])


def _named(shares: Floats, proposed: int) -> int:
    """Switch to the commonest label when that is plain, unless one of two labels says as much as the other."""
    plain = len(shares) > 2 and (shares[proposed] < 0.1 or shares.max() >= 0.6)
    return int(shares.argmax()) if plain else proposed
