"""The words that people use for a table's columns and values."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from learners.rules.conditions import Value
from learners.tables import Kind, kind_of


@dataclass(frozen=True)
class Term:
    """How to speak of one column."""

    title: str
    kind: Kind
    unit: str = ""
    values: tuple[Value, ...] = ()  # of a category or an ordered column, in their order; (0, 1) for a yes-or-no number
    value_names: Mapping[str, str] = field(default_factory=dict)  # by str(value), where it has another name

    @property
    def is_listed(self) -> bool:
        """Whether `values` holds all that a cell can be."""
        return self.kind in (Kind.CATEGORY, Kind.ORDERED)

    @property
    def is_age(self) -> bool:
        return self.title.casefold() == "age"

    def name_of(self, value: Value) -> str:
        return self.value_names.get(str(value), str(value))


Vocabulary = Mapping[str, Term]  # by column name


def vocabulary_of(frame: pd.DataFrame) -> dict[str, Term]:
    """Speak of each column as the frame itself does."""
    return {name: _term(name, frame[name]) for name in frame.columns}


def _term(name: str, cells: pd.Series) -> Term:
    kind = kind_of(cells)
    if kind == Kind.NUMBER and all(part.dropna().isin((0, 1)).all() for part in (cells.iloc[:100], cells)):
        return Term(str(name), kind, values=(0, 1))
    listed = kind in (Kind.CATEGORY, Kind.ORDERED)
    return Term(str(name), kind, values=tuple(cells.astype("category").cat.categories.tolist()) if listed else ())
