"""Where a condition sits in its column, as bars for templates/datasets/_chart.html to draw."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from learners.rules import Condition, Missing, Range, Values
from learners.tables import Kind
from oracle_ui.datasets.models import Column

MOST_VALUES = 7


@dataclass(frozen=True)
class Bar:
    size: float  # percent of the largest
    selected: bool
    start: float = 0  # in a histogram, percent of the axis
    width: float = 0
    name: str = ""
    count: int = 0


@dataclass(frozen=True)
class Chart:
    column: Column
    bars: list[Bar]
    ends: tuple[str, ...] = ()  # the axis of a histogram; a list of values has none
    band: tuple[float, float] | None = None  # start and width of the range on that axis
    left_out: int = 0


def chart_of(column: Column, condition: Condition | None = None) -> Chart:
    if isinstance(condition, Missing) or not column.profile.keys() & {"values", "edges"}:
        return Chart(column, [])
    if "values" in column.profile:
        return _value_chart(column, condition if isinstance(condition, Values) else None)
    return _histogram(column, condition if isinstance(condition, Range) else None)


def _value_chart(column: Column, condition: Values | None) -> Chart:
    term, counts = column.term, column.profile["values"]
    named = set(condition.values) if condition else set()
    by_interest = sorted(term.values, key=lambda value: (value not in named, -counts.get(value, 0)))
    shown = set(by_interest[: max(MOST_VALUES, min(len(named), 2 * MOST_VALUES))])
    largest = max([1, *counts.values()])
    bars = [
        Bar(
            size=100 * counts.get(value, 0) / largest,
            selected=condition is not None and (value in named) != condition.negated,
            name=term.name_of(value),
            count=counts.get(value, 0),
        )
        for value in term.values
        if value in shown
    ]
    return Chart(column, bars, left_out=len(term.values) - len(bars))


def _histogram(column: Column, condition: Range | None) -> Chart:
    profile = column.profile
    first, last, counts = profile["edges"][0], profile["edges"][-1], profile["counts"]
    low, high = -np.inf, np.inf
    for key, bound in condition.bounds.items() if condition else ():
        at = pd.Timestamp(bound).timestamp() / 86_400 if column.kind == Kind.DATE else float(bound)
        at += (0.5 if key in ("gt", "lte") else -0.5) * profile["whole"]  # a whole number fills its slot
        low, high = (at, high) if key.startswith("g") else (low, at)
    start, end = (100 * float(np.clip((at - first) / (last - first or 1), 0, 1)) for at in (low, high))
    width = 100 / len(counts)
    bars = [
        Bar(max(100 * count / max(counts), 3 * bool(count)), selected=False, start=at * width, width=width * 0.88)
        for at, count in enumerate(counts)
    ]
    ends = tuple(_spoken(column, profile[end]) for end in ("low", "high"))
    return Chart(column, bars, ends, (min(start, 99), max(end - start, 1)) if condition else None)


def _spoken(column: Column, number: float) -> str:
    if column.kind == Kind.DATE:
        return str(np.datetime64(int(number), "D"))
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.3g}"
