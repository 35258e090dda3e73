"""Starting, stopping and resuming a survey, and importing its sample."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from django.core.exceptions import PermissionDenied
from django.core.files.base import ContentFile
from django.db import IntegrityError, transaction
from django.utils import timezone

from learners.tables import Kind, infer_columns, read_cells
from learners.tables.personal import personal_details
from learners.tables.writing import write_csv
from oracle_ui.accounts.models import User
from oracle_ui.datasets.changes import locked, log
from oracle_ui.datasets.models import Dataset, Status, Use
from oracle_ui.datasets.services import create_dataset
from oracle_ui.datasets.store import Pool
from oracle_ui.errors import Conflict, InvalidInput
from oracle_ui.jobs.models import Job, State
from oracle_ui.jobs.services import enqueue
from oracle_ui.surveys.access import sources_for
from oracle_ui.surveys.job_kinds import SURVEY
from oracle_ui.surveys.models import Survey, SurveyStatus, browsed_by

SAMPLE_FILE = "sample.parquet"


def start(
    user: User,
    *,
    source: str = "",
    dataset: int | None = None,
    inputs: Sequence[str] = (),
    outputs: Sequence[str] = (),
    **options: Any,
) -> Survey:
    if dataset is not None:
        return _rehearse(user, dataset, inputs, outputs, options)
    if (declared := sources_for(user).get(source)) is None:
        raise InvalidInput("No source of that name is declared for you. Only the server's operator can declare one.")
    with _taking_the_source():
        survey = Survey(owner=user, source=source, title=declared.title or source, form=declared.form().to_dict())
        survey.pace = _pace_for(survey)
        return _begin(survey, options)


@transaction.atomic
def stop(survey: Survey) -> None:
    """Have the job write up what it has. It is woken early, since it may be waiting out a pause."""
    if Survey.objects.running().filter(id=survey.id).update(stop_wanted=True):
        enqueue(SURVEY, survey.dataset_id, survey.id)
        Job.objects.of(SURVEY, survey.id).filter(state=State.QUEUED).update(due=timezone.now())


def resume(survey: Survey, budget: int | None = None) -> None:
    """Go on from the stored replies. The budget includes the records that are already fetched."""
    budget = budget or survey.budget
    if budget < survey.least_budget and not survey.is_running:
        raise InvalidInput(f"{survey.fetched:,} records are fetched already. Give a larger budget.")
    with _taking_the_source():
        halted = Survey.objects.filter(id=survey.id).exclude(status=SurveyStatus.RUNNING)
        fresh = {"status": SurveyStatus.RUNNING, "stop_wanted": False, "error": "", "sample": None}
        if not halted.update(budget=budget, pace=_pace_for(survey), **fresh):
            raise Conflict("This survey is still running.")
        enqueue(SURVEY, survey.dataset_id, survey.id)


@transaction.atomic
def delete(survey: Survey) -> None:
    Job.objects.of(SURVEY, survey.id).delete()  # whatever is running can write no more
    survey.delete()


def sample_as_csv(user: User, survey: Survey) -> bytes:
    table = pq.read_table(pa.BufferReader(_sample_of(survey)))
    _log_export(user, survey)
    return b"".join(write_csv(table.schema, [table]))


def import_sample(user: User, survey: Survey, name: str = "", labels: Sequence[str] = ()) -> Dataset:
    if not user.is_admin:
        raise PermissionDenied("Only this server's admins can add a dataset.")
    data = _sample_of(survey)
    assert survey.findings is not None  # they are written together
    dataset = create_dataset(
        user,
        ContentFile(data, SAMPLE_FILE),
        name=name or survey.sample_name,
        labels=[{"name": label} for label in labels],
        columns=_column_changes(survey, data),
        description=(
            f"A weighted sample of {survey.findings['population']:,} records. The last column says how many of them "
            f"each record stands for. {survey.findings['warning']}"
        ).strip(),
    )
    _log_export(user, survey)
    return dataset


def _sample_of(survey: Survey) -> bytes:
    if survey.sample is None:
        raise Conflict("There is a sample once the survey has fetched records and is not running.")
    return bytes(survey.sample)


def _log_export(user: User, survey: Survey) -> None:
    if survey.dataset:
        log(survey.dataset.members.get(user=user), "exported", f"a sample of {survey.fetched:,} records")


def _column_changes(survey: Survey, data: bytes) -> list[dict[str, Any]]:
    """Keep the weights from questions, and whatever a rehearsal's dataset keeps from them."""
    table = read_cells(data, SAMPLE_FILE).table
    *fields, weights = infer_columns(table)
    changes = {weights.name: {"kind": Kind.NUMBER, "use": Use.IGNORED}}
    # There is no preview in which to choose a reading, so the cells stay text until the admin gives their kind.
    for field in fields:
        if field.readings:
            use = Use.PRIVATE if personal_details(field.name, table[field.name]) else Use.IGNORED
            changes[field.name] = {"kind": Kind.TEXT, "use": use}
    for column in survey.dataset.columns.exclude(use=Use.USED) if survey.dataset else ():
        changes.setdefault(column.name, {})["use"] = Use.IGNORED if column.use == Use.IGNORED else Use.PRIVATE
    return [{"name": name, **change} for name, change in changes.items()]


def _rehearse(
    user: User, dataset_id: int, inputs: Sequence[str], outputs: Sequence[str], options: dict[str, Any]
) -> Survey:
    from mining.deep_web import FrameSource, SurveyError

    if (dataset := browsed_by(user).filter(id=dataset_id, status=Status.READY).first()) is None:
        raise InvalidInput("You can rehearse only on an imported dataset whose records you may browse.")
    pool = Pool.of(dataset)
    frame = pool.frame(list(dataset.columns.filter(name__in=[*inputs, *outputs])))
    try:
        form = FrameSource(frame).form(inputs, outputs)
    except SurveyError as error:
        raise InvalidInput(str(error)) from None
    with locked(dataset):
        if Pool.of(dataset).version != pool.version:
            raise Conflict("The dataset's records have just changed. Try again.")
        log(dataset.members.get(user=user), "rehearsed", "a survey")
        return _begin(Survey(owner=user, dataset=dataset, end_row=dataset.next_row, form=form.to_dict()), options)


def _begin(survey: Survey, options: dict[str, Any]) -> Survey:
    for field, value in options.items():
        setattr(survey, field, value)
    survey.save()
    enqueue(SURVEY, survey.dataset_id, survey.id)
    return survey


def _pace_for(survey: Survey) -> dict[str, Any]:
    """A pause that a source asked of one survey holds for the next."""
    if survey.dataset_id:
        return {}
    paces = Survey.objects.filter(source=survey.source).values_list("pace", flat=True)
    not_before = max((pace.get("not_before", 0) for pace in paces), default=0)
    return {"not_before": not_before, "requests": survey.http_requests}


@contextmanager
def _taking_the_source() -> Iterator[None]:
    try:
        with transaction.atomic():
            yield
    except IntegrityError:
        raise Conflict("Another survey of this source is running. Try again when it has ended.") from None
