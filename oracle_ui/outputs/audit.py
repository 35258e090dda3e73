"""The audit log in words. It stores only the ids of answers, whose sentences are looked up for the reader."""

from collections.abc import Iterable
from dataclasses import dataclass

from oracle_ui.datasets.models import Event, Membership
from oracle_ui.labeling.history import Entry, Reader


@dataclass(frozen=True)
class Line:
    event: Event
    entry: Entry | None

    @property
    def detail(self) -> str:
        return f"{self.event.detail}. {self.event.text}" if self.event.text else self.event.detail


def lines_of(member: Membership, events: Iterable[Event]) -> list[Line]:
    events = list(events)
    answers = member.dataset.answers.filter(id__in=[event.answer_id for event in events if event.answer_id])
    entries = {entry.answer.id: entry for entry in Reader(member).entries(answers.select_related("expert", "question"))}
    return [Line(event, entries.get(event.answer_id or 0)) for event in events]
