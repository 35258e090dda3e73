"""Read-only access to the tables of an SQLite file or a PostgreSQL database."""

import math
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, Self

import pandas as pd
import psycopg2
import psycopg2.errors
import pyarrow as pa

from learners.tables import TableError, infer_columns, typed_frame
from learners.tables.errors import quoted
from learners.tables.limits import check_size
from learners.tables.values import DECIMAL_POINT

POSTGRESQL_SCHEMES = ("postgresql://", "postgres://")
_BATCH = 10_000
_SQLITE_STEPS_BETWEEN_LOOKS = 10_000
# A server that has vanished can't enforce a time limit, so the connection notices by itself.
_CONNECTION_LIMITS = {"connect_timeout": 10, "keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 4}

# For this transaction only, which suits a connection pooler. A stricter limit of the role stays.
_POSTGRESQL_TIME_LIMIT = """
    SELECT set_config(name, LEAST(NULLIF(setting::int, 0), %s)::text, true) FROM pg_settings
    WHERE name = 'statement_timeout'
"""

_SQLITE_TABLES = r"""
    SELECT name, 'main', name FROM sqlite_master
    WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY 1
"""
_POSTGRESQL_TABLES = """
    SELECT CASE WHEN pg_table_is_visible(c.oid) THEN relname::text ELSE nspname || '.' || relname END, nspname, relname
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition
      AND nspname !~ '^pg_' AND nspname <> 'information_schema' ORDER BY 1
"""


class DatabaseError(TableError):
    """A database can't be opened or read. The message never holds its password."""


def is_database(location: str | PathLike[str]) -> bool:
    """Whether `location` is a PostgreSQL address or the path of an SQLite file."""
    if str(location).startswith(POSTGRESQL_SCHEMES):
        return True
    if not Path(location).is_file():
        return False
    with Path(location).open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def identifier(name: str) -> str:
    """Return a name as both databases quote it."""
    return '"' + name.replace('"', '""') + '"'


class Database:
    """A connection that can't write. `location` is the path of an SQLite file or a postgresql:// address."""

    def __init__(self, location: str | PathLike[str], statement_seconds: float | None = None) -> None:
        self._statement_seconds = statement_seconds
        self.is_postgresql = str(location).startswith(POSTGRESQL_SCHEMES)
        with _explained():
            self._connection = _postgresql(str(location)) if self.is_postgresql else _sqlite(Path(location))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def table_names(self) -> list[str]:
        """Return the tables and views. One outside PostgreSQL's search path is named `schema.table`."""
        return list(self._tables())

    def table_sql(self, table: str) -> str:
        """Return a table's name as it stands in a statement."""
        tables = self._tables()
        if table not in tables:
            known = ", ".join(map(quoted, list(tables)[:20])) or "none"
            raise DatabaseError(f"The database has no table {quoted(table)}. Its tables: {known}.")
        return tables[table]

    def column_names(self, table: str) -> list[str]:
        statement = f"SELECT * FROM {self.table_sql(table)} LIMIT 0"
        with self._cursor() as cursor:
            cursor.execute(statement)
            return [column[0] for column in cursor.description]

    def select(self, statement: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        """Run a statement whose parameters are written as the driver wants them: `?` or, on PostgreSQL, `%s`."""
        with self._cursor() as cursor:
            cursor.execute(statement, *([parameters] if parameters else []))
            return list(cursor.fetchall())

    def read_cells(self, table: str) -> pa.Table:
        """Return a whole table as text, as `learners.tables.read_cells` does for a file. NULL is an empty cell."""
        names = self.column_names(table)
        schema = pa.schema([(name, pa.string()) for name in names], DECIMAL_POINT)
        cells = ", ".join(f"COALESCE(CAST({identifier(name)} AS TEXT), '')" for name in names)
        statement = f"SELECT {cells} FROM {self.table_sql(table)}"
        batches, rows, size = [], 0, 0
        with self._cursor(streaming=True) as cursor:
            cursor.execute(statement)
            while batch := cursor.fetchmany(_BATCH):
                batches.append(pa.record_batch(list(zip(*batch, strict=True)), schema=schema))
                rows, size = rows + len(batch), size + batches[-1].nbytes
                check_size(rows=rows, columns=len(names), size=size)
        if not rows:
            raise DatabaseError(f"Table {quoted(table)} has no records.")
        return pa.Table.from_batches(batches, schema)

    def read_table(self, table: str) -> pd.DataFrame:
        """Return a whole table typed as `learners.read_table` types a file."""
        cells = self.read_cells(table)
        return typed_frame(cells, infer_columns(cells))

    def _tables(self) -> dict[str, str]:
        rows = self.select(_POSTGRESQL_TABLES if self.is_postgresql else _SQLITE_TABLES)
        return {name: f"{identifier(schema)}.{identifier(table)}" for name, schema, table in rows}

    @contextmanager
    def _cursor(self, *, streaming: bool = False) -> Iterator[Any]:
        # Only a named cursor keeps PostgreSQL from sending the whole result at once.
        name = ["whole_table"] if streaming and self.is_postgresql else []
        with _explained(), self._connection, self._time_limit(), closing(self._connection.cursor(*name)) as cursor:
            yield cursor

    @contextmanager
    def _time_limit(self) -> Iterator[None]:
        if (seconds := self._statement_seconds) is None:
            yield
            return
        deadline = time.monotonic() + seconds
        if self.is_postgresql:
            with self._connection.cursor() as cursor:
                cursor.execute(_POSTGRESQL_TIME_LIMIT, [math.ceil(1000 * seconds)])
        else:
            self._connection.set_progress_handler(lambda: time.monotonic() > deadline, _SQLITE_STEPS_BETWEEN_LOOKS)
        try:
            yield
        except (sqlite3.OperationalError, psycopg2.errors.QueryCanceled):
            if time.monotonic() < deadline:
                raise
            raise DatabaseError(f"The database took more than {seconds:g} s to reply.") from None


def _sqlite(path: Path) -> Any:
    if not is_database(path):
        # Not the whole location: it may be a mistyped address with a password.
        raise DatabaseError(f"{quoted(path.name)} is neither an SQLite file nor a postgresql:// address.")
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)


def _postgresql(address: str) -> Any:
    try:
        options = psycopg2.extensions.parse_dsn(address)
    except psycopg2.ProgrammingError:
        raise DatabaseError("The address must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE.") from None
    if "@" in options.get("host", "") + options.get("port", "") + options.get("dbname", ""):
        raise DatabaseError("In the address's password, write @ as %40 and / as %2F.")
    connection = psycopg2.connect(**{**_CONNECTION_LIMITS, **options, "client_encoding": "UTF8"})
    connection.set_session(readonly=True)
    with connection, connection.cursor() as cursor:
        cursor.execute("SET DateStyle = ISO")
    return connection


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, psycopg2.Error) as error:
        cause = str(error).strip().partition("\n")[0][:300]
        raise DatabaseError(f"The database can't be read: {cause}") from None
