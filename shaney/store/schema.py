"""The tables. Times are microseconds; other bounds are Discord ids, which sort by time."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    UniqueConstraint,
    text,
)

FORMAT = "2"  # The newest migration.

metadata = MetaData()
_Sequence = BigInteger().with_variant(Integer, "sqlite")

# A known text, sealed, which tells a wrong key from the right one.
key_check = Table("key_check", metadata, Column("sealed", LargeBinary, nullable=False))

guilds = Table(
    "guilds",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("bot_id", BigInteger),  # The bot last seen there: only its removal starts the clock.
    Column("left_at", BigInteger),
    Column("blocked", LargeBinary),
)

channels = Table(
    "channels",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("guild_id", BigInteger, nullable=False),
    Column("enabled", Boolean, nullable=False),
    Column("learn_from", BigInteger, nullable=False),
    Column("read_to", BigInteger, nullable=False),
    Column("timer", BigInteger, nullable=False),
    Column("chance", Double, nullable=False),
    Column("retention", BigInteger, nullable=False),
    Column("paused_until", BigInteger, nullable=False),
    Index("channels_by_guild", "guild_id"),
)

disabled_stretches = Table(
    "disabled_stretches",
    metadata,
    Column("channel_id", BigInteger, primary_key=True),
    Column("start_id", BigInteger, primary_key=True),
    Column("end_id", BigInteger, nullable=False),
)

members = Table(
    "members",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("learn_from", BigInteger, nullable=False),
    Column("imitation", Boolean, nullable=False),
)

messages = Table(
    "messages",
    metadata,
    Column("sequence", _Sequence, primary_key=True),
    Column("id", BigInteger, nullable=False),
    Column("guild_id", BigInteger, nullable=False),
    Column("channel_id", BigInteger, nullable=False),
    Column("thread_id", BigInteger),
    Column("author_id", BigInteger),
    Column("time", BigInteger, nullable=False),
    Column("version", BigInteger, nullable=False),
    Column("imported", Boolean, nullable=False),
    Column("text", LargeBinary, nullable=False),
    Column("reply_to", BigInteger),
    UniqueConstraint("id", "channel_id", name="messages_by_id"),
    Index("messages_by_arrival", "channel_id", "sequence"),
    Index("messages_by_time", "channel_id", "time"),
    Index("messages_by_author", "author_id", "channel_id"),
    Index(
        "messages_by_thread",
        "thread_id",
        "time",
        sqlite_where=text("thread_id IS NOT NULL"),
        postgresql_where=text("thread_id IS NOT NULL"),
    ),
    sqlite_autoincrement=True,
)

# What may never come back: each message up to a version, in a channel or a thread.
tombstones = Table(
    "tombstones",
    metadata,
    Column("message_id", BigInteger, primary_key=True),
    Column("place_id", BigInteger, primary_key=True),
    Column("version", BigInteger, primary_key=True),
    Column("guild_id", BigInteger, nullable=False),
)

# A day's log of erased rows, from which the chains in every process learn what to forget.
erasures = Table(
    "erasures",
    metadata,
    Column("sequence", _Sequence, primary_key=True),
    Column("channel_id", BigInteger, nullable=False),
    Column("message_id", BigInteger, nullable=False),
    Column("time", BigInteger, nullable=False),
    Index("erasures_by_channel", "channel_id", "sequence"),
    sqlite_autoincrement=True,
)

backfills = Table(
    "backfills",
    metadata,
    Column("channel_id", BigInteger, primary_key=True, autoincrement=False),
    Column("request_id", BigInteger, nullable=False),
    Column("report_to", BigInteger),
    Column("most", BigInteger),
    Column("place_id", BigInteger, nullable=False),
    Column("before_id", BigInteger),
    Column("read", BigInteger, nullable=False),
    Column("learned", BigInteger, nullable=False),
)
