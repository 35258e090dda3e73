"""A dataset is deleted between any two queries. A request then ends well or with 404, and a job quietly."""

import logging
from contextlib import contextmanager
from itertools import count

import pytest
from django.db import connection, transaction
from django.urls import reverse

from oracle_ui.datasets import store
from oracle_ui.datasets.models import Dataset
from oracle_ui.datasets.services import delete_dataset, update_settings
from oracle_ui.jobs import kinds, worker
from oracle_ui.jobs.models import Job
from oracle_ui.jobs.services import enqueue
from tests.app.test_access import routes, world  # noqa: F401
from tests.support.team import run_jobs


class Deletion:
    """Strikes before the nth query that is outside any transaction, where another process's commit would show."""

    def __init__(self, dataset_id, before_query, depth):
        self.dataset_id = dataset_id
        self.queries_left = before_query
        self.depth = depth
        self.has_struck = False

    def __call__(self, execute, sql, *rest):
        is_outside = len(connection.savepoint_ids) == self.depth and not sql.startswith(("RELEASE", "ROLLBACK"))
        if is_outside and not self.has_struck:
            self.queries_left -= 1
            if self.queries_left < 0:
                self.has_struck = True
                delete_dataset(Dataset.objects.get(id=self.dataset_id))
                Dataset.objects.filter(id=self.dataset_id).delete()
        return execute(sql, *rest)


@contextmanager
def deleted_meanwhile(dataset_id, before_query):
    with transaction.atomic():
        deletion = Deletion(dataset_id, before_query, len(connection.savepoint_ids))
        with connection.execute_wrapper(deletion):
            yield deletion
        transaction.set_rollback(True)


def test_no_page_or_call_fails(world, routes):  # noqa: F811
    failures = set()
    for route in routes:
        if route.name == "api-schema" or "admin" not in (route.get or ()):
            continue
        for before_query in count(2):  # the first two find the session and its user
            with deleted_meanwhile(world.team.dataset.id, before_query) as deletion:
                try:
                    response = world.people["admin"].get(reverse(route.name, args=route.arguments))
                except Exception as error:
                    failures.add((route.name, type(error).__name__))
            if not deletion.has_struck:
                break
            if response.status_code >= 500:
                failures.add((route.name, response.status_code))
    assert failures == set()


def test_no_job_complains(labeled, caplog):
    labeled.state("bmi over 20 -> osteoarthritis")
    for before_query in count():
        with deleted_meanwhile(labeled.dataset.id, before_query) as deletion:
            worker.work(kinds.Queue.LABELS)
            assert not (deletion.has_struck and Job.objects.exists())
        if not deletion.has_struck:
            break
    assert before_query > 10
    assert [record for record in caplog.records if record.levelno >= logging.WARNING] == []


def test_a_change_that_was_admitted_before_the_deletion_is_refused(labeled):
    member = labeled.dataset.members.get()
    labeled.admin.delete(labeled.api)
    with pytest.raises(Dataset.DoesNotExist):
        update_settings(member, {"name": "late"})


def test_a_job_that_was_asked_for_after_the_deletion_does_not_run(labeled, monkeypatch):
    monkeypatch.setattr("oracle_ui.records.relabeling.relabel", pytest.fail)
    labeled.admin.delete(labeled.api)
    enqueue(kinds.RELABEL, labeled.dataset.id)
    worker.work(kinds.Queue.LABELS)
    assert not Job.objects.on(kinds.Queue.LABELS).exists()
    run_jobs()


def test_a_fault_in_a_dataset_that_stays_is_not_passed_off_as_a_404(labeled, monkeypatch):
    monkeypatch.setattr("oracle_ui.records.api._dataset", lambda member: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        labeled.admin.get(labeled.api)


def test_a_download_breaks_off_and_does_not_end_as_if_whole(admin):
    team = admin.upload("a,b\n1,x\n2,y\n3,x\n")
    download = admin.get(f"{team.api}export.csv")
    team.dataset.delete()
    store._opened.cache_clear()
    with pytest.raises(ConnectionAbortedError):
        download.getvalue()
