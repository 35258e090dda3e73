"""Correcting and describing columns, in the preview and at any time after."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import pandas as pd
import pyarrow as pa
from django.dispatch import Signal

from learners.tables import ColumnFormat, Kind, Reading, typed_frame
from learners.tables.errors import CellError
from learners.tables.formats import AS_TEXT
from learners.tables.limits import check_levels, check_numbers
from learners.tables.personal import personal_details
from oracle_ui import bulk
from oracle_ui.datasets import declarations
from oracle_ui.datasets.changes import locked, log, setup_changed
from oracle_ui.datasets.declarations import LISTED_KINDS, Declared, store_format
from oracle_ui.datasets.differences import column_differences
from oracle_ui.datasets.labels import match_known_labels
from oracle_ui.datasets.models import Column, Dataset, Membership, Upload, Use
from oracle_ui.datasets.profiles import profile_of
from oracle_ui.datasets.store import Pool
from oracle_ui.errors import REFUSALS, Conflict, InvalidInput

Change = Mapping[str, Any]  # as serializers.ColumnChange validates it

DEFAULT_USE = {Kind.TEXT: Use.IGNORED, Kind.ID: Use.PRIVATE}
EDITABLE = ["use", "stored_format", "profile", "title", "unit", "value_names"]
CHANGED_MEANWHILE = "The columns were changed meanwhile, so nothing was saved. Make your change again."

# Sent under the lock with the `dataset`, its `changed` columns, once saved, and the `member` who changed them, if any.
# Derived columns then follow their source.
columns_changed = Signal()


def new_column(dataset: Dataset, position: int, text: pa.Table, format: ColumnFormat) -> Column:
    use = Use.PRIVATE if personal_details(format.name, text[0]) else DEFAULT_USE.get(format.kind, Use.USED)
    column = Column(dataset=dataset, position=position, name=format.name, use=use)
    set_format(column, format, text)
    return column


def set_format(column: Column, format: ColumnFormat, text: pa.Table) -> None:
    """Take a format if every cell fits it. An ambiguous column has no profile until its reading is chosen."""
    column.profile = {} if format.readings else profile_of(checked_cells(text, format), format.kind)
    store_format(column, format)


def checked_cells(text: pa.Table, format: ColumnFormat) -> pd.Series:
    """Return a column's values if every job can work with them. Stored cells are read without these limits."""
    cells = typed_frame(text, [format])[format.name]
    if format.kind == Kind.NUMBER:
        check_numbers(format.name, cells.to_numpy())
    elif format.kind in LISTED_KINDS:
        check_levels(format.name, len(cells.cat.categories), ordered=format.kind == Kind.ORDERED)
    return cells


def update_columns(member: Membership, changes: Sequence[Change]) -> None:
    changed = changed_columns(member.dataset, changes)  # reads whole columns, so not under the lock
    if not changed:
        return
    read_at = member.dataset.setup, member.dataset.next_row, member.dataset.status
    with locked(member.dataset) as dataset:
        if read_at != (dataset.setup, dataset.next_row, dataset.status):
            raise Conflict(CHANGED_MEANWHILE)
        before = dataset.columns.in_bulk()
        bulk.update(Column, changed, EDITABLE)
        if dataset.is_ready:
            columns_changed.send(Column, dataset=dataset, member=member, changed=changed)
            check_columns(dataset)
            for column in changed:
                if differences := column_differences(before[column.id], column):
                    log(member, "changed", f"the column {column.name}: {'; '.join(differences)}")
        else:  # to be made again if another sheet is read
            upload = Upload.objects.get(dataset=dataset)
            upload.column_changes = [*(upload.column_changes or []), *changes]
            upload.save(update_fields=["column_changes"])
        setup_changed(dataset)


def changed_columns(dataset: Dataset, changes: Sequence[Change]) -> list[Column]:
    """Return the columns that the changes make different, unsaved."""
    columns, pool, changed = {column.name: column for column in dataset.columns.all()}, Pool.of(dataset), {}
    for change in changes:
        if (column := columns.get(change["name"])) is None:
            raise InvalidInput(f"There is no column “{change['name']}”.")
        before = [getattr(column, field) for field in EDITABLE]
        with _naming_stored_records(dataset, pool):
            _apply(change, column, pool)
        if before != [getattr(column, field) for field in EDITABLE]:
            changed[column.name] = column
    return list(changed.values())


def carried_over(dataset: Dataset, changes: Sequence[Change]) -> tuple[list[Column], list[str]]:
    """Make changes that were meant for another sheet. Return the columns, unsaved, and a note on each misfit."""
    columns = {column.name: column for column in dataset.columns.all()}
    pool = Pool.of(dataset)
    notes = []
    for change in changes:
        try:
            if change["name"] in columns:
                _apply(change, columns[change["name"]], pool)
        except REFUSALS as refusal:
            notes.append(f"Your change to how “{change['name']}” is read doesn't fit this sheet. {refusal}")
    return list(columns.values()), notes


def readings_after(change: Change, column: Column, pool: Pool) -> tuple[Reading, ...]:
    """Return the readings that a change would leave to choose from."""
    trial = deepcopy(column)
    try:
        _apply({key: value for key, value in change.items() if key != "reading"}, trial, pool)
    except REFUSALS:
        return column.format.readings
    return trial.format.readings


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


@contextmanager
def _naming_stored_records(dataset: Dataset, pool: Pool) -> Iterator[None]:
    """Once records are imported, they go by the numbers that pages and Erase use."""
    try:
        yield
    except CellError as error:
        if not dataset.is_ready:
            raise
        raise InvalidInput(f"Record {pool.rows[error.position]} has {error.fault}") from error


def _apply(change: Change, column: Column, pool: Pool) -> None:
    """Change a column, unsaved. A format that is refused leaves the other changes made."""
    column.use = change.get("use", column.use)
    column.title = change.get("title", column.title)
    column.unit = change.get("unit", column.unit)
    declared = Declared.of(column)
    format = _changed_format(change, column, declared, pool)
    if format == column.format and declared == Declared.of(column):
        return
    if format != column.format:
        set_format(column, format, pool.text(column))
    store_format(column, format, declared)


def _changed_format(change: Change, column: Column, declared: Declared, pool: Pool) -> ColumnFormat:
    """Return the format that a change asks for, and add to `declared` what it declares."""
    format = column.format
    codes = _changed_codes(change, format, declared)
    reading = change.get("reading")
    if reading in [offered.key for offered in format.readings]:
        format = declarations.with_reading(format, reading, declared)
        if reading == AS_TEXT:
            codes = list(format.missing_codes)
        else:  # which accepts any stray cells as missing
            declared.missing_codes += declarations.unusual_codes(format, declared)
        reading = None

    kind = format.kind if change.get("kind") in (None, column.kind) else Kind(change["kind"])
    if column.use == Use.LABELS and kind not in LISTED_KINDS:
        kind = Kind.CATEGORY
    if change.get("value_names", column.value_names) != column.value_names:
        declared.value_names = _checked_names(change["value_names"], column, change.get("values", ()))
    values = change.get("values")
    if values and kind not in LISTED_KINDS:
        if format.kind not in LISTED_KINDS:
            raise InvalidInput(f"“{column}” isn't a category, so it has no values to order or name. Change its kind.")
        declarations.with_values(format, values, declared)  # for when it is a category again

    if kind != format.kind:
        format = declarations.with_kind(format, kind, declared, pool.text(column))
    elif set(codes) != set(format.missing_codes):
        format = declarations.with_missing_codes(format, codes, declared, pool.text(column)[0])
    if reading:
        format = declarations.with_reading(format, reading, declared)
    if values and kind in LISTED_KINDS and (kind != column.kind or tuple(values) != format.levels):
        format = declarations.with_values(format, values, declared)
    return format


def _changed_codes(change: Change, format: ColumnFormat, declared: Declared) -> list[str]:
    codes = list(change.get("missing_codes", format.missing_codes))
    if set(codes) != set(format.missing_codes):
        # A list that was edited holds as it stands, but stray cells are in it only until the reading is chosen.
        strays = declarations.unusual_codes(format, declared) if format.readings else []
        declared.missing_codes = [code for code in codes if code not in strays]
    added = change.get("add_missing_codes", ())
    declared.missing_codes = list(dict.fromkeys([*declared.missing_codes, *added]))
    return list(dict.fromkeys([*codes, *added]))


def _checked_names(names: Mapping[str, str], column: Column, listed: Sequence[str]) -> dict[str, str]:
    known = {*column.format.levels, *column.value_names, *listed}
    if unknown := [value for value in names if value not in known]:
        raise InvalidInput(f"“{column}” has no value {unknown[0]!r} to name.")
    return dict(names)


def _refuse_repeats(names: list[str], what: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InvalidInput(f"Two {what} are called “{name}”.")
