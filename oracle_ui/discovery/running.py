"""The one job behind every analysis."""

import time
from collections.abc import Callable
from typing import Any

from mining.patterns import PatternError
from mining.rules import MiningError
from oracle_ui.discovery import count_columns, reports, sequences
from oracle_ui.discovery.analyses import Json, basis_of
from oracle_ui.discovery.models import Analysis, Topic
from oracle_ui.errors import REFUSALS
from oracle_ui.jobs.models import Job

Progress = Callable[[float], None]

_SECONDS_BETWEEN_REPORTS = 0.3

# Each does the long work, and returns a function that runs in the job's last transaction and gives the result.
_WORK: dict[str, Callable[[Analysis, Progress], Callable[[], Json]]] = {
    Topic.PECULIAR: reports.peculiar,
    Topic.RULES: reports.rules,
    Topic.LINKED: reports.linked,
    Topic.PATTERNS: sequences.search,
    Topic.COUNT_COLUMNS: count_columns.add,
}


def analyse(job: Job) -> None:
    analysis = Analysis.objects.select_related("member__dataset").filter(id=job.target).first()
    if analysis is None or analysis.status != "working":
        return
    basis = basis_of(analysis.datasets.all(), analysis.topic)
    try:
        finish = _WORK[analysis.topic](analysis, _reporter(job))
        with job.step(1):  # which fails if the analysis was replaced or dropped, since its job went with it
            _update(analysis.id, result=finish(), basis=basis)
    except (*REFUSALS, MiningError, PatternError) as refusal:
        with job.step(1):
            fail(analysis.id, str(refusal))


def fail(analysis_id: int, error: str) -> None:
    _update(analysis_id, error=error)


def _update(analysis_id: int, **fields: Any) -> None:
    Analysis.objects.filter(id=analysis_id).update(**fields)


def _reporter(job: Job) -> Progress:
    last = time.monotonic()

    def report(done: float) -> None:
        nonlocal last
        if time.monotonic() - last > _SECONDS_BETWEEN_REPORTS:
            with job.step(0.95 * done):
                last = time.monotonic()

    return report
