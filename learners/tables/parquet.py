"""Parquet."""

import json

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from learners.tables.errors import TableError
from learners.tables.layout import gathered
from learners.tables.limits import check_size


def read_parquet(data: bytes) -> pa.Table:
    try:
        metadata = pq.read_metadata(pa.BufferReader(data))
        size = sum(metadata.row_group(at).total_byte_size for at in range(metadata.num_row_groups))
        check_size(rows=metadata.num_rows, columns=metadata.num_columns, size=size)
        # As dictionaries, texts can be measured before a small file repeats a long one a million times.
        file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=list(range(metadata.num_columns)))
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        schema = pa.schema([(name, pa.string()) for name in names])
        return gathered((_as_text(batch, schema) for batch in file.iter_batches(use_threads=False)), schema)
    except TableError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError):
        raise TableError("The Parquet file is damaged, or holds bytes that aren't text.") from None


def _as_text(batch: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    batch.validate(full=True)
    named = zip(batch.schema.names, batch.columns, strict=True)
    columns = [column for name, column in named if not name.startswith("__index_level_")]
    repeated = [column for column in columns if pa.types.is_dictionary(column.type)]
    lengths = (pc.binary_length(column.dictionary.cast(pa.string())).take(column.indices) for column in repeated)
    check_size(size=sum(pc.sum(length, min_count=0).as_py() for length in lengths))
    return pa.record_batch([_texts(column).fill_null("") for column in columns], schema)


def _texts(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type):
        cells = column.to_pylist()
        dumped = [None if cell is None else json.dumps(cell, ensure_ascii=False, default=str) for cell in cells]
        return pa.array(dumped, pa.string())
    if column.type == pa.uuid():
        return pa.array([cell and str(cell) for cell in column.to_pylist()], pa.string())
    if pa.types.is_timestamp(column.type):
        return pc.replace_substring_regex(column.cast(pa.string()), r"( 00:00:00)?\.0+$| 00:00:00$", "")
    return column.cast(pa.string())
