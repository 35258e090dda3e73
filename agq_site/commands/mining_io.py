"""What `agq peculiar`, `agq rules` and `agq patterns` share: opening tables, and printing a report."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    import pandas as pd

Json = dict[str, Any]
Command = Callable[..., None]


def table_options(command: Command) -> Command:
    for option in (
        click.option("--json", "as_json", is_flag=True, help="Print JSON."),
        click.option(
            "--reading", "readings", multiple=True, metavar="COLUMN=KEY", help="How to read an ambiguous column."
        ),
        click.option("--table", help="The table of a database, or the sheet of a workbook."),
    ):
        command = option(command)
    return command


@contextmanager
def explaining(*refusals: type[Exception]) -> Iterator[None]:
    """End with the message of a refusal, or of a file that can't be read or written."""
    from learners.tables import TableError

    expected: tuple[type[Exception], ...] = (TableError, OSError, *refusals)
    try:
        yield
    except expected as error:
        raise click.ClickException(_printable(str(error))) from None


@dataclass(frozen=True)
class Source:
    """A table that hasn't been read yet."""

    name: str
    column_names: Callable[[], Sequence[str]]
    read: Callable[[], "pd.DataFrame"]


def sources_in(location: str, table: str | None, readings: Sequence[str]) -> list[Source]:
    """Return a file's table, or the tables of a database: all of them, unless `table` names one."""
    from learners.tables import TableError, read_table
    from mining.databases import Database, is_database

    chosen = {column: key for column, _, key in (reading.rpartition("=") for reading in readings)}
    if is_database(location):
        database = click.get_current_context().with_resource(Database(location))
        names = [table] if table else database.table_names()
        return [
            Source(name, partial(database.column_names, name), partial(_from_database, database, name, chosen))
            for name in names
        ]
    if not Path(location).is_file():
        # Not the whole location: it may be a mistyped address with a password.
        raise TableError(f"“{Path(location).name[-60:]}” is neither a file nor a postgresql:// address.")
    read = cache(partial(read_table, location, table, chosen))
    return [Source(Path(location.removesuffix(".gz")).stem, lambda: list(read().columns), read)]


def only_table(sources: Sequence[Source]) -> "pd.DataFrame":
    from learners.tables import TableError

    if len(sources) != 1:
        raise TableError(f"Choose a table with --table. The tables: {', '.join(s.name for s in sources) or 'none'}.")
    return sources[0].read()


def require_columns(names: Iterable[str | None], columns: Iterable[str]) -> None:
    from learners.tables import TableError

    known = list(columns)
    for name in names:
        if name is not None and name not in known:
            raise TableError(f"There is no column “{name}”. The columns: {', '.join(known[:50])}.")


def show(report: Json, as_json: bool, lines: Callable[[Json], Iterable[str]]) -> None:
    click.echo(json.dumps(report) if as_json else "\n".join(map(_printable, lines(report))))


def _from_database(database: Any, table: str, chosen: dict[str, str]) -> "pd.DataFrame":
    from learners.tables import infer_columns, typed_frame

    cells = database.read_cells(table)
    formats = [c.choose(chosen[c.name]) if c.readings and c.name in chosen else c for c in infer_columns(cells)]
    return typed_frame(cells, formats)


def _printable(line: str) -> str:
    """Keep a cell's control characters from driving the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)
