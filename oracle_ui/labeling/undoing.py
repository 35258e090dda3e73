"""Undoing an answer or a skip. Undo names its step, so one that comes twice or late never touches another."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from django.db.models import Q

from oracle_ui.datasets.changes import locked
from oracle_ui.datasets.models import Membership
from oracle_ui.errors import Conflict
from oracle_ui.labeling.answering import replaced_by, restore, retract
from oracle_ui.labeling.asking import reopen
from oracle_ui.labeling.models import Answer, Question, State

CHANGED_SINCE = "Nothing was undone: that answer has been changed since. The history shows what holds now."
ANSWERED_SINCE = "Nothing was undone: you have answered that question since."
SKIPPED_SINCE = "Nothing was undone: you have skipped that question again since."

Said = TypeVar("Said")  # an answer about a rule or a record, or one about a pair


@dataclass(frozen=True)
class Undone(Generic[Said]):
    answer: Said
    standing: Said | None  # what the expert says about those records now
    is_new: bool  # false if it had been undone before


def undo_answer(member: Membership, answer: Answer) -> Undone[Answer]:
    """Bring back the answer that this one replaced. With none, take it back, and ask its question again."""
    with locked(member.dataset) as dataset:
        original = answer.restores or answer
        latest = dataset.answers.filter(Q(id=original.id) | Q(restores=original)).latest("id")
        successor = dataset.answers.filter(supersedes=latest).first()
        if successor:
            if not (successor.is_retraction or successor.restores_id):
                raise Conflict(CHANGED_SINCE)
            return Undone(latest, _standing_after(successor), is_new=False)
        earlier = original.supersedes
        if earlier:
            rival = replaced_by(member, earlier)
            if rival and rival.id > latest.id:
                raise Conflict("Nothing was undone: you have answered about the earlier answer's records since.")
            return Undone(latest, restore(member, earlier, in_place_of=latest), is_new=True)
        retract(member, latest)
        if latest.question:
            reopen(latest.question)
        return Undone(latest, None, is_new=True)


def undo_skip(member: Membership, question: Question, turn: int | None = None) -> bool:
    """Ask a skipped question again. Return false if that was done before. Without a `turn`, any skip will do."""
    with locked(member.dataset):
        question.refresh_from_db()
        if question.answers.standing().exists():
            raise Conflict(ANSWERED_SINCE)
        if question.state != State.SKIPPED:
            return False
        if turn not in (None, question.turn):
            raise Conflict(SKIPPED_SINCE)
        reopen(question)
        return True


def start_over(member: Membership, question: Question) -> Answer | None:
    """Ask a question again, whatever became of it. Return the answer that was taken back."""
    with locked(member.dataset):
        question.refresh_from_db()
        answer = question.answers.standing().first()
        if answer:
            retract(member, answer)
        reopen(question)
        return answer


def _standing_after(answer: Answer) -> Answer | None:
    if answer.question:
        return answer.question.answers.standing().first()
    while successor := Answer.objects.filter(supersedes=answer).first():
        answer = successor
    return None if answer.is_retraction else answer
