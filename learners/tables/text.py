"""Turning a file's bytes into text."""

import io

import chardet

from learners.tables.errors import TableError

# Left to choose among all code pages, detectors take a few Western accents for Baltic or Cyrillic letters.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


def as_utf8(data: bytes, notes: list[str]) -> bytes:
    """Return the file's text in UTF-8, without a byte-order mark."""
    encoding = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    try:
        text = data if encoding == "ascii" else data.decode(encoding or "utf-8").encode()
    except UnicodeError:
        raise TableError("The file is not text in UTF-8, UTF-16 or Windows-1252. Save it as “CSV UTF-8”.") from None
    if encoding == "cp1252":
        notes.append("The file was read as Windows-1252. If letters look wrong, save it as “CSV UTF-8”.")
    if (at := text.find(b"\0")) >= 0:
        line = text.count(b"\n", 0, at) + 1
        raise TableError(f"Line {line:,} holds a NUL character, so the file is damaged or is not a table.")
    return text


def lines_of(text: bytes) -> io.TextIOWrapper:
    """Return the lines of UTF-8 text, each with its own ending."""
    return io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", newline="")
