import pandas as pd
import pytest

from learners.rules import Range, Rule, RuleError, Term, Values, check, describe, vocabulary_of
from learners.tables import Kind


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ({"column": "weight", "gt": 1}, "no column “weight”"),
        ({"column": "sex", "gt": 1}, "takes no bounds"),
        ({"column": "bmi", "gt": "30"}, "holds numbers"),
        ({"column": "bmi", "gt": True}, "holds numbers"),
        ({"column": "bmi", "in": ["30"]}, "holds numbers"),
        ({"column": "bmi", "contains": "3"}, "doesn't hold text"),
        ({"column": "bmi", "gte": 2, "lte": 1}, "Nothing lies between"),
        ({"column": "bmi", "gt": 2, "lte": 2}, "Nothing lies between"),
        ({"column": "visit_date", "gt": "2024-03-01", "lt": "2024-03-02"}, "Nothing lies between"),
        ({"column": "visit_date", "gt": "2024-02-30"}, "holds dates"),
        ({"column": "visit_date", "gt": 2024}, "holds dates"),
        ({"column": "visit_date", "in": ["2024-03-01"]}, "takes bounds"),
        ({"column": "knee_pain", "not_in": ["sevre"]}, "“sevre” isn't a value"),
        ({"column": "note", "contains": "a\0"}, "NUL"),
        ({"column": "patient_id", "in": ["\ud800"]}, "broken characters"),
        ({"column": "a\0", "missing": True}, "NUL"),
    ],
)
def test_refuses_a_condition_that_does_not_suit_its_column(condition, message, clinic):
    with pytest.raises(RuleError, match=message):
        check(Rule.from_dicts([condition]), clinic)


@pytest.mark.parametrize("condition", [Range("bmi"), Range("bmi", gt=float("nan")), Values("sex", ())])
def test_refuses_an_incomplete_condition_built_in_python(condition, clinic):
    with pytest.raises(RuleError, match="needs bounds"):
        check(Rule((condition,)), clinic)


def test_allows_twenty_conditions_and_no_more(clinic):
    conditions = tuple(Range("bmi", gt=bound) for bound in range(21))
    assert len(check(Rule(conditions[:20]), clinic).conditions) == 20
    with pytest.raises(RuleError, match="at most 20"):
        check(Rule(conditions), clinic)


@pytest.mark.parametrize(
    ("own", "sent", "expected"),
    [
        (("mild", "Severe"), ["severe", "MILD", "mild"], ["mild", "Severe"]),
        ((1, 2), ["2", 1.0], [1, 2]),
        (("1", "2"), [2, 1.0], ["1", "2"]),
        ((False, True), ["true"], [True]),
        ((0, 1), [True], [1]),
    ],
)
def test_returns_values_in_the_columns_own_spelling_type_and_order(own, sent, expected):
    rule = check(Rule.from_dicts([{"column": "x", "in": sent}]), {"x": Term("x", Kind.CATEGORY, values=own)})
    assert repr(rule.to_dicts()[0]["in"]) == repr(expected)


def test_a_checked_rule_can_be_matched_and_worded_at_any_extreme():
    days = pd.to_datetime(["2018-11-04 12:00", None]).as_unit("ns")
    frame = pd.DataFrame({"small": pd.array([5, None], "Int8"), "day": days, "local": days.tz_localize("Brazil/East")})
    vocabulary = vocabulary_of(frame)
    conditions = [
        {"column": "small", "gt": -(10**300), "lt": 2**63 - 1},
        {"column": "small", "not_in": [10**30, 0.5]},
        {"column": "day", "gte": "0001-01-01", "lte": "9999-12-31"},
        {"column": "local", "gte": "2018-11-04"},  # that midnight was skipped there
    ]
    rule = check(Rule.from_dicts(conditions), vocabulary)
    assert rule.matches(frame).tolist() == [True, False]
    assert describe(rule, vocabulary).startswith("Records with small over -1e+300")
