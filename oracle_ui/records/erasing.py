"""Removing data for good: some records, or a whole dataset. A job in remnants/ then clears the files."""

import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy

import numpy as np
import pyarrow as pa
from django.db.models.functions import Length

from learners.rules import Rule, check, parse
from oracle_ui import bulk
from oracle_ui.datasets import store
from oracle_ui.datasets.changes import locked, log, records_erased, setup_changed
from oracle_ui.datasets.erasing import ErasedCells, count_out
from oracle_ui.datasets.models import Column, Dataset, Membership, Segment, Upload
from oracle_ui.digests import digest
from oracle_ui.errors import Conflict, InvalidInput
from oracle_ui.jobs import kinds
from oracle_ui.jobs.models import Job, State
from oracle_ui.jobs.services import enqueue
from oracle_ui.jobs.worker import CRASHED
from oracle_ui.labeling.erasing import RuleEraser
from oracle_ui.records.labels import blank, count_labels, newest_array
from oracle_ui.records.models import Erasure
from oracle_ui.turns import fair_transaction
from oracle_ui.wording import counted

MOST_ERASED = 10_000
BATCH = 20_000
BATCH_BYTES = 32 * store.MEGABYTE  # of segments, rewritten in one transaction
ATTEMPTS = 3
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
        raise InvalidInput("No record meets these conditions, or those that did are erased already.")
    if len(rows) == dataset.rows:
        raise InvalidInput("That is every record. Delete the dataset instead.")
    if len(rows) > MOST_ERASED:
        raise InvalidInput(f"That is {len(rows):,} records, and {MOST_ERASED:,} can be erased at a time.")
    return rows


def erase_records(member: Membership, rule: Rule | int, expected: int, shown: str | None = None) -> Erasure:
    """Erase the records that a rule covers, provided that they are as many as expected.

    `shown` is the digest of the rows that a page had the admin confirm. On return they are in no table. The erasure is
    finished once a job has cleared the database's files too.
    """
    rows = rows_to_erase(member.dataset, rule)
    if len(rows) != expected:
        raise Conflict(f"This would erase {counted(len(rows), 'record')}, not {expected:,}. Nothing was erased.")
    if shown not in (None, digest(rows.tolist())):
        raise Conflict("Other records meet these conditions now than you were shown. Nothing was erased.")
    erasure = Erasure(dataset=member.dataset, user=member.user, records=0)
    for batch in _batches(member.dataset, rows):
        if not any(_try_erasing(member, batch, erasure) for _ in range(ATTEMPTS)):
            raise Conflict(f"The dataset kept changing, and {erasure.records:,} records were erased. Try again.")
    return erasure


def purge_dataset(job: Job) -> None:
    """Delete the large tables in short transactions, then everything else."""
    dataset = job.dataset
    for end in range(BATCH, dataset.next_row + BATCH, BATCH):
        with job.step(end / (dataset.next_row + BATCH)):
            for table in (dataset.records, dataset.index):
                table.filter(row__lt=end).delete()
    for segment_id in dataset.segments.values_list("id", flat=True):
        with job.step(1):
            Segment.objects.filter(id=segment_id).delete()
    with job.step(1):
        Dataset.objects.select_for_update().get(id=dataset.id)  # so that no request adds a row meanwhile
        dataset.delete()
        enqueue(kinds.CLEAR_FILES, None, kinds.WHOLE_INSTALL)


def _batches(dataset: Dataset, rows: store.Rows) -> Iterator[store.Rows]:
    """Split the rows so that no transaction rewrites much of the table."""
    segments = dataset.segments.annotate(size=Length("parquet")).values_list("first_row", "end_row", "size")
    start = size = 0
    for first_row, end_row, segment_size in list(segments):
        first, end = np.searchsorted(rows, [first_row, end_row])
        if first == end:
            continue
        if size and size + segment_size > BATCH_BYTES:
            yield rows[start:first]
            start, size = first, 0
        size += segment_size
    yield rows[start:]


def _try_erasing(member: Membership, rows: store.Rows, erasure: Erasure) -> bool:
    """Do the reading and the working out before taking the lock. Return false if the dataset changed meanwhile."""
    dataset = member.dataset
    dataset.refresh_from_db()
    read_at = dataset.setup, dataset.next_row
    columns = list(dataset.columns.all())
    erased, segments = _without(rows, store.Pool.of(dataset), columns)
    columns = deepcopy(columns)
    for column in columns:
        count_out(column, erased)
    eraser = RuleEraser(erased)
    eraser.prepare(dataset)

    with _locked_with_jobs_restarted(dataset):
        if dataset.is_appending:
            raise Conflict("Records are being added. Erase once that is done.")
        if read_at != (dataset.setup, dataset.next_row):
            return False
        for segment in segments:
            segment.save()
        bulk.update(Column, columns, ["stored_format", "profile", "value_names"])
        dataset.records.filter(bulk.rows_in(rows)).delete()
        dataset.rows -= erased.text.num_rows
        # What was said of a file may quote it, and a file that was cut off on its way in may repeat a record.
        dataset.error = ""
        dataset.notes = []
        dataset.save(update_fields=["rows", "error", "notes"])
        dataset.jobs.filter(state=State.FAILED).update(error=CRASHED)
        Upload.objects.filter(dataset=dataset).delete()
        setup_changed(dataset)
        _drop_derived(dataset, rows, eraser, dataset.revision)
        _record(member, erasure, erased.text.num_rows)
    # A job or a request that began during that transaction still saw the records.
    revision = dataset.revision
    with _locked_with_jobs_restarted(dataset):
        _drop_derived(dataset, rows, eraser, revision)
        enqueue(kinds.CLEAR_FILES, None, kinds.WHOLE_INSTALL)
    return True


def _without(rows: store.Rows, pool: store.Pool, columns: list[Column]) -> tuple[ErasedCells, list[Segment]]:
    """Return the cells of some rows, and the segments that held them as they will be, unsaved."""
    erased, changed = [], []
    for segment in pool.segments:
        held = store.rows_of(segment)
        if (gone := np.isin(held, rows)).any():
            text = store.text_of(segment, columns)
            erased.append(text.filter(gone))
            segment.parquet = store.to_parquet(text.filter(~gone))
            segment.erased = sorted([*segment.erased, *held[gone].tolist()])
            segment.version = uuid.uuid4()
            changed.append(segment)
    if not erased:
        raise Conflict("Somebody has just erased these records.")
    return ErasedCells(pa.concat_tables(erased), columns, store.Pool(pool.segments)), changed


@contextmanager
def _locked_with_jobs_restarted(dataset: Dataset) -> Iterator[None]:
    """Running jobs would store what they made of the erased records, so they start again.

    Locks are taken in the order in which workers and answers take them: running jobs, the dataset, waiting jobs.
    """
    with fair_transaction():
        running = list(dataset.jobs.filter(state=State.RUNNING).select_for_update())
        with locked(dataset):
            for job in running:
                enqueue(kinds.KINDS[job.kind], dataset.id, job.target)
            Job.objects.filter(id__in=[job.id for job in running]).delete()
            yield


def _drop_derived(dataset: Dataset, rows: store.Rows, eraser: RuleEraser, revision: int) -> None:
    dataset.index.filter(bulk.rows_in(rows)).delete()
    snapshot, array = newest_array(dataset)
    if snapshot and snapshot.revision < revision:
        array = array.copy()
        array[rows[rows < len(array)]] = blank(1)
        dataset.snapshots.filter(id=snapshot.id).update(
            array=array.tobytes(), counts=count_labels(array["label"]), version=uuid.uuid4(), model=b""
        )
    records_erased.send(Dataset, dataset=dataset, rows=rows, answers=eraser.apply(dataset, rows))


def _record(member: Membership, erasure: Erasure, count: int) -> None:
    erasure.records += count
    erasure.finished = None
    erasure.save()
    log(member, "erased", counted(count, "record"))
    enqueue(kinds.CLEAR_FILES, None, kinds.WHOLE_INSTALL)
