"""Which records a view of the table shows, and in what order. Pages, the API and exports all ask here.

Filters run on arrays in memory, so no text that a user typed ever becomes part of a query.
"""

import json
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from cachetools import LRUCache, cached

from learners.rules import Rule, check, describe, parse
from learners.rules.conditions import Mask
from oracle_ui.datasets.labels import find_label
from oracle_ui.datasets.models import Column, Dataset, Label
from oracle_ui.datasets.store import MEGABYTE, Pool, Rows
from oracle_ui.errors import InvalidInput
from oracle_ui.records import index
from oracle_ui.records.labels import CERTAIN, NO_LABEL, Labels
from oracle_ui.records.models import Source

BY_COLUMN = "column:"

# Records picked by apps that build on this one. `subset=group:3` calls SUBSETS["group"](dataset, "3"), which returns
# words for them and their rows, or raises InvalidInput.
SUBSETS: dict[str, Callable[[Dataset, str], tuple[str, Rows]]] = {}


@dataclass(frozen=True)
class View:
    """As serializers.ViewInput validates it."""

    label: str = ""
    undetermined: bool = False
    q: str = ""
    conditions: Rule | None = None
    subset: str = ""
    source: str = ""
    min_confidence: float | None = None
    max_confidence: float | None = None
    sort: str = "row"


@dataclass(frozen=True)
class Page:
    rows: list[int]
    has_previous: bool
    has_next: bool


class Selection:
    def __init__(self, dataset: Dataset, labels: Labels, view: View) -> None:
        self.dataset, self.labels, self.view = dataset, labels, view
        self.rule, self.corrections = Rule(), list[tuple[str, str]]()
        label = view.label
        if view.q or view.conditions:
            self.vocabulary = dataset.columns.vocabulary()
            if view.q:
                reading = parse(view.q, self.vocabulary, [label.name for label in labels.by_position.values()])
                self.rule, self.corrections, label = reading.rule, reading.corrections, label or reading.label or ""
            self.rule = Rule(self.rule.conditions + check(view.conditions or Rule(), self.vocabulary).conditions)
        self.label = find_label(labels.by_position.values(), label) if label else None
        name, _, which = view.subset.partition(":")
        if view.subset and name not in SUBSETS:
            raise InvalidInput(f"There is no subset “{view.subset}”.")
        self._subset_rows: Rows | None
        self.subset_words, self._subset_rows = SUBSETS[name](dataset, which) if view.subset else ("", None)

    @property
    def words(self) -> str:
        return describe(self.rule, self.vocabulary) if self.rule.conditions else ""

    @cached_property
    def pool(self) -> Pool:
        return Pool.of(self.dataset, end=min(len(self.labels.array), self.dataset.next_row))

    @property
    def is_unfiltered(self) -> bool:
        """Whether nothing but a label narrows the view."""
        return replace(self.view, label="", sort="row") == View()

    @cached_property
    def facets(self) -> dict[Label | None, int]:
        """Count the records of each label, and those without one, that pass the other filters."""
        if self.is_unfiltered:
            return dict([*self.labels.counts.items(), (None, self.dataset.rows - sum(self.labels.counts.values()))])
        counts = np.bincount(self._entries["label"][self._filtered], minlength=NO_LABEL + 1).tolist()
        return {**{label: counts[at] for at, label in self.labels.by_position.items()}, None: counts[NO_LABEL]}

    @property
    def count(self) -> int:
        return self.facets[self.label] if self.label or self.view.undetermined else sum(self.facets.values())

    @property
    def rows(self) -> Rows:
        """All selected rows, in order."""
        return self.pool.rows[self._order[self._selected[self._order]]]

    def page(self, size: int, after: int | None = None, before: int | None = None) -> Page:
        """Return the records next to a given one. Unlike page numbers, that holds still while labels change."""
        beyond, back = (after, False) if before is None else (before, True)
        rows = None
        if self.label and self.is_unfiltered and self.view.sort == "row" and self.labels.are_indexed:
            assert self.labels.snapshot
            rows = index.page_of_label(self.labels.snapshot, self.label, beyond, size + 1, back=back)
        if rows is None:
            rows = self._rows_beyond(beyond, size + 1, back)
        if back:
            return Page(rows[:size][::-1], has_previous=len(rows) > size, has_next=True)
        return Page(rows[:size], has_previous=beyond is not None, has_next=len(rows) > size)

    def _rows_beyond(self, beyond: int | None, size: int, back: bool) -> list[int]:
        order = self._order[::-1] if back else self._order
        if beyond is not None:
            if (position := self.pool.position(beyond)) is None:
                raise InvalidInput("The record that this page starts from is gone. Start again from the first page.")
            order = order[int(np.argmax(order == position)) + 1 :]
        return self.pool.rows[order[np.flatnonzero(self._selected[order])[:size]]].tolist()

    @cached_property
    def _entries(self) -> np.ndarray:
        """By position."""
        array, rows = self.labels.array, self.pool.rows
        return array if len(array) == len(rows) else array[rows]

    @cached_property
    def _filtered(self) -> Mask:
        view, entries, mask = self.view, self._entries, self.pool.matches(self.rule, self.dataset)
        if self._subset_rows is not None:
            mask &= np.isin(self.pool.rows, self._subset_rows)
        if view.source:
            mask &= entries["source"] == Source[view.source.upper()].value
        if view.min_confidence is not None or view.max_confidence is not None:
            low, high = view.min_confidence or 0, 1 if view.max_confidence is None else view.max_confidence
            confidence = entries["confidence"] / CERTAIN
            mask &= (entries["source"] != Source.NONE.value) & (confidence >= low) & (confidence <= high)
        return mask

    @cached_property
    def _selected(self) -> Mask:
        if not (self.label or self.view.undetermined):
            return self._filtered
        return self._filtered & (self._entries["label"] == (self.label.position if self.label else NO_LABEL))

    @cached_property
    def _order(self) -> np.ndarray:
        """Positions in the view's order. Ties go by row, and missing cells come last."""
        key, descending = self.view.sort.removeprefix("-"), self.view.sort.startswith("-")
        if key == "row":
            return np.arange(len(self.pool.rows))[:: -1 if descending else 1]
        if key == "confidence":
            confidence = self._entries["confidence"]
            return np.argsort(CERTAIN - confidence if descending else confidence, kind="stable")
        for column in self.dataset.columns.all():
            if key == BY_COLUMN + column.name:
                return _column_order(self.pool, column, descending)
        raise InvalidInput(f"Sort by row, confidence or {BY_COLUMN}NAME, with a leading - to descend; not by “{key}”.")


@cached(
    LRUCache(64 * MEGABYTE, getsizeof=lambda order: order.nbytes),
    key=lambda pool, column, descending: (pool.version, json.dumps(column.stored_format), descending),
    lock=threading.Lock(),
)
def _column_order(pool: Pool, column: Column, descending: bool) -> np.ndarray:
    cells = pool.frame([column])[column.name]
    return cells.sort_values(ascending=not descending, kind="stable").index.to_numpy(np.int32)
