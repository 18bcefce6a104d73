"""What a chain reads: its channels' messages from the newest back, and each change since."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Row, bindparam, exists, func, select, tuple_

from shaney.clock import FOREVER
from shaney.models import Selection
from shaney.store.messages import selections
from shaney.store.schema import messages, removals, state, texts
from shaney.store.store import Session
from shaney.voice import ChatMessage

Age = tuple[int, int]  # A message's time, and its text's id to break ties.
NEWEST: Age = (FOREVER, FOREVER)
OLDEST: Age = (-FOREVER, 0)

# Built once, since most of these run before every utterance.
_CURSOR = select(
    state.c.last_text, select(func.coalesce(func.max(removals.c.sequence), 0)).scalar_subquery()
)
_HEARD = select(
    texts.c.sealed,
    messages.c.text_id,
    messages.c.id,
    func.coalesce(messages.c.author_id, 0),
    func.coalesce(messages.c.thread_id, messages.c.channel_id),
    messages.c.time,
    func.coalesce(messages.c.reply_to, 0),
).select_from(selections.WITH_TEXT)
_IN_CHANNELS = messages.c.channel_id.in_(bindparam("channels"))
_AGE = tuple_(messages.c.time, messages.c.text_id)
_OLDER = tuple_(bindparam("time"), bindparam("text_id")) > _AGE
_NTH_OLDER = (
    select(messages.c.time, messages.c.text_id)
    .where(messages.c.channel_id == bindparam("channel"), _OLDER)
    .order_by(messages.c.time.desc(), messages.c.text_id.desc())
    .limit(1)
    .offset(bindparam("skipped"))
)
_BETWEEN = _HEARD.where(
    _IN_CHANNELS, _OLDER, tuple_(bindparam("since"), bindparam("since_id")) <= _AGE
)
_ADDED = (
    _HEARD.where(_IN_CHANNELS, messages.c.text_id > bindparam("after"))
    .order_by(messages.c.text_id)
    .limit(bindparam("most"))
)
_REMOVED = (
    select(removals.c.message_id, removals.c.text_id)
    .where(
        removals.c.channel_id.in_(bindparam("channels")), removals.c.sequence > bindparam("after")
    )
    .limit(bindparam("most"))
)
_NEWEST = (
    _HEARD.where(messages.c.channel_id == bindparam("channel"))
    .order_by(messages.c.time.desc(), messages.c.text_id.desc())
    .limit(bindparam("most"))
)
_CHANGED = select(
    exists().where(_IN_CHANNELS, messages.c.text_id > bindparam("added"))
    | exists().where(
        removals.c.channel_id.in_(bindparam("channels")), removals.c.sequence > bindparam("removed")
    )
)


class Cursor(NamedTuple):
    """A moment in the store's life."""

    added: int
    removed: int


def cursor(session: Session) -> Cursor:
    return Cursor(*session.sql.execute(_CURSOR).one())


def older(
    session: Session, channel_ids: Collection[int], than: Age, each: int
) -> tuple[list[ChatMessage], Age]:
    """Up to so many more messages from each channel, and the age back to which none is missing."""
    bound = {"time": than[0], "text_id": than[1]}
    reach = OLDEST
    for channel_id in channel_ids:
        values = bound | {"channel": channel_id, "skipped": each - 1}
        if nth := session.sql.execute(_NTH_OLDER, values).first():
            reach = max(reach, (nth.time, nth.text_id))
    between = bound | {"channels": list(channel_ids), "since": reach[0], "since_id": reach[1]}
    return _opened(session, session.sql.execute(_BETWEEN, between).all()), reach


def added(
    session: Session, channel_ids: Collection[int], after: int, most: int
) -> list[ChatMessage]:
    values = {"channels": list(channel_ids), "after": after, "most": most}
    return _opened(session, session.sql.execute(_ADDED, values).all())


def newest(session: Session, channel_id: int, most: int) -> list[ChatMessage]:
    return _opened(
        session, session.sql.execute(_NEWEST, {"channel": channel_id, "most": most}).all()
    )


def removed(
    session: Session, channel_ids: Collection[int], after: int, most: int
) -> Sequence[Row[int, int]]:
    """Each one's message id and text id."""
    values = {"channels": list(channel_ids), "after": after, "most": most}
    return session.sql.execute(_REMOVED, values).all()


def covered(session: Session, selection: Selection, reach: Age, most: int) -> Sequence[int]:
    """The ids in a selection, from some age on."""
    query = select(messages.c.id).where(selections.condition(selection), reach <= _AGE)
    return session.sql.scalars(query.limit(most)).all()


def held_back(session: Session, channel_ids: Collection[int], newcomer_time: int) -> Sequence[int]:
    """The ids of what newcomers have written or edited lately."""
    row, lately = messages.c, session.now - newcomer_time
    is_edit = (row.version > lately) & (row.tenure + row.version - row.time < newcomer_time)
    could_be = (row.tenure < newcomer_time) & (row.time > lately - newcomer_time)
    is_held = could_be & ((row.time > lately) | is_edit)
    here = messages.c.channel_id.in_(channel_ids)
    return session.sql.scalars(select(messages.c.id).where(here, is_held)).all()


def has_changed(session: Session, channel_ids: Collection[int], since: Cursor) -> bool:
    values = {"channels": list(channel_ids), "added": since.added, "removed": since.removed}
    return bool(session.sql.scalar(_CHANGED, values))


def _opened(session: Session, rows: Sequence[Row[*tuple[Any, ...]]]) -> list[ChatMessage]:
    unseal = session.cipher.open
    return [ChatMessage(unseal(sealed), *rest) for sealed, *rest in rows]
