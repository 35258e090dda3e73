"""The conditions from which common rules are built."""

from itertools import pairwise

import numpy as np

from learners.rules import Condition, Missing, Range, Values
from mining.peculiarity.columns import Column, Levels, Quantity, roundest

_MOST_ITEMS = 4_000


def items_of(columns: list[Column], cuts: int) -> list[Condition]:
    """Return each column's common values, both sides of up to `cuts` round cuts, and its missing cells."""
    room = max(2, _MOST_ITEMS // max(1, len(columns)))
    items: list[Condition] = []
    for column in columns:
        if isinstance(column, Levels):
            items += _level_items(column)[: min(room, 60)]
        else:
            for cut in cuts_of(column, min(cuts, room // 8) if room >= 40 else 3 if room >= 10 else 1):
                items += [Range(column.name, lt=column.bound(cut)), Range(column.name, gte=column.bound(cut))]
        if (column.codes < 0).any() if isinstance(column, Levels) else np.isnan(column.values).any():
            items.append(Missing(column.name))
    return items


def cuts_of(column: Quantity, count: int) -> list[float]:
    """Return up to `count` round numbers that split a column evenly. A cut belongs to the side above it."""
    ascending, leeway = column.ascending, min(0.04, 0.5 / count)
    cuts = set()
    for share in (np.arange(count) + 0.5) / count:
        low, high = column.quantile(max(0, share - leeway)), column.quantile(min(1, share + leeway))
        if low == high:  # many records share this value, so cut just past it
            high = ascending.take(np.searchsorted(ascending, low, side="right"), mode="clip")
        cuts.add(roundest(high, low + (high - low) / 1000))
    return sorted(cut for cut in cuts if cut > ascending[0])


def thirds_of(column: Quantity) -> list[Condition]:
    """Return ranges that don't overlap and hold about a third of the records each."""
    cuts = sorted({column.quantile(1 / 3), column.quantile(2 / 3)} - {column.quantile(0)})
    cuts = cuts or cuts_of(column, 1) or [column.quantile(1)]
    bounds = [None, *map(column.bound, cuts), None]
    return [Range(column.name, gte=low, lt=high) for low, high in pairwise(bounds)]


def opposite(item: Condition) -> Condition | None:
    """Return the condition that holds for every other cell that has a value."""
    match item:
        case Values(column, values, negated):
            return Values(column, values, not negated)
        case Range(column, gte=cut, lt=above):
            return Range(column, gte=above, lt=cut)
    return None


def _level_items(column: Levels) -> list[Condition]:
    held = np.flatnonzero(column.counts)
    groups = [[code] for code in sorted(held, key=lambda code: -column.counts[code])]
    if column.ordered and len(held) <= 12:
        groups += [list(part) for at in range(1, len(held)) for part in (held[:at], held[at:]) if len(part) > 1]
    return [Values(column.name, tuple(column.levels[code] for code in group)) for group in groups]
