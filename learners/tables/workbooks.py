"""XLSX, XLS and ODS."""

import io
import json
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pyarrow as pa

from learners.tables import limits
from learners.tables.delimited import read_separated
from learners.tables.errors import TableError, quoted

_UNREADABLE = "The file can't be opened as a workbook: it is damaged, has a password, or is another kind of file."
_TOO_LARGE = "The sheet is too large, or has cells far outside its table. Save the table as CSV."


def read_workbook(data: bytes, sheet: str | None, notes: list[str]) -> tuple[pa.Table, list[str]]:
    """Return a sheet's table and the names of all sheets, that one first."""
    if data.startswith(b"PK"):
        limits.check_size(size=_unpacked_size(data))
    summary, _, text = _dump(data, sheet).partition(b"\n")
    book = json.loads(summary)
    if book["sheet"] is None:
        raise TableError(f"There is no sheet {quoted(sheet or '')}, only {', '.join(map(quoted, book['sheets']))}.")
    if sheet is None and len(book["sheets"]) > 1:
        notes.append(f"The workbook has {len(book['sheets'])} sheets, and {quoted(book['sheet'])} was read.")
    others = [name for name in book["sheets"] if name != book["sheet"]]
    return read_separated(text, ",", notes), [book["sheet"], *others]


def _unpacked_size(data: bytes) -> int:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise TableError(_UNREADABLE) from None


def _dump(data: bytes, sheet: str | None) -> bytes:
    program = Path(__file__).with_name("sheet_dump.py")
    # -P keeps this folder's modules from hiding the standard library's.
    command = [sys.executable, "-P", str(program), str(limits.MAX_WORKBOOK_MEMORY), json.dumps(sheet)]
    with tempfile.TemporaryFile() as out:
        try:
            run = subprocess.run(
                command, input=data, stdout=out, stderr=subprocess.PIPE, timeout=limits.MAX_WORKBOOK_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise TableError(_TOO_LARGE) from None
        if run.returncode:
            raise TableError(
                _TOO_LARGE if re.search(rb"memory allocation|MemoryError|Cell limit", run.stderr) else _UNREADABLE
            )
        limits.check_size(size=out.seek(0, io.SEEK_END))
        out.seek(0)
        return out.read()
