"""Finding what was edited or deleted during a gap: before a post, and gently for all the rest."""

import asyncio
from collections.abc import Collection

from shaney.clock import FOREVER
from shaney.engine.history.pages import PageReader, admit
from shaney.engine.history.protocol import PAGE_SIZE
from shaney.engine.runtime import Runtime
from shaney.engine.settings import SettingsCache
from shaney.models import Channel, MessageRef, Selection
from shaney.store import progress
from shaney.store.messages import selections

SECONDS_PER_PAGE = 1.0  # For all channels together.
SECONDS_PER_MESSAGE = 0.2
_BATCHES_IN_MEMORY = 64  # Thousands of channels may be waiting for a turn.
_NEWEST_FIRST = 2000  # Checked after every gap, before the last recheck is taken up again.


class Recheck:
    def __init__(self, runtime: Runtime, choices: SettingsCache, walker: PageReader) -> None:
        self._runtime = runtime
        self._choices = choices
        self._walker = walker
        self._pace = asyncio.Lock()
        self._room = asyncio.Semaphore(_BATCHES_IN_MEMORY)

    async def unseen(self, guild_id: int, message_ids: Collection[int]) -> list[MessageRef]:
        """Those that could have changed unnoticed, and that Discord can be asked about."""
        originals = await self._runtime.read(progress.originals, guild_id, list(message_ids))
        unseen = [original for original in originals if not self._has_seen(original)]
        readable = {
            channel_id
            for channel_id in {original.place.channel_id for original in unseen}
            if not self._walker.history.obstacle(self._choices.channel(guild_id, channel_id))
        }
        return [original for original in unseen if original.place.channel_id in readable]

    async def run(self, channel: Channel) -> None:
        """See each stored message once. The place is saved, so restarts starve no part of it."""
        left_off = await self._runtime.read(progress.rechecked_to, channel.id)
        if left_off:
            await self._go_back(channel, FOREVER, _NEWEST_FIRST)
            await self._go_back(channel, left_off)
        await self._go_back(channel, FOREVER)

    async def clear_suspects(self, channel: Channel) -> None:
        state = self._walker.states[channel.id]
        while some := sorted(state.suspects)[-PAGE_SIZE:]:
            for original in await self._runtime.read(progress.originals, channel.guild_id, some):
                if original.id in state.suspects and await self._turn(
                    original, SECONDS_PER_MESSAGE
                ):
                    await self._walker.ask_for(original)
            state.suspects.difference_update(some)  # Any that are left are no longer stored.

    async def _go_back(self, channel: Channel, before_id: int, most: int | None = None) -> None:
        for _ in range(0, most or FOREVER, PAGE_SIZE):
            async with self._room:
                before_id, has_asked = await self._check_batch(channel, before_id)
                await self.clear_suspects(channel)
            if most is None and (has_asked or not before_id):
                self._runtime.write(progress.save_recheck, channel.id, before_id)
            if not before_id:
                return

    async def _check_batch(self, channel: Channel, before_id: int) -> tuple[int, bool]:
        """The oldest id in it, or 0 if there are none left, and whether Discord was asked."""
        state, has_asked = self._walker.states[channel.id], False
        batch = await self._runtime.read(
            progress.originals_before, channel.id, before_id, PAGE_SIZE
        )
        for original in batch:
            is_due = not (original.id in state.suspects or self._has_seen(original))
            if is_due and await self._turn(original, SECONDS_PER_PAGE):
                has_asked = True
                ids, _ = await self._walker.take_page(original.place, original.id + 1, admit)
                if not ids:
                    here = {other.id for other in batch if other.place == original.place}
                    state.suspect({key for key in here if key <= original.id})
        return batch[-1].id if batch else 0, has_asked

    async def _turn(self, original: MessageRef, seconds: float) -> bool:
        """Wait for a turn to ask about a message. False if it has been erased meanwhile."""
        this = Selection([original.place.channel_id], ids=[original.id])
        async with self._pace:
            if is_stored := await self._runtime.read(selections.exists, this):
                await asyncio.sleep(seconds)
        return is_stored

    def _has_seen(self, original: MessageRef) -> bool:
        state = self._walker.states[original.place.channel_id]
        return state.has_seen(original.place.id, original.id)
