"""What a column holds."""

from enum import StrEnum

import pandas as pd


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    ORDERED = "ordered"
    DATE = "date"
    TEXT = "text"
    ID = "id"


def kind_of(cells: pd.Series) -> Kind:
    """Return the kind of a column of any DataFrame."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return Kind.ORDERED if cells.dtype.ordered else Kind.CATEGORY
    if pd.api.types.is_datetime64_any_dtype(cells):
        return Kind.DATE
    if pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells):
        return Kind.NUMBER
    return Kind.CATEGORY
