"""Texts get a table of their own, erasures become stored jobs, and servers get settings."""

import sqlalchemy as sa
from alembic import op

from shaney.store.columns import SERIAL, add_columns, flags, index_where, keys, numbers, zeros

revision = "2"
down_revision = "1"

_KEPT = "sequence, id, guild_id, channel_id, thread_id, author_id, time, version, imported"


def upgrade() -> None:
    _split_messages()
    _replace_erasures()
    _extend_channels()
    _extend_servers()


def _split_messages() -> None:
    op.create_table(
        "state",
        *numbers("last_text", "dead_bytes", "aware_from"),
        *numbers("unaware_from", nullable=True),
        sa.Column("id_key", sa.LargeBinary),
    )
    op.execute(
        "INSERT INTO state (last_text, dead_bytes, aware_from) "
        "SELECT coalesce(max(sequence), 0), coalesce(sum(length(text)), 0) * 9, 0 FROM messages"
    )  # The old table counts as dead, so that the file is compacted once.
    op.create_table(
        "texts",
        sa.Column("id", SERIAL, primary_key=True, autoincrement=False),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
    )
    op.execute("INSERT INTO texts SELECT sequence, text FROM messages ORDER BY sequence")
    op.execute(f"CREATE TABLE old_messages AS SELECT {_KEPT} FROM messages")
    op.drop_table("messages")
    op.create_table(
        "messages",
        sa.Column("sequence", SERIAL, primary_key=True, autoincrement=False),
        *numbers("id", "guild_id", "channel_id", "time", "version", "text_id"),
        *numbers("thread_id", "author_id", "reply_to", "tenure", nullable=True),
        sa.Column("imported", sa.Boolean, nullable=False),
        *flags("uploaded"),
        sa.UniqueConstraint("id", "channel_id", name="messages_by_id"),
    )
    op.execute(f"INSERT INTO messages ({_KEPT}, text_id) SELECT *, sequence FROM old_messages")
    op.drop_table("old_messages")
    op.create_index("messages_by_arrival", "messages", ["channel_id", "text_id"])
    op.create_index("messages_by_time", "messages", ["channel_id", "time", "text_id"])
    op.create_index("messages_by_author", "messages", ["author_id", "channel_id"])
    in_a_thread, by_a_newcomer = (sa.column(name).is_not(None) for name in ("thread_id", "tenure"))
    index_where(in_a_thread, "messages_by_thread", "thread_id", "time")
    index_where(by_a_newcomer, "messages_by_newcomers", "channel_id", "time", "tenure")
    index_where(~sa.column("imported", sa.Boolean), "messages_from_discord", "channel_id", "time")


def _replace_erasures() -> None:
    op.drop_table("erasures")  # A log that only running processes read.
    op.create_table(
        "removals",
        sa.Column("sequence", SERIAL, primary_key=True),
        *numbers("channel_id", "message_id", "text_id", "time"),
        sqlite_autoincrement=True,
    )
    op.create_index("removals_by_channel", "removals", ["channel_id", "sequence"])
    erasures = op.create_table(
        "erasures",
        sa.Column("sequence", SERIAL, primary_key=True),
        sa.Column("reason", sa.String, nullable=False),
        sa.Column("guild_id", sa.BigInteger),
        sa.Column("selection", sa.JSON, nullable=False),
        sqlite_autoincrement=True,
    )
    half_erased = sa.text(
        f"SELECT id FROM members WHERE learn_from = {2**63 - 1} "
        "AND EXISTS (SELECT 1 FROM messages WHERE author_id = members.id)"
    )
    for user_id in op.get_bind().scalars(half_erased).all():
        job = {"reason": "opt-out", "selection": {"author_id": user_id}}
        op.get_bind().execute(erasures.insert(), job)


def _extend_channels() -> None:
    add_columns("channels", *zeros("reset_at", "rechecked_to", "expired_to"))
    add_columns("channels", *flags("pauses_learning", "shared", "is_excluded"))
    op.add_column("channels", sa.Column("mode", sa.String, nullable=False, server_default="both"))
    op.execute(f"UPDATE channels SET is_excluded = NOT enabled WHERE learn_from < {2**63 - 1}")
    op.execute("CREATE TABLE earlier AS SELECT * FROM disabled_stretches")
    op.drop_table("disabled_stretches")
    op.create_table(
        "disabled_stretches",
        *numbers("channel_id", "start_id", "end_id"),
        sa.Column("cause", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("channel_id", "start_id", "cause"),
    )
    op.execute("INSERT INTO disabled_stretches SELECT channel_id, start_id, end_id, 0 FROM earlier")
    op.drop_table("earlier")


def _extend_servers() -> None:
    op.add_column("guilds", sa.Column("filter", sa.String, nullable=False, server_default="slurs"))
    ignored = (sa.Column(name, sa.JSON) for name in ("ignored_members", "ignored_roles"))
    add_columns("guilds", *numbers("newcomers", nullable=True), *ignored)
    op.create_table(
        "audit",
        *keys("guild_id", "id", "channel_id"),
        *numbers("user_id", "time"),
        sa.Column("command", sa.String, primary_key=True),
        sa.Column("detail", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "posts",
        *keys("id"),
        *numbers("guild_id", "channel_id", "place_id", "time", "reactions"),
        sa.Column("parts", sa.JSON),
    )
    op.create_index("posts_by_channel", "posts", ["channel_id", "time"])
    op.create_index("posts_by_time", "posts", ["time"])
