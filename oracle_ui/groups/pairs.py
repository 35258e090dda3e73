"""Handing out "same kind?" questions and storing their answers. Sending the same again stores nothing."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from oracle_ui.datasets.changes import locked, log
from oracle_ui.datasets.models import Dataset, Membership
from oracle_ui.datasets.store import Pool
from oracle_ui.errors import Conflict, InvalidInput
from oracle_ui.groups.job_kinds import PREPARE_PAIRS, REGROUP
from oracle_ui.groups.models import IN_HAND, PairAnswer, PairQuestion, PairState
from oracle_ui.jobs.models import Job
from oracle_ui.jobs.services import enqueue, trouble
from oracle_ui.labeling.asking import NotYet
from oracle_ui.labeling.models import LEASE

NONE_LEFT_HOLDS = timedelta(minutes=1)  # others' leases run out, so it is worth looking again

Stored = tuple[PairAnswer, bool]  # and whether it is new


def next_pair(member: Membership) -> PairQuestion | None:
    """Return the expert's open pair, or None when none is left. Raise NotYet while one is being chosen."""
    with locked(member.dataset) as dataset:
        now, own = timezone.now(), dataset.pair_questions.filter(expert=member.user)
        own.filter(state=PairState.NONE_LEFT, leased_until__lt=now).delete()
        question = _in_hand(member) or _new_question(member)
        if question.state == PairState.OPEN:
            own.filter(id=question.id).update(leased_until=now + LEASE)
        elif question.state == PairState.WANTED and not Job.objects.of(PREPARE_PAIRS, dataset.id).unfinished().exists():
            enqueue(PREPARE_PAIRS, dataset.id)
    if question.state == PairState.WANTED:
        raise NotYet(trouble(PREPARE_PAIRS, dataset.id))
    return question if question.state == PairState.OPEN else None


def answer_pair(member: Membership, question: PairQuestion, same: bool) -> Stored:
    with locked(member.dataset):
        if earlier := question.answers.standing().first():
            if earlier.same != same:
                raise Conflict("This already has a different answer. You can change it in the history.")
            return earlier, False
        _move(question, PairState.ANSWERED)
        return _append(member, question.rows, same, question.id), True


def state_pair(member: Membership, rows: list[int], same: bool) -> Stored:
    """Answer about any two records. It replaces what the same expert said about them."""
    with locked(member.dataset) as dataset:
        pool = Pool.of(dataset)
        if rows[0] == rows[1] or any(pool.position(row) is None for row in rows):
            raise InvalidInput("Give the rows of two different records.")
        about_them = Q(first=rows[0], second=rows[1]) | Q(first=rows[1], second=rows[0])
        earlier = list(dataset.pair_answers.standing().filter(about_them, expert=member.user))
        if earlier and all(answer.same == same for answer in earlier):
            return earlier[-1], False
        for answer in earlier:
            retract(member, answer)
        return _append(member, rows, same, earlier[-1].question_id if earlier else None), True


def skip(member: Membership, question: PairQuestion) -> None:
    with locked(member.dataset):
        if question.answers.standing().exists():
            raise Conflict("This question is already answered.")
        _move(question, PairState.SKIPPED)


def retract(member: Membership, answer: PairAnswer) -> None:
    with locked(member.dataset) as dataset:
        if dataset.pair_answers.standing().filter(id=answer.id).update(taken_back=timezone.now()):
            log(member, "took back", f"comparison {answer.id}")
            _answers_changed(dataset)


def undo(member: Membership, question: PairQuestion) -> None:
    """Take back the answer or the skip, and ask the question again."""
    with locked(member.dataset) as dataset:
        for answer in question.answers.standing():
            retract(member, answer)
        in_hand = dataset.pair_questions.filter(expert=member.user, state__in=IN_HAND)
        in_hand.filter(first=None).delete()
        in_hand.update(state=PairState.SET_ASIDE)
        _move(question, PairState.OPEN)


def _in_hand(member: Membership) -> PairQuestion | None:
    question = member.dataset.pair_questions.filter(expert=member.user, state__in=IN_HAND).first()
    if question and any(Pool.of(member.dataset).position(row) is None for row in question.rows):
        question.delete()  # a record was erased while the job chose it
        return None
    return question


def _new_question(member: Membership) -> PairQuestion:
    question = PairQuestion(dataset=member.dataset, expert=member.user, leased_until=timezone.now() + LEASE)
    if repeated := _due_for_a_second_opinion(member):
        question.first, question.second, question.repeats_id = repeated.first, repeated.second, repeated.question_id
        question.state = PairState.OPEN
    else:
        enqueue(PREPARE_PAIRS, member.dataset_id)
    question.save()
    return question


def _due_for_a_second_opinion(member: Membership) -> PairAnswer | None:
    dataset = member.dataset
    answered = dataset.pair_questions.filter(state=PairState.ANSWERED, repeats=None).count()
    if dataset.pair_questions.exclude(repeats=None).count() + 1 > dataset.second_opinion_rate * answered:
        return None
    unrepeated = {"question__isnull": False, "question__repeats": None, "question__second_opinion": None}
    return dataset.pair_answers.counted().filter(**unrepeated).exclude(expert=member.user).last()


def _move(question: PairQuestion, state: PairState) -> None:
    if not PairQuestion.objects.filter(id=question.id).update(state=state, leased_until=timezone.now() + LEASE):
        raise Conflict("One of these records has been erased.")


def _append(member: Membership, rows: list[int], same: bool, question_id: int | None) -> PairAnswer:
    dataset = member.dataset
    dataset.seats.get_or_create(expert=member.user)  # so that an admin can withdraw these answers too
    answer = dataset.pair_answers.create(
        expert=member.user, question_id=question_id, first=rows[0], second=rows[1], same=same
    )
    log(member, "answered", f"comparison {answer.id}")
    _answers_changed(dataset)
    return answer


def _answers_changed(dataset: Dataset) -> None:
    dataset.pair_questions.filter(state=PairState.NONE_LEFT).delete()
    enqueue(REGROUP, dataset.id)
