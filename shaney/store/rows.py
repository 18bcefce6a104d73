"""Between objects and rows: matching a model's fields to columns by name, and bulk writes."""

from collections.abc import Collection, Mapping, Sequence
from inspect import signature
from itertools import chain
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, Table, bindparam, select, update
from sqlalchemy.dialects import postgresql, sqlite

from shaney.models import Place
from shaney.store.schema import messages

BATCH_ROWS = 5000  # How many to hold in memory while going through a whole table.
AnySelect = Select[*tuple[Any, ...]]
_ROWS_PER_STATEMENT = 1000
_UPDATE_MESSAGE = update(messages).where(messages.c.sequence == bindparam("row"))


def stored_fields(model: type, table: Table, *, except_for: Collection[str] = ()) -> list[str]:
    """List the fields of a model that a table stores, and refuse one that has no column.

    Modules call this as they are imported, so a field that lacks its migration stops the program
    before anything is lost.
    """
    names = [name for name in signature(model).parameters if name not in except_for]
    for name in names:
        if name not in table.c:
            raise TypeError(
                f"{model.__name__}.{name} has no column in the table {table.name!r}, so it would "
                "not be stored. Add one to the schema, with a migration."
            )
    return names


def select_fields(model: type, table: Table, **computed: ColumnElement[Any]) -> AnySelect:
    """Select each field of a model from the column of its name, or from a `computed` expression.

    The columns take the fields' names and order. So a row fits the model's constructor however the
    table is laid out, and a hot loop need not build keyword arguments.
    """
    stored = stored_fields(model, table, except_for=computed)
    names = signature(model).parameters
    return select(*(table.c[n] if n in stored else computed[n].label(n) for n in names))


def place_of(row: Row[*tuple[Any, ...]]) -> Place:
    return Place(row.guild_id, row.channel_id, row.place_id)


def insert_rows(
    connection: Connection, table: Table, columns: Sequence[str], rows: Sequence[Sequence[Any]]
) -> None:
    """Insert plain values through the driver, since SQLAlchemy's checks outweigh the write."""
    placeholder = "?" if connection.dialect.name == "sqlite" else "%s"
    one_row = f"({', '.join([placeholder] * len(columns))})"
    into = f"INSERT INTO {table.name} ({', '.join(columns)})"
    for start in range(0, len(rows), _ROWS_PER_STATEMENT):
        batch = rows[start : start + _ROWS_PER_STATEMENT]
        statement = f"{into} VALUES {', '.join([one_row] * len(batch))}"
        connection.exec_driver_sql(statement, tuple(chain.from_iterable(batch)))


def insert_new(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
    if rows:
        connection.execute(insert(table).on_conflict_do_nothing(), rows)


def update_messages(connection: Connection, changes: Sequence[Mapping[str, Any]]) -> None:
    """Set the same columns of many messages. Each change gives a sequence number as `row`."""
    if changes:
        connection.execute(_UPDATE_MESSAGE, changes)
