"""What a chain reads: a channel's newest messages, and then each change after a cursor."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import Select, bindparam, func, select

from shaney.store.schema import erasures, messages
from shaney.store.store import Session
from shaney.voice import Heard

# Built once, since these run before every utterance.
_CURSOR = select(
    *(
        select(func.coalesce(func.max(table.c.sequence), 0)).scalar_subquery()
        for table in (messages, erasures)
    )
)
_ENTRIES = select(
    messages.c.text,
    messages.c.id.label("key"),
    messages.c.id,
    func.coalesce(messages.c.author_id, 0),
    func.coalesce(messages.c.thread_id, messages.c.channel_id),
    messages.c.time,
    func.coalesce(messages.c.reply_to, 0),
).where(messages.c.channel_id == bindparam("channel_id"))
_ADDED = _ENTRIES.where(messages.c.sequence > bindparam("after")).order_by(messages.c.sequence)
_FIRST_ADDED = _ADDED.limit(1)
_NEWEST = _ENTRIES.order_by(messages.c.time.desc(), messages.c.sequence.desc())
_ERASED = (
    select(erasures.c.message_id)
    .where(erasures.c.channel_id == bindparam("channel_id"))
    .where(erasures.c.sequence > bindparam("after"))
    .limit(bindparam("most"))
)


class Cursor(NamedTuple):
    """A moment in the store's life."""

    added: int
    erased: int


def cursor(session: Session) -> Cursor:
    return Cursor(*session.sql.execute(_CURSOR).one())


def newest_first(
    session: Session, channel_id: int, author_id: int | None = None, most: int | None = None
) -> Iterator[list[Heard]]:
    query = _NEWEST
    if author_id is not None:
        # Arrival order comes straight from the authors' index, however large the channel.
        query = _ENTRIES.where(messages.c.author_id == author_id)
        query = query.order_by((messages.c.sequence + 0).desc())
    return _batches(session, query.limit(most), channel_id=channel_id)


def added_since(session: Session, channel_id: int, since: Cursor) -> Iterator[list[Heard]]:
    return _batches(session, _ADDED, channel_id=channel_id, after=since.added)


def any_added_since(session: Session, channel_id: int, since: Cursor) -> bool:
    values = {"channel_id": channel_id, "after": since.added}
    return session.sql.execute(_FIRST_ADDED, values).first() is not None


def erased_since(session: Session, channel_id: int, since: Cursor, most: int) -> list[int]:
    values = {"channel_id": channel_id, "after": since.erased, "most": most}
    return list(session.sql.scalars(_ERASED, values))


def changed_channels(session: Session, since: Cursor) -> tuple[set[int], Cursor]:
    changed: set[int] = set()
    for table, after in zip((messages, erasures), since, strict=True):
        # Adding zero keeps the planner from scanning the whole index of channels.
        query = select(table.c.channel_id + 0).where(table.c.sequence > after).distinct()
        changed.update(session.sql.scalars(query))
    return changed, cursor(session)


def _batches(
    session: Session, query: Select[*tuple[Any, ...]], **values: int
) -> Iterator[list[Heard]]:
    unseal = session.cipher.open
    with session.sql.execute(query, values, execution_options={"yield_per": 1000}) as result:
        for rows in result.partitions():
            yield [Heard(unseal(row[0]), *row[1:]) for row in rows]
