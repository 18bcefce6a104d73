"""Importing files into a channel, from the terminal or from an admin's upload."""

import asyncio
from collections import Counter, OrderedDict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from shaney.engine.runtime import Runtime
from shaney.engine.settings import SettingsCache
from shaney.errors import ShaneyError
from shaney.imports import corpus, dates, files
from shaney.imports.options import Overrides
from shaney.imports.records import Record
from shaney.imports.survey import Survey, choose
from shaney.models import FIRST_MADE_UP_ID, UNKNOWN_TIME, Channel, Message, Server
from shaney.store.cipher import Cipher
from shaney.store.messages import gate, selections
from shaney.store.messages.gate import Verdict
from shaney.text.cleaning import recleaned, tidy
from shaney.wording import counted

# The limits of an upload.
LARGEST_FILE = 25_000_000
LIMITS = files.Limits(entries=20_000, unpacked_bytes=250_000_000)
QUOTA_MESSAGES = 250_000  # For each server.
QUOTA_BYTES = 25_000_000
EVERY_CHAT = "*"

_MESSAGES_PER_STEP = 250
_BUCKETS = 2**21
_PRIME = 2**32 - 5
_REPLIES_REACH = 10_000  # Messages back.


class Importer:
    """Turns surveyed files into messages for the gate.

    What has no Discord id gets a made-up one, keyed so that it tells no name and no text.
    """

    def __init__(
        self, cipher: Cipher, server: Server, channel: Channel, *, uploaded: bool = False
    ) -> None:
        self._cipher = cipher
        self._server = server
        self._channel = channel
        self._uploaded = uploaded
        self._made_up = lru_cache(maxsize=10_000)(self._make_up)
        self._by_own_id: OrderedDict[str, int] = OrderedDict()  # For other services' replies.
        self.outcomes: Counter[str] = Counter()

    def messages(
        self, surveys: Sequence[Survey], advance: Callable[[int], None] = lambda _: None
    ) -> Iterator[Message]:
        """Yield the messages of the chosen chats, and count the others in `outcomes`."""
        for survey in surveys:
            batches = survey.corpus.batches(advance, survey.chosen, _MESSAGES_PER_STEP)
            for _, of_one_file in groupby(batches, key=lambda batch: batch.file):
                repeats = _Repeats()
                for batch in of_one_file:
                    yield from self._messages_of(batch, repeats)

    def _messages_of(self, batch: corpus.Batch, repeats: "_Repeats") -> Iterator[Message]:
        self.outcomes.update(batch.skipped)
        for record in batch.records:
            if message := self._message(record, repeats):
                yield message
            else:
                self.outcomes[Verdict.EMPTY] += 1

    def _message(self, record: Record, repeats: "_Repeats") -> Message | None:
        tidied = tidy(record.text)
        if not tidied and record.as_written is None:
            return None
        message_id = record.checked_id()
        if message_id is None:
            message_id = self._id_by_content(record, tidied, repeats)
        if not (text := recleaned(tidied)):
            return None
        author_id = record.checked_author()
        if author_id is None and record.author:
            author_id = self._made_up(f"author {record.author!a}")
        chat = (record.chat.id or record.chat.name) if record.chat else None
        conversation = (chat, record.thread)
        return Message(
            message_id,
            self._channel.guild_id,
            self._channel.id,
            self._made_up(f"thread {conversation!a}") if any(conversation) else None,
            author_id,
            record.checked_time() or UNKNOWN_TIME,
            text,
            imported=True,
            reply_to=self._link(record, message_id),
            uploaded=self._uploaded,
            is_ignored=author_id in self._server.ignored_members,
        )

    def _id_by_content(self, record: Record, tidied: str, repeats: "_Repeats") -> int:
        """Make up an id that is the same on every import, and differs for each repeat in a file.

        Stores remember messages by it, so it must not change when the reading of a file does.
        """
        if record.as_written is not None:
            tidied = tidy(record.as_written)
        time = record.time
        moment = UNKNOWN_TIME
        if isinstance(time, dates.Moment) and time.written:
            key = self._cipher.fingerprint(f"{record.author!a} {time.written} {tidied}")
        else:
            written = time.written if isinstance(time, dates.Dated) else str(time or "").strip()
            moment = dates.as_usual(written) or record.checked_time() or UNKNOWN_TIME
            author = ascii(record.author) if record.is_foreign else record.checked_author()
            key = self._cipher.fingerprint(f"{author} {moment} {tidied}")
        if time and not moment:
            moment = key  # Its time is known only as written, which the key stands for.
        count = repeats.next(key, moment) if tidied else 0
        return FIRST_MADE_UP_ID + (key + count) % FIRST_MADE_UP_ID

    def _link(self, record: Record, message_id: int) -> int | None:
        """Return the id of the message that a record replies to, if that is known."""
        if not (record.is_foreign and record.id):
            return record.checked_reply_to()
        self._by_own_id[f"{record.chat} {record.id}"] = message_id
        if len(self._by_own_id) > _REPLIES_REACH:
            self._by_own_id.popitem(last=False)
        return self._by_own_id.get(f"{record.chat} {record.reply_to}")

    def _make_up(self, name: str) -> int:
        return FIRST_MADE_UP_ID + self._cipher.fingerprint(name)


class _Repeats:
    """Counts how often the same message has come at the same time, in a fixed space."""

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


class Upload(NamedTuple):
    """A file that an admin has attached, and the conversation that they chose from it."""

    name: str
    size: int
    download: Callable[[], Awaitable[bytes]]
    chat: str | None


class Findings(NamedTuple):
    """What an upload holds, for the admin to confirm."""

    formats: list[str]
    chats: list[str]
    messages: int
    authorless: int
    quota_left: int  # Messages, afterwards.


class Uploads:
    """Imports the files that admins upload, one at a time and only ever in memory."""

    def __init__(self, runtime: Runtime, settings: SettingsCache) -> None:
        self._runtime = runtime
        self._settings = settings
        self._turn = asyncio.Lock()

    async def examine(self, channel: Channel, upload: Upload) -> Findings:
        """Check an upload and describe it. Nothing is kept, so `take` downloads it again."""
        async with self._turn:
            survey, quota_left = await self._survey(channel, upload)
        return Findings(
            sorted({file.format for file in survey.corpus.files}),
            sorted(chat.name for chat in survey.chosen if chat),
            survey.total(survey.messages),
            survey.total(survey.authorless),
            quota_left,
        )

    async def take(self, channel: Channel, upload: Upload) -> Counter[str]:
        """Import an upload, and count the messages learned and those skipped for each reason."""
        runtime = self._runtime
        server = self._settings.server(channel.guild_id)
        importer = Importer(runtime.store.cipher, server, channel, uploaded=True)
        async with self._turn:
            survey, _ = await self._survey(channel, upload)
            messages = importer.messages([survey])
            while batch := await runtime.compute_step(_next_batch, messages):
                importer.outcomes.update(await runtime.write(gate.admit, batch, asked=True))
        return importer.outcomes

    async def _survey(self, channel: Channel, upload: Upload) -> tuple[Survey, int]:
        """Survey an upload, and return with it how many messages the quota would have left."""
        if upload.size > LARGEST_FILE:
            raise ShaneyError(
                f"I take up to {LARGEST_FILE // 10**6} MB. Export it without media, or zip it."
            )
        entry = files.in_memory(upload.name, await upload.download(), LIMITS)
        survey = Survey(await asyncio.to_thread(corpus.open_entry, entry, Overrides()))
        steps = survey.steps()
        while await self._runtime.compute_step(next, steps, False):
            if survey.messages.total() > 10 * QUOTA_MESSAGES:
                raise ShaneyError("That file holds far more than a server may upload.")
        names = [upload.chat] if upload.chat and upload.chat != EVERY_CHAT else []
        choose([survey], names, upload.chat == EVERY_CHAT, channel.id)
        count, size = await self._runtime.read(selections.upload_totals, channel.guild_id)
        left = QUOTA_MESSAGES - count - survey.total(survey.messages)
        if left < 0 or size + survey.total(survey.characters) > QUOTA_BYTES:
            raise ShaneyError(
                f"That would pass this server's quota of {QUOTA_MESSAGES:,} uploaded messages or "
                f"{QUOTA_BYTES // 10**6} MB of text. It has {counted(count)} so far. Whoever "
                "hosts me can import more with `shaney import`."
            )
        return survey, left


def _next_batch(messages: Iterator[Message]) -> list[Message]:
    return list(islice(messages, _MESSAGES_PER_STEP))
