"""Catching up after a gap, which is a time when a channel's events did not arrive.

A gap's messages are read from history, back to the channel's mark: the id up to which nothing was
missed.
"""

import asyncio
from collections import Counter
from functools import partial

from shaney.clock import FOREVER
from shaney.engine.health import history_of
from shaney.engine.history.pages import ChannelState, PageReader, admit
from shaney.engine.history.protocol import PAGE_SIZE, HistoryError
from shaney.engine.history.recheck import Recheck
from shaney.engine.runtime import Runtime
from shaney.engine.settings import SettingsCache
from shaney.models import Channel, Message, Place
from shaney.store import progress
from shaney.translation import tr


class CatchUp:
    def __init__(
        self, runtime: Runtime, settings: SettingsCache, pages: PageReader, recheck: Recheck
    ) -> None:
        self._runtime = runtime
        self._settings = settings
        self._pages = pages
        self._recheck = recheck
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self.holds: Counter[int] = Counter()  # By server. Its marks stand still while it has any.

    def heard(self, message: Message) -> bool:
        """Note a live message, and say whether its channel's mark may move up to it."""
        state = self._pages.states[message.channel_id]
        state.heard(message.id)
        return state.is_caught_up and not self.holds[message.guild_id]

    def shed(self, channel_id: int) -> None:
        """Note that a live message was dropped, so that it is read from history."""
        if not self._pages.states[channel_id].is_shedding:
            self.start(channel_id)
            self._pages.states[channel_id].is_shedding = True

    def cut_off(self, channel_id: int) -> None:
        self._pages.states.pop(channel_id, None)
        if task := self._tasks.pop(channel_id, None):
            task.cancel()

    def start(self, channel_id: int, *, is_new: bool = False) -> None:
        """Note that a gap has ended, and catch up. A new channel has nothing to catch up on."""
        self.cut_off(channel_id)
        channel = self._settings.find(channel_id)
        if channel and channel.was_ever_enabled:
            state = self._pages.states[channel_id]
            state.is_caught_up = is_new
            self._tasks[channel_id] = self._runtime.tasks.spawn(self._follow(channel_id, state))

    async def _follow(self, channel_id: int, state: ChannelState) -> None:
        retry = partial(self._pages.retry, history_of(channel_id), channel_id)
        if not state.is_caught_up and self._settings.enabled(channel_id):
            await retry(self._catch_up)
        await retry(self._recheck.run)  # Even a new channel may hold its own export.
        while self._settings.enabled(channel_id):
            await state.news.wait()
            state.news.clear()
            await retry(self._recheck.clear_suspects)

    async def _catch_up(self, channel: Channel) -> None:
        state = self._pages.states[channel.id]
        mark = await self._runtime.write(progress.mark, channel.id)  # After all that is queued.
        state.is_shedding = False
        newest_id = mark
        async for place in self._pages.history.places(channel, mark):
            found = await self._read_back_to(place, mark)
            if place.id == channel.id:
                newest_id = found or mark
        state.is_caught_up = True
        if not self.holds[channel.guild_id]:
            newest_id = max(newest_id, state.newest_heard)
            self._runtime.write(progress.move_marks, {channel.id: newest_id})

    async def _read_back_to(self, place: Place, mark: int) -> int | None:
        newest_id: int | None = None
        before_id: int | None = None
        was_full = True
        while before_id is None or before_id > mark:
            ids, _ = await self._pages.take_page(place, before_id, admit, expects_some=was_full)
            if not ids:
                # An empty page is also how Discord denies history.
                older = await self._runtime.write(progress.newest_in, place, before_id or FOREVER)
                if older and await self._pages.ask_for(older):
                    raise HistoryError(tr("Discord leaves out messages that are there."))
                break
            newest_id = newest_id or max(ids)
            before_id = min(ids)
            was_full = len(ids) == PAGE_SIZE
        return newest_id
