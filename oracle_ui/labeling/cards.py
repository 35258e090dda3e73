"""The card on which an expert gives a verdict, whether on a question, a rule of their own or a record."""

from dataclasses import dataclass, field
from typing import Any

from django.urls import reverse

import learners
from oracle_ui.datasets.models import Label, Membership
from oracle_ui.labeling.groups import Cells, Group, record_cells
from oracle_ui.labeling.models import Answer, Question, Subject
from oracle_ui.labeling.setup import Setup

STEPS = [
    {"share": share, "words": share.replace("_", " ").capitalize(), "low": low, "high": high}
    for share, (low, high) in learners.SHARES.items()
]
# Digits always give a share, so labels take the letters that no card uses for anything else.
LABEL_KEYS = "abcfhijkmoqrstvxz"


@dataclass
class Card:
    setup: Setup
    label: Label
    call: dict[str, Any]
    group: Group | None = None
    row: int | None = None
    cells: Cells = field(default_factory=list)
    question: Question | None = None
    earlier: Answer | None = None

    steps = STEPS

    @property
    def labels(self) -> list[Label]:
        """Of two labels, either one's share tells the other's, so a question needs no switch."""
        labels = self.setup.current_labels
        return [self.label] if self.question and len(labels) == 2 else labels

    @property
    def choices(self) -> list[tuple[Label, str]]:
        """Each label with its key, if one is left. Keys go by position, so adding or merging labels moves none."""
        # Beside a label named "B", key B for another would mislead.
        names = {label.name.casefold() for label in self.setup.labels_as_answered.values()}
        keys = dict(enumerate(key for key in LABEL_KEYS if key not in names))
        return [(label, keys.get(label.position, "")) for label in self.setup.current_labels]

    @property
    def marked_share(self) -> str | float | None:
        """The share that the expert has already said of this label."""
        if self.earlier:
            return self.earlier.share if self.earlier.label_id == self.label.id else None
        return self.group.share if self.group else None

    @property
    def send(self) -> dict[str, Any]:
        """The API call that static/js/card.js completes with the verdict."""
        body = {**self.call.get("body", {}), "seen_revision": self.setup.dataset.revision}
        return {**self.call, "body": body}


def question_card(member: Membership, question: Question) -> Card:
    card = _card(member, question, {"method": "POST", "url": reverse("api-answer-question", args=[question.id])})
    card.question = question
    return card


def change_card(member: Membership, answer: Answer) -> Card:
    card = _card(member, answer, {"method": "PUT", "url": reverse("api-answer", args=[answer.id])})
    card.earlier = answer
    return card


def rule_card(member: Membership, group: Group) -> Card:
    labels = group.setup.current_labels
    label = next((label for label in labels if label.name == group.label), labels[0])
    return Card(group.setup, label, _statement(member, conditions=group.rule.to_dicts()), group)


def record_card(member: Membership, row: int) -> Card | None:
    if not (setup := Setup(member.dataset)).current_labels:
        return None
    return Card(setup, setup.current_labels[0], _statement(member, row=row), row=row, cells=record_cells(member, row))


def _card(member: Membership, subject: Subject, call: dict[str, Any]) -> Card:
    setup = Setup(member.dataset)
    label = setup.labels[subject.label_id]
    if subject.row is not None:
        return Card(setup, label, call, row=subject.row, cells=record_cells(member, subject.row))
    return Card(setup, label, call, Group(setup, subject.rule, known_matches=subject.matches))


def _statement(member: Membership, **subject: Any) -> dict[str, Any]:
    url = reverse("api-answers", args=[member.dataset_id])
    return {"method": "POST", "url": url, "body": subject}
