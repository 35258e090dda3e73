"""Processes die while scripted experts work. No acknowledged answer is lost or doubled, and all recovers by itself."""

import io
import os
import signal
import sqlite3
from contextlib import closing

import pandas as pd
import psutil
import psycopg2
import pytest
import redis
import requests
from celery import Celery

from tests.support.clinic import LABELS, knee_clinic
from tests.support.crowd import ScriptedExpert, assert_nothing_lost
from tests.support.install import Install
from tests.support.services import PostgreSQL, wait_for

KINDS = ("prepare questions", "relabel", "load records")


@pytest.fixture
def own_postgresql(postgresql):
    """One that may be restarted. The shared one is asked for only to skip without PostgreSQL."""
    with PostgreSQL() as server:
        yield server


def experts_at_work(install):
    admin, (content, simulated) = install.admin(), knee_clinic(20_000)
    admin.settled(dataset_id := admin.upload(content, LABELS))
    experts = [ScriptedExpert(install.invite(admin, dataset_id, name), dataset_id, simulated) for name in ("a", "b")]
    for expert in experts:
        expert.start()
    experts[0].carries_on()
    return admin, dataset_id, experts


def kill_workers_mid_job(workers, connection, admin):
    """Kill all workers at a moment when a question, the labels and an import are each in the making."""
    importing = admin.upload(knee_clinic(150_000)[0], LABELS)

    def all_in_the_making():
        cursor = connection.cursor()
        cursor.execute("SELECT kind FROM jobs_job WHERE state = 'running'")
        return {kind for (kind,) in cursor.fetchall()} >= set(KINDS)

    victims = workers()
    wait_for(all_in_the_making, every=0.002)
    for victim in victims:
        victim.kill()
    return importing


def assert_reads_workbooks(admin):
    pd.DataFrame({"a": [1, 2, 3], "b": [4, 5, 6]}).to_excel(book := io.BytesIO(), index=False, engine="xlsxwriter")
    files = {"file": ("book.xlsx", book.getvalue())}
    assert admin.settled(admin.ok("POST", "datasets/", data={"labels": LABELS}, files=files)["id"])["rows"] == 3


def test_the_embedded_stack_recovers(tmp_path):
    with Install(tmp_path / "home") as install, closing(sqlite3.connect(install.home / "agq.sqlite3")) as database:
        admin, dataset_id, experts = experts_at_work(install)

        def workers():
            children = psutil.Process(install.web.running.pid).children()
            return [child for child in children if "spawn_main" in " ".join(child.cmdline())]

        imported = kill_workers_mid_job(workers, database, admin)
        orphans = wait_for(lambda: len(workers()) == 4 and workers(), despite=[psutil.Error])
        os.kill(install.web.running.pid, signal.SIGKILL)
        install.web.running.wait()
        install.start_web()
        experts[0].carries_on()
        assert admin.settled(imported)["rows"] == 150_000
        assert_reads_workbooks(admin)
        assert_nothing_lost(install, admin, dataset_id, experts)
        assert not [one for one in orphans if one.is_running() and one.status() != psutil.STATUS_ZOMBIE]


def test_postgresql_redis_and_celery_recover(tmp_path, own_postgresql, redis_server):
    install = Install(tmp_path / "home", DATABASE_URL=own_postgresql.url, REDIS_URL=redis_server.url)
    # Workers share nothing but the database and Redis, not even a folder.
    queues = ("questions", "labels", "bulk,mining")
    install.workers[:-1] = [install.worker(names, AGQ_HOME=str(tmp_path / names)) for names in queues]
    with install:
        admin, dataset_id, experts = experts_at_work(install)

        def workers():
            return [child for worker in install.workers for child in psutil.Process(worker.running.pid).children()]

        with closing(psycopg2.connect(own_postgresql.url)) as database:
            imported = kill_workers_mid_job(workers, database, admin)
        install.web.stop()
        install.start_web()

        redis.Redis.from_url(redis_server.url).flushall()
        redis_server.stop()
        assert admin.post(f"datasets/{imported}/questions/next/").status_code == 202
        own_postgresql.stop()
        assert requests.get(f"{install.url}/ready/").status_code == 503
        assert "database is unavailable" in admin.get("datasets/").json()["detail"]
        own_postgresql.start()
        redis_server.start()

        with Celery(broker=redis_server.url, set_as_current=False) as sender:
            for queue in 2 * ("questions", "labels", "bulk"):
                sender.send_task("agq.work", [queue], queue=queue)
        experts[0].carries_on()
        assert admin.settled(imported)["rows"] == 150_000
        assert_reads_workbooks(admin)
        assert_nothing_lost(install, admin, dataset_id, experts)
    assert "K0" not in install.log.read_text()
