"""Telling whether a stored result still holds, from digests of what went into it.

Columns, records and withdrawn experts change in apps that know nothing of this one, so every read checks.
"""

from dataclasses import dataclass

from oracle_ui.digests import digest
from oracle_ui.groups.models import Result
from oracle_ui.jobs.kinds import Kind
from oracle_ui.jobs.models import Job, State
from oracle_ui.jobs.services import enqueue, progress, trouble
from oracle_ui.labeling.setup import Setup


@dataclass(frozen=True)
class Freshness:
    is_usable: bool  # it is about the present records and columns; else it may tell of a column that is now private
    is_current: bool
    has_failed: bool = False
    progress: float = 1
    trouble: str = ""

    @property
    def status(self) -> str:
        return "failed" if self.has_failed else "ready" if self.is_current else "working"


def basis_of(setup: Setup) -> str:
    return digest(setup.pool.version, [column.stored_format for column in setup.used_columns])


def keep_fresh(result: Result, setup: Setup, evidence: str, kind: Kind, target: int) -> Freshness:
    """Have an outdated result worked out again, unless that is under way or has failed."""
    is_usable = result.basis == basis_of(setup)
    if is_usable and result.evidence == evidence:
        return Freshness(not result.error, is_current=True, has_failed=bool(result.error), trouble=result.error)
    states = set(Job.objects.of(kind, target).values_list("state", flat=True))
    if not states:
        enqueue(kind, setup.dataset.id, target)
    failed = states == {State.FAILED}
    return Freshness(is_usable and not result.error, False, failed, progress(kind, target), trouble(kind, target))
