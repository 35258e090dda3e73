"""Taking erased cells out of what a column knows of its values."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from learners.tables import typed_frame
from learners.tables.values import level_key
from oracle_ui.datasets.columns import set_format
from oracle_ui.datasets.declarations import LISTED_KINDS, Declared, store_format
from oracle_ui.datasets.models import Column, Use
from oracle_ui.datasets.profiles import extended, reaches_an_end
from oracle_ui.datasets.store import Pool


def count_out(column: Column, erased: pa.Table, pool: Pool) -> set[str]:
    """Take erased cells out of a column, unsaved. Return the values that only they had, which it forgets."""
    before, cells = column.profile, typed_frame(erased, [column.format])[column.name]
    column.profile = extended(before, cells, column.kind, sign=-1)
    if reaches_an_end(before, cells, column.kind):
        set_format(column, column.format, pool.text(column))
    declared = Declared.of(column)
    if column.kind not in LISTED_KINDS:
        if gone := _lost_values([*declared.order, *declared.value_names], column, erased, pool):
            declared.forget(gone)
            store_format(column, column.format, declared)
        return set()
    counts = column.profile["values"]
    gone = {value for value, count in counts.items() if before["values"].get(value) and not count}
    hidden = [value for value in (*declared.order, *declared.value_names) if value not in counts]
    if column.use == Use.LABELS or not (forgotten := gone | _lost_values(hidden, column, erased, pool)):
        return set()
    declared.forget(forgotten)
    levels = tuple(level for level in column.format.levels if level not in gone)
    store_format(column, replace(column.format, levels=levels), declared)
    column.profile["values"] = {value: count for value, count in counts.items() if value not in gone}
    return gone


def _lost_values(values: Sequence[str], column: Column, erased: pa.Table, pool: Pool) -> set[str]:
    """Return those of some values that only erased records had."""

    def keys_in(text: pa.Table) -> set[str]:
        return {level_key(cell) for cell in pc.unique(text[column.name]).to_pylist()}

    touched = {level_key(value) for value in values} & keys_in(erased) if values else set()
    lost = touched - keys_in(pool.text(column)) if touched else set()
    return {value for value in values if level_key(value) in lost}
