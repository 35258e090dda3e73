"""JSON Lines, and a JSON list of objects."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyarrow as pa

from learners.tables.errors import TableError, quoted
from learners.tables.limits import check_size
from learners.tables.text import as_utf8, lines_of


class _Number(str):
    """A JSON number, kept as it was written."""


def read_json_lines(data: bytes, notes: list[str]) -> pa.Table:
    records = _records(as_utf8(data, notes))
    names: dict[str, None] = {}
    parts, rows = [], 0
    while chunk := list(islice(records, 2_000)):
        names |= dict.fromkeys(name for record in chunk for name in record)
        rows += len(chunk)
        check_size(rows=rows, columns=len(names))
        try:
            parts.append(pa.Table.from_pylist(chunk, pa.schema([(name, pa.string()) for name in names])))
        except UnicodeError:
            raise TableError("The file has a \\u escape that is only half of a character.") from None
    table = pa.concat_tables(parts, promote_options="default") if parts else pa.table({})
    return pa.table([column.fill_null("") for column in table.columns], table.column_names)


def _records(text: bytes) -> Iterator[dict[str, str]]:
    decoder = json.JSONDecoder(parse_float=_Number, parse_int=_Number, parse_constant=str, object_pairs_hook=_object)
    is_list = text[:1000].lstrip().startswith(b"[")
    for line, source in enumerate([text.decode()] if is_list else lines_of(text), 1):
        if not source.strip():
            continue
        try:
            parsed = decoder.decode(source)
            for record in parsed if is_list else [parsed]:
                if not isinstance(record, dict):
                    raise TableError('a record must be an object, such as {"age": 50}')
                yield _object(list(_cells(record, "")))
        except json.JSONDecodeError as error:
            at = error.lineno if is_list else line
            raise TableError(f"Line {at:,} is not valid JSON: {error.msg}.") from None
        except RecursionError:
            raise TableError(f"Line {line:,} is nested too deeply.") from None
        except TableError as error:
            raise TableError(f"In the list, {error}." if is_list else f"On line {line:,}, {error}.") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        seen: set[str] = set()
        for name, _ in pairs:
            if name in seen:
                raise TableError(f"{quoted(name)} is given twice")
            seen.add(name)
    return members


def _cells(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value if isinstance(value, str) else "" if value is None else _written(value)


def _written(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_written, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_written(name)}: {_written(member)}" for name, member in value.items()) + "}"
    return value if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)
