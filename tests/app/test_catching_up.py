"""What is kept reflects every answer given before it was asked for, or says "not yet"."""

import io
from datetime import timedelta

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from oracle_ui.datasets.models import Dataset
from oracle_ui.jobs.models import Job, State
from oracle_ui.jobs.services import NO_WORKER
from oracle_ui.jobs.worker import CRASHED
from tests.support.clinic import knee_clinic
from tests.support.team import run_jobs

FILES = ["export.csv", "export.xlsx", "export.parquet", "model.agq"]
BROWSER = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}


@pytest.fixture
def lagging(labeled):
    labeled.state("bmi over 30 -> osteoarthritis")
    return labeled


def labels_in(team, call):
    response = team.admin.get(team.api + call)
    assert response.status_code == 200
    return pd.read_csv(io.BytesIO(response.getvalue()))["label"].tolist()


def while_waiting(monkeypatch, happen):
    """Let something happen while a request waits for the jobs."""
    monkeypatch.setattr("oracle_ui.records.waiting.PATIENCE", 60)
    monkeypatch.setattr("oracle_ui.records.waiting.sleep", lambda _: happen())


@pytest.mark.parametrize("call", FILES)
def test_no_file_is_given_until_it_reflects_every_earlier_answer(lagging, call):
    response = lagging.admin.get(lagging.api + call)
    assert (response.status_code, response["Retry-After"]) == (503, "5")
    assert not lagging.dataset.events.filter(action="exported").exists()
    run_jobs()
    assert lagging.admin.get(lagging.api + call).status_code == 200


def test_no_prediction_is_made_by_a_model_that_ignores_an_answer(lagging):
    records = [lagging.admin.ok("get", f"{lagging.api}records/0/")["cells"]]
    assert lagging.admin.post(f"{lagging.api}predict/", {"records": records}).status_code == 503


@pytest.mark.parametrize(
    ("changes", "reason"),
    [({"due": timezone.now() - timedelta(hours=1)}, NO_WORKER), ({"state": State.FAILED, "error": CRASHED}, CRASHED)],
    ids=["absent", "failed"],
)
def test_a_worker_in_trouble_is_named_at_once(lagging, monkeypatch, changes, reason):
    while_waiting(monkeypatch, lambda: pytest.fail("It waited."))
    Job.objects.update(**changes)
    response = lagging.admin.get(f"{lagging.api}export.csv")
    assert (response.status_code, response.json()["detail"]) == (503, reason)


def test_a_browser_gets_a_page_that_offers_the_same_download_again(lagging):
    response = lagging.admin.get(f"{lagging.api}export.csv?label=other", headers=BROWSER)
    assert (response.status_code, response["Content-Type"]) == (503, "text/html; charset=utf-8")
    assert f'href="{lagging.api}export.csv?label=other">Try again' in response.text
    run_jobs()
    refused = lagging.admin.get(f"{lagging.api}export.csv?label=gout", headers=BROWSER)
    assert (refused.status_code, "There is no label" in refused.text, "Try again" in refused.text) == (400, True, False)


def test_changes_during_the_wait_neither_hold_an_export_up_nor_blank_its_labels(lagging, monkeypatch):
    expected = []

    def catch_up_and_merge():
        expected.extend(lagging.labels())
        lagging.admin.ok("post", f"{lagging.api}labels/", {"name": "gout"})
        merged = lagging.dataset.labels.get(name="other")
        lagging.admin.ok("post", f"{lagging.api}labels/{merged.id}/merge/", {"into": "gout"})

    while_waiting(monkeypatch, catch_up_and_merge)
    assert labels_in(lagging, "export.csv") == expected


def test_a_release_succeeds_though_the_labels_never_draw_level(lagging, monkeypatch):
    def work_and_answer():
        run_jobs()
        lagging.state("crp over 5 -> other")

    while_waiting(monkeypatch, work_and_answer)
    response = lagging.admin.post(f"{lagging.api}releases/", {"name": "first"})
    assert response.status_code == 201
    assert len(response.json()["report"]["answers"]) == 4


def test_a_release_that_takes_longer_is_finished_by_its_job(lagging):
    response = lagging.admin.post(f"{lagging.api}releases/", {"name": "first"})
    export = f"releases/{response.json()['id']}/export.csv"
    assert response.status_code == 202
    assert lagging.admin.post(f"{lagging.api}releases/", {"name": "first"}).json() == response.json()
    assert lagging.admin.get(lagging.api + export).status_code == 503
    assert lagging.admin.ok("get", f"{lagging.api}releases/") == []
    assert "being frozen" in lagging.admin.get(f"{lagging.pages}releases/").text
    lagging.admin.ok("post", f"{lagging.api}erase/", {"text": "record 3", "expected": 1})
    assert lagging.labels() == labels_in(lagging, export)
    assert lagging.dataset.events.filter(action="released").count() == 1


def test_a_job_that_runs_before_the_labels_freezes_what_a_settled_dataset_would(lagging):
    lagging.answer(3, kind="spot_check")
    lagging.state("sex is female -> osteoarthritis")
    early = lagging.admin.ok("post", f"{lagging.api}releases/", {"name": "early"})
    Job.objects.filter(target=early["id"], kind="freeze a release").update(due=timezone.now() - timedelta(seconds=5))
    run_jobs()
    lagging.release("settled")
    settled, early = lagging.admin.ok("get", f"{lagging.api}releases/")
    assert early["report"] == settled["report"]
    assert labels_in(lagging, f"releases/{early['id']}/export.csv") == lagging.labels()


def test_a_release_does_not_keep_a_record_that_was_erased_while_it_was_frozen(lagging, monkeypatch):
    from oracle_ui.outputs import freezing

    def report_and_erase(dashboard, report_of=freezing.report_of):
        report = report_of(dashboard)
        lagging.admin.post(f"{lagging.api}erase/", {"text": "record 3", "expected": 1})
        return report

    monkeypatch.setattr(freezing, "report_of", report_and_erase)
    lagging.admin.ok("post", f"{lagging.api}releases/", {"name": "first"})
    run_jobs()
    assert lagging.dataset.releases.get().report["data"]["rows"] == 399


@pytest.mark.parametrize(
    ("content", "rows", "has_error"), [(knee_clinic(5, seed=1)[0], 405, False), (b"shoe,size\nleft,9\n", 400, True)]
)
def test_an_append_that_ends_during_a_request_shows_its_outcome(labeled, monkeypatch, content, rows, has_error):
    labeled.admin.post(f"{labeled.api}records/", {"file": SimpleUploadedFile("more.csv", content)}, format="multipart")

    def end_first(dataset, is_appending=Dataset.is_appending.fget):
        run_jobs()
        return is_appending(dataset)

    monkeypatch.setattr(Dataset, "is_appending", property(end_first))
    found = labeled.admin.ok("get", labeled.api)
    assert (found["appending"], found["rows"], bool(found["error"])) == (False, rows, has_error)
    assert (found["labels_current"], sum(found["label_counts"].values())) == (True, rows)
