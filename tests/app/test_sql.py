"""The model as SQL: what is offered, what is refused, and who took it."""

import html
import re
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from django.apps import apps

from mining import decision_lists
from oracle_ui.outputs.sql import TOPIC
from tests.support.team import run_jobs


def taken(team):
    return list(team.dataset.events.filter(action="exported").values_list("detail", flat=True))


@pytest.fixture
def tickets(admin):
    """One ticket in 25 speaks of a theft, and nothing else tells which."""
    random = np.random.default_rng(0)
    words = random.choice(["card", "fee", "pending", "transfer", "account", "limit"], (900, 3))
    notes = [f"{' '.join(three)} {'STOLEN' * (row % 25 == 0)} no {row}" for row, three in enumerate(words)]
    table = pd.DataFrame({"age": random.integers(18, 90, 900), "note": notes})
    team = admin.upload(table.to_csv(index=False), ["theft", "other"], columns=[{"name": "note", "use": "used"}])
    team.state("note contains stolen -> theft")
    team.state("all records", "usually", label="other")
    for word in ("card", "fee", "pending"):
        team.state(f"note contains {word} -> other")
    team.table = table
    return team


def test_a_rare_label_that_rests_on_a_text_is_carried(tickets, warehouse):
    case = tickets.worked_out(f"sql/?dialect={warehouse.dialect}")
    theft = case["labels"][0]
    assert (theft["label"], theft["held_out"]) == ("theft", True)
    assert min(theft["recall"], theft["precision"]) > 0.9
    warehouse.load(tickets.table, ["INTEGER", "TEXT"])
    assert warehouse.select(case["sql"]).count("theft") == theft["given"] >= 30


def test_without_a_dialect_the_sql_is_standard_and_an_unknown_one_is_refused(labeled):
    case = labeled.worked_out("sql/")
    assert (case["dialect"], case["records"], '"age"' in case["sql"]) == ("standard", 400, True)
    assert "`age`" in labeled.worked_out("sql/?dialect=mysql")["sql"]
    assert labeled.admin.get(f"{labeled.api}sql/?dialect=cobol").status_code == 400


def test_sql_that_loses_a_label_is_not_offered_and_the_label_is_named(clinic, monkeypatch):
    monkeypatch.setattr(decision_lists, "LEAVES", (2,))  # too few for three labels
    clinic.admin.ok("post", f"{clinic.api}labels/", {"name": "gout"})
    for rule in ("aged under 45 -> other", "aged 45-70 -> osteoarthritis", "aged over 70 -> gout"):
        clinic.state(rule)
    clinic.admin.get(f"{clinic.api}sql/")
    run_jobs()
    response = clinic.admin.get(f"{clinic.api}sql/")
    (lost,) = [fit["label"] for fit in response.json()["labels"] if fit["recall"] == 0]
    assert (response.status_code, "sql" in response.json()) == (409, False)
    page = clinic.admin.get(f"{clinic.pages}sql/?dialect=sqlite").text
    assert all(f"“{lost}”" in text and "agq predict" in text for text in (response.json()["detail"], page))
    assert "CASE" not in page
    assert taken(clinic) == []


def test_a_constant_is_not_offered(clinic):
    clinic.state("all records", label="other")
    clinic.admin.get(f"{clinic.api}sql/")
    run_jobs()
    assert "constant that never gives “osteoarthritis”" in clinic.admin.get(f"{clinic.api}sql/").json()["detail"]


def test_no_sql_is_given_that_ignores_an_earlier_answer(labeled):
    labeled.worked_out("sql/")
    labeled.state("bmi over 30 -> osteoarthritis")
    assert labeled.admin.get(f"{labeled.api}sql/").status_code == 202
    assert "CASE" not in labeled.admin.get(f"{labeled.pages}sql/?dialect=sqlite").text


def test_answers_after_the_page_was_opened_do_not_keep_it_waiting(labeled):
    waiting = labeled.admin.get(f"{labeled.pages}sql/?dialect=sqlite").text
    run_jobs()
    labeled.state("bmi over 30 -> osteoarthritis")
    assert "CASE" in labeled.admin.get(html.unescape(re.search(r'data-refresh="([^"]+)"', waiting)[1])).text


def test_the_audit_log_says_when_sql_was_taken_and_for_what(labeled):
    rules = labeled.worked_out("sql/?dialect=duckdb")["rules"]
    assert "CASE" not in labeled.admin.get(f"{labeled.pages}sql/").text
    assert "CASE" in labeled.admin.get(f"{labeled.pages}sql/?dialect=postgresql").text
    assert [detail.removesuffix("s") for detail in taken(labeled)] == [
        f"the SQL ({title}), with {rules} rule" for title in ("DuckDB", "PostgreSQL")
    ]


def test_a_list_that_format_1_stored_is_worked_out_anew(labeled):
    labeled.dataset.refresh_from_db()
    revision = labeled.dataset.revision
    content = {"lines": [], "otherwise": 1, "agreement": 0.99, "records": 400, "storage": []}
    labeled.dataset.findings.create(topic=TOPIC, wanted_at=revision, revision=revision, content=content)
    import_module("oracle_ui.outputs.migrations.0002_drop_sql_findings").drop_sql_findings(apps, None)
    assert labeled.worked_out("sql/")["rules"] > 0
