"""Which cells the next records come from."""

from collections import Counter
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


def by_priority(stakes: NDArray, taken: NDArray, room: NDArray[np.int64], records: int) -> Counter[int]:
    """Give each record to the cell where the risk drops most, by (stake / taken)², as long as the cell has room.

    A stake is a cell's size times the root of its impurity, and `taken` its records so far plus its head start.
    """
    priorities = np.where(room > 0, stakes / taken, -1)
    allotted: Counter[int] = Counter()
    for _ in range(min(records, int(room.sum()))):
        cell = int(priorities.argmax())
        allotted[cell] += 1
        priorities[cell] = stakes[cell] / (taken[cell] + allotted[cell]) if allotted[cell] < room[cell] else -1
    return allotted


def uniformly(room: NDArray[np.int64], records: int, random: np.random.Generator) -> Counter[int]:
    """Return the cells of records drawn uniformly, without replacement."""
    ends = room.cumsum()
    drawn = random.choice(ends[-1], min(records, ends[-1]), replace=False)
    return Counter(ends.searchsorted(drawn, side="right").tolist())


def visit_chances(method: Method, counts: NDArray, sizes: NDArray, waiting: NDArray, seed: int) -> NDArray[np.float64]:
    """Return each cell's chance of having been sampled by now. `waiting` marks those that could be but weren't.

    First visits go in the order of size over head start, which is priority sampling (Duffield, Lund and Thorup, 2007).
    """
    if not waiting.any():
        return np.ones(len(counts))
    if method.is_uniform:
        return 1 - (1 - sizes.sum() / counts.sum()) ** counts
    return np.minimum(1, counts / (counts / head_starts(len(counts), seed))[waiting].max())
