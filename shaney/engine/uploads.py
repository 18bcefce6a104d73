"""An admin's upload: its limits, and importing all of it or none."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager, closing
from functools import partial
from typing import NamedTuple

from shaney import process
from shaney.engine.runtime import Runtime
from shaney.engine.settings import SettingsCache
from shaney.errors import ShaneyError, user_error
from shaney.imports import files
from shaney.imports.child import Child
from shaney.imports.importer import Findings, Importer, read_upload
from shaney.models import Channel, PendingUpload
from shaney.store.messages import selections, uploads
from shaney.translation import tr
from shaney.wording import Outcome

log = logging.getLogger(__name__)

# It posts an upload's notice and says if that arrived, or raises if it cannot tell.
Announce = Callable[[PendingUpload], Awaitable[bool]]

# The limits of an upload.
MAX_FILE_BYTES = 25_000_000
QUOTA_MESSAGES = 250_000  # For each server.
QUOTA_BYTES = 25_000_000
LIMITS = files.Limits(
    entries=20_000,
    unpacked_bytes=250_000_000,
    message_characters=100_000,
    messages=10 * QUOTA_MESSAGES,
)

_CANCELLED = tr(
    "Nothing was imported: messages were erased here meanwhile, which cancels an upload."
)

_MESSAGES_PER_WRITE = 250


class Upload(NamedTuple):
    name: str
    size: int
    download: Callable[[], Awaitable[bytes]]
    chat: str | None


class Report(NamedTuple):
    outcomes: Counter[Outcome]
    has_any_to_check: bool  # Whether Discord may know what has become of a message.


class Uploads:
    """Admins' files, read one at a time, only in memory, and by a child so as to stall nothing."""

    def __init__(self, runtime: Runtime, settings: SettingsCache) -> None:
        self._runtime = runtime
        self._settings = settings
        self._turn = asyncio.Lock()
        self._under_way: dict[int, PendingUpload] = {}  # By id.

    async def examine(self, channel: Channel, upload: Upload) -> tuple[Findings, int]:
        """Check an upload without keeping it, and return its findings and the quota left after."""
        async with self._reading(channel, upload) as child:
            found = await child.receive()
        return found, await self._check_quota(channel, found)

    async def take(self, pending: PendingUpload, upload: Upload, announce: Announce) -> Report:
        """Import and announce all of an upload, or else keep none of it and raise."""
        channel = self._settings.channel(pending.guild_id, pending.channel_id)
        server = self._settings.server(pending.guild_id)
        identity = self._settings.identity(pending.guild_id)
        fingerprint = self._runtime.store.cipher.fingerprint
        importer = Importer(fingerprint, server, channel, identity, uploaded=True)
        async with self._all_or_nothing(pending):
            # Before its turn comes, so that an erasure cancels one that is waiting too.
            await self._runtime.write(uploads.begin, pending)
            async with self._reading(channel, upload, importer) as child:
                await self._check_quota(channel, await child.receive())
                report = await self._write(pending, child)
                written = pending._replace(learned=report.outcomes[Outcome.LEARNED])
                await self._finish(written, announce)
        return report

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
        self._under_way[pending.id] = pending
        try:
            yield
        except Exception:
            while await self._runtime.write(uploads.discard_step, pending.id):
                pass
            raise
        finally:
            del self._under_way[pending.id]

    @asynccontextmanager
    async def _reading(
        self, channel: Channel, upload: Upload, importer: Importer | None = None
    ) -> AsyncIterator[Child]:
        """Wait for an upload's turn, and hand it to a child that lives while the block runs."""
        if upload.size > MAX_FILE_BYTES:
            size = MAX_FILE_BYTES // 10**6
            raise user_error(
                "I take up to {size} MB. Export it without media, or zip it.", size=size
            )
        async with self._turn:
            entry = files.in_memory(upload.name, await upload.download(), LIMITS)
            with closing(Child()) as child:
                chat, size = upload.chat, _MESSAGES_PER_WRITE
                await child.start(read_upload, entry, chat, channel.id, importer, size)
                del entry  # The child has its own copy.
                process.give_back()
                yield child

    async def _write(self, pending: PendingUpload, child: Child) -> Report:
        outcomes, has_any_to_check = Counter[Outcome](), False
        while isinstance(batch := await child.receive(), list):
            if (verdicts := await self._runtime.write(uploads.write, pending.id, batch)) is None:
                raise ShaneyError(_CANCELLED)
            outcomes += verdicts
            has_any_to_check |= any(each.is_from_here or each.claimed_thread_id for each in batch)
        return Report(outcomes + batch, has_any_to_check)  # The last is what the child skipped.

    async def _finish(self, written: PendingUpload, announce: Announce) -> None:
        if not await self._runtime.write(uploads.note_written, written.id, written.learned or 0):
            raise ShaneyError(_CANCELLED)
        # As background work, a stop cancels it, and the next start finishes the upload.
        tasks, part = self._runtime.tasks, f"the notice of upload {written.id}"
        if written.learned and not await tasks.spawn(tasks.retry(part, partial(announce, written))):
            raise user_error("Nothing was imported, because I could not post the notice.")
        if not await self._runtime.write(uploads.finish, written.id):
            raise ShaneyError(_CANCELLED)

    async def _check_quota(self, channel: Channel, found: Findings) -> int:
        """Return how many more messages a server could upload after these."""
        count, size = await self._runtime.read(selections.upload_totals, channel.guild_id)
        left = QUOTA_MESSAGES - count - found.messages
        if left < 0 or size + found.characters > QUOTA_BYTES:
            raise user_error(
                "That would pass this server's quota of {most} uploaded messages or {size} MB "
                "of text. It has {count} so far. Whoever hosts me can import more with "
                "`shaney import`.",
                most=QUOTA_MESSAGES,
                size=QUOTA_BYTES // 10**6,
                count=count,
            )
        return left
