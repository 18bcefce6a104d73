"""The one way in, for live messages, edits, history and imports alike.

What it stores does not depend on the order of events, or on how often each is repeated.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

from sqlalchemy import Row, bindparam, select, update

from shaney.clock import FOREVER, first_id_at
from shaney.models import FIRST_MADE_UP_ID, UNKNOWN_TIME, Member, Message
from shaney.store.messages import removals, senders, texts
from shaney.store.messages.removals import EVERY_MESSAGE, Tombstone
from shaney.store.messages.selections import ALL_WITH_TEXT, IS_PROVISIONAL
from shaney.store.rows import insert_rows, select_fields, stored_fields, update_messages
from shaney.store.schema import channels, members, messages, state, stretches, tombstones
from shaney.store.store import Session
from shaney.wording import Outcome

MAX_BATCH = 2000

_NOT_IN_THE_ROW = ("text", "is_ignored", "is_addressed", "sender")
_COLUMNS = stored_fields(Message, messages, except_for=_NOT_IN_THE_ROW)
_column_values = attrgetter(*_COLUMNS)
_CHANNELS = select(channels).where(channels.c.id.in_(bindparam("channels")))
_MEMBERS = select_fields(Member, members).where(members.c.id.in_(bindparam("authors")))
_STORED = (
    select(messages, ALL_WITH_TEXT.c.texts_sealed, IS_PROVISIONAL.label("is_provisional"))
    .select_from(ALL_WITH_TEXT)
    .where(messages.c.id.in_(bindparam("ids")))
)
_DISABLED = select(stretches).where(stretches.c.channel_id.in_(bindparam("channels")))
_OF_MESSAGES = tombstones.c.message_id.in_(bindparam("ids"))
_IN_THREADS = tombstones.c.place_id.in_(bindparam("threads"))
_OF_THREADS = (tombstones.c.message_id == EVERY_MESSAGE) & _IN_THREADS
_TOMBSTONES = select(tombstones).where(_OF_MESSAGES | _OF_THREADS).order_by(tombstones.c.version)


def admit(
    session: Session, batch: Sequence[Message], *, asked: bool = False, upload_id: int | None = None
) -> Counter[Outcome]:
    """Store the messages that may be stored, and count the verdicts.

    Only what an admin `asked` for may be older than a channel's enabling or reset.
    """
    batch = senders.with_links(session, _without_early_calls(session, batch))
    gate = _Gate(session, batch, asked)
    seen_before = [message for message in batch if message.id in gate.stored]
    gate.displace_provisional(seen_before, upload_id)
    gate.update_imports(seen_before)
    verdicts: Counter[Outcome] = Counter()
    judged = set()
    new, ignored = [], []
    for message in sorted(batch, key=attrgetter("version"), reverse=True):
        key = message.channel_id, message.id
        verdict = Outcome.KNOWN if key in judged else gate.judge(message)
        verdicts[verdict] += 1
        if verdict == Outcome.LEARNED:
            new.append(message)
        if verdict == Outcome.IGNORED and not asked:  # So that no later backfill learns it.
            ignored.append(Tombstone(message.guild_id, message.guild_id, message.id))
        if message.version and not message.imported and key not in judged:
            gate.erase_stale_copies(message, verdict)
        if verdict == Outcome.EDITED:
            gate.edit(message)
        judged.add(key)
    removals.add_tombstones(session, ignored)
    if new:
        _insert(session, new, upload_id)
    senders.add_names(session, [message for message in batch if message.sender])
    return verdicts


def would_learn(session: Session, batch: Sequence[Message]) -> bool:
    batch = _without_early_calls(session, batch)
    gate = _Gate(session, batch, asked=True)
    return any(gate.judge(message) == Outcome.LEARNED for message in batch)


def _without_early_calls(session: Session, batch: Sequence[Message]) -> Sequence[Message]:
    """Empty the messages that called the bot while its privacy policy said that none was kept."""
    if not any(message.is_addressed for message in batch):
        return batch
    start = session.sql.execute(select(state.c.addressed_from)).scalar_one()
    return [
        replace(m, text="") if m.is_addressed and (_position(m) or 0) < start else m for m in batch
    ]


class _Gate:
    def __init__(self, session: Session, batch: Sequence[Message], asked: bool) -> None:
        self._session = session
        self._asked = asked
        wanted: dict[str, list[Any]] = {
            "ids": [message.id for message in batch],
            "channels": list({message.channel_id for message in batch}),
            "authors": list({message.author_id for message in batch}),
            "threads": list({message.thread_id for message in batch}),
        }
        run = partial(session.sql.execute, parameters=wanted)
        self._channels = {row.id: row for row in run(_CHANNELS)}
        self._members = {row.id: Member(*row) for row in run(_MEMBERS)}
        self._erased_to = {(row.place_id, row.message_id): row.version for row in run(_TOMBSTONES)}
        self.stored = defaultdict(list)
        for row in run(_STORED):
            self.stored[row.id].append(row)
            wanted["channels"].append(row.channel_id)  # An edit may have named only its thread.
        self._disabled = defaultdict(list)
        for row in run(_DISABLED):
            self._disabled[row.channel_id].append(range(row.start_id, row.end_id))

    def judge(self, message: Message) -> Outcome:
        channel = self._channels.get(message.channel_id)
        member = self._members.get(message.author_id)
        position = _position(message)
        if member and (member.opted_out or (position is not None and position < member.learn_from)):
            return Outcome.OPTED_OUT
        if self._is_erased(message):
            return Outcome.ERASED
        if message.id in self.stored and (verdict := self._compare(message)):
            return verdict
        if channel is None or not self._is_learnable_at(channel, position):
            return Outcome.UNINVITED
        if message.is_ignored:
            return Outcome.IGNORED
        if not message.imported and self._has_expired(channel, message.time):
            return Outcome.EXPIRED
        return Outcome.LEARNED if self._may_keep_text(message, channel.id) else Outcome.EMPTY

    def displace_provisional(self, batch: Sequence[Message], upload_id: int | None) -> None:
        """Remove another upload's provisional rows of messages that would be learned without them.

        Otherwise such a message would pass as known, and be lost if that upload never finished.
        """
        displaced = []
        for message in batch:
            row = self._row_of(message)
            if row and row.is_provisional and row.upload_id != upload_id:
                self.stored[message.id].remove(row)
                if self.judge(message) == Outcome.LEARNED:
                    displaced.append(row.sequence)
                else:
                    self.stored[message.id].append(row)
        if displaced:
            removals.remove(self._session, messages.c.sequence.in_(displaced))

    def update_imports(self, batch: Sequence[Message]) -> None:
        """Fill in what a batch adds to earlier imports: their place, sender and count of laughs."""
        origins, authors, laughs = [], [], []
        for message in batch:
            row = self._row_of(message)
            if not row or not row.imported:
                continue
            if _corrects_origin(message, row):
                is_from_here = message.is_from_here or not message.imported
                thread_id = message.thread_id if is_from_here else row.thread_id
                place = {"is_from_here": is_from_here, "thread_id": thread_id}
                claim = {"claimed_thread_id": message.claimed_thread_id, "time": message.time}
                origins.append({"row": row.sequence, **place, **claim})
            gains_sender = row.author_id is None and (message.author_id or 0) >= FIRST_MADE_UP_ID
            if gains_sender and self._text(row) == message.text:
                authors.append({"row": row.sequence, "author_id": message.author_id})
            if message.laughs and row.laughs is None:
                laughs.append({"row": row.sequence, "laughs": message.laughs})
        for changes in (origins, authors, laughs):
            update_messages(self._session.sql, changes)

    def edit(self, message: Message) -> None:
        """Replace a stored text. If nothing is left to learn, the earlier versions stay out."""
        (row,) = filter(partial(_is_same_row, message), self.stored[message.id])
        this = messages.c.sequence == row.sequence
        if self._may_keep_text(message, row.channel_id):
            removals.retire_texts(self._session, [row])
            (text_id,) = texts.add(self._session, [message.text])
            edited = update(messages).where(this).values(text_id=text_id, version=message.version)
            self._session.sql.execute(edited)
        else:
            removals.remove(self._session, this)
            self._add_tombstone(message, message.guild_id)

    def erase_stale_copies(self, edited: Message, verdict: Outcome) -> None:
        """Erase an edited message's imported copies, whose channels must not get the new text."""
        for row in self.stored.get(edited.id, ()):
            is_copy = row.guild_id == edited.guild_id and not _is_same_row(edited, row)
            if is_copy and self._text(row) != edited.text:
                removals.remove(self._session, messages.c.sequence == row.sequence)
                self._add_tombstone(edited, row.channel_id)
        if verdict == Outcome.EMPTY:
            self._add_tombstone(edited, edited.guild_id)

    def _add_tombstone(self, message: Message, place_id: int) -> None:
        tombstone = Tombstone(message.guild_id, place_id, message.id, message.version)
        removals.add_tombstones(self._session, [tombstone])

    def _is_erased(self, message: Message) -> bool:
        if not self._erased_to:
            return False
        return any(
            self._erased_to.get((place_id, message_id), -1) >= message.version
            for place_id in (message.guild_id, message.channel_id, message.thread_id)
            for message_id in (message.id, EVERY_MESSAGE)
        )

    def _compare(self, message: Message) -> Outcome | None:
        """Judge a message by the stored rows with its id, or return None if they settle nothing."""
        rows = self.stored[message.id]
        for row in filter(partial(_is_same_row, message), rows):
            is_newer = message.version > row.version
            # A new nickname can make an unedited message a mention, and so change its text.
            is_comparable = message.text and not (
                message.imported or row.imported or message.is_ignored or message.is_addressed
            )
            if message.version == row.version and is_comparable:
                is_newer = message.text != self._text(row)
            return Outcome.EDITED if is_newer else Outcome.KNOWN
        for row in rows:
            is_edited_since = row.guild_id == message.guild_id and row.version > message.version
            if is_edited_since and message.text != self._text(row):
                return Outcome.ERASED
        return None

    def _row_of(self, message: Message) -> Row[Any] | None:
        rows = self.stored.get(message.id, ())
        return next((row for row in rows if row.channel_id == message.channel_id), None)

    def _text(self, row: Row[Any]) -> str:
        return self._session.cipher.open(row.sealed)

    def _has_expired(self, channel: Row[Any], time: int) -> bool:
        if channel.retention and self._session.now - time > channel.retention:
            return True
        return time < channel.expired_to and not self._asked

    def _is_learnable_at(self, channel: Row[Any], position: int | None) -> bool:
        if position is None:
            return True
        is_in_time = self._asked or position >= channel.learn_from
        return is_in_time and not self._is_shut_out(channel.id, position)

    def _may_keep_text(self, message: Message, channel_id: int) -> bool:
        """Whether a message has a text to learn. An edited one was written at its edit."""
        edited_at = message.version
        was_shut_out = edited_at and self._is_shut_out(channel_id, first_id_at(edited_at))
        return bool(message.text) and not (message.is_ignored or was_shut_out)

    def _is_shut_out(self, channel_id: int, position: int) -> bool:
        return any(position in stretch for stretch in self._disabled.get(channel_id, ()))


def _insert(session: Session, new: Sequence[Message], upload_id: int | None) -> None:
    pairs = zip(texts.add(session, [message.text for message in new]), new, strict=True)
    # A message's sequence number is the id of its first text.
    rows = [(text_id, text_id, upload_id, *_column_values(message)) for text_id, message in pairs]
    insert_rows(session.sql, messages, ["sequence", "text_id", "upload_id", *_COLUMNS], rows)


def _corrects_origin(message: Message, row: Row[Any]) -> bool:
    """Whether a message changes the place of its imported row. Discord outranks a file."""
    if message.imported:
        return not row.is_from_here and (message.is_from_here or bool(message.claimed_thread_id))
    return not row.is_from_here or row.thread_id != message.thread_id


def _is_same_row(message: Message, row: Row[Any]) -> bool:
    """Whether a row with the message's id is the message itself, and not an imported copy.

    An edit in a thread whose channel is not known gives the thread as its channel.
    """
    return message.channel_id in (row.channel_id, row.thread_id)


def _position(message: Message) -> int | None:
    if message.imported and message.time != UNKNOWN_TIME:
        return min(max(first_id_at(message.time), 0), FOREVER - 1)
    if message.imported and message.id >= FIRST_MADE_UP_ID:
        return None
    return message.id
