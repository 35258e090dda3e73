"""Storing answers. Each function can be called again with the same arguments, and then stores nothing."""

from copy import copy
from dataclasses import dataclass, replace
from uuid import UUID

from learners.rules import Rule
from oracle_ui.datasets.changes import evidence_changed, locked, log
from oracle_ui.datasets.models import Membership
from oracle_ui.errors import Conflict, InvalidInput
from oracle_ui.labeling.checks import has_seen_label
from oracle_ui.labeling.label_names import LabelNames, label_meant, with_names_of
from oracle_ui.labeling.models import Answer, Question, Seat, State
from oracle_ui.labeling.setup import Setup

Stored = tuple[Answer, bool]  # and whether it is new


@dataclass(frozen=True)
class Verdict:
    label: str | int  # a name or an id
    share: str | float | None = None
    guess: bool = False
    seen_revision: int | None = None  # the dataset's, when the expert was shown the labels


def answer_question(
    member: Membership, question: Question, verdict: Verdict, sharper: Rule | None = None, key: UUID | None = None
) -> Stored:
    """Answer a question or, if it depends, the `sharper` rule in its place."""
    answer = _sharpened(member, question, sharper)
    with locked(member.dataset):
        if verdict.seen_revision is None:
            verdict = replace(verdict, seen_revision=question.seen_revision)
        _judge(member, answer, verdict, question.label_names)
        if earlier := _sent_before(member, key) or question.answers.standing().first():
            return _same_or_conflict(earlier, answer), False
        question.state = State.ANSWERED if answer.is_about_same(question) else State.SHARPENED
        question.save(update_fields=["state"])
        answer.question = question
        answer.key = key
        return _append(member, answer, "answered"), True


def state_rule(member: Membership, rule: Rule, verdict: Verdict, key: UUID | None = None) -> Stored:
    answer = _about_rule(member, rule)
    with locked(member.dataset) as dataset:
        stored, is_new = _volunteer(member, answer, verdict, key)
        if is_new:  # the questions that wait were chosen without it
            dataset.questions.waiting_for(member.user_id).filter(state=State.PREPARED, text="").delete()
    return stored, is_new


def label_record(member: Membership, row: int, verdict: Verdict, key: UUID | None = None) -> Stored:
    setup, answer = Setup(member.dataset), Answer(row=row, matches=1)
    if setup.flaw(answer):
        raise InvalidInput(f"There is no record {row}.")
    answer.text = setup.words_for(answer)
    return _volunteer(member, answer, verdict, key)


def change_answer(
    member: Membership, old: Answer, verdict: Verdict, sharper: Rule | None = None, key: UUID | None = None
) -> Stored:
    answer = _sharpened(member, old, sharper)
    with locked(member.dataset) as dataset:
        # The history names an answer's label as it was said, so that name is good here even after a merge.
        _judge(member, answer, verdict, with_names_of([old.label, *dataset.labels.current()], {}))
        if sent_before := _sent_before(member, key):
            return _same_or_conflict(sent_before, answer), False
        if dataset.answers.filter(supersedes=old).exists():
            successor = dataset.answers.standing().filter(supersedes=old).first()
            if successor is None:
                raise Conflict("This answer has been changed or taken back since. The history shows what holds now.")
            return _same_or_conflict(successor, answer), False
        answer.supersedes = old
        answer.question_id = old.question_id
        answer.key = key
        return _append(member, answer, "changed"), True


def retract(member: Membership, answer: Answer) -> None:
    with locked(member.dataset):
        if successor := Answer.objects.filter(supersedes=answer).first():
            if not successor.is_retraction:
                raise Conflict("This answer has been changed since.")
            return
        retraction = _copy_of(answer, supersedes=answer)
        retraction.is_retraction = True
        _append(member, retraction, "took back")


def restore(member: Membership, earlier: Answer, in_place_of: Answer) -> Answer:
    """Bring an earlier answer back as a new row. Call it under the lock."""
    restored = _copy_of(earlier, supersedes=in_place_of)
    restored.restores_id = earlier.restores_id or earlier.id
    log(member, "undid", f"answer {in_place_of.id}", in_place_of.id)
    return _append(member, restored, "brought back")


def replaced_by(member: Membership, answer: Answer) -> Answer | None:
    """Return what the expert last said about the same records, if it can't stand beside `answer`."""
    dataset = member.dataset
    says_it_all = answer.row is not None or dataset.labels.current().count() == 2  # whichever label it names
    for earlier in dataset.answers.standing().filter(expert=member.user, row=answer.row).reverse():
        if earlier.is_about_same(answer) and (says_it_all or earlier.label_id == answer.label_id):
            return earlier
    return None


def set_withdrawn(member: Membership, seat: Seat, withdrawn: bool) -> None:
    """Leave all of one person's answers out of the labels, or let them count again."""
    with locked(member.dataset) as dataset:
        seat.withdrawn = withdrawn
        seat.save(update_fields=["withdrawn"])
        log(member, "withdrew" if withdrawn else "restored", f"the answers of {seat}")
        evidence_changed(dataset)


def _volunteer(member: Membership, answer: Answer, verdict: Verdict, key: UUID | None) -> Stored:
    """Store an answer that nobody asked for. It replaces what the same expert said about the same records."""
    with locked(member.dataset) as dataset:
        _judge(member, answer, verdict, {})
        if sent_before := _sent_before(member, key):
            return _same_or_conflict(sent_before, answer), False
        if earlier := replaced_by(member, answer):
            answer.supersedes = earlier
            answer.question_id = earlier.question_id
        answer.key = key
        dataset.seats.get_or_create(expert=member.user)
        return _append(member, answer, "stated"), True


def _sharpened(member: Membership, subject: Question | Answer, sharper: Rule | None) -> Answer:
    if sharper is None:
        return Answer(conditions=subject.conditions, row=subject.row, text=subject.text, matches=subject.matches)
    question = subject if isinstance(subject, Question) else subject.question
    if question and question.is_check:
        raise InvalidInput("A spot check is about its one record. Give that record's label, without conditions.")
    return _about_rule(member, sharper)


def _about_rule(member: Membership, rule: Rule) -> Answer:
    setup = Setup(member.dataset)
    rule = setup.usable(rule)
    answer = Answer(conditions=rule.to_dicts(), matches=int(setup.pool.matches(rule, member.dataset).sum()))
    if not answer.matches:
        raise InvalidInput("No record meets all of these conditions.")
    answer.text = setup.words_for(answer)
    return answer


def _judge(member: Membership, answer: Answer, verdict: Verdict, shown: LabelNames) -> None:
    dataset = member.dataset
    answer.expert = member.user
    answer.label = label_meant(dataset, verdict.label, shown)
    answer.share = verdict.share
    answer.is_guess = verdict.guess
    answer.seen_revision = dataset.revision
    if verdict.seen_revision is not None:
        answer.seen_revision = min(verdict.seen_revision, dataset.revision)
    if answer.row is None:
        if verdict.share is None:
            raise InvalidInput("Say how often the label applies: the share is missing.")
        return
    # A record has a label or it hasn't, so "rarely" must never give it that label.
    if verdict.share is not None and answer.bounds[0] < 0.5:
        others = list(dataset.labels.current().exclude(id=answer.label_id))
        has_widened = answer.seen_revision < answer.label.widened_at
        if len(others) > 1 or has_widened or answer.bounds[1] > 0.5:
            raise InvalidInput("This is about one record. Give the label that it has, without a share.")
        answer.label = others[0]
    answer.share = "almost_always"


def _sent_before(member: Membership, key: UUID | None) -> Answer | None:
    return member.dataset.answers.filter(expert=member.user, key=key).first() if key else None


def _copy_of(answer: Answer, supersedes: Answer) -> Answer:
    duplicate = copy(answer)
    duplicate.pk = None
    duplicate._state.adding = True
    duplicate.key = None
    duplicate.restores = None
    duplicate.supersedes = supersedes
    return duplicate


def _same_or_conflict(stored: Answer, sent: Answer) -> Answer:
    verdicts = [(answer.label_id, answer.share, answer.is_guess) for answer in (stored, sent)]
    if stored.is_retraction or verdicts[0] != verdicts[1] or not stored.is_about_same(sent):
        raise Conflict("This already has a different answer. You can change it in the history.")
    return stored


def _append(member: Membership, answer: Answer, action: str) -> Answer:
    dataset = member.dataset
    evidence_changed(dataset)
    if not (answer.is_retraction or answer.restores_id):  # those are copies
        answer.label_name = answer.label.name
        answer.saw_label = answer.question is not None and has_seen_label(answer.question)
    answer.dataset, answer.revision, answer.pool_size = dataset, dataset.revision, dataset.rows
    answer.save()
    about = answer.supersedes_id if answer.is_retraction else answer.id
    log(member, action, f"answer {about}", about)
    return answer
