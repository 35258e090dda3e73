import pandas as pd
import pytest

from learners.rules import Contains, Missing, Range, Reading, Rule, RuleError, Term, Values, parse
from learners.tables import Kind

LABELS = ["osteoarthritis", "typical angina", "other"]
SEVERE, WORSE = Values("knee_pain", ("severe",)), Values("knee_pain", ("moderate", "severe"))
FEMALE, SMOKER, NON_SMOKER = Values("sex", ("F",)), Values("smoker", ("yes",)), Values("smoker", ("no",))


def refusal(text, vocabulary, labels=()):
    with pytest.raises(RuleError) as caught:
        parse(text, vocabulary, labels)
    return caught.value


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("aged 50-65 with moderate or severe knee pain", [Range("age", gte=50, lte=65), WORSE]),
        ("bmi over 30 and not smoker", [Range("bmi", gt=30), NON_SMOKER]),
        ("patients with a BMI of 30 or more.", [Range("bmi", gte=30)]),
        ("bmi =< 10", [Range("bmi", lte=10)]),
        ("bmi < 10", [Range("bmi", lt=10)]),
        ("bmi≥30,5 kg/m2", [Range("bmi", gte=30.5)]),
        ("bmi not over 30", [Range("bmi", lte=30)]),
        ("30 < bmi <= 40", [Range("bmi", gt=30, lte=40)]),
        ("crp -5--1", [Range("crp", gte=-5, lte=-1)]),
        ("crp under 1,250,000", [Range("crp", lt=1250000)]),
        ("over 5 mg/l", [Range("crp", gt=5)]),
        ("over 3 visits", [Range("visits", gt=3)]),
        ("visits is 1, 2 or 3", [Values("visits", (1, 2, 3))]),
        ("age between 50 and 65", [Range("age", gte=50, lte=65)]),
        ("age over 50 and under 65", [Range("age", gt=50, lt=65)]),
        ("age 50 and over", [Range("age", gte=50)]),
        ("aged 50", [Range("age", gte=50, lte=50)]),
        ("65+ years old", [Range("age", gte=65)]),
        ("younger than 40", [Range("age", lt=40)]),
        ("severe knee pain, over 50 years", [SEVERE, Range("age", gt=50)]),
        ("moderate-to-severe knee pain", [WORSE]),
        ("knee_pain = severe", [SEVERE]),
        ("PAIN KNEE: Severe", [SEVERE]),
        ("knee-pain at least moderate", [WORSE]),
        ("knee pain between moderate and severe", [WORSE]),
        ("moderate, severe knee pain, female", [WORSE, FEMALE]),
        ("knee pain is moderate or knee pain is severe", [WORSE]),
        ("neither none nor mild", [Values("knee_pain", ("none", "mild"), negated=True)]),
        ("no knee pain", [Values("knee_pain", ("none",))]),
        ("no severe knee pain", [Values("knee_pain", ("severe",), negated=True)]),
        ("female", [FEMALE]),
        ("sex != 'M'", [Values("sex", ("M",), negated=True)]),
        ("female smoker", [FEMALE, SMOKER]),
        ("non-smoker", [NON_SMOKER]),
        ("smoker is true", [SMOKER]),
        ("head and neck", [Values("cp", ("head and neck",))]),
        ("grade in (1,2)", [Values("grade", (1, 2))]),
        ("grade over 1", [Values("grade", (2, 3))]),
        ("savings <0 or >=7", [Values("savings", ("<0", ">=7"))]),
        ("40-49", [Values("savings", ("40-49",))]),
        ("blood group is a-", [Values("blood", ("A-",))]),
        ("visit date after 2024-03-01", [Range("visit_date", gt="2024-03-01")]),
        ("since 1 March 2024", [Range("visit_date", gte="2024-03-01")]),
        ("visit date before 25/03/2024", [Range("visit_date", lt="2024-03-25")]),
        ("visit date after 2023", [Range("visit_date", gt="2023-12-31")]),
        ("visit date in Feb 2024", [Range("visit_date", gte="2024-02-01", lte="2024-02-29")]),
        ("crp is missing", [Missing("crp")]),
        ("missing crp", [Missing("crp")]),
        ("note contains swollen", [Contains("note", "swollen")]),
        ("note contains pain in knee, female", [Contains("note", "pain in knee"), FEMALE]),
        ('note contains "red and ""hot"""', [Contains("note", 'red and "hot"')]),
        ("patient id is 00120", [Values("patient_id", ("00120",))]),
        ("patient id is A-1, B2 or 003 and female", [Values("patient_id", ("A-1", "B2", "003")), FEMALE]),
        ("all records", []),
    ],
)
def test_reads_a_rule_as_people_type_it(text, conditions, clinic):
    assert parse(text, clinic) == Reading(Rule(tuple(conditions)))


@pytest.mark.parametrize("ending", ["-> other", "→ other?", "=> OTHER", "-->other.", '-> "other"'])
def test_reads_the_label_after_any_arrow(ending, clinic):
    assert parse(f"female {ending}", clinic, LABELS) == Reading(Rule((FEMALE,)), "other")


def test_takes_the_label_as_typed_when_none_are_given(clinic):
    assert parse("female → gout?", clinic).label == "gout"


def test_mends_small_typos_and_says_so(clinic):
    reading = parse("kne pain is sevre and age betwen 5 and 6 -> osteoarthritus", clinic, LABELS)
    assert reading.rule == Rule((SEVERE, Range("age", gte=5, lte=6)))
    assert reading.corrections == [
        ("kne pain", "knee pain"),
        ("sevre", "severe"),
        ("betwen", "between"),
        ("osteoarthritus", "osteoarthritis"),
    ]


@pytest.mark.parametrize(
    ("known", "typed"),
    [
        ("male", "female"),
        ("female", "male"),
        ("typical", "atypical"),
        ("atypical", "typical"),
        ("hypertension", "hypotension"),
        ("microcytic", "macrocytic"),
        ("abduction", "adduction"),
        ("mild", "mile"),
        ("stage ii", "stage iii"),
        ("type 1", "type 2"),
        ("E11.9", "E11.8"),
        ("SVHC", "SVHCC"),
        ("A+", "A-"),
        ("-1", "1"),
        ("left to right", "right to left"),
    ],
)
def test_never_mends_a_word_into_another_meaning(known, typed):
    error = refusal(f"finding is {typed}", {"finding": Term("finding", Kind.CATEGORY, values=(known, "zzz"))})
    assert known in error.suggestions


@pytest.mark.parametrize(
    ("text", "message", "suggestion"),
    [
        ("pain is severe", "“pain” isn't a column", "knee pain"),
        ("bmi over 30 and diabetic", "“diabetic”", None),
        ("bmi over 30 diabetic", "“diabetic”", None),
        ("knee pain is awful", "“awful” isn't a value of knee pain", "severe"),
        ("over 50", "which column “over 50”", "age"),
        ("yes", "which column “yes”", "smoker"),
        ("crp over 5 mg/dL", "“mg/dL”", "mg/L"),
        ("crp over 5 m", "“m” isn't understood after “5”", "mg/L"),
        ("crp over 5 in and female", "doesn't fit after “crp over 5 in”", None),
        ("crp > = 5", "“=” doesn't fit", None),
        ("smoker a", "“a”", None),
        ("crp over 5 years", "“years” isn't the unit of CRP", "mg/L"),
        ("crp over 1,000", "could be 1000 or 1.000", "1000"),
        ("visit date after 01/03/2024", "could be 2024-03-01 or 2024-01-03", "2024-01-03"),
        ("visit date after 2024-02-30", "isn't a date", None),
        ("bmi over 30 or smoker", "“or” can join only", None),
        ("bmi 20-25 or 30-35", "“or” can join only", None),
        ("not (female and smoker)", "brackets", None),
        ("female or severe", "different columns", None),
        ("age under 20 or over 60", "“or” can join only", None),
        ("age over 60 and under 50", "Nothing lies between", None),
        ("knee pain is mild and severe", "contradict", None),
        ("knee pain over severe", "No value of knee pain", "severe"),
        ("sex over female", "no order", "male"),
        ("crp is not missing", "not the opposite", None),
        ("bmi", "needs a test", None),
        ("bmi over", "missing after “over”", None),
        ("female and", "missing after “and”", None),
        ('note contains "red', "never closed", None),
        ("female -> atypical angina", "“atypical angina” isn't one of the labels", "typical angina"),
        ("female ->", "label is missing", "other"),
        ("  ", "Write a condition", None),
        ("patients", "says nothing about a column", None),
        ("note contains a\0b", "NUL", None),
        ("female and " * 200, "at most 2,000 characters", None),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_says_what_is_wrong(text, message, suggestion, clinic):
    error = refusal(text, clinic, LABELS)
    assert message in str(error)
    assert suggestion is None or suggestion in error.suggestions


def test_a_value_or_unit_of_two_columns_is_ambiguous(clinic):
    clinic["hip"] = Term("hip pain", Kind.ORDERED, values=("Mild", "Severe"))
    clinic["duration"] = Term("duration", Kind.NUMBER, "years")
    assert refusal("severe", clinic).suggestions == ["knee pain", "hip pain"]
    assert refusal("over 50 years", clinic).suggestions == ["age", "duration"]
    assert parse("knee pain is mild, severe hip pain, over 50 years old", clinic).rule == Rule(
        (Values("knee_pain", ("mild",)), Values("hip", ("Severe",)), Range("age", gt=50))
    )


def test_names_may_hold_keywords_hyphens_and_units():
    vocabulary = {name: Term(name, Kind.NUMBER) for name in ("1-year risk", "days-to-onset", "Weight (kg)")}
    assert parse("1-year risk > 1, days-to-onset < 2, weight at most 3 kg", vocabulary).rule == Rule(
        (Range("1-year risk", gt=1), Range("days-to-onset", lt=2), Range("Weight (kg)", lte=3))
    )


@pytest.mark.parametrize(
    "cells", [["no", "yes"], ["N", "Y"], ["f", "t"], [False, True], [0, 1], ["0", "1"], [0.0, 1.0]]
)
def test_a_yes_or_no_column_stands_on_its_own(cells):
    frame = pd.DataFrame({"smoker": [*cells, None]})
    assert Rule.parse("not smoker", frame).matches(frame).tolist() == [True, False, False]
    assert Rule.parse("smoker", frame).matches(frame).tolist() == [False, True, False]


@pytest.mark.parametrize("values", [("never", "former", "current"), ("no", "yes", "former"), (1, 2), ("n", "t")])
def test_any_other_column_needs_its_values_named(values):
    error = refusal("not smoker", {"smoker": Term("smoker", Kind.CATEGORY, values=values)})
    assert error.suggestions == [f"smoker is {value}" for value in values]


def test_a_column_left_out_of_the_vocabulary_is_never_mentioned(clinic):
    assert "knee pain" in refusal("knee is bad", clinic).suggestions
    del clinic["knee_pain"]
    for text in ("knee is bad", "sevre", "yes"):
        error = refusal(text, clinic)
        assert not any(word in f"{error} {error.suggestions}" for word in ("knee pain", "knee_pain", "severe"))


@pytest.mark.parametrize(
    ("text", "label", "share"),
    [
        ("If bmi over 30, then gout", "gout", None),
        ("bmi over 30 → almost never gout.", "gout", "almost_never"),
        ("bmi over 30 -> rarely seen", "rarely seen", None),
    ],
)
def test_a_label_may_follow_then_or_a_share(clinic, text, label, share):
    reading = parse(text, clinic, ["gout", "rarely seen"])
    assert (reading.rule.to_dicts(), reading.label, reading.share) == ([{"column": "bmi", "gt": 30}], label, share)
