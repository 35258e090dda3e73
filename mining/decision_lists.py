"""A short list of rules that imitates given labels: the first rule that covers a record labels it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from learners.rules import Condition, Missing, Range, Rule, Values
from learners.tables import Kind, kind_of

SIZES = (2, 4, 6, 8, 12, 16, 24)
WORTH_MORE_RULES = 0.01  # of agreement
CUTS, VALUES = 24, 30  # tried in each column
MOST_CELLS = 20_000_000  # records × conditions

Line = tuple[Rule, int]


@dataclass(frozen=True)
class DecisionList:
    lines: list[Line]
    otherwise: int

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        labels = np.full(len(frame), self.otherwise)
        for rule, label in reversed(self.lines):
            labels[rule.matches(frame)] = label
        return labels


def decision_list(sample: pd.DataFrame, labels: np.ndarray) -> DecisionList:
    """Grow trees over yes-or-no conditions, and return the smallest that is nearly as faithful as the largest."""
    conditions = [condition for name in sample for condition in _conditions(name, sample[name])]
    if not conditions:
        return DecisionList([], int(np.bincount(labels).argmax()))
    drawn = np.random.default_rng(0).permutation(len(sample))[: MOST_CELLS // len(conditions)]
    sample, labels = sample.iloc[drawn], labels[drawn]
    passes = np.array([condition.test(sample[condition.column]) for condition in conditions], np.float32).T
    trees = [DecisionTreeClassifier(max_leaf_nodes=size, random_state=0).fit(passes, labels) for size in SIZES]
    scores = np.array([tree.score(passes, labels) for tree in trees])
    tree = trees[np.flatnonzero(scores >= scores.max() - WORTH_MORE_RULES)[0]]
    *lines, (_, otherwise) = _lines(tree, 0, conditions, ())
    return DecisionList(lines, otherwise)


def _lines(tree: Any, node: int, conditions: list[Condition], path: tuple[Condition, ...]) -> list[Line]:
    """List the branch that passes a test first. The other then needs no negation, which missing cells would break."""
    nodes = tree.tree_
    if nodes.children_left[node] < 0:
        return [(_simplified(path), int(tree.classes_[nodes.value[node].argmax()]))]
    passing = _lines(tree, nodes.children_right[node], conditions, (*path, conditions[nodes.feature[node]]))
    failing = _lines(tree, nodes.children_left[node], conditions, path)
    while len(failing) == 1 and passing and passing[-1][1] == failing[0][1]:
        passing.pop()  # its records fall through to the same label
    return passing + failing


def _simplified(path: tuple[Condition, ...]) -> Rule:
    """Join the conditions on each column. Further down a path, a bound is always the tighter one."""
    joined: dict[str, Condition] = {}
    for condition in path:
        match joined.get(condition.column), condition:
            case Range() as wider, Range():
                condition = Range(condition.column, **wider.bounds | condition.bounds)
            case Values() as wider, Values():
                condition = Values(condition.column, tuple(one for one in condition.values if one in wider.values))
        joined[condition.column] = condition
    return Rule(tuple(joined.values()))


def _conditions(name: str, cells: pd.Series) -> Iterator[Condition]:
    kind, present = kind_of(cells), cells.dropna()
    if kind in (Kind.NUMBER, Kind.DATE) and len(present):
        cuts = present.quantile(np.arange(1, CUTS + 1) / (CUTS + 1), interpolation="higher")
        for cut in dict.fromkeys(str(cut.date()) if kind == Kind.DATE else _rounded(cut, cuts) for cut in cuts):
            yield from (Range(name, gte=cut), Range(name, lt=cut))
        yield Missing(name)
    elif kind in (Kind.CATEGORY, Kind.ORDERED):
        yield from (Values(name, (value,)) for value in present.value_counts().index[:VALUES])
        levels = tuple(cells.cat.categories) if kind == Kind.ORDERED else ()
        yield from (Values(name, levels[start:]) for start in range(1, min(len(levels) - 1, VALUES)))


def _rounded(cut: float, cuts: pd.Series) -> float:
    spread = cuts.max() - cuts.min()
    return round(float(cut), 2 - int(np.floor(np.log10(spread)))) if spread else float(cut)
