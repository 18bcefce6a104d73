"""The engine's parts, wired together, and every call that the bot and the terminal may make."""

import asyncio
import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass
from random import Random

from shaney.config import Settings
from shaney.engine.chains.cache import ChainCache
from shaney.engine.chains.follower import SourceChannels
from shaney.engine.erasing import ROUND_SECONDS, Erasures, Janitor
from shaney.engine.history.backfill import Backfills, RunningBackfill
from shaney.engine.history.catch_up import Access, CatchUp
from shaney.engine.history.pages import PageReader
from shaney.engine.history.protocol import History
from shaney.engine.history.recheck import Recheck
from shaney.engine.importing import Uploads
from shaney.engine.posts import Posts
from shaney.engine.runtime import Runtime
from shaney.engine.settings import AuditLog, Members, SettingsCache
from shaney.engine.speaker import Request, Speaker
from shaney.models import Channel, Deletion, Erasure, Message, Reason, Selection
from shaney.store.admin.restore import shut_out_unknown_time
from shaney.store.store import Store
from shaney.wording import moment

log = logging.getLogger(__name__)

_SHORTEST_REST_SECONDS = 0.05


@dataclass(frozen=True)
class Knowledge:
    message_count: int
    shared_count: int  # In its other sources.
    can_speak: bool = True
    window_words: int | None = None  # If it speaks from the newest words alone.


class Engine:
    """A change holds from the moment of its call. `is_saved` tells when it is durable too."""

    def __init__(self, store: Store, settings: Settings, rng: Random) -> None:
        self.config = settings
        self.rng = rng
        self.now = store.clock
        self.runtime = runtime = Runtime(store, settings)
        self.settings = cache = SettingsCache(runtime)
        self.members = Members(runtime)
        self.audit = AuditLog(runtime)
        self.erasures = erasures = Erasures(runtime, cache)
        self.janitor = Janitor(runtime, cache, erasures)
        self.chains = chains = ChainCache(runtime)
        self.pages = pages = PageReader(runtime, cache, erasures)
        recheck = Recheck(runtime, cache, pages)
        self.catch_up = CatchUp(runtime, cache, pages, recheck)
        self.access = Access(runtime, cache, erasures, pages, self.catch_up)
        self.backfills = Backfills(runtime, pages, erasures)
        self.uploads = Uploads(runtime, cache)
        self.speaker = Speaker(runtime, cache, erasures, chains, pages, recheck, rng)
        self.posts = Posts(runtime, erasures)

    def start(self) -> None:
        """Enough for the terminal, which only erases."""
        self._writer = asyncio.create_task(self.runtime.intake.run(self._miss_everything))

    def serve(self, bot_id: int, history: History) -> None:
        self.settings.bot_id, self.pages.history = bot_id, history
        self.runtime.spawn(self._warn_if_restored(self.runtime.write(shut_out_unknown_time)))
        self.runtime.spawn(self.erasures.resume())
        rest = max(self.config.snapshot_seconds, _SHORTEST_REST_SECONDS)
        self.runtime.repeat(rest, self.chains.refresh_changed)

    async def ready(self, is_connected: Callable[[int], bool]) -> list[RunningBackfill]:
        """Once Discord has said which servers the bot is in. Returns the backfills that resume."""
        self.janitor.is_connected = is_connected
        self.runtime.spawn(self.janitor.sweep())
        self.runtime.repeat(ROUND_SECONDS, self.janitor.sweep)
        return await self.backfills.resume(self.settings.enabled)

    async def stop(self, seconds: float) -> bool:
        """Wait a while for all that was taken in to be durable, and say whether it is."""
        self.runtime.cancel_tasks()
        intake = self.runtime.intake
        if not (is_saved := await intake.settle(0)):
            is_saved = bool((await asyncio.wait([intake.drain()], timeout=seconds))[0])
        self.runtime.cancel_tasks()
        self._writer.cancel()
        await asyncio.wait([self._writer])
        return is_saved

    def hear(self, message: Message) -> None:
        self.access.heard(message)
        self.catch_up.hear(message)

    def delete(self, deletion: Deletion) -> None:
        self.runtime.intake.add(deletion)

    def arrived(
        self, guild_id: int, joined_at: int, listed: Collection[int], visible: Collection[int]
    ) -> None:
        self.access.arrived(guild_id, joined_at, visible)
        for channel in self.settings.channels(guild_id):
            if channel.was_ever_enabled and channel.id not in listed:
                self.runtime.spawn(self.access.look_for(channel))

    def enable(self, guild_id: int, channel_id: int, at: int) -> Channel:
        is_new = not self.settings.channel(guild_id, channel_id).was_ever_enabled
        channel = self.settings.enable(guild_id, channel_id, at)
        self.catch_up.missed([channel_id], is_new=is_new)
        return channel

    def disable(self, guild_id: int, channel_id: int, at: int, *, is_excluded: bool) -> None:
        self.settings.disable(guild_id, channel_id, at, is_excluded)
        self.backfills.stop(channel_id)
        self.catch_up.cut_off([channel_id])
        self.chains.unload_all_with(channel_id)

    def erase(self, erasure: Erasure) -> asyncio.Task[int]:
        """Nothing that it covers is said from now on. The task tells how many messages went."""
        if erasure.reason in (Reason.RESET, Reason.CHANNEL_GONE):
            for channel_id in erasure.selection.channel_ids or ():
                self.backfills.stop(channel_id)
                self.chains.unload_all_with(channel_id)
        return self.erasures.erase(erasure)

    async def knowledge(self, channel: Channel, sources: SourceChannels) -> Knowledge:
        by_channel = await self.erasures.count_by_channel(Selection([*sources]))
        counts = by_channel[channel.id], by_channel.total() - by_channel[channel.id]
        if not channel.enabled:
            return Knowledge(*counts)
        trial = await self.speaker.draft(channel, sources, Request())
        snapshot = self.chains.peek(sources)
        window_words = snapshot.most_words if snapshot and snapshot.is_windowed else None
        return Knowledge(*counts, bool(trial.utterance), window_words)

    def _miss_everything(self) -> None:
        self.catch_up.missed(channel.id for channel in self.settings.channels())

    async def _warn_if_restored(self, shutting_out: asyncio.Future[int | None]) -> None:
        if (since := await shutting_out) is not None:
            log.warning(
                "This store is a backup from %s. It cannot know of opt-outs, erasures or settings "
                "made since, so it learns nothing that was written between then and now.",
                moment(since),
            )
