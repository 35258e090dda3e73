"""One dataset's long jobs hold up no other dataset, with the built-in runner and with the Compose file's workers."""

import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.clinic import LABELS, knee_clinic
from tests.support.install import CHECKOUT, Install
from tests.support.services import wait_for

WITH_ENDLESS_JOBS = {"PYTHONPATH": f"{CHECKOUT}:{Path(__file__).with_name('endless')}"}


@pytest.fixture(params=["built-in", "compose"])
def install(request, tmp_path):
    if request.param == "built-in":
        return Install(tmp_path / "home", **WITH_ENDLESS_JOBS)
    database = request.getfixturevalue("postgresql").new_database()
    redis = request.getfixturevalue("redis_server").url
    install = Install(tmp_path / "home", queues=(), DATABASE_URL=database, REDIS_URL=redis, **WITH_ENDLESS_JOBS)
    for options in re.findall(r"celery worker (.*)", (CHECKOUT / "docker-compose.yml").read_text()):
        install.workers.append(install.celery("worker", *options.split(), "-n", options.split()[1]))
    return install


def deputies(install):
    tops = [psutil.Process(process.running.pid) for process in (install.web, *install.workers)]
    children = [child for top in tops for child in top.children(recursive=True)]
    return [child for child in children if is_alive(child) and "agq_site.deputy" in child.cmdline()]


def is_alive(process):
    return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def hold_every_worker(install, dataset_id):
    install.python(f"""
        import agq_site.celery
        from oracle_ui.jobs.kinds import KINDS
        from oracle_ui.jobs.models import Job
        from oracle_ui.jobs.services import enqueue
        from tests.support.services import wait_for

        for queue in ("questions", "labels", "mining", "bulk"):
            for target in range(5):
                enqueue(KINDS[f"endless {{queue}}"], {dataset_id}, target)
        wait_for(lambda: Job.objects.alive().filter(kind__startswith="endless").count() == 4)
    """)


def test_a_dataset_is_imported_labeled_and_mined_while_another_holds_every_worker(install):
    content, simulated = knee_clinic()
    with install:
        admin = install.admin()
        greedy = admin.upload(content, LABELS)
        admin.settled(greedy)
        hold_every_worker(install, greedy)

        other = admin.upload(content, LABELS)
        admin.settled(other)
        admin.answer(other, simulated, 3)
        admin.settled(other)
        admin.ok("POST", f"datasets/{other}/peculiar/", json={})
        wait_for(lambda: admin.ok("GET", f"datasets/{other}/peculiar/")["status"] == "ready")

        started = deputies(install)
        assert started
        for deputy in started:
            deputy.parent().kill()
        wait_for(lambda: not any(map(is_alive, started)), despite=[psutil.Error])
    assert "agq_site/deputy.py" not in install.log.read_text()


def test_a_deputy_with_nothing_to_do_leaves(tmp_path):
    install = Install(tmp_path / "home")
    code = "import django; django.setup(); from oracle_ui.jobs import deputies as d; d.IDLE_SECONDS = 0.1\n"
    command = [sys.executable, "-c", f"{code}d.serve_as_deputy(1, [])"]
    env = install.env | {"DJANGO_SETTINGS_MODULE": "agq_site.settings"}
    with subprocess.Popen(command, env=env, stdin=subprocess.PIPE) as deputy:
        assert deputy.wait(60) == 0
