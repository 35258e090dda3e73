"""A selection of records as a file: the input columns as they came, then label, source and confidence."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from learners.tables.cells import EXPORTED
from learners.tables.writing import added_names, write_csv, write_parquet
from learners.tables.xlsx import check_fits_a_sheet, write_xlsx
from oracle_ui.datasets import store
from oracle_ui.datasets.changes import log
from oracle_ui.datasets.models import Column, Membership, Segment
from oracle_ui.records.labels import CERTAIN, NO_LABEL
from oracle_ui.records.models import Source
from oracle_ui.records.selection import Selection
from oracle_ui.wording import counted

ADDED = dict(zip(EXPORTED, [pa.string(), pa.string(), pa.float64()], strict=True))
BATCH = 50_000

Tables = Iterator[pa.Table]


@dataclass(frozen=True)
class Format:
    content_type: str
    write: Callable[[pa.Schema, Tables], Iterator[bytes]]


def export(
    member: Membership,
    selection: Selection,
    extension: str,
    *,
    bom: bool = False,
    release: str = "",
    width: int | None = None,
) -> StreamingHttpResponse:
    """Stream the selection. Its labels are already in memory, so answers that arrive meanwhile change nothing."""
    columns, rows = list(member.dataset.columns.all()[:width]), selection.rows
    schema = _schema([column.name for column in columns])
    if extension == "xlsx":
        check_fits_a_sheet(_tables(selection, rows, columns, schema))
    taken = f"{counted(len(rows), 'record')} as {extension}" + (release and f" from the release {release}")
    log(member, "exported", ". ".join([taken, *selection.filters]), rule=selection.rule, words=selection.words)
    format = FORMATS[extension]
    write = partial(write_csv, bom=True) if bom and extension == "csv" else format.write
    return StreamingHttpResponse(
        _unless_removed(write(schema, _tables(selection, rows, columns, schema))),
        content_type=format.content_type,
        headers=as_download(f"{member.dataset} {release}", extension),
    )


def _unless_removed(parts: Iterator[bytes]) -> Iterator[bytes]:
    """Break the connection off if records are erased or deleted meanwhile, so that half a file can't pass as whole."""
    try:
        yield from parts
    except Segment.DoesNotExist as error:
        raise ConnectionAbortedError from error


def as_download(name: str, extension: str) -> dict[str, str | None]:
    filename = f"{slugify(name, allow_unicode=True) or 'dataset'}.{extension}"
    return {"Content-Disposition": content_disposition_header(True, filename)}


FORMATS = {
    "csv": Format("text/csv; charset=utf-8", write_csv),
    "xlsx": Format("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", write_xlsx),
    "parquet": Format("application/vnd.apache.parquet", write_parquet),
}


def _schema(names: list[str]) -> pa.Schema:
    added = zip(added_names(names, ADDED), ADDED.values(), strict=True)
    return pa.schema([*((name, pa.string()) for name in names), *added])


def _tables(selection: Selection, rows: store.Rows, columns: list[Column], schema: pa.Schema) -> Tables:
    labels = selection.labels
    names = pa.array([str(labels.by_position.get(at, "")) or None for at in range(NO_LABEL + 1)], pa.string())
    sources = pa.array([None, *Source.labels[1:]])
    for batch, text in _text(selection.pool, rows, columns):
        entries = labels.array[batch]
        confidence = pa.array(entries["confidence"] / CERTAIN, mask=entries["source"] == Source.NONE.value)
        added = [names.take(entries["label"].copy()), sources.take(entries["source"].copy()), confidence]
        yield pa.table([*text.columns, *added], schema=schema)


def _text(pool: store.Pool, rows: store.Rows, columns: list[Column]) -> Iterator[tuple[store.Rows, pa.Table]]:
    """Yield the cells of `rows` in their order. Rows in file order need only one segment in memory at a time."""
    in_file_order = bool((np.diff(rows) > 0).all())
    for run in [store.Pool((segment,)) for segment in pool.segments] if in_file_order else [pool]:
        if len(wanted := rows[(rows >= run.segments[0].first_row) & (rows < run.segments[-1].end_row)]):
            text = pa.concat_tables(store.text_of(segment, columns) for segment in run.segments).combine_chunks()
            for start in range(0, len(wanted), BATCH):
                batch = wanted[start : start + BATCH]
                yield batch, text.take(np.searchsorted(run.rows, batch))
            pa.default_memory_pool().release_unused()  # or each of the server's threads keeps its own spare memory
