import pytest

from learners.rules import Contains, Missing, Range, Rule, Term, Values, describe, question_text, sentence_parts
from learners.tables import Kind

FLAGSHIP = (Values("knee_pain", ("moderate", "severe")), Range("age", gte=50, lte=65))


@pytest.mark.parametrize(
    ("conditions", "sentence"),
    [
        (FLAGSHIP, "Records aged 50–65 with moderate or severe knee pain"),
        ((), "All records"),
        ((Values("sex", ("F",)), Range("bmi", gte=30.0)), "Records with BMI 30 kg/m² or more where sex is female"),
        ((Range("visits", gt=0.00001, lte=2),), "Records with visits over 0.00001 but 2 or less"),
        ((Range("visits", gte=-5, lte=-1),), "Records with visits from -5 to -1"),
        ((Range("visit_date", gte="2024-03-01", lte="2024-03-01"),), "Records with visit date on 2024-03-01"),
        ((Values("grade", (1, 2, 3), negated=True),), "Records where grade is not 1, 2 or 3"),
        ((Values("savings", ("<0", "40-49")),), "Records where savings is <0 or 40-49"),
        ((Missing("crp"), Contains("note", "red")), "Records where CRP is missing and note contains “red”"),
    ],
)
def test_words_a_rule_plainly(conditions, sentence, clinic):
    assert describe(Rule(conditions), clinic) == sentence


@pytest.mark.parametrize(
    ("condition", "clause"),
    [
        (Values("status", ("not married",)), "status is not married"),
        (Values("status", ("married",), negated=True), "status is not “married”"),
        (Values("status", ("missing",)), "status is “missing”"),
        (Missing("status"), "status is missing"),
        (Values("status", ("married", "widowed, alone")), "status is married or “widowed, alone”"),
        (Missing("from"), "“from” is missing"),
    ],
)
def test_quotes_only_what_would_be_misread(condition, clause):
    vocabulary = {
        "status": Term("status", Kind.CATEGORY, values=("married", "not married", "missing", "widowed, alone")),
        "from": Term("from", Kind.DATE),
    }
    assert describe(Rule((condition,)), vocabulary) == f"Records where {clause}"


def test_parts_mark_each_condition(clinic):
    assert [part for part in sentence_parts(Rule(FLAGSHIP), clinic) if part.condition] == [
        ("aged 50–65", FLAGSHIP[1]),
        ("moderate or severe knee pain", FLAGSHIP[0]),
    ]


def test_a_question_ends_in_its_label():
    assert question_text("All records", "gout") == "All records → gout?"
