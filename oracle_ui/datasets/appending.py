"""Adding the records of another file to a dataset. Columns are matched by name."""

from collections.abc import Callable
from dataclasses import replace

import pyarrow as pa
from django.core.files import File
from django.db import IntegrityError, transaction

from learners.tables import Kind, typed_frame
from learners.tables.errors import CellError
from learners.tables.limits import check_size
from learners.tables.personal import personal_details
from learners.tables.values import NO_QUANTITY, NOTATIONS, Values, level_key
from oracle_ui import bulk
from oracle_ui.datasets.changes import locked, log, setup_changed
from oracle_ui.datasets.columns import checked_cells, columns_changed
from oracle_ui.datasets.declarations import LISTED_KINDS, store_format
from oracle_ui.datasets.importing import read_upload, write_records, write_segments
from oracle_ui.datasets.labels import match_known_labels
from oracle_ui.datasets.models import Column, Dataset, Membership, Upload, Use
from oracle_ui.datasets.profiles import extended
from oracle_ui.datasets.services import store_upload
from oracle_ui.datasets.store import Pool
from oracle_ui.errors import REFUSALS, Conflict, InvalidInput
from oracle_ui.jobs import kinds
from oracle_ui.jobs.models import Job
from oracle_ui.jobs.services import enqueue

ANOTHER_FILE = "Another file is being added. Send this one again when that is done."
TURNED_PRIVATE = "“{}” was empty and now seems to hold personal details, so it is private."

# Apps that compute columns from other cells register here. Each is given a file's table, and returns it with them.
DERIVATIONS: list[Callable[[Dataset, pa.Table], pa.Table]] = []


def start_append(member: Membership, file: File, sheet: str = "") -> None:
    with locked(member.dataset) as dataset:
        if dataset.is_appending:
            raise Conflict(ANOTHER_FILE)
        Upload.objects.filter(dataset=dataset).delete()  # of a request that was cut off
    try:
        upload = store_upload(dataset, file, sheet=sheet)
    except IntegrityError as error:
        raise Conflict(ANOTHER_FILE) from error
    with locked(dataset):
        if not Upload.objects.filter(id=upload.id).exists():  # a later request took its place
            raise Conflict(ANOTHER_FILE)
        dataset.error = ""
        dataset.save(update_fields=["error"])
        log(member, "uploaded", upload.filename)
        enqueue(kinds.APPEND_RECORDS, dataset.id)


def append_records(job: Job) -> None:
    if upload := Upload.objects.filter(dataset=job.dataset).first():
        try:
            _append(job, job.dataset, upload)
        except REFUSALS as refusal:
            with job.step(1):
                abandon(job.dataset.id, str(refusal))


@transaction.atomic
def abandon(dataset_id: int, error: str) -> None:
    """Keep the message, and leave the dataset as it was."""
    dataset = Dataset.objects.get(id=dataset_id)
    _clear_hidden_rows(dataset)
    Upload.objects.filter(dataset=dataset).delete()
    dataset.error = error
    dataset.save(update_fields=["error"])


def _append(job: Job, dataset: Dataset, upload: Upload) -> None:
    with job.step(0):
        _clear_hidden_rows(dataset)  # left by an attempt that died
    cells, columns = read_upload(upload), list(dataset.columns.all())
    table = cells.table
    for derive in DERIVATIONS:
        table = derive(dataset, table)
    table = _matched(table, columns)
    check_size(rows=dataset.next_row + table.num_rows, columns=len(columns))
    formats = [column.stored_format for column in columns]
    personal = [column for column in columns if _turns_out_personal(column, dataset, table)]
    has_new_values = [_take_in(column, table) for column in columns]
    write_records(job, write_segments(job, dataset, table))
    with job.step(1), locked(dataset):
        if formats != list(dataset.columns.values_list("stored_format", flat=True)):
            raise Conflict("The columns were changed while the file was being read. Add it again.")
        bulk.update(Column, columns, ["stored_format", "profile"])
        dataset.columns.shown_to_experts().filter(id__in=[column.id for column in personal]).update(use=Use.PRIVATE)
        columns_changed.send(Column, dataset=dataset, changed=personal)
        match_known_labels(dataset)
        upload.delete()
        dataset.rows, dataset.next_row = dataset.rows + table.num_rows, dataset.next_row + table.num_rows
        dataset.notes = [*cells.notes, *(TURNED_PRIVATE.format(column) for column in personal)]
        dataset.save(update_fields=["rows", "next_row", "notes"])
        if any(has_new_values) or personal:
            setup_changed(dataset)
        enqueue(kinds.RELABEL, dataset.id)


def _matched(table: pa.Table, columns: list[Column]) -> pa.Table:
    """Return the file's cells under the dataset's columns. Only the column of known labels may be left out."""
    unmatched, cells = list(table.column_names), {}
    for column in columns:
        alike = [name for name in unmatched if level_key(name) == level_key(column.name)]
        if name := column.name if column.name in alike else next(iter(alike), None):
            unmatched.remove(name)
            cells[column.name] = table[name]
        elif column.use == Use.LABELS:
            cells[column.name] = pa.repeat("", table.num_rows)
        else:
            raise InvalidInput(f"The file has no column “{column.name}”. Add it, even if it is empty.")
    if unmatched:
        raise InvalidInput(f"The dataset has no column “{unmatched[0]}”. Remove it from the file.")
    return pa.table(cells)


def _turns_out_personal(column: Column, dataset: Dataset, table: pa.Table) -> bool:
    """Nobody could judge a column while it was empty."""
    was_empty = column.profile["missing"] == dataset.rows
    is_shown = column.use in (Use.USED, Use.IGNORED)
    return was_empty and is_shown and bool(personal_details(column.name, table[column.name]))


def _take_in(column: Column, table: pa.Table) -> bool:
    """Extend a column, unsaved, by the new cells, and say whether they bring the model a new value."""
    format = column.format
    cells = checked_cells(table, format)
    column.profile = extended(column.profile, cells, column.kind)
    if column.kind in NOTATIONS and not format.convention:
        _settle_convention(column, table)
    if column.kind not in LISTED_KINDS or not (new := cells.cat.categories.difference(format.levels).tolist()):
        return False
    if column.kind == Kind.ORDERED:
        raise InvalidInput(f"“{column}” has no place for “{new[0]}” in its order. Add that value to the column first.")
    store_format(column, replace(format, levels=(*format.levels, *new)))
    return column.use == Use.USED


def _settle_convention(column: Column, table: pa.Table) -> None:
    """Keep the notation that a file is the first to show. Files that each fit by themselves might not fit together."""
    values = Values.of(table, column.name).without([*column.format.missing_codes, *NO_QUANTITY])
    [convention] = values.parse(column.kind)
    if not convention:
        return
    format = replace(column.format, convention=convention)
    try:
        typed_frame(Pool.of(column.dataset).text(column), [format])
    except CellError:
        raise InvalidInput(
            f"The file writes “{column}” otherwise than earlier records do. Write it as they do."
        ) from None
    store_format(column, format)


def _clear_hidden_rows(dataset: Dataset) -> None:
    dataset.segments.filter(first_row__gte=dataset.next_row).delete()
    dataset.records.filter(row__gte=dataset.next_row).delete()
