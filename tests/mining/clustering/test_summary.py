import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from learners.rules import Rule, check, vocabulary_of
from mining.clustering import ClusteringError, PairwiseLearner, Space, relevance, summarize

HALVES = np.repeat([0, 1], 30)
JITTER = np.random.default_rng(0).normal(0, 0.05, 60)
COLUMNS = {
    "numbers": HALVES + JITTER,
    "huge numbers": (HALVES + JITTER) * 1e300,
    "tiny numbers": (HALVES + JITTER) * 1e-300,
    "nullable numbers": pd.array([None, *HALVES[1:]], dtype="Int64"),
    "infinities": np.array([np.inf, *HALVES[1:]]),
    "missing or not": np.where(HALVES, 1.0, np.nan),
    "dates": pd.Timestamp("2020-01-01", tz="UTC") + pd.to_timedelta(900 * (HALVES + JITTER), "D"),
    "booleans": HALVES == 1,
    "words": np.where(HALVES, "knee", "hip"),
    "words or nothing": np.where(HALVES, "knee", None),
    "levels": pd.Categorical.from_codes(2 * HALVES, ["mild", "moderate", "severe"], ordered=True),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_column_of_any_kind_is_clustered_and_described(kind):
    frame = pd.DataFrame({"x": COLUMNS[kind], "empty": np.nan, "constant": 7}).set_axis(range(160, 100, -1))
    learner = PairwiseLearner(frame, 2)
    assert adjusted_rand_score(HALVES[1:], learner.clusters()[1:]) == 1
    summary = summarize(learner.space, learner.clusters())
    assert ((summary.places >= 0) & (summary.places <= 1)).all()
    assert max(group.precision * group.coverage for group in summary.groups) > 0.95
    for group in summary.groups:
        stored = Rule.from_dicts(json.loads(json.dumps(group.rule.to_dicts())))
        assert (check(stored, vocabulary_of(frame)).matches(frame) == group.rule.matches(frame)).all()


def test_text_is_used_only_when_named():
    notes = [f"{'swollen joint' if half else 'fever and cough'} on day {day}" for day, half in enumerate(HALVES)]
    frame = pd.DataFrame({"note": notes, "patient id": range(60)})
    with pytest.raises(ClusteringError, match="No column in use"):
        Space(frame)
    groups = summarize(Space(frame, text=["note"]), HALVES).groups
    assert [(group.precision, group.coverage) for group in groups] == [(1, 1), (1, 1)]


def test_one_wild_cell_does_not_hide_the_groups():
    halves = np.repeat([0, 1], 200)
    frame = pd.DataFrame({"x": [1e9, *halves[1:] + np.random.default_rng(0).normal(0, 0.05, 399)]})
    assert adjusted_rand_score(halves[1:], PairwiseLearner(frame, 2).clusters()[1:]) == 1


def test_a_wide_table_is_reduced_and_still_described_by_its_own_columns():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 200)) + 2 * HALVES[:, None] * (np.arange(200) < 40))
    learner = PairwiseLearner(frame, 2)
    assert learner.space.points.shape[1] <= 64
    assert adjusted_rand_score(HALVES, learner.clusters()) == 1
    assert all(group.precision > 0.9 for group in summarize(learner.space, learner.clusters()).groups)


def test_more_clusters_than_different_records_is_no_error():
    learner = PairwiseLearner(pd.DataFrame({"x": [0, 0, 0, 1]}), 3)
    assert sum(group.size for group in summarize(learner.space, learner.clusters()).groups) == 4
    assert learner.ask()


def test_precision_and_coverage_are_counted_on_the_whole_table():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(8000, 3)), columns=list("abc"))
    clusters = (frame.sum(axis=1) > 0).to_numpy(int)
    for group in summarize(Space(frame), clusters).groups:
        matches, inside = group.rule.matches(frame), clusters == group.cluster
        assert (group.precision, group.coverage) == (inside[matches].mean(), matches[inside].mean())
        assert 0.75 < group.precision < 1
        assert (matches & inside)[group.typical].all()


def test_a_middle_group_gets_one_range_with_round_bounds():
    frame = pd.DataFrame({"age": np.linspace(20, 80, 601)})
    middle = summarize(Space(frame), frame.age.between(41, 59).to_numpy(int)).groups[1]
    assert middle.rule.to_dicts() == [{"column": "age", "gte": 41, "lte": 59}]


def test_the_map_keeps_groups_apart_despite_louder_columns(misleading):
    frame, truth = misleading
    summary = summarize(Space(frame), truth)
    assert abs(np.corrcoef(summary.places[:, 0], truth[summary.mapped])[0, 1]) > 0.8


def test_one_interesting_record_brings_up_its_kind(three_kinds):
    frame, truth = three_kinds
    assert (truth[np.argsort(-relevance(Space(frame), [170]))[:30]] == 2).all()


def test_uninteresting_records_say_which_likeness_is_meant(misleading):
    frame, truth = misleading
    space, near = Space(frame), frame["decoy 0"].to_numpy() > 3
    liked, others = np.flatnonzero(near & (truth == 1))[:3], np.flatnonzero(near & (truth == 0))[:3]
    without, informed = (truth[np.argsort(-relevance(space, liked, marks))[:180]].mean() for marks in ([], others))
    assert informed > without + 0.25


@pytest.mark.parametrize(("marks", "message"), [([], "at least one"), ([180], "0 to 179"), ([-1], "0 to 179")])
def test_bad_marks_are_refused(marks, message, three_kinds):
    with pytest.raises(ClusteringError, match=message):
        relevance(Space(three_kinds[0]), marks)
