"""Taking messages out, telling the chains so, and keeping them from coming back."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, delete, insert, select

from shaney.clock import DAY, FOREVER
from shaney.models import Deletion
from shaney.store.messages import texts
from shaney.store.schema import channels, messages, posts, removals, tombstones
from shaney.store.store import Session, insert_new

# In place of a message's id in a tombstone:
EVERY_MESSAGE = -1  # of a thread that is gone
WHOLE_CHANNEL = -2  # which was dropped, as only a restore needs to know
ROWS_PER_STEP = 500  # A large erasure goes in steps, so that other writers get their turns.
LOG_LIFETIME = DAY


class Tombstone(NamedTuple):
    guild_id: int
    place_id: int  # Where it holds: a thread, a channel, or the server itself.
    message_id: int
    version: int = FOREVER


def take_deletion(session: Session, deletion: Deletion) -> None:
    """Remove every copy in the server, even of messages that have not arrived yet."""
    guild_id, ids = deletion.guild_id, deletion.message_ids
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
    rows: Sequence[Row[Any]] = session.sql.execute(
        delete(messages).where(condition).returning(messages)
    ).all()
    retire_texts(session, rows)
    return rows


def retire_texts(session: Session, rows: Sequence[Row[Any]]) -> None:
    """Every text that leaves the store leaves here, and is logged."""
    if rows:
        texts.erase(session, [row.text_id for row in rows])
        log = [{"channel_id": r.channel_id, "message_id": r.id, "text_id": r.text_id} for r in rows]
        session.sql.execute(insert(removals).values(time=session.now), log)


def add_tombstones(session: Session, new: Iterable[Tombstone]) -> None:
    insert_new(session.sql, tombstones, [tombstone._asdict() for tombstone in new])


def prune_log(session: Session) -> int:
    """One step of it. Returns how many entries went."""
    oldest = select(removals.c.sequence).order_by(removals.c.sequence).limit(10 * ROWS_PER_STEP)
    some = delete(removals).where(removals.c.sequence.in_(oldest.scalar_subquery()))
    return session.sql.execute(some.where(removals.c.time < session.now - LOG_LIFETIME)).rowcount
