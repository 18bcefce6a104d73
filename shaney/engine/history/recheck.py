"""Finding what was edited or deleted during a gap in the events.

The source messages of a post are checked before it is sent, and all the rest slowly afterwards.
"""

import asyncio
from collections.abc import Collection

from shaney.clock import FOREVER
from shaney.engine.health import history_of
from shaney.engine.history.pages import PageReader, admit
from shaney.engine.history.protocol import PAGE_SIZE, HistoryError
from shaney.engine.runtime import Runtime
from shaney.engine.settings import SettingsCache
from shaney.models import Channel, MessageRef, Selection
from shaney.store import progress
from shaney.store.messages import claims, selections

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
        for channel_id in await self._runtime.read(claims.channels_with_any, channel_ids):
            if self._pages.history.obstacle(self._settings.channel(guild_id, channel_id)):
                continue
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
        readable = {
            channel_id
            for channel_id in {ref.place.channel_id for ref in unseen}
            if not self._pages.history.obstacle(self._settings.channel(guild_id, channel_id))
        }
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
        if await self._runtime.read(claims.channels_with_any, [channel.id]):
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
                if ref.id not in state.suspects:
                    continue
                if await self._wait_for_turn(ref, SECONDS_PER_MESSAGE):
                    await self._pages.ask_for(ref)
            state.suspects.difference_update(suspect_ids)  # Any that are left are no longer stored.

    async def _settle_claims(self, channel: Channel) -> None:
        places = [place async for place in self._pages.history.places(channel, active_since_id=0)]
        while await self._runtime.write(claims.settle_step, channel.id, places):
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
                ids, _ = await self._pages.take_page(ref.place, ref.id + 1, admit)
                self._runtime.health.working(history_of(channel.id))
                if not ids:
                    here = {other.id for other in batch if other.place == ref.place}
                    state.suspect({key for key in here if key <= ref.id})
        oldest_id = batch[-1].id if batch else 0
        return oldest_id, has_asked

    async def _wait_for_turn(self, ref: MessageRef, seconds: float) -> bool:
        """Wait for a turn to ask about a message, and say whether it is still stored."""
        selection = Selection([ref.place.channel_id], ids=[ref.id])
        async with self._pace:
            is_stored = await self._runtime.read(selections.exists, selection)
            if is_stored:
                await asyncio.sleep(seconds)
        return is_stored

    def has_seen(self, ref: MessageRef) -> bool:
        return self._pages.states[ref.place.channel_id].has_seen(ref.place.id, ref.id)
