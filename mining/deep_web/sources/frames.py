"""A table in memory behind a pretend search form, to rehearse a survey where the truth is known."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from cachetools import LRUCache
from numpy.typing import NDArray

from learners.rules import Condition
from learners.tables import kind_of
from learners.tables.errors import quoted
from mining.deep_web.attributes import MOST_UNBINNED_NUMBERS, quartile_cuts
from mining.deep_web.errors import SurveyError
from mining.deep_web.form import MAX_CELLS, Form, Query, bins, rule_of

MAX_INPUT_VALUES = 1_000


class FrameSource:
    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame
        self._columns = {name: column.array for name, column in frame.items()}
        self._rows: LRUCache[tuple[Condition, ...], NDArray[np.intp]] = LRUCache(2 * MAX_CELLS)

    def count(self, query: Query) -> int:
        return len(self._matching(rule_of(query).conditions))

    def fetch(self, query: Query, offset: int, limit: int) -> list[dict[str, Any]]:
        rows = self._matching(rule_of(query).conditions)[offset : offset + limit].tolist()
        return [{name: column[row] for name, column in self._columns.items()} for row in rows]

    def form(self, inputs: Iterable[str], outputs: Iterable[str]) -> Form:
        """Return a form whose inputs offer the columns' own values, or quartile bins where those are many numbers."""
        inputs, outputs = list(inputs), list(outputs)
        if absent := [name for name in inputs + outputs if name not in self.frame]:
            raise SurveyError(f"The table has no column {quoted(absent[0])}.")
        kinds = {name: kind_of(self.frame[name]) for name in outputs}
        return Form({name: _values(name, self.frame[name]) for name in inputs}, outputs, kinds=kinds)

    def _matching(self, conditions: tuple[Condition, ...]) -> NDArray[np.intp]:
        """Narrow the rows one condition at a time, since cells share all but their last few."""
        if not conditions:
            return np.arange(len(self.frame))
        if (rows := self._rows.get(conditions)) is None:
            rows, last = self._matching(conditions[:-1]), conditions[-1]
            if len(rows):
                rows = rows[last.test(self.frame[last.column].iloc[rows])]
            self._rows[conditions] = rows
        return rows


def _values(name: str, column: pd.Series) -> list[Any]:
    missing = [None] if column.isna().any() else []
    if pd.api.types.is_numeric_dtype(column) and column.nunique() > MOST_UNBINNED_NUMBERS:
        return [*bins(quartile_cuts(column, np.ones(len(column)))), *missing]
    if pd.api.types.is_datetime64_any_dtype(column) or column.nunique() > MAX_INPUT_VALUES:
        raise SurveyError(
            f"{quoted(name)} can't be an input. Choose numbers, or a category of up to {MAX_INPUT_VALUES:,} values."
        )
    return [*column.dropna().drop_duplicates().sort_values().tolist(), *missing]
