"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from clevercsv import Detector

from learners.tables import layout
from learners.tables.errors import TableError, quoted
from learners.tables.formulas import unguarded
from learners.tables.limits import MAX_CELL_LENGTH, check_size
from learners.tables.text import as_utf8, lines_of
from learners.tables.values import DECIMAL_POINT

NumberedRow = tuple[int, list[str]]

_SNIFFED_BYTES = 200_000
_QUOTED_CELL = re.compile(r'(?<![^,;\t|\r\n])"(?:[^"]|"")*+(?:"|\Z)')
_LONG_CELL = re.compile(r"([^,;\t|\r\n]{20})[^,;\t|\r\n]+")


def read_delimited(data: bytes, notes: list[str]) -> pa.Table:
    text = as_utf8(data, notes)
    dialect = Detector().detect(_sample(text), delimiters=[",", ";", "\t", "|"], method="consistency")
    if dialect is None:
        raise TableError("The file's separator is unclear. Save it as CSV with a header, and commas between cells.")
    as_written = read_separated(text, dialect.delimiter or ",", notes)
    table = unguarded(as_written)
    if not table.equals(as_written):
        notes.append("The apostrophe that keeps a spreadsheet from running a cell, as in '+ve, was taken off.")
    return table


def read_separated(text: bytes, separator: str, notes: list[str]) -> pa.Table:
    """Read UTF-8 text whose separator is known."""
    head = list(islice(_rows(text, separator), layout.HEAD_ROWS))
    if not any(cell.strip() for _, row in head for cell in row):
        raise TableError("The file is empty, or its first hundred lines are.")
    start = layout.header_position([row for _, row in head])
    titles = [title for _, row in head[:start] if (title := " ".join(row).strip()) and not title.startswith("sep=")]
    notes += [f"The title {quoted(title)} above the header was skipped." for title in titles]
    names = head[start][1]
    if layout.is_record(names, next((row for _, row in head[start + 1 :] if any(row)), [])):
        notes.append("The first row holds values rather than names, so it was read as a record.")
        names = [f"column {number}" for number in range(1, len(names) + 1)]
    else:
        start += 1
    if start == len(head):
        raise TableError("The file has a header but no records.")
    offset = sum(len(line.encode()) for line in islice(lines_of(text), head[start][0] - 1))
    table = _read_regular(pa.py_buffer(text)[offset:], separator, names)
    if table is None:
        table = layout.table_of(_evened(islice(_rows(text, separator), start, None), len(names), notes), names)
    return layout.only_records(table, notes).replace_schema_metadata(DECIMAL_POINT if separator == "," else None)


def _sample(text: bytes) -> str:
    """Return the first lines with their prose cut short, which the sniffer is slow on and takes for cells."""
    start = _QUOTED_CELL.sub("x", text[:_SNIFFED_BYTES].decode(errors="ignore")).replace(", ", " ")
    return "\n".join(_LONG_CELL.sub(r"\1", start).splitlines()[:40])[:20_000]


def _read_regular(body: pa.Buffer, separator: str, names: list[str]) -> pa.Table | None:
    """Read with Arrow, which is many times faster than the csv module, or return None if a row is irregular."""
    # Arrow lets an open quote swallow the lines after it, so quoting is checked first.
    end = rf"\x{ord(separator):02x}\r\n"
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^ "{end}][^{end}]*)?)'
    whole = pa.Array.from_buffers(pa.binary(), 1, [None, pa.array([0, body.size], pa.int32()).buffers()[1], body])
    if pc.match_substring_regex(whole, rf"\A(?:{cell}[{end}])*{cell}\z")[0].as_py():
        keys = [str(at) for at in range(len(names))]
        with suppress(pa.ArrowInvalid):
            reader = pyarrow.csv.open_csv(
                body,
                pyarrow.csv.ReadOptions(column_names=keys, use_threads=False, block_size=1 << 22),
                pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
            )
            return layout.gathered(reader, reader.schema).rename_columns(names)
    return None


def _rows(text: bytes, separator: str) -> Iterator[NumberedRow]:
    """Yield each row with the line that it starts on."""
    spaced = re.search(re.escape(separator.encode()) + rb' +"[^"]', text[:_SNIFFED_BYTES])
    reader = csv.reader(_bounded(text, separator), delimiter=separator, strict=True, skipinitialspace=bool(spaced))
    line = 1
    try:
        for row in reader:
            check_size(columns=len(row))
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error) and reader.line_num == line:
            raise TableError(f"Line {line:,} has a cell of more than {MAX_CELL_LENGTH:,} characters.") from None
        raise TableError(
            f'Line {line:,} has an open quote (") that is not closed at the end of its cell. '
            'Close it or remove it; a quote inside a quoted cell is written twice ("").'
        ) from None


def _bounded(text: bytes, separator: str) -> Iterator[str]:
    """Yield lines, but none that would split into millions of cells before they can be counted."""
    for line in lines_of(text):
        if len(line) > 1_000_000:
            check_size(columns=line.count(separator) // 500)  # a cell of prose may hold hundreds
        yield line


def _evened(rows: Iterator[NumberedRow], width: int, notes: list[str]) -> Iterator[list[str]]:
    """Yield rows of the header's width, as spreadsheets leave out and add empty cells at the end of a line."""
    short, first_short = 0, 0
    for line, row in rows:
        if len(row) != width:
            if any(cell.strip() for cell in row[width:]):
                raise TableError(
                    f"Line {line:,} has {len(row)} cells, but the header has {width}. "
                    'Put a cell that holds the separator in quotes ("), or add the missing name to the header.'
                )
            if len(row) < width and any(map(str.strip, row)):
                short, first_short = short + 1, first_short or line
            row = (row + [""] * width)[:width]
        yield row
    if short:
        notes.append(
            f"Lines with fewer cells than the header: {short:,}, the first on line {first_short:,}. "
            "Their last cells were left empty."
        )
