import sys
import threading
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.db import OperationalError
from django.utils import timezone

from agq_site.logs import WithoutMessages
from oracle_ui.datasets import appending, services
from oracle_ui.datasets.models import Dataset, Upload
from oracle_ui.jobs import kinds, worker
from oracle_ui.jobs.models import Job, Postponed, State, Superseded
from oracle_ui.jobs.services import trouble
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
    before = labeled.labels()
    labeled.state("bmi over 20 -> osteoarthritis")
    with monkeypatch.context() as patch:
        patch.setattr(relabeling, "taught_learner", fail)
        exhaust(kinds.Queue.LABELS)
    assert Job.objects.on(kinds.Queue.LABELS).get().state == State.FAILED
    shown = labeled.admin.ok("get", f"{labeled.api}records/", {"page_size": 1000})["results"]
    assert [record["label"] for record in shown] == before
    assert "failed three times" in labeled.admin.get(labeled.pages).text
    logged = WithoutMessages().formatException(caplog.records[0].exc_info)
    assert ("ValueError" in logged, CELL in logged) == (True, False)
    labeled.state("bmi over 21 -> osteoarthritis")
    assert labeled.status()["labels_current"]


def test_a_pass_that_dies_halfway_is_mended_by_the_next(labeled, monkeypatch):
    labeled.state("bmi over 20 -> osteoarthritis")
    insert, inserts = index.bulk.insert, iter([index.bulk.insert, fail])
    monkeypatch.setattr(index, "BATCH", 1)
    monkeypatch.setattr(index.bulk, "insert", lambda *rows: next(inserts, insert)(*rows))
    worker.work(kinds.Queue.LABELS)
    assert not labeled.admin.ok("get", labeled.api)["labels_current"]
    labeled.state("bmi under 20 -> other")
    Job.objects.update(due=LONG_AGO)
    assert labeled.labels() == indexed_labels(labeled)


def test_a_silent_job_is_taken_back_and_its_old_attempt_cannot_write(labeled):
    labeled.state("bmi over 20 -> osteoarthritis")
    Job.objects.on(kinds.Queue.LABELS).update(state=State.RUNNING, attempts=1, heartbeat=LONG_AGO)
    given_up = Job.objects.on(kinds.Queue.LABELS).get()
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


def test_a_postponed_job_waits_without_an_error_and_at_no_cost_of_an_attempt(labeled, monkeypatch):
    def postpone(_):
        raise Postponed(60)

    labeled.state("bmi over 20 -> osteoarthritis")
    with monkeypatch.context() as patch:
        patch.setattr(relabeling, "relabel", postpone)
        exhaust(kinds.Queue.LABELS)
    job = Job.objects.of(kinds.RELABEL, labeled.dataset.id).get()
    assert (job.state, job.attempts, trouble(kinds.RELABEL, job.target)) == (State.QUEUED, 0, "")
    assert job.due > timezone.now() + timedelta(seconds=50)
    Job.objects.update(due=LONG_AGO)
    assert labeled.status()["labels_current"]


def test_a_failed_deletion_is_reported_and_tried_again_later_but_not_for_ever(labeled):
    labeled.admin.delete(labeled.api)
    Job.objects.update(state=State.FAILED, attempts=worker.LAST_ATTEMPT, due=LONG_AGO)
    worker.work(kinds.Queue.BULK)
    assert (labeled.admin.get("/ready/").json()["failed_jobs"], labeled.dataset.records.count()) == (1, 400)
    Job.objects.update(attempts=worker.MAX_ATTEMPTS)
    worker.work(kinds.Queue.BULK)
    assert not labeled.dataset.records.exists()


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_job_that_takes_no_step_ends_its_process(labeled, monkeypatch):
    ended = threading.Event()
    monkeypatch.setattr(worker, "MAX_SECONDS", 0)
    monkeypatch.setattr(worker, "HEARTBEAT_SECONDS", 0.01)
    monkeypatch.setattr(worker.os, "_exit", lambda _: ended.set() or sys.exit())
    monkeypatch.setattr(relabeling, "relabel", lambda _: ended.wait(10))
    labeled.state("bmi over 20 -> osteoarthritis")
    worker.work(kinds.Queue.LABELS)
    assert ended.is_set()


def test_an_upload_whose_process_died_is_deleted_in_time(admin, monkeypatch):
    monkeypatch.setattr(services, "log", fail)  # once the file is stored, but before it is anybody's
    with pytest.raises(ValueError, match=CELL):
        services.create_dataset(admin.user, ContentFile(b"a,b\n1,2\n"))
    Job.objects.update(due=LONG_AGO)
    run_jobs()
    assert not Dataset.objects.exists()


def test_of_two_overlapping_appends_the_one_that_lost_is_told(labeled, monkeypatch):
    def overtaken(dataset, file, **options):
        upload = services.store_upload(dataset, file, **options)
        Upload.objects.all().delete()  # as the later request does
        Upload.objects.create(dataset=dataset, filename="later.csv")
        return upload

    monkeypatch.setattr(appending, "store_upload", overtaken)
    response = labeled.admin.post(f"{labeled.api}records/", {"file": ContentFile(b"a", "a.csv")}, format="multipart")
    assert (response.status_code, Job.objects.count()) == (409, 0)
