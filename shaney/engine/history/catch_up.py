"""Keeping each channel in step with Discord: live events, and catching up after a gap."""

import asyncio
from collections.abc import Callable, Collection, Iterable

from shaney.clock import FOREVER, MINUTE, first_id_at, time_of
from shaney.engine.erasing import Erasures
from shaney.engine.history.pages import ChannelState, PageReader, admit
from shaney.engine.history.protocol import PAGE_SIZE, HistoryError, PlaceGoneError
from shaney.engine.history.recheck import Recheck
from shaney.engine.runtime import Runtime
from shaney.engine.settings import SettingsCache
from shaney.models import Channel, Erasure, Message, Place
from shaney.store import progress
from shaney.store.settings import (
    Cause,
    note_absence,
    note_joining,
    note_presence,
    resume_learning,
    stop_learning,
    take_roll,
)
from shaney.store.store import Session


class CatchUp:
    def __init__(
        self, runtime: Runtime, choices: SettingsCache, walker: PageReader, recheck: Recheck
    ) -> None:
        self._runtime = runtime
        self._choices = choices
        self._walker = walker
        self._recheck = recheck
        self._followers: dict[int, asyncio.Task[None]] = {}

    def hear(self, message: Message) -> None:
        state = self._walker.states[message.channel_id]
        if not self._runtime.intake.is_full:
            state.heard(message.id)
            self._runtime.intake.add(message, moves_mark=state.is_caught_up)
        elif not state.is_shedding:  # History will have it. Edits and deletes are never shed.
            self.missed([message.channel_id])
            self._walker.states[message.channel_id].is_shedding = True

    def hear_edit(self, message: Message) -> None:
        if message.version:
            self._walker.note_edit(message)
        if message.version or not self._runtime.intake.is_full:
            self._runtime.intake.add(message)

    def cut_off(self, channel_ids: Iterable[int]) -> None:
        """A gap has begun in some channels' events."""
        for channel_id in channel_ids:
            self._walker.states.pop(channel_id, None)
            if follower := self._followers.pop(channel_id, None):
                follower.cancel()

    def missed(self, channel_ids: Iterable[int], *, is_new: bool = False) -> None:
        """A gap has ended. A new channel has nothing to catch up on."""
        for channel_id in channel_ids:
            self.cut_off([channel_id])
            if (channel := self._choices.find(channel_id)) and channel.was_ever_enabled:
                state = self._walker.states[channel_id]
                state.is_caught_up = is_new
                self._followers[channel_id] = self._runtime.spawn(self._follow(channel_id, state))

    def is_caught_up(self, channel_id: int) -> bool:
        return self._walker.states[channel_id].is_caught_up

    async def _follow(self, channel_id: int, state: ChannelState) -> None:
        if not state.is_caught_up:
            if self._choices.enabled(channel_id):
                await self._walker.persist(channel_id, self._catch_up)
            await self._walker.persist(channel_id, self._recheck.run)
        while self._choices.enabled(channel_id):
            await state.news.wait()
            state.news.clear()
            await self._walker.persist(channel_id, self._recheck.clear_suspects)

    async def _catch_up(self, channel: Channel) -> None:
        state = self._walker.states[channel.id]
        mark = await self._runtime.write(progress.mark, channel.id)  # After all that is queued.
        state.is_shedding = False
        newest_id = mark
        for place in await self._walker.history.places(channel, mark):
            found = await self._read_back_to(place, mark)
            if place.id == channel.id:
                newest_id = found or mark
        state.is_caught_up = True
        self._runtime.write(progress.move_marks, {channel.id: max(newest_id, state.newest_heard)})

    async def _read_back_to(self, place: Place, mark: int) -> int | None:
        """Returns the newest id there, if there is any."""
        newest_id = before_id = None
        was_full = True
        while before_id is None or before_id > mark:
            ids, _ = await self._walker.take_page(place, before_id, admit, expects_some=was_full)
            if not ids:
                await self._test_the_end(place, before_id or FOREVER)
                break
            newest_id, before_id = newest_id or max(ids), min(ids)
            was_full = len(ids) == PAGE_SIZE
        return newest_id

    async def _test_the_end(self, place: Place, before_id: int) -> None:
        """An empty page is also how Discord denies history. An older message would show it up."""
        older = await self._runtime.write(progress.newest_in, place, before_id)
        if older and await self._walker.ask_for(older):
            raise HistoryError("Discord leaves out messages that are there")


# Which servers the bot is in, and which channels it can see. Time shut out is not learned.

_SECONDS_BETWEEN_LOOK_UPS = (1, 10, 100, 1000)


class Access:
    def __init__(
        self,
        runtime: Runtime,
        choices: SettingsCache,
        erasures: Erasures,
        walker: PageReader,
        sync: CatchUp,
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
        self._runtime.write(take_roll, self._choices.bot_id, present, owns)
        for channel in mine:
            if channel.guild_id not in present:
                self._runtime.write(stop_learning, channel.id, Cause.REMOVED, None)

    def arrived(self, guild_id: int, joined_at: int, visible: Collection[int]) -> None:
        """A server has become available: after a login, an outage or an invitation."""
        known = self._choices.channels(guild_id)
        self._walker.ignoring.forget_roles(guild_id)
        self._runtime.write(note_presence, self._choices.bot_id, [guild_id])
        if known:
            self._runtime.write(_note_joining, known, joined_at)
            self._hide([channel for channel in known if channel.id not in visible])
            self._reveal([channel for channel in known if channel.id in visible])
            self._sync.missed(channel.id for channel in known)

    def left(self, guild_id: int) -> None:
        self._runtime.write(note_absence, self._choices.bot_id, [guild_id])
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
        self._runtime.write(stop_learning, channel.id, cause, since)
        self._sync.cut_off([channel.id])

    def _hide(self, hidden: list[Channel]) -> None:
        """At some time during a gap."""
        for channel in hidden:
            self._hidden.add(channel.id)
            self._runtime.write(stop_learning, channel.id, Cause.HIDDEN, None)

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
        resume_learning(session, channel_id, Cause.HIDDEN, at)


def _note_joining(session: Session, known: list[Channel], joined_at: int) -> None:
    for channel in known:
        if joined_at:
            note_joining(session, channel.id, first_id_at(joined_at))
        else:  # Discord did not say.
            resume_learning(session, channel.id, Cause.REMOVED, first_id_at(session.now))
