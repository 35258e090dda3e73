"""Finding the table among a sheet's titles, blank rows and totals."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from learners.tables.errors import quoted
from learners.tables.limits import check_size

Row = Sequence[str]

HEAD_ROWS = 100
_FOOT_ROWS = 6
_FIGURE = re.compile(r"[-+]?\d[\d.,/:-]*")
_REMARK = re.compile(r"[#*(`\x1a]|(source|notes?|exported|generated|printed)\b.*:", re.IGNORECASE)
_UNIT = re.compile(r"[(\[].{1,20}[)\]]|-|%|°[cf]|[kmµ]?[glm]|cm|s|min|h|years?|days|mmhg|bpm|\w{1,4}/\w{1,3}[²³]?")
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt):?", re.IGNORECASE)


def header_position(rows: Sequence[Row]) -> int:
    """Return the position, among a file's first rows, of the first one that is neither blank nor a title."""
    extents = [_extent(row) for row in rows]
    used = [at for at, extent in enumerate(extents) if extent]
    repeated = [extent for extent, count in Counter(extents).items() if extent and count > 1]
    width = max(repeated or extents, default=0)
    for at, below in pairwise(used):
        narrow = extents[at] <= width / 2
        set_apart = extents[at] < width and (below > at + 1 or rows[at][0].startswith("#") or len(rows[at]) < width - 1)
        spans_groups = _filled(rows[at]) <= width / 2 and _filled(rows[below]) == width > 2
        header_follows = any(extents[later] >= width and not _figures(rows[later]) for later in used if later > at)
        if extents[at] == 1 < width:
            # One word over two cells is rather the header of a column whose values hold the separator.
            is_title = width > 2 or below > at + 1 or not rows[at][0].isalnum()
        else:
            is_title = (narrow or set_apart or spans_groups) and header_follows and below < used[-1]
        if not is_title:
            return at
    return used[-1]


def is_record(first: Row, second: Row) -> bool:
    """Tell whether a table's first row holds figures where the next does, and so is no header."""
    figures = _figures(first)
    names = [first[at].strip() for at in figures]
    # Years, dates and running numbers do head columns.
    years = len(set(names)) == len(names) and all(re.match(r"(19|20)\d\d(-|$)", name) for name in names)
    counted = any(names == [str(number) for number in range(start, start + len(names))] for start in (0, 1))
    return bool(figures) and figures == _figures(second) and not years and not (counted and len(names) > 2)


def table_of(rows: Iterable[Row], names: Sequence[str]) -> pa.Table:
    """Gather rows that are as long as `names`, a few at a time, so that they never all are Python objects."""
    check_size(columns=len(names))
    schema = pa.schema([(name, pa.string()) for name in names])
    rows, step = iter(rows), max(1, 100_000 // len(names))
    chunks = iter(lambda: list(islice(rows, step)), [])
    return gathered((pa.record_batch(list(zip(*chunk, strict=True)), schema) for chunk in chunks), schema)


def gathered(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> pa.Table:
    """Join batches into a table, and stop at the first that passes a limit."""
    kept, rows, size = [], 0, 0
    for batch in batches:
        rows += batch.num_rows
        size += batch.nbytes - 4 * batch.num_rows * batch.num_columns  # less Arrow's offsets
        check_size(rows=rows, columns=len(schema), size=size)
        kept.append(batch)
    return pa.Table.from_batches(kept, schema)


def only_records(table: pa.Table, notes: list[str]) -> pa.Table:
    """Drop blank rows, a row of units, repeats of the header, and the totals and remarks under the table."""
    blank = _rows_equal(table, [""] * table.num_columns)
    repeats = _rows_equal(table, table.column_names) & ~blank if table.num_columns > 1 else np.zeros_like(blank)
    if repeats.any():
        notes.append(f"Rows that repeat the header were skipped: {repeats.sum():,}.")
    keep = ~(blank | repeats)
    if table.num_rows > 1 and _holds_units(_row(table, 0), _row(table, 1)):
        notes.append(f"The units {quoted(' '.join(_row(table, 0)))} under the header were skipped.")
        keep[0] = False
    for at in _footer(table, np.flatnonzero(keep)):
        notes.append(f"The row {quoted(' '.join(_row(table, at)))} under the table was skipped.")
        keep[at] = False
    return table if keep.all() else table.filter(keep)


def _holds_units(row: Row, below: Row) -> bool:
    units = {at: cell.strip().lower() for at, cell in enumerate(row) if cell.strip()}
    over_figures = [units[at] for at in _figures(below) if at in units and units[at] != "n/a"]
    return bool(over_figures) and all(_UNIT.fullmatch(unit) for unit in units.values())


def _footer(table: pa.Table, used: np.ndarray) -> list[int]:
    footer: list[int] = []
    for count in range(1, min(_FOOT_ROWS, len(used) - 1) + 1):
        at, above = used[-count], used[-count - 1]
        row = _row(table, at)
        label = next(cell.strip() for cell in row if cell.strip())
        total = _TOTAL.fullmatch(label) and len(_figures(row)) == _filled(row) - 1
        remark = _extent(row) == 1 and len(row) > 2 and not _figures(row)
        if not (total or remark):
            break
        # A record may have only its first cell filled, so a remark must be set off or read like one.
        if total:
            is_footer = pc.sum(pc.equal(table.column(row.index(next(filter(str.strip, row)))), label)).as_py() <= 1
        else:
            is_footer = (at > above + 1 or bool(_REMARK.match(label))) and _extent(_row(table, above)) > 1
        if is_footer:
            footer = used[-count:].tolist()
    return footer


def _rows_equal(table: pa.Table, cells: Row) -> np.ndarray:
    rows = np.ones(table.num_rows, bool)
    for column, cell in zip(table.columns, cells, strict=True):
        if rows.any():
            candidates = column if rows.all() else column.filter(rows)
            rows[rows] = pc.equal(pc.utf8_trim_whitespace(candidates), cell.strip()).to_numpy()
    return rows


def _row(table: pa.Table, at: int) -> list[str]:
    return [column[at].as_py() for column in table.columns]


def _extent(row: Row) -> int:
    return max((at for at, cell in enumerate(row, 1) if cell.strip()), default=0)


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _figures(row: Row) -> list[int]:
    return [at for at, cell in enumerate(row) if _FIGURE.fullmatch(cell.strip())]
