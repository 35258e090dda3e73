"""A program that prints one sheet of the workbook on its standard input: a line of JSON, then CSV.

The workbook library holds a sheet as one rectangle, so that a few cells far apart can ask for gigabytes, and it aborts
when memory runs out. It therefore runs apart, under a cap, and imports nothing of the project so as to start fast.
"""

import csv
import io
import json
import sys
from contextlib import suppress

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum


def main(memory: int, wanted: str | None) -> None:
    with suppress(ImportError, ValueError):  # Windows and macOS have no such cap
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sorted(sheets, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)]
    if wanted is not None and wanted not in names:
        print(json.dumps({"sheets": names, "sheet": None}))
        return
    # A cover sheet or an empty one often comes before the table.
    for name in [*names, names[0]] if wanted is None else [wanted]:
        sheet = book.get_sheet_by_name(name)
        if sheet.height > 1 and sheet.width > 1:
            break
    with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as out:
        print(json.dumps({"sheets": names, "sheet": name}), file=out)
        if sheet.height:
            csv.writer(out).writerows(map(_shown, row) for row in sheet.iter_rows())


def _shown(value: object) -> str:
    if isinstance(value, float):  # to the 15 digits that a spreadsheet shows
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e21 else f"{value:.15g}"
    return str(value).upper() if isinstance(value, bool) else str(value)


if __name__ == "__main__":
    main(int(sys.argv[1]), json.loads(sys.argv[2]))
