"""Shorthand for declaring columns. Migrations use it too, so what it makes must never change."""

from typing import Any

import sqlalchemy as sa

SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def keys(*names: str) -> list[sa.Column[int]]:
    return [sa.Column(n, sa.BigInteger, primary_key=True, autoincrement=False) for n in names]


def numbers(*names: str, nullable: bool = False) -> list[sa.Column[int]]:
    return [sa.Column(name, sa.BigInteger, nullable=nullable) for name in names]


def zeros(*names: str) -> list[sa.Column[int]]:
    return [sa.Column(name, sa.BigInteger, nullable=False, server_default="0") for name in names]


def flags(*names: str) -> list[sa.Column[bool]]:
    return [sa.Column(n, sa.Boolean, nullable=False, server_default=sa.false()) for n in names]


def add_columns(table: str, *columns: sa.Column[Any]) -> None:
    from alembic import op  # Slow to import, and only migrations need it.

    for column in columns:
        op.add_column(table, column)


def index_where(condition: sa.ColumnElement[bool], name: str, *columns: str) -> None:
    from alembic import op

    op.create_index(name, "messages", columns, sqlite_where=condition, postgresql_where=condition)
