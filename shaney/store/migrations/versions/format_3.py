"""Channels remember that they have yet to be told of a restore."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.add_column("channels", sa.Column("restored_from", sa.BigInteger))
