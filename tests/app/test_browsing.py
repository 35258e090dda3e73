import csv
import io
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from oracle_ui.records.models import IndexEntry
from tests.support.clinic import LABELS, knee_clinic
from tests.support.team import run_jobs

AWKWARD = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", "-5", "007", "<script>alert(1)</script>", 'a "b", c', ""]


def read_csv(content):
    return list(csv.DictReader(io.StringIO(content.decode(), newline="")))


def walk(team, **query):
    page = team.admin.ok("get", f"{team.api}records/", query)
    records = page["results"]
    while page["next"]:
        page = team.admin.ok("get", page["next"])
        records += page["results"]
    assert page["count"] == len(records)
    return records


@pytest.fixture
def awkward(admin):
    table = pd.DataFrame({"=head": AWKWARD, "label": range(len(AWKWARD))})
    team = admin.upload(table.to_csv(index=False), ["=yes", "<b>no</b>"], name='"; x=\r\n<i>')
    team.state("all records", label="=yes")
    run_jobs()
    return team


def test_paging_through_each_label_gives_its_count_and_what_the_index_holds(labeled):
    for label, count in labeled.status()["label_counts"].items():
        rows = [record["row"] for record in walk(labeled, label=label)]
        indexed = IndexEntry.objects.filter(label__name=label).order_by("row")
        assert rows == list(indexed.values_list("row", flat=True))
        assert len(rows) == count > 0


def test_a_page_by_label_reads_the_label_index(admin):
    team = admin.upload(knee_clinic(6000)[0], LABELS)
    team.state("aged over 78 -> osteoarthritis")
    team.state("aged 78 or under -> other")
    run_jobs()
    with CaptureQueriesContext(connection) as queries:
        admin.ok("get", f"{team.api}records/", {"label": "osteoarthritis", "after": 100})
    (query,) = [query["sql"] for query in queries if IndexEntry._meta.db_table in query["sql"]]
    with connection.cursor() as cursor:
        cursor.execute(f"ANALYZE {IndexEntry._meta.db_table}")
        cursor.execute(f"{connection.ops.explain_query_prefix()} {query}")
        assert "label_index" in str(cursor.fetchall())


@pytest.mark.parametrize(
    "view",
    [
        {},
        {"label": "Other", "q": "bmi over 30"},
        {"q": "crp is missing", "sort": "-column:age"},
        {"source": "model", "max_confidence": 0.9, "sort": "confidence"},
    ],
)
def test_screen_and_every_export_agree(labeled, view):
    shown = [(record["cells"]["patient id"], record["label"]) for record in walk(labeled, page_size=37, **view)]
    frames = [
        read(io.BytesIO(labeled.export(extension, **view)))
        for extension, read in (
            ("csv", pd.read_csv),
            ("xlsx", partial(pd.read_excel, engine="calamine")),
            ("parquet", pd.read_parquet),
        )
    ]
    assert shown
    assert all(list(zip(frame["patient id"], frame["label"], strict=True)) == shown for frame in frames)


def test_a_filter_never_takes_a_missing_cell_for_zero(labeled):
    expected = np.flatnonzero(labeled.simulated.table["crp"] < 1).tolist()
    assert [record["row"] for record in labeled.records(q="crp under 1")] == expected


def test_numbers_sort_as_numbers_with_missing_cells_last(labeled):
    cells = [record["cells"]["crp"] for record in labeled.records(sort="-column:crp")]
    present = [cell for cell in cells if cell]
    assert cells[: len(present)] == sorted(present, key=float, reverse=True)


@pytest.mark.parametrize("query", [{"label": "gout"}, {"q": "shoe over 3"}, {"sort": "cells__0"}, {"subset": "x:1"}])
def test_a_view_that_makes_no_sense_gets_a_message(labeled, query):
    assert labeled.admin.get(f"{labeled.api}records/", query).status_code == 400
    assert "notice error" in labeled.admin.get(f"{labeled.pages}records/", query).text


def test_the_filter_form_leads_to_a_link_that_holds_the_view(labeled, analyst):
    form = {"q": "", "column": 2, "operator": "is", "value": "Female", "source": ""}
    link = labeled.admin.get(f"{labeled.pages}records/", form)["Location"]
    assert f"Export {(labeled.simulated.table['sex'] == 'female').sum()} records" in analyst.get(link).text


def test_an_export_is_one_state_even_if_answers_arrive_meanwhile(labeled):
    before, response = labeled.export(), labeled.admin.get(f"{labeled.api}export.csv")
    labeled.state("bmi over 20 -> osteoarthritis")
    run_jobs()
    assert response.getvalue() == before != labeled.export()


def test_an_export_has_the_input_columns_in_order_then_its_own(labeled):
    assert list(read_csv(labeled.export())[0]) == [*labeled.simulated.table.columns, "label", "source", "confidence"]


def test_a_spreadsheet_runs_no_cell_and_parquet_is_exact(awkward):
    rows = read_csv(awkward.export())
    assert list(rows[0]) == ["'=head", "label", "agq_label", "agq_source", "agq_confidence"]
    assert [row["'=head"] for row in rows] == [f"'{cell}" for cell in AWKWARD[:5]] + AWKWARD[5:]
    assert rows[0]["agq_label"] == "'=yes"
    sheet = openpyxl.load_workbook(io.BytesIO(awkward.export("xlsx"))).active
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}
    assert pd.read_parquet(io.BytesIO(awkward.export("parquet")))["=head"].tolist() == AWKWARD


@pytest.mark.parametrize("page", ["", "records/", "records/7/", "columns/", "labels/", "history/", "export/"])
def test_users_text_stays_text_in_pages(awkward, page):
    text = awkward.admin.get(awkward.pages + page).text
    assert not any(markup in text for markup in ("<script>alert", "<b>no", "<i>"))


def test_a_labels_profile_puts_the_telling_columns_first(labeled):
    profile = labeled.admin.ok("get", f"{labeled.api}labels/{labeled.dataset.labels.first().id}/profile/")
    assert {contrast["column"] for contrast in profile[:2]} == {"age", "knee pain"}
