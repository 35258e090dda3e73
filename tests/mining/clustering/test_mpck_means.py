import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import check_estimator

from mining.clustering import MPCKMeans


def answers(truth, count):
    pairs = [(row, 0) for row in range(1, count)] + [(row, row - 1) for row in range(2, count)]
    return {
        "must_link": [(i, j) for i, j in pairs if truth[i] == truth[j]],
        "cannot_link": [(i, j) for i, j in pairs if truth[i] != truth[j]],
    }


def test_it_is_a_scikit_learn_estimator():
    results = check_estimator(MPCKMeans(2, random_state=0), on_skip=None, on_fail=None)
    assert [one["check_name"] for one in results if one["status"] == "failed"] == []


def test_constraints_teach_it_which_column_matters(misleading):
    frame, truth = misleading
    points = scale(frame)
    assert adjusted_rand_score(truth, MPCKMeans(2, random_state=0).fit_predict(points)) < 0.1
    taught = MPCKMeans(2, random_state=0).fit(points, **answers(truth, 30))
    assert adjusted_rand_score(truth, taught.labels_) > 0.9
    assert taught.metric_[-1] > 3 * taught.metric_[:-1].max()


def test_a_heavy_constraint_holds_through_the_closure():
    points = np.array([[0.0], [0.1], [0.2], [0.3], [5.0], [5.1], [5.2]])
    labels = MPCKMeans(2, weight=100, random_state=0).fit(points, must_link=[(0, 1)], cannot_link=[(1, 2)]).labels_
    assert labels[0] == labels[1] != labels[2]


def test_a_warm_start_takes_fewer_rounds(misleading):
    frame, truth = misleading
    clusterer = MPCKMeans(2, warm_start=True, random_state=0).fit(scale(frame), **answers(truth, 30))
    cold = clusterer.n_iter_
    assert clusterer.fit(scale(frame), **answers(truth, 31)).n_iter_ < cold


def test_contradictions_are_reported_and_bad_rows_refused():
    points = np.arange(8.0).reshape(4, 2)
    fitted = MPCKMeans(2).fit(points, must_link=[(0, 1), (1, 2)], cannot_link=[(0, 2)])
    assert [one.link.pair for one in fitted.contradictions_] == [(0, 2)]
    with pytest.raises(ValueError, match="rows from 0 to 3"):
        MPCKMeans(2).fit(points, must_link=[(0, 4)])


def test_no_cluster_is_empty_even_among_identical_records():
    assert set(MPCKMeans(3, random_state=0).fit_predict(np.ones((5, 2)))) == {0, 1, 2}
