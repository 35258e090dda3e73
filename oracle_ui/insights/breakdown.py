"""Splitting the records by a column: by its commonest values, or into ranges."""

import sys
from itertools import pairwise

import numpy as np
import pandas as pd

from learners.tables import Kind
from oracle_ui.datasets.models import Column, Dataset
from oracle_ui.datasets.store import sample_positions
from oracle_ui.errors import InvalidInput

MOST_VALUES = 12
RANGES = 5
SPLITTABLE = (Kind.NUMBER, Kind.DATE, Kind.CATEGORY, Kind.ORDERED)


def split(column: Column, cells: pd.Series) -> tuple[list[str], np.ndarray]:
    """Return the names of the groups, and each cell's group."""
    names, groups = _by_range(column, cells) if column.kind in (Kind.NUMBER, Kind.DATE) else _by_value(column, cells)
    return [*names, "missing"], np.where(cells.isna(), len(names), groups)


def _by_value(column: Column, cells: pd.Series) -> tuple[list[str], np.ndarray]:
    cells, term = cells.astype("category"), column.term
    values, codes = cells.cat.categories, cells.cat.codes.to_numpy()
    counts = np.bincount(codes + 1, minlength=len(values) + 1)[1:]
    kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_VALUES])
    group_of = np.full(len(values) + 1, len(kept))
    group_of[kept] = np.arange(len(kept))
    return [*(term.name_of(value) for value in values[kept]), "all other values"], group_of[codes]


def _by_range(column: Column, cells: pd.Series) -> tuple[list[str], np.ndarray]:
    values = cells.to_numpy("datetime64[D]" if column.kind == Kind.DATE else float)
    seen = np.sort((drawn := values[sample_positions(len(values))])[~pd.isna(drawn)])
    if not len(seen):
        return [], np.zeros(len(cells), int)
    cuts = seen[len(seen) * np.arange(1, RANGES) // RANGES] if len(np.unique(seen)) > RANGES else seen
    if column.kind == Kind.NUMBER and (spread := min(float(cuts[-1]) - float(cuts[0]), sys.float_info.max)):
        digits = 1 - int(np.floor(np.log10(spread)))
        cuts = np.array([round(cut, digits) for cut in cuts.tolist()])  # NumPy's rounding overflows for tiny numbers
    cuts = np.unique([*cuts, seen[seen > seen[0]][0]] if cuts[-1] == seen[0] < seen[-1] else cuts)
    words = [str(cut) if column.kind == Kind.DATE else f"{cut:,.10g}" for cut in cuts]
    under, up = ("before", "or later") if column.kind == Kind.DATE else ("under", "or more")
    between = [f"{low} to {under} {high}" for low, high in pairwise(words)]
    return [f"{under} {words[0]}", *between, f"{words[-1]} {up}"], np.searchsorted(cuts, values, side="right")


def column_to_split_by(dataset: Dataset, name: str) -> Column:
    if column := dataset.columns.filter(name=name).first():
        return column
    raise InvalidInput(f"There is no column “{name}”.")
