"""Taking what only erased records held out of stored rules: those of questions, answers and the audit log.

It is the one time that an answer or a line of the log is rewritten.
"""

import re
from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd

from learners.rules import Condition, Contains, Missing, Range, Rule, Values, describe
from learners.rules.conditions import COMPARISONS, Bound
from learners.tables import Kind
from learners.tables.kinds import words_of
from oracle_ui.datasets.declarations import LISTED_KINDS
from oracle_ui.datasets.erasing import ErasedCells
from oracle_ui.datasets.models import Dataset, Event
from oracle_ui.datasets.store import Rows
from oracle_ui.labeling.models import ERASED, Answer, State, Subject, is_erased
from oracle_ui.labeling.setup import Setup

ERASED_RULE = "Records with a value that was erased"
ERASED_FILE_NAME = "a file whose name was erased"
SHORTEST_WORD = 3
JOINED_WORDS = re.compile(r"\w[\w@.,/'-]{2,}\w")  # a date, a decimal number or a mail address


class RuleEraser:
    """It remembers its work, which can so be done before the dataset is locked."""

    def __init__(self, erased: ErasedCells) -> None:
        self.erased = erased
        self.rewritten = cache(self._rewritten)
        self.quotes_them = cache(self._quotes_them)

    def prepare(self, dataset: Dataset) -> None:
        for stored in (dataset.questions, dataset.answers, dataset.events):
            for conditions in stored.values_list("conditions", flat=True):
                self.rewritten(Rule.from_dicts(conditions))
        for reason in dataset.questions.values_list("skip_reason", flat=True):
            self.quotes_them(reason)
        for upload in _uploads(dataset):
            self.quotes_them(upload.detail)

    def apply(self, dataset: Dataset, rows: Rows) -> dict[int, Answer]:
        """Rewrite what is stored. Return the answers that changed, by id. Call it under the lock."""
        setup = Setup(dataset)
        # Those that nobody has seen came from a model of the erased records too.
        dataset.questions.filter(state__in=[State.PREPARED, State.DROPPED], text="").delete()
        gone = set(rows.tolist())
        for question in dataset.questions.all():
            is_about_them = self._rewrite(question, setup) or question.row in gone
            if question.skip_reason and (is_about_them or self.quotes_them(question.skip_reason)):
                question.skip_reason = ""
                question.save(update_fields=["skip_reason"])
        for event in dataset.events.exclude(text=""):
            before = Rule.from_dicts(event.conditions)
            if (rule := self.rewritten(before)) != before:
                event.conditions = rule.to_dicts()
                event.text = ERASED_RULE if is_erased(rule) else describe(rule, dataset.columns.vocabulary())
                event.save(update_fields=["conditions", "text"])
        for upload in _uploads(dataset):
            if self.quotes_them(upload.detail):  # one person's file is often named after them
                upload.detail = ERASED_FILE_NAME
                upload.save(update_fields=["detail"])
        return {answer.id: answer for answer in dataset.answers.all() if self._rewrite(answer, setup)}

    def _rewrite(self, subject: Subject, setup: Setup) -> bool:
        rule = self.rewritten(subject.rule)
        if rule == subject.rule:
            return False
        subject.conditions = rule.to_dicts()
        if subject.text:
            subject.text = ERASED_RULE if setup.flaw(subject) else setup.words_for(subject)
        subject.save(update_fields=["conditions", "text"])
        return True

    def _quotes_them(self, text: str) -> bool:
        words = {*words_of(text).split(), *JOINED_WORDS.findall(text)}
        return any(self.erased.have_word_alone(word) for word in words if len(word) >= SHORTEST_WORD)

    def _rewritten(self, rule: Rule) -> Rule:
        """Return a rule that covers the same records of those that remain, or the mark of one that was erased."""
        conditions = [self._without_their_values(condition) for condition in rule.conditions]
        kept = tuple(condition for condition in conditions if condition is not None)
        if len(kept) < len(conditions) or self._describes_only_them(rule):
            return Rule((Values(rule.conditions[0].column, (ERASED,)),))
        return Rule(kept)

    def _describes_only_them(self, rule: Rule) -> bool:
        """Common values can still add up to one person, and narrow bounds to one number."""
        if not rule.conditions or not all(map(self._can_test, rule.conditions)):
            return False
        theirs = pd.DataFrame({name: self.erased.typed(name) for name in rule.columns})
        if not rule.matches(theirs).any():
            return False
        others = pd.DataFrame({name: self.erased.remaining_typed(name) for name in rule.columns})
        return not rule.matches(others).any()

    def _can_test(self, condition: Condition) -> bool:
        """The column may have had another kind when the condition was made."""
        if not isinstance(condition, Range):
            return True
        has_dates = any(isinstance(bound, str) for bound in condition.bounds.values())
        return self.erased.columns[condition.column].kind == (Kind.DATE if has_dates else Kind.NUMBER)

    def _without_their_values(self, condition: Condition) -> Condition | None:
        """Return a condition that the same remaining records meet, or None if nothing is left of it."""
        match condition:
            case Missing():
                return condition
            case Contains(_, keyword):
                return None if self._is_their_word(condition, keyword) else condition
            case Values():
                return self._other_values(condition)
            case Range():
                return self._other_bounds(condition)

    def _is_their_word(self, condition: Contains | Values, word: str) -> bool:
        """People also look for a value in a column that doesn't have it."""
        if not self.erased.have_word_alone(word):
            return False
        return not condition.test(self.erased.remaining_typed(condition.column)).any()

    def _other_values(self, condition: Values) -> Condition | None:
        name = condition.column
        kind = self.erased.columns[name].kind
        kept = [value for value in condition.values if not self.erased.is_only_theirs(name, value)]
        if kind in (Kind.TEXT, Kind.ID):
            kept = [value for value in kept if not self._is_their_word(Values(name, (value,)), str(value))]
        if kept:
            return Values(name, tuple(kept), condition.negated)
        if not condition.negated or (cells := self.erased.remaining_typed(name).dropna()).empty:
            return None
        # Every remaining cell differs from the erased values.
        if kind in LISTED_KINDS:
            return Values(name, tuple(cells.cat.remove_unused_categories().cat.categories))
        if kind == Kind.NUMBER:
            return Range(name, gte=_as_bound(cells.min()))
        return Values(name, (ERASED,), negated=True)

    def _other_bounds(self, condition: Range) -> Range | None:
        """Move each bound that only an erased record lay on to the nearest remaining value within it."""
        name = condition.column
        bounds = {}
        for side, bound in condition.bounds.items():
            if not self.erased.is_only_theirs(name, bound):
                bounds[side] = bound
                continue
            if not self._can_test(condition):
                return None
            cells = self.erased.remaining_typed(name)
            if (within := cells[condition.test(cells)]).empty:
                return None
            is_lower = COMPARISONS[side](1, 0)
            bounds["gte" if is_lower else "lte"] = _as_bound(within.min() if is_lower else within.max())
        return Range(name, **bounds)


def _uploads(dataset: Dataset) -> Iterable[Event]:
    return dataset.events.filter(action="uploaded").exclude(detail=ERASED_FILE_NAME)


def _as_bound(value: np.integer | np.floating | pd.Timestamp) -> Bound:
    return value.date().isoformat() if isinstance(value, pd.Timestamp) else value.item()
