"""The tables of storage format 1, for trying the migrations on either database."""

import sqlalchemy as sa
from alembic import op


def _numbers(*names, nullable=False):
    return [sa.Column(name, sa.BigInteger, nullable=nullable) for name in names]


def _key(*names):
    return [sa.Column(name, sa.BigInteger, primary_key=True, autoincrement=False) for name in names]


def _sequence():
    kind = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    return sa.Column("sequence", kind, primary_key=True)


def create_tables():
    op.create_table("key_check", sa.Column("sealed", sa.LargeBinary, nullable=False))
    op.create_table(
        "guilds",
        *_key("id"),
        *_numbers("bot_id", "left_at", nullable=True),
        sa.Column("blocked", sa.LargeBinary),
    )
    op.create_table(
        "channels",
        *_key("id"),
        *_numbers("guild_id", "learn_from", "read_to", "timer", "retention", "paused_until"),
        sa.Column("enabled", sa.Boolean, nullable=False),
        sa.Column("chance", sa.Double, nullable=False),
    )
    op.create_index("channels_by_guild", "channels", ["guild_id"])
    op.create_table("disabled_stretches", *_key("channel_id", "start_id"), *_numbers("end_id"))
    op.create_table(
        "members",
        *_key("id"),
        *_numbers("learn_from"),
        sa.Column("imitation", sa.Boolean, nullable=False),
    )
    op.create_table(
        "messages",
        _sequence(),
        *_numbers("id", "guild_id", "channel_id", "time", "version"),
        *_numbers("thread_id", "author_id", nullable=True),
        sa.Column("imported", sa.Boolean, nullable=False),
        sa.Column("text", sa.LargeBinary, nullable=False),
        sa.UniqueConstraint("id", "channel_id", name="messages_by_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("messages_by_arrival", "messages", ["channel_id", "sequence"])
    op.create_index("messages_by_time", "messages", ["channel_id", "time"])
    op.create_index("messages_by_author", "messages", ["author_id", "channel_id"])
    op.create_index(
        "messages_by_thread",
        "messages",
        ["thread_id", "time"],
        sqlite_where=sa.text("thread_id IS NOT NULL"),
        postgresql_where=sa.text("thread_id IS NOT NULL"),
    )
    op.create_table("tombstones", *_key("message_id", "place_id", "version"), *_numbers("guild_id"))
    op.create_table(
        "erasures",
        _sequence(),
        *_numbers("channel_id", "message_id", "time"),
        sqlite_autoincrement=True,
    )
    op.create_index("erasures_by_channel", "erasures", ["channel_id", "sequence"])
    op.create_table(
        "backfills",
        *_key("channel_id"),
        *_numbers("request_id", "place_id", "read", "learned"),
        *_numbers("report_to", "most", "before_id", nullable=True),
    )
