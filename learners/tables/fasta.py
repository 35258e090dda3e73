"""FASTA: each record is a line that starts with ">", then its sequence over any number of lines."""

import re

import pyarrow as pa

from learners.tables.errors import TableError
from learners.tables.layout import table_of
from learners.tables.text import as_utf8

SUFFIXES = (".fasta", ".fas", ".fa", ".fna", ".ffn", ".frn", ".faa")

_OPENING = re.compile(rb">[^\r\n]*+[\r\n]++[A-Za-z*-]{10,}+ *+(?:[\r\n]|\Z)")
_COMMENT = re.compile(rb"\n;[^\n]*")


def looks_like_fasta(data: bytes) -> bool:
    return bool(_OPENING.match(data))


def read_fasta(data: bytes, notes: list[str]) -> pa.Table:
    text = _COMMENT.sub(b"", b"\n" + as_utf8(data, notes).lstrip().replace(b"\r", b"\n"))
    before, *entries = text.split(b"\n>")
    if before.strip():
        raise TableError("A FASTA file must start with a line such as “>name”.")
    table = table_of(map(_record, entries), ["id", "description", "length", "sequence"])
    return table if any(table["description"].unique().to_pylist()) else table.drop_columns("description")


def _record(entry: bytes) -> list[str]:
    header, _, sequence = entry.partition(b"\n")
    name, description, *_ = [*header.decode().split(maxsplit=1), "", ""]
    letters = sequence.translate(None, b" \t\n").decode()
    return [name, description.strip(), str(len(letters)), letters]
