"""What only erased records held, and taking that out of what a column knows of its values."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from learners.rules.conditions import Value
from learners.tables import ColumnFormat, Kind, typed_frame
from learners.tables.limits import MAX_LEVELS
from learners.tables.values import NO_QUANTITY, NOTATIONS, among, level_key
from oracle_ui.datasets.declarations import Declared, store_format
from oracle_ui.datasets.models import Column, Use
from oracle_ui.datasets.profiles import extended, profile_of, reaches_an_end
from oracle_ui.datasets.store import Pool

DAY = re.compile(r"\d{4}-\d\d-\d\d")
# Codes such as 0, -1, 98 or 999 say nothing of anybody, and later files will need them.
USUAL_CODE = re.compile(r"-?(\d|[6-9]{2}|9+[6-9]|8+|7+)([.,]0+)?")


class ErasedCells:
    """The cells of erased records as they were typed, beside those of the records that remain."""

    def __init__(self, text: pa.Table, columns: Iterable[Column], remaining: Pool) -> None:
        self.text = text
        self.columns = {column.name: column for column in columns}  # as they were before
        self.remaining = remaining
        self.typed = cache(self._typed)
        self.is_only_theirs = cache(self._is_only_theirs)
        self._distinct_remaining = cache(lambda name: _distinct(remaining.text(self.columns[name])[0]))

    def remaining_typed(self, name: str) -> pd.Series:
        return self.remaining.frame([self.columns[name]])[name]

    def have_word_alone(self, word: str) -> bool:
        """Say whether a word or a phrase is in their cells of some column, and in no other record's there."""
        if word.lower() not in self._all_text:
            return False
        theirs = [name for name in self.columns if _contain(self.text[name], word)]
        return any(not _contain(self._distinct_remaining(name), word) for name in theirs)

    def _typed(self, name: str) -> pd.Series:
        return typed_frame(self.text.select([name]), [self.columns[name].format])[name]

    def _is_only_theirs(self, name: str, value: Value) -> bool:
        format = self.columns[name].format
        is_theirs = _hold(_distinct(self.text[name]), value, format)
        return is_theirs and not _hold(self._distinct_remaining(name), value, format)

    @cached_property
    def _all_text(self) -> str:
        return "\n".join(cell for cells in self.text.columns for cell in pc.unique(cells).to_pylist()).lower()


def count_out(column: Column, erased: ErasedCells) -> None:
    """Take the erased cells out of a column's profile, and forget the values that only they had. Nothing is saved."""
    cells = erased.typed(column.name)
    if reaches_an_end(column.profile, cells, column.kind):
        column.profile = profile_of(erased.remaining_typed(column.name), column.kind)
    else:
        column.profile = extended(column.profile, cells, column.kind, sign=-1)
    if column.use == Use.LABELS:  # its values are the labels' names
        return

    format = column.format
    declared = Declared.of(column)
    codes = [code for code in (*format.missing_codes, *declared.missing_codes) if not _is_usual(code)]
    known = {*format.levels, *format.suspect_codes, *codes, *declared.order, *declared.value_names}
    theirs = {level_key(cell) for cell in erased.text[column.name].to_pylist()} if known else set()
    quoted = {value for value in known if level_key(value) in theirs}
    if not (gone := {value for value in quoted if erased.is_only_theirs(column.name, value)}):
        return

    def without_gone(values: Iterable[str]) -> tuple[str, ...]:
        return tuple(value for value in values if value not in gone)

    declared.forget(gone)
    format = replace(format, levels=without_gone(format.levels), suspect_codes=without_gone(format.suspect_codes))
    gone_codes = gone.intersection(codes)
    declared.missing_codes = [code for code in declared.missing_codes if code not in gone_codes]
    kept_codes = tuple(code for code in format.missing_codes if code not in gone_codes)
    store_format(column, replace(format, missing_codes=kept_codes), declared)
    if "values" in column.profile:
        counts = column.profile["values"]
        column.profile["values"] = {value: counts[value] for value in without_gone(counts)}


def _is_usual(code: str) -> bool:
    return code.lower() in NO_QUANTITY or bool(USUAL_CODE.fullmatch(code))


def _distinct(cells: pa.ChunkedArray) -> pa.Array:
    return pc.unique(pc.utf8_trim_whitespace(cells))


def _contain(cells: pa.Array | pa.ChunkedArray, word: str) -> bool:
    return bool(pc.any(pc.match_substring(cells, word, ignore_case=True)).as_py())


def _hold(texts: pa.Array, value: Value, format: ColumnFormat) -> bool:
    """Say whether any text spells the value. It may have been quoted while the column was of another kind."""
    if not isinstance(value, str):
        return any(value in numbers for numbers in _readings(texts, Kind.NUMBER, format))
    if pc.any(among(texts, [value])).as_py():
        return True
    if DAY.fullmatch(value):
        return any(value in np.datetime_as_string(dates, "D") for dates in _readings(texts, Kind.DATE, format))
    return len(texts) <= MAX_LEVELS and level_key(value) in map(level_key, texts.to_pylist())


def _readings(texts: pa.Array, kind: Kind, format: ColumnFormat) -> list[np.ndarray]:
    notation = NOTATIONS[kind]
    conventions = [format.convention] if format.kind == kind and format.convention else notation.CONVENTIONS
    return [notation.parse(texts, convention) for convention in conventions]
