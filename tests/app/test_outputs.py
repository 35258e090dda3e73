"""The rulebook, SQL, the model, releases and the audit log."""

import io
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from django.db import connection

from learners import Model
from learners.tables import read_cells
from tests.support.clinic import knee_clinic
from tests.support.team import run_jobs

DOCS = Path(__file__).parents[2] / "docs"


def release(team, name):
    return f"releases/{team.release(name)['id']}/"


def download(team, call):
    response = team.admin.get(team.api + call)
    assert response.status_code == 200
    return response.getvalue()


@pytest.fixture
def tricky(admin):
    """Quotes in names, a value in two spellings, dates, and 0 for a missing pressure."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            'pressure "dia"': np.where(random.random(600) < 0.15, 0, random.integers(60, 110, 600)),
            "ward": random.choice(["St. Mary's", "st. mary's", "North"], 600),
            "visit": (np.datetime64("2024-01-01") + random.integers(0, 365, 600)).astype(str),
        }
    )
    team = admin.upload(
        table.to_csv(index=False), ["it's", "no"], columns=[{"name": table.columns[0], "missing_codes": ["0"]}]
    )
    for conditions, label in [
        ([{"column": table.columns[0], "lt": 75}], "it's"),
        ([{"column": table.columns[0], "missing": True}], "no"),
        ([{"column": table.columns[0], "gte": 75}, {"column": "ward", "in": ["North"]}], "no"),
        ([{"column": "visit", "gte": "2024-09-01"}, {"column": "ward", "not_in": ["North"]}], "it's"),
    ]:
        admin.ok("post", f"{team.api}answers/", {"conditions": conditions, "label": label, "share": "almost_always"})
    run_jobs()
    team.table = table
    return team


def test_the_rulebook_lists_the_answers_under_their_labels(labeled):
    _, first, second = download(labeled, "rulebook.txt").decode().split("\n\n")
    assert first.startswith("osteoarthritis\n  - Almost always: Records aged 50 or over with moderate or severe knee")
    assert second.count("\n  - ") == 2


def test_running_the_sql_gives_exactly_its_stated_agreement_and_counts(tricky, warehouse):
    case = tricky.worked_out(f"sql/?dialect={warehouse.dialect}")
    assert all(word in case["sql"] for word in ("NULLIF", "ward", "visit"))
    warehouse.load(tricky.table, ["INTEGER", "TEXT", "DATE"])
    given = warehouse.select(case["sql"])
    assert np.mean(np.array(given) == np.array(tricky.labels())) == case["agreement"] > 0.9
    assert {fit["label"]: fit["given"] for fit in case["labels"]} == Counter(given)
    assert case["rules"] < 24


def test_the_model_file_and_the_predict_call_label_as_the_dataset_does(tricky):
    tricky.admin.ok(
        "patch", f"{tricky.api}decisions/", {"labels": [{"name": "no", "miss_cost": 2}], "confidence_floor": 0.6}
    )
    expected = tricky.labels()
    model = Model.from_bytes(download(tricky, "model.agq"))
    cells = read_cells(tricky.table.to_csv(index=False).encode(), "table.csv").table
    assert model.predict(model.read(cells)).tolist() == expected
    predicted = tricky.admin.ok("post", f"{tricky.api}predict/", {"records": tricky.table.to_dict("records")})
    assert [one["label"] for one in predicted] == expected
    assert set(expected) == {"it's", "no", None}


def test_predicting_names_a_column_that_is_absent_or_unreadable(tricky):
    record = tricky.table.to_dict("records")[0]
    for sent in ({"ward": "North", 'pressure "dia"': 70}, record | {"visit": "soon"}):
        response = tricky.admin.post(f"{tricky.api}predict/", {"records": [sent]})
        assert (response.status_code, "visit" in response.json()["detail"]) == (400, True)


def test_there_is_no_model_before_the_first_answer(clinic):
    assert clinic.admin.get(f"{clinic.api}model.agq").status_code == 409


def test_the_documented_query_reads_the_labeled_pool(labeled):
    query = re.search(r"```sql\n(SELECT r\.row.*?)```", (DOCS / "analysts.md").read_text(), re.DOTALL)[1]
    with connection.cursor() as cursor:
        cursor.execute(query.replace("dataset_id = 1", f"dataset_id = {labeled.dataset.id}"))
        found = cursor.fetchall()
    assert found == [
        (one["row"], one["cells"]["patient id"], one["label"]) for one in labeled.records(label="osteoarthritis")
    ]


def test_a_release_exports_the_same_after_answers_renaming_merging_and_appending(labeled):
    frozen = release(labeled, "first")
    before = download(labeled, f"{frozen}export.csv")
    assert before == labeled.export()
    labeled.admin.ok("post", f"{labeled.api}labels/", {"name": "gout"})
    first, second, _ = (f"{labeled.api}labels/{label.id}/" for label in labeled.dataset.labels.all())
    labeled.admin.ok("patch", first, {"name": "arthrosis"})
    labeled.admin.ok("post", f"{second}merge/", {"into": "gout"})
    labeled.state("bmi over 20 -> arthrosis")
    labeled.append(knee_clinic(5, seed=1)[0].decode())
    assert download(labeled, f"{frozen}export.csv") == before != labeled.export()


def test_an_erased_record_leaves_releases_too(labeled):
    frozen = release(labeled, "first")
    labeled.admin.ok("post", f"{labeled.api}erase/", {"text": "patient id is K00017", "expected": 1})
    ids = pd.read_csv(io.BytesIO(download(labeled, f"{frozen}export.csv")))["patient id"]
    assert (len(ids), "K00017" in set(ids)) == (399, False)
    assert "1 erased since" in labeled.admin.get(labeled.pages + frozen).text


def test_releases_compare_record_by_record(labeled):
    before, first = labeled.labels(), release(labeled, "first")
    labeled.admin.ok("patch", f"{labeled.api}decisions/", {"labels": [{"name": "other", "known_rate": 0.3}]})
    after, second = labeled.labels(), release(labeled, "second").split("/")[1]
    listed, beyond = [], -1
    while beyond is not None:
        page = labeled.admin.ok("get", f"{labeled.api}{first}compare/", {"to": second, "after": beyond})
        listed, beyond = listed + [tuple(record.values()) for record in page["records"]], page["next_after"]
    assert listed == [(row, *pair) for row, pair in enumerate(zip(before, after, strict=True)) if pair[0] != pair[1]]
    assert page["differing"] == sum(change["count"] for change in page["changes"]) == len(listed) > 50


def test_the_audit_log_says_who_answered_changed_released_exported_and_invited(labeled, expert, analyst):
    answer = labeled.answer(person=expert)[0]
    expert.ok("put", f"/api/answers/{answer['id']}/", {"label": "other", "share": 0.9})
    release(labeled, "first")
    analyst.get(f"{labeled.api}export.csv")
    labeled.admin.ok("post", f"{labeled.api}invitations/", {"role": "expert"})
    events = labeled.admin.ok("get", f"{labeled.api}audit/")["results"][4::-1]
    did = ["expert answered", "expert changed", "admin released", "analyst exported", "admin invited"]
    assert [f"{event['user']} {event['action']}" for event in events] == did
    assert events[0]["answer"]["text"] == answer["text"]
