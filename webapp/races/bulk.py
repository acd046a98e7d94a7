"""Rows by the ten thousand, where building a model object for each would be the cost."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from typing import Any, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Model, QuerySet

T = TypeVar("T")

# Few enough for the parameters of one query, on any SQLite.
_BATCH = 900
_ROWS_WORTH_ANALYZING = 10_000


def batches(items: Iterable[T], size: int = _BATCH) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def plain_rows(rows: QuerySet[Any], *fields: str) -> list[tuple[Any, ...]]:
    """As the database gives them: a truth may be 1, and JSON is text. Not for times and dates."""
    try:
        statement, parameters = rows.values_list(*fields).query.sql_with_params()
    except EmptyResultSet:
        return []
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return cursor.fetchall()


def insert_rows(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Values go to the database as they are, and no default of the model's applies."""
    if not rows:
        return
    table = connection.ops.quote_name(model._meta.db_table)
    names = ", ".join(map(connection.ops.quote_name, columns))
    with connection.cursor() as cursor:
        if connection.vendor != "postgresql":
            # Many to a statement, since each one opens every index and updates the next id.
            slots = f"({', '.join(['%s'] * len(columns))})"
            values = ([*chain(*batch)] for batch in batches(rows, _BATCH // len(columns)))
            for length, alike in groupby(values, len):
                listed = ", ".join([slots] * (length // len(columns)))
                cursor.executemany(f"INSERT INTO {table} ({names}) VALUES {listed}", [*alike])
            return
        with cursor.copy(f"COPY {table} ({names}) FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        if len(rows) >= _ROWS_WORTH_ANALYZING:
            # Plans made while the table was small would scan all of it for each foreign key.
            cursor.execute(f"ANALYZE {table} (id)")


def update_rows(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Each row has a value for each column, and then its id."""
    if not rows:
        return
    table = connection.ops.quote_name(model._meta.db_table)
    settings = ", ".join(f"{connection.ops.quote_name(column)} = %s" for column in columns)
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {table} SET {settings} WHERE id = %s", rows)


def delete_rows(rows: QuerySet[Any]) -> None:
    """Nothing cascades: the database refuses if anything still refers to one of them."""
    table = connection.ops.quote_name(rows.model._meta.db_table)
    statement, parameters = rows.order_by().values("pk").query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table} WHERE id IN ({statement})", parameters)
