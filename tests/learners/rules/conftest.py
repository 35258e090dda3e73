import pytest

from learners.rules import Term
from learners.tables import Kind


@pytest.fixture
def clinic():
    return {
        "age": Term("age", Kind.NUMBER, "years"),
        "bmi": Term("BMI", Kind.NUMBER, "kg/m²"),
        "crp": Term("CRP", Kind.NUMBER, "mg/L"),
        "visits": Term("visits", Kind.NUMBER),
        "knee_pain": Term("knee pain", Kind.ORDERED, values=("none", "mild", "moderate", "severe")),
        "smoker": Term("smoker", Kind.CATEGORY, values=("no", "yes")),
        "sex": Term("sex", Kind.CATEGORY, values=("F", "M"), value_names={"F": "female", "M": "male"}),
        "cp": Term("chest pain", Kind.CATEGORY, values=("typical", "head and neck", "left to right", "SVHC")),
        "grade": Term("grade", Kind.CATEGORY, values=(1, 2, 3)),
        "savings": Term("savings", Kind.CATEGORY, values=("<0", ">=7", "40-49")),
        "blood": Term("blood group", Kind.CATEGORY, values=("A", "A+", "A-")),
        "visit_date": Term("visit date", Kind.DATE),
        "note": Term("note", Kind.TEXT),
        "patient_id": Term("patient id", Kind.ID),
    }
