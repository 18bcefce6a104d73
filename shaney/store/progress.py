"""How far each channel's history has been read: its mark, its recheck and its backfill.

The `refs_` lookups find every message that can be compared with a channel's history, which includes
imports from that very channel. The rest find only what came from Discord, as a file can be forged.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict

from sqlalchemy import ColumnElement, bindparam, case, delete, func, insert, select, update

from shaney.clock import time_of
from shaney.models import Backfill, MessageRef, Place, Selection
from shaney.store.messages import selections
from shaney.store.messages.removals import ROWS_PER_STEP
from shaney.store.rows import AnySelect, place_of, select_fields
from shaney.store.schema import HAS_CLAIM, IS_CHECKABLE, backfills, channels, messages
from shaney.store.store import Session

_IS_BEHIND = (channels.c.id == bindparam("channel")) & (channels.c.read_to < bindparam("newest"))
_MOVE_MARK = update(channels).where(_IS_BEHIND).values(read_to=bindparam("newest"))
_PLACE_ID = func.coalesce(messages.c.thread_id, messages.c.channel_id).label("place_id")
_REFS = select(*messages.c["id", "version", "imported", "guild_id", "channel_id"], _PLACE_ID)
_CHECKABLE = _REFS.where(IS_CHECKABLE)
_FROM_DISCORD = _REFS.where(~messages.c.imported)
_NEWEST_FIRST = (messages.c.time.desc(), messages.c.id.desc())
_BACKFILLS = select_fields(Backfill, backfills)


def mark(session: Session, channel_id: int) -> int:
    """Return the id up to which the channel has been read without missing a message."""
    row = session.sql.execute(select(channels).where(channels.c.id == channel_id)).first()
    return max(row.read_to, row.learn_from) if row else 0


def move_marks(session: Session, newest_ids: Mapping[int, int]) -> None:
    marks = [{"channel": channel_id, "newest": newest} for channel_id, newest in newest_ids.items()]
    if marks:
        session.sql.execute(_MOVE_MARK, marks)


def rechecked_to(session: Session, channel_id: int) -> int:
    return session.sql.scalar(select(channels.c.rechecked_to).filter_by(id=channel_id)) or 0


def save_recheck(session: Session, channel_id: int, reached: int) -> None:
    session.sql.execute(update(channels).filter_by(id=channel_id).values(rechecked_to=reached))


def refs_by_id(session: Session, guild_id: int, ids: Sequence[int]) -> list[MessageRef]:
    these = messages.c.id.in_(ids) & (messages.c.guild_id == guild_id)
    return _refs(session, _CHECKABLE.where(these))


def refs_before(session: Session, channel_id: int, before_id: int, limit: int) -> list[MessageRef]:
    query = _CHECKABLE.where(messages.c.channel_id == channel_id, _is_before(before_id))
    return _refs(session, query.order_by(*_NEWEST_FIRST).limit(limit))


def refs_within(session: Session, place: Place, ids: range) -> list[MessageRef]:
    during = messages.c.time.between(time_of(ids.start), time_of(ids.stop))
    refs = _refs(session, _CHECKABLE.where(_is_in(place), during))
    return [ref for ref in refs if ref.id in ids]


def newest_in(session: Session, place: Place, before_id: int) -> MessageRef | None:
    query = _FROM_DISCORD.where(_is_in(place), _is_before(before_id))
    return next(iter(_refs(session, query.order_by(messages.c.time.desc()).limit(1))), None)


def oldest_id(session: Session, channel_id: int) -> int | None:
    """Return the id of the oldest stored message of the channel itself, without its threads."""
    row = messages.c
    own = (row.channel_id == channel_id) & row.thread_id.is_(None) & ~row.imported & (row.time > 0)
    return session.sql.scalars(select(row.id).where(own).order_by(row.time).limit(1)).first()


def newest_id(session: Session, channel_id: int) -> int:
    query = select(messages.c.id).where(messages.c.channel_id == channel_id, ~messages.c.imported)
    return session.sql.scalar(query.order_by(*_NEWEST_FIRST).limit(1)) or 0


def examples(session: Session, selection: Selection) -> list[MessageRef]:
    if not (parts := selections.split(selection)):
        return []
    return _refs(session, _FROM_DISCORD.where(selections.condition(parts[-1])).limit(3))


def all_backfills(session: Session) -> list[Backfill]:
    return [Backfill(*row) for row in session.sql.execute(_BACKFILLS)]


def find_backfill(session: Session, channel_id: int) -> Backfill | None:
    row = session.sql.execute(_BACKFILLS.where(backfills.c.channel_id == channel_id)).first()
    return Backfill(*row) if row else None


def save_backfill(session: Session, backfill: Backfill) -> None:
    end_backfill(session, backfill.channel_id)
    session.sql.execute(insert(backfills).values(asdict(backfill)))


def end_backfill(session: Session, channel_id: int, request_id: int | None = None) -> None:
    """Remove a channel's backfill. With a `request_id`, one from another request stays."""
    this = delete(backfills).where(backfills.c.channel_id == channel_id)
    if request_id:
        this = this.where(backfills.c.request_id == request_id)
    session.sql.execute(this)


def _is_before(before_id: int) -> ColumnElement[bool]:
    # Adding zero steers the planner away from the index by id, to the one by time.
    return (messages.c.time <= time_of(before_id)) & (messages.c.id + 0 < before_id)


def _is_in(place: Place) -> ColumnElement[bool]:
    if place.id == place.channel_id:
        return (messages.c.channel_id == place.id) & messages.c.thread_id.is_(None)
    return messages.c.thread_id == place.id


def _refs(session: Session, query: AnySelect) -> list[MessageRef]:
    rows = session.sql.execute(query)
    return [MessageRef(row.id, row.version, place_of(row), row.imported) for row in rows]


def channels_with_claims(session: Session, channel_ids: Collection[int]) -> list[int]:
    first = select(messages.c.sequence).where(HAS_CLAIM).limit(1)
    return [key for key in channel_ids if session.sql.scalar(first.filter_by(channel_id=key))]


def settle_claims(session: Session, channel_id: int, places: Collection[Place]) -> bool:
    """Settle a batch of the threads that exports claim to come from. Return whether there were any.

    A file could name any place, and asking for that place's history would bring its words here.
    """
    row = messages.c
    here = (row.channel_id == channel_id) & HAS_CLAIM
    thread_id = session.sql.scalar(select(row.claimed_thread_id).where(here).limit(1))
    if thread_id is None:
        return False
    some = select(row.sequence).where(here, row.claimed_thread_id == thread_id).limit(ROWS_PER_STEP)
    settling = update(messages).where(row.sequence.in_(some)).values(claimed_thread_id=None)
    place_ids = {place.id for place in places}
    if thread_id in place_ids:
        # Outside a forum, the message that a thread was started from is in the channel itself.
        is_starter = row.id == (thread_id if channel_id in place_ids else 0)
        in_thread = case((is_starter, None), else_=row.claimed_thread_id)
        settling = settling.values(is_from_here=True, thread_id=in_thread)
    session.sql.execute(settling)
    return True
