"""Databases in which to run the SQL that AGQ writes."""

import sqlite3

import duckdb
import psycopg2


class Warehouse:
    def __init__(self, dialect, server=None):
        self.dialect = dialect
        if dialect == "postgresql":
            self.connection = psycopg2.connect(server.url)
        elif dialect == "mariadb":
            self.connection = server.connect()
        else:
            self.connection = {"sqlite": sqlite3, "duckdb": duckdb}[dialect].connect(":memory:")
        self.cursor = self.connection.cursor()

    def close(self):
        self.connection.close()

    def load(self, table, types):
        """Store a DataFrame. Names are quoted here, so that the tests don't rest on the code that they try."""
        mark = "`" if self.dialect == "mariadb" else '"'
        names = [mark + name.replace(mark, 2 * mark) + mark for name in table]
        columns = ", ".join(f"{name} {kind}" for name, kind in zip(names, types, strict=True))
        self.cursor.execute(f"CREATE TEMPORARY TABLE warehouse (row_order INTEGER, {columns})")
        rows = table.astype(object).where(table.notna(), None).reset_index().to_numpy().tolist()
        slot = "%s" if self.dialect in ("postgresql", "mariadb") else "?"
        self.cursor.executemany(f"INSERT INTO warehouse VALUES ({', '.join([slot] * len(rows[0]))})", rows)

    def select(self, expression):
        self.cursor.execute(f"SELECT {expression} FROM warehouse ORDER BY row_order")
        return [value for (value,) in self.cursor.fetchall()]
