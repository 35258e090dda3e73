"""Pairs and their answers as a given member may see them."""

from dataclasses import dataclass

from django.http import Http404, HttpRequest
from rest_framework.request import Request

from oracle_ui.datasets.access import member_who_can
from oracle_ui.datasets.models import Can, Membership
from oracle_ui.groups.models import Grouping, PairAnswer, PairAnswerQuerySet, PairQuestion
from oracle_ui.labeling import replies

MOST_CONTRADICTIONS = 20


@dataclass(frozen=True)
class Entry:
    answer: PairAnswer
    expert: str
    is_withdrawn: bool
    can_change: bool
    can_retract: bool

    @property
    def set_aside(self) -> str:
        return "An admin withdrew it." if self.is_withdrawn else ""


@dataclass(frozen=True)
class Contradiction:
    left_out: Entry
    against: list[Entry]


def answers_seen_by(member: Membership) -> PairAnswerQuerySet:
    """An expert sees only their own, so that a second opinion stays blind."""
    answers = member.dataset.pair_answers.standing().select_related("expert")
    return answers if member.may(Can.BROWSE) else answers.filter(expert=member.user)


def entries(member: Membership, answers: list[PairAnswer]) -> list[Entry]:
    withdrawn = set(member.dataset.seats.filter(withdrawn=True).values_list("expert", flat=True))
    listed = []
    for answer in answers:
        is_own = answer.expert_id == member.user_id
        name = str(answer.expert) if is_own or member.may(Can.BROWSE) else "another expert"
        can_change = is_own and member.may(Can.ANSWER)
        listed.append(
            Entry(answer, name, answer.expert_id in withdrawn, can_change, can_change or member.may(Can.MANAGE))
        )
    return listed


def saved(entry: Entry) -> str:
    """Tell the expert what became of the answer that they sent."""
    if entry.answer.taken_back:
        return replies.SUPERSEDED
    return replies.saved(str(entry.answer), entry.set_aside)


def contradictions(member: Membership, grouping: Grouping) -> list[Contradiction]:
    """Return the newest that still stand. An expert gets those that they have a part in."""
    if not grouping.contradictions:
        return []
    counted = member.dataset.pair_answers.counted().select_related("expert")
    by_id = {entry.answer.id: entry for entry in entries(member, list(counted))}
    chains = [[by_id[one] for one in ids] for ids in reversed(grouping.contradictions) if by_id.keys() >= set(ids)]
    seen = [chain for chain in chains if member.may(Can.BROWSE) or any(entry.can_change for entry in chain)]
    return [Contradiction(chain[0], chain[1:]) for chain in seen[:MOST_CONTRADICTIONS]]


def own_question(request: HttpRequest | Request, question_id: int) -> tuple[Membership, PairQuestion]:
    question = PairQuestion.objects.filter(id=question_id).exclude(first=None).first()
    member = member_who_can(Can.ANSWER, request, question.dataset_id if question else 0)
    if question is None or question.expert_id != member.user_id:
        raise Http404("Not found.")
    return member, question


def own_answer(request: HttpRequest | Request, answer_id: int) -> tuple[Membership, PairAnswer]:
    member, answer = retractable_answer(request, answer_id)
    if answer.expert_id != member.user_id:
        raise Http404("Not found.")
    return member, answer


def retractable_answer(request: HttpRequest | Request, answer_id: int) -> tuple[Membership, PairAnswer]:
    answer = PairAnswer.objects.filter(id=answer_id).first()
    member = member_who_can(Can.ANSWER, request, answer.dataset_id if answer else 0)
    if answer is None or not (answer.expert_id == member.user_id or member.may(Can.MANAGE)):
        raise Http404("Not found.")
    return member, answer
