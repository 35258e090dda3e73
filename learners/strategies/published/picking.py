"""The criteria that pick the record a question starts from. Each scores candidates; the highest is asked."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from learners.columns import Floats
from learners.strategies.published.models import Examples, Predictor

MEMBERS = 5  # of a committee
TRIED = 6  # candidates for which expected error reduction trains again


class State(NamedTuple):
    """What a criterion may look at. `pool` holds the rows of the pool's sample."""

    examples: Examples
    predict: Predictor
    train: Callable[[Examples], Predictor]
    pool: Floats
    rng: np.random.Generator


def uncertainty(state: State, rows: Floats) -> Floats:
    """The smallest margin between the two likeliest labels."""
    return -np.diff(np.sort(state.predict(rows))[:, -2:])[:, 0]


def committee(state: State, rows: Floats) -> Floats:
    """The entropy of the votes of models trained on bootstrap samples."""
    chances = [state.train(state.examples.resampled(state.rng))(rows) for _ in range(MEMBERS)]
    votes = np.mean([np.eye(one.shape[1])[one.argmax(axis=1)] for one in chances], axis=0)
    return entr(votes).sum(axis=1)


def design(power: int, state: State, rows: Floats) -> Floats:
    """The drop in tr(F⁻¹U), where F is the examples' Fisher information in a logistic model with these probabilities.

    With `power` 1, U is the pool's Fisher information (Zhang and Oles, 2000). With 2, the trace is the summed
    variance of the pool's predictions (Schein and Ungar, 2007).
    """

    def scaled(some: Floats, power: int = 1) -> Floats:
        likeliest = state.predict(some).max(axis=1).clip(0.05, 0.95)
        return np.column_stack([some, np.ones(len(some))]) * ((likeliest * (1 - likeliest)) ** (power / 2))[:, None]

    known, pool, candidates = scaled(state.examples.rows), scaled(state.pool, power), scaled(rows)
    moves = np.linalg.solve(known.T * state.examples.weights @ known + np.eye(known.shape[1]), candidates.T).T
    return (moves @ (pool.T @ pool) * moves).sum(axis=1) / (1 + (moves * candidates).sum(axis=1))


def error(state: State, rows: Floats) -> Floats:
    """The pool's expected share of right labels after each possible answer (Roy and McCallum, 2001)."""
    scores = uncertainty(state, rows)  # at most 0, so that those not tried come last
    for index in np.argsort(-scores, kind="stable")[:TRIED]:
        [chances] = state.predict(rows[[index]])
        likeliest = np.argsort(-chances)[:2]
        models = (state.train(state.examples.plus(rows[[index]], label[None])) for label in likeliest)
        scores[index] = np.average(
            [model(state.pool).max(axis=1).mean() for model in models], weights=chances[likeliest]
        )
    return scores


def random(state: State, rows: Floats) -> Floats:
    return state.rng.random(len(rows))


CRITERIA: dict[str, Callable[[State, Floats], Floats]] = {
    "uncertainty": uncertainty,
    "committee": committee,
    "fisher": partial(design, 1),
    "variance": partial(design, 2),
    "error": error,
    "random": random,
}
