"""Which cells the next records come from, and from where in them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray


class Method(StrEnum):
    ACT = "act"  # records where they cut the risk most; the network estimates
    PROPORTIONAL = "proportional"  # records in proportion to the cells' sizes; the network estimates
    BAY = "bay"  # a uniform sample; the network estimates
    DIR = "dir"  # a uniform sample, counted directly

    @property
    def is_uniform(self) -> bool:
        return self in (Method.BAY, Method.DIR)


def head_starts(cells: int, seed: int) -> NDArray[np.float64]:
    """Return each cell's fixed random number in (0, 1], which rounds its allotment up or down without bias."""
    return 1 - np.random.default_rng(seed).random(cells)


def by_priority(stakes: NDArray, taken: NDArray, room: NDArray[np.int64], records: int) -> list[int]:
    """Return each next record's cell: that where the risk drops most, by (stake / taken)², of those with room.

    A stake is a cell's size times the root of its impurity, and `taken` its records so far plus its head start.
    """
    priorities = np.where(room > 0, stakes / taken, -1)
    cells: list[int] = []
    allotted: Counter[int] = Counter()
    for _ in range(min(records, int(room.sum()))):
        cells.append(cell := int(priorities.argmax()))
        allotted[cell] += 1
        priorities[cell] = stakes[cell] / (taken[cell] + allotted[cell]) if allotted[cell] < room[cell] else -1
    return cells


def uniformly(room: NDArray[np.int64], records: int, random: np.random.Generator) -> list[int]:
    """Return the cells of records drawn uniformly, without replacement."""
    ends = room.cumsum()
    drawn = random.choice(ends[-1], min(records, ends[-1]), replace=False)
    return ends.searchsorted(drawn, side="right").tolist()


def rows_in_cell(
    seen: Sequence[int], reach: int, wanted: int, run: int, random: np.random.Generator
) -> Iterator[tuple[int, int]]:
    """Yield the (offset, limit) that fetch `wanted` unseen records, in random rows of up to `run`.

    The rows lie on a circle that is turned at random, so the first and last records are as likely as any other.
    """
    skipped = np.sort(np.array([offset for offset in seen if offset < reach], np.int64))
    unseen = reach - len(skipped)
    if wanted >= unseen:  # the whole rest can come in a row, whatever its order
        ranks, row = np.arange(unseen), np.zeros(unseen, np.int64)
    else:
        row, rows = np.arange(wanted) // run, -(-wanted // run)
        gaps = np.sort(random.choice(unseen - wanted + rows, rows, replace=False)) - np.arange(rows)
        ranks = (np.arange(wanted) + gaps[row] + random.integers(unseen)) % unseen
    offsets = ranks + (skipped - np.arange(len(skipped))).searchsorted(ranks, side="right")
    edges = [0, *(np.flatnonzero((np.diff(offsets) != 1) | (np.diff(row) != 0)) + 1).tolist(), len(offsets)]
    for at in random.permutation(len(edges) - 1):
        yield int(offsets[edges[at]]), edges[at + 1] - edges[at]


def visit_chances(method: Method, counts: NDArray, sizes: NDArray, waiting: NDArray, seed: int) -> NDArray[np.float64]:
    """Return each cell's chance of having been sampled by now. `waiting` marks those that could be but weren't.

    First visits go in the order of size over head start, which is priority sampling (Duffield, Lund and Thorup, 2007).
    """
    if not waiting.any():
        return np.ones(len(counts))
    if method.is_uniform:
        return 1 - (1 - sizes.sum() / counts.sum()) ** counts
    return np.minimum(1, counts / (counts / head_starts(len(counts), seed))[waiting].max())
