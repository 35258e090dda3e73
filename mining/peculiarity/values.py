"""Which values of a column are peculiar: few, and further from the rest than chance would put them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr

from mining.peculiarity.columns import Column, Floats, Levels, Quantity
from mining.peculiarity.factors import column_factors, factors_at

MOST_FLAGGED = 0.008  # of a column's cells; equal numbers are flagged together, and one cell always may be
FALSE_ALARMS = 0.1  # expected in a column whose tails fall off exponentially
FEW = 0.025


@dataclass(frozen=True)
class PeculiarValue:
    """A value, or for a category its code, with the records that hold it and its factor over the column's median."""

    value: float
    count: int
    factor: float


def peculiar_values(column: Column) -> list[PeculiarValue]:
    """Return a column's peculiar values, the most peculiar first."""
    return _rare_levels(column) if isinstance(column, Levels) else _far_values(column)


def remoteness(column: Quantity, few: float = FEW) -> tuple[Floats, NDArray[np.intp], Floats]:
    """Return the distinct values, their counts, and -log of how many records would lie that far out by chance.

    Each side of a value is taken as the tail of a bulk. The tail starts `few` of the records away, and the next
    3 × `few` show how fast it thins. A value must be far from every side that has a bulk, so this finds values between
    two modes as well as past the ends.
    """
    ascending = column.ascending
    size = len(ascending)
    first = np.flatnonzero(np.r_[True, ascending[1:] != ascending[:-1]])
    values, counts = ascending[first], np.diff(first, append=size)
    skipped = max(3, round(few * size))
    grain = np.quantile(np.diff(values), 0.25, method="lower") if len(values) > 1 else 1.0

    def from_side(edge: NDArray[np.intp], step: int) -> Floats:
        start = edge + step * skipped
        near, deep = (ascending.take(at, mode="clip") for at in (start, start + 3 * step * skipped))
        scale = np.maximum(np.abs(near - deep) / np.log(4), grain)
        # An exponential tail whose scale is itself estimated, from 3 × skipped records.
        surprise = 3 * skipped * np.log1p(np.abs(values - near) / (3 * skipped * scale)) - np.log(skipped)
        return np.where((start >= 0) & (start < size), surprise, np.inf)

    from_below, from_above = from_side(first, -1), from_side(first + counts - 1, 1)
    # In a tail, no value is more remote than one further out.
    top, bottom = np.isinf(from_above), np.isinf(from_below)
    from_below[top] = np.minimum.accumulate(from_below[top][::-1])[::-1]
    from_above[bottom] = np.minimum.accumulate(from_above[bottom])
    far = np.minimum(from_below, from_above)
    return values, counts, np.where(np.isinf(far) | (counts > 2 * skipped), -np.inf, far)


def _far_values(column: Quantity) -> list[PeculiarValue]:
    values, counts, far = remoteness(column)
    order = np.flatnonzero(far > -np.log(FALSE_ALARMS))
    if not len(order):
        return []
    factors = factors_at(column, np.append(values[order], column.quantile(0.5)))
    relative = factors[:-1] / factors[-1]
    ranks = np.argsort(-relative, kind="stable")
    order, relative = order[ranks], relative[ranks]
    few = np.cumsum(counts[order]) - counts[order] < max(1, int(MOST_FLAGGED * len(column.ascending)))
    return list(map(PeculiarValue, values[order[few]].tolist(), counts[order[few]].tolist(), relative[few].tolist()))


def _rare_levels(column: Levels) -> list[PeculiarValue]:
    counts, size = column.counts, int(column.counts.sum())
    held = np.flatnonzero(counts)
    if len(held) < 2:
        return []
    ascending = np.sort(counts[held])
    as_rare = np.cumsum(ascending)[np.searchsorted(ascending, counts[held], side="right") - 1]
    by_chance = bdtr(counts[held], size, 1 / len(held)) * len(held)
    rare = (as_rare <= max(1, MOST_FLAGGED * size)) & (counts[held] <= size / len(held) / 5) & (by_chance < 0.01)
    if not rare.any():
        return []
    typical = np.nanmedian(column_factors(column))
    codes = sorted(held[rare].tolist(), key=counts.__getitem__)
    return [PeculiarValue(code, int(counts[code]), float((size - counts[code]) / typical)) for code in codes]
