"""Peculiarity factors of whole records: the mean of √distance to the nearest others, or to all."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mining.peculiarity.columns import Column, Floats, Levels, columns_of

NEAREST_SHARE = 1 / 16
MOST_REFERENCES, FEWEST_REFERENCES = 2048, 512
_FEWEST_NEIGHBOURS = 20  # or in a small table, a few records that are peculiar in one way would hide each other
_PAIRS = 30_000_000  # of a record and a reference, which sets the number of references between those two
_MOST_LEVELS = 64
_MOST_DECORRELATED = 400
_TAME_BEYOND = 6
_SHRINKAGE = 0.1
_BULK = 0.8  # the share of records, nearest the centre, from which correlations are taken
_CHUNK_CELLS = 1 << 18

Rows = slice | NDArray[np.intp]
Progress = Callable[[float], None]


def peculiarity_scores(frame: pd.DataFrame) -> Floats:
    """Return one score a record, higher for more peculiar: its local peculiarity factor. Text and ids are ignored."""
    return record_factors(frame, NEAREST_SHARE)


def record_factors(frame: pd.DataFrame, share: float = 1.0) -> Floats:
    """Return each record's mean √distance to the nearest `share` of the others: by default, to all of them."""
    if not 0 < share <= 1:
        raise ValueError("The share of neighbours must be above 0 and at most 1.")
    return Space(list(columns_of(frame)), len(frame), share).factors()


@dataclass(frozen=True)
class _Axes:
    """One column's part of the space: `cells` are coordinates on one axis, or with `width` above 1 name an axis."""

    cells: NDArray
    width: int = 1


class Space:
    """Records as points, measured against references: every record of a small table, a fixed sample of a large one."""

    def __init__(self, columns: list[Column], size: int, share: float = NEAREST_SHARE) -> None:
        self.columns, self.size = columns, size
        wanted = int(np.clip(_PAIRS // max(size, 1), FEWEST_REFERENCES, MOST_REFERENCES))
        self.references = _sample(size, wanted)
        fewest = max(3, min(_FEWEST_NEIGHBOURS, size // 4))
        self.neighbours = min(max(fewest, round(share * len(self.references))), len(self.references) - 1)
        self._axes = [_axes(column) for column in columns]
        self._width = sum(axes.width for axes in self._axes)
        decorrelate = 1 < self._width <= _MOST_DECORRELATED
        self._mixing = _decorrelation(self._plain(_sample(size, 10_000))) if decorrelate else None

    def points(self, rows: Rows) -> NDArray[np.float32]:
        plain = self._plain(rows)
        return plain if self._mixing is None else plain @ self._mixing

    def factors(self, progress: Progress = lambda done: None) -> Floats:
        factors = np.zeros(self.size)
        if not self.columns:
            return factors
        for rows, squares in self._squared_distances():
            squares.view(np.int32).partition(self.neighbours, axis=1)  # positive floats order as their bits do
            nearest = np.sqrt(np.sqrt(np.maximum(squares[:, : self.neighbours + 1].T, 0, order="C")))
            # The nearest is left out: for a reference it is the record itself, and equal records must score alike.
            factors[rows] = (nearest.sum(axis=0, dtype=float) - nearest.min(axis=0)) / self.neighbours
            progress(rows.stop / self.size)
        return factors

    def nearest(self, row: int) -> NDArray[np.intp]:
        """Return the references most like a record."""
        others = self.references != row
        squares = ((self._reference_points[others] - self.points(np.array([row]))) ** 2).sum(axis=1)
        return self.references[others][np.argsort(squares, kind="stable")[: self.neighbours]]

    def differences(self, row: int, others: NDArray[np.intp]) -> Floats:
        """Return, for each column, the mean squared distance from a record to some others."""
        squares = ((self.points(others) - self.points(np.array([row]))) ** 2).mean(axis=0)
        return np.add.reduceat(squares, np.cumsum([0, *(axes.width for axes in self._axes[:-1])]))

    @cached_property
    def _reference_points(self) -> NDArray[np.float32]:
        return self.points(self.references)

    def _squared_distances(self) -> Iterator[tuple[slice, NDArray[np.float32]]]:
        references = self._reference_points
        # |p - r|² = (p, |p|², 1) · (-2r, 1, |r|²), so one product gives every distance.
        right = np.vstack([-2 * references.T, _norms_and_ones(references)[::-1]])
        step = max(64, _CHUNK_CELLS // max(len(references), self._width))
        for start in range(0, self.size, step):
            rows = slice(start, min(start + step, self.size))
            points = self.points(rows)
            yield rows, np.hstack([points, _norms_and_ones(points).T]) @ right

    def _plain(self, rows: Rows) -> NDArray[np.float32]:
        count = len(self._axes[0].cells[rows])
        points = np.zeros((self._width, count), np.float32)
        at, every = 0, np.arange(count)
        for axes in self._axes:
            if axes.width == 1:
                points[at] = axes.cells[rows]
            else:
                points[at : at + axes.width][axes.cells[rows], every] = 1
            at += axes.width
        return points.T


def _norms_and_ones(points: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.array([np.einsum("ij,ij->i", points, points), np.ones(len(points))], np.float32)


def _sample(size: int, wanted: int) -> NDArray[np.intp]:
    return np.sort(np.random.default_rng(0).choice(size, min(size, wanted), replace=False))


def _axes(column: Column) -> _Axes:
    if not isinstance(column, Levels):
        return _Axes(_standardised(column.values))
    if column.ordered and np.count_nonzero(column.counts) > 2:
        return _Axes(_standardised(np.where(column.codes < 0, np.nan, column.codes)))
    codes = column.codes.astype(np.int32) + 1
    counts = np.bincount(codes)
    width = min(int(np.count_nonzero(counts)), _MOST_LEVELS)
    ranks = np.argsort(np.argsort(-counts, kind="stable"), kind="stable")
    # Past the limit, rare values take turns on the later axes, so that they don't pass for one common value.
    half = _MOST_LEVELS // 2
    return _Axes(np.where(ranks < width, ranks, half + ranks % half).astype(np.uint8)[codes], width)


def _standardised(values: Floats) -> NDArray[np.float32]:
    """Return distances from the median in a unit that a few wild values don't stretch. A missing cell is typical."""
    missing = np.isnan(values)
    present = values[~missing] if missing.any() else values
    present = present[_sample(len(present), 50_000)] if len(present) > 50_000 else present
    median = np.median(present)
    deviations = np.abs(present - median)
    deviations = deviations if deviations.any() else np.nan_to_num(np.abs(values - median))
    if not deviations.any():
        return np.zeros(len(values), np.float32)
    ceiling = np.quantile(deviations[deviations > 0], 0.99, method="lower")
    unit = 1.25 * np.minimum(deviations, ceiling).mean()  # the standard deviation, if the column is normal
    scaled = ((values - median) / (unit * _TAME_BEYOND)).clip(-1e30, 1e30).astype(np.float32)
    scaled[missing] = 0
    return _TAME_BEYOND * np.arcsinh(scaled)


def _decorrelation(points: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the map that partly undoes correlations, so that a record which breaks one stands out."""
    # Peculiar records make correlations of their own, and undoing those would hide them.
    away = np.square(points - points.mean(axis=0)).sum(axis=1)
    covariance = np.cov(points[away <= np.quantile(away, _BULK, method="higher")].T.astype(float))
    spread = np.sqrt(np.diag(covariance))
    spread = np.maximum(spread, 0.3)  # or a common column would leak into a nearly constant one
    correlation = covariance / spread / spread[:, None]
    np.fill_diagonal(correlation, 1)
    strengths, directions = np.linalg.eigh(correlation)
    root = directions / np.sqrt((1 - _SHRINKAGE) * strengths + _SHRINKAGE) @ directions.T
    return (root / spread[:, None] * spread).astype(np.float32)
