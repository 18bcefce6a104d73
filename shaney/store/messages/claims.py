"""The thread that an export claims to come from, until Discord confirms or denies it.

A file could name any place, and asking for that place's history would bring its words here.
"""

from collections.abc import Collection

from sqlalchemy import case, select, update

from shaney.models import Place
from shaney.store.messages.removals import ROWS_PER_STEP
from shaney.store.schema import messages
from shaney.store.store import Session

_HAS_CLAIM = messages.c.claimed_thread_id.is_not(None)


def channels_with_any(session: Session, channel_ids: Collection[int]) -> list[int]:
    first = select(messages.c.sequence).where(_HAS_CLAIM).limit(1)
    return [
        channel_id
        for channel_id in channel_ids
        if session.sql.scalar(first.where(messages.c.channel_id == channel_id)) is not None
    ]


def settle_step(session: Session, channel_id: int, places: Collection[Place]) -> bool:
    """Settle one batch of a channel's claims, given its places, and return whether it had any."""
    row = messages.c
    here = (row.channel_id == channel_id) & _HAS_CLAIM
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
