"""Asking for findings, and the job that works one out."""

from django.db import transaction
from django.db.models import F
from django.utils.module_loading import import_string

from oracle_ui.datasets.models import Dataset
from oracle_ui.insights.job_kinds import WORK_OUT_FINDING
from oracle_ui.insights.models import Finding
from oracle_ui.jobs.kinds import Kind
from oracle_ui.jobs.models import Job
from oracle_ui.jobs.services import enqueue, trouble
from oracle_ui.labeling.setup import Setup

KEPT_REVISIONS = 50


def finding(dataset: Dataset, topic: str, argument: int = 0, kind: Kind = WORK_OUT_FINDING) -> Finding:
    """Return a finding as it stands, which may be empty or out of date, and have it brought up to date."""
    found = dataset.findings.filter(topic=topic, argument=argument, wanted_at__gte=dataset.revision).first()
    if found is None:
        with transaction.atomic():
            wanted = {"wanted_at": dataset.revision}
            found, _ = dataset.findings.update_or_create(topic=topic, argument=argument, defaults=wanted)
            enqueue(kind, dataset.id, found.id)
    return found


def trouble_with(found: Finding, kind: Kind = WORK_OUT_FINDING) -> str:
    return "" if found.is_current else trouble(kind, found.id)


def work_out(job: Job) -> None:
    dataset = job.dataset
    with job.step(0):
        dataset.findings.filter(wanted_at__lt=dataset.revision - KEPT_REVISIONS).delete()
    for found in dataset.findings.filter(id=job.target, revision__lt=F("wanted_at")):
        content = import_string(found.topic)(Setup(dataset), found.argument)
        with job.step(0):
            dataset.findings.filter(id=found.id).update(content=content, revision=dataset.revision)
