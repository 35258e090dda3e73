"""A dataset's columnar copy: writing it, and reading it back as text or as a typed frame.

Cells are stored as typed and get their kind on the way out, so correcting a column's kind rewrites nothing.
What a process has read stays in a bounded cache, keyed by content.
"""

import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from cachetools import LRUCache, cached
from django.db import OperationalError, connection, transaction
from numpy.typing import NDArray

from learners.rules import Rule
from learners.rules.conditions import Mask
from learners.tables import typed_frame
from learners.tables.kinds import KINDS_ATTRIBUTE
from oracle_ui.datasets.models import Column, Dataset, Record, Segment

SEGMENT_CELLS = 1_500_000
SAMPLE = 20_000
MEGABYTE = 2**20

Rows = NDArray[np.int64]


def segments_of(dataset: Dataset, table: pa.Table) -> Iterator[Segment]:
    """Cut a table into unsaved segments that follow the dataset's last row."""
    size = max(SEGMENT_CELLS // table.num_columns, 10_000)
    for start in range(0, table.num_rows, size):
        part, first = table.slice(start, size), dataset.next_row + start
        yield Segment(dataset=dataset, first_row=first, end_row=first + part.num_rows, parquet=to_parquet(part))


def to_parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    # Parquet reads a dot in a name as nesting, so columns go by their position.
    pq.write_table(table.rename_columns(list(map(str, range(table.num_columns)))), sink, compression="zstd")
    return sink.getvalue().to_pybytes()


def rows_of(segment: Segment) -> Rows:
    rows = np.arange(segment.first_row, segment.end_row)
    return np.delete(rows, np.array(segment.erased, dtype=int) - segment.first_row)


def sample_positions(size: int, most: int = SAMPLE) -> np.ndarray:
    """Return every position of a small pool, or a fixed fair draw from a large one."""
    return np.arange(size) if size <= most else np.sort(np.random.default_rng(0).choice(size, most, replace=False))


def text_of(segment: Segment, columns: Sequence[Column]) -> pa.Table:
    with (opened := _opened(segment)).lock:
        table = opened.file.read([str(column.position) for column in columns])
    return table.rename_columns([column.name for column in columns])


@dataclass(frozen=True)
class Pool:
    """The records of a dataset at one moment. A position counts them from 0; a row is a record's lasting number."""

    segments: tuple[Segment, ...]

    @classmethod
    def of(cls, dataset: Dataset, start: int = 0, end: int | None = None) -> Self:
        """Return all records, or those of the uploads between two values that `next_row` has had."""
        end = dataset.next_row if end is None else end
        return cls(tuple(dataset.segments.filter(first_row__gte=start, first_row__lt=end).defer("parquet")))

    @property
    def version(self) -> tuple[UUID, ...]:
        return tuple(segment.version for segment in self.segments)

    @cached_property
    def rows(self) -> Rows:
        return np.concatenate([np.empty(0, int), *map(rows_of, self.segments)])

    def position(self, row: int) -> int | None:
        """Return where a row is, or None if there is no such record."""
        before = 0
        for segment in self.segments:
            if segment.first_row <= row < segment.end_row and row not in segment.erased:
                return row - self.segments[0].first_row - before - sum(gone < row for gone in segment.erased)
            before += len(segment.erased)
        return None

    def text(self, column: Column) -> pa.Table:
        return pa.concat_tables(text_of(segment, [column]) for segment in self.segments)

    def frame(self, columns: Sequence[Column]) -> pd.DataFrame:
        typed = {column.name: _typed(self, column) for column in columns}
        frame = pd.DataFrame(typed, index=pd.RangeIndex(len(self.rows)), copy=False)
        frame.attrs[KINDS_ATTRIBUTE] = {column.name: str(column.kind) for column in columns}  # nothing is guessed anew
        return frame

    def matches(self, rule: Rule, dataset: Dataset) -> Mask:
        """Return which positions a rule covers, loading only its columns."""
        return rule.matches(self.frame(list(dataset.columns.filter(name__in=rule.columns))))


def cells_by_row(dataset: Dataset, rows: list[int]) -> dict[int, list[str]]:
    """Return the cells of those of some rows that exist."""
    records = dataset.records.filter(row__in=rows).values_list("row", "cells")
    if connection.vendor != "postgresql":
        return dict(records)
    # After an erasure in any dataset, the table is locked while it is written anew. The segments hold the same cells.
    with suppress(OperationalError), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"LOCK TABLE {Record._meta.db_table} IN ACCESS SHARE MODE NOWAIT")
        return dict(records)
    columns = list(dataset.columns.all())
    found: dict[int, list[str]] = {}
    for segment in Pool.of(dataset).segments:
        held = rows_of(segment)
        if (wanted := np.isin(held, rows)).any():
            cells = (column.to_pylist() for column in text_of(segment, columns).filter(wanted).columns)
            found |= dict(zip(held[wanted].tolist(), map(list, zip(*cells, strict=True)), strict=True))
    return found


class _Opened(NamedTuple):
    """Opening reads every column's description, which for a wide table costs far more than reading one column."""

    file: pq.ParquetFile
    size: int
    lock: threading.Lock


@cached(
    LRUCache(128 * MEGABYTE, getsizeof=lambda opened: opened.size),
    key=lambda segment: segment.version,
    lock=threading.Lock(),
)
def _opened(segment: Segment) -> _Opened:
    if "parquet" in segment.get_deferred_fields():
        data = bytes(Segment.objects.values_list("parquet", flat=True).get(id=segment.id, version=segment.version))
    else:  # it may not be saved yet
        data = bytes(segment.parquet)
    file = pq.ParquetFile(pa.BufferReader(data))
    return _Opened(file, len(data) + 4096 * file.metadata.num_columns, threading.Lock())


@cached(
    LRUCache(256 * MEGABYTE, getsizeof=lambda cells: cells.nbytes),
    key=lambda pool, column: (pool.version, json.dumps(column.stored_format, sort_keys=True)),
    lock=threading.Lock(),
)
def _typed(pool: Pool, column: Column) -> pd.Series:
    return typed_frame(pool.text(column), [column.format])[column.name]
