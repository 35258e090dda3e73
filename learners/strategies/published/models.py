"""Training a classifier on weighted examples, alone or with the help of unlabeled records."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.utils.validation import has_fit_parameter

from learners.columns import Floats

Predictor = Callable[[Floats], Floats]  # from rows to probabilities shaped (rows, labels)

SURE = 0.9  # from this probability, a model's own label counts as an example
ROUNDS = 5
PER_ROUND = 5  # records of each label that one view teaches the other


class Examples(NamedTuple):
    rows: Floats
    labels: NDArray[np.intp]
    weights: Floats

    def plus(self, rows: Floats, labels: NDArray[np.intp]) -> "Examples":
        return Examples(
            np.vstack([self.rows, rows]), np.append(self.labels, labels), np.append(self.weights, [1] * len(rows))
        )

    def resampled(self, rng: np.random.Generator) -> "Examples":
        drawn = rng.choice(len(self.rows), len(self.rows), p=self.weights / self.weights.sum())
        return Examples(self.rows[drawn], self.labels[drawn], np.ones(len(drawn)))


class Trainer:
    """Fits copies of one classifier, seeded, so that the same examples give the same model."""

    def __init__(self, classifier: Any, labels: int, seed: int) -> None:
        self._classifier, self._labels, self._seed = clone(classifier), labels, seed
        unseeded = [
            name for name, value in classifier.get_params().items() if name.endswith("random_state") and value is None
        ]
        self._classifier.set_params(**dict.fromkeys(unseeded, seed % 2**32))

    def supervised(self, examples: Examples) -> Predictor:
        if len(set(examples.labels)) < 2:
            return self._constant(examples)
        model = clone(self._classifier)
        if np.ptp(examples.weights) == 0:
            return self._predictor(model.fit(examples.rows, examples.labels))
        if has_fit_parameter(model, "sample_weight"):
            return self._predictor(model.fit(examples.rows, examples.labels, sample_weight=examples.weights))
        return self.supervised(examples.resampled(np.random.default_rng(self._seed)))

    def self_trained(self, examples: Examples, unlabeled: Floats) -> Predictor:
        """Yarowsky's self-training: add the records that the model is sure of, and train again."""
        if len(set(examples.labels)) < 2:
            return self._constant(examples)
        if np.ptp(examples.weights):  # scikit-learn's takes no weights
            return self.self_trained(examples.resampled(np.random.default_rng(self._seed)), unlabeled)
        both = examples.plus(unlabeled, np.full(len(unlabeled), -1))
        model = SelfTrainingClassifier(self._classifier, threshold=SURE, max_iter=ROUNDS)
        return self._predictor(model.fit(both.rows, both.labels))

    def co_trained(self, examples: Examples, unlabeled: Floats, first_view: NDArray[np.bool_]) -> Predictor:
        """Blum and Mitchell's co-training: a model on each view labels its surest records for both."""
        views = [view for view in (first_view, ~first_view) if view.any()]
        for number in range(ROUNDS + 1):
            models = [self.supervised(examples._replace(rows=examples.rows[:, view])) for view in views]
            for model, view in zip(models, views, strict=True):
                if number < ROUNDS and len(unlabeled) and len(set(examples.labels)) > 1:
                    chances = model(unlabeled[:, view])
                    # As many of each label, or the one that is sure first would swamp the rest.
                    count = min(PER_ROUND, (chances >= SURE).sum(axis=0)[np.unique(examples.labels)].min())
                    surest = np.unique(np.argsort(-chances, axis=0, kind="stable")[:count, np.unique(examples.labels)])
                    examples = examples.plus(unlabeled[surest], chances[surest].argmax(axis=1))
                    unlabeled = np.delete(unlabeled, surest, axis=0)

        def predict(rows: Floats) -> Floats:
            both = np.prod([model(rows[:, view]) + 1e-6 for model, view in zip(models, views, strict=True)], axis=0)
            return both / both.sum(axis=1, keepdims=True)

        return predict

    def _constant(self, examples: Examples) -> Predictor:
        counts = np.bincount(examples.labels, minlength=self._labels).clip(max=1) + 1.0
        return lambda rows: np.tile(counts / counts.sum(), (len(rows), 1))

    def _predictor(self, model: Any) -> Predictor:
        def predict(rows: Floats) -> Floats:
            if not hasattr(model, "predict_proba"):
                return np.eye(self._labels)[model.predict(rows)]
            return model.predict_proba(rows) @ np.eye(self._labels)[model.classes_]

        return predict


def bagged_trees() -> RandomForestClassifier:
    """A forest whose every split sees all columns is bagging."""
    return RandomForestClassifier(n_estimators=10, max_features=None)


def logistic() -> LogisticRegression:
    return LogisticRegression(max_iter=500)
