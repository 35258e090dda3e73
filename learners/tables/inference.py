"""Proposing a format for each column from its cells."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from learners.tables import numbers, scales
from learners.tables.errors import quoted
from learners.tables.formats import AS_TEXT, ColumnFormat, Reading
from learners.tables.kinds import Kind, kind_of_words, names_a_date, numbers_are_ids
from learners.tables.limits import MAX_NUMBER, check_levels
from learners.tables.values import ALWAYS_MISSING, NO_QUANTITY, NOTATIONS, PROBABLY_MISSING, Values, missing_words

_SAMPLE = 200
_MOST_STRAYS = 10


def infer_columns(table: pa.Table) -> list[ColumnFormat]:
    """Return the likeliest format of each column of a table of typed text."""
    formats = [_infer(Values.of(table, name)) for name in table.column_names]
    shown = {column.convention for column in formats}
    return [_settled_by(shown, column) for column in formats]


def as_kind(cells: pa.Table | pa.ChunkedArray, name: str, kind: Kind) -> ColumnFormat:
    """Return the format of a column, given alone or in its table, as a kind that all its cells must fit."""
    values, kind = Values.of(cells if isinstance(cells, pa.Table) else pa.table({name: cells}), name), Kind(kind)
    if kind not in NOTATIONS:
        return _worded(values, kind)
    present = values.without(NO_QUANTITY)
    parsed = present.parse(kind)
    for reading in parsed.values():
        present.require_fit(kind, reading)
    return _quantity(values, present, kind, parsed)


def _infer(values: Values) -> ColumnFormat:
    sample = values.only(np.arange(len(values)) < _SAMPLE).without(NO_QUANTITY)
    for kind in _candidates(sample):
        # The sample spares a column of words the cost of parsing every value.
        if _mostly_fits(sample, sample.parse(kind)) and (column := _infer_quantity(values, kind)):
            return column
    present = values.without(ALWAYS_MISSING)
    kind = kind_of_words(values.name, present.texts[:_SAMPLE].to_pylist(), len(present), present.counts.sum())
    if len(values) <= _SAMPLE and scales.in_order(present.without(PROBABLY_MISSING).levels()) and kind != Kind.ID:
        kind = Kind.ORDERED
    return _worded(values, kind)


def _candidates(sample: Values) -> list[Kind]:
    # 20240113 and the spreadsheet's 45304 are dates only under a name that says so.
    if names_a_date(sample.name):
        return [Kind.DATE, Kind.NUMBER]
    has_numbers = not np.isnan(numbers.parse(sample.texts, "point")).all()
    return [Kind.NUMBER] if has_numbers else [Kind.NUMBER, Kind.DATE]


def _mostly_fits(values: Values, parsed: dict[str, np.ndarray]) -> bool:
    misfits = np.isnan(next(iter(parsed.values())))
    if not misfits.any():
        return len(values) > 0
    rare = values.counts[misfits].sum() <= values.counts.sum() / 10
    return bool(rare and misfits.sum() <= _MOST_STRAYS <= (~misfits).sum())


def _infer_quantity(values: Values, kind: Kind) -> ColumnFormat | None:
    present = values.without(NO_QUANTITY)
    if kind == Kind.NUMBER and numbers.look_like_codes(present.texts):
        return None
    parsed = present.parse(kind)
    if kind == Kind.NUMBER:  # some programs write the largest float for a missing value
        parsed = {key: np.where(np.abs(read) > MAX_NUMBER, np.nan, read) for key, read in parsed.items()}
    if not _mostly_fits(present, parsed):
        return None
    first = next(iter(parsed.values()))
    if kind == Kind.NUMBER and numbers_are_ids(values.name, first[~np.isnan(first)], present.counts.sum()):
        return _worded(values, Kind.ID)
    column = _quantity(values, present, kind, parsed)
    strays = present.texts.filter(np.isnan(list(parsed.values())).any(axis=0)).to_pylist()
    return _with_strays(column, strays) if strays else column


def _quantity(values: Values, present: Values, kind: Kind, parsed: dict[str, np.ndarray]) -> ColumnFormat:
    column = ColumnFormat(values.name, kind, missing_codes=values.spellings_of(NO_QUANTITY))
    if len(parsed) > 1:
        return replace(column, readings=present.readings(kind, parsed))
    [(convention, read)] = parsed.items()
    fits = ~np.isnan(read)
    if kind == Kind.NUMBER:
        suspects = numbers.suspects(read[fits], present.counts[fits])
    else:
        suspects = list(np.array(["0001-01-01", "1899-12-30", "1900-01-01", "9999-12-31"], read.dtype))
    codes = tuple(present.texts[np.argmax(read == code)].as_py() for code in suspects if code in read)
    return replace(column, convention=convention, suspect_codes=codes)


def _with_strays(column: ColumnFormat, strays: list[str]) -> ColumnFormat:
    """Ask about the few cells, such as "<0.5" or a slip of the finger, that keep a column from being a quantity."""
    dropping = f"{', '.join(map(quoted, strays))} counted as missing"
    convention = column.convention or NOTATIONS[column.kind].CONVENTIONS[0]
    readings = column.readings or (Reading(convention, f"{column.kind}s"),)
    return replace(
        column,
        missing_codes=(*column.missing_codes, *strays),
        readings=(
            *(Reading(reading.key, f"{reading.description}, with {dropping}") for reading in readings),
            Reading(AS_TEXT, "text, with every cell as typed"),
        ),
    )


def _worded(values: Values, kind: Kind) -> ColumnFormat:
    codes = missing_words(kind)
    column = ColumnFormat(values.name, kind, missing_codes=values.spellings_of(codes))
    if kind in (Kind.TEXT, Kind.ID):
        return column
    present = values.without(codes)
    check_levels(values.name, len(present), ordered=kind == Kind.ORDERED)
    levels = present.levels()
    country_codes = all(len(level) == 2 and level.isupper() for level in levels)  # NA is Namibia
    suspects = () if country_codes or "+" in levels else present.spellings_of(PROBABLY_MISSING)
    return replace(column, levels=tuple(scales.in_order(levels) or _by_value(levels)), suspect_codes=suspects)


def _by_value(levels: list[str]) -> list[str]:
    """Put the levels that are numbers first, from low to high."""
    texts = pa.array(levels, pa.string())
    read = np.fmin(*(numbers.parse(texts, convention) for convention in numbers.CONVENTIONS))
    return [levels[at] for at in np.argsort(read, kind="stable")]


def _settled_by(shown: set[str], column: ColumnFormat) -> ColumnFormat:
    """Settle an ambiguous column if the file's other columns show just one of its conventions."""
    keys = {reading.key for reading in column.readings}
    clues = keys & shown
    return column.choose(clues.pop()) if len(clues) == 1 and AS_TEXT not in keys else column
