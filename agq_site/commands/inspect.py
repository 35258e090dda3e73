"""agq inspect: how a file is read."""

import json
from pathlib import Path
from typing import Any

import click


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--sheet", help="The sheet of a workbook to read.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def inspect(file: Path, sheet: str | None, as_json: bool) -> None:
    """Show how FILE is read: its records, and each column's kind and missing cells."""
    from learners.tables import TableError

    try:
        report = _report(file, sheet)
    except TableError as error:
        raise click.ClickException(_printable(str(error))) from None
    click.echo(json.dumps(report) if as_json else "\n".join(map(_printable, _lines(report))))


def _report(file: Path, sheet: str | None) -> dict[str, Any]:
    from learners.tables import infer_columns, read_cells, typed_frame
    from learners.tables.limits import check_size
    from learners.tables.personal import personal_details

    check_size(size=file.stat().st_size)
    cells = read_cells(file.read_bytes(), file.name, sheet)
    formats = infer_columns(cells.table)
    # An ambiguous column is reported with its readings, and counted by the first.
    settled = [column.choose(column.readings[0].key) if column.readings else column for column in formats]
    missing = typed_frame(cells.table, settled).isna().sum()
    columns = []
    for column in formats:
        personal = personal_details(column.name, cells.table[column.name])
        columns.append(column.to_dict() | {"missing": int(missing[column.name]), "personal": personal})
    return {"rows": cells.table.num_rows, "columns": columns, "notes": cells.notes, "sheets": cells.sheets}


def _lines(report: dict[str, Any]) -> list[str]:
    columns = report["columns"]
    width = max(len("column"), *(len(column["name"]) for column in columns))
    lines = [f"{report['rows']:,} records, {len(columns):,} columns", *report["notes"]]
    if len(report["sheets"]) > 1:
        lines.append(f"Sheets: {', '.join(report['sheets'])}")
    lines += ["", f"{'column':{width}}  kind        missing"]
    for column in columns:
        lines.append(
            f"{column['name']:{width}}  {column['kind']:8}  {column['missing']:9,}  {_remarks(column)}".rstrip()
        )
    return lines


def _remarks(column: dict[str, Any]) -> str:
    levels = column["levels"] if len(column["levels"]) <= 8 else [*column["levels"][:7], "…"]
    remarks = {
        "": (" < " if column["kind"] == "ordered" else ", ").join(levels),
        "starts private: ": column["personal"],
        "ambiguous: ": ", or ".join(reading["description"] for reading in column["readings"]),
        "read as missing: ": ", ".join(column["missing_codes"]),
        "may mean missing: ": ", ".join(column["suspect_codes"]),
    }
    return "; ".join(lead + remark for lead, remark in remarks.items() if remark)


def _printable(line: str) -> str:
    """Keep a cell's control characters from driving the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)
