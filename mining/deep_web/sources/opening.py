"""Connecting to a declared source."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mining.databases import POSTGRESQL_SCHEMES, Database, DatabaseError
from mining.deep_web.errors import SourceError
from mining.deep_web.form import Source
from mining.deep_web.sources.client import Client, Pace, Sleep
from mining.deep_web.sources.declarations import HttpDeclaration, SqlDeclaration, expanded
from mining.deep_web.sources.http import HttpSource
from mining.deep_web.sources.sql import SqlSource


@contextmanager
def open_source(
    declaration: HttpDeclaration | SqlDeclaration,
    folder: Path = Path(),
    pace: Pace | None = None,
    sleep: Sleep = time.sleep,
) -> Iterator[Source]:
    """Yield the source. An SQLite file's path starts at `folder`, and every pause goes through `sleep`."""
    if isinstance(declaration, HttpDeclaration):
        headers = {name: expanded(value) for name, value in declaration.headers.items()}
        with Client(declaration.url, declaration.method, headers, declaration.limits, pace or Pace(), sleep) as client:
            yield HttpSource(declaration, client)
        return
    location = expanded(declaration.database)
    if not location.startswith(POSTGRESQL_SCHEMES):
        location = str(folder / location)
    try:
        with Database(location, declaration.limits.reply_seconds) as database:
            yield SqlSource(database, declaration)
    except DatabaseError as error:
        raise SourceError(str(error)) from None
