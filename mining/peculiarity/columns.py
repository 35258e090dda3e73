"""A table's columns as plain arrays: quantities, and values that are only alike or not."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learners.rules import Range, Term
from learners.rules.conditions import Bound, Value
from learners.tables import Kind, kind_of

Floats = NDArray[np.float64]
_DAY = np.timedelta64(1, "D")
_EPOCH = np.datetime64("1970-01-01")


@dataclass(frozen=True)
class Quantity:
    """Numbers, or dates as whole days. A missing cell is NaN."""

    name: str
    values: Floats
    is_date: bool = False

    @cached_property
    def ascending(self) -> Floats:
        return np.sort(self.values[~np.isnan(self.values)])

    def quantile(self, share: float) -> float:
        return float(self.ascending[round(share * (len(self.ascending) - 1))])

    def bound(self, value: float) -> Bound:
        """Return a value as a condition holds it."""
        if self.is_date:
            return str(_EPOCH + int(value) * _DAY)
        return int(value) if float(value).is_integer() and abs(value) < 2**53 else float(value)

    def between(self, low: float | None, high: float | None) -> Range:
        """Return the condition that holds from `low` to `high`, with the roundest bounds that keep the same records."""
        ascending = self.ascending
        below = 0 if low is None else int(np.searchsorted(ascending, low))
        above = len(ascending) if high is None else int(np.searchsorted(ascending, high, side="right"))
        return Range(
            self.name,
            gte=self._round(ascending[below], ascending[below - 1]) if below else None,
            lte=self._round(ascending[above - 1], ascending[above]) if above < len(ascending) else None,
        )

    def _round(self, inside: float, outside: float) -> Bound:
        # Staying near the value inside keeps a bound from suggesting records where there are none.
        reach = min(abs(outside - inside) * 0.999, abs(inside) / 10 or np.inf)
        return self.bound(inside if self.is_date else roundest(inside, inside + np.sign(outside - inside) * reach))

    def words(self, value: float, term: Term) -> str:
        if self.is_date:
            return str(self.bound(value))
        digits = max(6, len(f"{abs(value):.0f}"))
        text = f"{value + 0:.{digits}g}" if abs(value) < 1e15 else f"{value:.6g}"
        return f"{text} {term.unit}".rstrip()


@dataclass(frozen=True)
class Levels:
    """A category, or a number with two values. A missing cell has the code -1."""

    name: str
    codes: NDArray[np.signedinteger]
    levels: list[Value]
    ordered: bool = False

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.levels))


Column = Quantity | Levels


def columns_of(frame: pd.DataFrame) -> Iterator[Column]:
    """Yield the columns in which records differ. Text and ids are left out: every one of those is unlike the rest."""
    for _, cells in frame.items():
        column = column_of(cells)
        if isinstance(column, Quantity) or (column and (column.codes != column.codes[:1]).any()):
            yield column


def column_of(cells: pd.Series) -> Column | None:
    cells = cells.infer_objects() if cells.dtype == object else cells
    kind = kind_of(cells)
    if kind in (Kind.TEXT, Kind.ID):
        return None
    if kind == Kind.DATE:
        days = (cells.dt.tz_localize(None).to_numpy().astype("datetime64[D]") - _EPOCH) / _DAY
        return Quantity(cells.name, days, is_date=True) if cells.nunique() > 1 else None
    if kind == Kind.NUMBER:
        values = cells.to_numpy(dtype=float, na_value=np.nan)
        values = np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values
        if any(len(np.unique(part[~np.isnan(part)])) > 2 for part in (values[:100], values)):
            return Quantity(cells.name, values)
        cells = cells.where(~np.isnan(values))
    categories = cells.astype("category").cat
    return Levels(cells.name, categories.codes.to_numpy(), categories.categories.tolist(), kind == Kind.ORDERED)


def roundest(start: float, end: float) -> float:
    """Return the number with the fewest digits from `start` to `end`, and among those the nearest to `start`."""
    low, high = sorted((float(start), float(end)))
    if low <= 0 <= high:
        return 0.0
    first = -int(np.floor(np.log10(max(abs(low), abs(high)))))
    for digits in range(first, first + 16):
        nearest = round(float(start), digits)
        for candidate in (nearest, round(float(nearest + np.sign(end - start) * 10.0**-digits), digits)):
            if low <= candidate <= high:
                return float(candidate)
    return float(start)
