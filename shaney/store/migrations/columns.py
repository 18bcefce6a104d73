"""Shorthand for the migrations, which must not depend on today's schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op


def numbers(*names: str, nullable: bool = False) -> list[sa.Column[int]]:
    return [sa.Column(name, sa.BigInteger, nullable=nullable) for name in names]


def zeros(*names: str) -> list[sa.Column[int]]:
    return [sa.Column(name, sa.BigInteger, nullable=False, server_default="0") for name in names]


def flags(*names: str) -> list[sa.Column[bool]]:
    return [sa.Column(n, sa.Boolean, nullable=False, server_default=sa.false()) for n in names]


def add_columns(table: str, *columns: sa.Column[Any]) -> None:
    for column in columns:
        op.add_column(table, column)


def index_where(condition: sa.ColumnElement[bool], name: str, *columns: str) -> None:
    op.create_index(name, "messages", columns, sqlite_where=condition, postgresql_where=condition)
