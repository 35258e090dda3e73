"""The conditions that questions are made of."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from learners.columns import Floats
from learners.pool import Pool, Rows
from learners.rules import Condition, Missing, Range, Rule, Values
from learners.rules.conditions import Mask

MIN_RECORDS = 5
NARROWING = 0.92  # a condition earns its place by keeping at most this share of the records that the others keep
WORDY = 0.97  # the appeal of a condition that lists several values or excludes one
GAP = 0.5  # and that of a missing cell, about which people know little


class Library:
    """Every readable condition on the pool's columns, with a quick way to total anything over each."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.conditions: list[Condition] = []
        self._passes: list[Mask] = []
        owners: list[int] = []
        blocks: list[Mask] = []
        atoms = []
        for index, (column, codes) in enumerate(zip(pool.columns, pool.codes.T, strict=True)):
            conditions = column.conditions(codes)
            passes = np.array([column.passes(one) for one in conditions], dtype=bool).reshape(-1, column.size)
            # Codes that no condition tells apart are totalled as one.
            block, atom = np.unique(passes, axis=1, return_inverse=True)
            atoms.append(atom.ravel() + sum(block.shape[1] for block in blocks))
            blocks.append(block)
            self.conditions += conditions
            self._passes += list(passes)
            owners += [index] * len(conditions)
        self.owners = np.array(owners, dtype=np.intp)
        self.appeal = np.array([_appeal(condition) for condition in self.conditions], dtype=float)
        self._sides = np.array([_side(condition) for condition in self.conditions], dtype=int)
        self._of_atoms = sparse.block_diag(blocks or [np.zeros((0, 0), dtype=bool)], format="csr", dtype=np.float32)
        self._of_atoms.eliminate_zeros()
        self._atoms: NDArray[np.int32] = np.zeros(pool.codes.shape, dtype=np.int32)
        for index, atom in enumerate(atoms):
            self._atoms[:, index] = atom[pool.codes[:, index]]

    def totals(self, rows: Rows, values: Floats) -> Floats:
        """Return, for each condition, the sum of `values` over those of the sample's `rows` that meet it."""
        atoms = self._atoms[rows].ravel()
        starts = np.arange(len(rows) + 1, dtype=np.int32) * self._atoms.shape[1]
        shape = self._of_atoms.shape[1], len(rows)
        return self._of_atoms @ (
            sparse.csc_array((np.ones(len(atoms), np.float32), atoms, starts), shape) @ values[rows]
        )

    def by_column(self, factors: Mapping[str, float]) -> Floats:
        """Return each condition's factor, given some columns'. The rest have 1."""
        return np.array([factors.get(column.name, 1.0) for column in self.pool.columns], dtype=float)[self.owners]

    def is_lean(self, chosen: Sequence[int]) -> bool:
        """Say whether each condition narrows the rule, and each value that it lists occurs among the records."""
        rows = self.rows(chosen)
        return all(len(rows) <= NARROWING * len(self.rows(rest)) for rest in shortened(chosen)) and all(
            len(np.unique(self.pool.codes[rows, self.owners[index]])) == len(condition.values)
            for index in chosen
            if isinstance(condition := self.conditions[index], Values) and not condition.negated
        )

    def narrow(self, rows: Rows, condition: int) -> Rows:
        return rows[self._passes[condition][self.pool.codes[rows, self.owners[condition]]]]

    def rows(self, chosen: Sequence[int]) -> Rows:
        rows = np.arange(len(self._atoms))
        for condition in chosen:
            rows = self.narrow(rows, condition)
        return rows

    def may_join(self, chosen: Sequence[int]) -> Mask:
        """Return which conditions can be added: those on other columns, and the other end of a range."""
        allowed = np.ones(len(self.conditions), dtype=bool)
        for condition in chosen:
            allowed &= (self.owners != self.owners[condition]) | (self._sides * self._sides[condition] < 0)
        return allowed

    def rule(self, chosen: Sequence[int]) -> Rule:
        joined: dict[int, Condition] = {}
        for index in sorted(chosen):
            owner, condition = int(self.owners[index]), self.conditions[index]
            if isinstance(other := joined.get(owner), Range) and isinstance(condition, Range):
                condition = Range(other.column, **other.bounds, **condition.bounds)
            joined[owner] = condition
        return Rule(tuple(joined.values()))


def shortened(chosen: Sequence[int]) -> list[tuple[int, ...]]:
    """Return the rules that lack one of a rule's conditions."""
    return [tuple(one for one in chosen if one != left) for left in chosen]


def _appeal(condition: Condition) -> float:
    if isinstance(condition, Values) and (condition.negated or len(condition.values) > 1):
        return WORDY
    return GAP if isinstance(condition, Missing) else 1


def _side(condition: Condition) -> int:
    """Return 1 for a lower bound, -1 for an upper one, and 0 for any other condition."""
    return 0 if not isinstance(condition, Range) else 1 if condition.gte is not None else -1
