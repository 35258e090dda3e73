"""Handing out "same kind?" questions and storing their answers. Sending the same again stores nothing."""

from datetime import timedelta
from uuid import UUID

from django.db.models import F, Q
from django.utils import timezone

from oracle_ui.datasets.changes import locked, log
from oracle_ui.datasets.models import Dataset, Membership
from oracle_ui.datasets.store import Pool
from oracle_ui.errors import Conflict, InvalidInput
from oracle_ui.groups.job_kinds import PREPARE_PAIRS, REGROUP
from oracle_ui.groups.models import IN_HAND, PairAnswer, PairQuestion, PairState
from oracle_ui.jobs.models import Job
from oracle_ui.jobs.services import enqueue, trouble
from oracle_ui.labeling.asking import ASKED_AGAIN, NotYet
from oracle_ui.labeling.models import LEASE
from oracle_ui.labeling.undoing import ANSWERED_SINCE, CHANGED_SINCE, SKIPPED_SINCE, Undone

NONE_LEFT_HOLDS = timedelta(minutes=1)  # others' leases run out, so it is worth looking again
ERASED = "One of these records has been erased."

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


def answer_pair(member: Membership, question: PairQuestion, same: bool, key: UUID | None = None) -> Stored:
    with locked(member.dataset):
        sent_before = question.answers.filter(key=key).first() if key else None
        if earlier := sent_before or question.answers.standing().first():
            if earlier.same != same:
                raise Conflict("This already has a different answer. You can change it in the history.")
            return earlier, False
        _move(question, PairState.ANSWERED)
        answer = PairAnswer(question=question, first=question.rows[0], second=question.rows[1], same=same, key=key)
        return _append(member, answer), True


def state_pair(member: Membership, rows: list[int], same: bool) -> Stored:
    """Answer about any two records. It replaces what the same expert said about them."""
    with locked(member.dataset) as dataset:
        pool = Pool.of(dataset)
        if rows[0] == rows[1] or any(pool.position(row) is None for row in rows):
            raise InvalidInput("Give the rows of two different records.")
        earlier = _said_about(member, rows)
        if earlier and all(answer.same == same for answer in earlier):
            return earlier[-1], False
        answer = PairAnswer(first=rows[0], second=rows[1], same=same)
        for replaced in earlier:
            retract(member, replaced)
            answer.supersedes = replaced
            answer.question_id = replaced.question_id
        return _append(member, answer), True


def skip(member: Membership, question: PairQuestion, turn: int | None = None) -> None:
    """With the `turn` that the expert saw, a skip that arrives again after it was undone is refused."""
    with locked(member.dataset):
        _refresh(question)
        if question.answers.standing().exists():
            raise Conflict("This question is already answered.")
        if turn not in (None, question.turn):
            raise Conflict(ASKED_AGAIN)
        _move(question, PairState.SKIPPED)


def retract(member: Membership, answer: PairAnswer, action: str = "took back") -> None:
    with locked(member.dataset) as dataset:
        if dataset.pair_answers.standing().filter(id=answer.id).update(taken_back=timezone.now()):
            log(member, action, f"comparison {answer.id}")
            _answers_changed(dataset)


def undo_answer(member: Membership, answer: PairAnswer) -> Undone[PairAnswer]:
    """Bring back the answer that this one replaced. With none, take it back, and ask its question again."""
    with locked(member.dataset) as dataset:
        original = answer.restores or answer
        latest = dataset.pair_answers.filter(Q(id=original.id) | Q(restores=original)).order_by("id").last()
        if latest is None:
            raise Conflict(ERASED)
        if dataset.pair_answers.filter(supersedes=latest, restores=None).exists():
            raise Conflict(CHANGED_SINCE)
        is_new = latest.taken_back is None
        if is_new and original.supersedes:
            _restore(member, original.supersedes, in_place_of=latest)
        elif is_new:
            retract(member, latest)
            if latest.question:
                _reopen(latest.question)
        standing = _said_about(member, latest.rows)
        return Undone(latest, standing[-1] if standing else None, is_new)


def undo_skip(member: Membership, question: PairQuestion, turn: int | None = None) -> bool:
    """Ask a skipped pair again. Return false if that was done before. Without a `turn`, any skip will do."""
    with locked(member.dataset):
        _refresh(question)
        if question.answers.standing().exists():
            raise Conflict(ANSWERED_SINCE)
        if question.state != PairState.SKIPPED:
            return False
        if turn not in (None, question.turn):
            raise Conflict(SKIPPED_SINCE)
        _reopen(question)
        return True


def start_over(member: Membership, question: PairQuestion) -> PairAnswer | None:
    """Ask a pair again, whatever became of it. Return the answer that was taken back."""
    with locked(member.dataset):
        answer = question.answers.standing().first()
        if answer:
            retract(member, answer)
        _reopen(question)
        return answer


def _said_about(member: Membership, rows: list[int]) -> list[PairAnswer]:
    own = member.dataset.pair_answers.standing().filter(expert=member.user)
    return list(own.filter(first__in=rows, second__in=rows))


def _restore(member: Membership, earlier: PairAnswer, in_place_of: PairAnswer) -> None:
    retract(member, in_place_of, "undid")
    restored = PairAnswer(
        question_id=earlier.question_id,
        first=earlier.first,
        second=earlier.second,
        same=earlier.same,
        supersedes=in_place_of,
        restores_id=earlier.restores_id or earlier.id,
    )
    _append(member, restored, "brought back")


def _reopen(question: PairQuestion) -> None:
    in_hand = question.dataset.pair_questions.filter(expert_id=question.expert_id, state__in=IN_HAND)
    in_hand.filter(first=None).delete()
    in_hand.update(state=PairState.SET_ASIDE)
    _move(question, PairState.OPEN)
    PairQuestion.objects.filter(id=question.id).update(turn=F("turn") + 1)


def _refresh(question: PairQuestion) -> None:
    try:
        question.refresh_from_db()
    except PairQuestion.DoesNotExist:
        raise Conflict(ERASED) from None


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
        raise Conflict(ERASED)


def _append(member: Membership, answer: PairAnswer, action: str = "answered") -> PairAnswer:
    dataset = member.dataset
    dataset.seats.get_or_create(expert=member.user)  # so that an admin can withdraw these answers too
    answer.dataset = dataset
    answer.expert = member.user
    answer.save()
    log(member, action, f"comparison {answer.id}")
    _answers_changed(dataset)
    return answer


def _answers_changed(dataset: Dataset) -> None:
    dataset.pair_questions.filter(state=PairState.NONE_LEFT).delete()
    enqueue(REGROUP, dataset.id)
