"""Imports keep their senders' names, which can be linked to members, and posts their subject."""

import sqlalchemy as sa
from alembic import op

revision = "4"
down_revision = "3"


def upgrade() -> None:
    op.create_table(
        "senders",
        sa.Column("channel_id", sa.BigInteger, primary_key=True),
        sa.Column("id", sa.BigInteger, primary_key=True),
        sa.Column("name", sa.LargeBinary),
        sa.Column("offered_to", sa.BigInteger),
        sa.Column("member_id", sa.BigInteger),
    )
    op.add_column("messages", sa.Column("sender_id", sa.BigInteger))
    op.add_column(
        "messages", sa.Column("is_accepted", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.add_column("posts", sa.Column("subject_id", sa.BigInteger))
