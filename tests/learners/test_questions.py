"""The default strategy's questions are ones that a person can answer."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from learners import Learner, Rule
from learners.simulation import CountingExpert, interview

LABELS = ["ill", "well"]


@pytest.fixture(scope="module")
def rules(patients):
    pool, truth = patients
    asked = interview(Learner(pool, LABELS), [CountingExpert(pool, truth, LABELS)], 30)
    rules = [question.rule for question, _ in asked if question.rule]
    assert len(rules) > 10
    return rules


def overlap(one, other, pool):
    these, those = one.matches(pool), other.matches(pool)
    return (these & those).sum() / (these | those).sum()


def test_rules_are_short_and_every_condition_narrows_them(rules, patients):
    pool, _ = patients
    for rule in rules:
        assert len(rule.conditions) <= 4
        assert rule.matches(pool).sum() >= 5
        for rest in combinations(rule.conditions, max(len(rule.conditions) - 1, 0)):
            assert not rule.conditions or rule.matches(pool).sum() <= 0.92 * Rule(rest).matches(pool).sum()


def test_bounds_keep_the_columns_precision_and_levels_are_neighbours(rules, patients):
    levels = list(patients[0]["pain"].cat.categories)
    for condition in (condition for rule in rules for condition in rule.conditions):
        if condition.column == "pain":
            assert set(np.diff([levels.index(value) for value in condition.values])) <= {1}
        for bound in getattr(condition, "bounds", {}).values():
            assert bound == round(bound, 1 if condition.column == "bmi" else 0)


def test_every_listed_value_occurs_among_the_rules_records():
    rng = np.random.default_rng(0)
    role = rng.choice(["husband", "wife", "child", "single"], 600)
    pool = pd.DataFrame({"role": role, "sex": np.where(role == "wife", "f", rng.choice(["f", "m"], 600))})
    pool["sex"], pool["job"] = pool["sex"].where(role != "husband", "m"), rng.choice(list("abcde"), 600)
    truth = np.where(pool["job"].isin(["a", "b"]) & pool["role"].isin(["husband", "wife"]), "ill", "well")
    asked = [question for question, _ in interview(Learner(pool, LABELS), [CountingExpert(pool, truth, LABELS)], 25)]
    lists = [(question.rule, one) for question in asked for one in question.conditions if len(one.get("in", ())) > 1]
    assert lists
    assert all(set(pool[one["column"]][rule.matches(pool)]) == set(one["in"]) for rule, one in lists)


def test_no_rule_nearly_repeats_another(rules, patients):
    assert max(overlap(*pair, patients[0]) for pair in combinations(rules, 2)) <= 0.8


def test_nothing_like_a_declined_question_follows(patients):
    pool, _ = patients
    learner = Learner(pool, LABELS)
    declined = next(question for question in iter(learner.ask, None) if question.conditions)
    learner.skip(declined)
    later = [rule for rule in (learner.ask().rule for _ in range(8)) if rule]
    assert later
    assert all(overlap(rule, declined.rule, pool) <= 0.4 and rule.columns != declined.rule.columns for rule in later)


def test_a_held_question_counts_as_asked(patients):
    one, other = (Learner(patients[0], LABELS) for _ in range(2))
    other.hold(one.ask())
    assert other.ask() == one.ask()


def test_ignored_columns_are_in_no_question(patients):
    learner = Learner(patients[0], LABELS, ignore=["age", "pain"])
    used = {condition["column"] for _ in range(8) for condition in learner.ask().conditions}
    assert used == {"site", "bmi"}


def test_the_first_questions_are_not_about_missing_cells(patients):
    learner = Learner(patients[0], LABELS)
    assert not any("missing" in condition for _ in range(5) for condition in learner.ask().conditions)
