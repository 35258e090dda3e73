"""Each kind of condition, run on real databases. A case lists a column's cells and which of them pass."""

import pandas as pd
import pytest

from learners.rules import Contains, Missing, Range, Rule, Values
from learners.rules.sql import DIALECTS, Storage, case_expression
from learners.tables import Kind

NAME = 'A "b" `c` \\ d.e\'s %s ?; -- é'
LABEL = "it's \\' \"so\" 100% é\\"

NUMBER = Storage(Kind.NUMBER, missing_codes=[999.0])
NUMBERS = ("DOUBLE PRECISION", NUMBER, [54, 55, 55.5, -1.5e-7, 999, None])
FLAGS = ("BOOLEAN", Storage(Kind.NUMBER, is_yes_or_no=True), [True, False, None])

DATE = Storage(Kind.DATE, missing_codes=["1900-01-01"])
DAYS = ("DATE", DATE, ["2024-02-29", "2024-03-01", "2024-03-02", "1900-01-01", None])
MOMENTS = ("TIMESTAMP", Storage(Kind.DATE), ["2024-02-29 23:00:00", "2024-03-01 15:00:00", "2024-03-02 00:00:00"])


def listed(*values, missing=(), **spellings):
    return Storage(Kind.CATEGORY, missing, {value: [value] for value in values} | spellings)


WARD = listed("St. Mary's", "a\\b", "Muller", missing=["?"], Müller=["Müller", "MÜLLER"])
WARDS = ("TEXT", WARD, ["St. Mary's", " ST. MARY'S ", "a\\b", "Müller", "MÜLLER", "Muller", "?", "", None])
BOOLEANS = ("BOOLEAN", listed("TRUE", "FALSE"), [True, False, None])
YES_OR_NO = ("BOOLEAN", listed("Yes", "No"), [True, False, None])
CODES = ("DOUBLE PRECISION", listed("01", "10"), [1, 10, None])
PADDED = ("TEXT", listed("01", "1"), ["01", "1"])

NOTE = Storage(Kind.TEXT, missing_codes=["unknown"])
NOTES = ("TEXT", NOTE, ["I KNOW", "Unknown", "ÄRZTE", "arzte", "100% a_b!", "1000 axb", "C:\\new 'x'", " ", None])

CASES = [
    (NUMBERS, Range(NAME, gt=55), [2]),
    (NUMBERS, Range(NAME, gte=-1e-6, lte=55.0), [0, 1, 3]),
    (NUMBERS, Values(NAME, (54, 55.5)), [0, 2]),
    (NUMBERS, Values(NAME, (54,), negated=True), [1, 2, 3]),
    (NUMBERS, Missing(NAME), [4, 5]),
    (FLAGS, Range(NAME, gte=1), [0]),
    (FLAGS, Values(NAME, (0,)), [1]),
    (DAYS, Range(NAME, lt="2024-03-01"), [0]),
    (DAYS, Range(NAME, gte="2024-03-01"), [1, 2]),
    (DAYS, Missing(NAME), [3, 4]),
    (MOMENTS, Range(NAME, lte="2024-03-01"), [0, 1]),
    (MOMENTS, Range(NAME, gt="2024-03-01"), [2]),
    (WARDS, Values(NAME, ("St. Mary's", "a\\b")), [0, 1, 2]),
    (WARDS, Values(NAME, ("Müller",)), [3, 4]),
    (WARDS, Values(NAME, ("Muller",), negated=True), [0, 1, 2, 3, 4]),
    (WARDS, Missing(NAME), [6, 7, 8]),
    (BOOLEANS, Values(NAME, ("TRUE",)), [0]),
    (BOOLEANS, Values(NAME, ("TRUE",), negated=True), [1]),
    (BOOLEANS, Missing(NAME), [2]),
    (YES_OR_NO, Values(NAME, ("No",)), [1]),
    (CODES, Values(NAME, ("01",)), [0]),
    (PADDED, Values(NAME, ("01",)), [0]),
    (NOTES, Contains(NAME, "Know"), [0]),
    (NOTES, Contains(NAME, "ärzte"), [2]),
    (NOTES, Contains(NAME, "0% a_b!"), [4]),
    (NOTES, Contains(NAME, "a_b"), [4]),
    (NOTES, Contains(NAME, "\\new '"), [6]),
    (NOTES, Missing(NAME), [1, 7, 8]),
]


@pytest.mark.parametrize(("column", "condition", "passing"), CASES)
def test_a_condition_passes_the_same_cells_in_every_database(warehouse, column, condition, passing):
    kind, storage, cells = column
    warehouse.load(pd.DataFrame({NAME: pd.Series(cells, dtype=object)}), [kind])
    dialects = [warehouse.dialect] if warehouse.dialect == "mariadb" else [warehouse.dialect, "standard"]
    for dialect in dialects:
        sql = case_expression([(Rule((condition,)), LABEL)], None, {NAME: storage}, DIALECTS[dialect])
        assert warehouse.select(sql) == [LABEL if row in passing else None for row in range(len(cells))], sql


def test_the_first_rule_whose_conditions_all_hold_gives_the_label(warehouse):
    warehouse.load(pd.DataFrame({"order": [60, 60, 40, 40], "select": [None, "x", None, "x"]}), ["INTEGER", "TEXT"])
    old = Range("order", gt=55)
    lines = [(Rule((Missing("select"), old)), "first"), (Rule((old,)), "second")]
    sql = case_expression(lines, "neither", {"order": NUMBER, "select": NOTE}, DIALECTS[warehouse.dialect])
    assert warehouse.select(sql) == ["first", "second", "neither", "neither"]
