"""Uploads become provisional, imports can be from their own channel, and restores are announced.

Messages gain a count of laughs, and those that call the bot are learned from this moment on.
Servers gain a language, and words that they allow.
"""

import sqlalchemy as sa
from alembic import op

from shaney.clock import first_id_at, now

revision = "3"
down_revision = "2"


def _index_where(condition: sa.ColumnElement[bool], name: str, *columns: str) -> None:
    op.create_index(name, "messages", columns, sqlite_where=condition, postgresql_where=condition)


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())


def upgrade() -> None:
    op.add_column("channels", sa.Column("restored_from", sa.BigInteger))
    op.add_column(
        "guilds", sa.Column("paused_until", sa.BigInteger, nullable=False, server_default="0")
    )
    op.add_column("guilds", sa.Column("language", sa.String))
    op.add_column("guilds", sa.Column("allowed", sa.LargeBinary))
    _add_uploads()
    _add_origins()
    _add_laughs()
    _start_learning_addressed()


def _add_uploads() -> None:
    op.create_table(
        "uploads",
        sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("guild_id", sa.BigInteger, nullable=False),
        sa.Column("channel_id", sa.BigInteger, nullable=False),
        sa.Column("notice_to", sa.BigInteger, nullable=False),
        sa.Column("learned", sa.BigInteger),
        _flag("is_cancelled"),
    )
    op.add_column("messages", sa.Column("upload_id", sa.BigInteger))
    _index_where(sa.column("upload_id").is_not(None), "messages_by_upload", "upload_id")


def _add_origins() -> None:
    op.add_column("messages", _flag("is_from_here"))
    op.add_column("messages", sa.Column("claimed_thread_id", sa.BigInteger))
    imported, is_from_here = (sa.column(name, sa.Boolean) for name in ("imported", "is_from_here"))
    has_claim = sa.column("claimed_thread_id").is_not(None)
    _index_where(has_claim, "messages_by_claim", "channel_id", "claimed_thread_id")
    _index_where(~(imported & ~is_from_here), "messages_to_check", "channel_id", "time")
    # Some stores of format 2 lack this one.
    op.drop_index("messages_from_discord", if_exists=True)
    _index_where(~imported, "messages_from_discord", "channel_id", "time")


def _add_laughs() -> None:
    op.add_column("messages", sa.Column("laughs", sa.BigInteger))
    has_laughs = sa.column("laughs") > sa.literal_column("0")
    _index_where(has_laughs, "messages_with_laughs", "channel_id", "time", "id", "laughs")


def _start_learning_addressed() -> None:
    op.add_column("guilds", sa.Column("bot_role_id", sa.BigInteger))
    op.add_column("guilds", sa.Column("bot_names", sa.JSON))
    op.add_column(
        "state", sa.Column("addressed_from", sa.BigInteger, nullable=False, server_default="0")
    )
    state = sa.table("state", sa.column("addressed_from", sa.BigInteger))
    op.execute(state.update().values(addressed_from=first_id_at(now())))
