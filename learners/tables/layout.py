"""Finding the table among a sheet's titles, blank rows and totals."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from learners.tables.errors import quoted
from learners.tables.limits import check_size

Row = Sequence[str]

HEAD_ROWS = 100
_FOOT_ROWS = 6
_FIGURE = re.compile(r"[-+]?\d[\d.,/:-]*")
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt):?", re.IGNORECASE)


def header_position(rows: Sequence[Row]) -> int:
    """Return the position, among a file's first rows, of the first one that is neither blank nor a title."""
    extents = [_extent(row) for row in rows]
    used = [at for at, extent in enumerate(extents) if extent]
    repeated = [extent for extent, count in Counter(extents).items() if extent and count > 1]
    width = max(repeated or extents, default=0)
    for at, below in zip(used, used[1:-1], strict=False):
        narrow = extents[at] <= width / 2
        set_apart = extents[at] < width and (below > at + 1 or rows[at][0].startswith("#") or len(rows[at]) < width - 1)
        spans_groups = _filled(rows[at]) <= width / 2 and _filled(rows[below]) == width > 2
        header_follows = any(extents[later] >= width and not _figures(rows[later]) for later in used if later > at)
        if not (extents[at] == 1 < width or ((narrow or set_apart or spans_groups) and header_follows)):
            return at
    last = used[-2:]
    return next((at for at in last if extents[at] > 1), last[0]) if last else 0


def is_record(first: Row, second: Row) -> bool:
    """Tell whether a table's first row holds figures where the next does, and so is no header."""
    figures = _figures(first)
    names = [first[at].strip() for at in figures]
    # Years, dates and running numbers do head columns.
    series = len(set(names)) == len(names) and (
        all(re.match(r"(19|20)\d\d(-|$)", name) for name in names) and (len(names) > 1 or len(first) > 1)
    )
    counted = any(names == [str(number) for number in range(start, start + len(names))] for start in (0, 1))
    return bool(figures) and figures == _figures(second) and not series and not (counted and len(names) > 1)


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
    """Drop blank rows, repeats of the header, and the totals and remarks under the table."""
    blank = _rows_equal(table, [""] * table.num_columns)
    repeats = _rows_equal(table, table.column_names) & ~blank if table.num_columns > 1 else np.zeros_like(blank)
    if repeats.any():
        notes.append(f"Rows that repeat the header were skipped: {repeats.sum():,}.")
    keep = ~(blank | repeats)
    for at in _footer(table, np.flatnonzero(keep)):
        notes.append(f"The row {quoted(' '.join(_row(table, at)))} under the table was skipped.")
        keep[at] = False
    return table if keep.all() else table.filter(keep)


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
            is_footer = at > above + 1 or label[0] in "#*(" or ": " in label or len(label.split()) > 3
        if is_footer:
            footer = used[-count:].tolist()
    return footer


def _rows_equal(table: pa.Table, cells: Row) -> np.ndarray:
    def narrowed(rows: np.ndarray, at: int) -> np.ndarray:
        if rows.any():
            same = pc.equal(pc.utf8_trim_whitespace(table.column(at).filter(rows)), cells[at].strip())
            rows[rows] = same.to_numpy()
        return rows

    return reduce(narrowed, range(table.num_columns), np.ones(table.num_rows, bool))


def _row(table: pa.Table, at: int) -> list[str]:
    return [column[at].as_py() for column in table.columns]


def _extent(row: Row) -> int:
    return max((at for at, cell in enumerate(row, 1) if cell.strip()), default=0)


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _figures(row: Row) -> list[int]:
    return [at for at, cell in enumerate(row) if _FIGURE.fullmatch(cell.strip())]
