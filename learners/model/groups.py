"""Groups of working records, laid end to end so that they are averaged in one step."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from learners.columns import Floats

DENSE = 0.06  # from this share of filled cells, a dense product is the faster


class Groups:
    """No group is empty. `values` below have one entry for each of `rows`.

    Attributes:
        rows: every group's records, in turn.
        owners: the group of each of `rows`.
    """

    def __init__(self, groups: Sequence[NDArray[np.integer]], records: int) -> None:
        self.sizes = np.array([len(group) for group in groups], dtype=np.intp)
        self.rows: NDArray[np.intp] = np.concatenate([self.sizes[:0], *groups])
        self.owners = np.repeat(np.arange(len(groups)), self.sizes)
        self._starts, self._shape = np.append(0, self.sizes.cumsum()), (len(groups), records)
        self._parts = (1 / self.sizes).astype(np.float32)[self.owners]

    def means(self, values: Floats) -> Floats:
        """Average over the last axis."""
        return np.add.reduceat(values * self._parts, self._starts[:-1], axis=-1)

    def matrix(self, values: Floats) -> Floats:
        """Return (groups, records), holding each value divided by its group's size."""
        matrix = np.zeros(self._shape, dtype=np.float32)
        matrix[self.owners, self.rows] = values * self._parts
        return matrix

    def weighted_means(self, values: Floats, features: Floats) -> Floats:
        """Return each group's mean of `features` times each row of `values`, shaped (groups, rows, features)."""
        if len(values) == 1 and len(self.rows) > DENSE * np.prod(self._shape):
            return (self.matrix(values[0]) @ features)[:, None]
        values = values * self._parts
        if len(values) == 1:
            return (sparse.csr_array((values[0], self.rows, self._starts), self._shape) @ features)[:, None]
        spans = map(slice, self._starts[:-1], self._starts[1:])
        return np.array([values[:, span] @ features[self.rows[span]] for span in spans])
