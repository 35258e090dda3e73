"""What every strategy promises."""

import json

import numpy as np
import pandas as pd
import pytest

from learners import STRATEGIES, Answer, Learner, Model, Rule
from learners.simulation import CountingExpert, ModelExpert, interview

LABELS = ["ill", "well"]
pytestmark = pytest.mark.parametrize("strategy", STRATEGIES)


def test_learns_replays_and_exports(strategy, patients):
    pool, truth = patients
    learner = Learner(pool, LABELS, seed=1, strategy=strategy)
    assert list(learner.predict(pool.head(2))) == [None, None]
    expert = CountingExpert if strategy == "bayes" else ModelExpert  # the others ask about records that don't exist
    answered = list(interview(learner, [expert(pool, truth, LABELS)], 14))
    questions = [question for question, _ in answered]
    assert len({question.subject for question in questions}) == len(questions)
    for question in questions:
        assert question.label in LABELS
        assert question.text.endswith(f"{question.label}?")
        assert question.rule in (None, Rule.from_dicts(json.loads(json.dumps(question.conditions))))
    probabilities = learner.predict_proba(pool)
    assert probabilities.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert probabilities[truth == "ill", 0].mean() > probabilities[truth == "well", 0].mean() + 0.1

    replayed = Learner(pool, LABELS, seed=1, strategy=strategy)
    learner.forget()
    for one, order in ((learner, answered), (replayed, answered[::-1])):
        for question, answer in order:
            if answer:
                one.tell(question, answer, expert=0)
    assert np.array_equal(replayed.predict_proba(pool), probabilities)
    assert replayed.ask() == learner.ask()
    assert not any("age" in (learner.ask(avoid=["age"]).rule or Rule()).columns for _ in range(2))
    assert np.mean(Model.from_bytes(learner.model().to_bytes()).predict(pool) == learner.predict(pool)) > 0.8


def test_copes_with_a_tiny_awkward_table_and_runs_out(strategy):
    sizes = [1, 2, 3, 4, 5, 6, 7, 8, np.inf, np.nan]
    pool = pd.DataFrame({"size": sizes, "copy": sizes, "same": 1, "empty": np.nan, "kind": list("aaaaabbbbb")})
    labels, truth = ["small", "large", "never seen"], ["small"] * 5 + ["large"] * 5
    known = pd.Series(["small", "small", "large", "large"], [0, 1, 6, 7])
    learner = Learner(pool, labels, known=known, strategy=strategy)
    expert = CountingExpert(pool, truth, labels)
    for _ in range(60):
        if (question := learner.ask()) is None:
            break
        assert question.row not in known.index
        if answer := expert(question):
            learner.tell(question, answer)
    assert question is None
    assert np.mean(learner.predict(pool) == truth) >= 0.9
    strange = pd.DataFrame({"size": [-1e30, None], "copy": [1e30, None], "kind": ["new", None]})
    assert np.isfinite(learner.predict_proba(strange)).all()


def test_learns_from_an_experts_own_rules(strategy, patients):
    pool, _ = patients
    learner = Learner(pool, LABELS, strategy=strategy)
    for words, label in [("site is north", "ill"), ("site is south", "well"), ("site is east", "well")]:
        learner.tell(Rule.parse(words, pool), Answer(label))
    assert np.mean((learner.predict(pool) == "ill") == (pool["site"] == "north")) > 0.8


def test_has_a_one_line_description(strategy):
    assert 10 < len(STRATEGIES[strategy].description) <= 100
