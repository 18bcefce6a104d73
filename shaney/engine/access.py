"""Which servers the bot is in, and which channels it can see. Time shut out is not learned."""

import asyncio
from collections.abc import Callable, Collection

from shaney.clock import MINUTE, first_id_at, time_of
from shaney.engine.choices import Choices
from shaney.engine.erasures import Erasures
from shaney.engine.history import HistoryError, PlaceGoneError
from shaney.engine.runtime import Runtime
from shaney.engine.sync import Sync
from shaney.engine.walker import Walker
from shaney.models import Channel, Erasure, Message
from shaney.store import channels, servers
from shaney.store.channels import Cause
from shaney.store.store import Session

_SECONDS_BETWEEN_LOOK_UPS = (1, 10, 100, 1000)


class Access:
    def __init__(
        self, runtime: Runtime, choices: Choices, erasures: Erasures, walker: Walker, sync: Sync
    ) -> None:
        self._runtime = runtime
        self._choices = choices
        self._erasures = erasures
        self._walker = walker
        self._sync = sync
        self._hidden: set[int] = set()
        self._seen_again_at: dict[int, int] = {}

    def logged_in(self, present: Collection[int], owns: Callable[[int], bool]) -> None:
        """A fresh login of one shard. Unlike a resume, it replays nothing."""
        mine = [channel for channel in self._choices.channels() if owns(channel.guild_id)]
        self._sync.cut_off(channel.id for channel in mine)
        self._runtime.write(servers.take_roll, self._choices.bot_id, present, owns)
        for channel in mine:
            if channel.guild_id not in present:
                self._runtime.write(channels.stop_learning, channel.id, Cause.REMOVED, None)

    def arrived(self, guild_id: int, joined_at: int, visible: Collection[int]) -> None:
        """A server has become available: after a login, an outage or an invitation."""
        known = self._choices.channels(guild_id)
        self._walker.ignoring.forget_roles(guild_id)
        self._runtime.write(servers.note_presence, self._choices.bot_id, [guild_id])
        if known:
            self._runtime.write(_note_joining, known, joined_at)
            self._hide([channel for channel in known if channel.id not in visible])
            self._reveal([channel for channel in known if channel.id in visible])
            self._sync.missed(channel.id for channel in known)

    def left(self, guild_id: int) -> None:
        self._runtime.write(servers.note_absence, self._choices.bot_id, [guild_id])
        for channel in self._choices.channels(guild_id):
            self._shut_out(channel, Cause.REMOVED)

    def sees(self, guild_id: int, visible: Collection[int]) -> None:
        """Rights in a server have just changed."""
        for channel in self._choices.channels(guild_id):
            if channel.id not in visible and channel.id not in self._hidden:
                self._hidden.add(channel.id)
                self._shut_out(channel, Cause.HIDDEN)
            elif channel.id in visible and channel.id in self._hidden:
                self._reveal([channel])
                self._sync.missed([channel.id])
            self._walker.retry_now(channel.id)

    def heard(self, message: Message) -> None:
        """Discord's clock may be behind this machine's, but a live message was surely in view."""
        seen_again_at = self._seen_again_at.pop(message.channel_id, 0)
        if seen_again_at and 0 <= time_of(seen_again_at) - message.time < MINUTE:
            self._runtime.write(_resume, [message.channel_id], message.id)

    async def look_for(self, channel: Channel) -> None:
        """A channel that its server no longer lists may be deleted, or merely hidden."""
        for seconds in _SECONDS_BETWEEN_LOOK_UPS:
            try:
                return await self._walker.history.look_up(channel)
            except PlaceGoneError:
                self._erasures.erase(Erasure.of_place(channel.place))
                return None
            except HistoryError:
                await asyncio.sleep(seconds)
        return None

    def _shut_out(self, channel: Channel, cause: Cause) -> None:
        since = None if self._sync.is_caught_up(channel.id) else self._now()
        self._runtime.write(channels.stop_learning, channel.id, cause, since)
        self._sync.cut_off([channel.id])

    def _hide(self, hidden: list[Channel]) -> None:
        """At some time during a gap."""
        for channel in hidden:
            self._hidden.add(channel.id)
            self._runtime.write(channels.stop_learning, channel.id, Cause.HIDDEN, None)

    def _reveal(self, visible: list[Channel]) -> None:
        ids, now = [channel.id for channel in visible], self._now()
        self._hidden.difference_update(ids)
        self._seen_again_at |= dict.fromkeys(ids, now)
        self._runtime.write(_resume, ids, now)

    def _now(self) -> int:
        """An id above all that Discord has made so far."""
        return first_id_at(self._runtime.store.clock() + 1000)


def _resume(session: Session, channel_ids: list[int], at: int) -> None:
    for channel_id in channel_ids:
        channels.resume_learning(session, channel_id, Cause.HIDDEN, at)


def _note_joining(session: Session, known: list[Channel], joined_at: int) -> None:
    for channel in known:
        if joined_at:
            channels.note_joining(session, channel.id, first_id_at(joined_at))
        else:  # Discord did not say.
            channels.resume_learning(session, channel.id, Cause.REMOVED, first_id_at(session.now))
