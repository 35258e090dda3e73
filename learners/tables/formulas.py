"""The apostrophe that keeps a spreadsheet from running a CSV's cell as a formula: putting it on, and taking it off.

A formula that already stands behind apostrophes gets one more, so that taking one off always gives the cell back.
"""

import pyarrow as pa
import pyarrow.compute as pc

# A spreadsheet runs a cell that starts with one of these signs, unless it is just the sign or a number.
FORMULA = r"^'*\s*[=+\-@]"
HARMLESS = r"^'*\s*(?:[+\-]+|[+\-]\d*[\d.,]*\d\.?(?:[eE][+\-]?\d+)?%?)\s*$"


def guarded(table: pa.Table) -> pa.Table:
    names = _guard(pa.array(table.column_names, pa.string())).to_pylist()
    columns = [_guard(cells) if cells.type == pa.string() else cells for cells in table.columns]
    return pa.table(columns, names=names)


def unguarded(table: pa.Table) -> pa.Table:
    """Undo `guarded`, for a table of text."""
    names = _unguard(pa.array(table.column_names, pa.string())).to_pylist()
    columns = [_unguard(cells) for cells in table.columns]
    return pa.table(columns, names=names, metadata=table.schema.metadata)


def _guard(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pc.any(pc.match_substring_regex(pc.unique(cells), FORMULA)).as_py():
        return cells
    return pc.if_else(_are_formulas(cells), pc.binary_join_element_wise("'", cells, ""), cells)


def _unguard(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    have_apostrophe = pc.starts_with(cells, "'")
    if not pc.any(have_apostrophe).as_py():
        return cells
    are_guarded = pc.and_(have_apostrophe, _are_formulas(cells))
    return pc.if_else(are_guarded, pc.utf8_slice_codeunits(cells, 1), cells)


def _are_formulas(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.and_not(pc.match_substring_regex(cells, FORMULA), pc.match_substring_regex(cells, HARMLESS))
