"""A short list of rules that imitates given labels: the first rule that covers a record labels it.

Every label counts alike, however rare. A list is scored by its labels' F1 scores, not by its agreement.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_fscore_support
from sklearn.tree import DecisionTreeClassifier

from learners.rules import Condition, Range, Rule, Values
from mining.splits import splits_of

LEAVES = (2, 4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192)
BALANCINGS = (0.5, 0.0, 1.0)  # at 0 each record weighs the same in growing a tree, and at 1 each label
WORTH_MORE_RULES = 0.01  # of the score
MOST_FITTED = 20_000  # records
MOST_CELLS = 20_000_000  # records × splits

HELD_OUT = 0.3
FEWEST_TO_HOLD_OUT = 30  # a label with fewer records needs them all for the fit

Line = tuple[Rule, int]


@dataclass(frozen=True)
class DecisionList:
    lines: list[Line]
    otherwise: int

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        passes = cache(lambda condition: condition.test(frame[condition.column]))
        labels = np.full(len(frame), self.otherwise)
        for rule, label in reversed(self.lines):
            labels[np.logical_and.reduce([passes(condition) for condition in rule.conditions])] = label
        return labels


@dataclass(frozen=True)
class Fidelity:
    """How well a list gives one label."""

    label: int
    records: int  # that have it
    given: int  # to how many the list gives it
    recall: float
    precision: float | None  # None if the list gives it to none of the measured records
    measured_on: int  # how many of its records
    is_held_out: bool  # whether the list was fitted without those


@dataclass(frozen=True)
class Imitation:
    rules: DecisionList
    agreement: float  # over all records
    labels: list[Fidelity]


def imitate(frame: pd.DataFrame, labels: np.ndarray, confidences: np.ndarray, hints: Sequence[Rule] = ()) -> Imitation:
    """Fit a list to part of each label's records, and measure it on the others. `hints` are rules worth trying."""
    random = np.random.default_rng(0)
    fitted: dict[int, np.ndarray] = {}
    measured: dict[int, np.ndarray] = {}
    for label in np.unique(labels).tolist():
        positions = random.permutation(np.flatnonzero(labels == label))
        held_out = round(HELD_OUT * len(positions)) if len(positions) >= FEWEST_TO_HOLD_OUT else 0
        fitted[label] = positions[held_out:]
        measured[label] = positions[:held_out] if held_out else positions
    counts = np.bincount(labels)

    drawn, _ = _sample(fitted, counts, confidences, MOST_FITTED)
    splits = splits_of(frame.iloc[drawn], labels[drawn], hints)
    drawn, weights = _sample(fitted, counts, confidences, min(MOST_FITTED, MOST_CELLS // max(len(splits), 1)))
    rules = _fit(frame.iloc[drawn], labels[drawn], weights, splits)

    given = rules.predict(frame)
    return Imitation(rules, float(np.mean(given == labels)), list(_fidelities(given, measured, counts)))


def _sample(
    by_label: dict[int, np.ndarray], counts: np.ndarray, confidences: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return about `size` of the shuffled positions, and for how many records of the table each one stands.

    Rare labels are taken whole. Of the others, half are the least confident records, which show where a label ends.
    """
    strata = []
    weights = []
    room = size
    for done, label in enumerate(sorted(by_label, key=lambda label: counts[label])):
        positions = by_label[label]
        quota = min(len(positions), max(room // (len(by_label) - done), 2))
        room -= quota
        is_doubtful = np.zeros(len(positions), bool)
        is_doubtful[np.argsort(confidences[positions], kind="stable")[: quota // 2]] = True
        doubtful = positions[is_doubtful]
        rest = positions[~is_doubtful]
        drawn = rest[: quota - len(doubtful)]
        scale = counts[label] / len(positions)
        strata += [doubtful, drawn]
        weights += [np.full(len(doubtful), scale), np.full(len(drawn), scale * len(rest) / len(drawn))]
    return np.concatenate(strata), np.concatenate(weights)


def _fit(sample: pd.DataFrame, labels: np.ndarray, weights: np.ndarray, splits: list[Rule]) -> DecisionList:
    """Grow trees over the splits, and return the smallest that is nearly as faithful as the best."""
    totals = np.bincount(labels, weights)
    if not splits:
        return DecisionList([], int(totals.argmax()))
    passes = np.array([split.matches(sample) for split in splits], np.float32).T
    scored: list[tuple[float, Any]] = []
    for leaves in LEAVES:
        for balancing in BALANCINGS:
            tree = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0)
            tree.fit(passes, labels, sample_weight=weights / totals[labels] ** balancing)
            scored.append((_score(labels, tree.predict(passes), weights), tree))
        if max(score for score, _ in scored) >= 1 - WORTH_MORE_RULES:
            break
    good_enough = max(score for score, _ in scored) - WORTH_MORE_RULES
    tree = next(tree for score, tree in scored if score >= good_enough)
    *lines, (_, otherwise) = _lines(tree, 0, splits, ())
    return DecisionList(lines, otherwise)


def _score(labels: np.ndarray, given: np.ndarray, weights: np.ndarray) -> float:
    """The worst label counts as much as the mean, so that among many labels none is worth losing."""
    f1_scores = precision_recall_fscore_support(labels, given, sample_weight=weights, zero_division=0)[2]
    return float(f1_scores.mean() + f1_scores.min()) / 2


def _fidelities(given: np.ndarray, measured: dict[int, np.ndarray], counts: np.ndarray) -> Iterator[Fidelity]:
    # Labels are measured on different shares of their records, so each is scaled back to its whole count.
    confusion = {
        label: np.bincount(given[positions], minlength=len(counts)) * counts[label] / len(positions)
        for label, positions in measured.items()
    }
    claimed = np.sum(list(confusion.values()), axis=0)
    for label, positions in measured.items():
        hits = confusion[label][label]
        yield Fidelity(
            label,
            records=int(counts[label]),
            given=int((given == label).sum()),
            recall=float(np.mean(given[positions] == label)),
            precision=float(hits / claimed[label]) if claimed[label] else None,
            measured_on=len(positions),
            is_held_out=bool(len(positions) < counts[label]),
        )


def _lines(tree: Any, node: int, splits: list[Rule], path: tuple[Condition, ...]) -> list[Line]:
    """List the branch that passes a test first. The other then needs no negation, which missing cells would break."""
    nodes = tree.tree_
    if nodes.children_left[node] < 0:
        return [(_simplified(path), int(tree.classes_[nodes.value[node].argmax()]))]
    passing = _lines(tree, nodes.children_right[node], splits, path + splits[nodes.feature[node]].conditions)
    failing = _lines(tree, nodes.children_left[node], splits, path)
    while len(failing) == 1 and passing and passing[-1][1] == failing[0][1]:
        passing.pop()  # its records fall through to the same label
    return passing + failing


def _simplified(path: tuple[Condition, ...]) -> Rule:
    """Keep the tighter of two like bounds on a column, and what two lists of its values share."""
    joined: dict[object, Condition] = {}
    for condition in path:
        match condition:
            case Range(column):
                for key, bound in condition.bounds.items():
                    earlier = joined.get((column, key))
                    if isinstance(earlier, Range):
                        tighter: Any = max if key.startswith("gt") else min
                        bound = tighter(bound, earlier.bounds[key])
                    joined[column, key] = Range(column, **{key: bound})
            case Values(column, values, negated=False):
                earlier = joined.get(column)
                if isinstance(earlier, Values):
                    values = tuple(value for value in values if value in earlier.values)
                joined[column] = replace(condition, values=values)
            case _:
                joined[condition] = condition
    return Rule(tuple(joined.values()))
