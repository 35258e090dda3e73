"""Answers as a given member may see them."""

from collections.abc import Iterable
from dataclasses import dataclass

from oracle_ui.datasets.models import Can, Label, Membership
from oracle_ui.labeling.models import Answer, AnswerQuerySet, Subject
from oracle_ui.labeling.setup import Setup

CONCEALED = "Records picked by a column that is now private"


@dataclass(frozen=True)
class Entry:
    answer: Answer
    text: str
    conditions: list[dict[str, object]]
    label: Label  # as it was answered
    counts_as: Label  # the same, or the one that it has been merged into
    set_aside: str  # why it doesn't count, if it doesn't
    can_change: bool

    @property
    def since(self) -> str:
        """What has become of the label, if its name is no longer the one that was answered."""
        if self.label != self.counts_as:
            return f"since merged into {self.counts_as}"
        return "" if self.answer.label_name == self.label.name else f"since renamed to {self.label}"

    @property
    def label_words(self) -> str:
        return f"{self.answer.label_name} ({self.since})" if self.since else self.answer.label_name


def answers_seen_by(member: Membership) -> AnswerQuerySet:
    """An expert sees only their own, so that a second opinion stays blind."""
    answers = member.dataset.answers.standing().select_related("expert", "question")
    return answers if member.may(Can.BROWSE) else answers.filter(expert=member.user)


class Reader:
    def __init__(self, member: Membership) -> None:
        self.member, self.setup = member, Setup(member.dataset)

    def may_read(self, subject: Subject) -> bool:
        return self.member.may(Can.BROWSE) or subject.rule.columns <= self.setup.vocabulary.keys()

    def text_of(self, subject: Subject) -> str:
        """Use today's names where the rule still makes sense, and else the words that were shown."""
        if not self.may_read(subject):
            return CONCEALED
        return subject.text if self.setup.flaw(subject) else self.setup.words_for(subject)

    def entries(self, answers: Iterable[Answer]) -> list[Entry]:
        member, setup = self.member, self.setup
        withdrawn = set(member.dataset.seats.filter(withdrawn=True).values_list("expert", flat=True))
        return [
            Entry(
                answer,
                self.text_of(answer),
                answer.conditions if self.may_read(answer) else [],
                setup.labels_as_answered[answer.label_id],
                setup.labels[answer.label_id],
                "An admin withdrew it." if answer.expert_id in withdrawn else setup.suspension(answer),
                can_change=answer.expert_id == member.user_id and member.may(Can.ANSWER) and not setup.flaw(answer),
            )
            for answer in answers
        ]

    def entries_by_id(self, ids: Iterable[int]) -> dict[int, Entry]:
        """Return those of the answers that still stand and that the member may see."""
        return {entry.answer.id: entry for entry in self.entries(answers_seen_by(self.member).filter(id__in=list(ids)))}
