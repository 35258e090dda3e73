"""Showing an expert the records that a rule or a question is about."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from learners.rules import Part, Range, Rule, Values, describe, parse, sentence_parts
from oracle_ui.datasets.charts import Chart, chart_of
from oracle_ui.datasets.models import Column, Dataset, Membership
from oracle_ui.datasets.store import Rows, cells_by_row
from oracle_ui.labeling.setup import Setup

EXAMPLES = 5

Cells = list[tuple[Column, str]]


@dataclass
class Group:
    """A rule's records. Each view of them is worked out when a template or a serializer first asks."""

    setup: Setup
    rule: Rule
    label: str | None = None  # the one that a rule in words ended in
    corrections: list[tuple[str, str]] = field(default_factory=list)
    known_matches: int | None = None  # a prepared question brings its count, so showing it loads no column
    share: str | None = None  # the one that a rule in words named

    @classmethod
    def of(cls, member: Membership, rule: Rule) -> Self:
        setup = Setup(member.dataset)
        return cls(setup, setup.usable(rule))

    @classmethod
    def from_words(cls, member: Membership, text: str) -> Self:
        setup = Setup(member.dataset)
        reading = parse(text, setup.vocabulary, [label.name for label in setup.current_labels])
        return cls(setup, setup.usable(reading.rule), reading.label, list(reading.corrections), share=reading.share)

    @cached_property
    def parts(self) -> list[Part]:
        return sentence_parts(self.rule, self.setup.vocabulary)

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts)

    @cached_property
    def rows(self) -> Rows:
        pool = self.setup.pool
        return pool.rows[pool.matches(self.rule, self.setup.dataset)]

    @property
    def matches(self) -> int:
        return len(self.rows) if self.known_matches is None else self.known_matches

    @property
    def pool_share(self) -> float:
        return min(self.matches / self.setup.dataset.rows, 1)

    @cached_property
    def columns(self) -> dict[str, Column]:
        return {column.name: column for column in self.setup.used_columns if column.name in self.rule.columns}

    @property
    def named_columns(self) -> list[Column]:
        """A template can't loop over `columns`, since one of them may be called "values"."""
        return list(self.columns.values())

    @cached_property
    def charts(self) -> list[Chart]:
        conditions = [part.condition for part in self.parts if part.condition]
        return [chart_of(self.columns[condition.column], condition) for condition in conditions]

    @property
    def dont_care(self) -> list[Column]:
        return [column for column in self.setup.used_columns if column.name not in self.rule.columns]

    @cached_property
    def examples(self) -> list[Cells]:
        """A fair draw, since the first records of a file are often unlike the rest. The rule's columns come first."""
        rows = np.random.default_rng(0).choice(self.rows, min(EXAMPLES, len(self.rows)), replace=False)
        columns = sorted(self.setup.shown_columns, key=lambda one: one.name not in self.columns)
        records = cells_by_row(self.setup.dataset, rows.tolist())
        return [spoken_cells(columns, cells) for cells in records.values()]


def spoken_cells(columns: list[Column], cells: list[str]) -> Cells:
    return [(column, column.spoken(cells[column.position])) for column in columns]


def record_cells(member: Membership, row: int) -> Cells:
    """Return what an expert is shown of one record."""
    dataset = member.dataset
    return spoken_cells(list(dataset.columns.shown_to_experts()), cells_by_row(dataset, [row])[row])


def example_rule(dataset: Dataset) -> str:
    """Return a rule in words over this dataset's own columns, to show how one is written."""
    columns, conditions = dataset.columns.used()[:20], dict[type, Range | Values]()
    for column in columns:
        if column.kind == "number" and (edges := column.profile.get("edges")):
            conditions.setdefault(Range, Range(column.name, gt=float(f"{edges[len(edges) // 2]:.2g}")))
        elif column.term.is_listed and (values := column.term.values):
            conditions.setdefault(Values, Values(column.name, values[-1:]))
    words = describe(Rule(tuple(conditions.values())), {column.name: column.term for column in columns})
    return words.removeprefix("Records ").removeprefix("with ").removeprefix("where ")
