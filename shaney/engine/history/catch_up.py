"""Keeping each channel in step with Discord: live events, and catching up after a gap.

A gap is a time when a channel's events did not arrive. Its messages are read from history, back to
the channel's mark: the id up to which nothing was missed. But what was written while the bot was
shut out of a server or a channel is not learned.
"""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterable

from shaney.clock import FOREVER, MINUTE, SECOND, first_id_at, time_of
from shaney.engine.erasing import Erasures
from shaney.engine.history.pages import ChannelState, PageReader, admit
from shaney.engine.history.protocol import PAGE_SIZE, HistoryError, PlaceGoneError
from shaney.engine.history.recheck import Recheck
from shaney.engine.runtime import Runtime
from shaney.engine.settings import SettingsCache
from shaney.models import Channel, Erasure, Laughs, Message, Place
from shaney.store import progress
from shaney.store.settings import (
    Cause,
    note_absence,
    note_joining,
    resume_learning,
    stop_learning,
    sync_presence,
)
from shaney.store.store import Session
from shaney.translation import Text, tr

_MILLISECOND = SECOND // 1000  # An id tells the time no more finely than this.


class CatchUp:
    """This takes in each channel's live messages, and reads those that it missed in a gap."""

    def __init__(
        self, runtime: Runtime, settings: SettingsCache, pages: PageReader, recheck: Recheck
    ) -> None:
        self._runtime = runtime
        self._settings = settings
        self._pages = pages
        self._recheck = recheck
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._holds: Counter[int] = Counter()  # On marks, by server.

    def hear(self, message: Message) -> None:
        """Queue a new message or, if the queue is full, leave it for a catch-up to read."""
        state = self._pages.states[message.channel_id]
        if not self._runtime.intake.is_full:
            state.heard(message.id)
            moves_mark = state.is_caught_up and not self._holds[message.guild_id]
            self._runtime.intake.add(message, moves_mark=moves_mark)
        elif not state.is_shedding:  # History will have it. Edits and deletes are never shed.
            self.missed([message.channel_id])
            self._pages.states[message.channel_id].is_shedding = True

    def hear_edit(self, message: Message) -> None:
        """Queue an edit. A real change of text is queued even if the queue is full."""
        if message.version:  # Without one, Discord has only added something such as a preview.
            self._pages.note_edit(message)
        if message.version or not self._runtime.intake.is_full:
            self._runtime.intake.add(message)

    def hear_laughs(self, laughs: Laughs) -> None:
        """Queue news of reactions, unless the queue is full. A later page will mend the count."""
        if not self._runtime.intake.is_full:
            self._runtime.intake.add(laughs)

    def hold_marks(self, guild_id: int) -> None:
        """Keep a server's marks from passing a message whose channel is not yet known."""
        self._holds[guild_id] += 1

    def release_marks(self, guild_id: int) -> None:
        self._holds[guild_id] -= 1

    def cut_off(self, channel_ids: Iterable[int]) -> None:
        """Note that a gap has begun in some channels' events."""
        for channel_id in channel_ids:
            self._pages.states.pop(channel_id, None)
            if task := self._tasks.pop(channel_id, None):
                task.cancel()

    def missed(self, channel_ids: Iterable[int], *, is_new: bool = False) -> None:
        """Note that a gap has ended, and catch up. A new channel has nothing to catch up on."""
        for channel_id in channel_ids:
            self.cut_off([channel_id])
            channel = self._settings.find(channel_id)
            if channel and channel.was_ever_enabled:
                state = self._pages.states[channel_id]
                state.is_caught_up = is_new
                self._tasks[channel_id] = self._runtime.spawn(self._follow(channel_id, state))

    def is_caught_up(self, channel_id: int) -> bool:
        return self._pages.states[channel_id].is_caught_up

    async def _follow(self, channel_id: int, state: ChannelState) -> None:
        """Catch up and recheck a channel, and then clear its suspects as they turn up."""

        def note_trouble(trouble: Text) -> None:
            state.trouble = trouble

        async def retry(work: Callable[[Channel], Awaitable[None]]) -> None:
            async def attempt(channel: Channel) -> None:
                state.trouble = None
                await work(channel)

            await self._pages.retry(channel_id, attempt, note_trouble)

        if not state.is_caught_up and self._settings.enabled(channel_id):
            await retry(self._catch_up)
        await retry(self._recheck.run)  # Even a new channel may hold its own export.
        while self._settings.enabled(channel_id):
            await state.news.wait()
            state.news.clear()
            await retry(self._recheck.clear_suspects)

    async def _catch_up(self, channel: Channel) -> None:
        """Read a channel and its threads back to the mark, and then move the mark up."""
        state = self._pages.states[channel.id]
        mark = await self._runtime.write(progress.mark, channel.id)  # After all that is queued.
        state.is_shedding = False
        newest_id = mark
        async for place in self._pages.history.places(channel, mark):
            found = await self._read_back_to(place, mark)
            if place.id == channel.id:
                newest_id = found or mark
        state.is_caught_up = True
        if not self._holds[channel.guild_id]:
            newest_id = max(newest_id, state.newest_heard)
            self._runtime.write(progress.move_marks, {channel.id: newest_id})

    async def _read_back_to(self, place: Place, mark: int) -> int | None:
        """Read a channel or thread back to the mark, and return its newest id if it has any."""
        newest_id: int | None = None
        before_id: int | None = None
        was_full = True
        while before_id is None or before_id > mark:
            ids, _ = await self._pages.take_page(place, before_id, admit, expects_some=was_full)
            if not ids:
                await self._test_the_end(place, before_id or FOREVER)
                break
            newest_id = newest_id or max(ids)
            before_id = min(ids)
            was_full = len(ids) == PAGE_SIZE
        return newest_id

    async def _test_the_end(self, place: Place, before_id: int) -> None:
        """Make sure that an empty page is the end, for it is also how Discord denies history."""
        older = await self._runtime.write(progress.newest_in, place, before_id)
        if older and await self._pages.ask_for(older):
            raise HistoryError(tr("Discord leaves out messages that are there."))


class Access:
    """This tracks which servers the bot is in, and which of their channels it can see."""

    def __init__(
        self,
        runtime: Runtime,
        settings: SettingsCache,
        erasures: Erasures,
        pages: PageReader,
        catch_up: CatchUp,
    ) -> None:
        self._runtime = runtime
        self._settings = settings
        self._erasures = erasures
        self._pages = pages
        self._catch_up = catch_up
        self._hidden: set[int] = set()
        self._seen_again_at: dict[int, int] = {}  # By channel, as a Discord id.

    def logged_in(self, present: Collection[int], owns: Callable[[int], bool]) -> None:
        """Note a shard's fresh login, which unlike a resumed session replays no events.

        `present` lists the servers that it is in, and `owns` tells which servers are this shard's.
        """
        mine = [channel for channel in self._settings.channels() if owns(channel.guild_id)]
        self._catch_up.cut_off(channel.id for channel in mine)
        self._runtime.write(sync_presence, self._settings.bot_id, present, owns)
        for channel in mine:
            if channel.guild_id not in present:
                self._runtime.write(stop_learning, channel.id, Cause.REMOVED, None)

    def arrived(self, guild_id: int, joined_at: int, visible: Collection[int]) -> None:
        """Note that a server has become available, after a login, an outage or an invitation."""
        known = self._settings.channels(guild_id)
        self._pages.ignoring.forget_roles(guild_id)
        self._settings.note_presence(guild_id)
        if known:
            self._runtime.write(_note_joining, known, joined_at)
            self._hide([channel for channel in known if channel.id not in visible])
            self._reveal([channel for channel in known if channel.id in visible])
            self._catch_up.missed(channel.id for channel in known)

    def left(self, guild_id: int) -> None:
        """Note that the bot has been removed from a server."""
        self._runtime.write(note_absence, self._settings.bot_id, [guild_id])
        for channel in self._settings.channels(guild_id):
            self._shut_out(channel, Cause.REMOVED)

    def sees(self, guild_id: int, visible: Collection[int]) -> None:
        """Note which of a server's channels are visible, after a change of rights."""
        for channel in self._settings.channels(guild_id):
            if channel.id not in visible and channel.id not in self._hidden:
                self._hidden.add(channel.id)
                self._shut_out(channel, Cause.HIDDEN)
            elif channel.id in visible and channel.id in self._hidden:
                self._reveal([channel])
                self._catch_up.missed([channel.id])
            self._pages.retry_now(channel.id)

    def heard(self, message: Message) -> None:
        """Count a live message as in view, even if Discord's clock is behind this machine's."""
        seen_again_at = self._seen_again_at.pop(message.channel_id, 0)
        if seen_again_at and 0 <= time_of(seen_again_at) - message.time < MINUTE:
            self._runtime.write(_resume_learning, [message.channel_id], message.id)

    async def look_for(self, channel: Channel) -> None:
        """Ask about a channel that its server no longer lists, and erase it if it is deleted."""

        async def look_up() -> None:
            try:
                await self._pages.history.look_up(channel)
            except PlaceGoneError:
                self._erasures.erase(Erasure.of_place(channel.place))

        await self._pages.retries.run(f"search for channel {channel.id}", look_up)

    def _shut_out(self, channel: Channel, cause: Cause) -> None:
        """Stop learning in a channel that the bot has just lost."""
        since = None if self._catch_up.is_caught_up(channel.id) else self._now()
        self._runtime.write(stop_learning, channel.id, cause, since)
        self._catch_up.cut_off([channel.id])

    def _hide(self, hidden: list[Channel]) -> None:
        """Stop learning in channels that were hidden at some unknown time during a gap."""
        for channel in hidden:
            self._hidden.add(channel.id)
            self._runtime.write(stop_learning, channel.id, Cause.HIDDEN, None)

    def _reveal(self, visible: list[Channel]) -> None:
        """Resume learning, from now on, in channels that are visible."""
        ids = [channel.id for channel in visible]
        now = self._now()
        self._hidden.difference_update(ids)
        self._seen_again_at |= dict.fromkeys(ids, now)
        self._runtime.write(_resume_learning, ids, now)

    def _now(self) -> int:
        """Return an id above all that Discord has made so far."""
        return first_id_at(self._runtime.store.clock() + _MILLISECOND)


def _resume_learning(session: Session, channel_ids: list[int], at: int) -> None:
    for channel_id in channel_ids:
        resume_learning(session, channel_id, Cause.HIDDEN, at)


def _note_joining(session: Session, known: list[Channel], joined_at: int) -> None:
    for channel in known:
        if joined_at:
            note_joining(session, channel.id, first_id_at(joined_at))
        else:  # Discord did not say.
            resume_learning(session, channel.id, Cause.REMOVED, first_id_at(session.now))
