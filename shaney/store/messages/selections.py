"""Counting and reading some of the stored messages."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

from sqlalchemy import ColumnElement, and_, case, false, func, null, select

from shaney.models import Message, Selection
from shaney.store.rows import select_fields
from shaney.store.schema import channels, members, messages, texts, uploads
from shaney.store.store import Session

_IDS_PER_STATEMENT = 500

# Whether a message belongs to an upload that has not finished.
IS_PROVISIONAL = messages.c.upload_id.is_not(None) & messages.c.upload_id.in_(select(uploads.c.id))
ALL_WITH_TEXT = messages.join(texts, messages.c.text_id == texts.c.id)
# Nothing that speaks or exports may see a provisional message.
WITH_TEXT = messages.join(texts, (messages.c.text_id == texts.c.id) & ~IS_PROVISIONAL)
TEXT_BYTES = func.length(texts.c.sealed)
_FIELDS = select_fields(
    Message, messages, text=texts.c.sealed, is_ignored=false(), is_addressed=false(), sender=null()
)
_MESSAGES = _FIELDS.select_from(WITH_TEXT)
_COUNTS = select(messages.c.channel_id, func.count()).group_by(messages.c.channel_id)


def condition(selection: Selection) -> ColumnElement[bool]:
    row = messages.c
    conditions: list[ColumnElement[bool]] = []
    if selection.channel_ids is not None:
        # Adding zero steers the planner to a narrower index.
        is_narrower = selection.author_id or selection.thread_id or selection.ids
        channel_id = row.channel_id + 0 if is_narrower else row.channel_id
        conditions.append(channel_id.in_(selection.channel_ids))
    if selection.thread_id is not None:
        conditions.append(row.thread_id == selection.thread_id)
    if selection.author_id is not None:
        conditions.append(row.author_id == selection.author_id)
    if selection.ids is not None:
        conditions.append(row.id.in_(selection.ids))
    if selection.since is not None:
        conditions.append(row.time >= selection.since)
    if selection.expired_at is not None:
        conditions += [row.time < selection.expired_at, ~row.imported]
    if not conditions:
        raise ValueError("a selection needs a condition")
    if selection.stored_by is not None:
        conditions.append(row.sequence + 0 <= selection.stored_by)
    return and_(*conditions)


def split(selection: Selection) -> list[Selection]:
    if selection.ids is None:
        return [selection]
    starts = range(0, len(selection.ids), _IDS_PER_STATEMENT)
    return [replace(selection, ids=selection.ids[at : at + _IDS_PER_STATEMENT]) for at in starts]


def count_by_channel(session: Session, selection: Selection) -> Counter[int]:
    counts: Counter[int] = Counter()
    for part in split(selection):
        counts.update(dict(session.sql.execute(_COUNTS.where(condition(part))).all()))
    return counts


def count_all(session: Session) -> Counter[int]:
    return Counter(dict(session.sql.execute(_COUNTS).all()))


def ids(session: Session, selection: Selection) -> Sequence[int]:
    return session.sql.scalars(select(messages.c.id).where(condition(selection))).all()


def imitable_ids(session: Session, selection: Selection, limit: int) -> Sequence[int]:
    """List the newest ids in a selection that a member may be imitated from.

    An id that an upload has used here is left out until it is accepted, as a forger can choose any.
    """
    other = messages.alias()
    here = (other.c.channel_id + 0).in_(selection.channel_ids or ())
    same = select(other.c.id).where(other.c.id == messages.c.id, here)
    unaccepted = same.where(other.c.uploaded & ~other.c.is_accepted)
    query = select(messages.c.id).where(condition(selection), ~unaccepted.exists())
    newest_first = query.order_by((messages.c.time + 0).desc(), messages.c.text_id.desc())
    return session.sql.scalars(newest_first.limit(limit)).all()


def imitable_authors(session: Session, channel_ids: Collection[int]) -> Sequence[int]:
    here = (messages.c.channel_id + 0).in_(channel_ids)
    theirs = select(messages.c.id).where(messages.c.author_id == members.c.id, here)
    query = select(members.c.id).where(members.c.imitation, theirs.exists())
    return session.sql.scalars(query.order_by(members.c.id)).all()


def upload_totals(session: Session, guild_id: int) -> tuple[int, int]:
    here = messages.c.channel_id.in_(select(channels.c.id).where(channels.c.guild_id == guild_id))
    totals = select(func.count(), func.coalesce(func.sum(TEXT_BYTES), 0))
    uploaded = totals.select_from(ALL_WITH_TEXT).where(here, messages.c.uploaded)
    count, size = session.sql.execute(uploaded).one()
    sealing_overhead = len(session.cipher.seal_one(""))
    return count, size - count * sealing_overhead


def exists(session: Session, selection: Selection) -> bool:
    first = select(messages.c.id).where(condition(selection)).limit(1)
    return session.sql.scalar(first) is not None


def ids_with_texts(session: Session, channel_ids: Sequence[int], wanted: set[str]) -> list[int]:
    # Sealing keeps a text's length, so few need to be opened.
    lengths = [len(sealed) for sealed in session.cipher.seal(list(wanted))]
    query = _MESSAGES.where(condition(Selection(channel_ids)), TEXT_BYTES.in_(lengths))
    return [row.id for row in session.sql.execute(query) if session.cipher.open(row.text) in wanted]


def by_text_id(session: Session, selection: Selection) -> dict[int, Message]:
    query = _MESSAGES.add_columns(messages.c.text_id).where(condition(selection))
    return {text_id: _decrypt(session, values) for *values, text_id in session.sql.execute(query)}


def oldest_first(session: Session, selection: Selection) -> Iterator[Message]:
    file_order_or_id = case((messages.c.imported, messages.c.sequence), else_=messages.c.id)
    query = _MESSAGES.where(condition(selection)).order_by(messages.c.time, file_order_or_id)
    for row in session.sql.execute(query.execution_options(yield_per=2000)):
        yield _decrypt(session, row)


def _decrypt(session: Session, values: Sequence[Any]) -> Message:
    message = Message(*values)  # `select_fields` put them in the order of the fields.
    message.text = session.cipher.open(cast(bytes, message.text))
    return message
