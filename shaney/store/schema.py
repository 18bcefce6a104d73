"""The tables. Times are microseconds; other bounds are Discord ids, which sort by time."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import Boolean, Column, Index, LargeBinary, String, Table, column

from shaney.store.columns import SERIAL, flags, keys, numbers, zeros

FORMAT = "4"  # The newest migration.

metadata = sa.MetaData()
INDEXES: list[Index] = []  # In order, since of two that fit a query SQLite takes the later.


def _table(name: str, *items: sa.schema.SchemaItem, **options: Any) -> Table:
    return Table(name, metadata, *items, **options)


def _index(name: str, *columns: str, where: sa.ColumnElement[bool] | None = None) -> Index:
    INDEXES.append(Index(name, *columns, sqlite_where=where, postgresql_where=where))
    return INDEXES[-1]


# A known text, sealed, which tells a wrong key from the right one.
key_check = _table("key_check", Column("sealed", LargeBinary, nullable=False))

# A single row of facts about the whole store.
state = _table(
    "state",
    *numbers("last_text"),  # The id of the latest text ever stored.
    *numbers("dead_bytes"),  # Of erased texts, since the last compaction.
    *numbers("aware_from"),  # It knows every choice since this id.
    *numbers("unaware_from", nullable=True),  # A backup knows no choice made since this id.
    Column("id_key", LargeBinary),  # After a rekey: the key that made-up ids come from, sealed.
    *zeros("addressed_from"),  # Before this id, it promised not to learn what calls the bot.
)

# Each server's settings, and whether the bot is still in it.
guilds = _table(
    "guilds",
    *keys("id"),
    # The bot last seen there. Only its removal starts the clock.
    *numbers("bot_id", "bot_role_id", "left_at", nullable=True),
    *numbers("newcomers", nullable=True),
    *zeros("paused_until"),
    *(Column(name, LargeBinary) for name in ("blocked", "allowed")),
    *(Column(name, sa.JSON) for name in ("ignored_members", "ignored_roles", "bot_names")),
    Column("filter", String, nullable=False, server_default="slurs"),
    Column("language", String),
)

# Each channel's settings, and how far its history has been read.
channels = _table(
    "channels",
    *keys("id"),
    *numbers("guild_id", "timer", "retention", "paused_until"),
    *numbers("learn_from"),  # Older messages come only when asked for.
    *numbers("read_to"),  # The mark: nothing up to it was missed.
    *zeros("reset_at", "rechecked_to", "expired_to"),  # The last is a time.
    *numbers("restored_from", nullable=True),  # A backup's time, until the channel is told of it.
    *flags("pauses_learning", "shared", "is_excluded"),
    Column("enabled", Boolean, nullable=False),
    Column("chance", sa.Double, nullable=False),
    Column("mode", String, nullable=False, server_default="both"),
    _index("channels_by_guild", "guild_id"),
)

# Stretches of a channel's time. What was written during one is never learned.
stretches = _table(
    "disabled_stretches",
    *keys("channel_id", "start_id"),
    *numbers("end_id"),
    Column("cause", sa.Integer, primary_key=True),
)

# Members' choices, which hold in every server. Only those who made one have a row.
members = _table(
    "members", *keys("id"), *numbers("learn_from"), Column("imitation", Boolean, nullable=False)
)

# Whether Discord can be asked about a message. Written with OR, its index would also seem fit for
# the queries that leave out every import, and SQLite might pick it for them.
IS_CHECKABLE = ~(column("imported", Boolean) & ~column("is_from_here", Boolean))
# A bound zero would keep a query from using the index that has this condition.
HAS_LAUGHS = column("laughs") > sa.literal_column("0")
HAS_CLAIM = column("claimed_thread_id").is_not(None)
_IS_BY_NEWCOMER = column("tenure").is_not(None)

# Everything about a learned message but its text.
messages = _table(
    "messages",
    Column("sequence", SERIAL, primary_key=True, autoincrement=False),  # Its first text's id.
    *numbers("id", "guild_id", "channel_id", "time", "version", "text_id"),
    *numbers("thread_id", "author_id", "reply_to", "tenure", "laughs", nullable=True),
    Column("imported", Boolean, nullable=False),
    *numbers("upload_id", "claimed_thread_id", "sender_id", nullable=True),
    *flags("uploaded", "is_from_here", "is_accepted"),
    sa.UniqueConstraint("id", "channel_id", name="messages_by_id"),
    _index("messages_by_arrival", "channel_id", "text_id"),
    _index("messages_by_time", "channel_id", "time", "text_id"),
    _index("messages_by_author", "author_id", "channel_id"),
    _index("messages_by_thread", "thread_id", "time", where=column("thread_id").is_not(None)),
    _index("messages_by_newcomers", "channel_id", "time", "tenure", where=_IS_BY_NEWCOMER),
    _index("messages_by_upload", "upload_id", where=column("upload_id").is_not(None)),
    _index("messages_by_claim", "channel_id", "claimed_thread_id", where=HAS_CLAIM),
    # Without these, a catch-up, a recheck and an expiry would each scan all that was imported.
    _index("messages_to_check", "channel_id", "time", where=IS_CHECKABLE),
    _index("messages_from_discord", "channel_id", "time", where=~column("imported", Boolean)),
    _index("messages_with_laughs", "channel_id", "time", "id", "laughs", where=HAS_LAUGHS),
)

# The senders in each channel's imported chats, and the members who are offered or linked to them.
senders = _table(
    "senders",
    *keys("channel_id", "id"),  # The author's id that an import gives them.
    Column("name", LargeBinary),
    *numbers("offered_to", "member_id", nullable=True),
)

# Rows are only ever added at the end, so that none is moved and leaves a copy behind.
texts = _table(
    "texts",
    Column("id", SERIAL, primary_key=True, autoincrement=False),
    Column("sealed", LargeBinary, nullable=False),
)

# What may never come back: each message up to a version, in a server, a channel or a thread.
tombstones = _table("tombstones", *keys("message_id", "place_id", "version"), *numbers("guild_id"))

# A day's log of the texts that have gone, from which every process learns what to forget.
removals = _table(
    "removals",
    Column("sequence", SERIAL, primary_key=True),
    *numbers("channel_id", "message_id", "text_id", "time"),
    _index("removals_by_channel", "channel_id", "sequence"),
    sqlite_autoincrement=True,
)

# The erasures that have begun and not yet ended.
erasures = _table(
    "erasures",
    Column("sequence", SERIAL, primary_key=True),
    Column("reason", String, nullable=False),
    *numbers("guild_id", nullable=True),
    Column("selection", sa.JSON, nullable=False),
    sqlite_autoincrement=True,
)

# The uploads that have begun and not yet ended. Their messages do not count while they are here.
uploads = _table(
    "uploads",
    *keys("id"),
    *numbers("guild_id", "channel_id", "notice_to"),
    *numbers("learned", nullable=True),
    *flags("is_cancelled"),
)

# Shaney's own posts, without their text. A private thread counts as a channel.
posts = _table(
    "posts",
    *keys("id"),
    *numbers("guild_id", "channel_id", "place_id", "time", "reactions"),
    Column("parts", sa.JSON(none_as_null=True)),
    *numbers("subject_id", nullable=True),  # The member whom it is about, or 0 once they opt out.
    _index("posts_by_channel", "channel_id", "time"),
    _index("posts_by_time", "time"),
)

# Each server's log of who changed or erased what.
audit = _table(
    "audit",
    *keys("guild_id", "id", "channel_id"),
    Column("command", String, primary_key=True),
    *numbers("user_id", "time"),
    Column("detail", LargeBinary, nullable=False),
)

# The backfills under way, at most one for each channel.
backfills = _table(
    "backfills",
    *keys("channel_id"),
    *numbers("request_id", "place_id", "read", "learned"),
    *numbers("report_to", "most", "before_id", nullable=True),
)
