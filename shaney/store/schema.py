"""The tables. Times are microseconds; other bounds are Discord ids, which sort by time."""

import sqlalchemy as sa
from sqlalchemy import BigInteger, Boolean, Column, Index, LargeBinary, String, Table, column, false

FORMAT = "4"  # The newest migration.
KEY_CHECK_TEXT = "shaney"

metadata = sa.MetaData()
INDEXES: list[Index] = []  # In order, since of two that fit a query SQLite takes the later.
_Sequence = BigInteger().with_variant(sa.Integer, "sqlite")


def _index(name: str, *columns: str, where: sa.ColumnElement[bool] | None = None) -> Index:
    INDEXES.append(Index(name, *columns, sqlite_where=where, postgresql_where=where))
    return INDEXES[-1]


# A known text, sealed, which tells a wrong key from the right one.
key_check = Table("key_check", metadata, Column("sealed", LargeBinary, nullable=False))

# A single row of facts about the whole store.
state = Table(
    "state",
    metadata,
    Column("last_text", BigInteger, nullable=False),  # The id of the latest text ever stored.
    Column("dead_bytes", BigInteger, nullable=False),  # Of erased texts, since the last compaction.
    Column("aware_from", BigInteger, nullable=False),  # It knows every choice since this id.
    Column("unaware_from", BigInteger),  # A backup knows no choice made since this id.
    Column("id_key", LargeBinary),  # After a rekey: the key that made-up ids come from, sealed.
    # Messages that call the bot are learned from this id on. Earlier, it promised not to.
    Column("addressed_from", BigInteger, nullable=False, server_default="0"),
)

# Each server's settings, and whether the bot is still in it.
guilds = Table(
    "guilds",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("bot_id", BigInteger),  # The bot last seen there: only its removal starts the clock.
    Column("left_at", BigInteger),
    Column("blocked", LargeBinary),
    Column("filter", String, nullable=False, server_default="slurs"),
    Column("newcomers", BigInteger),
    Column("ignored_members", sa.JSON),
    Column("ignored_roles", sa.JSON),
    Column("paused_until", BigInteger, nullable=False, server_default="0"),
    Column("bot_role_id", BigInteger),
    Column("bot_names", sa.JSON),
    Column("language", String),
    Column("allowed", LargeBinary),
)

# Each channel's settings, and how far its history has been read.
channels = Table(
    "channels",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("guild_id", BigInteger, nullable=False),
    Column("enabled", Boolean, nullable=False),
    Column("learn_from", BigInteger, nullable=False),  # Older messages come only when asked for.
    Column("reset_at", BigInteger, nullable=False, server_default="0"),
    Column("expired_to", BigInteger, nullable=False, server_default="0"),  # A time.
    Column("read_to", BigInteger, nullable=False),  # The mark: nothing up to it was missed.
    Column("rechecked_to", BigInteger, nullable=False, server_default="0"),
    Column("timer", BigInteger, nullable=False),
    Column("chance", sa.Double, nullable=False),
    Column("retention", BigInteger, nullable=False),
    Column("paused_until", BigInteger, nullable=False),
    Column("pauses_learning", Boolean, nullable=False, server_default=false()),
    Column("shared", Boolean, nullable=False, server_default=false()),
    Column("mode", String, nullable=False, server_default="both"),
    Column("is_excluded", Boolean, nullable=False, server_default=false()),
    Column("restored_from", BigInteger),  # A backup's time, until the channel is told of it.
    _index("channels_by_guild", "guild_id"),
)

# Stretches of a channel's time. What was written during one is never learned.
disabled_stretches = Table(
    "disabled_stretches",
    metadata,
    Column("channel_id", BigInteger, primary_key=True),
    Column("start_id", BigInteger, primary_key=True),
    Column("end_id", BigInteger, nullable=False),
    Column("cause", sa.Integer, primary_key=True),
)

# Members' choices, which hold in every server. Only those who made one have a row.
members = Table(
    "members",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("learn_from", BigInteger, nullable=False),
    Column("imitation", Boolean, nullable=False),
)

# Whether Discord can be asked about a message. Written with OR, its index would also seem fit for
# the queries that leave out every import, and SQLite might pick it for them.
IS_CHECKABLE = ~(column("imported", Boolean) & ~column("is_from_here", Boolean))
# A bound zero would keep a query from using the index that has this condition.
HAS_LAUGHS = column("laughs") > sa.literal_column("0")
HAS_CLAIM = column("claimed_thread_id").is_not(None)
_IS_BY_NEWCOMER = column("tenure").is_not(None)

# Everything about a learned message but its text.
messages = Table(
    "messages",
    metadata,
    Column("sequence", _Sequence, primary_key=True, autoincrement=False),  # Its first text's id.
    Column("id", BigInteger, nullable=False),
    Column("guild_id", BigInteger, nullable=False),
    Column("channel_id", BigInteger, nullable=False),
    Column("thread_id", BigInteger),
    Column("author_id", BigInteger),
    Column("time", BigInteger, nullable=False),
    Column("version", BigInteger, nullable=False),
    Column("imported", Boolean, nullable=False),
    Column("text_id", BigInteger, nullable=False),
    Column("reply_to", BigInteger),
    Column("tenure", BigInteger),
    Column("uploaded", Boolean, nullable=False, server_default=false()),
    Column("upload_id", BigInteger),
    Column("is_from_here", Boolean, nullable=False, server_default=false()),
    Column("claimed_thread_id", BigInteger),
    Column("laughs", BigInteger),
    Column("sender_id", BigInteger),
    Column("is_accepted", Boolean, nullable=False, server_default=false()),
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
senders = Table(
    "senders",
    metadata,
    Column("channel_id", BigInteger, primary_key=True),
    Column("id", BigInteger, primary_key=True),  # The author's id that an import gives them.
    Column("name", LargeBinary),
    Column("offered_to", BigInteger),
    Column("member_id", BigInteger),
)

# Rows are only ever added at the end, so that none is moved and leaves a copy behind.
texts = Table(
    "texts",
    metadata,
    Column("id", _Sequence, primary_key=True, autoincrement=False),
    Column("sealed", LargeBinary, nullable=False),
)

# What may never come back: each message up to a version, in a server, a channel or a thread.
tombstones = Table(
    "tombstones",
    metadata,
    Column("message_id", BigInteger, primary_key=True),
    Column("place_id", BigInteger, primary_key=True),
    Column("version", BigInteger, primary_key=True),
    Column("guild_id", BigInteger, nullable=False),
)

# A day's log of the texts that have gone, from which every process learns what to forget.
removals = Table(
    "removals",
    metadata,
    Column("sequence", _Sequence, primary_key=True),
    Column("channel_id", BigInteger, nullable=False),
    Column("message_id", BigInteger, nullable=False),
    Column("text_id", BigInteger, nullable=False),
    Column("time", BigInteger, nullable=False),
    _index("removals_by_channel", "channel_id", "sequence"),
    sqlite_autoincrement=True,
)

# The erasures that have begun and not yet ended.
erasures = Table(
    "erasures",
    metadata,
    Column("sequence", _Sequence, primary_key=True),
    Column("reason", String, nullable=False),
    Column("guild_id", BigInteger),
    Column("selection", sa.JSON, nullable=False),
    sqlite_autoincrement=True,
)

# The uploads that have begun and not yet ended. Their messages do not count while they are here.
uploads = Table(
    "uploads",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("guild_id", BigInteger, nullable=False),
    Column("channel_id", BigInteger, nullable=False),
    Column("notice_to", BigInteger, nullable=False),
    Column("learned", BigInteger),
    Column("is_cancelled", Boolean, nullable=False, server_default=false()),
)

# Shaney's own posts, without their text.
posts = Table(
    "posts",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("guild_id", BigInteger, nullable=False),
    Column("channel_id", BigInteger, nullable=False),  # A private thread counts as a channel.
    Column("place_id", BigInteger, nullable=False),
    Column("time", BigInteger, nullable=False),
    Column("parts", sa.JSON(none_as_null=True)),
    Column("reactions", BigInteger, nullable=False),
    Column("subject_id", BigInteger),  # The member whom it is about, or 0 once they opt out.
    _index("posts_by_channel", "channel_id", "time"),
    _index("posts_by_time", "time"),
)

# Each server's log of who changed or erased what.
audit = Table(
    "audit",
    metadata,
    Column("guild_id", BigInteger, primary_key=True),
    Column("id", BigInteger, primary_key=True),
    Column("channel_id", BigInteger, primary_key=True),
    Column("command", String, primary_key=True),
    Column("user_id", BigInteger, nullable=False),
    Column("time", BigInteger, nullable=False),
    Column("detail", LargeBinary, nullable=False),
)

# The backfills under way, at most one for each channel.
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
