import pytest
from django.utils import timezone

from oracle_ui.datasets.models import Dataset
from oracle_ui.discovery.job_kinds import ANALYSE
from oracle_ui.jobs import kinds, worker
from oracle_ui.jobs.deputies import MOST_DEPUTIES, open_to
from oracle_ui.jobs.kinds import Queue
from oracle_ui.jobs.models import Job, State
from oracle_ui.surveys.job_kinds import SURVEY


@pytest.fixture
def first():
    return Dataset.objects.create(name="first")


@pytest.fixture
def second():
    return Dataset.objects.create(name="second")


def job(kind, dataset, target, state=State.QUEUED):
    return Job.objects.create(kind=kind.name, within=dataset, target=target, state=state, heartbeat=timezone.now())


def test_datasets_take_turns(first, second, monkeypatch):
    order = []
    monkeypatch.setattr("oracle_ui.discovery.running.analyse", lambda job: order.append(job.target))
    for target, dataset in enumerate([first, first, first, second, second]):
        job(ANALYSE, dataset, target)
    worker.work(Queue.MINING)
    assert order == [0, 3, 1, 4, 2]


def test_a_deputy_takes_only_what_nobody_serves(first, second):
    job(ANALYSE, first, 1, State.RUNNING)
    job(ANALYSE, first, 2)
    job(SURVEY, None, 1, State.RUNNING)
    job(SURVEY, None, 1)
    unserved = [job(kinds.READ_FILE, first, first.id), job(ANALYSE, second, 3), job(SURVEY, None, 2)]
    assert list(open_to(1, []).due()) == unserved
    assert list(open_to(MOST_DEPUTIES, []).due()) == unserved[:2]


def test_a_dataset_whose_job_was_called_off_gets_no_second_process_while_the_first_is_busy(first, second):
    job(kinds.RELABEL, first, first.id)
    others = [job(ANALYSE, first, 1), job(kinds.RELABEL, second, second.id), job(SURVEY, None, 1)]
    assert list(open_to(1, [(Queue.LABELS, first.id), (Queue.MINING, second.id)]).due()) == others
