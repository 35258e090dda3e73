"""The four tests that a rule can put to a column. A missing cell passes only `Missing`."""

import math
import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Bound = int | float | str  # a date is an ISO string
Value = str | int | float | bool

COMPARISONS = {"gte": operator.ge, "gt": operator.gt, "lte": operator.le, "lt": operator.lt}


class RuleError(ValueError):
    """A rule that can't be read or applied. The message is written for the person who gave it."""

    def __init__(self, message: str, suggestions: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.suggestions = list(dict.fromkeys(suggestions))  # words that may have been meant, likeliest first


@dataclass(frozen=True)
class Range:
    """A number or a date between bounds, of which one may be open."""

    column: str
    gte: Bound | None = None
    gt: Bound | None = None
    lte: Bound | None = None
    lt: Bound | None = None

    @property
    def bounds(self) -> dict[str, Bound]:
        return {key: bound for key in COMPARISONS if (bound := getattr(self, key)) is not None}

    def test(self, cells: pd.Series) -> Mask:
        if pd.api.types.is_datetime64_any_dtype(cells):
            cells = cells.dt.tz_localize(None).dt.normalize()  # "up to 1 March" includes that afternoon
        elif isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "iuf":  # pandas costs more than the comparing
            numbers = cells.to_numpy()
            return np.logical_and.reduce([COMPARISONS[key](numbers, bound) for key, bound in self.bounds.items()])
        mask = cells.notna().to_numpy()
        for key, bound in self.bounds.items():
            mask = mask & COMPARISONS[key](cells, bound).to_numpy(dtype=bool, na_value=False)
        return mask

    def to_dict(self) -> dict[str, Any]:
        return {"column": self.column, **self.bounds}


@dataclass(frozen=True, eq=False)
class Values:
    """One of some values, in any order, or, if `negated`, any other."""

    column: str
    values: tuple[Value, ...]
    negated: bool = False

    def test(self, cells: pd.Series) -> Mask:
        if isinstance(values := cells.array, pd.Categorical):  # test each category once; the code -1 is missing
            named = set(self.values)
            return np.array([*((one in named) != self.negated for one in values.categories), False])[values.codes]
        return (cells.isin(self.values).to_numpy(dtype=bool) != self.negated) & cells.notna().to_numpy()

    def to_dict(self) -> dict[str, Any]:
        return {"column": self.column, "not_in" if self.negated else "in": list(self.values)}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Values) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @property
    def _identity(self) -> tuple[str, frozenset[Value], bool]:
        return self.column, frozenset(self.values), self.negated


@dataclass(frozen=True)
class Contains:
    """A keyword anywhere in a text, in any letter case."""

    column: str
    keyword: str

    def test(self, cells: pd.Series) -> Mask:
        found = cells.astype("str").str.contains(self.keyword, case=False, regex=False)
        return found.to_numpy(dtype=bool, na_value=False)

    def to_dict(self) -> dict[str, Any]:
        return {"column": self.column, "contains": self.keyword}


@dataclass(frozen=True)
class Missing:
    column: str

    def test(self, cells: pd.Series) -> Mask:
        return cells.isna().to_numpy()

    def to_dict(self) -> dict[str, Any]:
        return {"column": self.column, "missing": True}


Condition = Range | Values | Contains | Missing


def condition_from_dict(data: Mapping[str, Any]) -> Condition:
    """Read the JSON form of a condition, refusing anything that isn't exactly one of the four."""
    if not isinstance(data, Mapping) or not isinstance(column := data.get("column"), str):
        raise RuleError('Each condition needs a "column".')
    tests = {key: value for key, value in data.items() if key != "column"}
    match list(tests.items()):
        case [("missing", True)]:
            return Missing(column)
        case [("contains", str(keyword))] if keyword:
            return Contains(column, keyword)
        case [("in" | "not_in" as key, [_, *_] as values)] if all(map(_is_scalar, values)):
            return Values(column, tuple(values), negated=key == "not_in")
        case [_, *_] if _are_bounds(tests):
            return Range(column, **tests)
    raise RuleError(
        f"The condition on “{column}” needs bounds (gte or gt, lte or lt), values (in or not_in), contains or missing."
    )


def _is_scalar(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, int | float) and abs(value) < 1e308 and not math.isnan(value))


def _are_bounds(tests: Mapping[str, Any]) -> bool:
    sides = {key[:2] for key in tests}
    return tests.keys() <= COMPARISONS.keys() and len(sides) == len(tests) and all(map(_is_scalar, tests.values()))
