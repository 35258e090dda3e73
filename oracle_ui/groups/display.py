"""Shaping records and groups for templates."""

from dataclasses import dataclass
from statistics import median
from typing import Any

import numpy as np
import pyarrow as pa
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from learners.tables import Kind, typed_frame
from oracle_ui.datasets.models import Column, Dataset, Label
from oracle_ui.datasets.store import cells_by_row
from oracle_ui.groups.grouping import Cluster, Groups
from oracle_ui.labeling.setup import Setup
from oracle_ui.records.labels import NO_LABEL, current_labels

LEAST_BAR = 0.02  # of a column's range, so that the smallest gap still shows where it lies
CROWDED = 400  # dots
MARGIN = 4  # percent of the map


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    records: list[tuple[int, list[str]]]


@dataclass(frozen=True)
class Line:
    """One column of two records side by side."""

    column: Column
    first: str
    second: str
    differs: bool
    stands_out: bool  # numbers nearly always differ, so they must be a standard deviation apart
    spots: list[float]  # where the lower and the higher number lie in the column's range, from 0 to 1


@dataclass(frozen=True)
class Cloud:
    """A group on the map, in percent of its width and height."""

    cluster: Cluster
    dots: SafeString  # a template loop over them would be most of the page's time
    middle: tuple[str, str]


def table_of(columns: list[Column], rows: list[int], cells: dict[int, list[str]]) -> Table:
    records = [
        (row, [column.spoken(cells[row][column.position]) for column in columns]) for row in rows if row in cells
    ]
    return Table(columns, records)


def typical_tables(groups: Groups, wanted: int) -> dict[int, Table]:
    """Return each group's typical records in its rule's columns, and then others up to the `wanted` number."""
    cells = cells_by_row(groups.member.dataset, [row for one in groups.clusters for row in one.typical])
    tables = {}
    for cluster in groups.clusters:
        named = {part.condition.column: at for at, part in enumerate(cluster.parts) if part.condition}
        columns = sorted(groups.setup.used_columns, key=lambda column: named.get(column.name, len(cluster.parts)))
        tables[cluster.number] = table_of(columns[: max(wanted, len(named))], cluster.typical, cells)
    return tables


def clouds(groups: Groups) -> list[Cloud]:
    drawn, radius = [], 3 if len(groups.points) > CROWDED else 4
    for cluster in groups.clusters:
        spots = [(x, y) for _, number, x, y in groups.points if number == cluster.number]
        middle = _on_the_map(median(x for x, _ in spots), median(y for _, y in spots))
        dots = format_html_join("", '<circle cx="{}" cy="{}" r="{}"/>', ((*_on_the_map(*at), radius) for at in spots))
        drawn.append(Cloud(cluster, dots, middle))
    return drawn


def label_shares(groups: Groups) -> dict[int, list[tuple[Label, float]]]:
    """Return the labels that each group's records have now, commonest first."""
    if not (groups.clusters and groups.setup.can_learn):
        return {}
    labels, by_row = current_labels(groups.member.dataset), np.frombuffer(groups.stored.by_row, np.uint8)
    size, width = min(len(by_row), len(labels.array)), NO_LABEL + 1
    counts = np.bincount(by_row[:size].astype(np.intp) * width + labels.array["label"][:size], minlength=width**2)
    shares = {}
    for cluster in groups.clusters:
        found = [(label, int(counts[cluster.number * width + at])) for at, label in labels.by_position.items()]
        found.sort(key=lambda one: -one[1])
        shares[cluster.number] = [(label, count / cluster.size) for label, count in found[:3] if count]
    return shares


def side_by_side(dataset: Dataset, rows: list[int]) -> list[Line]:
    """Compare two records by their values, so that 7.0 and 7, or Yes and yes, don't count as a difference."""
    columns, cells = Setup(dataset).shown_columns, cells_by_row(dataset, rows)
    typed = {column.name: [cells[row][column.position] for row in rows] for column in columns}
    values, lines = typed_frame(pa.table(typed), [column.format for column in columns]), []
    for column in columns:
        pair, edges = values[column.name], column.profile.get("edges")
        differs = stands_out = pair.nunique(dropna=False) > 1
        spots = []
        if differs and column.kind == Kind.NUMBER and edges and edges[-1] > edges[0] and pair.notna().all():
            lower, higher = sorted(map(float, pair))
            stands_out = higher - lower >= _deviation(column.profile)
            offsets = np.clip([lower, higher], edges[0], edges[-1]) - edges[0]
            start, end = (offsets / (edges[-1] - edges[0]) * (1 - LEAST_BAR)).tolist()
            spots = [start, end + LEAST_BAR]
        first, second = map(column.spoken, typed[column.name])
        lines.append(Line(column, first, second, differs, stands_out, spots))
    return lines


def _deviation(profile: dict[str, Any]) -> float:
    edges, counts = profile["edges"], profile["counts"]
    return (edges[1] - edges[0]) * float(np.cov(np.arange(len(counts)), fweights=counts, ddof=0)) ** 0.5


def _on_the_map(x: float, y: float) -> tuple[str, str]:
    span = 100 - 2 * MARGIN
    return f"{MARGIN + span * x:.1f}%", f"{MARGIN + span * (1 - y):.1f}%"
