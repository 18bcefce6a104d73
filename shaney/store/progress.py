"""How far each channel's history has been read: its mark, its recheck and its backfill."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from sqlalchemy import Select, bindparam, delete, func, insert, select, update

from shaney.clock import FOREVER, time_of
from shaney.models import Backfill, MessageRef, Place, Selection
from shaney.store.messages import selections
from shaney.store.schema import backfills, channels, messages
from shaney.store.store import Session

_MOVE_MARK = (
    update(channels)
    .where(channels.c.id == bindparam("channel"), channels.c.read_to < bindparam("newest"))
    .values(read_to=bindparam("newest"))
)
_PLACE_ID = func.coalesce(messages.c.thread_id, messages.c.channel_id).label("place_id")
_FROM_DISCORD = select(
    messages.c.id, messages.c.version, messages.c.guild_id, messages.c.channel_id, _PLACE_ID
).where(~messages.c.imported)


def mark(session: Session, channel_id: int) -> int:
    """An id up to which nothing that may be learned unasked has been missed."""
    row = session.sql.execute(select(channels).where(channels.c.id == channel_id)).first()
    return max(row.read_to, row.learn_from) if row else 0


def move_marks(session: Session, newest_ids: Mapping[int, int]) -> None:
    if marks := [{"channel": key, "newest": newest} for key, newest in newest_ids.items()]:
        session.sql.execute(_MOVE_MARK, marks)


def rechecked_to(session: Session, channel_id: int) -> int:
    return session.sql.scalar(select(channels.c.rechecked_to).filter_by(id=channel_id)) or 0


def save_recheck(session: Session, channel_id: int, reached: int) -> None:
    session.sql.execute(update(channels).filter_by(id=channel_id).values(rechecked_to=reached))


def originals(session: Session, guild_id: int, ids: Sequence[int]) -> list[MessageRef]:
    these = messages.c.id.in_(ids) & (messages.c.guild_id == guild_id)
    return _originals(session, _FROM_DISCORD.where(these))


def originals_before(
    session: Session, channel_id: int, before_id: int, most: int
) -> list[MessageRef]:
    """Newest first."""
    row = messages.c
    earlier = (row.time <= time_of(before_id)) & (row.id + 0 < before_id)
    query = _FROM_DISCORD.where(row.channel_id == channel_id, earlier)
    return _originals(session, query.order_by(row.time.desc(), row.id.desc()).limit(most))


def originals_within(session: Session, place: Place, ids: range) -> list[MessageRef]:
    during = messages.c.time.between(time_of(ids.start), time_of(ids.stop))
    return [o for o in _originals(session, _from_place(place).where(during)) if o.id in ids]


def newest_in(session: Session, place: Place, before_id: int) -> MessageRef | None:
    row = messages.c
    earlier = (row.time <= time_of(before_id)) & (row.id + 0 < before_id)
    query = _from_place(place).where(earlier).order_by(row.time.desc()).limit(1)
    return next(iter(_originals(session, query)), None)


def oldest_id(session: Session, channel_id: int) -> int | None:
    """Of the messages from the channel itself."""
    row = messages.c
    own = (row.channel_id == channel_id) & row.thread_id.is_(None) & ~row.imported & (row.time > 0)
    oldest: int | None = session.sql.scalar(select(row.id).where(own).order_by(row.time).limit(1))
    return oldest


def newest_id(session: Session, channel_id: int) -> int:
    return max((each.id for each in originals_before(session, channel_id, FOREVER, 1)), default=0)


def examples(session: Session, selection: Selection, most: int) -> list[MessageRef]:
    query = _FROM_DISCORD.where(selections.condition(selections.parts(selection)[-1]))
    return _originals(session, query.limit(most))


def _from_place(place: Place) -> Select[*tuple[Any, ...]]:
    if place.id == place.channel_id:
        return _FROM_DISCORD.where(
            messages.c.channel_id == place.id, messages.c.thread_id.is_(None)
        )
    return _FROM_DISCORD.where(messages.c.thread_id == place.id)


def _originals(session: Session, query: Select[*tuple[Any, ...]]) -> list[MessageRef]:
    rows = session.sql.execute(query)
    return [MessageRef(key, version, Place(*place)) for key, version, *place in rows]


def every_backfill(session: Session) -> list[Backfill]:
    return [Backfill(*row) for row in session.sql.execute(select(backfills))]


def find_backfill(session: Session, channel_id: int) -> Backfill | None:
    row = session.sql.execute(select(backfills).where(backfills.c.channel_id == channel_id)).first()
    return Backfill(*row) if row else None


def save_backfill(session: Session, backfill: Backfill) -> None:
    end_backfill(session, backfill.channel_id)
    session.sql.execute(insert(backfills).values(asdict(backfill)))


def end_backfill(session: Session, channel_id: int, request_id: int | None = None) -> None:
    this = delete(backfills).where(backfills.c.channel_id == channel_id)
    session.sql.execute(this.where(backfills.c.request_id == request_id) if request_id else this)
