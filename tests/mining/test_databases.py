import sqlite3
from contextlib import closing

import pandas as pd
import psycopg2
import pytest

from mining.databases import Database, DatabaseError, is_database

SET_UP = [
    'CREATE TABLE "odd ""visits"" 5%" (age INTEGER, "dose %" REAL, site TEXT, seen DATE)',
    """INSERT INTO "odd ""visits"" 5%" VALUES
       (50, 1.125, 'hip', '2024-03-01'), (NULL, 2.375, 'knee', '2024-03-02'), (61, 1.125, 'hip', NULL)""",
    "CREATE TABLE nothing_yet (age INTEGER)",
]
VISITS = 'odd "visits" 5%'


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    if request.param == "sqlite":
        location, connect = tmp_path / "clinic #1?.db", sqlite3.connect
    else:
        location, connect = request.getfixturevalue("postgresql_url"), psycopg2.connect
    with closing(connect(location)) as connection:
        for statement in SET_UP:
            connection.cursor().execute(statement)
        connection.commit()
        yield location
        for table in ['"odd ""visits"" 5%"', "nothing_yet"]:
            connection.cursor().execute(f"DROP TABLE {table}")
        connection.commit()


def test_a_table_is_typed_like_a_file(location):
    assert is_database(location)
    with Database(location) as database:
        assert VISITS in database.table_names()
        frame = database.read_table(VISITS)
    assert frame["age"].isna().tolist() == [False, True, False]
    assert frame["dose %"].tolist() == [1.125, 2.375, 1.125]
    assert frame["site"].tolist() == ["hip", "knee", "hip"]
    assert frame["seen"][1] == pd.Timestamp("2024-03-02")


def test_the_connection_cannot_write(location):
    with Database(location) as database:
        with pytest.raises(DatabaseError, match=r"read-?only"):
            database.select("INSERT INTO nothing_yet VALUES (1)")
        assert database.select("SELECT count(*) FROM nothing_yet") == [(0,)]


def test_unknown_and_empty_tables_are_explained(location):
    with Database(location) as database:
        with pytest.raises(DatabaseError, match=r"no table “visit”.*nothing_yet"):
            database.read_table("visit")
        with pytest.raises(DatabaseError, match="has no records"):
            database.read_table("nothing_yet")


def test_a_missing_file_is_refused_and_not_created(tmp_path):
    with pytest.raises(DatabaseError, match="neither an SQLite file"):
        Database(tmp_path / "absent.db")
    assert not list(tmp_path.iterdir())


def test_a_malformed_address_is_refused_without_its_password():
    with pytest.raises(DatabaseError) as refusal:
        Database("postgresql://ann:hunter2%zz@127.0.0.1/clinic")
    assert "hunter2" not in str(refusal.value)
