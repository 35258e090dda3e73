"""How large a table may be."""

from learners.tables.errors import TableError

MAX_BYTES = 1_000_000_000  # of a file, both as it comes and unpacked
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000
MAX_CELL_LENGTH = 131_072  # characters; the limit of Python's csv module
MAX_LEVELS = 10_000  # values of one category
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
