"""A column's distribution in a few numbers, stored so that a page can draw it without loading the column."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from learners.tables import Kind

BARS = 24


def profile_of(cells: pd.Series, kind: Kind) -> dict[str, Any]:
    """Count missing cells, and the others by value (`values`) or by bar (`edges`, `counts`; a date is a day number)."""
    present = cells.dropna()
    profile: dict[str, Any] = {"missing": len(cells) - len(present)}
    if kind in (Kind.CATEGORY, Kind.ORDERED):
        profile["values"] = {str(value): int(count) for value, count in present.value_counts(sort=False).items()}
    elif kind in (Kind.NUMBER, Kind.DATE) and len(present):
        profile |= _histogram(_numbers(present, kind))
    return profile


def extended(profile: dict[str, Any], cells: pd.Series, kind: Kind, sign: int = 1) -> dict[str, Any]:
    """Count further cells into a profile or, with a sign of -1, out of it, keeping its bars."""
    added = profile_of(cells, kind)
    result = added | profile | {"missing": profile["missing"] + sign * added["missing"]}
    if "values" in profile:
        before = profile["values"]
        result["values"] = {value: before.get(value, 0) + sign * count for value, count in added["values"].items()}
    if "edges" in profile:
        counts = _counts(profile["edges"], _numbers(cells.dropna(), kind))
        result["counts"] = (profile["counts"] + sign * counts).tolist()
    return result


def reaches_an_end(profile: dict[str, Any], cells: pd.Series, kind: Kind) -> bool:
    """The ends of a chart are values that records have."""
    ends = [profile[end] for end in ("low", "high") if end in profile]
    return bool(ends) and bool(np.isin(_numbers(cells.dropna(), kind), ends).any())


def _numbers(cells: pd.Series, kind: Kind) -> np.ndarray:
    return cells.to_numpy("datetime64[D]").astype(float) if kind == Kind.DATE else cells.to_numpy(float)


def _counts(edges: Sequence[float], numbers: np.ndarray) -> np.ndarray:
    return np.bincount(np.searchsorted(edges[1:-1], numbers, side="right"), minlength=len(edges) - 1)


def _histogram(numbers: np.ndarray) -> dict[str, Any]:
    # A few outliers would squeeze everything else into one bar, so the end bars take them in.
    low, high = np.quantile(numbers, [0.002, 0.998], method="nearest")
    if low == high:
        low, high = numbers.min(), numbers.max()
    whole = bool((numbers == np.round(numbers)).all() and high - low < 1e12)
    if whole:  # bars of unequal numbers of integers would look like a comb
        width = np.ceil((high - low + 1) / BARS)
        edges = low - 0.5 + width * np.arange(np.ceil((high - low + 1) / width) + 1)
    else:
        edges = np.linspace(low, high, BARS + 1)
    counts = _counts(edges.tolist(), numbers).tolist()
    return {"edges": edges.tolist(), "counts": counts, "low": float(low), "high": float(high), "whole": whole}
