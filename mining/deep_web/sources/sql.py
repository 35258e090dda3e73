"""A table of an SQLite or PostgreSQL database as a source."""

from typing import Any

from learners.rules import Condition, Missing, Range, Values
from learners.tables.errors import quoted
from learners.tables.values import ALWAYS_MISSING, NO_QUANTITY
from mining.databases import Database, DatabaseError, identifier
from mining.deep_web.errors import SourceError
from mining.deep_web.form import Query, rule_of
from mining.deep_web.sample import as_text
from mining.deep_web.sources.declarations import Scalar, SqlDeclaration

_OPERATORS = {"gte": ">=", "gt": ">", "lte": "<=", "lt": "<"}
_PLAIN_NUMBER = "^ *[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]{1,3})? *$"

Test = tuple[str, list[Any]]  # SQL, and its parameters


class SqlSource:
    """Searches a table or view. One that was loaded from CSV holds numbers, and words such as NA, as text."""

    def __init__(self, database: Database, declaration: SqlDeclaration) -> None:
        self._database = database
        self._inputs = declaration.inputs
        self._unchecked = [name for name, field in self._inputs.items() if field.cuts]
        self._mark = "%s" if database.is_postgresql else "?"
        self._names = declaration.columns or database.column_names(declaration.table)
        self._table = self._escaped(database.table_sql(declaration.table))
        self._order = ", ".join(map(self._column, declaration.key))
        self._cells = ", ".join(map(self._text, self._names))

    def count(self, query: Query) -> int:
        while self._unchecked:
            self._require_numbers(self._unchecked[-1])
            self._unchecked.pop()
        where, parameters = self._where(query)
        return int(self._select(f"SELECT count(*) FROM {self._table} t WHERE {where}", parameters)[0][0])

    def fetch(self, query: Query, offset: int, limit: int) -> list[dict[str, Any]]:
        where, parameters = self._where(query)
        paging = f"ORDER BY {self._order} LIMIT {self._mark} OFFSET {self._mark}"
        statement = f"SELECT {self._cells} FROM {self._table} t WHERE {where} {paging}"
        rows = self._select(statement, [*parameters, limit, offset])
        return [dict(zip(self._names, row, strict=True)) for row in rows]

    def _require_numbers(self, name: str) -> None:
        """A cell such as "<5" or "2,5" would be in no bin, and so be left out unnoticed."""
        is_missing, parameters = self._missing(name)
        is_misfit = f"{self._number(name)} IS NULL AND NOT {is_missing}"
        if found := self._select(
            f"SELECT {self._text(name)} FROM {self._table} t WHERE {is_misfit} LIMIT 1", parameters
        ):
            raise SourceError(
                f"Input {quoted(name)} holds {quoted(found[0][0])}, which is not a plain number. "
                "Correct it, or declare a view that turns it into a number or NULL."
            )

    def _where(self, query: Query) -> Test:
        tests = [f"1 = {self._mark}"]  # without a parameter, psycopg2 would leave %% as it is
        parameters: list[Any] = [1]
        for condition in rule_of(query).conditions:
            test, values = self._test(condition)
            tests.append(test)
            parameters += values
        return " AND ".join(tests), parameters

    def _test(self, condition: Condition) -> Test:
        name = condition.column
        match condition:
            case Missing():
                return self._missing(name)
            case Values(values=(value,)):
                return self._equal(name, value)
            case Range():
                tests = [f"{self._number(name)} {_OPERATORS[key]} {self._mark}" for key in condition.bounds]
                return " AND ".join(tests), list(condition.bounds.values())
        raise SourceError(f"The condition on {quoted(name)} can't be searched for.")

    def _missing(self, name: str) -> Test:
        """Missing means what it does in an uploaded table, unless the word is one of the input's values."""
        values = self._inputs[name].values
        has_words = any(isinstance(value, str) for value in values)
        words = {"", *(ALWAYS_MISSING if has_words else NO_QUANTITY)}
        test, parameters = self._among(f"LOWER(TRIM(COALESCE({self._text(name)}, '')))", sorted(words))
        if declared := [value for value in values if isinstance(value, str) and value.strip().lower() in words]:
            is_declared, more = self._among(self._text(name), declared)
            return f"({test} AND NOT COALESCE({is_declared}, FALSE))", parameters + more
        return test, parameters

    def _equal(self, name: str, value: Scalar) -> Test:
        if isinstance(value, str):  # as it stands, so that an index can serve
            return f"{self._column(name)} = {self._mark}", [value]
        if isinstance(value, bool):
            return self._among(f"LOWER({self._text(name)})", [as_text(value), str(int(value))])
        return f"{self._number(name)} = {self._mark}", [value]

    def _among(self, sql: str, values: list[Any]) -> Test:
        return f"{sql} IN ({', '.join([self._mark] * len(values))})", values

    def _number(self, name: str) -> str:
        """Return SQL for a cell's number as it is written, and NULL for anything else, such as NA or NaN."""
        text = self._text(name)
        if self._database.is_postgresql:
            return f"CASE WHEN {text} ~ '{_PLAIN_NUMBER}' THEN CAST({text} AS NUMERIC) END"
        # SQLite casts any text to a number, NA to 0. A comparison converts only a text that is one.
        return f"CASE WHEN CAST({text} AS NUMERIC) = {text} THEN CAST({self._column(name)} AS NUMERIC) END"

    def _text(self, name: str) -> str:
        return f"CAST({self._column(name)} AS TEXT)"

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
