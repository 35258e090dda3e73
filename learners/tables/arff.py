"""ARFF, the format of Weka and OpenML."""

import re
from collections.abc import Iterator

import pyarrow as pa

from learners.tables.errors import TableError
from learners.tables.layout import table_of
from learners.tables.limits import check_size
from learners.tables.text import as_utf8, lines_of

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_CELL = re.compile(rf"""\s*+({_QUOTED}|(?!['"])[^,%]*+)\s*+(,|%.*|$)""")
_SPARSE_CELL = re.compile(rf"""\s*+(\d{{1,9}}\s++(?:{_QUOTED}|(?!['"])[^,]*+))\s*+(,|$)""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def read_arff(data: bytes, notes: list[str]) -> pa.Table:
    numbered = ((number, line.strip()) for number, line in enumerate(lines_of(as_utf8(data, notes)), 1))
    lines = ((number, line) for number, line in numbered if line and not line.startswith("%"))
    names: list[str] = []
    zeros: list[str] = []  # what a sparse row means by leaving a cell out
    for number, line in lines:
        if line.lower().startswith("@data") and names:
            return table_of((_row(line, number, zeros) for number, line in lines), names)
        if match := _ATTRIBUTE.fullmatch(line):
            names.append(_unquoted(match[1]))
            nominal = match[2].startswith("{")
            zeros.append(_unquoted(next(_split(match[2][1:].rpartition("}")[0], _CELL, number))) if nominal else "0")
            check_size(columns=len(names))
        elif not line.lower().startswith("@relation"):
            raise TableError(f"Line {number:,} should be an @attribute with a name and a type.")
    raise TableError("The ARFF file has no @data line.")


def _row(line: str, number: int, zeros: list[str]) -> list[str]:
    if not line.startswith("{"):
        row = [_unquoted(cell) for cell in _split(line, _CELL, number)]
        if len(row) != len(zeros):
            raise TableError(f"Line {number:,} has {len(row)} values, but there are {len(zeros)} attributes.")
        return row
    row, inside = zeros.copy(), line[1:].removesuffix("}").strip()
    for cell in _split(inside, _SPARSE_CELL, number) if inside else ():
        at, *value = cell.split(maxsplit=1)
        if int(at) >= len(row) or not value:
            raise TableError(f"Line {number:,} has an empty value, or one for an attribute that doesn't exist.")
        row[int(at)] = _unquoted(value[0])
    return row


def _split(line: str, cell: re.Pattern[str], number: int) -> Iterator[str]:
    at = count = 0
    while match := cell.match(line, at):
        yield match[1].strip()
        if match[2] != ",":
            return
        at, count = match.end(), count + 1
        check_size(columns=count)
    raise TableError(f"Line {number:,} has an open quote or a misplaced value.")


def _unquoted(cell: str) -> str:
    if not cell.startswith(("'", '"')):
        return cell
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1])
