"""Importing a file that an admin uploads. It is only ever in memory, and one at a time."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from itertools import islice
from typing import NamedTuple

from shaney.corpus import corpus, entries
from shaney.corpus.formats import Overrides
from shaney.corpus.survey import Survey, choose
from shaney.engine.choices import Choices
from shaney.engine.importer import Importer
from shaney.engine.runtime import Runtime
from shaney.errors import ShaneyError
from shaney.models import Channel, Message
from shaney.store import gate, selections
from shaney.wording import counted

LARGEST_FILE = 25_000_000
LIMITS = entries.Limits(entries=20_000, unpacked_bytes=250_000_000)
QUOTA_MESSAGES, QUOTA_BYTES = 250_000, 25_000_000  # For each server.
EVERY_CHAT = "*"
_MESSAGES_PER_STEP = 250


class Upload(NamedTuple):
    name: str
    size: int
    download: Callable[[], Awaitable[bytes]]
    chat: str | None


class Findings(NamedTuple):
    formats: list[str]
    chats: list[str]
    messages: int
    authorless: int
    quota_left: int  # Messages, afterwards.


class Uploads:
    def __init__(self, runtime: Runtime, choices: Choices) -> None:
        self._runtime = runtime
        self._choices = choices
        self._turn = asyncio.Lock()

    async def examine(self, channel: Channel, upload: Upload) -> Findings:
        """Nothing is kept of it meanwhile: `take` downloads it again."""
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
        """Returns how many messages were learned, and how many were skipped for each reason."""
        runtime, server = self._runtime, self._choices.server(channel.guild_id)
        importer = Importer(runtime.store.cipher, server, channel, uploaded=True)
        async with self._turn:
            messages = importer.messages([(await self._survey(channel, upload))[0]])
            while batch := await runtime.compute_step(_next_batch, messages):
                importer.outcomes.update(await runtime.write(gate.admit, batch, asked=True))
        return importer.outcomes

    async def _survey(self, channel: Channel, upload: Upload) -> tuple[Survey, int]:
        if upload.size > LARGEST_FILE:
            raise ShaneyError(
                f"I take up to {LARGEST_FILE // 10**6} MB. Export it without media, or zip it."
            )
        entry = entries.in_memory(upload.name, await upload.download(), LIMITS)
        survey = Survey(await asyncio.to_thread(corpus.open_entry, entry, Overrides()))
        steps = survey.steps()
        while await self._runtime.compute_step(next, steps, False):
            if survey.messages.total() > 10 * QUOTA_MESSAGES:
                raise ShaneyError("That file holds far more than a server may upload.")
        names = [upload.chat] if upload.chat and upload.chat != EVERY_CHAT else []
        choose([survey], names, upload.chat == EVERY_CHAT, channel.id)
        count, size = await self._runtime.read(selections.uploaded, channel.guild_id)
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
