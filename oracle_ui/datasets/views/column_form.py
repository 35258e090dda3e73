"""The table of columns that the preview and the settings both edit.

It can have 2,000 rows, so it is plain inputs named "field-position", not a Django formset.
"""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from django.http import QueryDict

from learners.tables import Kind, Reading
from learners.tables.personal import personal_details
from learners.tables.values import NOTATIONS
from oracle_ui.api import validated
from oracle_ui.datasets.charts import Chart, chart_of
from oracle_ui.datasets.columns import CHANGED_MEANWHILE, Change, readings_after
from oracle_ui.datasets.declarations import LISTED_KINDS
from oracle_ui.datasets.models import Column, Dataset, Use
from oracle_ui.datasets.serializers import ColumnChange
from oracle_ui.datasets.store import Pool, text_of
from oracle_ui.digests import digest
from oracle_ui.errors import Conflict

EXAMPLES = 4
MOST_EDITABLE_VALUES = 100
LIST_FIELDS = ("values", "missing_codes")
FOLDED_FIELDS = ("title", "unit", *LIST_FIELDS)
CONVENTIONS = {
    Kind.DATE: {"day_first": "day before month", "month_first": "month before day"},
    Kind.NUMBER: {"point": "with a decimal point", "comma": "with a decimal comma"},
}


@dataclass(frozen=True)
class Row:
    column: Column
    fields: dict[str, str]
    examples: list[str]
    suspects: list[str]
    ticked: list[str]
    readings: tuple[Reading, ...]
    is_unfolded: bool
    chart: Chart
    personal: str  # what it seems to hold, such as "phone numbers"

    @property
    def conventions(self) -> dict[str, str]:
        """A reading that is settled can be corrected."""
        return CONVENTIONS[self.column.kind] if self.column.format.convention and not self.readings else {}


def context(dataset: Dataset, typed: QueryDict) -> dict[str, Any]:
    """Show the columns, with whatever was typed into a form that was refused."""
    columns = list(dataset.columns.all())
    if typed.get("shown") != (shown := _fingerprint(columns)):
        typed = QueryDict()
    pool = Pool.of(dataset)
    head = text_of(pool.segments[0], columns)
    rows = [_row(column, typed, head[column.name], pool) for column in columns]
    return {"rows": rows, "kinds": list(Kind), "uses": Use.choices, "shown": shown}


def changes(dataset: Dataset, typed: QueryDict) -> list[Change]:
    """Return only what differs from what was shown."""
    columns = list(dataset.columns.all())
    if typed.get("shown") != _fingerprint(columns):  # or an old tab could make a private column public again
        raise Conflict(CHANGED_MEANWHILE)
    edits = [{"name": column.name, **edit} for column in columns if (edit := _edit(column, typed))]
    return validated(ColumnChange, edits, many=True)


def _row(column: Column, typed: QueryDict, first_cells: pa.ChunkedArray, pool: Pool) -> Row:
    format = column.format
    edit = _edit(column, typed)
    return Row(
        column,
        fields=_fields(column) | _typed(column, typed),
        examples=list(dict.fromkeys(filter(str.strip, first_cells[:50].to_pylist())))[:EXAMPLES],
        suspects=[code for code in format.suspect_codes if code not in format.missing_codes],
        ticked=edit.get("add_missing_codes", []),
        readings=readings_after(edit, column, pool) if edit.get("kind") in NOTATIONS else format.readings,
        is_unfolded=any(field in edit for field in FOLDED_FIELDS),
        chart=chart_of(column),
        personal=personal_details(column.name, first_cells),
    )


def _edit(column: Column, typed: QueryDict) -> dict[str, Any]:
    shown = _fields(column)
    edit: dict[str, Any] = {key: text for key, text in _typed(column, typed).items() if text != shown[key]}
    if ticked := typed.getlist(f"declare-{column.position}"):
        edit["add_missing_codes"] = ticked
    for listed in edit.keys() & LIST_FIELDS:
        edit[listed] = [line for line in edit[listed].splitlines() if line.strip()]
    if "values" in edit:  # the lines showed the names of these values, so a name that was left out is deleted
        levels = column.format.levels
        edit["value_names"] = {value: name for value, name in column.value_names.items() if value not in levels}
    if not column.format.readings and edit.get("reading") not in CONVENTIONS.get(edit.get("kind", column.kind), ()):
        edit.pop("reading", None)  # it was chosen for a kind that is no longer the one selected
    return edit


def _fingerprint(columns: list[Column]) -> str:
    return digest(*map(_fields, columns))


def _fields(column: Column) -> dict[str, str]:
    format, names = column.format, column.value_names
    fields = {"kind": column.kind, "use": column.use, "title": column.title, "unit": column.unit}
    fields["reading"] = "" if format.readings else format.convention
    fields["missing_codes"] = "\n".join(format.missing_codes)
    if column.kind in LISTED_KINDS and len(format.levels) <= MOST_EDITABLE_VALUES:
        fields["values"] = "\n".join(
            f"{level} = {names[level]}" if level in names else level for level in format.levels
        )
    return fields


def _typed(column: Column, typed: QueryDict) -> dict[str, str]:
    names = {field: f"{field}-{column.position}" for field in _fields(column)}
    return {field: str(typed[name]).replace("\r\n", "\n") for field, name in names.items() if name in typed}
