"""Why a record or a value is peculiar, in words and as a small chart."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from learners.rules import Term, Vocabulary
from mining.peculiarity.columns import Column, Levels, Quantity, roundest
from mining.peculiarity.records import Space

MOST_REASONS = 3
_BARS = 20


@dataclass(frozen=True)
class Chart:
    """Counts of records along a column, the bars that hold what is peculiar, and the words at the two ends."""

    bars: list[int]
    marked: list[int]
    low: str
    high: str


@dataclass(frozen=True)
class Reason:
    column: str
    text: str
    chart: Chart


def reasons(space: Space, row: int, vocabulary: Vocabulary) -> list[Reason]:
    """Name the columns that set a record furthest from the records most like it, leaving out ordinary cells."""
    similar = space.nearest(row)
    differences = space.differences(row, similar)
    found = []
    for at in np.argsort(-differences, kind="stable")[:MOST_REASONS]:
        if differences[at] <= differences.max() / 5:
            break
        column = space.columns[at]
        term = vocabulary[column.name]
        if isinstance(column, Levels):
            value, text = float(column.codes[row]), _about_level(column, row, similar, term)
        else:
            value, text = float(column.values[row]), _about_quantity(column, row, similar, term)
        if text:
            found.append(Reason(column.name, text, chart(column, [value], term)))
    return found or [_only_together(space, row, int(differences.argmax()), vocabulary)] * bool(differences.any())


def value_words(column: Column, value: float, term: Term) -> str:
    if np.isnan(value) or (isinstance(column, Levels) and value < 0):
        return "missing"
    return term.name_of(column.levels[int(value)]) if isinstance(column, Levels) else column.words(value, term)


def usual_words(column: Column, term: Term) -> str:
    """Say where most of a column lies."""
    if isinstance(column, Levels):
        commonest = int(column.counts.argmax())
        share = percent(column.counts[commonest] / column.counts.sum())
        return f"The commonest value is {value_words(column, commonest, term)}, in {share} of records."
    low, high = (column.words(column.quantile(share), term) for share in (0.05, 0.95))
    return f"At least 90% are {low}." if low == high else f"90% are from {low} to {high}."


def chart(column: Column, values: list[float], term: Term) -> Chart:
    if isinstance(column, Levels):
        counts = np.append(column.counts, np.count_nonzero(column.codes < 0))  # so that the code -1 finds its count
        codes = [*range(len(column.levels)), -1]
        codes = codes if column.ordered else sorted(codes, key=lambda code: -counts[code])
        wanted = list(dict.fromkeys(map(int, values)))[: _BARS // 2]
        shown = {*wanted, *[code for code in codes if counts[code] and code not in wanted][: _BARS - len(wanted)]}
        codes = [code for code in codes if code in shown]
        ends = (value_words(column, code, term) for code in (codes[0], codes[-1]))
        return Chart(counts[codes].tolist(), [codes.index(code) for code in wanted], *ends)
    low, high = column.ascending[[0, -1]]
    edges = np.linspace(low, high, _BARS + 1)[1:-1]
    bars = np.diff(np.searchsorted(column.ascending, edges), prepend=0, append=len(column.ascending))
    marked = np.unique(np.searchsorted(edges, [value for value in values if not np.isnan(value)], side="right"))
    return Chart(bars.tolist(), marked.tolist(), column.words(low, term), column.words(high, term))


def percent(share: float) -> str:
    """Write a share so that it reads as 0% or 100% only if it is."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1:
        return "over 99.9%"
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.01 else f"{share:.0%}"


def _only_together(space: Space, row: int, at: int, vocabulary: Vocabulary) -> Reason:
    column = space.columns[at]
    term, value = vocabulary[column.name], float((column.codes if isinstance(column, Levels) else column.values)[row])
    text = f"{term.title} is {value_words(column, value, term)}, which is unusual only together with its other cells"
    return Reason(column.name, text, chart(column, [value], term))


def _about_level(column: Levels, row: int, similar: NDArray[np.intp], term: Term) -> str:
    code = column.codes[row]
    count = np.count_nonzero(column.codes == code)
    subject = f"{term.title} is {value_words(column, code, term)}"
    usual = int(np.bincount(column.codes[similar].astype(np.intp) + 1).argmax()) - 1
    if count == 1:
        return f"{subject}, as in no other record"
    if count <= 0.1 * len(column.codes):
        return f"{subject}, as in {percent(count / len(column.codes))} of records"
    return (
        "" if usual == code else f"{subject}, where similar records most often have {value_words(column, usual, term)}"
    )


def _about_quantity(column: Quantity, row: int, similar: NDArray[np.intp], term: Term) -> str:
    value = column.values[row]
    subject = f"{term.title} {value_words(column, value, term)}"
    if np.isnan(value):
        return f"{subject}, as in {percent(1 - len(column.ascending) / len(column.values))} of records"
    for share in (0.99, 0.95, 0.9):
        for side, words in ((1, ("under", "before")), (-1, ("over", "after"))):
            if (limit := _limit(column, value, share, side)) is not None:
                return f"{subject}, where {share:.0%} are {words[column.is_date]} {column.words(limit, term)}"
    around = np.sort(column.values[similar])
    around = around[~np.isnan(around)]
    if not len(around):
        return f"{subject}, where similar records have none"
    quartiles = [around[round(share * (len(around) - 1))] for share in (0.25, 0.75)]
    if quartiles[0] <= value <= quartiles[1]:
        return ""
    low, high = (column.words(quartile, term) for quartile in quartiles)
    return f"{subject}, where similar records typically have {low if low == high else f'{low} to {high}'}"


def _limit(column: Quantity, value: float, share: float, side: int) -> float | None:
    """Return a round number that `share` of the values stay short of, if `value` doesn't, going up (1) or down (-1)."""
    ordered = column.ascending[::side]
    edge = ordered[int(np.ceil(share * len(ordered))) - 1]
    if side * (value - edge) <= 0:
        return None
    if column.is_date:
        return float(edge + side)
    beyond = column.ascending[
        np.searchsorted(column.ascending, edge, side="right" if side > 0 else "left") - (side < 0)
    ]
    reach = min(abs(value - edge), max(abs(edge - column.quantile(0.5)) / 20, min(abs(beyond - edge), abs(edge) or 1)))
    return roundest(edge + side * reach / 1000, edge + side * reach) or float(edge + side * reach) * (edge == 0)
