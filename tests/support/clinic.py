"""A generated table with a known truth, and a simulated expert who answers from it."""

import numpy as np

from learners.answers import step_of
from learners.rules import Rule
from oracle_ui.datasets.knee_clinic import knee_patients

LABELS = ["osteoarthritis", "other"]


class SimulatedExpert:
    """Answers a question, as the API gives it, from the true labels of the records that it covers."""

    def __init__(self, table, truth):
        self.table, self.truth = table, np.asarray(truth)

    def verdict(self, question):
        if question["row"] is not None:
            return {"label": self.truth[question["row"]]}
        covered = self.truth[Rule.from_dicts(question["conditions"]).matches(self.table)]
        return {"label": question["label"], "share": step_of((covered == question["label"]).mean())}


def knee_clinic(count=400, seed=0):
    """Return the demo's kind of table as CSV, and its simulated expert. Its `patient id` is private by default."""
    table = knee_patients(count, seed)
    truth = np.where((table["age"] >= 50) & table["knee pain"].isin(["moderate", "severe"]), *LABELS).astype(object)
    return table.to_csv(index=False).encode(), SimulatedExpert(table, truth)
