"""The table of columns that the preview and the settings both edit.

It can have 2,000 rows, so it is plain inputs named "field-position", not a Django formset.
"""

from dataclasses import dataclass
from typing import Any

from django.http import QueryDict

from learners.tables import Kind
from oracle_ui.api import validated
from oracle_ui.datasets.charts import Chart, chart_of
from oracle_ui.datasets.columns import CHANGED_MEANWHILE, LISTED_KINDS, Change
from oracle_ui.datasets.models import Column, Dataset, Use
from oracle_ui.datasets.serializers import ColumnChange
from oracle_ui.datasets.store import Pool, text_of
from oracle_ui.digests import digest
from oracle_ui.errors import Conflict

EXAMPLES = 4
MOST_EDITABLE_VALUES = 100
LIST_FIELDS = ("values", "missing_codes")


@dataclass(frozen=True)
class Row:
    column: Column
    fields: dict[str, str]
    examples: list[str]
    suspects: list[str]
    chart: Chart


def context(dataset: Dataset, typed: QueryDict) -> dict[str, Any]:
    """Show the columns, with whatever was typed into a form that was refused."""
    columns = list(dataset.columns.all())
    if typed.get("shown") != (shown := _fingerprint(columns)):
        typed = QueryDict()
    head = text_of(Pool.of(dataset).segments[0], columns).slice(0, 50)
    rows = [
        Row(
            column,
            _fields(column) | _typed(column, typed),
            list(dict.fromkeys(filter(str.strip, head[column.name].to_pylist())))[:EXAMPLES],
            [code for code in column.format.suspect_codes if code not in column.format.missing_codes],
            chart_of(column),
        )
        for column in columns
    ]
    return {"rows": rows, "kinds": list(Kind), "uses": Use.choices, "shown": shown}


def changes(dataset: Dataset, typed: QueryDict) -> list[Change]:
    """Return only what differs from what was shown."""
    columns, edits = list(dataset.columns.all()), []
    if typed.get("shown") != _fingerprint(columns):  # or an old tab could make a private column public again
        raise Conflict(CHANGED_MEANWHILE)
    for column in columns:
        shown = _fields(column)
        edit: dict[str, Any] = {key: text for key, text in _typed(column, typed).items() if text != shown[key]}
        if declared := typed.getlist(f"declare-{column.position}"):
            edit["missing_codes"] = "\n".join([edit.get("missing_codes", shown["missing_codes"]), *declared])
        for listed in edit.keys() & LIST_FIELDS:
            edit[listed] = [line for line in edit[listed].splitlines() if line.strip()]
        if edit:
            edits.append({"name": column.name, **edit})
    return validated(ColumnChange, edits, many=True)


def _fingerprint(columns: list[Column]) -> str:
    return digest(*map(_fields, columns))


def _fields(column: Column) -> dict[str, str]:
    format, names = column.format, column.value_names
    fields = {"kind": column.kind, "use": column.use, "title": column.title, "unit": column.unit, "reading": ""}
    fields["missing_codes"] = "\n".join(format.missing_codes)
    if column.kind in LISTED_KINDS and len(format.levels) <= MOST_EDITABLE_VALUES:
        fields["values"] = "\n".join(
            f"{level} = {names[level]}" if level in names else level for level in format.levels
        )
    return fields


def _typed(column: Column, typed: QueryDict) -> dict[str, str]:
    names = {field: f"{field}-{column.position}" for field in _fields(column)}
    return {field: str(typed[name]).replace("\r\n", "\n") for field, name in names.items() if name in typed}
