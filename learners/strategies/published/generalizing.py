"""Turning one record into a rule, by finding what may change without changing the prediction."""

from collections.abc import Callable, Collection

import numpy as np

from learners.columns import Codes, Floats
from learners.strategies.published.space import Space, Span

COPIES = 100
WIDENINGS = 12  # steps in which an interval may grow over a whole column


class Generalizer:
    """Args:
    record: its codes.
    dropped: columns that are don't-care from the start.
    """

    def __init__(
        self,
        space: Space,
        predict: Callable[[Codes], Floats],
        record: Codes,
        dropped: Collection[int],
        threshold: float,
        rng: np.random.Generator,
    ) -> None:
        self._space, self._predict, self._record, self._threshold, self._rng = space, predict, record, threshold, rng
        self._prediction, self._drawn = predict(record[None]), space.draw(COPIES, rng)
        self._kept = [column for column in range(len(record)) if column not in dropped]
        self._copies = self._drawn.copy()
        self._copies[:, self._kept] = record[self._kept]

    def dont_care(self) -> list[Span]:
        """AGQ: redraw the column that changes the prediction least, for as long as the change stays small."""
        while len(self._kept) > 1:
            changes = self._changes([self._redrawn([column]) for column in self._kept])
            if changes.min() >= self._threshold:
                break
            tied = [column for column, change in zip(self._kept, changes, strict=True) if change == changes.min()]
            # Columns that the model never reads tie, and can go together.
            together = 1 < len(tied) < len(self._kept) and self._changes([self._redrawn(tied)])[0] <= changes.min()
            gone = tied if together else tied[:1]
            self._copies, self._kept = self._redrawn(gone), [column for column in self._kept if column not in gone]
        return [Span(column, frozenset([int(self._record[column])])) for column in self._kept]

    def widened(self) -> list[Span]:
        """AGQ+: also grow each value to a set or an interval, under the same test."""
        return [self._widen(span) for span in self.dont_care()]

    def one_condition(self) -> list[Span]:
        """Feature labeling: keep only the column that changes the prediction most, and for a number its quarter."""
        if not self._kept:
            return []
        column = self._kept[int(self._changes([self._redrawn([column]) for column in self._kept]).argmax())]
        code, shares = int(self._record[column]), self._space.shares[column]
        if self._space.pool.columns[column].positions is None or code == len(shares) - 1:
            return [Span(column, frozenset([code]))]
        quarters = ((shares.cumsum() - shares / 2)[:-1] * 4 / shares[:-1].sum()).astype(int)
        return [Span(column, frozenset(np.flatnonzero(quarters == quarters[code]).tolist()))]

    def _widen(self, span: Span) -> Span:
        while options := self._wider(span):
            variants = [self._copies.copy() for _ in options]
            for variant, option in zip(variants, options, strict=True):
                variant[:, span.column] = self._space.draw(COPIES, self._rng, [option])[:, span.column]
            changes = self._changes(variants)
            if changes.min() >= self._threshold:
                break
            span, self._copies = options[changes.argmin()], variants[changes.argmin()]
        return span

    def _wider(self, span: Span) -> list[Span]:
        column, shares = self._space.pool.columns[span.column], self._space.shares[span.column]
        missing = column.size - 1
        if missing in span.codes:
            return []
        if column.positions is None:
            extras = [{code} for code in np.flatnonzero(shares[: missing - 1]).tolist()]
        else:
            step, low, high = -(-missing // WIDENINGS), min(span.codes), max(span.codes)
            extras = [set(range(max(low - step, 0), low)), set(range(high + 1, min(high + 1 + step, missing)))]
        return [Span(span.column, span.codes | extra) for extra in extras if extra - span.codes]

    def _redrawn(self, columns: list[int]) -> Codes:
        copies = self._copies.copy()
        copies[:, columns] = self._drawn[:, columns]
        return copies

    def _changes(self, variants: list[Codes]) -> Floats:
        chances = self._predict(np.concatenate(variants))
        return np.square(chances - self._prediction).reshape(len(variants), -1).mean(axis=1)


GENERALIZERS: dict[str, Callable[[Generalizer], list[Span]]] = {
    "dont-care": Generalizer.dont_care,
    "widened": Generalizer.widened,
    "one-condition": Generalizer.one_condition,
}
