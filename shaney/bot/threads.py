"""Finding out which channel a thread belongs to, when discord.py has not cached the thread."""

import asyncio

from shaney.bot import places
from shaney.bot.history import DiscordHistory
from shaney.bot.places import GuildPlace
from shaney.engine import Engine
from shaney.engine.health import threads_of
from shaney.engine.history.protocol import HistoryError, PlaceGoneError


class UncachedThreads:
    """Asks Discord about a thread until it answers, once for all the messages that wait on it."""

    def __init__(self, engine: Engine, history: DiscordHistory) -> None:
        self._engine = engine
        self._history = history
        self._look_ups: dict[int, asyncio.Task[tuple[GuildPlace | None, bool]]] = {}

    async def find(self, guild_id: int, thread_id: int) -> GuildPlace | None:
        """Find the thread of a message, which the caller must take in before its next `await`."""
        engine = self._engine
        if thread_id not in self._look_ups:
            self._look_ups[thread_id] = engine.tasks.spawn(self._look_up(guild_id, thread_id))
        look_up = asyncio.shield(self._look_ups[thread_id])
        thread, is_late = await engine.holding_marks(guild_id, look_up)
        if thread and is_late:  # The message may have changed in a gap since, so it is rechecked.
            asyncio.get_running_loop().call_soon(engine.gap_ended, [places.channel_id(thread)])
        return thread

    async def _look_up(self, guild_id: int, thread_id: int) -> tuple[GuildPlace | None, bool]:
        """Return a thread, unless it is hidden or deleted, and whether a first request failed."""

        async def fetch() -> GuildPlace | None:
            try:
                return await self._history.find(guild_id, thread_id)
            except PlaceGoneError:
                return None

        try:
            return await fetch(), False
        except HistoryError:
            return await self._engine.tasks.retry(threads_of(guild_id), fetch), True
        finally:
            del self._look_ups[thread_id]
