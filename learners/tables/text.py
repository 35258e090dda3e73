"""Turning a file's bytes into text."""

import io

from charset_normalizer import from_bytes

from learners.tables.errors import TableError

# Left to choose among all code pages, the library takes a few Western accents for Baltic or Czech ones.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]


def as_utf8(data: bytes, notes: list[str]) -> bytes:
    """Return the file's text in UTF-8, without a byte-order mark."""
    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False).best()
    if match is None:
        raise TableError("The file is not text in UTF-8, UTF-16 or Windows-1252. Save it as “CSV UTF-8”.")
    if match.encoding == "cp1252":
        notes.append("The file was read as Windows-1252. If letters look wrong, save it as “CSV UTF-8”.")
    text = str(match).encode()
    if (at := text.find(b"\0")) >= 0:
        line = text.count(b"\n", 0, at) + 1
        raise TableError(f"Line {line:,} holds a NUL character, so the file is damaged or is not a table.")
    return text


def lines_of(text: bytes) -> io.TextIOWrapper:
    """Return the lines of UTF-8 text, each with its own ending."""
    return io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", newline="")
