"""Peculiarity rules: rare values that go together."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from learners.rules import Condition, Missing, Range, Rule, Values
from mining.peculiarity.columns import Column, Levels, Quantity, columns_of
from mining.peculiarity.factors import factors_at
from mining.peculiarity.relevance import MIN_COUNT, functional_relation
from mining.peculiarity.values import remoteness
from mining.rules.findings import Finding, Thresholds
from mining.rules.significance import needed, surprise

RARE = 0.05
_FACTOR_DEVIATIONS = 2.5  # an even spread reaches 2.4, so it has no peculiar ends
_MOST_CONCLUSIONS = 4

Rows = NDArray[np.integer]


@dataclass(frozen=True)
class RareValues:
    """Conditions that few records meet, and a sparse matrix of conditions × records that says which."""

    conditions: list[Condition]
    holders: sparse.csr_array

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "RareValues":
        found = [entry for column in columns_of(frame) for entry in _rare_in(column, len(frame))]
        rows = np.concatenate([np.zeros(0, np.intp), *(rows for _, rows in found)])
        starts = np.cumsum([0, *(len(rows) for _, rows in found)])
        holders = sparse.csr_array((np.ones(len(rows), np.int32), rows, starts), shape=(len(found), len(frame)))
        return cls([condition for condition, _ in found], holders)

    def rows(self, number: int) -> Rows:
        return self.holders.indices[self.holders.indptr[number] : self.holders.indptr[number + 1]]


@dataclass(frozen=True)
class Pair:
    """Two relevant values by their numbers, as a finding, with the records that hold both."""

    when: int
    then: int
    finding: Finding
    rows: Rows


def peculiarity_rules(frame: pd.DataFrame, thresholds: Thresholds, label: str | None = None) -> list[Finding]:
    """Return the most relevant rules among rare values. Values that share their records are joined in one rule."""
    rare = RareValues.of(frame)
    kept: list[Pair] = []
    for pair in relevant_pairs(rare, rare, thresholds.confidence, needed(len(rare.conditions) ** 2)):
        if label in pair.finding.when.columns:
            continue
        for at, other in enumerate(kept):
            if joined := _joined(other, pair, rare, frame, thresholds, label):
                kept[at] = joined
                break
        else:
            if len(kept) == thresholds.top:
                break
            kept.append(pair)
    return [_with_relation(pair, frame) for pair in kept]


def relevant_pairs(left: RareValues, right: RareValues, confidence: float, enough: float) -> Iterator[Pair]:
    """Yield confident rules from a left value to a right one whose surprise is `enough`, the most relevant first."""
    together = (left.holders @ right.holders.T).tocoo()
    first, second, hits = together.row, together.col, together.data.astype(np.int64)
    total = left.holders.shape[1]
    covered, concluded = np.diff(left.holders.indptr)[first], np.diff(right.holders.indptr)[second]
    good = np.flatnonzero((hits >= np.maximum(MIN_COUNT, confidence * covered)) & (concluded <= total / 2))
    good = good[surprise(total, covered[good], concluded[good], hits[good]) >= enough]
    for at in good[np.lexsort([covered[good], -strength(covered[good], concluded[good], hits[good])])]:
        when, then = Rule((left.conditions[first[at]],)), Rule((right.conditions[second[at]],))
        if left is not right or when.columns != then.columns:
            finding = Finding("peculiarity", when, then, total, int(covered[at]), int(concluded[at]), int(hits[at]))
            yield Pair(first[at], second[at], finding, np.intersect1d(left.rows(first[at]), right.rows(second[at])))


def strength(covered: Rows | int, concluded: Rows | int, hits: Rows | int) -> NDArray[np.float64]:
    """Return relevance, shrunk so that 30 records of 32 outrank 3 of 3."""
    return np.square(hits, dtype=float) / np.add(covered, 1.0) / np.add(concluded, 1.0)


def mostly_within(rows: Rows, others: Rows) -> bool:
    return 2 * int(np.isin(rows, others).sum()) > len(rows)


def _joined(
    kept: Pair, pair: Pair, rare: RareValues, frame: pd.DataFrame, thresholds: Thresholds, label: str | None
) -> Pair | None:
    """Return the kept rule, perhaps with one more conclusion, if `pair` says nothing else."""
    finding = kept.finding
    columns = finding.when.columns | finding.then.columns
    new = [number for number in (pair.when, pair.then) if rare.conditions[number].column not in columns]
    if not new:
        return kept if mostly_within(pair.rows, kept.rows) or mostly_within(kept.rows, pair.rows) else None
    if label in finding.then.columns | pair.finding.then.columns:
        return kept if label in finding.then.columns & pair.finding.then.columns and _same(kept, pair) else None
    if not _same(kept, pair):
        return None
    rows = np.intersect1d(kept.rows, rare.rows(new[0]))
    if len(finding.then.conditions) == _MOST_CONCLUSIONS or len(rows) < thresholds.confidence * finding.covered:
        return kept
    then = Rule((*finding.then.conditions, rare.conditions[new[0]]))
    return replace(kept, finding=Finding.counted("peculiarity", finding.when, then, frame), rows=rows)


def _same(first: Pair, second: Pair) -> bool:
    fewer, more = sorted((len(first.rows), len(second.rows)))
    return fewer >= 0.75 * more and len(np.intersect1d(first.rows, second.rows, assume_unique=True)) >= 0.75 * more


def _with_relation(pair: Pair, frame: pd.DataFrame) -> Finding:
    sides = [rule.conditions[0] for rule in (pair.finding.when, pair.finding.then)]
    cells = [frame[side.column].iloc[pair.rows] for side in sides if isinstance(side, Range)]
    if len(cells) < 2 or not all(map(pd.api.types.is_numeric_dtype, cells)):
        return pair.finding
    return replace(pair.finding, relation=functional_relation(*(part.to_numpy(dtype=float) for part in cells)))


def _rare_in(column: Column, size: int) -> Iterator[tuple[Condition, Rows]]:
    if isinstance(column, Levels):
        yield from _rare_levels(column, size)
        missing = np.flatnonzero(column.codes < 0)
    else:
        for low, high in dict.fromkeys(_granules(column)):
            rows = np.flatnonzero((column.values >= low) & (column.values <= high))
            if MIN_COUNT <= len(rows) <= RARE * size and len(rows) < len(column.ascending):
                yield column.between(low, high), rows
        missing = np.flatnonzero(np.isnan(column.values))
    if MIN_COUNT <= len(missing) <= RARE * size:
        yield Missing(column.name), missing


def _rare_levels(column: Levels, size: int) -> Iterator[tuple[Condition, Rows]]:
    counts = column.counts
    usual = (counts**2).sum() / counts.sum()  # how many records share the value of a typical one
    is_rare = (counts >= MIN_COUNT) & (counts <= min(RARE * size, usual / 2))
    rows = np.flatnonzero(np.append(is_rare, False)[column.codes])
    groups = np.split(rows[np.argsort(column.codes[rows], kind="stable")], np.cumsum(counts[is_rare]))
    for code, group in zip(np.flatnonzero(is_rare), groups, strict=False):
        yield Values(column.name, (column.levels[code],)), group


def _granules(column: Quantity) -> Iterator[tuple[float, float]]:
    """Yield ranges of peculiar values: each far end, whole and from its widest gaps on, and islands between modes."""
    ascending = column.ascending
    ends = int(RARE * len(ascending)) + 1
    evenly = ascending[np.linspace(0, len(ascending) - 1, min(len(ascending), 2_000)).astype(int)]
    factors = factors_at(column, np.concatenate([evenly, ascending[:ends], ascending[-ends:]]))
    usual, tails = factors[: len(evenly)], factors[len(evenly) :].reshape(2, ends)
    far_low, far_high = (tails > usual.mean() + _FACTOR_DEVIATIONS * usual.std()).sum(axis=1)
    for inwards, far in ((ascending, far_low), (ascending[::-1], far_high)):
        gaps = np.abs(np.diff(inwards[: far + 1]))
        # A gap counts by the records beyond it, since a tail's last gaps are always wide.
        widest = np.argsort(-gaps * np.sqrt(np.arange(len(gaps))), kind="stable")[:2]
        for last in [*widest, far - 1] if far else []:
            yield min(inwards[0], inwards[last]), max(inwards[0], inwards[last])
    values, _, far = remoteness(column, RARE)
    edges = np.flatnonzero(np.diff(far > 0, prepend=False, append=False)).reshape(-1, 2)
    for start, stop in edges[:10]:
        yield values[start], values[stop - 1]
