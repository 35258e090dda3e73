import io

import openpyxl
import pyarrow as pa
import pytest
from python_calamine import CalamineWorkbook

from learners.tables import TableError
from learners.tables.xlsx import check_fits_a_sheet, write_xlsx

TEXTS = ["=1+1", "007", "1.50", "-0", "1e5", "123456789012", " a ", "<b>&amp;", "a\r\nb", "\x07", "_x0041_", "é😀", "٣"]


def workbook(**columns):
    table = pa.table(columns)
    return io.BytesIO(b"".join(write_xlsx(table.schema, [table[:2], table[2:]])))


def test_a_workbook_keeps_every_text_that_a_number_would_change():
    assert CalamineWorkbook.from_filelike(workbook(a=TEXTS)).get_sheet_by_index(0).to_python() == [
        [text] for text in ["a", *TEXTS]
    ]


@pytest.mark.parametrize("read_only", [True, False])
def test_a_workbook_has_numbers_as_numbers_and_keeps_columns_in_place_after_an_empty_cell(read_only):
    file = workbook(a=["", "-0.25", None], b=["12", "0", "x"], confidence=[0.5, None, 1.0])
    rows = list(openpyxl.load_workbook(file, read_only=read_only).active.values)
    assert rows == [("a", "b", "confidence"), (None, 12, 0.5), (-0.25, 0, None), (None, "x", 1)]


@pytest.mark.parametrize(
    ("cell", "rows", "cause"), [("x" * 32_768, 1, "too long"), ("x", 1_048_576, "A sheet holds")], ids=["cell", "rows"]
)
def test_what_a_sheet_cannot_hold_is_refused(cell, rows, cause):
    with pytest.raises(TableError, match=cause):
        check_fits_a_sheet([pa.table({"a": pa.repeat(cell, rows)})])
