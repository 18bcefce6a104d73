"""What a chain reads: its channels' messages from the newest back, and each change since.

An imported text may be very long, so a page is bounded by its bytes as well as by its rows.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Row, bindparam, exists, func, select, tuple_

from shaney.clock import FOREVER
from shaney.models import Selection
from shaney.store.messages import selections
from shaney.store.rows import select_fields
from shaney.store.schema import messages, removals, state, texts
from shaney.store.store import Session
from shaney.voice import ChatMessage
from shaney.voice.index.voice import excerpt

Age = tuple[int, int]  # A message's time, and its text's id to break ties.
NEWEST: Age = (FOREVER, FOREVER)
OLDEST: Age = (-FOREVER, 0)
PAGE_BYTES = 40_000  # A page ends with the text that passes this.

# Built once, since most of these run before every utterance.
_LAST_REMOVAL = select(func.coalesce(func.max(removals.c.sequence), 0)).scalar_subquery()
_CURSOR = select(state.c.last_text.label("added"), _LAST_REMOVAL.label("removed"))
_CHAT_MESSAGES = select_fields(
    ChatMessage,
    messages,
    text=texts.c.sealed,
    key=messages.c.text_id,
    author=func.coalesce(messages.c.author_id, 0),
    place=func.coalesce(messages.c.thread_id, messages.c.channel_id),
    reply_to=func.coalesce(messages.c.reply_to, 0),
).select_from(selections.WITH_TEXT)
_TEXT_COLUMN = ChatMessage._fields.index("text")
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
_SIZES = select(
    messages.c.time, messages.c.text_id, func.length(texts.c.sealed).label("bytes")
).select_from(selections.WITH_TEXT)
_IS_BETWEEN = _IN_CHANNELS & _OLDER & (tuple_(bindparam("since"), bindparam("since_id")) <= _AGE)
_BETWEEN = _CHAT_MESSAGES.where(_IS_BETWEEN)
_SIZES_BETWEEN = _SIZES.where(_IS_BETWEEN).order_by(
    messages.c.time.desc(), messages.c.text_id.desc()
)
_IS_ADDED = _IN_CHANNELS & (messages.c.text_id > bindparam("after"))
_ADDED = _CHAT_MESSAGES.where(_IS_ADDED).order_by(messages.c.text_id).limit(bindparam("most"))
_SIZES_ADDED = _SIZES.where(_IS_ADDED).order_by(messages.c.text_id).limit(bindparam("most"))
_REMOVED = (
    select(removals.c.message_id, removals.c.text_id)
    .where(
        removals.c.channel_id.in_(bindparam("channels")), removals.c.sequence > bindparam("after")
    )
    .limit(bindparam("most"))
)
_NEWEST = (
    _CHAT_MESSAGES.where(messages.c.channel_id == bindparam("channel"))
    .order_by(messages.c.time.desc(), messages.c.text_id.desc())
    .limit(bindparam("most"))
)
_LAST_ADDED = (
    _CHAT_MESSAGES.where(_IS_ADDED).order_by(messages.c.text_id.desc()).limit(bindparam("most"))
)
_CHANGED = select(
    exists().where(
        _IN_CHANNELS,
        messages.c.text_id > bindparam("added"),
        messages.c.id != bindparam("except_id"),
    )
    | exists().where(
        removals.c.channel_id.in_(bindparam("channels")), removals.c.sequence > bindparam("removed")
    )
)


class Cursor(NamedTuple):
    """A point in the store's history, from which a reader can ask what has changed."""

    added: int  # The id of the latest text.
    removed: int  # The sequence number of the latest removal.


def cursor(session: Session) -> Cursor:
    """Return the point that the store has reached."""
    row = session.sql.execute(_CURSOR).one()
    return Cursor(added=row.added, removed=row.removed)


def older(
    session: Session, channel_ids: Collection[int], than: Age, each: int
) -> tuple[list[ChatMessage], Age]:
    """Read the next page back from an age, with at most `each` messages from each channel.

    Returns the messages, and the age back to which none is missing.
    """
    bound = {"time": than[0], "text_id": than[1]}
    reach = OLDEST
    for channel_id in channel_ids:
        values = bound | {"channel": channel_id, "skipped": each - 1}
        if nth := session.sql.execute(_NTH_OLDER, values).first():
            reach = max(reach, (nth.time, nth.text_id))
    between = bound | {"channels": list(channel_ids), "since": reach[0], "since_id": reach[1]}
    sizes = session.sql.execute(_SIZES_BETWEEN, between).all()
    if (count := _count_in_a_page(sizes)) < len(sizes):
        last = sizes[count - 1]
        reach = (last.time, last.text_id)
        between |= {"since": last.time, "since_id": last.text_id}
    return _opened(session, session.sql.execute(_BETWEEN, between).all()), reach


def added(
    session: Session, channel_ids: Collection[int], after: int, limit: int
) -> list[ChatMessage]:
    """Read the messages that were stored or edited after a text id, in order of arrival."""
    values = {"channels": list(channel_ids), "after": after, "most": limit}
    return _opened(session, session.sql.execute(_ADDED, values).all())


def added_page(
    session: Session, channel_ids: Collection[int], after: int, limit: int
) -> tuple[list[ChatMessage], bool]:
    """Read as much of what `added` would as fits in a page, and say whether more may remain."""
    values = {"channels": list(channel_ids), "after": after, "most": limit}
    sizes = session.sql.execute(_SIZES_ADDED, values).all()
    count = _count_in_a_page(sizes)
    page = added(session, channel_ids, after, count) if count else []
    return page, count == limit or count < len(sizes)


def last_added(
    session: Session, channel_ids: Collection[int], after: int, limit: int
) -> list[ChatMessage]:
    """Read the last few of what `added` would, newest first, and stop once a page is full."""
    values = {"channels": list(channel_ids), "after": after, "most": limit}
    latest_first = _SIZES_ADDED.order_by(None).order_by(messages.c.text_id.desc())
    count = _count_in_a_page(session.sql.execute(latest_first, values).all())
    if not count:
        return []
    return _opened(session, session.sql.execute(_LAST_ADDED, values | {"most": count}).all())


def newest(session: Session, channel_id: int, limit: int) -> list[ChatMessage]:
    """Read a channel's latest messages, newest first, with only the start of a very long one."""
    values = {"channel": channel_id, "most": limit}
    latest = _opened(session, session.sql.execute(_NEWEST, values).all())
    return [message._replace(text=excerpt(message.text)) for message in latest]


def removed(
    session: Session, channel_ids: Collection[int], after: int, limit: int
) -> Sequence[Row[int, int]]:
    """List the message id and the text id of each removal after a sequence number."""
    values = {"channels": list(channel_ids), "after": after, "most": limit}
    return session.sql.execute(_REMOVED, values).all()


def covered_ids(session: Session, selection: Selection, reach: Age, limit: int) -> Sequence[int]:
    """List the ids of the messages in a selection that are no older than `reach`."""
    query = select(messages.c.id).where(selections.condition(selection), reach <= _AGE)
    return session.sql.scalars(query.limit(limit)).all()


def held_back_ids(
    session: Session, channel_ids: Collection[int], newcomer_time: int
) -> Sequence[int]:
    """List the ids of the messages that newcomers have written or edited lately."""
    row = messages.c
    lately = session.now - newcomer_time
    is_edit = (row.version > lately) & (row.tenure + row.version - row.time < newcomer_time)
    is_by_newcomer = (row.tenure < newcomer_time) & (row.time > lately - newcomer_time)
    is_held = is_by_newcomer & ((row.time > lately) | is_edit)
    here = messages.c.channel_id.in_(channel_ids)
    return session.sql.scalars(select(messages.c.id).where(here, is_held)).all()


def has_changed(
    session: Session, channel_ids: Collection[int], since: Cursor, except_id: int = 0
) -> bool:
    """Whether any of the channels has lost a text since a cursor, or gained one of another id."""
    values = {"channels": list(channel_ids), "except_id": except_id, **since._asdict()}
    return bool(session.sql.scalar(_CHANGED, values))


def _count_in_a_page(sizes: Sequence[Row[int, int, int]]) -> int:
    total = 0
    for count, (_, _, size) in enumerate(sizes, 1):
        total += size
        if total > PAGE_BYTES:
            return count
    return len(sizes)


def _opened(session: Session, rows: Sequence[Row[*tuple[Any, ...]]]) -> list[ChatMessage]:
    unseal = session.cipher.open
    opened = []
    for row in rows:
        values = list(row)
        values[_TEXT_COLUMN] = unseal(values[_TEXT_COLUMN])
        opened.append(ChatMessage._make(values))
    return opened
