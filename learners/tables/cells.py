"""Reading a file of any supported format into cells of text."""

import gzip
import io
import re
import unicodedata
import zlib
from dataclasses import dataclass
from pathlib import PurePath

import pyarrow as pa
import pyarrow.compute as pc

from learners.tables import fasta
from learners.tables.arff import read_arff
from learners.tables.delimited import read_delimited
from learners.tables.errors import CellError, TableError, quoted
from learners.tables.json_lines import read_json_lines
from learners.tables.limits import MAX_CELL_LENGTH, check_size
from learners.tables.parquet import read_parquet
from learners.tables.values import DECIMAL_POINT
from learners.tables.workbooks import read_workbook

EXPORTED = ["label", "source", "confidence"]  # the columns that an export adds
_LINES_PER_RECORD = 10  # a generous allowance for line breaks inside cells


@dataclass(frozen=True)
class Cells:
    """A file's table with every cell as typed, what the user should know of its reading, and a workbook's sheets."""

    table: pa.Table
    notes: list[str]
    sheets: list[str]


def read_cells(data: bytes, filename: str, sheet: str | None = None) -> Cells:
    """Read a file. Binary formats are known by their first bytes; JSON Lines, ARFF and FASTA by the file's name."""
    check_size(size=len(data))
    if data.startswith(b"\x1f\x8b"):
        data = _unpacked(data)
    if not data or data.isspace():
        raise TableError("The file is empty.")
    suffix = PurePath(filename.lower().removesuffix(".gz")).suffix
    notes: list[str] = []
    sheets: list[str] = []
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        table, sheets = read_workbook(data, sheet or None, notes)
    elif data.startswith(b"PAR1") and (data.endswith(b"PAR1") or suffix == ".parquet"):
        table = read_parquet(data).replace_schema_metadata(DECIMAL_POINT)
    elif suffix in (".jsonl", ".ndjson", ".json"):
        table = read_json_lines(data, notes).replace_schema_metadata(DECIMAL_POINT)
    elif suffix == ".arff":
        table = read_arff(data, notes).replace_schema_metadata(DECIMAL_POINT)
    elif suffix in fasta.SUFFIXES or (suffix not in (".csv", ".tsv") and fasta.looks_like_fasta(data)):
        table = fasta.read_fasta(data, notes)
    elif re.match(rb"(?i)%PDF-|\s*<(!doctype|html|\?xml|table)", data[:100]):
        raise TableError("The file is a PDF, a web page or XML. Save its table as CSV or XLSX.")
    else:
        table = read_delimited(data, notes)
    table = _named(table, notes)
    if _is_an_export(table):
        # Its cells are as another file typed them, so its own format says nothing of the decimal mark.
        table = table.replace_schema_metadata(None)
    if not table.num_rows or not table.num_columns:
        raise TableError("The file has no records.")
    for name, column in zip(table.column_names, table.columns, strict=True):
        _check_cells(name, column)
    return Cells(table, notes, sheets)


def _is_an_export(table: pa.Table) -> bool:
    names = [name.replace("agq_", "") for name in table.column_names]
    return any(names[at : at + len(EXPORTED)] == EXPORTED for at in range(len(names)))


def _unpacked(data: bytes) -> bytes:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            # Measure first, so that a small file can't fill the memory.
            lines = 0
            while block := file.read(1 << 20):
                lines += block.count(b"\n")
                check_size(size=file.tell(), rows=lines // _LINES_PER_RECORD)
            size = file.tell()
            file.rewind()
            return file.read(size)
    except (OSError, EOFError, zlib.error):
        raise TableError("The gzip file is damaged or cut short.") from None


def _named(table: pa.Table, notes: list[str]) -> pa.Table:
    """Give every column a name of its own, and drop those with neither a name nor a value."""
    typed = [unicodedata.normalize("NFC", " ".join(name.replace("\0", " ").split())) for name in table.column_names]
    taken = set(typed)
    names: dict[str, int] = {}
    for at, name in enumerate(typed):
        if not name and not pc.any(pc.not_equal(pc.utf8_trim_whitespace(table.column(at)), "")).as_py():
            continue
        if not name or name in names:
            stem, copy = name or f"column {at + 1}", 1
            new = stem
            while new in taken:
                copy += 1
                new = f"{stem} ({copy})"
            cause = f"repeats the name {quoted(name)}" if name else "has no name"
            notes.append(f"Column {at + 1} {cause}, so it is called {quoted(new)}.")
            taken.add(name := new)
        names[name] = at
    return table.select(list(names.values())).rename_columns(list(names)).replace_schema_metadata(table.schema.metadata)


def _check_cells(name: str, column: pa.ChunkedArray) -> None:
    def refuse(faulty: pa.ChunkedArray, fault: str) -> None:
        if (at := pc.index(faulty, True).as_py()) >= 0:
            raise CellError(at, f"{fault} in column {quoted(name)}.")

    # Both searches are slow, so each runs only after a quick look at the bytes.
    if pc.max(pc.binary_length(column)).as_py() > MAX_CELL_LENGTH:
        refuse(pc.greater(pc.utf8_length(column), MAX_CELL_LENGTH), f"more than {MAX_CELL_LENGTH:,} characters")
    if any(b"\0" in bytes(chunk.buffers()[2] or b"") for chunk in column.chunks):
        refuse(pc.match_substring(column, "\0"), "a NUL character")
