import stat

import pytest

from tests.support.clinic import LABELS, knee_clinic
from tests.support.crowd import ScriptedExpert
from tests.support.install import Api, Install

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
