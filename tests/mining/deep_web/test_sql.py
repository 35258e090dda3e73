import sqlite3
from contextlib import closing

import pandas as pd
import psycopg2
import pytest

from mining.deep_web import SourceError, Survey
from mining.deep_web.sources.opening import open_source

ROWS = [(at, ["hip", "knee", "o'neil; --", None][at % 4], 5 + at * 2, "yes" if at % 3 else "no") for at in range(60)]


@pytest.fixture(params=["sqlite", "postgresql"])
def declaration(request, tmp_path, monkeypatch):
    if request.param == "sqlite":
        location, connect, mark, age = tmp_path / "clinic.db", sqlite3.connect, "?", "TEXT"  # as a CSV import leaves it
    else:
        location, connect, mark, age = (
            request.getfixturevalue("postgresql").new_database(),
            psycopg2.connect,
            "%s",
            "INT",
        )
    with closing(connect(location)) as connection:
        cursor = connection.cursor()
        cursor.execute(f'CREATE TABLE visits (id INT, site TEXT, "age %" {age}, pain TEXT)')
        cursor.executemany(f"INSERT INTO visits VALUES ({', '.join([mark] * 4)})", ROWS)
        connection.commit()
    monkeypatch.setenv("CLINIC", str(location))
    return """[clinic]
        database = "${CLINIC}"
        table = "visits"
        key = ["id"]
        outputs = ["pain"]
        inputs.site = { values = ["hip", "knee", "o'neil; --"], missing = true }
        inputs."age %".cuts = [50]
    """


def surveyed(declared):
    survey = Survey(declared.form())
    with open_source(declared) as source:
        list(survey.run(source, 100))
    return survey.estimate()


def test_a_database_table_is_surveyed(declaration, declare):
    result = surveyed(declare(declaration))
    assert sorted(map(int, result.sample["id"])) == list(range(60))
    assert result.support({"site": None, "pain": "no"}) == pytest.approx(5 / 60)
    assert result.support({"age %": pd.Interval(-float("inf"), 50)}) == pytest.approx(23 / 60)


@pytest.mark.parametrize(("typed", "mistyped"), [("inputs.site", "inputs.sight"), ('"visits"', '"visit"')])
def test_an_unknown_name_is_an_error_and_not_an_empty_result(declaration, declare, typed, mistyped):
    with pytest.raises(SourceError, match=r"sight|no table “visit”"):
        surveyed(declare(declaration.replace(typed, mistyped)))
