"""The engine: its parts, how it starts and stops, and the events that it is told of."""

import asyncio
from collections.abc import Awaitable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from random import Random
from typing import NamedTuple, TypeVar

from shaney.clock import SECOND
from shaney.config import Settings
from shaney.engine.chains.cache import ChainCache
from shaney.engine.chains.follower import SourceChannels
from shaney.engine.erasing import SECONDS_BETWEEN_SWEEPS, Erasures, Janitor
from shaney.engine.history import History, HistoryError
from shaney.engine.history.backfill import Backfills, RunningBackfill
from shaney.engine.history.gaps import CatchUp, Recheck
from shaney.engine.history.pages import ChannelState, PageReader
from shaney.engine.members import Links, Members
from shaney.engine.posts import Posts
from shaney.engine.presence import Presence, Restores
from shaney.engine.runtime import Runtime
from shaney.engine.settings import AuditLog, SettingsCache
from shaney.engine.speaker import Request, Speaker, SpeakResult
from shaney.engine.uploads import Announce, Uploads
from shaney.errors import StorageError
from shaney.models import Channel, Deletion, Erasure, Laughs, Message, Reason, Selection
from shaney.store import locks, progress
from shaney.store.messages.erasures import begin
from shaney.store.store import Store
from shaney.translation import tr

T = TypeVar("T")


class Knowledge(NamedTuple):
    message_count: int
    shared_count: int  # Messages in its other source channels.
    can_speak: bool = True
    window_words: int | None = None  # Set if it speaks from the newest words alone.
    is_filtered: bool = False  # Whether it could speak, but for the filter or the blocks.


class Engine:
    """Learns, forgets and speaks on behalf of the bot.

    The bot tells it what happened, by the methods here. Commands also use its public parts:

        settings   what admins have chosen for each server and channel
        members    what members have chosen for themselves, and their own data
        audit      the log of who changed or erased what
        presence   which servers the bot is in, and which channels it can see
        restores   which channels have yet to be told of a restore
        backfills  learning a channel's history on request
        uploads    learning from a file that an admin attaches
        links      which member each sender in an imported chat is
        posts      the bot's own posts: their source messages and their reactions
        erasures   finding and counting what an erasure would take
        janitor    expiry, and scrubbing erased text from the disk
        tasks      background work, and its retries
        health     what is failing just now

    A change holds from the moment of its call, and `is_saved` waits until it is durable too.
    """

    def __init__(
        self, store: Store, config: Settings, rng: Random, bot_id: int, history: History
    ) -> None:
        self.config = config  # The operator's settings.
        self.rng = rng
        self.now = store.clock

        self._runtime = runtime = Runtime(store, config)
        self._intake = runtime.intake
        self._writer: asyncio.Task[None] | None = None
        self.tasks = runtime.tasks
        self.health = runtime.health
        self.settings = settings = SettingsCache(runtime, bot_id)
        self.audit = AuditLog(runtime)
        self.restores = Restores(runtime)
        self.erasures = erasures = Erasures(runtime, settings)
        self.members = Members(runtime, erasures)
        self.janitor = Janitor(runtime, settings, erasures, history.is_connected)
        self.uploads = Uploads(runtime, settings)

        self._pages = pages = PageReader(runtime, settings, erasures, history)
        self._recheck = Recheck(runtime, settings, pages)
        self._catch_up = CatchUp(runtime, settings, pages, self._recheck)
        self.presence = Presence(runtime, settings, erasures, pages, self._catch_up)
        self.backfills = Backfills(runtime, pages, erasures)
        self.posts = Posts(runtime, erasures, pages, self._recheck)

        self._chains = ChainCache(runtime)
        self.links = Links(runtime, self._chains)
        self._speaker = Speaker(runtime, settings, erasures, self._chains, self._recheck, rng)

    # Starting and stopping

    def start(self) -> None:
        def catch_up_everywhere() -> None:
            self.gap_ended(channel.id for channel in self.settings.channels())

        self._writer = asyncio.create_task(self._intake.run(on_loss=catch_up_everywhere))
        tasks = self.tasks
        self.restores.start()
        tasks.spawn(tasks.retry(tr("resuming erasures"), self.erasures.resume))
        seconds = max(self.config.snapshot_seconds, 0.05)  # A setting of 0 must not make it spin.
        tasks.spawn(tasks.repeat(tr("refreshing chains"), self._chains.refresh_changed, seconds))

    async def resume(self, announce: Announce) -> list[RunningBackfill]:
        """Start the rest of the work, once Discord has listed the bot's servers."""

        async def resume_uploads() -> None:
            for channel_id in await self.uploads.resume(announce):
                self._chains.unload_all_with(channel_id)

        tasks = self.tasks
        tasks.spawn(tasks.repeat(tr("tidying up"), self.janitor.sweep, SECONDS_BETWEEN_SWEEPS))
        tasks.spawn(tasks.retry(tr("resuming uploads"), resume_uploads))
        resume_backfills = partial(self.backfills.resume, self.settings.enabled)
        return await tasks.retry(tr("resuming backfills"), resume_backfills)

    async def stop(self, seconds: float) -> bool:
        """Stop all work, wait up to `seconds` for queued changes, and say if all were saved."""
        self.tasks.cancel()
        if self._writer is None:
            return True
        is_saved = await self._intake.flush(seconds)
        self.tasks.cancel()  # Those that began during the wait.
        self._writer.cancel()
        await asyncio.wait([self._writer])
        return is_saved

    # What happened

    def message_arrived(self, message: Message) -> None:
        """Queue a new message or, if the queue is full, leave it for a catch-up to read."""
        self.presence.heard(message)
        if self._intake.is_full:
            self._catch_up.shed(message.channel_id)
        else:
            self._intake.add(message, moves_mark=self._catch_up.heard(message))

    def message_edited(self, message: Message) -> None:
        """Queue an edit. A real change of text is queued even if the queue is full."""
        if message.version:  # Without one, Discord has only added something such as a preview.
            self._pages.note_edit(message)
        if message.version or not self._intake.is_full:
            self._intake.add(message)

    def messages_deleted(self, guild_id: int, channel_id: int | None, ids: Iterable[int]) -> None:
        self._intake.add(Deletion(guild_id, channel_id, list(ids)))

    def laughs_changed(self, laughs: Laughs) -> None:
        if not self._intake.is_full:  # Otherwise a later page of history mends the count.
            self._intake.add(laughs)

    async def laughs_removed(self, guild_id: int, message_id: int) -> None:
        for ref in await self._runtime.read_settled(progress.refs_by_id, guild_id, [message_id]):
            with suppress(HistoryError):
                await self._pages.ask_for(ref)

    def gap_ended(self, channel_ids: Iterable[int]) -> None:
        for channel_id in channel_ids:
            self._catch_up.start(channel_id)

    async def holding_marks(self, guild_id: int, look_up: Awaitable[T]) -> T:
        """Wait to learn a message's channel, and let no mark in its server pass it meanwhile.

        If the wait is cancelled the marks stay, so that the next catch-up reads the message.
        """
        self._catch_up.holds[guild_id] += 1
        result = await look_up
        self._catch_up.holds[guild_id] -= 1
        return result

    def file_imported(self, channel_id: int, *, has_discord_ids: bool) -> None:
        self._chains.unload_all_with(channel_id)  # They have read past its messages.
        if has_discord_ids:  # The time since the export is a gap like any other.
            self._catch_up.start(channel_id)

    # What was asked for

    def enable(self, guild_id: int, channel_id: int, at: int) -> Channel:
        """Start learning and speaking in a channel. `at` is the moment, as a Discord id."""
        channel = self.settings.channel(guild_id, channel_id)
        if is_new := not channel.was_ever_enabled:
            timer = int(self.config.timer_seconds * SECOND)
            channel = replace(channel, was_ever_enabled=True, timer=timer)
        channel = replace(channel, guild_id=guild_id, enabled=True, is_excluded=False)
        self.settings.save_channel(channel, at)
        self._catch_up.start(channel_id, is_new=is_new)
        return channel

    def disable(self, guild_id: int, channel_id: int, at: int, *, is_excluded: bool) -> None:
        channel = self.settings.channel(guild_id, channel_id)
        self.settings.save_channel(replace(channel, enabled=False, is_excluded=is_excluded), at)
        self.backfills.stop(channel_id)
        self._catch_up.cut_off(channel_id)
        self._chains.unload_all_with(channel_id)

    def erase(self, erasure: Erasure) -> asyncio.Task[int]:
        """Begin an erasure, which holds at once, and stop the work of channels that it empties."""
        if erasure.reason in (Reason.RESET, Reason.CHANNEL_GONE):
            for channel_id in erasure.selection.channel_ids or ():
                self.backfills.stop(channel_id)
                self._chains.unload_all_with(channel_id)
        erasing = self.erasures.erase(erasure)
        if erasure.reason in (Reason.RESET, Reason.FORGET):
            self._intake.repeat_if_held(begin, erasure)
        elif erasure.reason == Reason.OPT_OUT and erasure.selection.author_id:
            self.members.overrule_opt_in(erasure.selection.author_id)
        return erasing

    async def speak(self, channel: Channel, ids: SourceChannels, request: Request) -> SpeakResult:
        """Make an utterance from some channels. Ask `may_post` just before it is sent."""
        self._chains.note_source_channels(channel.id, ids)
        if request.is_trial:
            return await self._speaker.draft(channel, ids, request)
        await self._recheck.settle_claims(channel.guild_id, ids)
        return await self._speaker.speak(channel, ids, request)

    async def confirm(self, result: SpeakResult) -> bool:
        """Ask Discord about any sources that a gap has put in doubt, and say if it answered."""
        return await self._recheck.confirm(await self._speaker.unseen_sources(result))

    async def may_post(self, result: SpeakResult) -> bool:
        about = result.request.subject
        if about and not (about.is_asker or await self.members.allows_imitation(about.id)):
            return False
        # A gap in the events may have opened since its source messages were confirmed.
        if await self._speaker.unseen_sources(result) or not await self._speaker.is_current(result):
            return False
        return self.settings.may_speak(result.channel.id)

    # How things stand

    async def knowledge(self, channel: Channel, channel_ids: SourceChannels) -> Knowledge:
        """Count the messages that a channel speaks from, and try whether they are enough."""
        counts = await self.erasures.count_by_channel(Selection(list(channel_ids)))
        own, shared = counts[channel.id], counts.total() - counts[channel.id]
        if not channel.enabled:
            return Knowledge(own, shared)
        trial = await self.speak(channel, channel_ids, Request(is_trial=True))
        window_words = self._chains.window_words(channel_ids)
        return Knowledge(own, shared, bool(trial.utterance), window_words, trial.is_filtered)

    def progress(self, channel_id: int) -> ChannelState:
        return self._pages.states[channel_id]

    async def is_saved(self) -> bool:
        """Wait for all changes so far, and say if they are durable. If not, they stay queued."""
        return await self._intake.settle(seconds=10)

    async def holds_lock(self) -> bool:
        """Say whether it is known that no other process has taken over this one's servers."""
        database = self._runtime.store.database
        if not (lease := database.lease):  # A locked file stays so while the process lives.
            return True
        try:
            async with asyncio.timeout(1):
                return await asyncio.to_thread(locks.confirm, database, lease)
        except (StorageError, TimeoutError):
            return lease.is_fresh
