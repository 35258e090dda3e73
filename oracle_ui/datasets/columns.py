"""Correcting and describing columns, in the preview and at any time after."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from learners.tables import ColumnFormat, Kind, as_kind, typed_frame
from learners.tables.values import among, level_key
from oracle_ui.datasets.changes import locked, log, setup_changed
from oracle_ui.datasets.labels import match_known_labels
from oracle_ui.datasets.models import Column, Dataset, Membership, Use
from oracle_ui.datasets.profiles import extended, profile_of, reaches_an_end
from oracle_ui.datasets.store import Pool
from oracle_ui.errors import Conflict, InvalidInput

Change = Mapping[str, Any]  # as serializers.ColumnChange validates it

DEFAULT_USE = {Kind.TEXT: Use.IGNORED, Kind.ID: Use.PRIVATE}
LISTED_KINDS = (Kind.CATEGORY, Kind.ORDERED)
EDITABLE = ["use", "stored_format", "profile", "title", "unit", "value_names"]
CHANGED_MEANWHILE = "The columns were changed meanwhile, so nothing was saved. Make your change again."


def new_column(dataset: Dataset, position: int, text: pa.Table, format: ColumnFormat) -> Column:
    column = Column(dataset=dataset, position=position, name=format.name, use=DEFAULT_USE.get(format.kind, Use.USED))
    set_format(column, format, text)
    return column


def set_format(column: Column, format: ColumnFormat, text: pa.Table) -> None:
    """Take a format if every cell fits it. An ambiguous column has no profile until its reading is chosen."""
    column.profile = {} if format.readings else profile_of(typed_frame(text, [format])[column.name], format.kind)
    column.stored_format = format.to_dict()


def update_columns(member: Membership, changes: Sequence[Change]) -> None:
    changed = changed_columns(member.dataset, changes)  # reads whole columns, so not under the lock
    if not changed:
        return
    read_at = member.dataset.setup, member.dataset.next_row
    with locked(member.dataset) as dataset:
        if read_at != (dataset.setup, dataset.next_row):
            raise Conflict(CHANGED_MEANWHILE)
        Column.objects.bulk_update(changed, EDITABLE, batch_size=50)
        if dataset.is_ready:
            check_columns(dataset)
            log(member, "changed", f"the columns {', '.join(column.name for column in changed)}")
        setup_changed(dataset)


def changed_columns(dataset: Dataset, changes: Sequence[Change]) -> list[Column]:
    """Return the columns that the changes make different, unsaved."""
    columns, pool, changed = {column.name: column for column in dataset.columns.all()}, Pool.of(dataset), {}
    for change in changes:
        if (column := columns.get(change["name"])) is None:
            raise InvalidInput(f"There is no column “{change['name']}”.")
        before = [getattr(column, field) for field in EDITABLE]
        _apply(change, column, pool)
        if before != [getattr(column, field) for field in EDITABLE]:
            changed[column.name] = column
    return list(changed.values())


def check_columns(dataset: Dataset) -> None:
    """Refuse settings that questions can't be asked with."""
    columns = list(dataset.columns.all())
    for column in columns:
        if readings := column.format.readings:
            options = " or ".join(f"{reading.description} (“{reading.key}”)" for reading in readings)
            raise InvalidInput(f"Column “{column.name}” can be read in more than one way. Choose {options}.")
        if column.use == Use.USED and column.kind == Kind.ID:
            raise InvalidInput(f"“{column}” is an id, which no question can use. Change its kind or its use.")
    # A table of sequences gets its used columns later, from pattern counts.
    if not any(column.use == Use.USED or (column.use, column.kind) == (Use.IGNORED, Kind.TEXT) for column in columns):
        raise InvalidInput("Questions need at least one used column.")
    for column in columns:
        _refuse_repeats([column.term.name_of(value) for value in column.value_names], f"values of “{column}”")
    _refuse_repeats([str(column) for column in columns], "columns")
    match_known_labels(dataset)


def count_out(column: Column, erased: pa.Table, pool: Pool) -> set[str]:
    """Take erased cells out of a column, unsaved. Return the values that only they had, which it forgets."""
    before, cells = column.profile, typed_frame(erased, [column.format])[column.name]
    column.profile = extended(before, cells, column.kind, sign=-1)
    if reaches_an_end(before, cells, column.kind):
        set_format(column, column.format, pool.text(column))
    counts = column.profile.get("values", {})
    gone = {value for value, count in counts.items() if before["values"].get(value) and not count}
    if not gone or column.use == Use.LABELS:
        return set()
    levels = tuple(level for level in column.format.levels if level not in gone)
    column.stored_format = replace(column.format, levels=levels).to_dict()
    column.profile["values"] = {value: count for value, count in counts.items() if value not in gone}
    column.value_names = {value: name for value, name in column.value_names.items() if value not in gone}
    return gone


def _apply(change: Change, column: Column, pool: Pool) -> None:
    format, use = column.format, change.get("use", column.use)
    if reading := change.get("reading"):
        format = format.choose(reading)
    kind = format.kind if change.get("kind") in (None, column.kind) else Kind(change["kind"])
    if use == Use.LABELS and kind not in LISTED_KINDS:
        kind = Kind.CATEGORY
    codes = tuple(change.get("missing_codes", format.missing_codes))
    if kind != format.kind or set(codes) != set(format.missing_codes):
        format = _reformat(format, kind, codes, pool.text(column)[0])
    if kind not in LISTED_KINDS:
        column.value_names = {}
    elif "values" in change:
        format, column.value_names = _with_values(format, change["values"])
    if format != column.format:
        set_format(column, format, pool.text(column))
    column.use = use
    column.title = change.get("title", column.title)
    column.unit = change.get("unit", column.unit)


def _reformat(format: ColumnFormat, kind: Kind, codes: tuple[str, ...], cells: pa.ChunkedArray) -> ColumnFormat:
    if kind == format.kind and kind not in LISTED_KINDS:
        return replace(format, missing_codes=codes)
    # Codes that the reader took for missing in a number, such as NA, may be values of a category.
    declared = () if set(codes) == set(format.missing_codes) else codes
    fresh = as_kind(pc.if_else(among(pc.utf8_trim_whitespace(cells), declared), "", cells), format.name, kind)
    fresh = replace(fresh, missing_codes=tuple(dict.fromkeys([*fresh.missing_codes, *declared])))
    if kind != format.kind:
        return fresh
    kept = [level for level in format.levels if level in set(fresh.levels)]
    return replace(fresh, levels=tuple(dict.fromkeys([*kept, *fresh.levels])))


def _with_values(format: ColumnFormat, lines: Sequence[str]) -> tuple[ColumnFormat, dict[str, str]]:
    """Order and name values from lines such as "2 = moderate". A value that no record has yet may be listed."""
    levels = {level_key(level): level for level in format.levels}
    names = dict(_value_and_name(line, levels) for line in lines)
    unlisted = [level for level in format.levels if level not in names]
    if names and unlisted and (format.kind == Kind.ORDERED or len(unlisted) == len(levels)):
        raise InvalidInput(f"The values of “{format.name}” leave out “{unlisted[0]}”. List each value on a line.")
    return replace(format, levels=(*names, *unlisted)), {value: name for value, name in names.items() if name}


def _value_and_name(line: str, levels: Mapping[str, str]) -> tuple[str, str]:
    # A value may itself hold an equals sign, as ">=7" does.
    cuts = [len(line), *(at for at, character in enumerate(line) if character == "=")]
    cut = next((at for at in cuts if level_key(line[:at]) in levels), cuts[-1])
    value = line[:cut].strip()
    return levels.get(level_key(value), value), line[cut + 1 :].strip()


def _refuse_repeats(names: list[str], what: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InvalidInput(f"Two {what} are called “{name}”.")
