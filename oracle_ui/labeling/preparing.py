"""The job that keeps a question waiting for every expert at work."""

from django.db.models import Q
from django.utils import timezone

from learners import Learner
from oracle_ui.datasets.models import Dataset
from oracle_ui.jobs.models import Job
from oracle_ui.labeling.models import LEASE, Question, State
from oracle_ui.labeling.setup import Setup
from oracle_ui.labeling.teaching import as_question, taught_learner


def prepare_questions(job: Job) -> None:
    dataset = job.dataset
    with job.step(0):
        outdated = Q(setup__lt=dataset.setup) | Q(leased_until__lt=timezone.now())
        dataset.questions.filter(outdated, state=State.PREPARED, text="").update(state=State.DROPPED)
    setup = Setup(dataset)
    if not (setup.can_learn and (experts := _experts_without_a_question(dataset))):
        return
    learner = _learner_with_open_questions(setup)
    for done, expert_id in enumerate(experts):
        asked = learner.ask(avoid=dataset.questions.columns_beyond(expert_id))
        with job.step(done / len(experts)):
            dataset.seats.filter(expert_id=expert_id).update(nothing_left_at=None if asked else dataset.revision)
            if asked:
                Question.objects.create(
                    dataset=dataset,
                    expert_id=expert_id,
                    setup=dataset.setup,
                    leased_until=timezone.now() + LEASE,
                    conditions=asked.conditions,
                    row=None if asked.row is None else int(setup.pool.rows[asked.row]),
                    label_id=int(asked.label),
                    matches=asked.matches,
                )


def _experts_without_a_question(dataset: Dataset) -> list[int | None]:
    """With nobody at work, that is `None`: whoever comes first."""
    at_work = dataset.seats.filter(last_asked__gt=timezone.now() - LEASE).order_by("last_asked")
    prepared = dataset.questions.filter(state=State.PREPARED, setup=dataset.setup, is_check=False)
    served = set(prepared.values_list("expert", flat=True))
    experts: list[int | None] = list(at_work.values_list("expert", flat=True))
    return [expert for expert in experts or [None] if expert not in served]


def _learner_with_open_questions(setup: Setup) -> Learner:
    # Questions are read before answers, so that one answered in between is seen twice and not missed.
    leased, declined = list(setup.dataset.questions.leased()), list(setup.dataset.questions.declined())
    learner = taught_learner(setup, setup.lessons(setup.answers_in_force()))
    for questions, note in ((leased, learner.hold), (declined, learner.skip)):
        for question in questions:
            if not setup.flaw(question):
                note(as_question(setup, question))
    return learner
