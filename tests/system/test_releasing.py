"""Releases on a whole install, while answers keep coming."""

import io
import threading
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from tests.support.clinic import LABELS, knee_clinic
from tests.support.install import Api, Install
from tests.support.services import wait_for


@pytest.fixture(params=["sqlite", "postgresql and celery"])
def install(request, tmp_path):
    env = {}
    if request.param != "sqlite":
        env["DATABASE_URL"] = request.getfixturevalue("postgresql").new_database()
        env["REDIS_URL"] = request.getfixturevalue("redis_server").url
    with Install(tmp_path / "home", **env) as running:
        yield running


def test_a_release_and_its_report_are_one_state_with_every_earlier_answer(install):
    admin = install.admin()
    content, simulated = knee_clinic(3000)
    dataset_id = admin.upload(content, LABELS)
    admin.settled(dataset_id)
    at = f"datasets/{dataset_id}/"
    answered = []
    enough = threading.Event()

    def keep_answering():
        expert = Api(install.url, admin.token)
        for row, label in enumerate(simulated.truth):
            expert.ok("POST", f"{at}answers/", json={"row": row, "label": label})
            answered.append(row)
            if enough.wait(0.02):
                return

    with ThreadPoolExecutor() as threads:
        answering = threads.submit(keep_answering)
        try:
            wait_for(lambda: len(answered) >= 5)
            earlier = {}
            for name in ("first", "second", "third"):
                earlier[name] = set(answered)
                admin.ok("POST", f"{at}releases/", json={"name": name})
            wait_for(lambda: len(admin.ok("GET", f"{at}releases/")) == 3)
        finally:
            enough.set()
        answering.result()

    for release in admin.ok("GET", f"{at}releases/"):
        report = release["report"]
        exported = pd.read_csv(io.BytesIO(admin.get(f"{at}releases/{release['id']}/export.csv").content))
        by_experts = set(exported.index[exported["source"] == "expert"])
        assert {answer["row"] for answer in report["answers"]} == by_experts >= earlier[release["name"]]
        for figures in report["quality"]["labels"]:
            assert figures["count"] == (exported["label"] == figures["name"]).sum()
    assert "Traceback" not in install.log.read_text()
