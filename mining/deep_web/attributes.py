"""Outputs as typed columns, and each attribute's values or bins as the items that itemsets are made of."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from learners.rules import Condition, Missing, Range, Values
from learners.tables import ColumnFormat, Kind, TableError, as_kind, infer_columns, typed_frame
from learners.tables.errors import quoted
from learners.tables.values import DECIMAL_POINT
from mining.deep_web.errors import SurveyError
from mining.deep_web.form import Form, condition_of, is_missing
from mining.deep_web.impurity import Tally
from mining.deep_web.sample import Record, as_text

MOST_UNBINNED_NUMBERS = 12
QUARTILES = (0.25, 0.5, 0.75)


class Outputs:
    """The sampled records' outputs, read as the columns of an uploaded table are."""

    def __init__(self, form: Form, records: Sequence[Record]) -> None:
        self._bins = form.bins
        self._formats, columns = {}, {}
        for name in form.outputs:
            codes, texts = pd.factorize(np.array([record.get(name, "") for record in records], object), sort=True)
            repeats = min(4, len(codes) // len(texts))
            self._formats[name], values = _typed(name, form.kinds.get(name), tuple(texts), repeats)
            columns[name] = values.array.take(codes)
        self.frame = pd.DataFrame(columns)

    def condition(self, name: str, value: Any) -> Condition:
        """Return the test for a value, read as the records' own cells were, so that 40 and "40" are the same."""
        if isinstance(value, pd.Interval):
            self._require_numbers(name)
        if isinstance(value, pd.Interval) or is_missing(value):
            return condition_of(name, value)
        try:
            [typed] = typed_frame(_table({name: [as_text(value)]}), [self._formats[name]])[name]
        except TableError:
            raise SurveyError(
                f"{quoted(as_text(value))} is not a {self._formats[name].kind} of {quoted(name)}."
            ) from None
        if isinstance(typed, pd.Timestamp):
            return Range(name, gte=typed.date().isoformat(), lte=typed.date().isoformat())
        return condition_of(name, typed)

    def items(self, name: str, weights: NDArray) -> list[Condition]:
        """Return conditions of which each record meets exactly one."""
        return self._ranges(name, weights) or _single_values(name, self.frame[name])

    def tallies(self, cells: NDArray[np.intp], counts: NDArray[np.int64]) -> list[Tally]:
        """Count each output's items by cell, given each record's cell and each cell's size."""
        _, member, sizes = np.unique(cells, return_inverse=True, return_counts=True)
        return [Tally(member, self._codes(name, counts[cells] / sizes[member])) for name in self._formats]

    def _codes(self, name: str, weights: NDArray) -> NDArray[np.intp]:
        """Return a number for each record's item."""
        column = self.frame[name]
        if ranges := self._ranges(name, weights):
            return np.argmax([item.test(column) for item in ranges], axis=0)
        return pd.factorize(column, use_na_sentinel=False)[0]

    def _ranges(self, name: str, weights: NDArray) -> list[Condition]:
        if name not in self._bins:
            return quartile_ranges(name, self.frame[name], weights)
        self._require_numbers(name)
        return [*(condition_of(name, interval) for interval in self._bins[name]), Missing(name)]

    def _require_numbers(self, name: str) -> None:
        if self._formats[name].kind != Kind.NUMBER:
            if self.frame[name].notna().any():
                raise SurveyError(f"Output {quoted(name)} doesn't hold numbers, so it can't be cut into bins.")
            self.frame[name] = np.nan


def quartile_ranges(name: str, column: pd.Series, weights: NDArray) -> list[Condition]:
    """Return bins for dates and for numbers with many values, and none for any other column."""
    dated = pd.api.types.is_datetime64_any_dtype(column)
    if not dated and not (pd.api.types.is_numeric_dtype(column) and column.nunique() > MOST_UNBINNED_NUMBERS):
        return []
    cuts = quartile_cuts(column.dt.normalize() if dated else column, weights)
    edges: list[Any] = [None, *(cut.date().isoformat() if dated else cut for cut in cuts), None]
    return [*(Range(name, gt=low, lte=high) for low, high in pairwise(edges)), Missing(name)]


def quartile_cuts(column: pd.Series, weights: NDArray) -> list[Any]:
    """Return one to three values that cut a column into parts of like weight."""
    mass = pd.Series(weights, index=column.index).groupby(column).sum()
    at = mass.cumsum().searchsorted(np.multiply(QUARTILES, mass.sum()))
    return mass.index[np.unique(at.clip(max=max(0, len(mass) - 2)))].tolist()


def _single_values(name: str, column: pd.Series) -> list[Condition]:
    return [*(Values(name, (value,)) for value in sorted(column.dropna().unique().tolist())), Missing(name)]


@lru_cache(maxsize=64)
def _typed(name: str, kind: str | None, texts: tuple[str, ...], repeats: int) -> tuple[ColumnFormat, pd.Series]:
    """Read a column's distinct texts, which most rounds leave unchanged. `repeats` tells a category from an id."""
    cells = _table({name: list(texts) * repeats})
    found = as_kind(cells, name, Kind(kind)) if kind else infer_columns(cells)[0]
    column = found.choose(found.readings[0].key) if found.readings else found
    return column, typed_frame(cells, [column])[name]


def _table(columns: dict[str, list[str]]) -> pa.Table:
    return pa.table(columns, pa.schema([(name, pa.string()) for name in columns], DECIMAL_POINT))
