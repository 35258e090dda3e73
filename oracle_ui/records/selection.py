"""Which records a view of the table shows, and in what order. Pages, the API and exports all ask here.

Filters run on arrays in memory, so no text that a user typed ever becomes part of a query.
"""

import json
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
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
# words for them and their rows, or raises InvalidInput. Rows that don't ascend are a ranking, best first.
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
    sort: str = ""


@dataclass(frozen=True)
class Page:
    rows: list[int]
    has_previous: bool
    has_next: bool
    # Where the first and the last row stand, if the order is one that answers or marks change.
    first_at: int | None = None
    last_at: int | None = None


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

    @property
    def filters(self) -> list[str]:
        """Name all that narrows the view, apart from the rule, whose `words` may quote cells."""
        view = self.view
        named = []
        if self.label:
            named.append(f"Label: {self.label}")
        elif view.undetermined:
            named.append("Undetermined only")
        if self.subset_words:
            named.append(self.subset_words)
        if view.source:
            named.append(f"Source: {view.source}")
        if view.min_confidence is not None:
            named.append(f"Confidence at least {100 * view.min_confidence:g}%")
        if view.max_confidence is not None:
            named.append(f"Confidence at most {100 * view.max_confidence:g}%")
        return named

    @cached_property
    def has_ranking(self) -> bool:
        return self._subset_rows is not None and bool((np.diff(self._subset_rows) < 0).any())

    @property
    def is_ranked(self) -> bool:
        return self.has_ranking and not self.view.sort

    @property
    def sort(self) -> str:
        """Empty where the records stand as their subset ranks them."""
        return "" if self.is_ranked else self.view.sort or "row"

    @property
    def order_words(self) -> str:
        if self.sort in ("", "row"):
            return "Best first" if self.is_ranked else ""
        key = self.sort.removeprefix("-").removeprefix(BY_COLUMN)
        return f"Sorted by {key}, {'descending' if self.sort.startswith('-') else 'ascending'}"

    @cached_property
    def pool(self) -> Pool:
        return Pool.of(self.dataset, end=min(len(self.labels.array), self.dataset.next_row))

    @property
    def is_unfiltered(self) -> bool:
        """Whether nothing but a label narrows the view."""
        return replace(self.view, label="", sort="") == View()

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

    def page(self, size: int, after: int | None = None, before: int | None = None, at: int | None = None) -> Page:
        """Return the records next to a given one. Unlike page numbers, that holds still while labels change.

        An answer moves its record in the order of confidence, so `at` says where it stood when it was shown.
        """
        back = before is not None
        beyond = before if back else after
        rows = None
        if self.label and self.is_unfiltered and self.sort == "row" and self.labels.are_indexed:
            assert self.labels.snapshot
            rows = index.page_of_label(self.labels.snapshot, self.label, beyond, size + 1, back=back)
        if rows is None:
            order = self._order[::-1] if back else self._order
            if beyond is not None:
                order = self._order_beyond(order, beyond, at, back)
            rows = self.pool.rows[order[np.flatnonzero(self._selected[order])[: size + 1]]].tolist()
        has_more = len(rows) > size
        if back:
            page = Page(rows[:size][::-1], has_previous=has_more, has_next=True)
        else:
            page = Page(rows[:size], has_previous=beyond is not None, has_next=has_more)
        if self._places is None or not rows:
            return page
        places = self._places[np.searchsorted(self.pool.rows, page.rows)].tolist()
        return replace(page, first_at=places[0], last_at=places[-1])

    def _order_beyond(self, order: np.ndarray, row: int, at: int | None, back: bool) -> np.ndarray:
        """Return the part of `order` that follows a row. Only a sort by a column needs the record to be still there."""
        is_beyond = np.less if back else np.greater
        rows = self.pool.rows
        if self._places is not None and at is not None:
            follows = is_beyond(self._places, at) | ((self._places == at) & is_beyond(rows, row))
        elif self.sort == "row":
            follows = is_beyond(rows, row)
        elif self.sort == "-row":
            follows = is_beyond(row, rows)
        elif (position := self.pool.position(row)) is not None:
            return order[int(np.argmax(order == position)) + 1 :]
        else:
            raise InvalidInput("The record that this page starts from is gone. Start again from the first page.")
        return order[follows[order]]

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
    def _places(self) -> np.ndarray | None:
        """By position, the number that a ranking or a sort by confidence ascends in. Other orders have none."""
        if self.is_ranked:
            assert self._subset_rows is not None
            ranks = pd.Index(self._subset_rows).get_indexer(self.pool.rows)
            return np.where(ranks < 0, len(self._subset_rows), ranks)
        if self.sort == "confidence":
            return self._entries["confidence"]
        if self.sort == "-confidence":
            return CERTAIN - self._entries["confidence"]
        return None

    @cached_property
    def _order(self) -> np.ndarray:
        """Positions in the view's order. Ties go by row, and missing cells come last."""
        if self._places is not None:
            return np.argsort(self._places, kind="stable")
        key = self.sort.removeprefix("-")
        descending = self.sort.startswith("-")
        if key == "row":
            return np.arange(len(self.pool.rows))[:: -1 if descending else 1]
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
