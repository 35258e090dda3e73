import json

import pandas as pd
import pytest

from learners.rules import Missing, Range, Rule, RuleError, Values

FRAME = pd.DataFrame(
    {
        "age": [49, 50, 65, None],
        "pain": pd.Categorical(["mild", "severe", "mild", None]),
        "note": ["Swollen (left)", "fine", "nan", None],
        "seen": pd.to_datetime(["2024-02-29 00:00", "2024-03-01 15:30", "2024-03-02 00:00", None]),
    }
)
CASES = [
    ([{"column": "age", "gte": 50, "lte": 65}], [1, 2]),
    ([{"column": "age", "gt": 49, "lt": 65}], [1]),
    ([{"column": "seen", "lte": "2024-03-01"}], [0, 1]),
    ([{"column": "seen", "gt": "2024-03-01"}], [2]),
    ([{"column": "pain", "in": ["mild"]}], [0, 2]),
    ([{"column": "pain", "not_in": ["mild"]}], [1]),
    ([{"column": "note", "contains": "swollen ("}], [0]),
    ([{"column": "note", "contains": "nan"}], [2]),
    ([{"column": "age", "missing": True}], [3]),
    ([{"column": "age", "gte": 50}, {"column": "pain", "in": ["mild"]}], [2]),
    ([], [0, 1, 2, 3]),
]


@pytest.mark.parametrize(("conditions", "rows"), CASES)
def test_matches_the_records_that_meet_every_condition(conditions, rows):
    assert FRAME.index[Rule.from_dicts(conditions).matches(FRAME)].tolist() == rows


@pytest.mark.parametrize("conditions", [conditions for conditions, _ in CASES])
def test_the_json_form_comes_back_unchanged(conditions):
    assert json.loads(json.dumps(Rule.from_dicts(conditions).to_dicts())) == conditions


@pytest.mark.parametrize(
    "tests",
    [
        {},
        {"gte": 1, "gt": 2},
        {"gte": None},
        {"gte": float("inf")},
        {"in": []},
        {"in": "mild"},
        {"in": [["mild"]]},
        {"in": ["mild"], "missing": True},
        {"contains": ""},
        {"missing": False},
        {"near": 3},
    ],
)
def test_refuses_a_condition_that_is_not_exactly_one_test(tests):
    with pytest.raises(RuleError, match="condition on “age” needs"):
        Rule.from_dicts([{"column": "age", **tests}])


@pytest.mark.parametrize("conditions", [None, 3, "age", {"column": "age"}, [None], [{"gt": 1}]])
def test_refuses_json_of_another_shape(conditions):
    with pytest.raises(RuleError):
        Rule.from_dicts(conditions)


def test_matching_names_a_column_that_the_frame_lacks():
    with pytest.raises(RuleError, match="“bmi”"):
        Rule((Missing("bmi"),)).matches(FRAME)


def test_the_order_of_conditions_and_values_does_not_count():
    one = Rule((Range("age", gt=1), Values("pain", ("mild", "severe"))))
    assert {one} == {Rule((Values("pain", ("severe", "mild")), Range("age", gt=1)))}
    assert one != Rule((Range("age", gt=1), Values("pain", ("mild", "severe"), negated=True)))
