"""Plant values that one record alone has, use every feature, erase it, and look for them everywhere."""

import base64
import io
import json
import re
import sqlite3
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import numpy as np
import psycopg2
import pyarrow.parquet as pq
import pytest
import requests

from oracle_ui.records.remnants.sqlite import QUICK_BYTES
from tests.support.clinic import LABELS, knee_clinic
from tests.support.install import Install, submit
from tests.support.services import PostgreSQL, wait_for

ROW = 7
LONG_TEXT = " ".join(f"{number:x}" for number in np.random.default_rng(0).integers(2**40, size=900))
PLANTED = {
    "patient id": "QX7731904",
    "family": "Zebulonovich",
    "bmi": "41.7319",
    "seen": "1987-06-23",
    "note": "bitten by a quokka",
    "crp": "ring 0171 5550123",
    "letter": f"{LONG_TEXT} xylophonist {LONG_TEXT[::-1]}",  # PostgreSQL stores it apart from its row
}
NEEDLES = [b"qx7731904", b"zebulonovich", b"41.7319", b"1987-06-23", b"quokka", b"5550123", b"xylophonist"]
RULES = ["family is Zebulonovich or Baker", "bmi at least 41.7319", "seen after 1987-06-23", "note contains quokka"]
COLUMNS = [
    {"name": "family", "kind": "category", "use": "used", "values": ["Zebulonovich = the Zebulonovich family"]},
    {"name": "note", "kind": "text", "use": "used"},
    {"name": "letter", "kind": "text", "use": "ignored"},
    {"name": "crp", "reading": "point"},
]
CALLS = ["", "columns/", "answers/", "audit/", "releases/", "rulebook.txt", "model.agq", "export.csv", "erasures/"]
CALLS += ["releases/1/export.csv", "dashboard/", "quality/?by=family", "groups/", "like/", "peculiar/", "sql/"]
PAGES = ["", "history/", "audit/", "columns/", "data/", "records/", "releases/1/", "groups/", "like/", "agreement/"]


def clinic():
    _, simulated = knee_clinic(150)
    table = simulated.table.astype("str").fillna("")
    table["family"] = np.resize(["Miller", "Baker", "Jones"], len(table))
    table["seen"] = [f"20{10 + row % 14}-03-{1 + row % 28:02}" for row in range(len(table))]
    table["note"] = [f"sore knee after {row} days of walking" for row in range(len(table))]
    table["letter"] = ""
    table.loc[0, "bmi"] = "48"
    table.loc[ROW, list(PLANTED)] = list(PLANTED.values())
    return table


@pytest.fixture(params=["sqlite", "postgresql"])
def stack(request, tmp_path):
    """An install, the folder of its database's files, and a way to connect as a backup or an analyst would."""
    with ExitStack() as opened:
        if request.param == "sqlite":
            install = opened.enter_context(Install(tmp_path / "home"))
            yield install, install.home, lambda: sqlite3.connect(install.home / "agq.sqlite3")
        else:
            request.getfixturevalue("postgresql")  # for its skip; this test searches a server of its own
            server = opened.enter_context(PostgreSQL())
            install = opened.enter_context(Install(tmp_path / "home", DATABASE_URL=server.url))
            yield install, server.folder, lambda: psycopg2.connect(server.url)


def use_every_feature(api, table):
    def worked_out(call):
        return wait_for(
            lambda: (reply := api.get(f"datasets/1/{call}")).status_code != 202 and "working" not in reply.text
        )

    for rule in RULES:
        api.ok("POST", "datasets/1/answers/", json={"text": rule, "label": LABELS[0], "share": "usually"})
        api.settled(1)
        assert api.get("datasets/1/export.csv", params={"q": rule}).ok
    assert api.get("datasets/1/export.csv", params={"q": "patient id is QX7731904"}).ok
    api.ok("POST", "datasets/1/answers/", json={"row": ROW, "label": LABELS[1]})
    api.ok("POST", f"questions/{api.next_question(1)['id']}/skip/", json={"reason": "Like Mr Zebulonovich?"})
    api.ok("POST", "datasets/1/like/", json={"row": ROW, "interesting": True})
    api.ok("POST", "datasets/1/pair-answers/", json={"rows": [1, ROW], "same": True})
    api.ok("POST", "datasets/1/peculiar/", json={})
    api.ok("POST", "surveys/", json={"dataset": 1, "inputs": ["family"], "outputs": ["sex"], "budget": 30})
    for call in ("groups/", "like/", "peculiar/", "sql/", "records/8/why/"):
        worked_out(call)
    api.ok("POST", "datasets/1/releases/", json={"name": "first"})
    refused = table.iloc[[ROW]].assign(age="QX7731904").to_csv(index=False)
    api.ok("POST", "datasets/1/records/", files={"file": ("more.csv", refused)})
    assert "QX7731904" in api.settled(1)["error"]


def stored_blobs(backup):
    with zipfile.ZipFile(backup) as archive:
        for table, column in (("datasets_segment", "parquet"), ("records_snapshot", "model")):
            header, *rows = map(json.loads, archive.read(f"{table}.jsonl").splitlines())
            yield from (base64.b64decode(row[header.index(column)]) for row in rows)


def in_backup(backup):
    with zipfile.ZipFile(backup) as archive:
        contents = [archive.read(name) for name in archive.namelist()]
    for blob in stored_blobs(backup):
        contents.append(str(pq.read_table(io.BytesIO(blob)).to_pydict()).encode() if blob[:4] == b"PAR1" else blob)
    return found(contents, NEEDLES)


def in_replies(api, browser):
    replies = [api.get(f"datasets/1/{call}") for call in CALLS] + [api.get("surveys/")]
    replies += [browser.get(f"{api.url}/datasets/1/{page}") for page in PAGES]
    assert [reply.url for reply in replies if reply.status_code not in (200, 202, 409)] == []
    return found((reply.content for reply in replies), NEEDLES)


def in_files(folder, needles):
    def contents():
        for path in folder.rglob("*"):
            try:
                yield path.read_bytes()
            except (FileNotFoundError, IsADirectoryError):
                continue

    return found(contents(), needles)


def found(contents, needles):
    return {needle for content in map(bytes.lower, contents) for needle in needles if needle.lower() in content}


def test_an_erased_record_is_in_no_page_reply_backup_or_file_and_holds_nobody_up(stack, tmp_path):
    install, folder, connect = stack
    api, table, browser = install.admin(), clinic(), requests.Session()
    submit(browser, api.password_link, new_password1="a long test password", new_password2="a long test password")
    api.settled(api.upload(table.to_csv(index=False), LABELS, columns=json.dumps(COLUMNS)))
    content, simulated = knee_clinic()
    other = api.upload(content, LABELS)
    use_every_feature(api, table)
    install.agq("backup", before := tmp_path / "before.zip")
    # Segments are compressed, so the old one is looked for by pieces of its cells' part.
    segment = next(stored_blobs(before))
    traces = NEEDLES + [segment[start : start + 48] for start in range(40, len(segment) // 2, 700)]

    with closing(connect()) as reader:
        cursor = reader.cursor()
        if not isinstance(reader, sqlite3.Connection):
            cursor.execute("ANALYZE; COMMIT; CHECKPOINT")
        assert in_replies(api, browser) == in_backup(before) == in_files(folder, NEEDLES) == set(NEEDLES)
        assert len(in_files(folder, traces)) > 0.9 * len(traces)
        cursor.execute("BEGIN" if isinstance(reader, sqlite3.Connection) else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        cursor.execute("SELECT count(*) FROM datasets_record")
        cursor.fetchall()
        reply = api.post("datasets/1/erase/", json={"text": "patient id is QX7731904", "expected": 1})
        assert (reply.status_code, "still reading" in reply.json()["detail"]) == (202, True)
        api.answer(other, simulated, 3)
        assert in_replies(api, browser) == set()
        assert api.ok("GET", "datasets/1/")["erasing"]

    wait_for(lambda: not api.ok("GET", "datasets/1/")["erasing"])
    assert (
        api.ok("GET", "datasets/1/erasures/")[0]["detail"] == "They are gone from the tables and the database's files."
    )
    api.settled(1)
    install.agq("backup", after := tmp_path / "after.zip")
    new_segment = next(stored_blobs(after))
    assert in_files(folder, [trace for trace in traces if trace.lower() not in new_segment.lower()]) == set()
    assert in_replies(api, browser) == in_backup(after) == set()
    assert not re.search("Traceback", install.log.read_text())


def test_a_deleted_dataset_leaves_the_files_too_even_if_it_was_the_only_one(stack):
    install, folder, connect = stack
    api = install.admin()
    api.settled(api.upload(clinic().to_csv(index=False), LABELS, columns=json.dumps(COLUMNS)))
    with closing(connect()) as analyst:
        analyst.cursor().execute(
            "ANALYZE" if isinstance(analyst, sqlite3.Connection) else "ANALYZE; COMMIT; CHECKPOINT"
        )
    assert in_files(folder, NEEDLES) == set(NEEDLES)
    api.ok("DELETE", "datasets/1/")
    wait_for(lambda: not in_files(folder, NEEDLES), every=1)


def test_a_records_cells_are_shown_while_postgresql_rewrites_their_table(postgresql, tmp_path):
    url = postgresql.new_database()
    with Install(tmp_path / "home", DATABASE_URL=url) as install, closing(psycopg2.connect(url)) as rewriter:
        api = install.admin()
        api.settled(api.upload(knee_clinic()[0], LABELS))
        before = api.ok("GET", "datasets/1/records/")
        rewriter.cursor().execute("LOCK TABLE datasets_record")
        assert api.ok("GET", "datasets/1/records/", timeout=20) == before


def test_an_erasure_in_a_large_sqlite_file_is_finished_only_once_a_quiet_moment_has_let_it_be_rewritten(tmp_path):
    with Install(tmp_path / "home") as install:
        api = install.admin()
        api.settled(api.upload(knee_clinic()[0], LABELS))
        with closing(sqlite3.connect(install.home / "agq.sqlite3", timeout=30, isolation_level=None)) as database:
            database.execute("PRAGMA wal_autocheckpoint = 0")
            database.execute("CREATE TABLE ballast AS SELECT zeroblob(?)", [QUICK_BYTES])
            reply = api.post("datasets/1/erase/", json={"text": "record 3", "expected": 1})
            assert (reply.status_code, "nobody has worked" in reply.json()["detail"]) == (202, True)
            assert api.ok("GET", "datasets/1/")["erasing"]
            [(layout,)] = database.execute("PRAGMA schema_version")  # VACUUM raises it
            database.execute("UPDATE datasets_event SET created = '2020-01-01 00:00:00'")
            wait_for(lambda: not api.ok("GET", "datasets/1/")["erasing"], every=0.5)
            assert database.execute("PRAGMA schema_version").fetchall() > [(layout,)]


def test_erasing_takes_no_lock_that_an_answer_under_way_still_needs(postgresql, tmp_path):
    url = postgresql.new_database()
    with Install(tmp_path / "home", DATABASE_URL=url) as install, closing(psycopg2.connect(url)) as answer:
        api = install.admin()
        api.settled(api.upload(knee_clinic()[0], LABELS))
        cursor = answer.cursor()
        cursor.execute(
            "INSERT INTO jobs_job (kind, target, within_id, state, due, heartbeat, progress, attempts, outages, error) "
            "SELECT 'relabel', 1, 1, state, now() + '1 hour', now(), 0, 1, 0, '' "
            "FROM unnest(ARRAY['running', 'queued']) AS state"
        )
        answer.commit()
        cursor.execute("SELECT FROM datasets_dataset FOR NO KEY UPDATE")

        def is_waited_for():
            cursor.execute("SELECT FROM pg_locks WHERE NOT granted")
            return cursor.rowcount

        with ThreadPoolExecutor() as background:
            erasing = background.submit(api.post, "datasets/1/erase/", json={"text": "record 3", "expected": 1})
            try:
                wait_for(is_waited_for)
                cursor.execute("SELECT FROM jobs_job WHERE kind = 'relabel' AND state = 'queued' FOR UPDATE NOWAIT")
            finally:
                answer.rollback()
            assert erasing.result().status_code in (202, 204)
