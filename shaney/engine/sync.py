"""Keeping each channel in step with Discord: live events, and catching up after a gap."""

import asyncio
from collections.abc import Iterable

from shaney.clock import FOREVER
from shaney.engine.channel_state import ChannelState
from shaney.engine.choices import Choices
from shaney.engine.history import PAGE_SIZE, HistoryError
from shaney.engine.recheck import Recheck
from shaney.engine.runtime import Runtime
from shaney.engine.walker import Walker, admit
from shaney.models import Channel, Message, Place
from shaney.store import progress


class Sync:
    def __init__(
        self, runtime: Runtime, choices: Choices, walker: Walker, recheck: Recheck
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
