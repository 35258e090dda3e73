"""The two jobs of an import: read the file into segments and columns, then write a row for each record."""

import json
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from django.db import transaction

from learners.tables import Cells, infer_columns, read_cells
from oracle_ui import bulk
from oracle_ui.datasets import store
from oracle_ui.datasets.changes import locked, setup_changed
from oracle_ui.datasets.columns import EDITABLE, carried_over, changed_columns, check_columns, new_column
from oracle_ui.datasets.models import Column, Dataset, Record, Segment, Status, Upload
from oracle_ui.errors import REFUSALS
from oracle_ui.jobs import kinds
from oracle_ui.jobs.models import Job
from oracle_ui.jobs.services import enqueue

BATCH_CELLS = 75_000  # a few hundredths of a second, which is how long an answer may wait for SQLite's lock


def read_file(job: Job) -> None:
    if job.dataset.status != Status.READING:
        return
    try:
        _read(job, job.dataset, job.dataset.upload)
    except REFUSALS as refusal:
        with job.step(1):
            _give_up_reading(job.dataset.id, str(refusal))


def _give_up_reading(dataset_id: int, error: str) -> None:
    """Go back to the sheet that was previewed before, if there is one."""
    upload = Upload.objects.filter(dataset_id=dataset_id).first()
    if upload and upload.sheets and Column.objects.filter(dataset_id=dataset_id).exists():
        message = f"The sheet “{upload.sheet}” can't be read, so this is still “{upload.sheets[0]}”. {error}"
        Dataset.objects.filter(id=dataset_id).update(status=Status.PREVIEW, error=message)
    else:
        abandon(dataset_id, error)


def load_records(job: Job) -> None:
    dataset = job.dataset
    if dataset.status != Status.IMPORTING:
        return
    with job.step(0):
        dataset.records.all().delete()  # left by an attempt that died
    write_records(job, store.Pool.of(dataset).segments)
    with job.step(1), locked(dataset):
        Upload.objects.filter(dataset=dataset).delete()
        dataset.status = Status.READY
        dataset.save(update_fields=["status"])
        setup_changed(dataset)


@transaction.atomic
def abandon(dataset_id: int, error: str) -> None:
    """Keep the message and nothing of the file."""
    Dataset.objects.filter(id=dataset_id).update(status=Status.FAILED, error=error, rows=0, next_row=0, notes=[])
    for model in (Upload, Segment, Column, Record):
        model.objects.filter(dataset_id=dataset_id).delete()


def read_upload(upload: Upload) -> Cells:
    parts = upload.parts.order_by("id").values_list("data", flat=True)
    # One at a time, since PostgreSQL sends them at twice their size.
    data = b"".join(parts.get(id=part_id) for part_id in parts.values_list("id", flat=True))
    return read_cells(data, upload.filename, upload.sheet or None)


def write_segments(job: Job, dataset: Dataset, table: pa.Table) -> list[Segment]:
    """Store a table after the dataset's last row, where it stays hidden until `next_row` moves."""
    segments = []
    for segment in store.segments_of(dataset, table):
        with job.step(0.5 + 0.5 * (segment.first_row - dataset.next_row) / table.num_rows):
            segment.save()
        segments.append(segment)
    return segments


def write_records(job: Job, segments: Iterable[Segment]) -> None:
    columns, segments = list(job.dataset.columns.all()), list(segments)
    first, end, size = segments[0].first_row, segments[-1].end_row, BATCH_CELLS // len(columns)
    for segment in segments:
        text, rows = store.text_of(segment, columns), store.rows_of(segment)
        for start in range(0, len(rows), size):
            batch = rows[start : start + size]
            cells = json_arrays(text.slice(start, size))
            records = pa.table({"dataset_id": np.full(len(batch), job.dataset.id), "row": batch, "cells": cells})
            with job.step((batch[0] - first) / (end - first)):
                bulk.insert(Record, records)


def _read(job: Job, dataset: Dataset, upload: Upload) -> None:
    was_previewed = bool(upload.sheets)  # then its changes to columns were made on another sheet
    cells = read_upload(upload)
    table = cells.table
    columns = [new_column(dataset, at, table.select([at]), format) for at, format in enumerate(infer_columns(table))]
    with job.step(0.3):
        dataset.segments.all().delete()  # of another sheet, or of an attempt that died
        dataset.columns.all().delete()
        dataset.next_row = 0
    write_segments(job, dataset, table)
    dataset.rows = dataset.next_row = table.num_rows
    with job.step(1):
        Column.objects.bulk_create(columns)
    if was_previewed:
        changed, notes = carried_over(dataset, upload.column_changes or [])
    else:
        changed, notes = changed_columns(dataset, upload.column_changes or []), []
    dataset.notes = [*cells.notes, *notes]
    with job.step(1):
        bulk.update(Column, changed, EDITABLE)
        Upload.objects.filter(id=upload.id).update(sheets=cells.sheets)
        dataset.status = Status.PREVIEW if was_previewed or upload.column_changes is None else Status.IMPORTING
        dataset.save(update_fields=["rows", "next_row", "notes", "status"])
        if dataset.status == Status.IMPORTING:
            check_columns(dataset)
            enqueue(kinds.LOAD_RECORDS, dataset.id)


def json_arrays(text: pa.Table) -> pa.Array:
    """Encode each row as a JSON array. Most columns need no escaping, and then Arrow does all the work."""
    escaped = []
    for column in text.columns:
        if pc.any(pc.match_substring_regex(column, r'["\\\x00-\x1f]')).as_py():
            column = pa.array(json.dumps(cell, ensure_ascii=False)[1:-1] for cell in column.to_pylist())
        escaped.append(column.cast(pa.string()))
    return pc.binary_join_element_wise('["', pc.binary_join_element_wise(*escaped, '","'), '"]', "")
