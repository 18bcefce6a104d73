"""Finding out which channel a thread belongs to, when discord.py has not cached the thread."""

import asyncio
from functools import partial

from shaney.bot import places
from shaney.bot.history import DiscordHistory
from shaney.bot.places import GuildPlace
from shaney.engine import Engine
from shaney.engine.history.protocol import HistoryError, PlaceGoneError


def health_part(guild_id: int) -> str:
    """The name under which the engine's health knows of a server's failing look-ups."""
    return f"threads of {guild_id}"


class UncachedThreads:
    """Asks Discord about a thread until it answers, once for all the messages that wait on it."""

    def __init__(self, engine: Engine, history: DiscordHistory) -> None:
        self._engine = engine
        self._history = history
        self._look_ups: dict[int, asyncio.Task[tuple[GuildPlace | None, bool]]] = {}

    async def find(self, guild_id: int, thread_id: int) -> GuildPlace | None:
        """Find the thread of a message, which the caller must take in before its next `await`.

        The server's marks stand still meanwhile, and for good if the bot is stopped first. The
        next catch-up then reads the message from history.
        """
        catch_up = self._engine.history.catch_up
        catch_up.hold_marks(guild_id)
        if thread_id not in self._look_ups:
            self._look_ups[thread_id] = self._engine.runtime.spawn(
                self._look_up(guild_id, thread_id)
            )
        thread, is_late = await asyncio.shield(self._look_ups[thread_id])
        catch_up.release_marks(guild_id)
        if thread and is_late:  # The message may have changed in a gap since, so it is rechecked.
            asyncio.get_running_loop().call_soon(catch_up.missed, [places.channel_id(thread)])
        return thread

    async def _look_up(self, guild_id: int, thread_id: int) -> tuple[GuildPlace | None, bool]:
        """Return a thread, unless it is hidden or deleted, and whether a first request failed."""
        fetch = partial(self._fetch, guild_id, thread_id)
        try:
            return await fetch(), False
        except HistoryError:
            return await self._engine.history.pages.retries.run(health_part(guild_id), fetch), True
        finally:
            del self._look_ups[thread_id]

    async def _fetch(self, guild_id: int, thread_id: int) -> GuildPlace | None:
        try:
            return await self._history.find(guild_id, thread_id)
        except PlaceGoneError:
            return None
