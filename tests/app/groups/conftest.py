import numpy as np
import pandas as pd
import pytest


class Ward:
    """120 records of three plain kinds and no labels. The kinds have 60, 40 and 20 records, in that order."""

    truth = np.repeat([1, 2, 3], [60, 40, 20])

    def __init__(self, admin, run_jobs):
        random, kind = np.random.default_rng(0), self.truth - 1
        self.table = pd.DataFrame(
            {
                "patient id": [f"P{row:03}" for row in range(120)],
                "age": (np.array([30, 55, 80])[kind] + random.normal(0, 3, 120)).round(),
                "crp": (np.array([2, 9, 2])[kind] + random.normal(0, 0.5, 120)).round(1),
                "site": np.array(["hip", "<b>knee</b>", "hand"])[kind],
            }
        )
        self.team = admin.upload(self.table.to_csv(index=False), [], labels_later=True)
        self.admin, self.api, self.pages, self.run_jobs = admin, self.team.api, self.team.pages, run_jobs
        self.expert, self.analyst = self.team.add("expert", "expert"), self.team.add("analyst", "analyst")

    def settled(self, what="groups", person=None):
        (person or self.admin).ok("get", f"{self.api}{what}/")
        self.run_jobs()
        return (person or self.admin).ok("get", f"{self.api}{what}/")

    def rows(self, subset):
        return [record["row"] for record in self.team.records(subset=subset)]

    def pair(self, person=None):
        (person or self.expert).post(f"{self.api}pairs/next/")
        self.run_jobs()
        return (person or self.expert).ok("post", f"{self.api}pairs/next/")

    def compare(self, count, person=None, truth=truth):
        for _ in range(count):
            question = self.pair(person)
            same = len(set(truth[question["rows"]])) == 1
            (person or self.expert).ok("post", f"/api/pairs/{question['id']}/answer/", {"same": same})
        return question

    def say(self, rows, same, person=None):
        return (person or self.expert).ok("post", f"{self.api}pair-answers/", {"rows": rows, "same": same})["answer"]

    def name(self, number, label, **fields):
        body = {"label": label, "share": "almost_always", **fields}
        return self.expert.ok("post", f"{self.api}groups/{number}/name/", body)

    def use(self, **uses):
        self.admin.ok("post", f"{self.api}columns/", [{"name": name, "use": use} for name, use in uses.items()])

    def erase(self, row):
        conditions = [{"column": "patient id", "in": [f"P{row:03}"]}]
        self.admin.ok("post", f"{self.api}erase/", {"conditions": conditions, "expected": 1})


@pytest.fixture
def ward(admin):
    from tests.support.team import run_jobs  # Django is set up after this file is loaded

    return Ward(admin, run_jobs)
