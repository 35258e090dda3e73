"""The write-ahead log, in processes of their own: the other tests' database is in memory and has none."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psutil
import pytest
from django.core.exceptions import ImproperlyConfigured

from agq_site import environment
from oracle_ui.checkpoints import LONG_LOG_BYTES
from tests.support.install import Install

PRELUDE = """
        import sqlite3
        from contextlib import nullcontext
        from pathlib import Path
        from django.db import connection, transaction
        from oracle_ui import checkpoints
        from oracle_ui.turns import fair_transaction

        file = connection.settings_dict["NAME"]
        run = connection.cursor().execute
        run("CREATE TABLE IF NOT EXISTS notes (text)")
"""


@pytest.fixture
def python(tmp_path):
    install = Install(tmp_path / "home")
    return lambda code: install.python(PRELUDE + code)


def test_connections_sync_fully_and_never_checkpoint_by_themselves(python):
    shown = python("""
        print([run(f"PRAGMA {name}").fetchone()[0] for name in ("journal_mode", "fullfsync", "wal_autocheckpoint")])
    """)
    assert shown == "['wal', 1, 0]"


def test_nobody_can_write_while_a_checkpoint_runs(python):
    shown = python("""
        outcomes = []

        def try_to_write(statement):
            if "checkpoint" in statement:
                try:
                    sqlite3.connect(file, timeout=0, isolation_level=None).execute("INSERT INTO notes VALUES (1)")
                    outcomes.append("wrote")
                except sqlite3.OperationalError as error:
                    outcomes.append(error.sqlite_errorname)

        def traced(connect=checkpoints._connect):
            opened = connect()
            opened.set_trace_callback(try_to_write)
            return opened

        checkpoints._connect = traced
        run("INSERT INTO notes VALUES (randomblob(5000000))")
        run("DELETE FROM notes")  # finds a long log
        checkpoints.empty_the_log()
        print(outcomes)
    """)
    assert shown == "['SQLITE_BUSY', 'SQLITE_BUSY']"


def test_the_log_stays_short_however_several_processes_write(python):
    def write(way):
        return python(f"""
        longest = 0
        for _ in range(200):
            with {way}():
                run("INSERT INTO notes VALUES (randomblob(200000))")
            run("SELECT count(*) FROM notes").fetchone()
            longest = max(longest, checkpoints.log_bytes())
        print(longest)
        """)

    python("")
    with ThreadPoolExecutor() as pool:
        longest = max(map(int, pool.map(write, ["nullcontext", "transaction.atomic", "fair_transaction"])))
    assert longest < 600 * 200_000 / 2
    assert int(write("nullcontext")) < LONG_LOG_BYTES + 300_000
    shown = python("""
        print(run("SELECT count(*) FROM notes").fetchone(), run("PRAGMA integrity_check").fetchone())
    """)
    assert shown == "(800,) ('ok',)"


def test_a_deleted_text_leaves_the_files_once_no_reader_needs_it(python):
    shown = python("""
        def is_on_disk():
            return any(b"planted" in Path(name).read_bytes() for name in (file, f"{file}-wal"))

        run("INSERT INTO notes VALUES ('planted')")
        reader = sqlite3.connect(file)
        reader.execute("BEGIN").execute("SELECT * FROM notes").fetchall()
        run("DELETE FROM notes")
        print(checkpoints.empty_the_log(), reader.execute("SELECT * FROM notes").fetchall())
        reader.rollback()
        print(checkpoints.empty_the_log(), is_on_disk())
    """)
    assert shown.splitlines() == ["False [('planted',)]", "True False"]


def mount(monkeypatch, *mounts):
    listed = [SimpleNamespace(mountpoint=str(place), fstype=kind, opts=options) for place, kind, options in mounts]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: listed)


@pytest.mark.parametrize(
    ("kind", "options"), [("nfs4", "rw"), ("smbfs", ""), ("fuse.sshfs", ""), ("NTFS", "rw,remote")]
)
def test_a_network_drive_is_refused_for_sqlite_alone(monkeypatch, tmp_path, kind, options):
    mount(monkeypatch, ("/", "ext4", ""), (tmp_path, "autofs", ""), (tmp_path, kind, options))
    monkeypatch.setenv("AGQ_HOME", str(tmp_path / "home"))
    with pytest.raises(ImproperlyConfigured, match="is on a network drive"):
        environment.database()
    assert not (tmp_path / "home").exists()
    monkeypatch.setenv("DATABASE_URL", "postgresql://127.0.0.1/agq")
    assert environment.database()["NAME"] == "agq"


def test_a_local_disk_below_or_beside_a_network_drive_is_accepted(monkeypatch, tmp_path):
    mount(monkeypatch, ("/", "nfs", ""), (tmp_path, "ext4", "errors=remount-ro"), (tmp_path / "ho", "nfs", ""))
    monkeypatch.setenv("AGQ_HOME", str(tmp_path / "home"))
    assert environment.database()["NAME"] == tmp_path / "home" / "agq.sqlite3"
