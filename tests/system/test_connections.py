"""PostgreSQL through a pooler, Redis through TLS, and people through a proxy."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg2
import pytest
import requests

from tests.support.clinic import LABELS, knee_clinic
from tests.support.install import Api, Install, submit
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


def test_the_server_takes_the_clients_address_from_a_declared_proxy(tmp_path):
    def sign_in(password, address):
        with requests.Session() as browser:
            browser.headers["X-Forwarded-For"] = address
            try:
                return submit(browser, f"{install.url}/sign-in/", username="admin", password=password).url
            except requests.HTTPError as refusal:
                return refusal.response.status_code

    password = "a long test password"
    with Install(tmp_path / "home", AGQ_PROXIES="127.0.0.1") as install:
        submit(requests.Session(), install.admin().password_link, new_password1=password, new_password2=password)
        for _ in range(5):
            sign_in("wrong", "192.0.2.66")
        assert sign_in(password, "192.0.2.66") == 429
        assert sign_in(password, "192.0.2.9") == f"{install.url}/"


def test_the_first_calls_to_a_new_server_may_come_all_at_once(tmp_path):
    with Install(tmp_path / "home") as install, ThreadPoolExecutor(8) as callers:
        token = install.admin().token
        install.web.stop()
        install.start_web()
        replies = callers.map(lambda _: Api(install.url, token).get("datasets/"), range(8))
        assert [reply.status_code for reply in replies] == [200] * 8
