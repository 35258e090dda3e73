"""Reading stored questions and answers under a dataset's present columns and labels."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property

import pandas as pd
import pyarrow as pa

from learners.rules import Rule, RuleError, Term, check, describe
from learners.rules.conditions import Mask
from learners.rules.lexicon import FixedVocabulary
from learners.tables import typed_frame
from oracle_ui.datasets.labels import absorb
from oracle_ui.datasets.models import Column, Dataset, Label, Use
from oracle_ui.datasets.store import Pool, cells_by_row, sample_positions
from oracle_ui.labeling.models import Answer, Subject, is_erased, rows_of

SAME_RECORDS = 0.8  # the share of their records that two rules must have in common to count as one


class Setup:
    """Loads each part once, when it is first needed."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self._flaws: dict[Rule, str] = {}
        self._matches: dict[Rule, Mask] = {}

    @cached_property
    def pool(self) -> Pool:
        return Pool.of(self.dataset)

    @cached_property
    def labels_as_answered(self) -> dict[int, Label]:
        """Every label that the dataset ever had, by id."""
        return {label.id: label for label in self.dataset.labels.all()}

    @cached_property
    def labels(self) -> dict[int, Label]:
        """For each of those ids, the label that stands for it now."""
        every = self.labels_as_answered
        return {label.id: every[label.merged_into_id or label.id] for label in every.values()}

    @cached_property
    def current_labels(self) -> list[Label]:
        return [label for label_id, label in self.labels.items() if label.id == label_id]

    @property
    def can_learn(self) -> bool:
        """A dataset may start without labels, and get them by naming groups."""
        return len(self.current_labels) >= 2

    @cached_property
    def shown_columns(self) -> list[Column]:
        return list(self.dataset.columns.shown_to_experts())

    @cached_property
    def used_columns(self) -> list[Column]:
        return [column for column in self.shown_columns if column.use == Use.USED]

    @cached_property
    def vocabulary(self) -> dict[str, Term]:
        """All that an expert may name, since a sentence needs quotes wherever another column could be meant."""
        return FixedVocabulary({column.name: column.term for column in self.shown_columns})

    @cached_property
    def _ignored(self) -> dict[str, Column]:
        return {column.name: column for column in self.shown_columns if column.use == Use.IGNORED}

    @cached_property
    def known_column(self) -> Column | None:
        return self.dataset.columns.filter(use=Use.LABELS).first()

    def known_labels(self, pool: Pool) -> pd.Series | None:
        """Return, for each position, the id of the label that came with the file, as a string."""
        if (column := self.known_column) is None:
            return None
        ids = {value: str(label.id) for label in self.current_labels for value in label.known_as}
        return pool.frame([column])[column.name].map(ids)

    def usable(self, rule: Rule) -> Rule:
        """Refuse a rule that the model can't use. A private column is refused just as one that doesn't exist."""
        for condition in rule.conditions:
            if column := self._ignored.get(condition.column):
                raise RuleError(f"“{column}” is ignored in this dataset, so no rule can use it.")
        return check(rule, self.vocabulary)

    def words_for(self, subject: Subject) -> str:
        if subject.row is not None:
            return f"Record {subject.row}"
        return describe(subject.rule, self.vocabulary)

    def flaw(self, subject: Subject) -> str:
        """Say why a question or an answer no longer makes sense, without naming a column that may now be private."""
        if subject.row is not None:
            return "Its record was erased." if self.pool.position(subject.row) is None else ""
        rule = subject.rule
        if is_erased(rule):
            return "It was about records that were erased."
        if rule not in self._flaws:
            try:
                self.usable(rule)
                self._flaws[rule] = ""
            except RuleError:
                self._flaws[rule] = "One of its columns was changed or is no longer used."
        return self._flaws[rule]

    def has_widened(self, answer: Answer) -> bool:
        """Say whether a merge has made an answer's share only a floor for the label that it counts for."""
        label = self.labels[answer.label_id]
        return label.id != answer.label_id or answer.seen_revision < label.widened_at

    def suspension(self, answer: Answer) -> str:
        """Say why an answer is set aside. It counts again by itself once the cause is gone."""
        # A high floor still says much; a low one misleads.
        if self.has_widened(answer) and answer.bounds[0] < 0.5:
            return "Its label was merged with another, so the share may now be higher."
        return self.flaw(answer)

    def after_merging(self, label: Label, into: Label) -> "Setup":
        """Return the setup as it would be. Nothing is stored."""
        target = copy(into)
        absorb(target, label, revision=self.dataset.revision + 1)
        merged = Setup(self.dataset)
        merged.labels = {key: target if one in (label, into) else one for key, one in self.labels.items()}
        return merged

    def answers_in_force(self) -> list[Answer]:
        return [answer for answer in self.dataset.answers.counted() if not self.suspension(answer)]

    def lessons(self, answers: Iterable[Answer]) -> list[Answer]:
        """Leave out all that was said about spot-checked records, by anyone: the model must never have seen them."""
        checked = set(rows_of(self.dataset.answers.checks()))
        return [answer for answer in answers if answer.row not in checked]

    def record_labels(self, answers: Iterable[Answer]) -> dict[int, Label | None]:
        """Return the label that experts gave each record, by row, or None where they disagree about it."""
        latest = {(one.row, one.expert_id): self.labels[one.label_id] for one in answers if one.row is not None}
        given: dict[int, Label | None] = {}
        for (row, _), label in latest.items():
            given[row] = label if given.get(row, label) == label else None
        return given

    def cover_the_same(self, one: Rule, other: Rule) -> bool:
        """Say whether two usable rules are about nearly the same records, however they are worded."""
        if one == other:
            return True
        these = self._sampled_matches(one)
        those = self._sampled_matches(other)
        return bool(these.any()) and (these & those).sum() >= SAME_RECORDS * (these | those).sum()

    def _sampled_matches(self, rule: Rule) -> Mask:
        if rule not in self._matches:
            matches = self.pool.matches(rule, self.dataset)
            self._matches[rule] = matches[sample_positions(len(matches))]
        return self._matches[rule]

    def covering(self, row: int, answers: Iterable[Answer]) -> list[Answer]:
        """Return the answers that are about a record, alone or in a group."""
        cells = cells_by_row(self.dataset, [row])[row]
        rules = [answer for answer in answers if answer.row in (None, row) and not self.flaw(answer)]
        needed = {name for answer in rules for name in answer.rule.columns}
        columns = [column for column in self.used_columns if column.name in needed]
        text = pa.table({column.name: [cells[column.position]] for column in columns})
        record = typed_frame(text, [column.format for column in columns]).reindex([0])
        return [answer for answer in rules if answer.rule.matches(record)[0]]
