"""Streaming a table out as a workbook.

XlsxWriter makes the workbook and its header. Arrow spells the rows: a writer that goes cell by cell takes minutes for
a large table, holds Python's lock all the while, and sends nothing until the end.
"""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter

from learners.tables.errors import TableError
from learners.tables.writing import Spout

SHEET = "xl/worksheets/sheet1.xml"
CELLS_AT_A_TIME = 200_000
MOST_ROWS, LONGEST_CELL = 1_048_575, 32_767
MOST_BYTES, BYTES_AROUND_A_CELL = 2_000_000_000, 60  # a larger sheet needs ZIP64, which not every spreadsheet opens

# A cell is a number only where that shows just what was typed. All else is a string, which never runs.
PLAIN_NUMBER, LONGEST_NUMBER = r"^(?:0|-?[1-9]\d*(?:\.\d*[1-9])?|-?0\.\d*[1-9])$", 11
# XML has no room for these characters, so ECMA-376 writes them as _x0001_, and a text's own such _ as _x005F_.
UNSPEAKABLE = "[\x00-\x08\x0b-\x1f\ufffe\uffff]|_x[0-9A-Fa-f]{4}_"


def check_fits_a_sheet(tables: Iterable[pa.Table]) -> None:
    rows = size = 0
    for table in tables:
        rows, size = rows + len(table), size + table.nbytes + BYTES_AROUND_A_CELL * len(table) * table.num_columns
        if rows > MOST_ROWS or size > MOST_BYTES:
            raise TableError(
                f"A sheet holds {MOST_ROWS:,} records and about 25 million cells. Export fewer, or CSV or Parquet."
            )
        for name, cells in zip(table.column_names, table.columns, strict=True):
            if cells.type == pa.string() and (pc.max(pc.utf8_length(cells)).as_py() or 0) > LONGEST_CELL:
                raise TableError(f"“{name}” has a text too long for a sheet's cell. Export CSV or Parquet.")


def write_xlsx(schema: pa.Schema, tables: Iterable[pa.Table]) -> Iterator[bytes]:
    spout, blank = Spout(), zipfile.ZipFile(_with_header(schema.names))
    with zipfile.ZipFile(spout, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for name in sorted(set(blank.namelist()) - {SHEET}):
            book.writestr(name, blank.read(name))
        # The stated size would be the header's, and some readers stop there.
        head, end, tail = re.sub(rb"<dimension [^>]*>", b"", blank.read(SHEET)).partition(b"</sheetData>")
        with book.open(SHEET, "w") as sheet:
            sheet.write(head)
            for table in tables:
                for batch in table.to_batches(CELLS_AT_A_TIME // table.num_columns):
                    sheet.write(_rows(batch))
                    yield spout.drain()
            sheet.write(end + tail)
    yield spout.drain()


def _with_header(names: list[str]) -> io.BytesIO:
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet("Records"), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for at, name in enumerate(names):
            sheet.write_string(0, at, name, bold)
    return file


def _rows(batch: pa.RecordBatch) -> pa.Buffer:
    rows = _join("<row>", *(_cells(column.cast(pa.string()).fill_null("")) for column in batch.columns), "</row>")
    return pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "")[0].as_buffer()


def _cells(texts: pa.Array) -> pa.Array:
    encoded = texts.dictionary_encode()  # most columns repeat a few values
    values = encoded.dictionary
    is_number = pc.and_(
        pc.match_substring_regex(values, PLAIN_NUMBER), pc.less_equal(pc.binary_length(values), LONGEST_NUMBER)
    )
    strings = _join('<c t="inlineStr"><is><t xml:space="preserve">', _escaped(values), "</t></is></c>")
    cells = pc.if_else(is_number, _join("<c><v>", values, "</v></c>"), strings)
    return pc.if_else(pc.equal(values, ""), "<c/>", cells).take(encoded.indices)


def _escaped(texts: pa.Array) -> pa.Array:
    if pc.any(pc.match_substring_regex(texts, UNSPEAKABLE)).as_py():
        texts = pa.array(re.sub(UNSPEAKABLE, _by_code, text) for text in texts.to_pylist())
    for sign, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")):
        texts = pc.replace_substring(texts, sign, entity)
    return texts


def _by_code(found: re.Match[str]) -> str:
    return f"_x{ord(found[0][0]):04X}_{found[0][1:]}"


def _join(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")
