"""What a chain reads: its channels' messages from the newest back, and each change since.

An imported text may be very long, so a page is bounded by its bytes as well as by its rows.
"""

from bisect import bisect
from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Integer, Row, bindparam, exists, func, select, tuple_

from shaney.clock import FOREVER
from shaney.models import Selection
from shaney.store.messages.selections import IS_PROVISIONAL, TEXT_BYTES, condition
from shaney.store.rows import AnySelect, select_fields
from shaney.store.schema import channels, messages, removals, state, texts
from shaney.store.store import Session
from shaney.voice import ChatMessage
from shaney.voice.index.voice import excerpt

Ids = Collection[int]
Age = tuple[int, int]  # A message's time, and its text's id to break ties.
NEWEST: Age = (FOREVER, FOREVER)
OLDEST: Age = (-FOREVER, 0)
PAGE_BYTES = 40_000  # A page ends with the text that passes this.

# Built once, since most of these run before every utterance.
_LAST_REMOVAL = select(func.coalesce(func.max(removals.c.sequence), 0)).scalar_subquery()
_CURSOR = select(state.c.last_text, _LAST_REMOVAL)
# Texts are looked up one by one: for a join, PostgreSQL may scan them all on every page.
_SEALED, _BYTES = (
    select(column).where(texts.c.id == messages.c.text_id).scalar_subquery()
    for column in (texts.c.sealed, TEXT_BYTES)
)
_CHAT_MESSAGES = select_fields(
    ChatMessage,
    messages,
    text=_SEALED,
    key=messages.c.text_id,
    author=func.coalesce(messages.c.author_id, 0),
    place=func.coalesce(messages.c.thread_id, messages.c.channel_id),
    reply_to=func.coalesce(messages.c.reply_to, 0),
).where(bindparam("with_provisional", False) | ~IS_PROVISIONAL)
_LIMIT = bindparam("limit", type_=Integer)
_CHANNELS = bindparam("channels", type_=BigInteger)
_AGE = tuple_(messages.c.time, messages.c.text_id)
_NEWEST_FIRST = (messages.c.time.desc(), messages.c.text_id.desc())

_IN_CHANNEL = messages.c.channel_id == bindparam("channel")
_IN_CHANNELS = messages.c.channel_id.in_(_CHANNELS)
_IS_OLDER = tuple_(bindparam("time"), bindparam("text_id")) > _AGE
_IS_BETWEEN = _IN_CHANNELS & _IS_OLDER & (tuple_(bindparam("since"), bindparam("since_id")) <= _AGE)
_IS_ADDED = _IN_CHANNELS & (messages.c.text_id > bindparam("added"))
_IS_REMOVED = removals.c.channel_id.in_(_CHANNELS) & (removals.c.sequence > bindparam("removed"))

_NEWEST = _CHAT_MESSAGES.where(_IN_CHANNEL).order_by(*_NEWEST_FIRST).limit(_LIMIT)
_OLDER = select(messages).where(messages.c.channel_id == channels.c.id, _IS_OLDER)
_NTH_OLDER = _OLDER.order_by(*_NEWEST_FIRST).limit(1).offset(bindparam("skipped"))
_NTH_AGE = [_NTH_OLDER.with_only_columns(column).scalar_subquery() for column in _AGE.clauses]
_NTH_AGES = select(*_NTH_AGE).where(channels.c.id.in_(_CHANNELS))
_BETWEEN = _CHAT_MESSAGES.where(_IS_BETWEEN)
_BETWEEN_SIZES = _BETWEEN.with_only_columns(*_AGE.clauses, _BYTES).order_by(*_NEWEST_FIRST)
_IN_SPAN = _CHAT_MESSAGES.where(_IS_ADDED, messages.c.text_id <= bindparam("until")).limit(_LIMIT)
_ADDED = _IN_SPAN.order_by(messages.c.text_id)
_LAST_ADDED = _IN_SPAN.order_by(messages.c.text_id.desc())
_SIZES_OF = {each: each.with_only_columns(_BYTES) for each in (_ADDED, _LAST_ADDED)}
_REMOVED = select(removals.c.message_id, removals.c.text_id).where(_IS_REMOVED).limit(_LIMIT)
_HAS_ADDED = exists().where(_IS_ADDED, messages.c.id != bindparam("except_id"))
_HAS_CHANGED = select(_HAS_ADDED | exists().where(_IS_REMOVED))


class Cursor(NamedTuple):
    """A point in the store's history, from which a reader can ask what has changed."""

    added: int  # The id of the latest text.
    removed: int  # The sequence number of the latest removal.


def cursor(session: Session) -> Cursor:
    return Cursor(*session.sql.execute(_CURSOR).one())


def older(
    session: Session, channel_ids: Ids, than: Age, each: int
) -> tuple[list[ChatMessage], Age]:
    """Read the next page back from an age, with at most `each` messages from each channel.

    Returns the messages, and the age back to which none is missing.
    """
    bound = {"channels": list(channel_ids), "time": than[0], "text_id": than[1]}
    nths = session.sql.execute(_NTH_AGES, bound | {"skipped": each - 1})
    reach = max(((time, text_id) for time, text_id in nths if text_id), default=OLDEST)
    between = bound | {"since": reach[0], "since_id": reach[1]}
    sizes = session.sql.execute(_BETWEEN_SIZES, between).all()
    if (count := _page_length(sizes)) < len(sizes):
        reach = (sizes[count - 1].time, sizes[count - 1].text_id)
        between |= {"since": reach[0], "since_id": reach[1]}
    return _read(session, _BETWEEN, between), reach


def added(
    session: Session,
    channel_ids: Ids,
    after: int,
    limit: int,
    *,
    is_last: bool = False,
    with_provisional: bool = False,
) -> tuple[list[ChatMessage], bool]:
    """Read a page of the messages stored or edited after a text id, and say if more may remain.

    It is the first page, in order of arrival, or else the last, newest first. Only a search for
    what to erase may read it `with_provisional` messages.
    """
    query = _LAST_ADDED if is_last else _ADDED
    values = {"channels": list(channel_ids), "limit": limit, "with_provisional": with_provisional}
    # No index has several channels in one order, so all that a query covers is sorted. It covers
    # a short span of text ids, which is widened until that fills a page.
    last, span = cursor(session).added, limit
    while True:
        start = max(after, last - span) if is_last else after
        values |= {"added": start, "until": start + span}
        sizes = session.sql.execute(_SIZES_OF[query], values).all()
        if len(sizes) == limit or after + span >= last:
            break
        span *= 4
    count = _page_length(sizes)
    page = _read(session, query, values | {"limit": count}) if count else []
    return page, count == limit or count < len(sizes)


def newest(session: Session, channel_id: int, limit: int) -> list[ChatMessage]:
    latest = _read(session, _NEWEST, {"channel": channel_id, "limit": limit})
    return [message._replace(text=excerpt(message.text)) for message in latest]


def removed(session: Session, channel_ids: Ids, after: int, limit: int) -> Sequence[Row[int, int]]:
    values = {"channels": list(channel_ids), "removed": after, "limit": limit}
    return session.sql.execute(_REMOVED, values).all()


def covered_ids(session: Session, selection: Selection, reach: Age, limit: int) -> Sequence[int]:
    query = select(messages.c.id).where(condition(selection), reach <= _AGE)
    return session.sql.scalars(query.limit(limit)).all()


def held_back_ids(session: Session, channel_ids: Ids, newcomer_time: int) -> Sequence[int]:
    """List the ids of the messages that newcomers have written or edited lately."""
    row = messages.c
    lately = session.now - newcomer_time
    is_edit = (row.version > lately) & (row.tenure + row.version - row.time < newcomer_time)
    is_by_newcomer = (row.tenure < newcomer_time) & (row.time > lately - newcomer_time)
    is_held = is_by_newcomer & ((row.time > lately) | is_edit)
    here = messages.c.channel_id.in_(channel_ids)
    return session.sql.scalars(select(messages.c.id).where(here, is_held)).all()


def has_changed(session: Session, channel_ids: Ids, since: Cursor, except_id: int = 0) -> bool:
    values = {"channels": list(channel_ids), "except_id": except_id, **since._asdict()}
    return bool(session.sql.scalar(_HAS_CHANGED, values))


def _page_length(sizes: Sequence[Row[*tuple[Any, ...]]]) -> int:
    """Count the rows up to the one that passes `PAGE_BYTES`. Each ends with its text's size."""
    return min(bisect(list(accumulate(row[-1] for row in sizes)), PAGE_BYTES) + 1, len(sizes))


def _read(session: Session, query: AnySelect, values: dict[str, Any]) -> list[ChatMessage]:
    rows = session.sql.execute(query, values).all()
    return [ChatMessage(session.cipher.open(sealed), *rest) for sealed, *rest in rows]
