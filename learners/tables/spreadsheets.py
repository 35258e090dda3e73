"""Keeping cells text in a CSV file that a spreadsheet will open."""

import pyarrow as pa
import pyarrow.compute as pc

# A spreadsheet runs a cell that starts with one of these signs, unless it is just the sign or a number.
FORMULA = r"^\s*[=+\-@]"
HARMLESS = r"^\s*(?:[+\-]+|[+\-]\d*[\d.,]*\d\.?(?:[eE][+\-]?\d+)?%?)\s*$"


def disarmed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Put an apostrophe before each cell that a spreadsheet would run."""
    if not pc.any(pc.match_substring_regex(pc.unique(cells), FORMULA)).as_py():
        return cells
    runs = pc.and_not(pc.match_substring_regex(cells, FORMULA), pc.match_substring_regex(cells, HARMLESS))
    return pc.if_else(runs, pc.binary_join_element_wise("'", cells, ""), cells)
