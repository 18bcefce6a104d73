"""Naming some of the stored messages, to count, read or erase them."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from sqlalchemy import ColumnElement, and_, case, func, select

from shaney.store.models import Message
from shaney.store.schema import messages
from shaney.store.store import Session


@dataclass(frozen=True)
class Selection:
    """The messages that meet every condition given."""

    channel_ids: Collection[int] | None = None
    thread_id: int | None = None
    author_id: int | None = None
    ids: Collection[int] | None = None
    since: int | None = None
    expired_at: int | None = None  # Older than this, and not imported.
    as_of: tuple[int, int] | None = None  # Stored by this cursor, or written before this id.

    @property
    def condition(self) -> ColumnElement[bool]:
        row = messages.c
        conditions: list[ColumnElement[bool]] = []
        if self.channel_ids is not None:
            # Adding zero steers the planner to the author's index, which is the narrower.
            channel_id = row.channel_id if self.author_id is None else row.channel_id + 0
            conditions.append(channel_id.in_(self.channel_ids))
        if self.thread_id is not None:
            conditions.append(row.thread_id == self.thread_id)
        if self.author_id is not None:
            conditions.append(row.author_id == self.author_id)
        if self.ids is not None:
            conditions.append(row.id.in_(self.ids))
        if self.since is not None:
            conditions.append(row.time >= self.since)
        if self.expired_at is not None:
            conditions += [row.time < self.expired_at, ~row.imported]
        if self.as_of is not None:
            conditions.append((row.sequence <= self.as_of[0]) | (row.id < self.as_of[1]))
        if not conditions:
            raise ValueError("a selection needs a condition")
        return and_(*conditions)


def count(session: Session, selection: Selection, at_most: int | None = None) -> int:
    rows = select(messages.c.sequence).where(selection.condition).limit(at_most).subquery()
    return session.sql.execute(select(func.count()).select_from(rows)).scalar_one()


def count_by_channel(session: Session, selection: Selection) -> dict[int, int]:
    query = select(messages.c.channel_id, func.count()).where(selection.condition)
    return dict(session.sql.execute(query.group_by(messages.c.channel_id)).all())


def oldest_first(session: Session, selection: Selection) -> Iterator[Message]:
    query = select(messages).where(selection.condition)
    file_order_or_id = case((messages.c.imported, messages.c.sequence), else_=messages.c.id)
    query = query.order_by(messages.c.time, file_order_or_id)
    for row in session.sql.execute(query.execution_options(yield_per=2000)):
        yield Message(
            row.id,
            row.guild_id,
            row.channel_id,
            row.thread_id,
            row.author_id,
            row.time,
            session.cipher.open(row.text),
            row.version,
            row.imported,
            row.reply_to,
        )
