"""Records, real or constructed, as the rows of numbers that a scikit-learn classifier takes."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.columns import Codes, Column, Floats, Keyword, passing
from learners.pool import Pool
from learners.rules import Condition, Missing, Rule
from learners.rules.conditions import Mask


class Span(NamedTuple):
    """Some codes of one column."""

    column: int
    codes: frozenset[int]


class Space:
    """Attributes:
    shares: for each column, how common each code is.
    owners: the column behind each number of a row.
    """

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        pairs = list(zip(pool.columns, pool.codes.T, strict=True))
        self.shares = [np.bincount(codes, minlength=column.size) / len(codes) for column, codes in pairs]
        self._tables = [_table(column, shares) for column, shares in zip(pool.columns, self.shares, strict=True)]
        self.owners: NDArray[np.intp] = np.repeat(np.arange(len(pairs)), [table.shape[1] for table in self._tables])

    def rows(self, codes: Codes, spans: Sequence[Span] = ()) -> Floats:
        """Return the numbers for each record, then whether it lies in each span."""
        plain = [table[column] for table, column in zip(self._tables, codes.T, strict=True)]
        built = [np.isin(codes[:, span.column], list(span.codes)) for span in spans]
        return np.column_stack([*plain, *built] or [np.zeros(len(codes))]).astype(np.float32, copy=False)

    def draw(self, count: int, rng: np.random.Generator, within: Sequence[Span] = ()) -> Codes:
        """Construct records by drawing each column from its own distribution, inside any spans."""
        donors = rng.integers(len(self.pool.codes), size=(count, len(self.shares)))
        codes = np.take_along_axis(self.pool.codes, donors, axis=0)
        for span in within:
            allowed = sorted(span.codes)
            shares = self.shares[span.column][allowed] + 1e-9
            codes[:, span.column] = rng.choice(allowed, count, p=shares / shares.sum())
        return codes

    def spans(self, rule: Rule) -> list[Span] | None:
        """Return the codes that a rule allows in each of its columns, or None if codes can't express it."""
        allowed: dict[int, Mask] = {}
        for condition in rule.conditions:
            if (found := passing(self.pool.columns, condition)) is None:
                return None
            allowed[found[0]] = allowed.get(found[0], True) & found[1]
        spans = [Span(column, frozenset(np.flatnonzero(mask).tolist())) for column, mask in sorted(allowed.items())]
        return spans if all(span.codes for span in spans) else None

    def completions(self, rule: Rule, count: int, rng: np.random.Generator) -> Codes:
        """Return records that meet a rule, with random values elsewhere."""
        if (spans := self.spans(rule)) is not None:
            return self.draw(count, rng, spans)
        rows = self.pool.members(rule).rows
        return self.pool.encode(self.pool.frame.iloc[rng.choice(rows, count) if len(rows) else rows])

    def condition(self, span: Span) -> Condition | None:
        """Return the condition that stands for a span. There is none for rare values or the absence of a word."""
        column = self.pool.columns[span.column]
        if span.codes == {column.size - 1} and not isinstance(column, Keyword):
            return Missing(column.name)
        inside = np.isin(self.pool.codes[:, span.column], list(span.codes))
        return column.covering(sorted(span.codes), self.pool.sample_frame[column.name][inside])


def hierarchy(spans: Sequence[Span]) -> list[Span]:
    """Return AGQ+'s constructed features: each set or interval, and over any two that overlap, their union."""
    wide = sorted({span for span in spans if len(span.codes) > 1}, key=lambda span: (span.column, sorted(span.codes)))
    pairs = (pair for pair in combinations(wide, 2) if pair[0].column == pair[1].column)
    parents = [Span(one.column, one.codes | other.codes) for one, other in pairs if one.codes & other.codes]
    return list(dict.fromkeys([*wide, *parents]))


def _table(column: Column, shares: Floats) -> Floats:
    if (positions := column.positions) is None:
        return np.eye(column.size, dtype=np.float32)[:, shares > 0]
    present, scaled = shares[:-1] / shares[:-1].sum(), positions / (np.abs(positions).max() or 1)
    deviations = scaled - present @ scaled
    scores = np.append(deviations / (np.sqrt(present @ deviations**2) or 1), 0)
    gap = [np.arange(column.size) == column.size - 1] if shares[-1] else []
    return np.column_stack([scores, *gap]).astype(np.float32)
