"""A table of an SQLite or PostgreSQL database as a source."""

from collections.abc import Sequence
from typing import Any

from learners.rules import Missing, Range, Values
from learners.tables.errors import quoted
from mining.databases import Database, DatabaseError, identifier
from mining.deep_web.errors import SourceError
from mining.deep_web.form import Query, rule_of

_OPERATORS = {"gte": ">=", "gt": ">", "lte": "<=", "lt": "<"}


class SqlSource:
    """Searches a table or view. `key` names columns that tell its records apart, so that offsets are stable."""

    def __init__(self, database: Database, table: str, key: Sequence[str], columns: Sequence[str] = ()) -> None:
        self._database = database
        self._mark = "%s" if database.is_postgresql else "?"
        self._names = list(columns) or database.column_names(table)
        self._table = self._escaped(database.table_sql(table))
        self._order = ", ".join(map(self._column, key))
        self._cells = ", ".join(f"CAST({self._column(name)} AS TEXT)" for name in self._names)

    def count(self, query: Query) -> int:
        where, parameters = self._where(query)
        return int(self._select(f"SELECT count(*) FROM {self._table} t WHERE {where}", parameters)[0][0])

    def fetch(self, query: Query, offset: int, limit: int) -> list[dict[str, Any]]:
        where, parameters = self._where(query)
        paging = f"ORDER BY {self._order} LIMIT {self._mark} OFFSET {self._mark}"
        statement = f"SELECT {self._cells} FROM {self._table} t WHERE {where} {paging}"
        rows = self._select(statement, [*parameters, limit, offset])
        return [dict(zip(self._names, row, strict=True)) for row in rows]

    def _where(self, query: Query) -> tuple[str, list[Any]]:
        tests, parameters = [f"1 = {self._mark}"], list[Any]([1])
        for condition in rule_of(query).conditions:
            column = self._column(condition.column)
            match condition:
                case Missing():
                    # Tables loaded from CSV hold an empty text where a value is missing.
                    tests.append(f"COALESCE(CAST({column} AS TEXT), '') = ''")
                case Values(values=(value,)):
                    tests.append(f"{column} = {self._mark}")
                    parameters.append(value)
                case Range():
                    # SQLite would compare numbers that are stored as text letter by letter.
                    number = column if self._database.is_postgresql else f"CAST(NULLIF({column}, '') AS REAL)"
                    tests += [f"{number} {_OPERATORS[key]} {self._mark}" for key in condition.bounds]
                    parameters += condition.bounds.values()
                case _:
                    raise SourceError(f"The condition on {quoted(condition.column)} can't be searched for.")
        return " AND ".join(tests), parameters

    def _column(self, name: str) -> str:
        # Without the table's alias, SQLite takes an unknown name in quotes for a text.
        return f"t.{self._escaped(identifier(name))}"

    def _escaped(self, sql: str) -> str:
        return sql.replace("%", "%%") if self._database.is_postgresql else sql

    def _select(self, statement: str, parameters: list[Any]) -> list[tuple[Any, ...]]:
        try:
            return self._database.select(statement, parameters)
        except DatabaseError as error:
            raise SourceError(str(error)) from None
