"""Columns of every kind as coordinates, scaled so that each column counts about the same in a distance."""

from abc import ABC, abstractmethod

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer

from learners.rules import Condition, Contains, Range, Values
from learners.rules.conditions import Bound, Mask
from learners.tables import Kind

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]

MAX_VALUES = 30  # of a category, or keywords of a text; rarer ones get no coordinate
MAX_LISTED = 4  # values in one condition
MAX_DEVIATIONS = 4
CUT_QUANTILES = np.array([0.01, 0.025, *np.linspace(0.05, 0.95, 19), 0.975, 0.99])
LARGEST = 1e305  # leaves room to add a few deviations
EPOCH = pd.Timestamp("1970-01-01")


class ClusteringError(ValueError):
    """A table or a request that can't be clustered. The message is written for the person who gave it."""


class Feature(ABC):
    """One column, as learned from a sample of its cells."""

    def __init__(self, sample: pd.Series) -> None:
        self.name, self.sample = str(sample.name), sample

    @abstractmethod
    def encode(self, cells: pd.Series) -> Floats:
        """Return coordinates of shape (len(cells), width)."""

    @abstractmethod
    def conditions(self, inside: Mask) -> list[Condition]:
        """Return conditions that may set the sample's records `inside` a cluster apart from the rest."""


class Numbers(Feature):
    """A z-score. A missing cell lies at the mean, and one step aside."""

    def __init__(self, sample: pd.Series) -> None:
        super().__init__(sample)
        values = self._values(sample)
        self.known = values[np.isfinite(values)]
        self.has_gaps = len(self.known) < len(values)
        # A few wild cells must not shrink the differences between all others.
        tame = self.known.clip(*np.quantile(self.known, [0.005, 0.995], method="nearest")) if self.known.size else [0]
        tame = np.asarray(tame if np.ptp(tame) or not self.known.size else self.known, dtype=float)
        unit = np.abs(tame).max() or 1
        self.mean, self.spread = (tame / unit).mean() * unit, (tame / unit).std() * unit or 1

    def encode(self, cells: pd.Series) -> Floats:
        values, reach = self._values(cells), MAX_DEVIATIONS * self.spread
        known = np.isfinite(values)
        scores = np.where(known, (values.clip(self.mean - reach, self.mean + reach) - self.mean) / self.spread, 0)
        return np.column_stack([scores, ~known]) if self.has_gaps else scores[:, None]

    def conditions(self, inside: Mask) -> list[Condition]:
        if not self.known.size:
            return []
        digits = -int(np.floor(np.log10(self.spread) - np.log10(4)))
        digits = min(digits, 0) if (self.known % 1 == 0).all() else digits
        cuts = {round(float(cut), digits) for cut in np.quantile(self.known, CUT_QUANTILES, method="nearest")}
        bounds = [self._bound(cut) for cut in sorted(cuts)]
        return [*(Range(self.name, gte=one) for one in bounds), *(Range(self.name, lte=one) for one in bounds)]

    def _values(self, cells: pd.Series) -> Floats:
        values = cells.to_numpy(dtype=float, na_value=np.nan)
        return np.where(np.isinf(values), np.nan, values.clip(-LARGEST, LARGEST))

    def _bound(self, value: float) -> Bound:
        return int(value) if value.is_integer() and abs(value) < 2**53 else value


class Dates(Numbers):
    def _values(self, cells: pd.Series) -> Floats:
        return super()._values((cells.dt.tz_localize(None) - EPOCH).dt.days)

    def _bound(self, value: float) -> Bound:
        return str(np.datetime64(int(value), "D"))


class Levels(Numbers):
    """An ordered scale, with its levels evenly spaced."""

    def conditions(self, inside: Mask) -> list[Condition]:
        levels = tuple(self.sample.cat.categories.tolist())
        cuts = range(1, len(levels), len(levels) // MAX_VALUES + 1)
        return [Values(self.name, part) for cut in cuts for part in (levels[:cut], levels[cut:])]

    def _values(self, cells: pd.Series) -> Floats:
        return np.where(cells.isna(), np.nan, cells.cat.codes)


class Categories(Feature):
    """One coordinate a value, and one for missing."""

    def __init__(self, sample: pd.Series) -> None:
        super().__init__(sample)
        shares = sample.value_counts(normalize=True, sort=False).sort_values(ascending=False, kind="stable")
        self.values = pd.Index(shares[shares > 0].index[:MAX_VALUES].tolist(), dtype=object)
        self.scale = 1 / np.sqrt(max(1 - (shares**2).sum(), 0.5))

    def encode(self, cells: pd.Series) -> Floats:
        return self.scale * np.eye(len(self.values) + 2, dtype=np.float32)[self._codes(cells), :-1]

    def conditions(self, inside: Mask) -> list[Condition]:
        codes, size = self._codes(self.sample), len(self.values)
        totals, members = (np.bincount(codes, weights, size)[:size] for weights in (None, inside))
        likeliest = self.values[np.argsort(-members / (totals + 1), kind="stable")].tolist()
        if not all(isinstance(value, str | int | float) for value in likeliest):
            return []
        lengths = range(1, min(MAX_LISTED, max(size - 1, 1)) + 1)
        listed = [Values(self.name, tuple(sorted(likeliest[:length], key=str))) for length in lengths if size]
        excluded = [Values(self.name, tuple(likeliest[-length:]), True) for length in (1, 2) if size > length + 2]
        return [*listed, *excluded]

    def _codes(self, cells: pd.Series) -> Integers:
        """Listed values, then missing, then all others."""
        found, distinct = pd.factorize(cells)
        codes = self.values.get_indexer(pd.Index(distinct.tolist(), dtype=object))
        return np.append(np.where(codes < 0, len(self.values) + 1, codes), len(self.values))[found]


class Keywords(Feature):
    """Which of a text column's commonest words a cell holds."""

    def __init__(self, sample: pd.Series) -> None:
        super().__init__(sample)
        words_of = CountVectorizer(stop_words="english", token_pattern=r"[^\W\d_]{3,}").build_analyzer()
        counts = pd.Series([word for text in sample.dropna() for word in set(words_of(str(text)))]).value_counts()
        useful = counts[(counts >= 3) & (counts <= 0.8 * len(sample))].sort_index()
        commonest = useful.sort_values(ascending=False, kind="stable").index[:MAX_VALUES]
        self.keywords = [Contains(self.name, word) for word in commonest]
        self.scale = 1 / np.sqrt(max(self._found(sample).var(axis=0).sum(), 0.5))

    def encode(self, cells: pd.Series) -> Floats:
        return self.scale * self._found(cells)

    def conditions(self, inside: Mask) -> list[Condition]:
        return list(self.keywords)

    def _found(self, cells: pd.Series) -> Floats:
        return np.column_stack([*(keyword.test(cells) for keyword in self.keywords), cells.isna()]).astype(np.float32)


FEATURES: dict[Kind, type[Feature]] = {
    Kind.NUMBER: Numbers,
    Kind.DATE: Dates,
    Kind.ORDERED: Levels,
    Kind.CATEGORY: Categories,
    Kind.TEXT: Keywords,
}
