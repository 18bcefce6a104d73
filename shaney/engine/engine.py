"""The engine's parts, wired together, and every call that the bot and the terminal may make."""

import asyncio
import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass
from random import Random

from shaney.config import Settings
from shaney.engine.access import Access
from shaney.engine.audit import Audit
from shaney.engine.backfills import Backfills, Run
from shaney.engine.chain import Sources
from shaney.engine.chains import Chains
from shaney.engine.choices import Choices
from shaney.engine.erasures import Erasures
from shaney.engine.history import History
from shaney.engine.janitor import ROUND_SECONDS, Janitor
from shaney.engine.members import Members
from shaney.engine.posts import Posts
from shaney.engine.recheck import Recheck
from shaney.engine.request import Request
from shaney.engine.runtime import Runtime
from shaney.engine.speaker import Speaker
from shaney.engine.sync import Sync
from shaney.engine.uploads import Uploads
from shaney.engine.walker import Walker
from shaney.models import Channel, Deletion, Erasure, Message, Reason, Selection
from shaney.store import restoring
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
        self._runtime = runtime = Runtime(store, settings)
        self._choices = choices = Choices(runtime)
        self._erasures = erasures = Erasures(runtime, choices)
        self._chains = chains = Chains(runtime)
        self._walker = walker = Walker(runtime, choices, erasures)
        recheck = Recheck(runtime, choices, walker)
        self._sync = sync = Sync(runtime, choices, walker, recheck)
        self._access = access = Access(runtime, choices, erasures, walker, sync)
        self._backfills = backfills = Backfills(runtime, walker, erasures)
        self._speaker = speaker = Speaker(runtime, choices, erasures, chains, walker, recheck, rng)
        self._janitor = janitor = Janitor(runtime, choices, erasures)
        members, audit, posts = Members(runtime), Audit(runtime), Posts(runtime, erasures)

        self.settings, self.rng, self.now, self.health = settings, rng, store.clock, runtime.health
        self.spawn, self.report = runtime.spawn, runtime.report
        self.is_saved, self.cancel_tasks = runtime.is_saved, runtime.cancel_tasks
        # Events
        self.hear_edit, self.cut_off = sync.hear_edit, sync.cut_off
        self.logged_in, self.left, self.sees = access.logged_in, access.left, access.sees
        # Channels and servers
        self.channel, self.channels = choices.channel, choices.channels
        self.enabled, self.is_paused = choices.enabled, choices.is_paused
        self.server, self.blocked = choices.server, choices.blocked
        self.configure, self.configure_server = choices.configure, choices.configure_server
        self.newcomer_time, self.member_counts = choices.newcomer_time, choices.member_counts
        self.record, self.log_entries = audit.record, audit.entries
        self.is_caught_up = sync.is_caught_up
        self.backfill, self.stop_backfill = backfills.start, backfills.stop
        self.running_backfill = backfills.running
        self.has_unread_history = backfills.has_unread_history
        uploads = Uploads(runtime, choices)
        self.examine_upload, self.take_upload = uploads.examine, uploads.take
        # Speaking
        self.may_speak = choices.may_speak
        self.speak, self.may_post = speaker.speak, speaker.may_post
        self.posted, self.sources_of, self.best_posts = posts.posted, posts.sources_of, posts.best
        self.add_reactions, self.set_reactions = posts.add_reactions, posts.set_reactions
        # Erasing
        self.count, self.count_by_channel = erasures.count, erasures.count_by_channel
        self.search, self.channel_ids = erasures.search, erasures.channel_ids
        self.examples, self.with_copies = erasures.examples, posts.with_copies
        self.expiry, self.scrub = janitor.expiry, janitor.scrub
        # Members
        self.member, self.opt_in, self.export = members.member, members.opt_in, members.export
        self.allows_imitation = members.allows_imitation
        self.allow_imitation = members.allow_imitation

    def start(self) -> None:
        """Enough for the terminal, which only erases."""
        self._writer = asyncio.create_task(self._runtime.intake.run(self._miss_everything))

    def serve(self, bot_id: int, history: History) -> None:
        self._choices.bot_id, self._walker.history = bot_id, history
        self.spawn(self._warn_if_restored(self._runtime.write(restoring.shut_out_unknown_time)))
        self.spawn(self._erasures.resume())
        rest = max(self.settings.snapshot_seconds, _SHORTEST_REST_SECONDS)
        self._runtime.repeat(rest, self._chains.refresh_changed)

    async def ready(self, is_connected: Callable[[int], bool]) -> list[Run]:
        """Once Discord has said which servers the bot is in. Returns the backfills that resume."""
        self._janitor.is_connected = is_connected
        self.spawn(self._janitor.sweep())
        self._runtime.repeat(ROUND_SECONDS, self._janitor.sweep)
        return await self._backfills.resume(self.enabled)

    async def stop(self, seconds: float) -> bool:
        """Wait a while for all that was taken in to be durable, and say whether it is."""
        self._runtime.cancel_tasks()
        intake = self._runtime.intake
        if not (is_saved := await intake.settle(0)):
            is_saved = bool((await asyncio.wait([intake.drain()], timeout=seconds))[0])
        self._runtime.cancel_tasks()
        self._writer.cancel()
        await asyncio.wait([self._writer])
        return is_saved

    def hear(self, message: Message) -> None:
        self._access.heard(message)
        self._sync.hear(message)

    def delete(self, deletion: Deletion) -> None:
        self._runtime.intake.add(deletion)

    def arrived(
        self, guild_id: int, joined_at: int, listed: Collection[int], visible: Collection[int]
    ) -> None:
        self._access.arrived(guild_id, joined_at, visible)
        for channel in self.channels(guild_id):
            if channel.was_ever_enabled and channel.id not in listed:
                self.spawn(self._access.look_for(channel))

    def enable(self, guild_id: int, channel_id: int, at: int) -> Channel:
        is_new = not self.channel(guild_id, channel_id).was_ever_enabled
        channel = self._choices.enable(guild_id, channel_id, at)
        self._sync.missed([channel_id], is_new=is_new)
        return channel

    def disable(self, guild_id: int, channel_id: int, at: int, *, is_excluded: bool) -> None:
        self._choices.disable(guild_id, channel_id, at, is_excluded)
        self.stop_backfill(channel_id)
        self.cut_off([channel_id])
        self._chains.unload_all_with(channel_id)

    def erase(self, erasure: Erasure) -> asyncio.Task[int]:
        """Nothing that it covers is said from now on. The task tells how many messages went."""
        if erasure.reason in (Reason.RESET, Reason.CHANNEL_GONE):
            for channel_id in erasure.selection.channel_ids or ():
                self.stop_backfill(channel_id)
                self._chains.unload_all_with(channel_id)
        return self._erasures.erase(erasure)

    async def knowledge(self, channel: Channel, sources: Sources) -> Knowledge:
        by_channel = await self.count_by_channel(Selection([*sources]))
        counts = by_channel[channel.id], by_channel.total() - by_channel[channel.id]
        if not channel.enabled:
            return Knowledge(*counts)
        trial = await self._speaker.draft(channel, sources, Request())
        snapshot = self._chains.peek(sources)
        window_words = snapshot.most_words if snapshot and snapshot.is_windowed else None
        return Knowledge(*counts, bool(trial.utterance), window_words)

    def _miss_everything(self) -> None:
        self._sync.missed(channel.id for channel in self.channels())

    async def _warn_if_restored(self, shutting_out: asyncio.Future[int | None]) -> None:
        if (since := await shutting_out) is not None:
            log.warning(
                "This store is a backup from %s. It cannot know of opt-outs, erasures or settings "
                "made since, so it learns nothing that was written between then and now.",
                moment(since),
            )
