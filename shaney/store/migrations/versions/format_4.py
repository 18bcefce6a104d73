"""Imports keep their senders' names, which can be linked to members, and posts their subject."""

import sqlalchemy as sa
from alembic import op

from shaney.store.columns import add_columns, flags, keys, numbers

revision = "4"
down_revision = "3"


def upgrade() -> None:
    op.create_table(
        "senders",
        *keys("channel_id", "id"),
        sa.Column("name", sa.LargeBinary),
        *numbers("offered_to", "member_id", nullable=True),
    )
    add_columns("messages", *numbers("sender_id", nullable=True), *flags("is_accepted"))
    add_columns("posts", *numbers("subject_id", nullable=True))
