"""Personal details start private, and what is worked out from a private column is private too."""

from importlib import import_module

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

from oracle_ui.discovery import count_columns
from tests.support.team import run_jobs

PEOPLE = "patient name,address,contact,mobile,doctor name,drug name,age,spare\n" + "".join(
    f'Sample Person {at},"{at} Example Road, Sampletown",person{at % 3}@example.org,{2025550100 + at % 5},'
    f"Quill{'ab'[at % 2]},drug {at % 4},{20 + at},\n"
    for at in range(40)
)
PERSONAL = ["patient name", "address", "contact", "mobile", "doctor name"]


def seen_by(person, team):
    return [column["name"] for column in person.ok("get", f"{team.api}columns/")]


def test_personal_details_start_private_whatever_their_kind_and_stay_so_under_another(admin):
    team = admin.upload(PEOPLE)
    expert = team.add("expert", "expert")
    assert {team.dataset.columns.get(name=name).kind for name in PERSONAL} == {"text", "category", "number"}
    for kind in ("category", "id", "text"):
        admin.ok("post", f"{team.api}columns/", [{"name": name, "kind": kind} for name in PERSONAL])
        assert seen_by(expert, team) == ["drug name", "age", "spare"]
    page = expert.get(f"{team.pages}records/3/").text
    assert "drug 3" in page
    assert not [cell for cell in ("Sample Person", "Example Road", "example.org", "20255", "Quill") if cell in page]


def test_the_preview_says_why_and_the_columns_page_warns(admin):
    preview = admin.submit("/upload/", {"file": SimpleUploadedFile("people.csv", PEOPLE.encode())})
    run_jobs()
    page = admin.get(preview.request["PATH_INFO"], follow=True).text
    assert page.count("Private, because it seems to hold") == len(PERSONAL)
    assert "hold mail addresses" in page
    team = admin.upload(PEOPLE, columns=[{"name": "mobile", "use": "ignored"}])
    assert "Experts can see this column, and it seems to hold phone numbers" in admin.get(f"{team.pages}columns/").text


def test_an_empty_column_becomes_private_when_a_later_file_fills_it_with_personal_details(admin):
    team = admin.upload(PEOPLE)
    add_counts(team, "spare", "some")
    assert team.dataset.columns.get(name="some count").use == "used"
    status = team.append(PEOPLE.replace(",\n", ",someone@example.org\n"))
    assert seen_by(team.add("expert", "expert"), team) == ["drug name", "age"]
    assert "“spare” was empty" in status["notes"][0]


@pytest.fixture
def notes(admin):
    return admin.upload("note,age\n" + "".join(f"visit {at} was {'hiv ' * (at % 2)}so,{at}\n" for at in range(300)))


def add_counts(team, source="note", pattern="hiv"):
    team.admin.ok("post", f"{team.api}count-columns/", {"column": source, "patterns": [pattern]})
    run_jobs()
    return team.admin.ok("get", f"{team.api}count-columns/")


def test_counts_become_private_with_their_source_and_cannot_be_shown_before_it(admin, notes):
    add_counts(notes)
    add_counts(notes, "hiv count", "1")
    expert = notes.add("expert", "expert")
    notes.state("hiv count over 0 -> yes")
    assert seen_by(expert, notes) == ["note", "age", "hiv count", "1 count"]
    admin.ok("post", f"{notes.api}columns/", [{"name": "note", "use": "private"}])
    assert seen_by(expert, notes) == ["age"]
    assert "hiv" not in expert.get(f"{notes.api}answers/").text
    refused = admin.post(f"{notes.api}columns/", [{"name": "hiv count", "use": "ignored"}])
    assert "stays private" in refused.json()["detail"]
    admin.ok("post", f"{notes.api}columns/", [{"name": "note", "use": "ignored"}, {"name": "hiv count", "use": "used"}])
    assert seen_by(expert, notes) == ["note", "age", "hiv count"]


def test_counts_are_not_added_if_their_source_became_private_meanwhile(notes, monkeypatch):
    widened = count_columns._widened

    def interrupted(*arguments):
        notes.admin.ok("post", f"{notes.api}columns/", [{"name": "note", "use": "private"}])
        return widened(*arguments)

    monkeypatch.setattr(count_columns, "_widened", interrupted)
    assert "hidden from experts" in add_counts(notes)["error"]
    assert notes.dataset.columns.count() == 2


def test_stored_counts_of_a_private_source_become_private_and_leave_the_model(notes):
    add_counts(notes)
    notes.state("hiv count over 0 -> yes")
    assert "yes" in notes.labels()
    notes.dataset.columns.filter(name="note").update(use="private")
    import_module("oracle_ui.discovery.migrations.0002_counts_as_private_as_their_source").hide_counts(apps, None)
    assert seen_by(notes.add("expert", "expert"), notes) == ["age"]
    assert notes.status()["labels_current"]
    assert "yes" not in notes.labels()
