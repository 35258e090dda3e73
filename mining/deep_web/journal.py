"""A file of a survey's replies, one JSON value a line, from which an interrupted survey goes on."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from mining.deep_web.errors import SurveyError
from mining.deep_web.sample import Reply

FORMAT = 1


@contextmanager
def open_journal(
    path: str | PathLike[str], survey: dict[str, Any]
) -> Iterator[tuple[list[Reply], Callable[[Reply], None]]]:
    """Yield the replies so far and a function that adds one. The first line must describe this very `survey`."""
    path = Path(path)
    header = _line({"agq_survey_journal": FORMAT, **survey})
    try:
        lock = FileLock(path.with_name(f"{path.name}.lock"), blocking=False).acquire()
    except Timeout:
        raise SurveyError(f"Another survey is writing to {path.name}.") from None
    # Only its owner may read it: it holds the source's records.
    with lock, open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.seek(0)
        first = file.readline()
        if not header.startswith(first):
            raise SurveyError(f"{path.name} is not the journal of a survey with this source, form, method and seed.")
        if first != header:
            file.truncate(0)
            _write(file, header)
        yield _replies(file, path.name), lambda reply: _write(file, _line(reply))


def _replies(file: BinaryIO, name: str) -> list[Reply]:
    replies = []
    for number, line in enumerate(file.readlines(), 2):
        if not line.endswith(b"\n"):  # the process was ended while it wrote
            file.truncate(file.tell() - len(line))
            break
        try:
            replies.append(Reply(*json.loads(line)))
        except (ValueError, TypeError):
            raise SurveyError(f"Line {number:,} of {name} is damaged.") from None
    return replies


def _line(value: object) -> bytes:
    return json.dumps(value).encode() + b"\n"


def _write(file: BinaryIO, line: bytes) -> None:
    file.write(line)
    file.flush()
