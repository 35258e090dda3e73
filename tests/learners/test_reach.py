"""A label is given only as far as the answers reach."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from learners import SURPRISING, Answer, Learner, Model, Question, Rule
from learners.simulation import CountingExpert, interview
from learners.support import catch_all_among

RARE_RULES = ["crp over 14 and stiffness over 40", "stiffness over 62", "crp over 30 and age under 50"]


@pytest.fixture(scope="module")
def pool():
    rng = np.random.default_rng(0)
    count = 5000
    return pd.DataFrame(
        {
            "age": rng.integers(20, 90, count),
            "crp": rng.lognormal(1.2, 1, count).round(1),
            "stiffness": rng.gamma(2, 10, count).round(),
            "site": rng.choice(["north", "south", "east"], count),
            "smoker": rng.random(count) < 0.2,
        }
    )


def stating(pool, labels, rules, label="ra", share="usually", **options):
    learner = Learner(pool, labels, **options)
    covered = np.zeros(len(pool), dtype=bool)
    for words in rules:
        rule = Rule.parse(words, pool)
        learner.tell(rule, Answer(label, share))
        covered |= rule.matches(pool)
    return learner, covered


@pytest.fixture(scope="module")
def ten_answers(pool):
    """They all name the first of two labels, as the application's questions do."""
    truth = np.where((pool["age"] >= 55) & (pool["stiffness"] < 35), "wear", "injury")
    learner = Learner(pool, ["wear", "injury"])
    expert = CountingExpert(pool, truth, learner.labels)
    answers = []
    while len(answers) < 10:
        question = replace(learner.ask(), label="wear")
        if question.rule is not None:
            answers.append((question, expert(question)))
            learner.tell(*answers[-1])
    return answers, learner.predict(pool)


def with_gout_added(pool, answers):
    learner = Learner(pool, ["wear", "injury", "gout"], added=["gout"])
    for question, answer in answers:
        learner.tell(question, answer)
    return learner


@pytest.mark.parametrize("share", ["usually", "almost_always"])
@pytest.mark.parametrize("labels", [["ra", "other"], ["wear", "ra"], ["ra", "wear", "other"], ["ra", "wear", "gout"]])
def test_rules_for_a_rare_label_give_it_to_about_their_own_records(pool, labels, share):
    learner, covered = stating(pool, labels, RARE_RULES, share=share)
    given = learner.predict(pool) == "ra"
    assert 0.02 < covered.mean() < 0.04
    assert given[covered].mean() > 0.9
    assert given.sum() < 1.3 * covered.sum()


def test_the_next_question_is_about_a_group_in_the_rest(pool):
    learner, covered = stating(pool, ["ra", "other"], RARE_RULES)
    question = learner.ask()
    assert question.matches > 100
    assert covered[question.rule.matches(pool)].mean() < 0.2


def test_the_presumption_gives_way_to_answers(pool):
    truth = np.where(pool["stiffness"] > 25, "ra", "other")
    learner, _ = stating(pool, ["ra", "other"], ["stiffness over 62"], share="almost_always")
    list(interview(learner, [CountingExpert(pool, truth, learner.labels)], 15))
    assert np.mean(learner.predict(pool) == truth) > 0.96


@pytest.mark.parametrize(("label", "share"), [("other", "almost_always"), ("ra", "almost_never")])
def test_saying_where_a_label_is_not_gives_it_to_nobody(pool, label, share):
    learner, _ = stating(pool, ["ra", "other"], ["age under 30"], label, share)
    assert np.mean(learner.predict(pool) == "ra") < 0.005


@pytest.mark.parametrize("count", [1, 300])
def test_a_list_of_known_cases_alone_does_not_make_everyone_a_case(pool, count):
    cases = pd.Series("ra", pool["stiffness"].nlargest(count).index)
    assert np.mean(Learner(pool, ["ra", "other"], known=cases).predict(pool) == "ra") < 0.07


def test_the_rest_is_undetermined_while_no_answer_tells_its_labels_apart(pool):
    learner, covered = stating(pool, ["ra", "wear", "gout"], RARE_RULES)
    assert learner.unsupported == ["wear", "gout"]
    assert set(learner.predict(pool)) == {"ra", None}
    assert list(Model.from_bytes(learner.model().to_bytes()).predict(pool)) == list(learner.predict(pool))
    assert np.mean(pd.isna(learner.predict(pool)[~covered])) > 0.99


def test_the_rest_goes_to_the_label_for_everything_else(pool):
    learner, _ = stating(pool, ["gout", "ra", "None of these", "Other"], RARE_RULES)
    assert set(learner.predict(pool)) == {"ra", "Other"}


@pytest.mark.parametrize(
    ("names", "position"),
    [
        (["spam", "not spam"], 1),
        (["No", "Yes"], 0),
        (["normal", "other", "ill"], None),
        (["nodule", "not sure"], None),
        (["smoker", "non-smoker"], 1),
        (["Hodgkin", "non-Hodgkin", "leukaemia"], None),
    ],
)
def test_the_label_for_everything_else_is_told_by_its_name(names, position):
    assert catch_all_among(names) == position


def test_a_label_that_is_denied_everything_else_is_found_by_elimination(pool):
    learner, young = stating(pool, ["ra", "wear", "gout"], ["age under 40"], share="almost_never")
    learner.tell(Rule.parse("age under 40", pool), Answer("wear", "almost_never"))
    assert set(learner.predict(pool)[young]) == {"gout"}


def test_an_added_label_gets_no_record_and_hardly_moves_the_others(pool, ten_answers):
    answers, before = ten_answers
    learner = with_gout_added(pool, answers)
    assert "gout" not in set(learner.predict(pool))
    assert np.mean(learner.predict(pool) == before) > 0.98
    assert learner.predict_proba(pool)[:, 2].mean() < 0.03


def test_an_added_label_is_asked_about(pool, ten_answers):
    learner = with_gout_added(pool, ten_answers[0])
    assert "gout" in [learner.ask().label for _ in range(3)]


@pytest.mark.parametrize("volunteered", [False, True])
def test_one_answer_about_an_added_label_does_not_hand_it_all_that_earlier_ones_left(pool, ten_answers, volunteered):
    learner = with_gout_added(pool, ten_answers[0])
    rule = Rule.parse("crp over 15 and age under 50", pool)
    learner.tell(Question(label="gout", rule=rule), Answer("gout"), volunteered=volunteered)
    given = learner.predict(pool) == "gout"
    assert given[rule.matches(pool)].mean() > 0.85
    assert given.sum() < 2 * rule.matches(pool).sum()


def test_each_of_many_stated_rules_holds_on_its_own_records(pool):
    labels = [f"decade {start}" for start in range(20, 90, 10)]
    rules = [Rule.parse(f"aged {start}-{start + 9}", pool) for start in range(20, 90, 10)]
    learner = Learner(pool, labels)
    for rule, label in zip(rules, labels, strict=True):
        learner.tell(rule, Answer(label))
    for position, rule in enumerate(rules):
        own = pool[rule.matches(pool)]
        assert np.mean(learner.predict(own) == labels[position]) >= 0.9
        assert learner.predict_proba(own)[:, position].mean() >= 0.9


def test_a_stated_rule_holds_also_on_a_word_that_the_model_has_no_feature_for():
    rng = np.random.default_rng(0)
    common = [first + second + "ing" for first in "bcdfghjk" for second in "aeiouy"]
    notes = pd.Series([" ".join(rng.choice(common, 6)) for _ in range(1000)])
    notes[:20] += " rheumatoid"
    pool = pd.DataFrame({"note": notes})
    learner = Learner(pool, ["ra", "other"], text=["note"])
    learner.tell(Rule.from_dicts([{"column": "note", "contains": "rheumatoid"}]), Answer("ra"))
    assert np.flatnonzero(learner.predict(pool) == "ra").tolist() == list(range(20))
    assert learner.explain(0).columns["note"][0] > 1


def test_a_saved_model_applies_stated_rules_to_cells_from_a_file(pool):
    learner, _ = stating(pool, ["ra", "other"], ["smoker and site is east and crp over 10"])
    model = Model.from_bytes(learner.model().to_bytes())
    as_text = pa.Table.from_pandas(pool.astype(str))
    assert list(model.predict(model.read(as_text))) == list(learner.predict(pool))


def test_a_rule_on_an_ignored_column_does_not_bring_it_into_the_model(pool):
    learner, _ = stating(pool, ["ra", "other"], ["site is east"], ignore=["site"])
    assert "site" not in learner.model().columns


def test_first_rules_for_many_labels_are_not_taken_for_slips(pool):
    labels = [f"decade {start}" for start in range(20, 90, 10)]
    learner = Learner(pool, labels)
    for start, label in zip(range(20, 90, 10), labels, strict=True):
        learner.tell(Rule.parse(f"aged {start}-{start + 9}", pool), Answer(label))
    assert max(learner.surprises()) < SURPRISING
    assert learner.expert_weights()[None] > 0.9


def test_a_third_label_that_no_answer_names_does_not_take_what_two_named_ones_leave(pool):
    learner, _ = stating(pool, ["ra", "wear", "gout"], RARE_RULES, share="almost_always")
    learner.tell(Rule.parse("age over 80", pool), Answer("wear"))
    assert set(learner.predict(pool)) == {"ra", "wear", None}
    assert np.mean(learner.predict(pool) == "ra") < 0.06


@pytest.mark.parametrize("labels", [["ra", "gout"], ["wear", "ra", "gout"]])
def test_rules_for_two_rare_labels_hand_the_table_to_neither(pool, labels):
    learner, covered = stating(pool, labels, RARE_RULES)
    oldest = Rule.parse("age over 87", pool)
    learner.tell(oldest, Answer("gout", "usually"))
    assert set(learner.predict(pool)[~covered & ~oldest.matches(pool)]) == {None}


def test_one_case_says_nothing_of_the_rest_and_records_of_both_labels_do(pool):
    learner = Learner(pool, ["ra", "wear"])
    learner.tell(Question(label="ra", row=int(pool["crp"].argmax())), Answer("ra"), volunteered=True)
    assert set(learner.predict(pool)) == {None}
    learner.tell(Question(label="wear", row=int(pool["crp"].argmin())), Answer("wear"), volunteered=True)
    assert set(learner.predict(pool)) == {"ra", "wear"}


@pytest.mark.parametrize("second_rule", [False, True])
def test_questions_about_an_open_rest_soon_label_it(pool, second_rule):
    learner, covered = stating(pool, ["ra", "wear"], RARE_RULES)
    if second_rule:
        learner.tell(Rule.parse("age over 87 and crp under 5", pool), Answer("wear"))
    truth = np.where(covered, "ra", "wear")
    list(interview(learner, [CountingExpert(pool, truth, learner.labels)], 2))
    assert np.mean(learner.predict(pool) == truth) > 0.95


def test_a_rule_stated_for_two_labels_gives_neither_until_other_answers_take_a_side(pool):
    learner, young = stating(pool, ["ra", "wear", "gout"], ["age under 40"], share="almost_always")
    learner.tell(Rule.parse("age under 40", pool), Answer("gout"), expert="another")
    learner.tell(Rule.parse("age 40 or over", pool), Answer("wear"))
    assert set(learner.predict(pool)[young]) == {None}
    for words in ("age under 30", "aged 30-39", "age under 40 and smoker"):
        learner.tell(Question(label="gout", rule=Rule.parse(words, pool)), Answer("gout"), expert="a third")
    assert np.mean(learner.predict(pool)[young] == "gout") > 0.9
