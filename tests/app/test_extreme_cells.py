"""Cells that are accepted work in every job and page. The others are refused with their column and a remedy."""

import json
import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from oracle_ui.jobs import worker
from oracle_ui.jobs.models import Job
from tests.support.team import run_jobs

EXTREMES = {
    "largest": ["1e100", "-1e100", "5e99", "3", "7.5"],
    "smallest": ["0", "5e-324", "1e-323"],
    "tiny": [f"{1 + at / 50}e-310" for at in range(40)],
    "centuries": [f"{1 + at * 250:04}-03-13" for at in range(40)],
    "ends of the calendar": ["0001-01-01T00:00+14:00", "9999-12-31 23:59:59.9999999", "2020-01-01"],
}
PAGES = ["", "columns/", "records/", "records/1/", "groups/", "same-kind/0/1/", "quality/?by=x", "sql/", "answer/"]


def table(cells, records=None):
    rows = (f'"{cells[at % len(cells)]}",{20 + at % 50}\n' for at in range(records or len(cells)))
    return "x,age\n" + "".join(rows)


def use_everything(team):
    """Return the errors of the analyses. A job that crashes fails the test."""
    admin = team.admin
    team.state("age over 45 -> yes")
    team.state("age under 40 -> no")
    team.question()
    analyses = [f"{team.api}peculiar/", f"{team.api}mined-rules/"]
    for analysis in analyses:
        admin.ok("post", analysis, {})
    for page in PAGES:
        admin.get(team.pages + page)
        run_jobs()
        shown = admin.get(team.pages + page)
        assert shown.status_code == 200, page
        assert not re.search(r"\b(nan|inf)\b", shown.text), page
    assert team.export()
    assert team.export("xlsx")
    return [admin.ok("get", analysis)["error"] for analysis in analyses]


@pytest.mark.parametrize("name", EXTREMES)
def test_extreme_numbers_and_dates_work_everywhere(admin, name):
    team = admin.upload(table(EXTREMES[name], 120))
    assert team.dataset.columns.get(name="x").kind in ("number", "date")
    assert team.append(table(EXTREMES[name]))["error"] is None
    assert use_everything(team) == ["", ""]


def test_a_number_too_large_is_refused_until_it_is_declared_missing(admin):
    team = admin.upload(table(range(30)))
    refused = team.append(table(["1.7e308"]))
    assert re.search("“x” .* missing codes", refused["error"])
    assert refused["rows"] == 30
    admin.ok("post", f"{team.api}columns/", [{"name": "x", "add_missing_codes": ["1.7e308"]}])
    assert team.append(table(["1.7e308"]))["rows"] == 31
    assert "“x”" in admin.post(f"{team.api}columns/", [{"name": "x", "missing_codes": []}]).json()["detail"]


def test_a_first_file_offers_a_number_too_large_as_missing_and_no_change_of_kind_lets_it_in(admin):
    content = table([*range(30), "-1.7e308"])
    assert "“-1.7e308” counted as missing" in admin.upload(content).dataset.error
    team = admin.upload(content, columns=[{"name": "x", "reading": "text"}])
    assert "too large" in admin.post(f"{team.api}columns/", [{"name": "x", "kind": "number"}]).json()["detail"]


def test_a_stored_number_too_large_stops_only_mining_which_names_its_column(admin, monkeypatch):
    team = admin.upload(table(range(30), 120))
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("oracle_ui.datasets.columns.check_numbers", lambda *_: None)
        earlier_release.setattr("oracle_ui.datasets.appending.extended", lambda profile, *_: profile)
        assert team.append(table(["1.7e308", "-1.7e308"], 40))["rows"] == 160
    assert all("“x” has a number beyond" in error for error in use_everything(team))


def test_an_append_cannot_take_a_category_past_its_limit(admin):
    team = admin.upload(table([f"v{at}" for at in range(6000)], 12_000))
    refused = team.append(table([f"w{at}" for at in range(4001)]))
    assert re.search("“x” would have 10,001 .* text or id", refused["error"])
    assert refused["rows"] == 12_000
    assert team.append(table([f"V{at}" for at in range(6000)]))["rows"] == 18_000  # other spellings are no other values
    team.state("x is v1 -> yes")
    assert team.status()["labels_current"]
    assert "may have 1,000" in admin.post(f"{team.api}columns/", [{"name": "x", "kind": "ordered"}]).json()["detail"]


def test_a_stored_category_past_the_limit_still_works(admin, monkeypatch):
    team = admin.upload(table([f"v{at}" for at in range(6000)], 12_000))
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("oracle_ui.datasets.columns.check_levels", lambda *_, **__: None)
        assert team.append(table([f"w{at}" for at in range(4001)]))["rows"] == 16_001
    team.state("age over 45 -> yes")
    assert team.question()
    assert team.status()["labels_current"]


def test_a_job_that_fails_on_stored_cells_names_their_column_and_forgets_them_once_they_are_erased(admin, monkeypatch):
    team = admin.upload(table(range(30)))
    team.state("age over 30 -> yes")
    monkeypatch.setattr("oracle_ui.datasets.appending._settle_convention", lambda *_: None)  # as an earlier release
    monkeypatch.setattr(worker, "RETRY_AFTER", timedelta(0))
    team.append(table(["1.5"]))
    team.append(table(["2,5"]))
    team.state("age under 25 -> no")
    with pytest.raises(AssertionError, match="A job failed"):
        run_jobs()
    shown = admin.get(team.pages).text
    assert re.search("use the records.* in column “x”", shown)
    admin.ok("post", f"{team.api}erase/", {"text": "record 31", "expected": 1})
    assert not Job.objects.filter(error__contains="“x”").exists()
    assert team.status()["labels_current"]


@pytest.mark.parametrize(
    ("first", "second", "third"), [("1", "1.5", "2,5"), ("2024-01-01", "13/01/2024", "01/14/2024")]
)
def test_files_that_write_a_column_in_two_ways_are_not_mixed(admin, first, second, third):
    team = admin.upload(table([first], 30))
    assert team.append(table([second]))["error"] is None
    assert f"“{third}” in column “x”" in team.append(table([third]))["error"]
    assert len(team.records()) == 31


@pytest.mark.parametrize("character", ["\ud800", "\0"], ids=["surrogate", "nul"])
def test_text_that_cannot_be_stored_is_refused_wherever_it_is(labeled, character):
    admin = labeled.admin
    text = f"a{character}"
    bodies = {
        "predict/": [{"records": [{"sex": text}]}, {"records": [{text: 1}]}],
        "columns/": [[{"name": "sex", "value_names": {text: "x"}}]],
        "answers/": [{"conditions": [{"column": "sex", "in": [text]}], "label": "other", "share": "usually"}],
        "patterns/": [{"column": "sex", "patterns": [text]}],
    }
    for call in bodies:
        for body in bodies[call]:
            refused = admin.post(labeled.api + call, json.dumps(body), content_type="application/json")
            assert (refused.status_code, "can't be stored" in refused.text) == (400, True), call
    upload = {
        "file": SimpleUploadedFile("a.csv", b"a\n1"),
        "labels": ["y", "n"],
        "columns": json.dumps([{"name": text}]),
    }
    assert admin.post("/api/datasets/", upload, format="multipart").status_code == 400
    for content in ({"a": text}, {text: 1, "b": {"c": [text]}}):
        assert admin.upload(json.dumps(content), filename="a.jsonl").dataset.status in ("failed", "ready")


def test_a_nul_in_an_address_or_a_form_is_refused(labeled):
    admin = labeled.admin
    replies = [
        admin.get(f"{labeled.api}records/?label=%00"),
        admin.get(f"{labeled.pages}quality/?by=%00"),
        admin.submit("/sign-in/", {"username": "a\0", "password": "b"}),
    ]
    assert [(reply.status_code, "NUL" in reply.text) for reply in replies] == [(400, True)] * 3
