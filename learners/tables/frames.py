"""Turning typed text into a DataFrame of values."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from learners.tables.cells import read_cells
from learners.tables.errors import TableError, quoted
from learners.tables.formats import ColumnFormat, Reading
from learners.tables.inference import infer_columns
from learners.tables.kinds import KINDS_ATTRIBUTE, Kind, may_name_an_id
from learners.tables.limits import check_size
from learners.tables.values import ALWAYS_MISSING, NO_QUANTITY, NOTATIONS, Values, among, level_key


def read_table(
    path: str | PathLike[str], sheet: str | None = None, readings: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """Read a file into a typed DataFrame. `readings` maps the name of each ambiguous column to a reading's key."""
    path, chosen = Path(path), readings or {}
    check_size(size=path.stat().st_size)
    table = read_cells(path.read_bytes(), path.name, sheet).table
    formats = [
        column.choose(chosen[column.name]) if column.readings and column.name in chosen else column
        for column in infer_columns(table)
    ]
    return typed_frame(table, formats)


def typed_frame(table: pa.Table, formats: Sequence[ColumnFormat]) -> pd.DataFrame:
    """Return the values of the columns that the formats name, in the formats' order."""
    names = set(table.column_names)
    if absent := [quoted(column.name) for column in formats if column.name not in names]:
        raise TableError(f"The table has no column {', '.join(absent)}.")
    columns = {column.name: _typed(table, column) for column in formats}
    frame = pd.DataFrame(columns, index=pd.RangeIndex(table.num_rows), copy=False)
    frame.attrs[KINDS_ATTRIBUTE] = {
        column.name: str(column.kind)
        for column in formats
        if column.kind in (Kind.TEXT, Kind.ID) or (column.kind == Kind.NUMBER and may_name_an_id(column.name))
    }
    return frame


def _typed(table: pa.Table, column: ColumnFormat) -> np.ndarray | pd.api.extensions.ExtensionArray:
    if column.readings:
        raise _ambiguous(column.name, column.readings)
    if column.kind in (Kind.TEXT, Kind.ID):
        texts = pc.utf8_trim_whitespace(table[column.name])
        return pd.array(pc.if_else(among(texts, ["", *column.missing_codes]), None, texts), dtype="str")
    values = Values.of(table, column.name).without(column.missing_codes)
    return _quantities(values, column) if column.kind in NOTATIONS else _categories(values, column)


def _quantities(values: Values, column: ColumnFormat) -> np.ndarray:
    values = values.without(NO_QUANTITY)
    parsed = values.parse(column.kind, column.convention)
    for read in parsed.values():
        values.require_fit(column.kind, read)
    if len(parsed) > 1:
        raise _ambiguous(column.name, values.readings(column.kind, parsed))
    [(convention, read)] = parsed.items()
    # A declared 0 also covers 0.0.
    notation = NOTATIONS[column.kind]
    codes = pa.array(column.missing_codes, pa.string())
    declared = np.isin(read, notation.parse(codes, column.convention or convention or notation.CONVENTIONS[0]))
    values, read = values.only(~declared), read[~declared]
    if column.kind == Kind.DATE:
        return values.spread(read, np.datetime64("NaT", "us"))
    complete = values.counts.sum() == len(values.positions)
    if complete and (read == np.floor(read)).all() and (np.abs(read) <= 2**53).all():
        return values.spread(read.astype(np.int64), 0)
    return values.spread(read, np.nan)


def _categories(values: Values, column: ColumnFormat) -> pd.Categorical:
    missing = {level_key(code) for code in column.missing_codes}
    known = [level for level in column.levels if level_key(level) not in missing]
    values = values.without(ALWAYS_MISSING - {level_key(level) for level in known})
    levels = values.levels(known)
    code_of = {level_key(level): code for code, level in enumerate(levels)}
    codes = np.array([code_of[level_key(text)] for text in values.texts.to_pylist()], np.int32)
    dtype = pd.CategoricalDtype(pd.Index(levels, dtype="str"), ordered=column.kind == Kind.ORDERED)
    return pd.Categorical.from_codes(values.spread(codes, -1), dtype=dtype)


def _ambiguous(name: str, readings: Sequence[Reading]) -> TableError:
    choices = "; or ".join(f"{reading.description} ({reading.key})" for reading in readings)
    return TableError(f"Column {quoted(name)} can be read in more than one way: {choices}. Choose one.")
