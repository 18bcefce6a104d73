"""Importing files into a channel, from the terminal or from an admin's upload."""

import asyncio
import logging
import re
from collections import Counter, OrderedDict
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterator, Sequence
from contextlib import asynccontextmanager
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from shaney.clock import time_of
from shaney.engine.runtime import Runtime
from shaney.engine.settings import SettingsCache
from shaney.errors import ShaneyError
from shaney.imports import corpus, dates, files
from shaney.imports.options import Overrides
from shaney.imports.records import Chat, Record
from shaney.imports.survey import Survey, choose
from shaney.models import FIRST_MADE_UP_ID, UNKNOWN_TIME, Channel, Message, PendingUpload, Server
from shaney.store.cipher import Cipher
from shaney.store.messages import selections, uploads
from shaney.store.messages.gate import Verdict
from shaney.text.cleaning import recleaned, tidy
from shaney.wording import counted

log = logging.getLogger(__name__)

Announce = Callable[[PendingUpload], Awaitable[bool]]  # Posts the notice, and says if it arrived.

# The limits of an upload.
LARGEST_FILE = 25_000_000
LIMITS = files.Limits(entries=20_000, unpacked_bytes=250_000_000, message_characters=100_000)
QUOTA_MESSAGES = 250_000  # For each server.
QUOTA_BYTES = 25_000_000
EVERY_CHAT = "*"

_CANCELLED = "Nothing was imported: messages were erased here meanwhile, which cancels an upload."
_MESSAGES_PER_STEP = 250
_LONGEST_UPLOADED = 20_000  # Characters. Cleaning more would hold up other servers.
_TOO_LONG = f"over {_LONGEST_UPLOADED:,} characters long"
_CHARACTERS_PER_MESSAGE = 400  # Longer messages make a batch shorter.
_DISCORD_ID = re.compile(r"[0-9]{1,19}")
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
        self.has_any_to_check = False  # Whether Discord may know what has become of a message.

    def batches(
        self, surveys: Sequence[Survey], size: int, advance: Callable[[int], None] = lambda _: None
    ) -> Iterator[list[Message]]:
        """Yield the chosen chats' messages, about `size` at a time, and count the rest as outcomes.

        It yields after every short step of reading: an empty list, while a batch is still filling.
        """
        gathered: list[Message] = []
        characters = 0
        for messages in self._steps(surveys, advance):
            gathered += messages
            characters += sum(len(message.text) for message in messages)
            if len(gathered) < size and characters < size * _CHARACTERS_PER_MESSAGE:
                yield []
            else:
                yield gathered
                gathered = []
                characters = 0
        yield gathered

    def _steps(
        self, surveys: Sequence[Survey], advance: Callable[[int], None]
    ) -> Iterator[list[Message]]:
        for survey in surveys:
            batches = survey.corpus.batches(advance, survey.chosen, _MESSAGES_PER_STEP)
            for _, of_one_file in groupby(batches, key=lambda batch: batch.file):
                repeats = _Repeats()
                for batch in of_one_file:
                    yield list(self._messages_of(batch, repeats))

    def _messages_of(self, batch: corpus.Batch, repeats: "_Repeats") -> Iterator[Message]:
        self.outcomes.update(batch.skipped)
        for record in batch.records:
            if self._uploaded and len(record.text) > _LONGEST_UPLOADED:
                self.outcomes[_TOO_LONG] += 1
            elif message := self._message(record, repeats):
                self._note_origin(message, record.chat or batch.file.lone_chat)
                yield message
            else:
                self.outcomes[Verdict.EMPTY] += 1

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
        self.has_any_to_check = True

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
        self._under_way: dict[int, PendingUpload] = {}  # By id.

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

    async def take(self, pending: PendingUpload, upload: Upload, announce: Announce) -> Importer:
        """Import and announce all of an upload, or else keep none of it and raise.

        Returns the importer, which has counted what was learned and what was skipped.
        """
        channel = self._settings.channel(pending.guild_id, pending.channel_id)
        server = self._settings.server(pending.guild_id)
        importer = Importer(self._runtime.store.cipher, server, channel, uploaded=True)
        async with self._all_or_nothing(pending):
            # Before its turn comes, so that an erasure cancels one that is waiting too.
            await self._runtime.write(uploads.begin, pending)
            async with self._turn:
                survey, _ = await self._survey(channel, upload)
                await self._write(pending, importer, survey)
                written = pending._replace(learned=importer.outcomes[Verdict.LEARNED])
                await self._finish(written, announce)
        return importer

    def is_under_way(self, channel_ids: Collection[int]) -> bool:
        return any(pending.channel_id in channel_ids for pending in self._under_way.values())

    async def resume(self, announce: Announce) -> list[int]:
        """Finish each upload that a restart left lacking only its notice, and discard the others.

        Returns the ids of the channels that have gained one.
        """
        channel_ids = []
        async with self._turn:
            for pending in await self._runtime.read(uploads.unfinished):
                is_mine = self._runtime.config.shards.owns(pending.guild_id)
                if not is_mine or pending.id in self._under_way:
                    continue
                try:
                    async with self._all_or_nothing(pending):
                        if pending.learned is None:
                            raise ShaneyError("Nothing was imported: a restart cut it short.")
                        await self._finish(pending, announce)
                    channel_ids.append(pending.channel_id)
                except ShaneyError as error:
                    log.warning("The upload to channel %s failed. %s", pending.channel_id, error)
        return channel_ids

    @asynccontextmanager
    async def _all_or_nothing(self, pending: PendingUpload) -> AsyncIterator[None]:
        """Count an upload as under way while the block runs, and discard it if that fails."""
        self._under_way[pending.id] = pending
        try:
            yield
        except Exception:
            while await self._runtime.write(uploads.discard_step, pending.id):
                pass
            raise
        finally:
            del self._under_way[pending.id]

    async def _write(self, pending: PendingUpload, importer: Importer, survey: Survey) -> None:
        batches = importer.batches([survey], _MESSAGES_PER_STEP)
        while (batch := await self._runtime.compute_step(next, batches, None)) is not None:
            if batch:
                verdicts = await self._runtime.write(uploads.write, pending.id, batch)
                if verdicts is None:
                    raise ShaneyError(_CANCELLED)
                importer.outcomes.update(verdicts)

    async def _finish(self, written: PendingUpload, announce: Announce) -> None:
        if not await self._runtime.write(uploads.note_written, written.id, written.learned or 0):
            raise ShaneyError(_CANCELLED)
        if written.learned and not await announce(written):
            raise ShaneyError("Nothing was imported, because I could not post the notice.")
        if not await self._runtime.write(uploads.finish, written.id):
            raise ShaneyError(_CANCELLED)

    async def _survey(self, channel: Channel, upload: Upload) -> tuple[Survey, int]:
        """Survey an upload, and return with it how many messages the quota would have left."""
        if upload.size > LARGEST_FILE:
            raise ShaneyError(
                f"I take up to {LARGEST_FILE // 10**6} MB. Export it without media, or zip it."
            )
        entry = files.in_memory(upload.name, await upload.download(), LIMITS)
        opening = corpus.open_in_steps(entry, Overrides())
        opened = None
        while opened is None:
            opened = await self._runtime.compute_step(next, opening)
        survey = Survey(opened)
        steps = survey.steps()
        while await self._runtime.compute_step(next, steps, False):
            if survey.messages.total() > 10 * QUOTA_MESSAGES:
                raise ShaneyError("That file holds far more than a server may upload.")
        names = [upload.chat] if upload.chat and upload.chat != EVERY_CHAT else []
        await asyncio.to_thread(choose, [survey], names, upload.chat == EVERY_CHAT, channel.id)
        count, size = await self._runtime.read(selections.upload_totals, channel.guild_id)
        left = QUOTA_MESSAGES - count - survey.total(survey.messages)
        if left < 0 or size + survey.total(survey.characters) > QUOTA_BYTES:
            raise ShaneyError(
                f"That would pass this server's quota of {QUOTA_MESSAGES:,} uploaded messages or "
                f"{QUOTA_BYTES // 10**6} MB of text. It has {counted(count)} so far. Whoever "
                "hosts me can import more with `shaney import`."
            )
        return survey, left
