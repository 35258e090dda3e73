"""Handing out questions."""

from django.utils import timezone

from learners.rules import Rule
from oracle_ui.datasets.changes import locked, log
from oracle_ui.datasets.models import Dataset, Label, Membership
from oracle_ui.errors import Conflict, InvalidInput
from oracle_ui.jobs import kinds
from oracle_ui.jobs.services import enqueue, trouble
from oracle_ui.labeling.checks import check_is_due, draw_check
from oracle_ui.labeling.label_names import with_names_of
from oracle_ui.labeling.models import LEASE, Question, State
from oracle_ui.labeling.setup import Setup
from oracle_ui.labeling.sightings import note_shown

RECENT = 20  # answers considered for a second opinion
ASKED_AGAIN = "That wasn't skipped: the question has been asked anew since, perhaps in another tab."


class NotYet(Exception):
    """The next question is being prepared. The message, if any, says what is holding it up."""


def next_question(member: Membership, *, check: bool = False) -> Question | None:
    """Return the expert's open question, opening one if need be, or None when none is left.

    With `check`, that is a spot check, and any other open question waits its turn.
    """
    with locked(member.dataset) as dataset:
        setup, now = Setup(dataset), timezone.now()
        if not setup.can_learn:
            raise Conflict("Questions start once there are two labels. Name some groups, or ask an admin to add them.")
        if not dataset.seats.filter(expert=member.user).update(last_asked=now):
            dataset.seats.create(expert=member.user, last_asked=now)
        waiting = list(dataset.questions.waiting_for(member.user_id))
        question = _still_open(waiting, setup)
        if check and not (question and question.is_check):
            _set_back(dataset, member.user_id)
            question = draw_check(setup, member.user_id)
        elif question is None:
            question = _new_question(member, setup, waiting)
        if question is not None:
            question.state, question.expert, question.leased_until = State.OPEN, member.user, now + LEASE
            question.label, question.text = setup.labels[question.label_id], setup.words_for(question)
            # Of two labels, either one's share tells the other's. Always the same one keeps each key's meaning.
            if len(setup.current_labels) == 2:
                question.label = setup.current_labels[0]
            elif question.row is not None and not (question.is_check or question.repeats_id):
                note_shown(member, [question.row])  # the label that it proposes is the model's
            question.label_names = with_names_of(setup.current_labels, question.label_names)
            question.seen_revision = dataset.revision
            question.save()
    if question or check or dataset.seats.filter(expert=member.user, nothing_left_at=dataset.revision).exists():
        return question
    raise NotYet(trouble(kinds.PREPARE_QUESTIONS, dataset.id))


def request_question(member: Membership, subject: Rule | int, label: Label | None = None) -> Question:
    """Put a rule or a row ahead of the learner's own questions, for whichever expert asks first."""
    with locked(member.dataset) as dataset:
        setup = Setup(dataset)
        if not setup.can_learn:
            raise Conflict("Experts can be asked once there are two labels.")
        question = Question(dataset=dataset, state=State.REQUESTED, setup=dataset.setup, leased_until=timezone.now())
        question.label = label or setup.current_labels[0]
        if isinstance(subject, Rule):
            question.conditions = setup.usable(subject).to_dicts()
            question.matches = int(setup.pool.matches(question.rule, dataset).sum())
        else:
            question.row, question.matches = subject, int(setup.pool.position(subject) is not None)
        if not question.matches:
            raise InvalidInput("There is no such record to ask about.")
        for waiting in dataset.questions.filter(state=State.REQUESTED, row=question.row):
            if waiting.is_about_same(question):
                return waiting
        question.save()
        log(member, "requested", f"question {question.id}")
    return question


def skip(member: Membership, question: Question, reason: str = "", column: str = "", turn: int | None = None) -> None:
    """Note that the expert can't say. With a `column`, they aren't asked about that column again.

    With the `turn` that they saw, a skip that arrives again after it was undone is refused.
    """
    if column and column not in question.rule.columns:
        raise InvalidInput(f"This question has no condition on “{column}”.")
    with locked(member.dataset):
        question.refresh_from_db()
        if question.state in (State.ANSWERED, State.SHARPENED):
            raise Conflict("This question is already answered.")
        if turn not in (None, question.turn):
            raise Conflict(ASKED_AGAIN)
        question.state = State.SKIPPED
        question.skip_reason = question.skip_reason or reason
        question.unjudgeable_column = question.unjudgeable_column or column
        question.save()


def reopen(question: Question) -> None:
    """Put a question in front of its expert again; the one that they have waits its turn. Call it under the lock."""
    _set_back(question.dataset, question.expert_id)
    question.state, question.leased_until = State.OPEN, timezone.now() + LEASE
    question.skip_reason = question.unjudgeable_column = ""
    question.turn += 1
    question.save()


def _set_back(dataset: Dataset, expert_id: int | None) -> None:
    dataset.questions.filter(expert_id=expert_id, state=State.OPEN).update(state=State.PREPARED)


def _new_question(member: Membership, setup: Setup, waiting: list[Question]) -> Question | None:
    dataset = member.dataset
    if check_is_due(dataset) and (check := draw_check(setup, member.user_id, only_blind=True)):
        return check
    enqueue(kinds.PREPARE_QUESTIONS, dataset.id)
    beyond = dataset.questions.columns_beyond(member.user_id)
    return (
        _requested(waiting, setup, beyond)
        or _second_opinion(member, setup, beyond)
        or _prepared(waiting, setup, beyond)
    )


def _still_open(waiting: list[Question], setup: Setup) -> Question | None:
    question = next((one for one in waiting if one.state == State.OPEN), None)
    if question and setup.flaw(question):
        _drop(question)
        return None
    return question


def _requested(waiting: list[Question], setup: Setup, beyond: set[str]) -> Question | None:
    requested = (one for one in waiting if one.state == State.REQUESTED)
    return next((one for one in requested if not (one.rule.columns & beyond or setup.flaw(one))), None)


def _prepared(waiting: list[Question], setup: Setup, beyond: set[str]) -> Question | None:
    for question in waiting:
        if question.state != State.PREPARED:
            continue
        # One with a text was shown and set back, so it outlasts a change of setup while it makes sense.
        if question.setup == setup.dataset.setup or (question.text and not setup.flaw(question)):
            if not question.rule.columns & beyond:
                return question
            _drop(question)
    return None


def _second_opinion(member: Membership, setup: Setup, beyond: set[str]) -> Question | None:
    """Repeat what someone else answered, if too few questions had a second opinion. Nothing shows it as a repeat."""
    dataset = member.dataset
    if not (dataset.seats.exclude(expert=member.user).exists() and _second_opinion_is_due(dataset)):
        return None
    unrepeated = {"question__state": State.ANSWERED, "question__repeats": None, "question__second_opinion": None}
    others = dataset.answers.counted().filter(**unrepeated, question__is_check=False).exclude(expert=member.user)
    for answer in others.reverse()[:RECENT]:
        if not (answer.rule.columns & beyond or setup.suspension(answer)):
            subject = {field: getattr(answer, field) for field in ("conditions", "row", "matches")}
            # A share needs the same label to be compared with. A record's label would give the first answer away.
            subject["label_id"] = answer.label_id if answer.row is None else setup.current_labels[0].id
            return Question(dataset=dataset, setup=dataset.setup, repeats_id=answer.question_id, **subject)
    return None


def _second_opinion_is_due(dataset: Dataset) -> bool:
    answered = dataset.questions.filter(state=State.ANSWERED, repeats=None, is_check=False).count()
    repeated = dataset.questions.exclude(repeats=None).count()
    return repeated + 1 <= dataset.second_opinion_rate * answered


def _drop(question: Question) -> None:
    question.state = State.DROPPED
    question.save(update_fields=["state"])
