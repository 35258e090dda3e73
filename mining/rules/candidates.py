"""A beam search over bit sets for rules that may be worth reporting."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from learners.rules import Condition, Range
from mining.itemsets import count, pack
from mining.rules.findings import FEWEST_RECORDS, MOST_CONDITIONS
from mining.rules.significance import information, needed, needed_for

WIDEST_CONCLUSION = 0.75  # of the values in a column of numbers
_WORDS_A_LEVEL = 300_000_000
_WORDS_AT_ONCE = 1 << 18
_MOST_CANDIDATES = 3_000
_BEST_EXTENSIONS = 12

Numbers = NDArray[np.intp]


@dataclass(frozen=True)
class Extensions:
    """Counts for some rules as they are (rules × 1), and with each item as one more condition (rules × items)."""

    covered: Numbers
    hits: Numbers
    narrowed: Numbers
    narrowed_hits: Numbers

    def gain(self) -> NDArray[np.float64]:
        return information(self.covered, self.narrowed, self.hits, self.narrowed_hits)


class Candidates:
    """A rule here is a row of item numbers: its conclusion, then its conditions."""

    def __init__(
        self, sample: pd.DataFrame, items: list[Condition], label: str | None, least: float, confidence: float
    ) -> None:
        self.items, self.size, self.least, self.confidence = items, len(sample), least, confidence
        self.covers = np.array([pack(item.test(sample[item.column])) for item in items])
        self.everything = pack(np.ones(len(sample), bool))
        self.counts = count(self.covers)
        self.columns = np.array([sample.columns.get_loc(item.column) for item in items])
        # A lower and an upper bound (1 and -1) may share a column; nothing else may.
        self._sides = np.array([(item.lt is None) * 2 - 1 if isinstance(item, Range) else 0 for item in items])
        if label is None:
            # To conclude what nearly every record shows, or a wide range, tells nothing.
            filled = sample.count().to_numpy()[self.columns]
            wanted = self.counts <= np.where(self._sides, WIDEST_CONCLUSION * filled, 0.9 * self.size)
        else:
            wanted = np.array([item.column == label for item in items])
        self.conclusions = np.flatnonzero(wanted & (self.counts >= least))
        self.for_exception = needed(100 * len(items))

    def needed(self, conditions: int) -> float:
        return needed_for(conditions, len(self.items), len(self.conclusions))

    def ranked(self, progress: Callable[[float], None]) -> list[Numbers]:
        """Return confident rules whose last condition is significant, the most telling first."""
        width = max(200, _WORDS_A_LEVEL // (len(self.items) * max(64, self.covers.shape[1])))
        frontier, found = self.conclusions[:, None], list[tuple[float, Numbers]]()
        for length in range(1, MOST_CONDITIONS + 1):
            rules, gains, covered, hits = self._grown(frontier)
            telling = information(self.size, covered, self.counts[rules[:, 0]], hits)
            significant = gains >= self.needed(length)
            good = np.flatnonzero(significant & (hits >= self.confidence * covered))
            good = good[self._varied(rules[good], telling[good])]
            # A rule and its exception tell more than the narrower rule that just steers around the exception.
            bonus = np.minimum(self._best_exception(rules[good]), 4 * telling[good])
            found += zip(telling[good] + bonus, rules[good], strict=True)
            # Any single condition may be extended, since two can matter together where neither does alone.
            open_ = np.flatnonzero((significant | (length == 1)) & (hits < covered))
            frontier = rules[open_[np.argsort(-telling[open_], kind="stable")[:width]]]
            progress(length / MOST_CONDITIONS)
        return [rule for _, rule in sorted(found, key=lambda entry: -round(entry[0], 6))]

    def extensions(self, covers: NDArray[np.uint64], conclusions: NDArray[np.uint64]) -> Extensions:
        hits = covers & conclusions
        narrowed, narrowed_hits = (count(bits[:, None] & self.covers) for bits in (covers, hits))
        return Extensions(count(covers)[:, None], count(hits)[:, None], narrowed, narrowed_hits)

    def overturning(self, found: Extensions) -> NDArray[np.float64]:
        """Return how far each item overturns each rule, or 0 where it makes no exception."""
        misses, gain = found.narrowed - found.narrowed_hits, -found.gain()
        overturns = (misses >= np.maximum(FEWEST_RECORDS, self.confidence * found.narrowed)) & (misses > 0)
        return gain * (overturns & (gain >= self.for_exception))

    def _grown(self, frontier: Numbers) -> tuple[Numbers, NDArray[np.float64], Numbers, Numbers]:
        """Return rules with one more condition, what that condition gains, and their counts."""
        keep = max(_BEST_EXTENSIONS, 200_000 // max(1, len(frontier))) if frontier.shape[1] == 1 else _BEST_EXTENSIONS
        parts = [(np.zeros((0, frontier.shape[1] + 1), np.intp), np.zeros(0), np.zeros(0, int), np.zeros(0, int))]
        for rules, found in self._batches(frontier):
            allowed = ~self._clashes(rules, ranges=True) & (found.narrowed_hits >= self.least)
            gains = np.where(allowed, found.gain(), -np.inf)
            items = np.argsort(-gains, axis=1, kind="stable")[:, :keep]
            parents = np.broadcast_to(np.arange(len(rules))[:, None], items.shape)
            at = parents[allowed[parents, items]], items[allowed[parents, items]]
            parts.append(
                (np.column_stack([rules[at[0]], at[1]]), gains[at], found.narrowed[at], found.narrowed_hits[at])
            )
        rules, gains, covered, hits = map(np.concatenate, zip(*parts, strict=True))
        rules[:, 1:].sort(axis=1)
        # A rule reached from several parents is judged by its weakest condition.
        order = np.lexsort([gains, *rules.T])
        order = order[np.diff(rules[order], axis=0, prepend=-1).any(axis=1)]
        return rules[order], gains[order], covered[order], hits[order]

    def _varied(self, rules: Numbers, telling: NDArray[np.float64]) -> Numbers:
        """Pick the best rules, a few for each conclusion and set of columns, so that variants crowd out none."""
        order = np.argsort(-telling, kind="stable")
        families = pd.DataFrame(np.column_stack([rules[order, 0], self.columns[rules[order, 1:]]]))
        order = order[families.groupby(list(families.columns)).cumcount().to_numpy() < 3]
        rank = pd.Series(order).groupby(rules[order, 0]).cumcount().to_numpy()
        return order[np.argsort(rank, kind="stable")[: _MOST_CANDIDATES // MOST_CONDITIONS]]

    def _best_exception(self, rules: Numbers) -> NDArray[np.float64]:
        """Return the strength of each rule's best exception, of those whose condition isn't a rule by itself."""
        best = [np.zeros(0)]
        for part, found in self._batches(rules):
            elsewhere = (self.counts[part[:, :1]] - found.hits) / np.maximum(1, self.size - found.covered)
            expected = (self.counts - found.narrowed) * elsewhere
            by_itself = count(self.covers[part[:, :1]] & self.covers) - found.narrowed_hits + 1 < expected / 2
            best.append((self.overturning(found) * ~(by_itself | self._clashes(part))).max(axis=1))
        return np.concatenate(best)

    def _batches(self, rules: Numbers) -> Iterator[tuple[Numbers, Extensions]]:
        step = max(1, _WORDS_AT_ONCE // self.covers.size)
        for start in range(0, len(rules), step):
            part = rules[start : start + step]
            covers = np.bitwise_and.reduce(self.covers[part[:, 1:]], axis=1) & self.everything
            yield part, self.extensions(covers, self.covers[part[:, 0]])

    def _clashes(self, rules: Numbers, *, ranges: bool = False) -> NDArray[np.bool_]:
        same = self.columns[rules][:, :, None] == self.columns
        if ranges:
            same[:, 1:] &= self._sides[rules[:, 1:, None]] * self._sides >= 0
        return same.any(axis=1)
