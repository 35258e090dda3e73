"""How large a table may be."""

import numpy as np

from learners.tables.errors import TableError, quoted

MAX_BYTES = 1_000_000_000  # of a file, both as it comes and unpacked
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000
MAX_CELL_LENGTH = 131_072  # characters; the limit of Python's csv module
MAX_LEVELS = 10_000  # values of one category
MAX_ORDERED_LEVELS = 1_000  # each run of them is a condition to weigh
MAX_NUMBER = 1e100  # sums of its squares still fit a float
MAX_WORKBOOK_MEMORY = 2_000_000_000
MAX_WORKBOOK_SECONDS = 300


def check_size(*, rows: int = 0, columns: int = 0, size: int = 0) -> None:
    """Refuse a table as soon as the part of it seen so far is past a limit."""
    for count, limit, unit in (
        (size, MAX_BYTES, "bytes when unpacked"),
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "records"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise TableError(f"The file has more than {limit:,} {unit}, which is the limit. Use a part of it.")


def check_levels(name: str, count: int, *, ordered: bool) -> None:
    limit = MAX_ORDERED_LEVELS if ordered else MAX_LEVELS
    if count > limit:
        raise TableError(
            f"Column {quoted(name)} would have {count:,} different values, and "
            f"{'an ordered scale' if ordered else 'a category'} may have {limit:,}. Make its kind text or id."
        )


def check_numbers(name: str, numbers: np.ndarray) -> None:
    if (np.abs(numbers) > MAX_NUMBER).any():
        raise TableError(
            f"Column {quoted(name)} has a number beyond ±{MAX_NUMBER:g}, which is too large to compute with. "
            "If it stands for a missing value, add it to the column's missing codes. Otherwise use a larger unit."
        )
