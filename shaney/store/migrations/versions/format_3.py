"""Uploads become provisional, imports can be from their own channel, and restores are announced.

Messages gain a count of laughs, and those that call the bot are learned from this moment on.
Servers gain a language, and words that they allow.
"""

import sqlalchemy as sa
from alembic import op

from shaney.clock import first_id_at, now
from shaney.store.columns import add_columns, flags, index_where, keys, numbers, zeros

revision = "3"
down_revision = "2"


def upgrade() -> None:
    add_columns("channels", *numbers("restored_from", nullable=True))
    add_columns("guilds", *zeros("paused_until"), sa.Column("language", sa.String))
    add_columns("guilds", sa.Column("allowed", sa.LargeBinary))
    add_columns("guilds", *numbers("bot_role_id", nullable=True), sa.Column("bot_names", sa.JSON))
    add_columns("state", *zeros("addressed_from"))
    op.execute(f"UPDATE state SET addressed_from = {first_id_at(now())}")
    op.create_table(
        "uploads",
        *keys("id"),
        *numbers("guild_id", "channel_id", "notice_to"),
        *numbers("learned", nullable=True),
        *flags("is_cancelled"),
    )

    add_columns("messages", *numbers("upload_id", "claimed_thread_id", "laughs", nullable=True))
    add_columns("messages", *flags("is_from_here"))
    imported, is_from_here = (sa.column(name, sa.Boolean) for name in ("imported", "is_from_here"))
    has_claim = sa.column("claimed_thread_id").is_not(None)
    has_laughs = sa.column("laughs") > sa.literal_column("0")
    index_where(sa.column("upload_id").is_not(None), "messages_by_upload", "upload_id")
    index_where(has_claim, "messages_by_claim", "channel_id", "claimed_thread_id")
    index_where(~(imported & ~is_from_here), "messages_to_check", "channel_id", "time")
    op.drop_index("messages_from_discord", if_exists=True)  # Some stores of format 2 lack it.
    index_where(~imported, "messages_from_discord", "channel_id", "time")
    index_where(has_laughs, "messages_with_laughs", "channel_id", "time", "id", "laughs")
