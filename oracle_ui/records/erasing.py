"""Removing data for good: some records, or a whole dataset."""

import re
import uuid

import numpy as np
import pyarrow as pa
from django.db import connection, transaction

from learners.rules import Rule, check, parse
from oracle_ui import bulk
from oracle_ui.datasets import store
from oracle_ui.datasets.changes import locked, log, records_erased, setup_changed
from oracle_ui.datasets.erasing import count_out
from oracle_ui.datasets.models import Column, Dataset, Membership, Segment
from oracle_ui.errors import Conflict, InvalidInput
from oracle_ui.jobs.models import Job
from oracle_ui.labeling.erasing import forget_values

MOST_ERASED = 10_000
BATCH = 20_000
ONE_RECORD = re.compile(r"(record|row) ([0-9]{1,9})", re.IGNORECASE)


def rule_to_erase(dataset: Dataset, text: str = "", conditions: Rule | None = None) -> Rule | int:
    """Read a record's number, or a rule with none of the leniency that browsing has, since erasing can't be undone."""
    vocabulary = dataset.columns.vocabulary()
    if conditions is not None:
        return check(conditions, vocabulary)
    if (found := ONE_RECORD.fullmatch(text)) and found[1].casefold() not in map(str.casefold, vocabulary):
        return int(found[2])
    reading = parse(text, vocabulary, [label.name for label in dataset.labels.current()])
    if reading.label:
        raise InvalidInput("Records are erased by their cells, not by their label. Leave the label out.")
    for typed, read in reading.corrections:
        raise InvalidInput(f"There is no “{typed}”. If you mean “{read}”, write that.")
    return reading.rule


def rows_to_erase(dataset: Dataset, rule: Rule | int) -> store.Rows:
    pool = store.Pool.of(dataset)
    rows = pool.rows[pool.matches(rule, dataset) if isinstance(rule, Rule) else pool.rows == rule]
    if not len(rows):
        raise InvalidInput("No record meets these conditions.")
    if len(rows) == dataset.rows:
        raise InvalidInput("That is every record. Delete the dataset instead.")
    if len(rows) > MOST_ERASED:
        raise InvalidInput(f"That is {len(rows):,} records, and {MOST_ERASED:,} can be erased at a time.")
    return rows


def erase_records(member: Membership, rule: Rule | int, expected: int) -> None:
    """Erase the records that a rule covers, provided that they are as many as the admin was shown."""
    with locked(member.dataset) as dataset:
        if dataset.is_appending:
            raise Conflict("Records are being added. Erase once that is done.")
        if len(rows := rows_to_erase(dataset, rule)) != expected:
            raise Conflict(f"This would erase {len(rows):,} records, not {expected:,}. Nothing was erased.")
        columns = list(dataset.columns.all())
        parts = [_erase_from(segment, rows, columns) for segment in store.Pool.of(dataset).segments]
        erased, pool = pa.concat_tables(part for part in parts if part), store.Pool.of(dataset)
        for table in (dataset.records, dataset.index):
            table.filter(bulk.rows_in(rows)).delete()
        dataset.rows -= len(rows)
        dataset.save(update_fields=["rows"])
        gone = {column.name: values for column in columns if (values := count_out(column, erased, pool))}
        Column.objects.bulk_update(columns, ["stored_format", "profile", "value_names"], batch_size=50)
        records_erased.send(Dataset, dataset=dataset, rows=rows, answers=forget_values(dataset, erased, gone))
        transaction.on_commit(_clear_the_log)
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
        transaction.on_commit(_clear_the_log)


def _erase_from(segment: Segment, rows: store.Rows, columns: list[Column]) -> pa.Table | None:
    """Return the cells that were taken out."""
    held = store.rows_of(segment)
    if not (gone := np.isin(held, rows)).any():
        return None
    text = store.text_of(segment, columns)
    segment.parquet = store.to_parquet(text.filter(~gone))
    segment.erased, segment.version = sorted([*segment.erased, *held[gone].tolist()]), uuid.uuid4()
    segment.save()
    return text.filter(gone)


def _clear_the_log() -> None:
    """SQLite's secure_delete leaves the old pages in its write-ahead log."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
