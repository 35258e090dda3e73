"""A dataset's life: upload, preview, import, settings and deletion."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import PurePath
from typing import Any

from django.core.files import File
from django.db import transaction
from django.utils.timezone import now

from learners.tables.limits import MAX_BYTES
from oracle_ui.accounts.models import User
from oracle_ui.datasets.changes import locked, log, setup_changed
from oracle_ui.datasets.columns import Change, check_columns
from oracle_ui.datasets.differences import setting_difference
from oracle_ui.datasets.labels import set_first_labels
from oracle_ui.datasets.models import Dataset, Membership, Role, Status, Upload
from oracle_ui.errors import Conflict, InvalidInput
from oracle_ui.jobs import kinds
from oracle_ui.jobs.services import enqueue
from oracle_ui.turns import fair_transaction

PART_BYTES = 4 * 2**20
LONGEST_UPLOAD = timedelta(hours=1)

Labels = Sequence[Mapping[str, str]]


def create_dataset(
    owner: User | None,
    file: File,
    *,
    name: str = "",
    sheet: str = "",
    labels: Labels | None = None,
    columns: Sequence[Change] = (),
    **details: Any,
) -> Dataset:
    """Start reading a file. With `labels` the import goes straight through; without, it waits at the preview."""
    filename = PurePath(file.name or "table.csv")
    with transaction.atomic():
        dataset = Dataset.objects.create(name=name or filename.stem[:200], **details)
        if labels is not None:
            set_first_labels(dataset, labels)
        # Should this process die, nobody could see the dataset to delete it.
        cleanup = dataset.jobs.create(kind=kinds.DELETE_DATASET.name, target=dataset.id, due=now() + LONGEST_UPLOAD)
    try:
        store_upload(dataset, file, sheet=sheet, column_changes=None if labels is None else list(columns))
    except BaseException:
        dataset.delete()
        raise
    with transaction.atomic():  # only now can anybody see it
        cleanup.delete()
        if owner:
            log(dataset.members.create(user=owner, role=Role.ADMIN), "uploaded", filename.name)
        enqueue(kinds.READ_FILE, dataset.id)
    return dataset


def store_upload(dataset: Dataset, file: File, **options: Any) -> Upload:
    """Each part commits by itself, so that a large file doesn't hold SQLite's write lock."""
    if file.size > MAX_BYTES:
        raise InvalidInput(f"The file is larger than the limit of {MAX_BYTES // 10**6:,} MB.")
    upload = Upload.objects.create(dataset=dataset, filename=PurePath(file.name or "table.csv").name, **options)
    while data := file.read(PART_BYTES):
        with fair_transaction():
            upload.parts.create(data=data)
    return upload


def choose_sheet(member: Membership, sheet: str, labels: Labels) -> None:
    """Have another sheet read. The labels named so far are kept for its preview."""
    with locked(member.dataset) as dataset:
        _leave_preview(dataset, Status.READING)
        upload = Upload.objects.get(dataset=dataset)
        if sheet not in upload.sheets:
            raise InvalidInput("Choose a sheet from the list.")
        upload.sheet = sheet
        upload.save(update_fields=["sheet"])
        set_first_labels(dataset, labels)
        enqueue(kinds.READ_FILE, dataset.id)


def confirm_preview(member: Membership, labels: Labels) -> None:
    with locked(member.dataset) as dataset:
        _leave_preview(dataset, Status.IMPORTING)
        set_first_labels(dataset, labels)
        check_columns(dataset)
        enqueue(kinds.LOAD_RECORDS, dataset.id)


def update_settings(member: Membership, settings: Mapping[str, Any]) -> None:
    with locked(member.dataset) as dataset:
        changed = [field for field, value in settings.items() if getattr(dataset, field) != value]
        differences = [setting_difference(field, getattr(dataset, field), settings[field]) for field in changed]
        for field in changed:
            setattr(dataset, field, settings[field])
        dataset.save(update_fields=changed)
        if changed and dataset.is_ready:
            log(member, "changed", f"the settings: {'; '.join(differences)}")
        if "strategy" in changed:
            setup_changed(dataset)


def delete_dataset(dataset: Dataset) -> None:
    """Hide the dataset from everyone now, and have a job remove its data."""
    with locked(dataset):
        Dataset.objects.filter(id=dataset.id).update(is_demo=False, status=Status.FAILED)
        dataset.members.all().delete()
        dataset.invitations.all().delete()
        enqueue(kinds.DELETE_DATASET, dataset.id)
    # One at a time and without the lock, since a running job holds its own row while it waits for the others.
    for job in dataset.jobs.exclude(kind=kinds.DELETE_DATASET.name):
        with fair_transaction():
            job.delete()


def _leave_preview(dataset: Dataset, status: Status) -> None:
    if dataset.status != Status.PREVIEW:
        raise Conflict("This dataset is past its preview.")
    dataset.status = status
    dataset.error = ""
    dataset.save(update_fields=["status", "error"])
