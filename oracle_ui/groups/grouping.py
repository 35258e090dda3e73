"""A dataset's groups as a member sees them, choosing how many there are, and naming them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learners.rules import Part, Rule, sentence_parts
from oracle_ui.datasets.changes import locked, log
from oracle_ui.datasets.labels import add_label, drop_if_unused, label_named
from oracle_ui.datasets.models import LABEL_COLOURS, Can, Dataset, Label, Membership
from oracle_ui.datasets.store import Rows
from oracle_ui.digests import digest
from oracle_ui.errors import Conflict, InvalidInput
from oracle_ui.groups.freshness import basis_of, keep_fresh
from oracle_ui.groups.job_kinds import REGROUP
from oracle_ui.groups.models import Grouping, GroupName
from oracle_ui.jobs.services import enqueue
from oracle_ui.labeling.answering import Verdict, retract, state_rule
from oracle_ui.labeling.history import Entry, Reader
from oracle_ui.labeling.models import Answer
from oracle_ui.labeling.setup import Setup

NOT_READY = "The groups are being found. Try again in a moment."


@dataclass(frozen=True)
class Cluster:
    number: int
    size: int
    share: float
    rule: Rule
    parts: list[Part]
    precision: float
    coverage: float
    typical: list[int]
    names: list[Entry]  # given to the records of its rule, or to nearly the same
    names_of_others: list[Entry]  # given to earlier groups, whose most typical records it now holds
    colour: str

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts)

    @property
    def label(self) -> Label | None:
        return _agreed_label(self.names)

    @property
    def is_disputed(self) -> bool:
        return bool(self.names) and self.label is None


@dataclass(frozen=True)
class Naming:
    entry: Entry
    row: int  # the most typical record of the group that was named


class Groups:
    """Looking at a dataset's groups for the first time starts the job that finds them."""

    def __init__(self, member: Membership) -> None:
        self.member = member
        self.reader = Reader(member)
        self.setup = self.reader.setup
        self.stored, _ = Grouping.objects.get_or_create(dataset=member.dataset)
        evidence = evidence_of(self.stored, list(member.dataset.pair_answers.counted().values_list("id", flat=True)))
        self.freshness = keep_fresh(self.stored, self.setup, evidence, REGROUP, member.dataset_id)

    @cached_property
    def clusters(self) -> list[Cluster]:
        if not self.freshness.is_usable:
            return []
        clusters = []
        colours = self._unnamed_colours()
        by_row = bytes(self.stored.by_row)
        rules = {group["number"]: Rule.from_dicts(group["conditions"]) for group in self.stored.groups}
        names = {number: self.names_of(rule) for number, rule in rules.items()}
        placed = [entry for entries in names.values() for entry in entries]
        outdated = [one for one in self._namings if one.entry not in placed and one.row < len(by_row)]
        for group in self.stored.groups:
            number = group["number"]
            rule = rules[number]
            label = _agreed_label(names[number])
            clusters.append(
                Cluster(
                    **{key: group[key] for key in ("number", "size", "precision", "coverage", "typical")},
                    share=group["size"] / self.member.dataset.rows,
                    rule=rule,
                    parts=sentence_parts(rule, self.setup.vocabulary),
                    names=names[number],
                    names_of_others=[one.entry for one in outdated if by_row[one.row] == number],
                    colour=label.colour if label else colours[(number - 1) % LABEL_COLOURS],
                )
            )
        return clusters

    @property
    def points(self) -> list[list[float]]:
        return self.stored.points if self.freshness.is_usable else []

    def numbered(self, number: int) -> Cluster:
        if not self.freshness.is_usable:
            raise Conflict(self.freshness.trouble or NOT_READY)
        for cluster in self.clusters:
            if cluster.number == number:
                return cluster
        raise InvalidInput(f"There is no group {number}.")

    def names_of(self, rule: Rule) -> list[Entry]:
        """A name is an answer about a rule, so it holds for a group only while their records are nearly the same."""
        return [one.entry for one in self._namings if self.setup.cover_the_same(one.entry.answer.rule, rule)]

    def _unnamed_colours(self) -> list[str]:
        """A group keeps the colour of its number, unless a label has that one: then it takes a spare from the end."""
        colours = [f"c{number}" for number in range(LABEL_COLOURS)]
        taken = {label.colour for label in self.setup.current_labels}
        spare = (colour for colour in reversed(colours[len(self.stored.groups) :]) if colour not in taken)
        return [next(spare, "neutral") if colour in taken else colour for colour in colours]

    @cached_property
    def _namings(self) -> list[Naming]:
        """The names that count and that the member may see, as they stand after any change in the history."""
        dataset = self.member.dataset
        if not (names := list(dataset.group_names.order_by("id"))):
            return []
        successors = dict(dataset.answers.exclude(supersedes=None).values_list("supersedes", "id"))
        rows = {}
        for name in names:
            answer_id = name.answer_id
            while answer_id in successors:
                answer_id = successors[answer_id]
            rows[answer_id] = name.row
        entries = self.reader.entries_by_id(rows)
        return [Naming(entry, rows[answer_id]) for answer_id, entry in entries.items() if not entry.set_aside]


def _agreed_label(names: list[Entry]) -> Label | None:
    labels = {entry.counts_as for entry in names}
    return labels.pop() if len(labels) == 1 else None


def evidence_of(grouping: Grouping, answer_ids: list[int]) -> str:
    return digest(grouping.chosen_count, answer_ids)


def choose_count(member: Membership, count: int | None) -> None:
    """Fix the number of groups for everyone or, with None, have it suggested."""
    with locked(member.dataset) as dataset:
        if count and count > dataset.rows:
            raise InvalidInput(f"There can't be more groups than records, of which there are {dataset.rows}.")
        Grouping.objects.update_or_create(dataset=dataset, defaults={"chosen_count": count})
        log(member, "changed", f"the number of groups to {count or 'the suggested one'}")
        enqueue(REGROUP, dataset.id)


def may_add_labels(member: Membership) -> bool:
    """Once questions are being answered, a new label changes everyone's work, so it is the admin's to add."""
    return member.may(Can.MANAGE) or not member.dataset.answers.exclude(question=None).exists()


def name_group(
    member: Membership, number: int, verdict: Verdict, rule: Rule | None = None, typical: int | None = None
) -> Answer:
    """Answer about the records that fit a group's description, adding the label if it is new.

    The groups may have shifted since the expert looked, so they can pass the `rule` and the `typical` row they saw.
    """
    groups = Groups(member)
    if rule is None or typical is None:
        cluster = groups.numbered(number)
        rule, typical = rule or cluster.rule, cluster.typical[0] if typical is None else typical
    if not rule.conditions:
        raise InvalidInput("No rule sets this group apart, so it can't be named. Label its records one by one.")
    with locked(member.dataset) as dataset:
        if isinstance(verdict.label, str) and label_named(dataset.labels.current(), verdict.label) is None:
            if not may_add_labels(member):
                raise InvalidInput(f"“{verdict.label}” isn't a label. Choose one that is, or ask an admin to add it.")
            add_label(member, verdict.label, coined=True)
        earlier = [entry for entry in groups.names_of(groups.setup.usable(rule)) if entry.answer.expert == member.user]
        answer, _ = state_rule(member, rule, verdict)
        for entry in earlier:
            if entry.answer.id != answer.supersedes_id:
                retract(member, entry.answer)
        for name in dataset.group_names.filter(answer__expert=member.user).select_related("answer__label"):
            if not groups.setup.flaw(name.answer) and groups.setup.cover_the_same(name.answer.rule, answer.rule):
                drop_if_unused(member, name.answer.label, successor=answer.label)
        GroupName.objects.create(dataset=dataset, answer=answer, row=typical)
    return answer


def subset(dataset: Dataset, number: str) -> tuple[str, Rows]:
    """Return the rows behind `subset=group:3`."""
    grouping = Grouping.objects.filter(dataset=dataset).first()
    if grouping is None or grouping.basis != basis_of(Setup(dataset)):
        enqueue(REGROUP, dataset.id)
        raise Conflict(NOT_READY)
    if number not in [str(group["number"]) for group in grouping.groups]:
        raise InvalidInput(f"There is no group {number}.")
    return f"Group {number}", np.flatnonzero(np.frombuffer(grouping.by_row, np.uint8) == int(number))
