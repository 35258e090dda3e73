from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from agq_site.logs import WithoutMessages
from oracle_ui.jobs import kinds, worker
from oracle_ui.jobs.models import Job, State, Superseded
from oracle_ui.records import index, relabeling
from tests.support.team import run_jobs

CELL = "K00017"
LONG_AGO = timezone.now() - timedelta(hours=1)


def fail(*_, **__):
    raise ValueError(CELL)


def exhaust(queue):
    for _ in range(worker.MAX_ATTEMPTS):
        Job.objects.update(due=LONG_AGO)
        worker.work(queue)


def indexed_labels(team):
    return list(team.dataset.index.order_by("row").values_list("label__name", flat=True))


def test_several_answers_fold_into_one_pass_with_the_same_result(labeled):
    folded = labeled.records()
    assert labeled.dataset.snapshots.count() == 2
    for answer in labeled.admin.ok("get", f"{labeled.api}answers/")["results"]:  # newest first, so the order reverses
        labeled.admin.ok("delete", f"/api/answers/{answer['id']}/")
        labeled.state(answer["text"], label=answer["label"])
        run_jobs()
    assert labeled.records() == folded


def test_a_failed_training_keeps_the_last_labels_says_so_and_logs_no_cell(labeled, monkeypatch, caplog):
    before = labeled.export()
    labeled.state("bmi over 20 -> osteoarthritis")
    with monkeypatch.context() as patch:
        patch.setattr(relabeling, "taught_learner", fail)
        exhaust(kinds.Queue.LABELS)
    assert Job.objects.get().state == State.FAILED
    assert labeled.export() == before
    assert "failed three times" in labeled.admin.get(labeled.pages).text
    logged = WithoutMessages().formatException(caplog.records[0].exc_info)
    assert ("ValueError" in logged, CELL in logged) == (True, False)
    labeled.state("bmi over 21 -> osteoarthritis")
    assert labeled.status()["labels_current"]


def test_a_pass_that_dies_halfway_is_mended_by_the_next(labeled, monkeypatch):
    labeled.state("bmi over 20 -> osteoarthritis")
    insert, inserts = index.bulk.insert, iter([index.bulk.insert, fail])
    monkeypatch.setattr(index, "BATCH", 5)
    monkeypatch.setattr(index.bulk, "insert", lambda *rows: next(inserts, insert)(*rows))
    worker.work(kinds.Queue.LABELS)
    assert not labeled.admin.ok("get", labeled.api)["labels_current"]
    labeled.state("bmi under 20 -> other")
    Job.objects.update(due=LONG_AGO)
    assert labeled.labels() == indexed_labels(labeled)


def test_a_silent_job_is_taken_back_and_its_old_attempt_cannot_write(labeled):
    labeled.state("bmi over 20 -> osteoarthritis")
    Job.objects.update(state=State.RUNNING, attempts=1, heartbeat=LONG_AGO)
    given_up = Job.objects.get()
    worker.work(kinds.Queue.LABELS)
    with pytest.raises(Superseded), given_up.step(0):
        pass
    Job.objects.update(due=LONG_AGO)
    assert labeled.status()["labels_current"]


def test_screens_say_when_no_worker_is_running(labeled, expert):
    labeled.question()
    labeled.state("bmi over 20 -> osteoarthritis")
    Job.objects.update(due=LONG_AGO)
    assert "No worker is running" in labeled.admin.get(labeled.pages).text
    assert "No worker is running" in expert.post(f"{labeled.pages}answer/").text
    assert labeled.admin.get("/ready/").json()["stalled_queues"] == ["questions", "labels"]


def test_a_database_outage_costs_a_job_no_attempt_and_screens_name_it(labeled, monkeypatch):
    def full(*_):
        raise OperationalError

    labeled.state("bmi over 20 -> osteoarthritis")
    with monkeypatch.context() as patch:
        patch.setattr(relabeling, "taught_learner", full)
        exhaust(kinds.Queue.LABELS)
    assert "its disk is full" in labeled.admin.get(labeled.pages).text
    Job.objects.update(due=LONG_AGO)
    assert labeled.status()["labels_current"]
