"""Datasets are deleted while requests of many kinds, and the jobs that they start, are under way."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import requests

from tests.support.clinic import LABELS, knee_clinic
from tests.support.install import Api, Install
from tests.support.services import wait_for

ROUNDS = 2
CALLS = [
    ("POST", "questions/next/", {}),
    ("POST", "answers/", {"row": 5, "label": "other"}),
    ("POST", "peculiar/", {}),
    ("POST", "pairs/next/", {}),
    ("POST", "invitations/", {"role": "expert"}),
    ("GET", "export.csv", None),
    ("GET", "dashboard/", None),
    ("GET", "records/", None),
]


def test_every_request_ends_well_or_with_404_and_no_job_complains(tmp_path, database_env):
    with Install(tmp_path / "home", **database_env) as install:
        admin = install.admin()
        for _ in range(ROUNDS):
            assert max(statuses_around_a_deletion(admin)) < 500
        count_datasets = "from oracle_ui.datasets.models import Dataset; print(Dataset.objects.count())"
        wait_for(lambda: install.python(count_datasets) == "0")
    assert "Traceback" not in install.log.read_text()


def statuses_around_a_deletion(admin):
    dataset_id = admin.upload(knee_clinic()[0], LABELS)
    admin.settled(dataset_id)
    statuses = Counter()
    deleted = threading.Event()

    def keep_calling(method, call, body):
        api = Api(admin.url, admin.token)
        while not deleted.is_set():
            with suppress(requests.exceptions.ChunkedEncodingError):  # a download that is broken off
                statuses[api.request(method, f"datasets/{dataset_id}/{call}", json=body).status_code] += 1

    with ThreadPoolExecutor(len(CALLS)) as pool:
        callers = [pool.submit(keep_calling, *call) for call in CALLS]
        try:
            wait_for(lambda: sum(list(statuses.values())) > 60)
            admin.ok("DELETE", f"datasets/{dataset_id}/")
            wait_for(lambda: statuses[404] > 2 * len(CALLS))
        finally:
            deleted.set()
    for caller in callers:
        caller.result()
    return statuses
