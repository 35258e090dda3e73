"""Streaming tables out: as CSV that a spreadsheet never runs, or as Parquet."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from learners.tables.formulas import guarded


class Spout(io.RawIOBase):
    """A file whose bytes are handed on as they are written."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._parts.append(bytes(data))
        return len(self._parts[-1])

    def drain(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)


def added_names(own: Iterable[str], added: Iterable[str]) -> list[str]:
    """Name the columns added to a file. Its own columns keep their names, so where they clash, ours take a prefix."""
    taken, names = {name.casefold() for name in own}, list(added)
    while taken.intersection(names):
        names = [f"agq_{name}" for name in names]
    return names


def write_csv(schema: pa.Schema, tables: Iterable[pa.Table], *, bom: bool = False) -> Iterator[bytes]:
    yield "\ufeff".encode() * bom + _csv(schema.empty_table(), header=True)
    for table in tables:
        yield _csv(table, header=False)


def write_parquet(schema: pa.Schema, tables: Iterable[pa.Table]) -> Iterator[bytes]:
    with pq.ParquetWriter(spout := Spout(), schema, compression="zstd") as writer:
        for table in tables:
            writer.write_table(table)
            yield spout.drain()
    yield spout.drain()


def _csv(table: pa.Table, *, header: bool) -> bytes:
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(guarded(table), sink, pyarrow.csv.WriteOptions(include_header=header))
    return sink.getvalue().to_pybytes()
