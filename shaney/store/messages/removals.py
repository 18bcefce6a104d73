"""Taking messages out, telling the chains so, and keeping them from coming back."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, delete, insert, select

from shaney.clock import DAY, FOREVER
from shaney.models import Deletion
from shaney.store.messages import senders, texts
from shaney.store.rows import insert_new
from shaney.store.schema import channels, messages, posts, removals, tombstones
from shaney.store.store import Session

# These stand in a tombstone in place of a message's id.
EVERY_MESSAGE = -1  # The thread is gone, with all that was in it.
WHOLE_CHANNEL = -2  # The channel was dropped, which only a restore needs to know.

ROWS_PER_STEP = 500  # A large erasure goes in steps, so that other writers get their turns.
LOG_LIFETIME = DAY


class Tombstone(NamedTuple):
    """A record that keeps a message from being learned again, up to some version of it."""

    guild_id: int
    place_id: int  # Where it holds: a thread, a channel, or the server itself.
    message_id: int
    version: int = FOREVER


def apply_deletion(session: Session, deletion: Deletion) -> None:
    """Remove every copy of some messages in a server, and keep out any that arrive later."""
    guild_id, ids = deletion.guild_id, deletion.message_ids
    if deletion.is_local:
        here = messages.c.channel_id == deletion.channel_id
        keep_out(session, remove(session, messages.c.id.in_(ids) & here))
        return
    gone = remove(session, messages.c.id.in_(ids) & (messages.c.guild_id == guild_id))
    session.sql.execute(delete(posts).where(posts.c.id.in_(ids)))
    # Nothing is kept about channels that Shaney was never given, not even ids.
    known = channels.c.guild_id == guild_id
    if deletion.channel_id:
        known = channels.c.id == deletion.channel_id
    if session.sql.scalar(select(channels.c.id).where(known).limit(1)) is None:
        ids = [row.id for row in gone]
    add_tombstones(session, [Tombstone(guild_id, guild_id, message_id) for message_id in ids])


def remove(session: Session, condition: ColumnElement[bool]) -> Sequence[Row[Any]]:
    """Delete the messages that meet a condition, erase their texts, and return their rows."""
    removing = delete(messages).where(condition).returning(messages)
    rows: Sequence[Row[Any]] = session.sql.execute(removing).all()
    retire_texts(session, rows)
    if imported := [row for row in rows if row.imported]:
        senders.prune(session, imported)
    return rows


def retire_texts(session: Session, rows: Sequence[Row[Any]]) -> None:
    """Erase the texts of some rows, and log that for the chains. No text leaves another way."""
    if rows:
        texts.erase(session, [row.text_id for row in rows])
        log = [{"channel_id": r.channel_id, "message_id": r.id, "text_id": r.text_id} for r in rows]
        session.sql.execute(insert(removals).values(time=session.now), log)


def add_tombstones(session: Session, new: Iterable[Tombstone]) -> None:
    insert_new(session.sql, tombstones, [tombstone._asdict() for tombstone in new])


def keep_out(session: Session, rows: Iterable[Row[Any]]) -> None:
    """Keep the messages of some removed rows from coming back to their own channels."""
    add_tombstones(session, [Tombstone(row.guild_id, row.channel_id, row.id) for row in rows])


def prune_log(session: Session) -> int:
    oldest = select(removals.c.sequence).order_by(removals.c.sequence).limit(10 * ROWS_PER_STEP)
    some = delete(removals).where(removals.c.sequence.in_(oldest.scalar_subquery()))
    return session.sql.execute(some.where(removals.c.time < session.now - LOG_LIFETIME)).rowcount


def reaches_back(time: int, now: int) -> bool:
    """Say whether the log surely has every removal since some time."""
    return now - time < LOG_LIFETIME // 2
