"""What the default strategy learns."""

import numpy as np
import pandas as pd
import pytest

from learners import SURPRISING, Answer, Learner, Question, Rule
from learners.model import shares
from learners.pool import Pool
from learners.simulation import CountingExpert, RandomExpert, interview

LABELS = ["ill", "well"]
RULES = [
    ("aged 50 or over and pain is moderate or severe", "ill"),
    ("aged under 50", "well"),
    ("pain is none or mild", "well"),
]


def told(pool, rules=RULES, **options):
    learner = Learner(pool, LABELS, **options)
    for words, label in rules:
        learner.tell(Rule.parse(words, pool), Answer(label))
    return learner


def interviewed(pool, truth, count, labels=LABELS, **options):
    learner = Learner(pool, labels, **options)
    questions = [question for question, _ in interview(learner, [CountingExpert(pool, truth, labels)], count)]
    return learner, questions


def test_twenty_answers_label_the_pool(patients):
    pool, truth = patients
    learner, _ = interviewed(pool, truth, 20)
    assert np.mean(learner.predict(pool) == truth) > 0.95
    assert list(learner.column_importance())[:2] in (["age", "pain"], ["pain", "age"])
    assert sum(learner.column_importance().values()) == pytest.approx(1)


def test_a_label_of_one_record_in_a_hundred_is_found():
    pool = pd.DataFrame(np.random.default_rng(1).normal(size=(2000, 5)).round(2), columns=list("abcde"))
    truth = np.where(pool["c"] > pool["c"].quantile(0.99), "ill", "well")
    predicted = interviewed(pool, truth, 25)[0].predict(pool)
    assert np.mean(predicted[truth == "ill"] == "ill") > 0.7
    assert np.mean(predicted[truth == "well"] == "well") > 0.995


def test_a_rare_third_label_is_found():
    pool = pd.DataFrame(np.random.default_rng(2).normal(size=(2000, 3)).round(2), columns=list("abc"))
    truth = np.where(pool["c"] < pool["c"].quantile(0.01), "rare", np.where(pool["a"] > 0, "ill", "well"))
    predicted = interviewed(pool, truth, 60, [*LABELS, "rare"])[0].predict(pool)
    assert np.mean(predicted[truth == "rare"] == "rare") > 0.6
    assert np.mean(predicted == truth) > 0.97


def test_four_labels_are_told_apart(patients):
    pool, _ = patients
    truth = np.where(pool["age"] >= 70, "old", pool["site"])
    assert np.mean(interviewed(pool, truth, 20, sorted(set(truth)))[0].predict(pool) == truth) > 0.93


def test_keywords_and_dates_are_asked_about_and_learned():
    rng = np.random.default_rng(0)
    notes = [" ".join(rng.choice(["knee", "swollen", "stiff", "walks", "rests", "sore"], 3)) for _ in range(300)]
    pool = pd.DataFrame(
        {"note": notes, "seen": pd.Timestamp("2022-01-01") + pd.to_timedelta(rng.integers(0, 1000, 300), "D")}
    )
    truth = np.where(pool["note"].str.contains("swollen") & (pool["seen"] >= "2023-01-01"), "ill", "well")
    learner, questions = interviewed(pool, truth, 20, text=["note"])
    conditions = [condition for question in questions for condition in question.conditions]
    assert {"column": "note", "contains": "swollen"} in conditions
    assert any(str(condition.get("gte")).startswith("202") for condition in conditions)
    assert np.mean(learner.predict(pool) == truth) > 0.93


@pytest.mark.parametrize("share", [0.15, 0.35, 0.8])
def test_an_exact_percentage_becomes_the_probability(patients, share):
    pool, _ = patients
    learner, rule = Learner(pool, LABELS), Rule.parse("site is north", pool)
    learner.tell(rule, Answer("ill", share))
    assert learner.predict_proba(pool)[rule.matches(pool), 0].mean() == pytest.approx(share, abs=0.05)


def test_knowledge_overrules_a_guess_and_equal_contradictions_cancel(patients):
    pool, _ = patients
    rule, chances = Rule.parse("aged over 60", pool), []
    for weight in (0.3, 1):
        learner = Learner(pool, LABELS)
        learner.tell(rule, Answer("ill"))
        learner.tell(rule, Answer("well"), weight)
        chances.append(learner.predict_proba(pool)[rule.matches(pool), 0].mean())
    assert chances[0] > 0.8
    assert chances[1] == pytest.approx(0.5, abs=0.05)


def test_a_lone_guess_counts_but_less_than_knowledge(patients):
    pool, _ = patients
    learner, rule = Learner(pool, LABELS), Rule.parse("aged over 60", pool)
    learner.tell(rule, Answer("ill"), weight=0.3)
    assert 0.58 < learner.predict_proba(pool)[rule.matches(pool), 0].mean() < 0.85


def test_an_answer_far_from_the_expected_share_has_a_bounded_pull():
    means = np.linspace(-3, 4, 701)
    pulls = shares.update(means, np.full(701, 1e-3), np.array(0.6), np.array(0.9), noise=1.0).pull
    assert np.abs(pulls).max() < 1e3
    assert (pulls[means < 0.55] > 0).all()


def test_a_random_answerer_is_found_out(patients):
    pool, truth = patients
    learner, good = Learner(pool, LABELS), CountingExpert(pool, truth, LABELS)
    list(interview(learner, [good, RandomExpert(LABELS), good], 45))
    weights = learner.expert_weights()
    assert weights[1] < 0.5 < 0.85 < min(weights[0], weights[2])
    assert np.mean(learner.predict(pool) == truth) > 0.93


def test_an_answer_against_the_rest_is_surprising(patients):
    pool, truth = patients
    learner, _ = interviewed(pool, truth, 15)
    learner.tell(Rule.parse("aged under 40", pool), Answer("ill"))
    assert np.flatnonzero(np.array(learner.surprises()) >= SURPRISING).tolist() == [15]


def test_explanations_agree_with_fitting_again(patients):
    pool, _ = patients
    learner = told(pool)
    chances, labels = learner.predict_proba(pool), learner.predict(pool)
    row, others = int(chances[:, 0].argmax()), [told(pool, RULES[:at] + RULES[at + 1 :]) for at in range(3)]
    explanation = learner.explain(row)
    pushes = np.array([chances[row] - other.predict_proba(pool)[row] for other in others])
    assert explanation.answers == pytest.approx(pushes, abs=1e-4)
    assert learner.answer_reach() == pytest.approx([np.mean(other.predict(pool) != labels) for other in others])
    assert min(explanation.columns["age"][0], explanation.columns["pain"][0]) > abs(explanation.columns["site"][0])


def test_a_rule_that_covers_nothing_is_no_evidence(patients):
    pool, _ = patients
    learner = told(pool, [("aged over 200", "ill")])
    assert not learner.has_evidence
    assert learner.answer_reach() == learner.surprises() == [0]
    assert not learner.explain(0).answers.any()


@pytest.mark.parametrize("count", [40, 400])
def test_imported_labels_teach_and_are_not_asked_again(patients, count):
    pool, truth = patients
    learner, questions = interviewed(pool, truth, 5, known=pd.Series(truth[:count]))
    assert np.mean(learner.predict(pool) == truth) > (0.97 if count == 400 else 0.88)
    assert all(question.row is None or question.row >= count for question in questions)


def test_answers_add_to_many_imported_labels(patients):
    pool, _ = patients
    known = pd.Series(np.where(pool["site"] == "north", "ill", "well"))[pool["site"] != "east"]
    east = (pool["site"] == "east").to_numpy()
    for label in LABELS:
        assert np.mean(told(pool, [("site is east", label)], known=known).predict(pool)[east] == label) > 0.85


def test_more_answers_than_features_are_fitted(patients):
    pool, truth = patients
    learner = Learner(pool, LABELS)
    for row in [*range(400), *range(100)]:
        learner.tell(Question(label="ill", row=row), Answer(truth[row]))
    learner.tell(Question(label="ill", row=int(pool["age"].argmin())), Answer("ill"))
    assert np.mean(learner.predict(pool) == truth) > 0.98
    assert np.argmax(learner.surprises()) == 500


def test_a_rule_outside_the_working_sample_counts():
    pool = pd.DataFrame({"size": np.arange(50_000), "kind": np.tile(["a", "b"], 25_000)})
    learner = told(pool, [("size is at least 49997", "ill")])
    assert list(learner.predict(pool.tail(3))) == ["ill"] * 3


def test_a_table_with_no_useful_column_still_works():
    pool = pd.DataFrame({"same": [1] * 8})
    learner, _ = interviewed(pool, ["ill"] * 8, 12)
    assert list(learner.model().predict(pool)) == ["ill"] * 8
    assert learner.ask() is None
    assert learner.column_importance() == learner.explain(0).columns == {}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": ["ill"]}, "two or more labels"),
        ({"strategy": "magic"}, "no strategy “magic”"),
        ({"ignore": ["height"]}, "no column “height”"),
        ({"known": ["ill"]}, "1 known labels for 400"),
        ({"known": ["odd"] * 400}, "no label “odd”"),
    ],
)
def test_bad_arguments_are_named(patients, options, message):
    with pytest.raises(ValueError, match=message):
        Learner(patients[0], **{"labels": LABELS} | options)


def test_a_bin_of_equal_values_stands_for_that_value_and_not_just_under_it():
    pool = pd.DataFrame({"temperature": [36.5] * 7 + [37.7] * 150 + [39.1] * 43})
    [column] = Pool(pool, 0, ignore=(), text=()).columns
    assert (column.centres >= [36.5, 37.7, 39.1]).all()
