import json
import os
import signal
import sqlite3
import stat
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from agq_site.file_systems import written_whole
from tests.support.clinic import LABELS, knee_clinic
from tests.support.crowd import ScriptedExpert
from tests.support.install import Api, Install
from tests.support.services import wait_for

FORMAT_1 = Path(__file__).with_name("formats") / "1.zip"
CALLS = ("", "answers/", "members/", "columns/", "releases/", "quality/")


def everything(api, dataset_id):
    export = api.get(f"datasets/{dataset_id}/export.csv").content
    return [export, *(api.ok("GET", f"datasets/{dataset_id}/{call}") for call in CALLS)]


def test_a_backup_taken_while_serving_moves_sqlite_to_postgresql_whole(tmp_path, postgresql):
    file, (content, simulated) = tmp_path / "agq.backup", knee_clinic()
    with Install(tmp_path / "old") as old:
        admin = old.admin()
        quiet, busy = admin.upload(content, LABELS), admin.upload(content, LABELS)
        admin.settled(quiet)
        old.invite(admin, quiet, "expert").answer(quiet, simulated, 4)
        admin.answer(quiet, simulated, 2, kind="spot_check")
        admin.settled(quiet)
        admin.ok("POST", f"datasets/{quiet}/releases/", json={"name": "first"})
        before, working = everything(admin, quiet), ScriptedExpert(Api(old.url, admin.token), busy, simulated)
        working.start()
        working.carries_on()
        acknowledged = set(working.acknowledged)
        old.agq("backup", file)
        working.finish()
        with pytest.raises(AssertionError, match="in use"):
            old.agq("restore", file)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    new = Install(tmp_path / "new", DATABASE_URL=postgresql.new_database())
    (damaged := tmp_path / "damaged").write_bytes(file.read_bytes()[:-100])
    with pytest.raises(AssertionError, match="damaged"):
        new.agq("restore", damaged)
    assert "records: 800" in new.agq("restore", file)
    with new:
        admin = Api(new.url, admin.token)
        assert everything(admin, quiet) == before
        assert acknowledged <= {answer["id"] for answer in admin.ok("GET", f"datasets/{busy}/answers/")["results"]}
        admin.answer(busy, simulated, 2)
        admin.settled(busy)
        assert new.agq("verify") == "Every label index equals its rebuild."


def contents(backup):
    with zipfile.ZipFile(backup) as archive:
        tables = {name: sorted(archive.read(name).splitlines()) for name in archive.namelist()}
    return json.loads(tables.pop("manifest.json")[0]), tables


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_an_install_that_awaits_its_upgrade_is_backed_up_as_it_is(tmp_path, database_env):
    old = Install(tmp_path / "old", **database_env)
    old.python(f"from agq_site.backup import restore; restore(open({str(FORMAT_1)!r}, 'rb'))")
    (old.home / "secret-key").unlink()
    before = files_in(old.home)
    with pytest.raises(AssertionError, match="earlier version"):
        old.agq("verify")
    old.agq("backup", tmp_path / "agq.backup")
    assert files_in(old.home) == before
    manifest, tables = contents(tmp_path / "agq.backup")
    released_manifest, released_tables = contents(FORMAT_1)
    assert manifest == released_manifest
    if not database_env:  # PostgreSQL orders the keys of JSON its own way
        assert tables == released_tables

    new = Install(tmp_path / "new")
    assert "records: 59" in new.agq("restore", tmp_path / "agq.backup")
    before = files_in(new.home)
    assert new.agq("verify") == "Every label index equals its rebuild."
    assert files_in(new.home) == before


def test_an_install_from_a_later_version_is_not_backed_up_in_part(tmp_path):
    install = Install(tmp_path / "home")
    install.agq("restore", FORMAT_1)
    with closing(sqlite3.connect(install.home / "agq.sqlite3")) as database, database:
        database.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('later', '0001', '2030-01-01')")
    with pytest.raises(AssertionError, match="later version"):
        install.agq("backup", tmp_path / "agq.backup")
    assert not (tmp_path / "agq.backup").exists()


@pytest.mark.parametrize("command", [["backup", "agq.backup"], ["verify"]], ids=lambda command: command[0])
def test_a_mistyped_install_is_an_error_and_creates_nothing(tmp_path, database_env, command):
    install = Install(tmp_path / "home", AGQ_HOME=str(tmp_path / "home" / "mistyped"), **database_env)
    with pytest.raises(AssertionError, match="no install"):
        install.agq(*command)
    assert list(install.home.iterdir()) == []


@pytest.mark.parametrize("command", [["token"], ["user", "reset"], ["user", "disable"]], ids=" ".join)
def test_commands_about_a_user_create_no_install(tmp_path, command):
    install = Install(tmp_path / "home", AGQ_HOME=str(tmp_path / "home" / "mistyped"))
    with pytest.raises(AssertionError, match="no install"):
        install.agq(*command, "admin")
    assert list(install.home.iterdir()) == []


def test_a_killed_backup_leaves_no_draft(tmp_path):
    install = Install(tmp_path / "home")
    install.agq("restore", FORMAT_1)
    folder = tmp_path / "backups"
    folder.mkdir()
    backup = install.process("agq", "backup", folder / "agq.backup")
    backup.start()

    def has_written_something():
        descriptors = Path(f"/proc/{backup.running.pid}/fd").iterdir()
        return any(one.readlink().is_relative_to(folder) and one.stat().st_size for one in descriptors)

    wait_for(has_written_something, 30, every=0.001, despite=[FileNotFoundError])
    backup.stop(signal.SIGKILL)
    assert list(folder.iterdir()) == []


def test_without_linux_a_draft_has_no_name_either(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "O_TMPFILE")
    monkeypatch.setattr("tempfile._O_TMPFILE_WORKS", False)
    with written_whole(tmp_path / "file") as draft:
        draft.write(b"records")
        assert files_in(tmp_path) == {}
    assert files_in(tmp_path) == {"file": b"records"}
    assert stat.S_IMODE((tmp_path / "file").stat().st_mode) == 0o600
