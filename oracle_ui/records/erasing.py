"""Removing data for good: some records, or a whole dataset."""

import uuid

import numpy as np

from learners.rules import Rule
from oracle_ui import bulk
from oracle_ui.datasets import store
from oracle_ui.datasets.changes import locked, log, records_erased, setup_changed
from oracle_ui.datasets.columns import EDITABLE, refresh_after_erasure
from oracle_ui.datasets.models import Column, Dataset, Membership, Segment
from oracle_ui.errors import Conflict, InvalidInput
from oracle_ui.jobs.models import Job

MOST_ERASED = 10_000
BATCH = 20_000


def rows_to_erase(dataset: Dataset, rule: Rule) -> store.Rows:
    pool = store.Pool.of(dataset)
    rows = pool.rows[pool.matches(rule, dataset)]
    if not len(rows):
        raise InvalidInput("No record meets these conditions.")
    if len(rows) == dataset.rows:
        raise InvalidInput("That is every record. Delete the dataset instead.")
    if len(rows) > MOST_ERASED:
        raise InvalidInput(f"That is {len(rows):,} records, and {MOST_ERASED:,} can be erased at a time.")
    return rows


def erase_records(member: Membership, rule: Rule, expected: int) -> None:
    """Erase the records that a rule covers, provided that they are as many as the admin was shown."""
    with locked(member.dataset) as dataset:
        if dataset.is_appending:
            raise Conflict("Records are being added. Erase once that is done.")
        if len(rows := rows_to_erase(dataset, rule)) != expected:
            raise Conflict(f"This would erase {len(rows):,} records, not {expected:,}. Nothing was erased.")
        columns = list(dataset.columns.all())
        for segment in store.Pool.of(dataset).segments:
            _erase_from(segment, rows, columns)
        for table in (dataset.records, dataset.index):
            table.filter(bulk.rows_in(rows)).delete()
        dataset.rows -= len(rows)
        dataset.save(update_fields=["rows"])
        Column.objects.bulk_update(refresh_after_erasure(dataset, columns), EDITABLE, batch_size=50)
        records_erased.send(Dataset, dataset=dataset, rows=rows)
        log(member, "erased", f"{len(rows):,} records")
        setup_changed(dataset)


def purge_dataset(job: Job) -> None:
    """Delete the large tables in short transactions, then everything else."""
    dataset = job.dataset
    for end in range(BATCH, dataset.next_row + BATCH, BATCH):
        with job.step(end / (dataset.next_row + BATCH)):
            for table in (dataset.records, dataset.index):
                table.filter(row__lt=end).delete()
    with job.step(1):
        dataset.delete()


def _erase_from(segment: Segment, rows: store.Rows, columns: list[Column]) -> None:
    held = store.rows_of(segment)
    if (gone := np.isin(held, rows)).any():
        segment.parquet = store.to_parquet(store.text_of(segment, columns).filter(~gone))
        segment.erased, segment.version = sorted([*segment.erased, *held[gone].tolist()]), uuid.uuid4()
        segment.save()
