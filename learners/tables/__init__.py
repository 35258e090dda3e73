"""Reading tables and telling what their columns hold."""

from learners.tables.cells import Cells, read_cells
from learners.tables.errors import TableError
from learners.tables.formats import ColumnFormat, Reading
from learners.tables.frames import read_table, typed_frame
from learners.tables.inference import as_kind, infer_columns
from learners.tables.kinds import Kind, kind_of
from learners.tables.limits import MAX_BYTES

__all__ = [
    "MAX_BYTES",
    "Cells",
    "ColumnFormat",
    "Kind",
    "Reading",
    "TableError",
    "as_kind",
    "infer_columns",
    "kind_of",
    "read_cells",
    "read_table",
    "typed_frame",
]
