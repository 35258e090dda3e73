"""The answers, skips and open questions in force. With the pool and the seed, they decide everything."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from learners.questions import Subject
from learners.rules import Rule


@dataclass(frozen=True)
class Told:
    """One answer: between `low` and `high` of the subject's records have the label at position `label`."""

    subject: Subject
    label: int
    low: float
    high: float
    weight: float = 1.0
    expert: Hashable = None
    volunteered: bool = False  # the expert chose the subject

    @property
    def sort_key(self) -> tuple[object, ...]:
        return sort_key(self.subject), self.label, self.low, self.high, self.weight, repr(self.expert), self.volunteered


@dataclass
class History:
    told: list[Told] = field(default_factory=list)
    skipped: set[Subject] = field(default_factory=set)
    open: dict[Subject, int] = field(default_factory=dict)  # with the proposed label

    @property
    def asked(self) -> set[Subject]:
        return {*(told.subject for told in self.told), *self.skipped, *self.open}

    @property
    def waiting(self) -> list[tuple[Subject, int]]:
        """The open questions that nobody has answered or skipped, in an order that doesn't depend on replay."""
        closed = {*(told.subject for told in self.told), *self.skipped}
        return [(subject, self.open[subject]) for subject in sorted(self.open.keys() - closed, key=sort_key)]


def sort_key(subject: Subject) -> str:
    return repr(sorted(map(repr, subject.conditions)) if isinstance(subject, Rule) else subject)
