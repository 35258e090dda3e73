"""Writing many rows at once, far faster than the ORM can."""

import io
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.csv
from django.db import connection, models
from django.db.models.expressions import RawSQL


def insert(model: type[models.Model], rows: pa.Table) -> None:
    """Insert rows whose columns are named as the model's database columns."""
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, rows.column_names))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            text = io.BytesIO()
            pyarrow.csv.write_csv(rows, text, pyarrow.csv.WriteOptions(include_header=False))
            text.seek(0)
            with connection.wrap_database_errors:
                cursor.copy_expert(f"COPY {target} FROM STDIN (FORMAT csv)", text)
        else:
            values = list(zip(*(column.to_numpy().tolist() for column in rows.columns), strict=True))
            cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * rows.num_columns)})", values)


def update(model: type[models.Model], objects: Sequence[models.Model], names: Sequence[str]) -> None:
    """Save some fields of many objects. The ORM's own way builds an expression for each value, under the lock."""
    quote = connection.ops.quote_name
    fields = [field for field in model._meta.concrete_fields if field.name in names]
    settings = ", ".join(f"{quote(str(field.column))} = %s" for field in fields)
    values = [
        [*(field.get_db_prep_save(getattr(one, field.attname), connection) for field in fields), one.pk]
        for one in objects
    ]
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {quote(model._meta.db_table)} SET {settings} WHERE id = %s", values)


def rows_in(rows: np.ndarray) -> models.Q:
    """Match ascending row numbers, sent as one parameter. The range keeps any query plan on the primary key."""
    listed = ",".join(map(str, rows.tolist()))
    if connection.vendor == "postgresql":
        values = RawSQL("SELECT unnest(%s::integer[])", [f"{{{listed}}}"])
    else:
        values = RawSQL("SELECT value FROM json_each(%s)", [f"[{listed}]"])
    return models.Q(row__in=values, row__range=(int(rows[0]), int(rows[-1])))
