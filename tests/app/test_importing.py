import gzip
import io

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from oracle_ui.datasets.demo import add_demos
from oracle_ui.datasets.models import Column, Dataset, Record, Segment, Upload, UploadPart
from tests.support.team import Person, Team, run_jobs

CLEAN = "code,age,weight,pain\n007,50,70.5,mild\n012,61,80.25,severe\n020,38,65,none\n"


def previewed(admin, content, filename="table.csv"):
    admin.submit("/upload/", {"file": SimpleUploadedFile(filename, content)})
    run_jobs()
    return Team(Dataset.objects.latest("id"), admin)


def workbook(**sheets):
    with pd.ExcelWriter(file := io.BytesIO(), engine="xlsxwriter") as writer:
        for name, columns in sheets.items():
            pd.DataFrame(columns).to_excel(writer, sheet_name=name, index=False)
    return file.getvalue()


def test_an_import_keeps_cells_as_typed_and_gives_no_label_before_evidence(admin):
    team = admin.upload(CLEAN)
    status = team.status()
    assert (status["status"], status["rows"], status["error"]) == ("ready", 3, None)
    assert (status["label_counts"], status["labels_current"]) == ({"yes": 0, "no": 0}, True)
    cells = {"code": "007", "age": "50", "weight": "70.5", "pain": "mild"}
    assert team.records()[0] == {"row": 0, "cells": cells, "label": None, "source": None, "confidence": None}


@pytest.mark.parametrize(
    ("filename", "content"),
    [
        ("table.tsv", CLEAN.replace(",", "\t").encode()),
        ("table.csv", ("Visits in March\n\n" + CLEAN.replace(",", ";") + "\n\n").replace("\n", "\r\n").encode()),
        ("table.csv", CLEAN.encode("utf-16")),
        ("table.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_export(admin, filename, content):
    assert admin.upload(content, filename=filename).export() == admin.upload(CLEAN).export()


def test_awkward_cells_reach_the_records_whole(admin):
    cells = ['say "hi"', "back\\slash", "two\nlines", "tab\there", "é 漢 🙂", "\\N", "NULL", " padded "]
    team = admin.upload(pd.DataFrame({"n": range(len(cells)), "note": cells}).to_csv(index=False))
    assert [record["cells"]["note"] for record in team.records()] == cells


def test_a_bad_file_names_its_line_and_leaves_nothing_behind(admin):
    team = admin.upload(CLEAN + "1,2,3,4,5,6\n" + CLEAN.split("\n", 1)[1])
    status = team.status()
    assert status["status"] == "failed"
    assert "line 5" in status["error"].lower()
    assert "line 5" in admin.get(team.pages, follow=True).text.lower()
    assert not any(model.objects.exists() for model in (Upload, UploadPart, Segment, Column, Record))


@pytest.mark.parametrize("labels", [[], ["only"], ["same", "Same"]])
def test_fewer_than_two_different_labels_are_refused(admin, labels):
    file = SimpleUploadedFile("table.csv", CLEAN.encode())
    assert admin.post("/api/datasets/", {"file": file, "labels": labels}, format="multipart").status_code == 400
    assert not Dataset.objects.exists()


def test_a_dataset_may_start_without_labels_and_asks_once_it_has_two(admin):
    team = admin.upload(CLEAN, labels=[], labels_later=True)
    assert admin.post(f"{team.api}questions/next/").status_code == 409
    for page in ("", "records/", "records/0/", "review/", "rule/", "export/"):
        assert admin.get(team.pages + page, follow=True).status_code == 200
    for name in ("yes", "no"):
        admin.ok("post", f"{team.api}labels/", {"name": name})
    assert team.question()["label"] in ("yes", "no")


def test_an_ambiguous_date_is_a_message_in_the_api_and_a_choice_in_the_preview(admin):
    content = b"visit,age\n03/04/2024,50\n05/06/2024,61\n01/02/2024,44\n"
    assert "more than one way" in admin.upload(content).status()["error"]
    team = previewed(admin, content)
    assert "more than one way" in team.confirm_preview({"label": ["yes", "no"]}).text
    team.confirm_preview({"label": ["yes", "no"], "reading-0": "day_first"})
    assert [record["row"] for record in team.records(q="visit after 2024-04-01")] == [0, 1]


def test_the_preview_points_out_a_missing_code_and_takes_corrections(admin):
    rows = [f"{0 if row % 12 == 0 else 60 + row % 40},{row % 3}" for row in range(240)]
    team = previewed(admin, "\n".join(["blood pressure,ward", *rows]).encode())
    assert "“0” looks like a code" in admin.get(f"{team.pages}preview/").text
    team.confirm_preview({"label": ["yes", "no"], "declare-0": "0", "kind-1": "category"})
    missing = team.records(q="blood pressure is missing")
    assert [record["cells"]["blood pressure"] for record in missing] == ["0"] * 20
    assert admin.ok("get", f"{team.api}columns/")[1]["kind"] == "category"


def test_a_refused_preview_keeps_what_was_typed(admin):
    team = previewed(admin, CLEAN.encode())
    page = team.confirm_preview({"label": ["sore"], "title-1": "Age at visit"}).text
    assert "at least two labels" in page
    assert 'value="sore"' in page
    assert 'value="Age at visit"' in page


def test_another_sheet_can_be_chosen_in_the_preview(admin):
    team = previewed(admin, workbook(first={"a": [1, 2], "b": [3, 4]}, second={"c": [5, 6, 7], "d": 1}), "book.xlsx")
    admin.submit(f"{team.pages}preview/", {"sheet": "second"})
    run_jobs()
    team.confirm_preview({"label": ["yes", "no"]})
    assert [record["cells"]["c"] for record in team.records()] == ["5", "6", "7"]


def test_known_labels_are_kept_and_teach_the_model(admin):
    rows = [f"{age},{'' if age % 2 else 'Yes' if age > 50 else 'no'}" for age in range(20, 80)]
    team = admin.upload("\n".join(["age,so far", *rows]), columns=[{"name": "so far", "use": "labels"}])
    given = [(record["label"], record["source"]) for record in team.records()]
    assert given[:2] + given[-2:] == [("no", "imported"), ("no", "model"), ("yes", "imported"), ("yes", "model")]


def test_appended_records_are_matched_by_column_name_and_labeled_without_changing_the_rest(labeled):
    before = labeled.records()
    status = labeled.append(
        "Knee Pain,age,sex,bmi,patient id,crp,morning stiffness,previous knee injury\n"
        "severe,70,male,31,N1,2,20,no\nnone,25,female,22,N2,,3,no\n",
    )
    after = labeled.records()
    assert (status["rows"], status["labels_current"], after[:400]) == (402, True, before)
    assert [(new["cells"]["age"], new["label"]) for new in after[400:]] == [("70", "osteoarthritis"), ("25", "other")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("code,age,weight\n1,2,3\n", "pain"), (CLEAN.replace("61", "old"), "old"), (CLEAN.replace("mild", "odd"), "odd")],
)
def test_a_file_that_does_not_fit_adds_nothing_and_says_why(admin, content, cause):
    team = admin.upload(CLEAN)
    status = team.append(content)
    assert cause in status["error"]
    assert (status["status"], status["rows"], Record.objects.count()) == ("ready", 3, 3)


def test_the_demos_wait_for_the_first_admin_and_say_where_they_come_from():
    add_demos()
    run_jobs()
    admin = Person("first", admin=True)
    cancer, knees = (Team(dataset, admin) for dataset in Dataset.objects.order_by("id"))
    assert "Wolberg" in admin.get(cancer.pages).text
    assert "Synthetic" in admin.get(knees.pages).text
    assert knees.question()["matches"] > 0
