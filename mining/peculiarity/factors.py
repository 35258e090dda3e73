"""Peculiarity factors of single values (Zhong, Yao and Ohshima, 2003): PF(x) = Σ_k √distance(x, x_k)."""

import numpy as np
import pandas as pd

from mining.peculiarity.columns import Column, Floats, Levels, Quantity, column_of

_KNOTS = 1024


def attribute_factors(cells: pd.Series, neighbours: int | None = None) -> Floats:
    """Return each cell's peculiarity factor, or NaN for a missing one.

    With `neighbours` it is the local factor, summed over that many nearest other cells. Two values of a category are
    0 or 1 apart. The sum over all cells is exact up to 1,024 distinct values, and interpolated beyond.
    """
    if neighbours is not None and neighbours < 1:
        raise ValueError("A local factor needs at least one neighbour.")
    column = column_of(cells)
    if column is None:
        raise ValueError(f"“{cells.name}” holds no numbers, dates or categories to compare.")
    return column_factors(column, neighbours)


def column_factors(column: Column, neighbours: int | None = None) -> Floats:
    if isinstance(column, Levels):
        others = column.counts.sum() - 1
        unlike = np.maximum(0, min(neighbours or others, others) - (column.counts - 1))
        return np.append(unlike, np.nan)[column.codes]
    if neighbours:
        return local_factors(column, column.values, neighbours)
    return factors_at(column, column.values)


def factors_at(column: Quantity, points: Floats) -> Floats:
    """Return the factor that each of `points` has among the column's values."""
    ascending = column.ascending
    knots, weights = np.unique(ascending, return_counts=True)
    sources = knots
    if len(knots) > _KNOTS:
        # Knots by rank follow the bulk, and knots by value and towards each end follow gaps and long tails.
        ends = np.geomspace(1, len(knots), _KNOTS // 4).astype(int) - 1
        evenly = np.searchsorted(knots, np.linspace(knots[0], knots[-1], _KNOTS // 4)).clip(1, len(knots) - 1)
        by_rank = ascending[np.linspace(0, len(ascending) - 1, _KNOTS // 2).astype(int)]
        knots = np.unique(np.concatenate([by_rank, knots[np.r_[ends, -1 - ends, evenly, evenly - 1]]]))
        # The values at a knot, and those between two knots, each stand as their mean.
        starts = np.union1d(np.searchsorted(ascending, knots), np.searchsorted(ascending, knots[:-1], side="right"))
        weights = np.diff(starts, append=len(ascending))
        tied = ascending[starts] == ascending[starts + weights - 1]
        sources = np.where(tied, ascending[starts], np.add.reduceat(ascending, starts) / weights)
    at_knots = np.sqrt(np.abs(knots[:, None] - sources)) @ weights
    return np.sqrt(np.interp(points, knots, at_knots**2))  # far from the bulk, the square is nearly linear


def local_factors(column: Quantity, points: Floats, neighbours: int) -> Floats:
    """Return the local factor of each of `points`, which are values of the column."""
    ascending = column.ascending
    neighbours = min(neighbours, len(ascending) - 1)
    # A value and its nearest others are a run of the sorted column, which moves on once its far end is the nearer.
    first = np.searchsorted((ascending[: -neighbours - 1] + ascending[neighbours + 1 :]) / 2, points)
    total = np.zeros(len(points))
    for step in range(neighbours + 1):
        total += np.sqrt(np.abs(points - ascending[first + step]))
    return total
