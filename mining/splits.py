"""The yes-or-no tests that a decision list may be built from. They are chosen with an eye to the rare labels."""

import sys
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer

from learners.columns import Keyword, columns_of
from learners.rules import Condition, Contains, Missing, Range, Rule, Values
from learners.tables import Kind, kind_of

CUTS, VALUES, WORDS = 24, 40, 60  # tried in each column
TAILS = (0.002, 0.01, 0.99, 0.998)


def splits_of(sample: pd.DataFrame, labels: np.ndarray, hints: Sequence[Rule]) -> list[Rule]:
    """Return single conditions on each column, and the hints both whole and in parts."""
    conditions = [condition for hint in hints for condition in hint.conditions]
    for name in sample:
        conditions += _conditions(name, sample[name], labels)
    splits = [Rule((condition,)) for condition in conditions]
    splits += [hint for hint in hints if hint.conditions]
    return list(dict.fromkeys(splits))


def _conditions(name: str, cells: pd.Series, labels: np.ndarray) -> Iterator[Condition]:
    kind = kind_of(cells)
    is_present = cells.notna().to_numpy()
    if not is_present.any():
        return
    if not is_present.all():
        yield Missing(name)
    present = cells[is_present]
    labels = labels[is_present]
    weights = 1 / np.bincount(labels)[labels]  # under which every label weighs the same
    if kind in (Kind.NUMBER, Kind.DATE):
        for cut in _cuts(present, weights, kind):
            yield Range(name, gte=cut)
            yield Range(name, lt=cut)
    elif kind in (Kind.CATEGORY, Kind.ORDERED):
        commonest = pd.Series(weights).groupby(present.to_numpy()).sum().nlargest(VALUES)
        for value in commonest.index:
            yield Values(name, (value,))
        levels = tuple(cells.cat.categories) if kind == Kind.ORDERED else ()
        for start in range(1, min(len(levels) - 1, VALUES)):
            yield Values(name, levels[start:])
    elif kind == Kind.TEXT:
        for word in _telling_words(present, labels):
            yield Contains(name, word)
        for column in columns_of(name, present, kind):  # the words that a model goes by
            if isinstance(column, Keyword):
                yield Contains(name, column.word)


def _cuts(cells: pd.Series, weights: np.ndarray, kind: Kind) -> list[str] | list[float]:
    order = np.argsort(cells.to_numpy(), kind="stable")
    shares = np.arange(1, CUTS + 1) / (CUTS + 1)
    by_record = np.quantile(np.arange(len(cells)), [*shares, *TAILS], method="higher")
    by_label = np.quantile(np.arange(len(cells)), shares, weights=weights[order], method="inverted_cdf")
    cuts = cells.iloc[order[np.union1d(by_record, by_label)]].drop_duplicates()
    if kind == Kind.DATE:
        return [str(cut.date()) for cut in cuts]
    return [_rounded(float(cut), float(cut) - float(below)) for below, cut in zip(cuts, cuts.iloc[1:], strict=False)]


def _rounded(cut: float, gap: float) -> float:
    """Round a cut down by less than a tenth of the gap to the one below."""
    decimals = 1 - int(np.floor(np.log10(min(gap, sys.float_info.max))))
    rounded = round(cut, decimals)
    return rounded if rounded <= cut else round(rounded - 10.0**-decimals, decimals)


def _telling_words(texts: pd.Series, labels: np.ndarray) -> list[str]:
    """Return for each label the words that are most often in its records and not in the others."""
    vectorizer = CountVectorizer(binary=True, token_pattern=r"[^\W\d_]{3,}", min_df=2)
    try:
        has_word = vectorizer.fit_transform(texts)
    except ValueError:  # no word occurs twice
        return []
    words = vectorizer.get_feature_names_out()
    in_all = np.ravel(has_word.sum(axis=0))
    distinct = np.unique(labels)
    telling = []
    for label in distinct:
        has_label = labels == label
        in_label = np.ravel(has_word[has_label].sum(axis=0))
        lead = in_label / has_label.sum() - (in_all - in_label) / max((~has_label).sum(), 1)
        telling += words[np.argsort(-lead, kind="stable")[: max(WORDS // len(distinct), 3)]].tolist()
    return telling
