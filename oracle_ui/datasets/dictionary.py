"""Reading a data dictionary: a small table with a row for each column of a dataset."""

import re
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from learners.tables import read_cells
from oracle_ui.api import validated
from oracle_ui.datasets.columns import update_columns
from oracle_ui.datasets.declarations import LISTED_KINDS
from oracle_ui.datasets.models import Membership
from oracle_ui.datasets.serializers import ColumnChange
from oracle_ui.errors import InvalidInput

MAX_BYTES = 5 * 2**20
HEADERS = {
    "name": ("column", "name", "variable", "field", "column name", "variable name", "field name"),
    "title": ("display name", "title", "label", "field label"),
    "unit": ("unit", "units"),
    "kind": ("kind",),
    "values": ("values", "value names", "value labels", "levels", "codes"),
    "add_missing_codes": ("missing", "missing codes", "missing values"),
}
SEPARATORS = {"values": r"[;|\n]", "add_missing_codes": r"[;|\n]|,\s"}  # 9,99 is one code


def apply_dictionary(member: Membership, file: UploadedFile, sheet: str = "") -> list[str]:
    """Describe the columns as the file says, and return a note for each part of it that wasn't used.

    What it doesn't mention stays as it is, and its missing codes join those that a column has.
    """
    if (file.size or 0) > MAX_BYTES:
        raise InvalidInput("A data dictionary can be 5 MB at most.")
    table = read_cells(file.read(), file.name or "", sheet).table
    fields = {header: _field(header) for header in table.column_names}
    if "name" not in fields.values():
        raise InvalidInput("A data dictionary needs a header with “column”, and any of “display name, unit, values”.")
    notes = [f"The dictionary's “{header}” was not used." for header, field in fields.items() if not field]
    columns = list(member.dataset.columns.all())
    by_name = {_plain(column.name): column for column in columns} | {column.name: column for column in columns}
    changes = []
    for row in table.to_pylist():
        change: dict[str, Any] = {
            fields[key]: cell.strip() for key, cell in row.items() if fields[key] and cell.strip()
        }
        name = change.get("name", "")
        if (column := by_name.get(name) or by_name.get(_plain(name))) is None:
            notes.append(f"The dictionary describes “{name}”, which isn't a column here.")
            continue
        change |= {"name": column.name, "kind": change.get("kind", column.kind).lower()}
        for listed in change.keys() & SEPARATORS:
            change[listed] = [entry for entry in re.split(SEPARATORS[listed], change[listed]) if entry.strip()]
        if "values" in change and change["kind"] not in LISTED_KINDS:
            notes.append(f"“{column.name}” isn't a category, so its values were not used. Change its kind first.")
            del change["values"]
        changes.append(change)
    update_columns(member, validated(ColumnChange, changes, many=True))
    return notes


def _field(header: str) -> str:
    return next((field for field, spellings in HEADERS.items() if _plain(header) in spellings), "")


def _plain(words: str) -> str:
    return " ".join(words.casefold().replace("_", " ").split())
