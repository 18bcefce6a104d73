"""Which servers the bot is in, which of their channels it can see, and which times it missed.

What was written while it was shut out, or after the backup that it runs on, is not learned.
"""

import logging
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from shaney.clock import MINUTE, SECOND, first_id_at, time_of
from shaney.engine.erasing import Erasures
from shaney.engine.health import backfill_of, history_of
from shaney.engine.history import PlaceGoneError
from shaney.engine.history.gaps import CatchUp
from shaney.engine.history.pages import PageReader
from shaney.engine.runtime import Runtime
from shaney.engine.settings import SettingsCache
from shaney.models import Channel, Erasure, Identity, Message
from shaney.store import settings as stored
from shaney.store.backups import note_told, shut_out_unknown_time
from shaney.store.settings import Cause
from shaney.store.store import Session
from shaney.wording import moment

_MILLISECOND = SECOND // 1000  # An id tells the time no more finely than this.


log = logging.getLogger(__name__)


class ServerView(NamedTuple):
    id: int
    identity: Identity
    member_count: int
    joined_at: int  # Or 0 if Discord did not say.
    channel_ids: Collection[int]
    visible_ids: Collection[int]


@dataclass
class Presence:
    runtime: Runtime
    settings: SettingsCache
    erasures: Erasures
    pages: PageReader
    catch_up: CatchUp
    _hidden: set[int] = field(default_factory=set)
    _seen_again_at: dict[int, int] = field(default_factory=dict)  # By channel, as a Discord id.

    def logged_in(self, present: Collection[int], owns: Callable[[int], bool]) -> None:
        """Note a shard's fresh login, which replays no events, and the servers that it is in."""
        self.runtime.write(stored.sync_presence, self.settings.bot_id, present, owns)
        for channel in self.settings.channels():
            if owns(channel.guild_id):
                self.catch_up.cut_off(channel.id)
                if channel.guild_id not in present:
                    self.runtime.write(stored.stop_learning, channel.id, Cause.REMOVED, None)

    def available(self, server: ServerView) -> None:
        """Note that a server has become available, after a login, an outage or an invitation."""
        self.settings.member_counts[server.id] = server.member_count
        self.settings.set_identity(server.id, server.identity)
        self.pages.forget_members(server.id)
        if not (known := self.settings.channels(server.id)):
            return
        self.runtime.write(_note_joining, known, server.joined_at)
        self._reveal([channel.id for channel in known if channel.id in server.visible_ids])
        for channel in known:
            if channel.id not in server.visible_ids:  # Hidden at some unknown time in the gap.
                self._hidden.add(channel.id)
                self.runtime.write(stored.stop_learning, channel.id, Cause.HIDDEN, None)
            self.catch_up.start(channel.id)
            if channel.was_ever_enabled and channel.id not in server.channel_ids:
                self.runtime.tasks.spawn(self._look_for(channel))

    def unavailable(self, guild_id: int) -> None:
        for channel in self.settings.channels(guild_id):
            self.catch_up.cut_off(channel.id)

    def removed(self, guild_id: int) -> None:
        self.runtime.write(stored.note_absence, self.settings.bot_id, [guild_id])
        for channel in self.settings.channels(guild_id):
            self._shut_out(channel.id, Cause.REMOVED)

    def rights_changed(self, guild_id: int, visible_ids: Collection[int]) -> None:
        for channel in self.settings.channels(guild_id):
            if channel.id not in visible_ids and channel.id not in self._hidden:
                self._hidden.add(channel.id)
                self._shut_out(channel.id, Cause.HIDDEN)
            elif channel.id in visible_ids and channel.id in self._hidden:
                self._reveal([channel.id])
                self.catch_up.start(channel.id)
            self.runtime.tasks.wake(history_of(channel.id))
            self.runtime.tasks.wake(backfill_of(channel.id))

    def heard(self, message: Message) -> None:
        """Count a live message as in view, even if Discord's clock is behind this machine's."""
        seen_again_at = self._seen_again_at.pop(message.channel_id, 0)
        if seen_again_at and 0 <= time_of(seen_again_at) - message.time < MINUTE:
            self.runtime.write(_resume_learning, [message.channel_id], message.id)

    async def _look_for(self, channel: Channel) -> None:
        async def look_up() -> None:
            try:
                await self.pages.history.find(channel.guild_id, channel.id)
            except PlaceGoneError:
                self.erasures.erase(Erasure.of_place(channel.place))

        await self.runtime.tasks.retry(f"the search for channel {channel.id}", look_up)

    def _shut_out(self, channel_id: int, cause: Cause) -> None:
        since = None if self.pages.states[channel_id].is_caught_up else self._now()
        self.runtime.write(stored.stop_learning, channel_id, cause, since)
        self.catch_up.cut_off(channel_id)

    def _reveal(self, channel_ids: list[int]) -> None:
        now = self._now()
        self._hidden.difference_update(channel_ids)
        self._seen_again_at |= dict.fromkeys(channel_ids, now)
        self.runtime.write(_resume_learning, channel_ids, now)

    def _now(self) -> int:
        """Return an id above all that Discord has made so far."""
        return first_id_at(self.runtime.store.clock() + _MILLISECOND)


def _resume_learning(session: Session, channel_ids: list[int], at: int) -> None:
    for channel_id in channel_ids:
        stored.resume_learning(session, channel_id, Cause.HIDDEN, at)


def _note_joining(session: Session, known: list[Channel], joined_at: int) -> None:
    for channel in known:
        if joined_at:
            stored.note_joining(session, channel.id, first_id_at(joined_at))
        else:
            stored.resume_learning(session, channel.id, Cause.REMOVED, first_id_at(session.now))


class Restores:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._untold: dict[int, int] = {}  # By channel: the backup's time, as a Discord id.

    def start(self) -> None:
        """Look whether the store is a backup. Call this before anything can be learned."""
        self._runtime.tasks.spawn(self._load(self._runtime.save(None, shut_out_unknown_time)))

    async def tell(self, channel_id: int, post: Callable[[int], Awaitable[bool]]) -> None:
        """Have a channel told, if it is due. `post` gets the backup's time, and says if it did."""
        since = self._untold.pop(channel_id, None)  # So that no other call posts meanwhile.
        if since is None:
            return
        if await post(since):
            self._runtime.save(None, note_told, channel_id)
        else:
            self._untold[channel_id] = since

    async def _load(self, found: Awaitable[tuple[int | None, dict[int, int]]]) -> None:
        since, self._untold = await found
        if since is not None:
            log.warning(
                "This store is a backup from %s. It cannot know of opt-outs, erasures or settings "
                "made since, so it learns nothing that was written between then and now.",
                moment(since),
            )
