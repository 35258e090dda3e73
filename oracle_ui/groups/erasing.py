"""Dropping all that was stored about erased records."""

from typing import Any

from oracle_ui.datasets.models import Dataset
from oracle_ui.datasets.store import Rows
from oracle_ui.groups.job_kinds import REGROUP
from oracle_ui.groups.models import Grouping, Mark
from oracle_ui.jobs.services import enqueue


def forget_records(dataset: Dataset, rows: Rows, **_: Any) -> None:
    gone = rows.tolist()
    for pairs in (dataset.pair_answers, dataset.pair_questions):
        pairs.filter(first__in=gone).delete()
        pairs.filter(second__in=gone).delete()
    dataset.group_names.filter(row__in=gone).delete()
    Mark.objects.filter(ranking__dataset=dataset, row__in=gone).delete()
    dataset.rankings.update(basis="", best=[])
    # A description may quote an erased record's value. The job also overwrites what one under way is about to store.
    if Grouping.objects.filter(dataset=dataset).update(basis="", groups=[], points=[], by_row=b""):
        enqueue(REGROUP, dataset.id)
