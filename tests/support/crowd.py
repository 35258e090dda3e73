"""Scripted experts at work, who send again until the server acknowledges, as the page does."""

import threading
import time
from collections import Counter

import requests

from tests.support.services import wait_for


class ScriptedExpert(threading.Thread):
    def __init__(self, api, dataset_id, simulated, pause=0.3):
        super().__init__(daemon=True)
        self.api, self.dataset_id, self.simulated, self.pause = api, dataset_id, simulated, pause
        self.acknowledged, self.statuses, self.finished = [], Counter(), threading.Event()

    def run(self):
        while not self.finished.wait(self.pause):
            response = self._post(f"datasets/{self.dataset_id}/questions/next/", {})
            if response.status_code == 200:
                question = response.json()
                response = self._post(f"questions/{question['id']}/answer/", self.simulated.verdict(question))
                if response.ok:
                    self.acknowledged.append(response.json()["id"])

    def carries_on(self):
        """Wait for two more answers; the second takes a question that a worker prepared since."""
        target = len(self.acknowledged) + 2
        wait_for(lambda: len(self.acknowledged) >= target, 120)

    def finish(self):
        self.finished.set()
        self.join()

    def _post(self, address, body):
        while True:
            try:
                response = self.api.post(address, json=body)
                self.statuses[response.status_code] += 1
                if response.status_code < 500:
                    return response
            except requests.RequestException:
                pass
            time.sleep(0.2)


def assert_nothing_lost(install, admin, dataset_id, experts):
    """Every acknowledged answer is stored once, and the label index equals a rebuild."""
    for expert in experts:
        expert.finish()
        assert expert.statuses.keys() <= {200, 201, 202, 503}, expert.statuses
    admin.settled(dataset_id)
    stored = [answer["id"] for answer in admin.answers(dataset_id)]
    assert sorted(stored) == sorted(answer for expert in experts for answer in expert.acknowledged)
    assert install.agq("verify") == "Every label index equals its rebuild."
