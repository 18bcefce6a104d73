"""Erasures as stored jobs: one transaction begins each, and steps finish it."""

from dataclasses import replace

from sqlalchemy import delete, insert, select

from shaney.models import Deletion, Erasure, Reason, Selection
from shaney.store.messages import feed, removals, selections, uploads
from shaney.store.schema import erasures, messages
from shaney.store.settings import channel_ids_in, drop_channels, note_expiry, note_reset, opt_out
from shaney.store.store import Session


def begin(session: Session, erasure: Erasure) -> tuple[int, Erasure]:
    """Store an erasure, and keep what it covers from being learned from now on.

    Return its number, and the erasure narrowed to the messages that are stored so far.
    """
    selection = erasure.selection
    guild_id = erasure.guild_id or 0
    if erasure.reason == Reason.OPT_OUT and selection.author_id:
        opt_out(session, selection.author_id)
    elif erasure.reason == Reason.THREAD_GONE and selection.thread_id:
        if channel_ids_in(session, guild_id):
            gone = removals.Tombstone(guild_id, selection.thread_id, removals.EVERY_MESSAGE)
            removals.add_tombstones(session, [gone])
    elif erasure.reason == Reason.RESET:
        note_reset(session, selection.channel_ids or (), erasure.at)
    elif erasure.reason == Reason.EXPIRY:
        note_expiry(session, selection.channel_ids or (), selection.expired_at or 0)
    elif erasure.reason == Reason.CHANNEL_GONE:
        drop_channels(session, selection.channel_ids or ())
    # The gate keeps out the rest of what an opt-out covers, and imports do not expire.
    if erasure.reason in (Reason.RESET, Reason.FORGET, Reason.CHANNEL_GONE):
        uploads.cancel_in(session, selection.channel_ids or ())
    selection = replace(selection, stored_by=feed.cursor(session).added)
    row = {"reason": erasure.reason, "guild_id": erasure.guild_id, "selection": vars(selection)}
    number = session.sql.execute(insert(erasures).returning(erasures.c.sequence), row).scalar_one()
    return number, replace(erasure, selection=selection)


def step(session: Session, erasure: Erasure) -> int:
    covered = select(messages.c.sequence).where(selections.condition(erasure.selection))
    rows = removals.remove(session, messages.c.sequence.in_(covered.limit(removals.ROWS_PER_STEP)))
    if erasure.reason == Reason.THREAD_GONE and rows:
        # Their imported copies go too, unless it was only a file that put an id in this thread.
        message_ids = [row.id for row in rows if not row.imported]
        removals.apply_deletion(session, Deletion(rows[0].guild_id, None, message_ids))
        removals.keep_out(session, [row for row in rows if row.imported])
    elif erasure.reason in (Reason.OPT_OUT, Reason.FORGET):  # Not even a backfill brings them back.
        removals.keep_out(session, rows)
    return len(rows)


def end(session: Session, number: int) -> None:
    session.sql.execute(delete(erasures).where(erasures.c.sequence == number))


def under_way(session: Session, guild_id: int | None = None) -> dict[int, Erasure]:
    """Return the unfinished erasures by number: all, or those that may reach one server."""
    query = select(erasures)
    if guild_id:
        query = query.where(erasures.c.guild_id.is_(None) | (erasures.c.guild_id == guild_id))
    return {
        row.sequence: Erasure(Reason(row.reason), Selection(**row.selection), row.guild_id)
        for row in session.sql.execute(query)
    }
