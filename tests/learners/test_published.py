"""The parts of the published methods."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from learners import Answer, Learner, Rule
from learners.strategies import Published
from learners.strategies.published.space import Span, hierarchy


def first_rule(patients, **parts):
    pool, truth = patients
    strategy = Published(classifier=DecisionTreeClassifier(), **parts)
    return Learner(pool, ["ill", "well"], known=[*truth[:300], *[None] * 100], strategy=strategy).ask().rule


def test_agq_keeps_exact_values_of_the_columns_that_matter(patients):
    rule = first_rule(patients)
    assert rule.columns <= {"age", "pain"}
    assert all(
        len({*one.to_dict().get("in", []), *getattr(one, "bounds", {}).values()}) == 1 for one in rule.conditions
    )


def test_agq_plus_widens_them_within_one_label(patients):
    pool, truth = patients
    narrow, wide = first_rule(patients).matches(pool), first_rule(patients, generalize="widened").matches(pool)
    assert wide[narrow].all()
    assert wide.sum() > narrow.sum()
    assert len(set(truth[wide])) == 1


def test_feature_labeling_asks_one_condition(patients):
    assert first_rule(patients, generalize="one-condition").columns in ({"age"}, {"pain"})


def test_overlapping_intervals_get_a_parent():
    low, high, apart, value = (Span(0, frozenset(codes)) for codes in ([1, 2], [2, 3], [7, 8], [5]))
    assert hierarchy([high, low, apart, value]) == [low, high, apart, Span(0, frozenset([1, 2, 3]))]


@pytest.mark.parametrize("classifier", [KNeighborsClassifier(), LinearSVC()])
def test_any_classifier_serves(patients, classifier):
    pool, truth = patients
    learner = Learner(
        pool, ["ill", "well"], known=[*truth[:200], *[None] * 200], strategy=Published(classifier=classifier)
    )
    learner.tell(Rule.parse("aged under 50", pool), Answer("ill", "rarely"))
    assert learner.ask().rule
    assert np.mean(learner.predict(pool) == truth) > 0.8
