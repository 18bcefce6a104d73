"""Making up for a gap, which is a time when a channel's events did not arrive.

A *catch-up* reads the gap's messages from history, back to the channel's mark: the id up to which
nothing was missed. A *recheck* finds what was edited or deleted meanwhile: at once for the source
messages of a post, and slowly for all the rest.
"""

import asyncio
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial

from shaney.clock import FOREVER
from shaney.engine.health import history_of
from shaney.engine.history import HistoryError, Page
from shaney.engine.history.pages import PAGE_SIZE, ChannelState, PageReader
from shaney.engine.runtime import Runtime
from shaney.engine.settings import SettingsCache
from shaney.models import Channel, Message, MessageRef, Place, Selection
from shaney.store import progress
from shaney.store.messages import gate, selections
from shaney.store.store import Session
from shaney.translation import tr

SECONDS_FOR_REQUESTS = 2.0  # While a post waits.
SECONDS_PER_PAGE = 1.0  # For all channels together.
SECONDS_PER_MESSAGE = 0.2
_BATCHES_IN_MEMORY = 64  # Thousands of channels may be waiting for a turn.
_NEWEST_FIRST = 2000  # So many are checked after every gap, before an earlier recheck resumes.


class Recheck:
    def __init__(self, runtime: Runtime, settings: SettingsCache, pages: PageReader) -> None:
        self._runtime = runtime
        self._settings = settings
        self._pages = pages
        self._pace = asyncio.Lock()
        self._room = asyncio.Semaphore(_BATCHES_IN_MEMORY)
        self._settling: dict[int, asyncio.Task[None]] = {}  # By channel.

    async def settle_claims(self, guild_id: int, channel_ids: Collection[int]) -> None:
        """Have Discord asked whether imported threads are these channels' own, and wait a while."""
        tasks = []
        with_claims = await self._runtime.read(progress.channels_with_claims, channel_ids)
        for channel_id in self._readable(guild_id, with_claims):
            task = self._settling.get(channel_id)
            if task is None or task.done():
                part = f"the imported threads of channel {channel_id}"
                settling = self._pages.retry(part, channel_id, self._settle_claims)
                task = self._settling[channel_id] = self._runtime.tasks.spawn(settling)
            tasks.append(task)
        if tasks:
            await asyncio.wait(tasks, timeout=SECONDS_FOR_REQUESTS)

    async def unseen(self, guild_id: int, message_ids: Collection[int]) -> list[MessageRef]:
        """Return the messages that could have changed unnoticed, if Discord can be asked."""
        refs = await self._runtime.read(progress.refs_by_id, guild_id, list(message_ids))
        unseen = [ref for ref in refs if not self.has_seen(ref)]
        readable = self._readable(guild_id, {ref.place.channel_id for ref in unseen})
        return [ref for ref in unseen if ref.place.channel_id in readable]

    async def confirm(self, refs: list[MessageRef]) -> bool:
        """Ask Discord about some messages, and say whether it answered for all in time."""
        is_answered = True
        try:
            async with asyncio.timeout(SECONDS_FOR_REQUESTS), asyncio.TaskGroup() as requests:
                for ref in refs:
                    requests.create_task(self._pages.ask_for(ref))
        except* (HistoryError, TimeoutError):
            is_answered = False
        return is_answered

    async def run(self, channel: Channel) -> None:
        """Check each stored message once. The place is saved, so restarts starve none of them."""
        if await self._runtime.read(progress.channels_with_claims, [channel.id]):
            await self._settle_claims(channel)
        left_off = await self._runtime.read(progress.rechecked_to, channel.id)
        if left_off:
            await self._go_back(channel, FOREVER, _NEWEST_FIRST)
            await self._go_back(channel, left_off)
        await self._go_back(channel, FOREVER)

    async def clear_suspects(self, channel: Channel) -> None:
        state = self._pages.states[channel.id]
        while suspect_ids := sorted(state.suspects)[-PAGE_SIZE:]:
            for ref in await self._runtime.read(progress.refs_by_id, channel.guild_id, suspect_ids):
                if ref.id in state.suspects and await self._wait_for_turn(ref, SECONDS_PER_MESSAGE):
                    await self._pages.ask_for(ref)
            state.suspects.difference_update(suspect_ids)  # Any that are left are no longer stored.

    def _readable(self, guild_id: int, channel_ids: Collection[int]) -> set[int]:
        channels = (self._settings.channel(guild_id, channel_id) for channel_id in channel_ids)
        return {channel.id for channel in channels if not self._pages.history.obstacle(channel)}

    async def _settle_claims(self, channel: Channel) -> None:
        places = [place async for place in self._pages.history.places(channel, active_since_id=0)]
        while await self._runtime.write(progress.settle_claims, channel.id, places):
            pass

    async def _go_back(self, channel: Channel, before_id: int, limit: int | None = None) -> None:
        """Check the messages before an id. Without a `limit`, the place is saved."""
        for _ in range(0, limit or FOREVER, PAGE_SIZE):
            async with self._room:
                before_id, has_asked = await self._check_batch(channel, before_id)
                await self.clear_suspects(channel)
            if limit is None and (has_asked or not before_id):
                self._runtime.write(progress.save_recheck, channel.id, before_id)
            if not before_id:
                return

    async def _check_batch(self, channel: Channel, before_id: int) -> tuple[int, bool]:
        """Check one batch. Return its oldest id, or 0 if empty, and if Discord was asked."""
        state = self._pages.states[channel.id]
        has_asked = False
        batch = await self._runtime.read(progress.refs_before, channel.id, before_id, PAGE_SIZE)
        for ref in batch:
            is_due = not (ref.id in state.suspects or self.has_seen(ref))
            if is_due and await self._wait_for_turn(ref, SECONDS_PER_PAGE):
                has_asked = True
                ids, _ = await self._pages.take_page(ref.place, ref.id + 1, _admit)
                self._runtime.health.working(history_of(channel.id))
                if not ids:
                    here = {other.id for other in batch if other.place == ref.place}
                    state.suspect({key for key in here if key <= ref.id})
        return (batch[-1].id if batch else 0), has_asked

    async def _wait_for_turn(self, ref: MessageRef, seconds: float) -> bool:
        """Wait for a turn to ask about a message, and say whether it is still stored."""
        selection = Selection([ref.place.channel_id], ids=[ref.id])
        async with self._pace:
            if is_stored := await self._runtime.read(selections.exists, selection):
                await asyncio.sleep(seconds)
        return is_stored

    def has_seen(self, ref: MessageRef) -> bool:
        return self._pages.states[ref.place.channel_id].has_seen(ref.place.id, ref.id)


@dataclass
class CatchUp:
    _runtime: Runtime
    _settings: SettingsCache
    _pages: PageReader
    _recheck: Recheck
    _tasks: dict[int, asyncio.Task[None]] = field(default_factory=dict)
    holds: Counter[int] = field(default_factory=Counter)  # A server's marks wait while it has any.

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
            ids, _ = await self._pages.take_page(place, before_id, _admit, expects_some=was_full)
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


def _admit(session: Session, page: Page) -> None:
    gate.admit(session, page.messages)
