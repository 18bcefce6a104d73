"""Turning files' records into a channel's messages, for the terminal and for an upload's child."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
from cachetools import FIFOCache

from shaney import models
from shaney.clock import time_of
from shaney.imports import corpus, dates, files
from shaney.imports.corpus import Advance, CorpusFile, batched
from shaney.imports.formats import discord_exporter
from shaney.imports.frozen import tidy
from shaney.imports.options import Format, Overrides
from shaney.imports.records import Chat, Record
from shaney.imports.survey import Survey, choose
from shaney.models import FIRST_MADE_UP_ID, UNKNOWN_TIME, Channel, Identity, Message, Server
from shaney.text.calling import clean_messages, without_name
from shaney.wording import Outcome

_MAX_UPLOADED_LENGTH = 20_000  # Characters. Speaking from more would hold up other servers.
_DISCORD_ID = re.compile(r"[0-9]{1,19}")
_BUCKETS = 2**21
_PRIME = 2**32 - 5


DISCORD_FORMATS = (*discord_exporter.FORMATS, Format.DISCORD_PACKAGE)


EVERY_CHAT = "*"

Hash = Callable[[str], int]


class Importer:
    """A converter of surveyed files into messages for the gate.

    What has no Discord id gets a made-up one, keyed so that it tells no name and no text.
    """

    def __init__(
        self, fingerprint: Hash, server: Server, channel: Channel, bot: Identity, *, uploaded: bool
    ) -> None:
        self._fingerprint = fingerprint
        self._server = server
        self._channel = channel
        self._calls = Calls(bot)
        self._uploaded = uploaded
        self._by_own_id = FIFOCache[str, int](maxsize=10_000)  # For other services' replies.
        self.skipped: Counter[Outcome] = Counter()

    def batches(
        self, surveys: Sequence[Survey], size: int, advance: Advance = lambda _: None
    ) -> Iterator[list[Message]]:
        files = [(file, survey) for survey in surveys for file in survey.corpus.files]
        return batched(chain.from_iterable(self._messages(*each, advance) for each in files), size)

    def _messages(self, file: CorpusFile, survey: Survey, advance: Advance) -> Iterator[Message]:
        repeats = _Repeats()
        for batch in batched(each for each in file.records(advance) if each.chat in survey.chosen):
            # First, since where the newest come first a reply comes before the bot's post.
            self._calls.note_posts(batch)
            for record in batch:
                if self._uploaded and len(record.text) > _MAX_UPLOADED_LENGTH:
                    record.skipped_as = record.skipped_as or Outcome.TOO_LONG
            self.skipped.update(record.skipped_as for record in batch if record.skipped_as)
            kept = [record for record in batch if not record.skipped_as]
            calls = [self._calls.said_to_bot(record, file) for record in kept]
            said = [call or record.text for call, record in zip(calls, kept, strict=True)]
            texts = clean_messages(said, map(bool, calls))
            for record, call, text in zip(kept, calls, texts, strict=True):
                # Also for one that is skipped, which still counts among its repeats.
                message_id = self._id_of(record, repeats)
                if message_id is None or not text:
                    self.skipped[Outcome.EMPTY] += 1
                    continue
                message = self._message(record, message_id, text)
                message.is_addressed = bool(call)
                self._note_origin(message, record.chat or file.lone_chat)
                yield message

    def _note_origin(self, message: Message, chat: Chat | None) -> None:
        """Mark a message whose export is of this very channel, or may be of one of its threads."""
        if message.id >= FIRST_MADE_UP_ID or not (chat and _DISCORD_ID.fullmatch(chat.id)):
            return
        place_id = int(chat.id)
        # A thread is younger than its channel.
        if not self._channel.id <= place_id < FIRST_MADE_UP_ID:
            return
        if place_id == self._channel.id:
            message.is_from_here = True
            message.thread_id = None
        else:
            message.claimed_thread_id = place_id
        message.time = time_of(message.id)  # By this it is found among a page's messages.

    def _message(self, record: Record, message_id: int, text: str) -> Message:
        author_id = record.discord_id(record.author)
        # With a Discord id it is its author's already, though an upload's is yet to be accepted.
        sender = record.name if author_id and self._uploaded else None
        if author_id is None and record.author:
            author_id = models.made_up_author(self._fingerprint, record.author)
            sender = record.name or str(record.author)
        chat = (record.chat.id or record.chat.name) if record.chat else None
        thread_id = None
        if any(conversation := (chat, record.thread)):
            thread_id = FIRST_MADE_UP_ID + self._fingerprint(f"thread {conversation!a}")
        return Message(
            message_id,
            self._channel.guild_id,
            self._channel.id,
            thread_id,
            author_id,
            record.checked_time() or UNKNOWN_TIME,
            text,
            imported=True,
            reply_to=self._link(record, message_id),
            uploaded=self._uploaded,
            is_ignored=author_id in self._server.ignored_members,
            laughs=record.laughs or None,
            sender=sender,
        )

    def _id_of(self, record: Record, repeats: "_Repeats") -> int | None:
        """Return a record's Discord id, or make one up if it has text to make it from.

        That is the same on every import, and differs for each repeat in a file. Stores remember
        messages by it, so it must not change when the reading of a file does.
        """
        if (discord_id := record.discord_id(record.id)) is not None:
            return discord_id
        tidied = tidy(record.text if record.as_written is None else record.as_written)
        if not tidied and record.as_written is None:
            return None
        if record.written_by is not None:
            record = replace(record, author=record.written_by or None)
        time, moment = record.time, UNKNOWN_TIME
        if isinstance(time, dates.Moment) and time.written:
            key = self._fingerprint(f"{record.author!a} {time.written} {tidied}")
        else:
            written = time.written if isinstance(time, dates.Dated) else str(time or "").strip()
            moment = dates.parse(written) or record.checked_time() or UNKNOWN_TIME
            author = ascii(record.author) if record.is_foreign else record.discord_id(record.author)
            key = self._fingerprint(f"{author} {moment} {tidied}")
        if time and not moment:
            moment = key  # Its time is known only as written, which the key stands for.
        count = repeats.next(key, moment) if tidied else 0
        return FIRST_MADE_UP_ID + (key + count) % FIRST_MADE_UP_ID

    def _link(self, record: Record, message_id: int) -> int | None:
        """Return the id of the message that a record replies to, if that is known."""
        if not (record.is_foreign and record.id):
            return record.discord_id(record.reply_to)
        self._by_own_id[f"{record.chat} {record.id}"] = message_id
        return self._by_own_id.get(f"{record.chat} {record.reply_to}")


class _Repeats:
    """A count of how often the same message has come at the same time, in a fixed space."""

    def __init__(self) -> None:
        # NumPy's zeros cost nothing until they are used, and an archive has many small files.
        self._counts = np.zeros(_BUCKETS, np.uint32).data
        self._moments = np.zeros(_BUCKETS, np.uint32).data

    def next(self, fingerprint: int, moment: int) -> int:
        """Count a message, and return how often it has come before."""
        bucket = fingerprint % _BUCKETS
        moment %= _PRIME
        earlier: int = self._counts[bucket] if self._moments[bucket] == moment else 0
        self._counts[bucket] = earlier + 1
        self._moments[bucket] = moment
        return earlier


class Calls:
    """A detector of the records that mention the bot, name it, or reply to one of its posts."""

    def __init__(self, identity: Identity) -> None:
        self._identity = identity
        names = "|".join(map(re.escape, identity.names))
        self._mention = re.compile(
            rf"<@!?{identity.user_id}>|<@&{identity.role_id}>|@(?i:{names})(?!\w)"
        )
        self._post_ids: set[str] = set()

    def note_posts(self, records: Iterable[Record]) -> None:
        """Remember the bot's own posts, since a reply to a command's answer mentions nobody."""
        own = str(self._identity.user_id)
        by_bots = (record for record in records if record.skipped_as is Outcome.BOT and record.id)
        self._post_ids.update(str(post.id) for post in by_bots if str(post.author) == own)

    def said_to_bot(self, record: Record, file: CorpusFile) -> str | None:
        """Return what a record tells the bot, less its name, or None if it does not call it."""
        if not (file.format in DISCORD_FORMATS and (record.chat or file.lone_chat)):
            return None
        if rest := without_name(record.text, self._identity.names):
            return rest
        is_mention = self._mention.search(record.mentions or record.text)
        is_reply = str(record.reply_to) in self._post_ids
        return record.text if is_mention or is_reply else None


class Findings(NamedTuple):
    formats: list[str]
    chats: list[str]
    messages: int
    authorless: int
    characters: int
    left_out: str  # An example of what is around the text, if anything is.


def read_upload(
    entry: files.Entry, chat: str | None, channel_id: int, importer: Importer | None, size: int
) -> Iterator[object]:
    """Yield the findings. With an importer, go on to yield each batch, and last what it skipped."""
    survey = Survey.of(corpus.open_entry(entry, Overrides()))
    choose([survey], [chat] if chat and chat != EVERY_CHAT else [], chat == EVERY_CHAT, channel_id)
    examples = (file.left_out() for file in survey.corpus.files)
    yield Findings(
        sorted({file.format for file in survey.corpus.files}),
        sorted(chosen.name for chosen in survey.chosen if chosen),
        survey.total(survey.messages),
        survey.total(survey.authorless),
        survey.total(survey.characters),
        next(filter(None, examples), ""),
    )
    if importer:
        yield from importer.batches([survey], size)
        yield importer.skipped
