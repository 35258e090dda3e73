import io
import json
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pytest

from learners.tables import ColumnFormat, Kind, TableError, as_kind, infer_columns, kind_of, read_table, typed_frame


def table(cells, name="x"):
    return pa.table({name: [str(cell) for cell in cells]})


def inferred(cells, name="x"):
    return infer_columns(table(cells, name))[0]


def values(cells, column=None):
    column = column or inferred(cells)
    return [None if pd.isna(value) else value for value in typed_frame(table(cells, column.name), [column]).iloc[:, 0]]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1", " 2 ", "", "?", "N/A", "#DIV/0!"], [1, 2, None, None, None, None]),
        (["1.5", "-.5", "+2e3", "1,234.5"], [1.5, -0.5, 2000, 1234.5]),
        (["1,5", "1.234", "1.234.567,8"], [1.5, 1234, 1234567.8]),
        (["1 234,5", "1'000"], [1234.5, 1000]),
        (["$1,200.50", "-$3", "($4)"], [1200.5, -3, -4]),
        (["12 %", "7.5%"], [12, 7.5]),
        (["−3", "２３．５", "12,34,567"], [-3, 23.5, 1234567]),
        (["0.125", "1.250"], [0.125, 1.25]),
    ],
)
def test_numbers_are_read_as_people_write_them(cells, numbers):
    assert values(cells) == numbers


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-01-13", "2024/1/13", "13.01.2024", "13/1/24", "1/13/2024", "13-Jan-24", "13JAN2024", "Jan 13, 2024"),
        *("Saturday, January 13th, 2024", "13. Januar 2024", "2024年1月13日", "20240113", "45304"),
        *("1/13/2024 12:00 AM", "2024-01-13T01:30:00.000+01:30", "2024-01-13 00:00:00Z"),
    ],
)
def test_dates_are_read_as_people_write_them(cell):
    assert values([cell, ""], inferred([cell], "visit date")) == [pd.Timestamp("2024-01-13"), None]


def test_times_and_short_years_are_kept_right():
    assert values(["13/1/55 1:02:03.5 pm"]) == [pd.Timestamp("1955-01-13 13:02:03.5")]


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("id", range(100), Kind.ID),
        ("patientId", [number // 3 for number in range(300)], Kind.ID),
        ("record no", range(1, 101), Kind.ID),
        ("code", [f"P{number}" for number in range(100)], Kind.ID),
        ("weight", range(100), Kind.NUMBER),
        ("platelet number", range(150, 4000, 37), Kind.NUMBER),
        ("site id", [1, 2, 3] * 30, Kind.NUMBER),
        ("sales to date", [45304, 45400], Kind.NUMBER),
        ("note", [f"fell on day {number}" for number in range(100)], Kind.TEXT),
        ("note", ["pain on stairs", "worse at night"] * 50, Kind.CATEGORY),
        ("diagnosis", [f"M{number % 300}" for number in range(3000)], Kind.CATEGORY),
        ("version", ["1.2.10", "1.3.11"] * 9, Kind.CATEGORY),
        ("price", ["$5", "€5"] * 9, Kind.CATEGORY),
        ("smoker", [True, False] * 9, Kind.CATEGORY),
    ],
)
def test_kinds_agree_between_inference_its_frame_and_a_plain_frame(name, cells, kind):
    column = inferred(cells, name)
    assert column.kind == kind
    assert kind_of(typed_frame(table(cells, name), [column])[name]) == kind
    assert kind_of(pd.Series(cells, name=name)) == kind


@pytest.mark.parametrize("cells", [["01067", "20095", "20095"], ["12345678901234567", "12345678901234568"]])
def test_codes_keep_their_digits(cells):
    assert values(cells) == cells


def test_spellings_of_a_level_are_one_level():
    cells = ["Café", "Café", " CAFÉ ", "Cafe\u0301", "café.", "NA", "None", "?", ""]
    assert values(cells) == [*["Café"] * 5, "NA", "None", None, None]


@pytest.mark.parametrize(
    "levels",
    [
        ("None", "mild", "Moderate", "severe"),
        ("low", "medium", "high", "very_high"),
        ("<5", "5-9", "10-14", "15+"),
        ("<0", "0<=X<200", ">=200"),
        ("2", "3", "5 or more"),
        ("Stage I", "Stage II", "Stage IV"),
    ],
)
def test_scales_are_proposed_in_their_order(levels):
    column = inferred([*sorted(levels), "n/a"])
    assert (column.kind, column.levels, column.missing_codes) == (Kind.ORDERED, levels, ("n/a",))


@pytest.mark.parametrize("levels", [["M", "S"], ["1-5", "2-3"], ["low", "high", "blue"]])
def test_other_values_get_no_order(levels):
    assert inferred(levels * 3).kind == Kind.CATEGORY


@pytest.mark.parametrize(
    ("cell", "meanings"),
    [
        ("03/04/2024", {"day_first": pd.Timestamp("2024-04-03"), "month_first": pd.Timestamp("2024-03-04")}),
        ("1.234", {"point": 1.234, "comma": 1234}),
    ],
)
def test_an_ambiguous_column_waits_for_a_choice(cell, meanings):
    column = inferred([cell])
    assert {reading.key: values([cell], column.choose(reading.key))[0] for reading in column.readings} == meanings
    with pytest.raises(TableError, match="more than one way"):
        values([cell], column)
    with pytest.raises(TableError, match="no reading"):
        column.choose("other")


def test_other_columns_settle_an_ambiguous_one():
    cells = pa.table({"a": ["1.234"], "b": ["2,5"], "c": ["03/04/2024"], "d": ["13/04/2024"]})
    row = typed_frame(cells, infer_columns(cells)).iloc[0]
    assert (row["a"], row["c"]) == (1234, pd.Timestamp("2024-04-03"))


def test_read_table_takes_the_choice(tmp_path):
    (path := tmp_path / "t.csv").write_text("seen,n\n03/04/2024,1\n")
    assert read_table(path, readings={"seen": "month_first"})["seen"][0].month == 3


def test_a_stray_word_among_numbers_is_asked_about():
    cells = [*range(30), "<0.5"]
    as_numbers, as_text = (column := inferred(cells)).readings
    assert "“<0.5” counted as missing" in as_numbers.description
    assert values(cells, column.choose(as_numbers.key)) == [*range(30), None]
    assert values(cells, column.choose(as_text.key))[-1] == "<0.5"


@pytest.mark.parametrize(
    ("cells", "suspects"),
    [
        ([0, 0, *range(60, 100)], ("0",)),
        ([-1, 999, *range(18, 90)], ("-1", "999")),
        ([0, 0, *range(101)], ()),
        (range(-5, 20), ()),
        ([0] * 200 + [*range(60, 100)], ()),
        (["1900-01-01", "2024-01-13"], ("1900-01-01",)),
        (["red", "blue", "unknown"], ("unknown",)),
    ],
)
def test_codes_that_probably_mean_missing_are_only_pointed_out(cells, suspects):
    assert inferred(cells).suspect_codes == suspects
    assert None not in values(cells)


def test_a_declared_code_is_missing_in_any_spelling():
    assert values(["0", "0.0", "70"], ColumnFormat("x", Kind.NUMBER, missing_codes=("0",))) == [None, None, 70]
    column = replace(inferred(["red", "unknown"]), missing_codes=("unknown",))
    assert list(typed_frame(table(["red", "UNKNOWN"]), [column])["x"].cat.categories) == ["red"]


def test_a_kind_can_be_corrected():
    assert as_kind(table([10, 9, 2]), "x", Kind.ORDERED).levels == ("2", "9", "10")
    assert values(["007"], as_kind(table(["007"])["x"], "x", Kind.NUMBER)) == [7]
    with pytest.raises(TableError, match="The 3rd record from the top has “many” in column “x”"):
        as_kind(table([1, "", "many"]), "x", Kind.NUMBER)
    with pytest.raises(TableError, match="10,001 different values"):
        as_kind(table(range(10_001)), "x", Kind.CATEGORY)


def test_later_records_are_read_with_the_stored_format():
    later = typed_frame(table(["HIGH", "extreme"]), [inferred(["high", "low"])])["x"]
    assert (list(later), list(later.cat.categories)) == (["high", "extreme"], ["low", "high", "extreme"])
    assert values(["03/04/2024"], inferred(["13/04/2024"])) == [pd.Timestamp("2024-04-03")]
    assert values(["2,5", "NA"], inferred([1, 2])) == [2.5, None]
    with pytest.raises(TableError, match="more than one way"):
        values(["03/04/2024"], inferred(["2024-04-13"]))
    with pytest.raises(TableError, match="The 2nd record from the top has “2024-02-30”"):
        values(["2024-02-03", "2024-02-30"], inferred(["2024-04-13"]))
    with pytest.raises(TableError, match="no column “x”"):
        typed_frame(table([1], "y"), [inferred([1])])


def test_formats_survive_json():
    for column in (inferred(["03/04/2024", "?"]), inferred(["low", "high"])):
        assert ColumnFormat.from_dict(json.loads(json.dumps(column.to_dict()))) == column


def test_a_frame_and_its_corrected_kinds_survive_parquet():
    cells = pa.table(
        {kind.value: ["2024-01-13" if kind == Kind.DATE else "1", ""] for kind in Kind} | {"row id": ["1", "2"]}
    )
    formats = [*(as_kind(cells, kind.value, kind) for kind in Kind), as_kind(cells, "row id", Kind.NUMBER)]
    frame = typed_frame(cells, formats)
    back = pd.read_parquet(io.BytesIO(frame.to_parquet()))
    pd.testing.assert_frame_equal(back, frame)
    assert [kind_of(back[name]) for name in back] == [*Kind, Kind.NUMBER]
    assert (back["number"].dtype, back["row id"].dtype) == ("float64", "int64")
