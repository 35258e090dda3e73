"""Taking values that only erased records had out of stored rules: those of questions, answers and the audit log.

It is the one time that an answer or a line of the log is rewritten.
"""

from collections.abc import Callable, Mapping
from functools import cache

import pandas as pd
import pyarrow as pa

from learners.rules import Condition, Contains, Range, Rule, Term, Values, describe
from learners.rules.conditions import Value
from learners.tables import Kind, typed_frame
from learners.tables.values import level_key
from oracle_ui.datasets.columns import LISTED_KINDS
from oracle_ui.datasets.models import Column, Dataset
from oracle_ui.labeling.models import Answer, Subject
from oracle_ui.labeling.setup import Setup

ERASED = "(erased)"  # no column has this value, so a rule that is left with only it is set aside

Gone = Mapping[str, set[str]]  # the values that listed columns have forgotten, by column


def forget_values(dataset: Dataset, erased: pa.Table, gone: Gone) -> dict[int, Answer]:
    """Rewrite the rules that quote the `erased` cells. Return the answers that changed, by id."""
    setup = Setup(dataset)
    eraser = _Eraser(setup, erased, gone)

    def rewritten(subject: Subject) -> bool:
        rule = eraser.without_erased(subject.rule)
        if rule == subject.rule:
            return False
        subject.conditions = rule.to_dicts()
        if subject.text:
            subject.text = "Records with a value that was erased" if setup.flaw(subject) else setup.words_for(subject)
        subject.save(update_fields=["conditions", "text"])
        return True

    _rewrite_the_log(dataset, eraser)
    for question in dataset.questions.all():
        rewritten(question)
    return {answer.id: answer for answer in dataset.answers.all() if rewritten(answer)}


class _Eraser:
    def __init__(self, setup: Setup, erased: pa.Table, gone: Gone) -> None:
        self.pool = setup.pool
        self.gone = gone
        self.columns = {column.name: column for column in setup.dataset.columns.all()}
        self._erased_cells = cache(lambda column: typed_frame(erased, [column.format])[column.name])
        self._rewritten = cache(self._rewrite)

    def without_erased(self, rule: Rule) -> Rule:
        """Return a rule that covers the same records of those that remain."""
        return Rule(tuple(self._rewritten(condition) for condition in rule.conditions))

    def _rewrite(self, condition: Condition) -> Condition:
        column = self.columns.get(condition.column)
        if column is None:
            return condition
        match condition:
            case Values(name, values, negated):
                kept = tuple(value for value in values if not self._is_gone(column, value))
                if kept:
                    return Values(name, kept, negated)
                return self._any_value(column) if negated else Values(name, (ERASED,))
            case Range(name, gte=day, lte=last) if day is not None and day == last and self._is_gone(column, day):
                return Values(name, (ERASED,))
            case Contains(name) if self._only_erased(column, lambda cells: condition.test(cells).any()):
                return Contains(name, ERASED)
        return condition

    def _is_gone(self, column: Column, value: Value) -> bool:
        if column.kind in LISTED_KINDS:
            return level_key(str(value)) in map(level_key, self.gone.get(column.name, ()))
        return self._only_erased(column, lambda cells: _hold(cells, value))

    def _only_erased(self, column: Column, is_among: Callable[[pd.Series], object]) -> bool:
        return bool(is_among(self._erased_cells(column))) and not is_among(self._remaining_cells(column))

    def _remaining_cells(self, column: Column) -> pd.Series:
        return self.pool.frame([column])[column.name]

    def _any_value(self, column: Column) -> Condition:
        """Return a condition that every remaining cell meets, unless it is missing."""
        if column.kind in LISTED_KINDS:
            return Values(column.name, column.format.levels or (ERASED,))
        if column.kind == Kind.NUMBER and self._remaining_cells(column).notna().any():
            return Range(column.name, gte=float(self._remaining_cells(column).min()))
        return Values(column.name, (ERASED,), negated=True)


def _hold(cells: pd.Series, value: Value) -> bool:
    """Whether a cell has the value, in any letter case. The column may be of another kind than when it was quoted."""
    if pd.api.types.is_numeric_dtype(cells):
        return bool(cells.eq(pd.to_numeric(value, errors="coerce")).any())
    if pd.api.types.is_datetime64_any_dtype(cells):
        cells = cells.dt.normalize()
    return bool(cells.astype("str").str.lower().eq(str(value).lower()).any())


def _rewrite_the_log(dataset: Dataset, eraser: _Eraser) -> None:
    terms = dataset.columns.vocabulary()
    for event in dataset.events.exclude(text=""):
        before = Rule.from_dicts(event.conditions)
        rule = eraser.without_erased(before)
        if rule != before:
            removed = {name: Term(name, Kind.TEXT) for name in rule.columns - terms.keys()}
            event.conditions = rule.to_dicts()
            event.text = describe(rule, terms | removed)
            event.save(update_fields=["conditions", "text"])
