"""The senders in a channel's imported chats: their names, and their links to members.

A linked sender's messages have the member as their author, so that whatever goes by author covers
them. A name goes with its last message. A link stays, so that an opt-out holds for later imports.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import ColumnElement, Row, delete, exists, func, select, update

from shaney.models import Message, Sender, made_up_author
from shaney.store.messages.selections import WITH_TEXT
from shaney.store.rows import insert_new
from shaney.store.schema import guilds, messages, senders, texts
from shaney.store.store import Session

_MAX_NAME_LENGTH = 90  # Discord suggests up to 100 characters, and a number may follow.

_IS_THEIRS = (
    (messages.c.channel_id == senders.c.channel_id)
    & (messages.c.author_id == func.coalesce(senders.c.member_id, senders.c.id))
    & (func.coalesce(messages.c.sender_id, messages.c.author_id) == senders.c.id)
    & messages.c.imported
)
_HAS_MESSAGES = exists().where(_IS_THEIRS)


class Preview(NamedTuple):
    """What a member is shown of the messages that are offered to them."""

    total: int
    samples: Sequence[str]
    last_sequence: int  # Later ones are no part of it.


def with_links(session: Session, batch: Sequence[Message]) -> Sequence[Message]:
    """Give each imported message the member, if any, who is now linked to its sender."""
    if not (imported := [message for message in batch if message.imported]):
        return batch
    linked = select(senders).where(_of_any(imported), senders.c.member_id.is_not(None))
    members = {(row.channel_id, row.id): row.member_id for row in session.sql.execute(linked)}
    ignored = session.sql.scalar(select(guilds.c.ignored_members).filter_by(id=batch[0].guild_id))

    def with_link(message: Message) -> Message:
        sender_id = message.sender_id or message.author_id
        if message.imported and (member_id := members.get((message.channel_id, sender_id))):
            is_ignored = bool(message.sender) and member_id in (ignored or ())  # Not a backup's.
            return replace(message, author_id=member_id, sender_id=sender_id, is_ignored=is_ignored)
        if message.sender_id:  # It is from a backup, and its link has since been undone.
            return replace(message, author_id=sender_id, sender_id=None, is_accepted=False)
        return message

    return list(map(with_link, batch))


def add_names(session: Session, batch: Sequence[Message]) -> None:
    """Keep the names of some messages' senders, if they have imports here and no name yet."""
    if not batch:
        return
    names = {(each.channel_id, each.sender_id or each.author_id): each.sender for each in batch}
    insert_new(session.sql, senders, [{"channel_id": key[0], "id": key[1]} for key in names])
    nameless = _of_any(batch) & senders.c.name.is_(None)
    for row in session.sql.execute(select(senders).where(nameless, _HAS_MESSAGES)).all():
        if name := names.get((row.channel_id, row.id)):
            words = name.encode(errors="replace").decode().split()  # It may hold half an emoji.
            sealed = session.cipher.seal_one(" ".join(words)[:_MAX_NAME_LENGTH] or "?")
            session.sql.execute(update(senders).where(_is(row)).values(name=sealed))
    session.sql.execute(delete(senders).where(nameless).filter_by(member_id=None))


def prune(session: Session, batch: Collection[Message | Row[int]] | None = None) -> None:
    """Erase the names that have no messages left: all, or those of some messages' senders."""
    unused = [~_HAS_MESSAGES, *([] if batch is None else [_of_any(batch)])]
    session.sql.execute(delete(senders).where(*unused).filter_by(member_id=None))
    session.sql.execute(update(senders).where(*unused).values(name=None, offered_to=None))


def in_channel(session: Session, channel_id: int) -> list[Sender]:
    """List a channel's senders. Namesakes get numbers, as in "Alex (2)"."""
    named = select(senders).filter_by(channel_id=channel_id).where(senders.c.name.is_not(None))
    seen: Counter[str] = Counter()
    found: dict[str, Sender] = {}
    for row in session.sql.execute(named.order_by(senders.c.id)):
        label = name = session.cipher.open(row.name)
        while label in found:
            seen[name] += 1
            label = f"{name} ({seen[name] + 1})"
        found[label] = Sender(channel_id, row.id, label, row.offered_to, row.member_id)
    return sorted(found.values(), key=lambda sender: sender.name.casefold())


def recall(session: Session, channel_id: int, name: str) -> None:
    """Keep a name that an import of an earlier format had only hashed, if it has messages here."""
    author_id = made_up_author(session.cipher.fingerprint, name)
    add_names(session, [Message(0, 0, channel_id, None, author_id, 0, "", sender=name)])


def offer(session: Session, sender: Sender, member_id: int) -> None:
    session.sql.execute(update(senders).where(_is(sender)).values(offered_to=member_id))


def preview(session: Session, sender: Sender) -> Preview:
    theirs = select(texts.c.sealed).select_from(WITH_TEXT).where(_is(sender), _IS_THEIRS)
    totals = theirs.with_only_columns(func.count(), func.coalesce(func.max(messages.c.sequence), 0))
    total, last_sequence = session.sql.execute(totals).one()
    # At random, so that a forger cannot tell which will be shown.
    samples = session.sql.scalars(theirs.order_by(func.random()).limit(5))
    return Preview(total, list(map(session.cipher.open, samples)), last_sequence)


def accept(session: Session, sender: Sender, last_sequence: int) -> bool:
    """Link a sender to the member whom they were offered to, and say if that offer still stood."""
    is_open = _is(sender) & (senders.c.offered_to == sender.offered_to)
    linking = update(messages).where(is_open, _IS_THEIRS)
    linking = linking.values(author_id=sender.offered_to, sender_id=sender.id)
    session.sql.execute(linking.values(is_accepted=messages.c.sequence <= last_sequence))
    linked = update(senders).where(is_open).values(member_id=sender.offered_to, offered_to=None)
    return bool(session.sql.execute(linked).rowcount)


def unlink(session: Session, sender: Sender) -> None:
    theirs = update(messages).where(_is(sender), _IS_THEIRS)
    session.sql.execute(theirs.values(author_id=sender.id, sender_id=None, is_accepted=False))
    session.sql.execute(update(senders).where(_is(sender)).values(member_id=None, offered_to=None))


def _is(sender: Sender | Row[int]) -> ColumnElement[bool]:
    return (senders.c.channel_id == sender.channel_id) & (senders.c.id == sender.id)


def _of_any(batch: Collection[Message | Row[int]]) -> ColumnElement[bool]:
    is_here = senders.c.channel_id.in_({each.channel_id for each in batch})
    return is_here & senders.c.id.in_({each.sender_id or each.author_id for each in batch})
