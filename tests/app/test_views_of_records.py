"""A view keeps its place and its order, and is named wherever it is exported."""

import html
import io
import re

import pandas as pd
import pytest

from learners import Model
from learners.tables import read_cells
from tests.app.test_erasing import erase, everything_stored
from tests.support.team import run_jobs


def link(page, words):
    return html.unescape(re.search(rf'href="([^"]*)">{words}</a>', page.text)[1])


def latest_event(team):
    return team.admin.ok("get", f"{team.api}audit/")["results"][0]


def label_record(team, row):
    team.admin.ok("post", f"{team.api}answers/", {"row": row, "label": "other"})


@pytest.mark.parametrize("sort", ["confidence", "-confidence"])
def test_next_goes_on_from_where_the_last_record_stood_before_it_was_labeled(labeled, sort):
    rows = [record["row"] for record in labeled.records(sort=sort)]
    address = f"{labeled.pages}records/"
    page = labeled.admin.get(address, {"sort": sort})
    call = labeled.admin.ok("get", f"{labeled.api}records/", {"sort": sort})
    label_record(labeled, rows[49])
    assert labeled.admin.get(address + link(page, "Next")).context["page"].rows == rows[50:100]
    assert [record["row"] for record in labeled.admin.ok("get", call["next"])["results"]] == rows[50:100]


def test_previous_goes_back_from_where_the_first_record_stood(labeled):
    address = f"{labeled.pages}records/"
    first = labeled.admin.get(address, {"sort": "confidence"})
    second = labeled.admin.get(address + link(first, "Next"))
    label_record(labeled, second.context["page"].rows[0])
    assert labeled.admin.get(address + link(second, "Previous")).context["page"].rows == first.context["page"].rows


@pytest.mark.parametrize("sort", ["row", "-row", "confidence"])
def test_next_outlasts_the_erasure_of_the_last_record(labeled, sort):
    rows = [record["row"] for record in labeled.records(sort=sort)]
    call = labeled.admin.ok("get", f"{labeled.api}records/", {"sort": sort})
    erase(labeled, f"record {rows[49]}", 1)
    assert [record["row"] for record in labeled.admin.ok("get", call["next"])["results"]] == rows[50:100]


def test_a_page_past_the_end_does_not_call_the_view_empty(labeled):
    page = labeled.admin.get(f"{labeled.pages}records/", {"after": 399})
    assert "This view has 400 records" in page.text
    assert "after" not in link(page, "First page")


def test_the_best_of_more_like_these_are_browsed_and_exported_in_their_ranking(labeled):
    labeled.admin.ok("post", f"{labeled.api}like/", {"row": 200, "interesting": True})
    run_jobs()
    page = labeled.admin.get(f"{labeled.pages}like/")
    ranked = [200, *(row for row, _ in page.context["search"].best[:100])]
    first = labeled.admin.get(link(page, "Browse or export the best"))
    second = labeled.admin.get(f"{labeled.pages}records/{link(first, 'Next')}")
    assert first.context["page"].rows + second.context["page"].rows == ranked[:100]
    subset = page.context["search"].subset
    exported = pd.read_csv(io.BytesIO(labeled.export(subset=subset)))
    assert exported["patient id"].tolist() == labeled.simulated.table["patient id"][ranked].tolist()
    assert [record["row"] for record in labeled.records(subset=subset, sort="row")] == sorted(ranked)


@pytest.mark.parametrize(
    ("view", "names"),
    [
        ({"undetermined": 1}, ["Undetermined only"]),
        (
            {"label": "other", "q": "bmi over 30", "source": "model", "min_confidence": 0.555, "max_confidence": 0.9},
            ["Label: other", "Source: model", "Confidence at least 55.5%", "Confidence at most 90%", "bmi over 30"],
        ),
    ],
)
def test_the_export_page_and_the_audit_log_name_every_filter(labeled, view, names):
    page = labeled.admin.get(f"{labeled.pages}export/", {**view, "page_size": 10, "show": 1})
    assert labeled.admin.get(link(page, "CSV")).status_code == 200
    assert "page_size" not in link(page, "CSV") + link(page, "Parquet")
    audit = labeled.admin.get(f"{labeled.pages}audit/").text
    for name in names:
        assert name in page.text
        assert name in audit
        assert name in latest_event(labeled)["detail"]


@pytest.fixture
def people(admin):
    rows = [
        f"P{row:03},{20 + row % 50},{['Miller', 'Baker'][row % 2]},1990-01-{13 + row % 9},seen for check number {row}"
        for row in range(90)
    ]
    rows.append("P777,97123,Zebedee,1927-03-14,lives at Quagmire Lane")
    content = "\n".join(["patient id,income,family,born,note", *rows])
    return admin.upload(content, columns=[{"name": "note", "kind": "text", "use": "used"}])


@pytest.mark.parametrize(
    ("rule", "cell", "left"),
    [
        ("patient id is P777", "P777", "Records with a value that was erased"),
        ("patient id is p777", "p777", "Records with a value that was erased"),
        ("patient id is not P777", "P777", "Records where patient id is not (erased)"),
        ("family is Zebedee or Baker", "Zebedee", "Records where family is Baker"),
        ("income is 97123 or 20", "97123", "Records where income is 20"),
        ("income is not 97123", "97123", "Records with income 20 or more"),
        ("born is 1927-03-14", "1927-03-14", "Records with a value that was erased"),
        ("note contains Quagmire", "Quagmire", "Records with a value that was erased"),
    ],
)
def test_erasing_takes_a_cell_out_of_a_logged_filter(people, rule, cell, left):
    people.export(q=rule)
    assert cell in latest_event(people)["detail"]
    assert erase(people, "record 90", 1).status_code == 202
    run_jobs()
    assert not any(cell in value for value in everything_stored())
    assert people.dataset.events.get(action="exported").text == left


def test_erasing_leaves_a_filter_whose_values_others_have_too(people):
    people.export(q="family is Miller and income is 20 and note contains check")
    logged = latest_event(people)
    erase(people, "record 0", 1)
    assert logged in people.admin.ok("get", f"{people.api}audit/")["results"]


def test_erasing_takes_a_keyword_out_of_an_answer(people):
    people.state("note contains Quagmire -> yes")
    erase(people, "record 90", 1)
    run_jobs()
    assert not any("Quagmire" in value for value in everything_stored())


def test_an_export_is_uploaded_and_appended_as_it_was(admin):
    team = admin.upload("age,+/-\n" + "".join(f"{age},{'+-'[age % 2]}ve\n" for age in range(20, 40)))
    exported = team.export().decode()
    assert "'+ve" in exported
    again = admin.upload(exported)
    again.append(exported)
    assert [record["cells"]["+/-"] for record in again.records()] == ["+ve", "-ve"] * 20


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet"])
def test_the_model_reads_an_exports_numbers_as_the_first_file_meant_them(admin, extension):
    rows = "".join(f"{1 + row % 9}.{row:02}1;{20 + row % 7},5\n" for row in range(90))
    team = admin.upload(f"income;bmi\n{rows}")
    team.state("income over 5000 -> yes")
    team.state("income at most 5000 -> no")
    expected = team.labels()
    model = Model.from_bytes(admin.get(f"{team.api}model.agq").content)
    cells = read_cells(team.export(extension), f"export.{extension}").table
    assert model.read(cells)["income"][0] == 1001
    assert model.predict(model.read(cells)).tolist() == expected


def test_a_releases_report_gives_a_label_as_answered_with_its_merge(labeled):
    gout = labeled.admin.ok("post", f"{labeled.api}labels/", {"name": "gout"})
    labeled.state("bmi over 35 -> gout")
    labeled.admin.ok("post", f"{labeled.api}labels/{gout['id']}/merge/", {"into": "other"})
    report = labeled.admin.get(f"{labeled.pages}releases/{labeled.release()['id']}/").text
    assert re.search(r"almost always gout</b>\s+\(since merged into other\)", report)
