"""PostgreSQL through a pooler, and Redis through TLS."""

from contextlib import closing

import psycopg2
import pytest

from tests.support.clinic import LABELS, knee_clinic
from tests.support.install import Install
from tests.support.services import wait_for


def test_everything_works_through_pgbouncer(tmp_path, postgresql, pgbouncer):
    url = postgresql.new_database()
    with closing(psycopg2.connect(url)) as database, database:  # so that Django has to set the time zone
        database.cursor().execute(f"ALTER DATABASE {url.rpartition('/')[2]} SET timezone = 'Asia/Tokyo'")
    content, simulated = knee_clinic()
    with Install(tmp_path / "home", DATABASE_URL=pgbouncer.pooled(url)) as install:
        admin = install.admin()
        dataset_id = admin.upload(content, LABELS)
        calls = f"datasets/{dataset_id}/"
        admin.settled(dataset_id)
        install.invite(admin, dataset_id, "expert").answer(dataset_id, simulated, 3)
        admin.settled(dataset_id)
        admin.ok("POST", f"{calls}releases/", json={"name": "first"})
        admin.ok("POST", f"{calls}erase/", json={"text": "patient id is K00017", "expected": 1})
        wait_for(lambda: admin.settled(dataset_id)["rows"] == 399)
        assert len(admin.get(f"{calls}export.csv").text.splitlines()) == 400
        assert "records: 399" in install.agq("backup", tmp_path / "agq.backup")
        shown = install.python("""
            from django.db import connection
            from oracle_ui.datasets.models import Record
            cursor = connection.cursor()
            cursor.execute("SHOW timezone")
            print(cursor.fetchone(), len(list(Record.objects.iterator(chunk_size=10))))
        """)
        assert shown == "('UTC',) 399"
    assert "Traceback" not in install.log.read_text()
    moved = Install(tmp_path / "moved", DATABASE_URL=pgbouncer.pooled(postgresql.new_database()))
    assert "records: 399" in moved.agq("restore", tmp_path / "agq.backup")
    assert moved.agq("verify") == "Every label index equals its rebuild."


@pytest.mark.parametrize(
    ("address", "complaint"),
    [
        ("localhost:{port}/0", "self.signed certificate"),
        ("127.0.0.1:{port}/0?ssl_ca_certs={authority}", "mismatch"),
    ],
)
def test_a_redis_that_cannot_prove_its_name_is_refused(tmp_path, tls_redis, address, complaint):
    url = "rediss://" + address.format(port=tls_redis.tls_port, authority=tls_redis.certificate)
    with pytest.raises(AssertionError, match=f"certificate verify failed.*{complaint}"):
        Install(tmp_path / "home", REDIS_URL=url).python("from agq_site.celery import app; app.send_task('agq.work')")


def test_jobs_run_through_a_redis_under_a_private_authority(tmp_path, tls_redis):
    url = f"rediss://localhost:{tls_redis.tls_port}/0?ssl_ca_certs={tls_redis.certificate}"
    with Install(tmp_path / "home", REDIS_URL=url, queues=["questions,labels,bulk"]) as install:
        admin = install.admin()
        assert admin.settled(admin.upload(knee_clinic()[0], LABELS))["rows"] == 400
    assert "unreachable" not in install.log.read_text()
