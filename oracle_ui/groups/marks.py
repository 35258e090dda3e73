"""Marking records as interesting or not, and reading the ranking that follows. Each person has marks of their own."""

import numpy as np

from oracle_ui.datasets.changes import locked
from oracle_ui.datasets.models import Dataset, Membership
from oracle_ui.datasets.store import Pool, Rows
from oracle_ui.digests import digest
from oracle_ui.errors import InvalidInput
from oracle_ui.groups.freshness import Freshness, keep_fresh
from oracle_ui.groups.job_kinds import RANK
from oracle_ui.groups.models import Mark
from oracle_ui.jobs.services import enqueue
from oracle_ui.labeling.setup import Setup

MAX_MARKS = 500
RANKED = 1000
IN_SUBSET = 100


class Search:
    """One person's marks, and the unmarked records that are most like the interesting ones."""

    def __init__(self, member: Membership) -> None:
        self.setup = Setup(member.dataset)
        self.ranking = member.dataset.rankings.filter(user=member.user).first()
        self.marks = list(self.ranking.marks.all()) if self.ranking else []
        self.has_started = any(mark.interesting for mark in self.marks)
        self.freshness = Freshness(is_usable=False, is_current=True)
        self.best: list[tuple[int, float]] = []
        if self.ranking and self.has_started:
            self.freshness = keep_fresh(self.ranking, self.setup, evidence_of(self.marks), RANK, self.ranking.id)
            marked = {mark.row for mark in self.marks}
            if self.freshness.is_usable:
                self.best = [(row, score) for row, score in self.ranking.best if row not in marked]

    @property
    def subset(self) -> str | None:
        return f"like:{self.ranking.id}" if self.ranking and self.best else None


def evidence_of(marks: list[Mark]) -> str:
    return digest([(mark.row, mark.interesting) for mark in marks])


def set_mark(member: Membership, row: int, interesting: bool | None) -> None:
    """None removes the mark."""
    with locked(member.dataset) as dataset:
        if Pool.of(dataset).position(row) is None:
            raise InvalidInput(f"There is no record {row}.")
        ranking, _ = dataset.rankings.get_or_create(user=member.user)
        ranking.marks.filter(row=row).delete()
        if interesting is not None:
            if ranking.marks.count() >= MAX_MARKS:
                raise InvalidInput(f"You can mark {MAX_MARKS} records at most. Remove some marks first.")
            ranking.marks.create(row=row, interesting=interesting)
        enqueue(RANK, dataset.id, ranking.id)


def clear_marks(member: Membership) -> None:
    with locked(member.dataset) as dataset:
        dataset.rankings.filter(user=member.user).delete()


def subset(dataset: Dataset, ranking_id: str) -> tuple[str, Rows]:
    """Return the rows behind `subset=like:7`: the interesting records, then the best of the rest in their order."""
    ranking = next((one for one in dataset.rankings.defer("best") if str(one.id) == ranking_id), None)
    if ranking is None:
        raise InvalidInput("The marks behind this view are gone.")
    marks = dict(ranking.marks.values_list("row", "interesting"))
    best = [row for row, _ in ranking.best if row not in marks][:IN_SUBSET]
    return "More like these", np.array([*(row for row in marks if marks[row]), *best], dtype=int)
