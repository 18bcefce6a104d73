"""Imports keep their senders' names, which can be linked to members, and posts their subject."""

import sqlalchemy as sa
from alembic import op

from shaney.store.migrations.columns import add_columns, flags, numbers

revision = "4"
down_revision = "3"


def upgrade() -> None:
    op.create_table(
        "senders",
        sa.Column("channel_id", sa.BigInteger, primary_key=True),
        sa.Column("id", sa.BigInteger, primary_key=True),
        sa.Column("name", sa.LargeBinary),
        *numbers("offered_to", "member_id", nullable=True),
    )
    add_columns("messages", *numbers("sender_id", nullable=True), *flags("is_accepted"))
    add_columns("posts", *numbers("subject_id", nullable=True))
