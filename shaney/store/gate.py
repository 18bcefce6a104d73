"""The one way in, for live messages, edits, history and imports alike.

What it stores does not depend on the order of events, or on how often each is repeated.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from functools import partial
from operator import attrgetter

from sqlalchemy import bindparam, insert, select

from shaney.clock import FOREVER, first_id_at
from shaney.store import erasing
from shaney.store.models import FIRST_MADE_UP_ID, UNKNOWN_TIME, Channel, Member, Message
from shaney.store.schema import channels, disabled_stretches, members, messages, tombstones
from shaney.store.store import Session

LARGEST_BATCH = 2000

_CHANNELS = select(channels).where(channels.c.id.in_(bindparam("channels")))
_MEMBERS = select(members).where(members.c.id.in_(bindparam("authors")))
_STORED = select(messages).where(messages.c.id.in_(bindparam("ids")))
_DISABLED = select(disabled_stretches).where(
    disabled_stretches.c.channel_id.in_(bindparam("channels"))
)
_IN_DELETED_THREAD = (tombstones.c.message_id == erasing.EVERY_MESSAGE) & (
    tombstones.c.place_id.in_(bindparam("threads"))
)
_BURIED = (
    select(tombstones)
    .where(tombstones.c.message_id.in_(bindparam("ids")) | _IN_DELETED_THREAD)
    .order_by(tombstones.c.version)
)


class Verdict(StrEnum):
    LEARNED = "learned"
    EDITED = "edited"
    KNOWN = "already known"
    EMPTY = "with no text to learn"
    OPTED_OUT = "from members who opted out"
    ERASED = "deleted or forgotten earlier"
    UNINVITED = "written while the channel was disabled"
    EXPIRED = "past the channel's retention"


def admit(session: Session, batch: Sequence[Message], *, asked: bool = False) -> Counter[Verdict]:
    """Store what may be stored. Only what an admin `asked` for may predate an enable or reset."""
    gate = _Gate(session, batch, asked)
    verdicts: Counter[Verdict] = Counter()
    admitted: dict[tuple[int, int], Message] = {}
    outdated: list[int] = []
    for message in sorted(batch, key=attrgetter("version"), reverse=True):
        key = message.channel_id, message.id
        verdict = Verdict.KNOWN if key in admitted else gate.judge(message)
        verdicts[verdict] += 1
        if verdict == Verdict.EDITED:
            row = gate.stored[key]
            outdated.append(row.sequence)
            admitted[key] = replace(message, imported=row.imported)
        elif verdict == Verdict.LEARNED or (verdict == Verdict.EMPTY and message.version):
            admitted[key] = message
    if outdated:
        erasing.remove(session, messages.c.sequence.in_(outdated))
    # An edit that left nothing to learn must still keep the earlier versions out.
    emptied = [message for message in admitted.values() if not message.text]
    erasing.bury(session, [(m.guild_id, m.channel_id, m.id, m.version) for m in emptied])
    _insert(session, [message for message in admitted.values() if message.text])
    return verdicts


class _Gate:
    """All that bears on one batch, read in a few queries."""

    def __init__(self, session: Session, batch: Sequence[Message], asked: bool) -> None:
        self._session = session
        self._asked = asked
        wanted = {
            "ids": [message.id for message in batch],
            "channels": list({message.channel_id for message in batch}),
            "authors": list({message.author_id for message in batch}),
            "threads": list({message.thread_id for message in batch}),
        }
        run = partial(session.sql.execute, parameters=wanted)
        self._channels = {row.id: Channel(*row) for row in run(_CHANNELS)}
        self._members = {row.id: Member(*row) for row in run(_MEMBERS)}
        self.stored = {(row.channel_id, row.id): row for row in run(_STORED)}
        self._buried = {(row.place_id, row.message_id): row.version for row in run(_BURIED)}
        self._disabled = defaultdict(list)
        for row in run(_DISABLED):
            self._disabled[row.channel_id].append(range(row.start_id, row.end_id))

    def judge(self, message: Message) -> Verdict:
        channel = self._channels.get(message.channel_id)
        member = self._members.get(message.author_id)
        if channel is None:
            return Verdict.UNINVITED
        position = _position(message)
        if member and (member.opted_out or (position is not None and position < member.learn_from)):
            return Verdict.OPTED_OUT
        if self._is_buried(message):
            return Verdict.ERASED
        if (message.channel_id, message.id) in self.stored:
            return Verdict.EDITED if self._is_newer(message) else Verdict.KNOWN
        if position is not None and not self._was_invited(channel, position):
            return Verdict.UNINVITED
        age = self._session.now - message.time
        if channel.retention and age > channel.retention and not message.imported:
            return Verdict.EXPIRED
        return Verdict.LEARNED if message.text else Verdict.EMPTY

    def _is_buried(self, message: Message) -> bool:
        return bool(self._buried) and any(
            self._buried.get((place_id, message_id), -1) >= message.version
            for place_id in (message.channel_id, message.thread_id)
            for message_id in (message.id, erasing.EVERY_MESSAGE)
        )

    def _is_newer(self, message: Message) -> bool:
        row = self.stored[message.channel_id, message.id]
        if message.version != row.version or message.imported or row.imported:
            return bool(message.version > row.version)
        return message.text != self._session.cipher.open(row.text)

    def _was_invited(self, channel: Channel, position: int) -> bool:
        return (self._asked or position >= channel.learn_from) and not any(
            position in stretch for stretch in self._disabled[channel.id]
        )


def _position(message: Message) -> int | None:
    """When a message was written, as a Discord id. None if its file does not tell."""
    if message.imported and message.time != UNKNOWN_TIME:
        return min(max(first_id_at(message.time), 0), FOREVER - 1)
    return None if message.imported and message.id >= FIRST_MADE_UP_ID else message.id


def _insert(session: Session, new: Sequence[Message]) -> None:
    sealed = session.cipher.seal([message.text for message in new])
    rows = [
        {
            "id": message.id,
            "guild_id": message.guild_id,
            "channel_id": message.channel_id,
            "thread_id": message.thread_id,
            "author_id": message.author_id,
            "time": message.time,
            "version": message.version,
            "imported": message.imported,
            "reply_to": message.reply_to,
            "text": text,
        }
        for message, text in zip(new, sealed, strict=True)
    ]
    if rows:
        session.sql.execute(insert(messages), rows)
