"""The engine: its parts, how it starts and stops, and the events that concern several parts."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Coroutine
from dataclasses import dataclass
from functools import partial
from random import Random

from shaney.config import Settings
from shaney.engine.chains.cache import ChainCache
from shaney.engine.chains.follower import SourceChannels
from shaney.engine.erasing import SECONDS_BETWEEN_SWEEPS, Erasures, Janitor
from shaney.engine.history.backfill import Backfills, RunningBackfill
from shaney.engine.history.catch_up import Access, CatchUp
from shaney.engine.history.pages import PageReader
from shaney.engine.history.protocol import History
from shaney.engine.history.recheck import Recheck
from shaney.engine.posts import Posts
from shaney.engine.requests import Request
from shaney.engine.runtime import Runtime
from shaney.engine.settings import AuditLog, Members, Restores, SettingsCache
from shaney.engine.speaker import Speaker
from shaney.engine.uploads import Announce, Uploads
from shaney.models import Channel, Erasure, Message, Reason, Selection
from shaney.store.messages.erasures import begin
from shaney.store.store import Store
from shaney.translation import tr

_MIN_SECONDS_BETWEEN_SNAPSHOTS = 0.05


@dataclass(frozen=True)
class Connection:
    """A connection carries all that the engine needs of Discord."""

    bot_id: int
    history: History
    is_connected: Callable[[int], bool]  # Whether a server's events are arriving, by its id.
    wait_until_ready: Callable[[], Awaitable[None]]  # Until Discord has listed the bot's servers.
    report_backfill: Callable[[RunningBackfill], Coroutine[None, None, None]]  # If one resumes.
    announce_upload: Announce  # If a restart came just before its notice.


@dataclass(frozen=True)
class Knowledge:
    """This is how much a channel has to speak from, as its status shows it."""

    message_count: int
    shared_count: int  # Messages in its other source channels.
    can_speak: bool = True
    window_words: int | None = None  # Set if it speaks from the newest words alone.
    is_filtered: bool = False  # Whether it could speak, but for the filter or the blocks.


class HistorySync:
    """These parts keep the store in step with what Discord's channels hold."""

    def __init__(self, runtime: Runtime, settings: SettingsCache, erasures: Erasures) -> None:
        self.pages = PageReader(runtime, settings, erasures)
        self.recheck = Recheck(runtime, settings, self.pages)
        self.catch_up = CatchUp(runtime, settings, self.pages, self.recheck)
        self.access = Access(runtime, settings, erasures, self.pages, self.catch_up)
        self.backfills = Backfills(runtime, self.pages, erasures)


class Engine:
    """The engine learns, forgets and speaks on behalf of the bot. Its parts are:

        settings   what admins have chosen for each server and channel
        members    what members have chosen for themselves, and their own data
        audit      the log of who changed or erased what
        restores   which channels have yet to be told of a restore
        history    catching up after a gap, rechecks, backfills, and which channels are in view
        uploads    learning from a file that an admin attaches
        speaker    turning a request into an utterance, from the chains in memory
        posts      the bot's own posts: their source messages and their reactions
        erasures   finding, counting and erasing messages
        janitor    expiry, and scrubbing erased text from the disk
        runtime    what all parts share: the store's queue, threads, tasks and health

    Call a part directly, unless the engine has a method for the event: those concern several
    parts. A change holds from the moment of its call, and `runtime.is_saved` waits until it is
    durable too.
    """

    def __init__(self, store: Store, config: Settings, rng: Random) -> None:
        self.config = config  # The operator's settings.
        self.rng = rng
        self.now = store.clock

        self.runtime = runtime = Runtime(store, config)
        self.settings = settings = SettingsCache(runtime)
        self.members = Members(runtime)
        self.audit = AuditLog(runtime)
        self.restores = Restores(runtime)
        self.erasures = erasures = Erasures(runtime, settings)
        self.janitor = Janitor(runtime, settings, erasures)
        self.history = history = HistorySync(runtime, settings, erasures)
        self.uploads = Uploads(runtime, settings)
        self.speaker = Speaker(
            runtime, settings, erasures, ChainCache(runtime), history.pages, history.recheck, rng
        )
        self.posts = Posts(runtime, erasures)
        self._writer: asyncio.Task[None] | None = None

    def start(self, connection: Connection | None = None) -> None:
        """Start writing changes to the store and, given a connection, all the background work.

        Without a connection the engine can still erase, which is all that the terminal needs.
        """
        self._writer = asyncio.create_task(self.runtime.intake.run(self._catch_up_everywhere))
        if connection is None:
            return
        self.settings.bot_id = connection.bot_id
        self.history.pages.history = connection.history
        self.restores.start()
        self.runtime.spawn(self.runtime.retry(tr("resuming erasures"), self.erasures.resume))
        seconds = max(self.config.snapshot_seconds, _MIN_SECONDS_BETWEEN_SNAPSHOTS)
        self.runtime.repeat(seconds, self.speaker.chains.refresh_changed, tr("refreshing chains"))
        self.runtime.spawn(self._resume_when_ready(connection))

    async def stop(self, seconds: float) -> bool:
        """Stop all work, wait up to `seconds` for queued changes, and say if all were saved."""
        if self._writer is None:
            return True
        self.runtime.cancel_tasks()
        is_saved = await self.runtime.intake.flush(seconds)
        self.runtime.cancel_tasks()  # Those that began during the wait.
        self._writer.cancel()
        await asyncio.wait([self._writer])
        return is_saved

    def hear(self, message: Message) -> None:
        """Take in a message that has just been written in an enabled channel."""
        self.history.access.heard(message)
        self.history.catch_up.hear(message)

    def arrived(
        self, guild_id: int, joined_at: int, listed: Collection[int], visible: Collection[int]
    ) -> None:
        """Note that a server is available, with the ids of its channels and of those in view."""
        self.history.access.arrived(guild_id, joined_at, visible)
        for channel in self.settings.channels(guild_id):
            if channel.was_ever_enabled and channel.id not in listed:
                self.runtime.spawn(self.history.access.look_for(channel))

    def enable(self, guild_id: int, channel_id: int, at: int) -> Channel:
        """Start learning and speaking in a channel. `at` is the moment, as a Discord id."""
        is_new = not self.settings.channel(guild_id, channel_id).was_ever_enabled
        channel = self.settings.enable(guild_id, channel_id, at)
        self.history.catch_up.missed([channel_id], is_new=is_new)
        return channel

    def disable(self, guild_id: int, channel_id: int, at: int, *, is_excluded: bool) -> None:
        """Stop learning and speaking in a channel, but keep what it has learned."""
        self.settings.disable(guild_id, channel_id, at, is_excluded)
        self.history.backfills.stop(channel_id)
        self.history.catch_up.cut_off([channel_id])
        self.speaker.chains.unload_all_with(channel_id)

    def erase(self, erasure: Erasure) -> asyncio.Task[int]:
        """Begin an erasure, and drop the backfill and chains of any channel that it empties.

        Nothing that it covers is said from now on. The task returns how many messages went.
        """
        if erasure.reason in (Reason.RESET, Reason.CHANNEL_GONE):
            for channel_id in erasure.selection.channel_ids or ():
                self.history.backfills.stop(channel_id)
                self.speaker.chains.unload_all_with(channel_id)
        erasing = self.erasures.erase(erasure)
        if erasure.reason in (Reason.RESET, Reason.FORGET):
            self.runtime.intake.repeat_if_held(begin, erasure)
        elif erasure.reason == Reason.OPT_OUT and erasure.selection.author_id:
            self.members.overrule_opt_in(erasure.selection.author_id)
        return erasing

    async def has_opted_out(self, user_id: int) -> bool:
        """Say whether a member has opted out. It counts even before it is saved."""
        if Erasure.of_member(user_id) in self.erasures.unsaved:
            return True
        member = await self.members.find(user_id)
        return member.opted_out

    async def knowledge(self, channel: Channel, channel_ids: SourceChannels) -> Knowledge:
        """Count the messages that a channel speaks from, and try whether they are enough."""
        counts = await self.erasures.count_by_channel(Selection(list(channel_ids)))
        own = counts[channel.id]
        shared = counts.total() - own
        if not channel.enabled:
            return Knowledge(own, shared)
        trial = await self.speaker.draft(channel, channel_ids, Request())
        snapshot = self.speaker.chains.peek(channel_ids)
        window_words = snapshot.max_words if snapshot and snapshot.is_windowed else None
        return Knowledge(own, shared, bool(trial.utterance), window_words, trial.is_filtered)

    async def _resume_when_ready(self, connection: Connection) -> None:
        """Start the work that has to know which servers the bot is in."""
        await connection.wait_until_ready()
        self.janitor.is_connected = connection.is_connected
        self.runtime.repeat(
            SECONDS_BETWEEN_SWEEPS, self.janitor.sweep, tr("tidying up"), at_once=True
        )
        self.runtime.spawn(self._resume_uploads(connection.announce_upload))
        resume = partial(self.history.backfills.resume, self.settings.enabled)
        for run in await self.runtime.retry(tr("resuming backfills"), resume):
            self.runtime.spawn(connection.report_backfill(run))

    async def _resume_uploads(self, announce: Announce) -> None:
        resume = partial(self.uploads.resume, announce)
        for channel_id in await self.runtime.retry(tr("resuming uploads"), resume):
            self.speaker.chains.unload_all_with(channel_id)

    def _catch_up_everywhere(self) -> None:
        self.history.catch_up.missed(channel.id for channel in self.settings.channels())
