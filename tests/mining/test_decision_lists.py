import numpy as np
import pandas as pd

from learners.rules import Range, Rule
from mining import decision_lists
from mining.decision_lists import imitate


def numbers(count):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(count, 4)), columns=list("abcd"))


def imitated(frame, labels, hints=()):
    return imitate(frame, np.asarray(labels, int), np.ones(len(frame)), hints)


def test_a_label_that_one_record_in_200_has_is_carried():
    frame = numbers(10_000)
    _, rare = imitated(frame, (frame["a"] > 1.5) & (frame["b"] > 1.5)).labels
    assert rare.records < 60
    assert rare.is_held_out
    assert min(rare.recall, rare.precision) > 0.85


def test_a_rare_label_is_carried_where_only_a_sample_of_the_others_is_fitted(monkeypatch):
    monkeypatch.setattr(decision_lists, "MOST_FITTED", 1000)
    frame = numbers(50_000)
    margin = (frame["a"] - 3).to_numpy()
    _, rare = imitate(frame, (margin > 0).astype(int), np.abs(margin)).labels
    assert min(rare.recall, rare.precision) > 0.9


def test_two_words_of_one_text_can_both_be_needed():
    words = np.random.default_rng(0).choice(["refund", "parcel", "late", "card", "hello", "thanks"], (2000, 3))
    frame = pd.DataFrame({"note": [f"{' '.join(three)} ticket {row}" for row, three in enumerate(words)]})
    found = imitated(frame, frame["note"].str.contains("parcel") & frame["note"].str.contains("late"))
    assert found.agreement == 1
    assert len(found.rules.lines) == 1


def test_an_answers_own_rule_is_taken_whole():
    frame = numbers(2000)
    rule = Rule((Range("a", gt=0.123), Range("b", lte=-0.456)))
    assert imitated(frame, rule.matches(frame), [rule]).rules.lines == [(rule, 1)]


def test_labels_that_were_only_memorized_get_poor_figures():
    frame = numbers(300)
    _, noise = imitated(frame, np.random.default_rng(1).random(300) < 0.2).labels
    assert noise.measured_on == round(0.3 * noise.records)
    assert max(noise.recall, noise.precision) < 0.5


def test_a_label_with_few_records_is_measured_on_them_all_and_says_so():
    frame = numbers(1000)
    common, few = imitated(frame, frame["a"] >= frame["a"].nlargest(5).min()).labels
    assert (few.measured_on, few.is_held_out, few.recall, common.is_held_out) == (5, False, 1, True)
