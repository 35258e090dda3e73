"""A selection of records as a file: the input columns as they came, then label, source and confidence."""

import io
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import xlsxwriter
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from learners.tables.writing import added_names, write_csv
from oracle_ui.datasets import store
from oracle_ui.datasets.changes import log
from oracle_ui.datasets.models import Column, Membership
from oracle_ui.errors import InvalidInput
from oracle_ui.records.labels import CERTAIN, NO_LABEL
from oracle_ui.records.models import Source
from oracle_ui.records.selection import Selection

ADDED = {"label": pa.string(), "source": pa.string(), "confidence": pa.float64()}
BATCH = 50_000
XLSX_ROWS, XLSX_CELL_LENGTH = 1_048_575, 32_767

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
        _check_fits_a_sheet(_tables(selection, rows, columns, schema), len(rows))
    log(member, "exported", f"{len(rows):,} records as {extension}" + (release and f" from the release {release}"))
    format = FORMATS[extension]
    write = partial(write_csv, bom=True) if bom and extension == "csv" else format.write
    return StreamingHttpResponse(
        write(schema, _tables(selection, rows, columns, schema)),
        content_type=format.content_type,
        headers=as_download(f"{member.dataset} {release}", extension),
    )


def as_download(name: str, extension: str) -> dict[str, str | None]:
    filename = f"{slugify(name, allow_unicode=True) or 'dataset'}.{extension}"
    return {"Content-Disposition": content_disposition_header(True, filename)}


def _write_parquet(schema: pa.Schema, tables: Tables) -> Iterator[bytes]:
    buffer = io.BytesIO()
    with pq.ParquetWriter(buffer, schema, compression="zstd") as writer:
        for table in tables:
            writer.write_table(table)
            yield buffer.getvalue()
            buffer.seek(0)  # the writer keeps its own count of bytes
            buffer.truncate()
    yield buffer.getvalue()


def _write_xlsx(schema: pa.Schema, tables: Tables) -> Iterator[bytes]:
    with tempfile.TemporaryFile() as file, tempfile.TemporaryDirectory() as scratch:
        with xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book:
            sheet, bold, lines = book.add_worksheet("Records"), book.add_format({"bold": True}), count(1)
            sheet.freeze_panes(1, 0)
            for at, name in enumerate(schema.names):
                sheet.write_string(0, at, name, bold)
            for table in tables:
                for cells, line in zip(zip(*table.to_pydict().values(), strict=True), lines, strict=False):
                    _write_cells(sheet, line, cells)
        file.seek(0)
        yield from iter(partial(file.read, store.MEGABYTE), b"")


def _write_cells(sheet: xlsxwriter.worksheet.Worksheet, line: int, cells: tuple[str | float | None, ...]) -> None:
    """A cell is a number only where that shows just what was typed. All else is a string, which never runs."""
    for at, cell in enumerate(cells):
        if isinstance(cell, float) or (cell and _is_plain_number(cell)):
            sheet.write_number(line, at, float(cell))
        elif cell:
            sheet.write_string(line, at, cell)


def _is_plain_number(cell: str) -> bool:
    digits = cell.removeprefix("-").replace(".", "", 1)
    return len(digits) <= 11 and digits.isdecimal() and cell != "-0" and f"{float(cell):.11g}" == cell


FORMATS = {
    "csv": Format("text/csv; charset=utf-8", write_csv),
    "xlsx": Format("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", _write_xlsx),
    "parquet": Format("application/vnd.apache.parquet", _write_parquet),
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


def _check_fits_a_sheet(tables: Tables, rows: int) -> None:
    if rows > XLSX_ROWS:
        raise InvalidInput(f"A sheet holds {XLSX_ROWS:,} records. Narrow the view, or export CSV or Parquet.")
    for table in tables:
        for name, cells in zip(table.column_names[:-1], table.columns, strict=False):
            if (pc.max(pc.utf8_length(cells)).as_py() or 0) > XLSX_CELL_LENGTH:
                raise InvalidInput(f"“{name}” has a text too long for a sheet's cell. Export CSV or Parquet.")
