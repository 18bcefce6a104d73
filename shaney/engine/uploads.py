"""An admin's upload: its limits, and importing all of it or none."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from typing import NamedTuple

from shaney.engine.importing import Importer
from shaney.engine.runtime import Runtime
from shaney.engine.settings import SettingsCache
from shaney.errors import ShaneyError
from shaney.imports import corpus, files
from shaney.imports.options import Overrides
from shaney.imports.survey import Survey, choose
from shaney.models import Channel, PendingUpload
from shaney.store.messages import selections, uploads
from shaney.store.messages.gate import Verdict
from shaney.translation import tr

log = logging.getLogger(__name__)

Announce = Callable[[PendingUpload], Awaitable[bool]]  # Posts the notice, and says if it arrived.

# The limits of an upload.
MAX_FILE_BYTES = 25_000_000
LIMITS = files.Limits(entries=20_000, unpacked_bytes=250_000_000, message_characters=100_000)
QUOTA_MESSAGES = 250_000  # For each server.
QUOTA_BYTES = 25_000_000
EVERY_CHAT = "*"

_CANCELLED = tr(
    "Nothing was imported: messages were erased here meanwhile, which cancels an upload."
)
_MESSAGES_PER_WRITE = 250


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
        identity = self._settings.identity(pending.guild_id)
        importer = Importer(self._runtime.store.cipher, server, channel, identity, uploaded=True)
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
        batches = importer.batches([survey], _MESSAGES_PER_WRITE)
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
            raise ShaneyError(tr("Nothing was imported, because I could not post the notice."))
        if not await self._runtime.write(uploads.finish, written.id):
            raise ShaneyError(_CANCELLED)

    async def _survey(self, channel: Channel, upload: Upload) -> tuple[Survey, int]:
        """Survey an upload, and return with it how many messages the quota would have left."""
        if upload.size > MAX_FILE_BYTES:
            raise ShaneyError(
                tr(
                    "I take up to {size} MB. Export it without media, or zip it.",
                    size=MAX_FILE_BYTES // 10**6,
                )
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
                raise ShaneyError(tr("That file holds far more than a server may upload."))
        names = [upload.chat] if upload.chat and upload.chat != EVERY_CHAT else []
        await asyncio.to_thread(choose, [survey], names, upload.chat == EVERY_CHAT, channel.id)
        count, size = await self._runtime.read(selections.upload_totals, channel.guild_id)
        left = QUOTA_MESSAGES - count - survey.total(survey.messages)
        if left < 0 or size + survey.total(survey.characters) > QUOTA_BYTES:
            raise ShaneyError(
                tr(
                    "That would pass this server's quota of {most} uploaded messages or {size} MB "
                    "of text. It has {count} so far. Whoever hosts me can import more with "
                    "`shaney import`.",
                    most=QUOTA_MESSAGES,
                    size=QUOTA_BYTES // 10**6,
                    count=count,
                )
            )
        return survey, left
