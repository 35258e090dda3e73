"""What people have said about a column's cells, and the format that follows from it.

A format mixes what the reader found with what people declared. A change of kind has the cells read anew, so the
declarations are stored beside the format, and hold again whenever the column has a kind that they apply to.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from learners.tables import ColumnFormat, Kind, as_kind
from learners.tables.formats import AS_TEXT
from learners.tables.values import NOTATIONS, among, level_key, missing_words
from oracle_ui.datasets.models import Column
from oracle_ui.errors import InvalidInput

LISTED_KINDS = (Kind.CATEGORY, Kind.ORDERED)
STORED_AS = "declared"  # an entry of Column.stored_format


@dataclass
class Declared:
    missing_codes: list[str] = field(default_factory=list)
    order: list[str] = field(default_factory=list)
    value_names: dict[str, str] = field(default_factory=dict)
    conventions: dict[str, str] = field(default_factory=dict)  # by kind

    @classmethod
    def of(cls, column: Column) -> Self:
        """Return what is stored, and what the format itself shows to be more than the reader's default."""
        format = column.format
        stored = cls(**column.stored_format.get(STORED_AS, {}))
        codes = list(stored.missing_codes)
        if not _waits_on_strays(format):
            codes += unusual_codes(format, stored)
        is_arranged = format.kind == Kind.ORDERED or column.value_names
        arranged = format.levels if is_arranged else ()
        order = list(dict.fromkeys([*stored.order, *arranged]))
        names = column.value_names if format.kind in LISTED_KINDS else stored.value_names
        conventions = {str(format.kind): format.convention} if format.convention else {}
        return cls(codes, order, dict(names), stored.conventions | conventions)

    def to_dict(self, kind: Kind) -> dict[str, Any]:
        stored = replace(self, value_names={}) if kind in LISTED_KINDS else self  # there, the column has the names
        return {name: value for name, value in asdict(stored).items() if value}

    def forget(self, values: Collection[str]) -> None:
        self.order = [value for value in self.order if value not in values]
        self.value_names = {value: name for value, name in self.value_names.items() if value not in values}


def store_format(column: Column, format: ColumnFormat, declared: Declared | None = None) -> None:
    """Set a column's format, unsaved. Its declarations stay unless others are given."""
    if declared is None:
        stored = column.stored_format.get(STORED_AS) if column.stored_format else None
    else:
        stored = declared.to_dict(format.kind)
        column.value_names = declared.value_names if format.kind in LISTED_KINDS else {}
    column.stored_format = format.to_dict() | ({STORED_AS: stored} if stored else {})


def unusual_codes(format: ColumnFormat, declared: Declared) -> list[str]:
    """Return the missing codes that are neither on record as declared nor missing by default."""
    by_default = missing_words(format.kind)
    codes = [code for code in format.missing_codes if code.lower() not in by_default]
    return [code for code in codes if code not in declared.missing_codes]


def with_missing_codes(
    format: ColumnFormat, codes: Sequence[str], declared: Declared, cells: pa.ChunkedArray
) -> ColumnFormat:
    if format.kind not in LISTED_KINDS:
        return replace(format, missing_codes=tuple(codes))
    fresh = _read(format.name, format.kind, codes, cells)
    return _in_order(fresh, [*declared.order, *format.levels])  # a value that is no longer missing regains its place


def with_kind(format: ColumnFormat, kind: Kind, declared: Declared, text: pa.Table) -> ColumnFormat:
    """Read the cells as another kind. What only the reader took for missing, such as NA, may be a value of it."""
    codes = [*declared.missing_codes, *_other_spellings(format, declared, text)]
    fresh = _read(format.name, kind, codes, text[0])
    convention = declared.conventions.get(kind)
    if convention in [reading.key for reading in fresh.readings]:
        return fresh.choose(convention)
    return _in_order(fresh, declared.order) if kind in LISTED_KINDS else fresh


def with_reading(format: ColumnFormat, key: str, declared: Declared) -> ColumnFormat:
    """Settle an ambiguous column, or correct the convention of a settled one."""
    if not format.readings and format.kind in NOTATIONS and key in NOTATIONS[format.kind].CONVENTIONS:
        return replace(format, convention=key)
    chosen = format.choose(key)
    return replace(chosen, missing_codes=tuple(declared.missing_codes)) if key == AS_TEXT else chosen


def with_values(format: ColumnFormat, lines: Sequence[str], declared: Declared) -> ColumnFormat:
    """Order and name values from lines such as "2 = moderate". A value that no record has yet may be listed.

    A value keeps its name unless its line has an equals sign.
    """
    levels = {level_key(level): level for level in format.levels}
    names = dict(_value_and_name(line, levels) for line in lines)
    unlisted = [level for level in format.levels if level not in names]
    if unlisted and (format.kind == Kind.ORDERED or len(unlisted) == len(levels)):
        raise InvalidInput(f"The values of “{format.name}” leave out “{unlisted[0]}”. List each value on a line.")
    for value, name in names.items():
        if name:
            declared.value_names[value] = name
        elif name is not None:
            declared.value_names.pop(value, None)
    declared.order = [*names, *unlisted]
    return replace(format, levels=tuple(declared.order))


def _read(name: str, kind: Kind, codes: Sequence[str], cells: pa.ChunkedArray) -> ColumnFormat:
    present = pc.if_else(among(pc.utf8_trim_whitespace(cells), codes), "", cells)
    fresh = as_kind(present, name, kind)
    return replace(fresh, missing_codes=tuple(dict.fromkeys([*fresh.missing_codes, *codes])))


def _in_order(format: ColumnFormat, order: Sequence[str]) -> ColumnFormat:
    missing = {level_key(code) for code in format.missing_codes}
    levels: dict[str, str] = {}
    for level in (*order, *format.levels):
        levels.setdefault(level_key(level), level)
    return replace(format, levels=tuple(level for key, level in levels.items() if key not in missing))


def _other_spellings(format: ColumnFormat, declared: Declared, text: pa.Table) -> list[str]:
    """Return the cells that a code covers only under the present kind, as 999 covers 999.0 among numbers."""
    if format.readings or not declared.missing_codes:
        return []
    texts = pc.unique(pc.utf8_trim_whitespace(text[0]))
    texts = texts.filter(pc.invert(among(texts, ["", *declared.missing_codes])))
    if format.kind in NOTATIONS:
        notation = NOTATIONS[format.kind]
        convention = format.convention or notation.CONVENTIONS[0]
        codes = notation.parse(pa.array(declared.missing_codes, pa.string()), convention)
        return texts.filter(np.isin(notation.parse(texts, convention), codes)).to_pylist()
    if format.kind in LISTED_KINDS:
        keys = {level_key(code) for code in declared.missing_codes}
        return [spelling for spelling in texts.to_pylist() if level_key(spelling) in keys]
    return []


def _waits_on_strays(format: ColumnFormat) -> bool:
    """Whether some of the missing codes are the reader's proposal, which nobody has accepted yet."""
    return any(reading.key == AS_TEXT for reading in format.readings)


def _value_and_name(line: str, levels: Mapping[str, str]) -> tuple[str, str | None]:
    # A value may itself hold an equals sign, as ">=7" does.
    cuts = [len(line), *(at for at, character in enumerate(line) if character == "=")]
    cut = next((at for at in cuts if level_key(line[:at]) in levels), cuts[-1])
    value = line[:cut].strip()
    name = line[cut + 1 :].strip() if cut < len(line) else None
    return levels.get(level_key(value), value), name
