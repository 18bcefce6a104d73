"""Each channel's timer. It runs only once a person has spoken since Shaney's last post.

Nothing here is stored, so a restart brings no burst of overdue posts.
"""

import asyncio
from collections.abc import Awaitable, Callable

import discord

from shaney.bot import places
from shaney.bot.places import GuildPlace
from shaney.clock import FOREVER, SECOND
from shaney.engine import Engine

_JITTER = 0.1


class Timers:
    def __init__(self, engine: Engine, post: Callable[[GuildPlace], Awaitable[None]]) -> None:
        self._engine = engine
        self._post = post
        self._unanswered: dict[int, tuple[GuildPlace, int]] = {}  # The last message, by channel.
        self._running: dict[int, asyncio.Task[None]] = {}

    def person_spoke(self, place: GuildPlace, message_id: int) -> None:
        # A forum has nothing but posts. Elsewhere, a busy thread leaves its channel silent.
        if isinstance(place, discord.Thread) and not isinstance(place.parent, discord.ForumChannel):
            return
        channel_id = places.channel_id(place)
        self._unanswered[channel_id] = place, message_id
        if channel_id not in self._running:
            self.restart(channel_id)

    def shaney_spoke(self, place: GuildPlace, message_id: int = FOREVER) -> None:
        last_place, last_id = self._unanswered.get(places.channel_id(place), (None, 0))
        if last_place == place and last_id < message_id:
            del self._unanswered[places.channel_id(place)]

    def forget(self, channel_id: int) -> None:
        self._unanswered.pop(channel_id, None)

    def is_waiting_for_talk(self, channel_id: int) -> bool:
        return channel_id not in self._unanswered

    def restart(self, channel_id: int) -> None:
        """Start over, with the channel's settings as they are now."""
        if running := self._running.pop(channel_id, None):
            running.cancel()
        channel = self._engine.enabled(channel_id)
        if channel and channel.timer and channel_id in self._unanswered:
            seconds = channel.timer / SECOND * self._engine.rng.uniform(1 - _JITTER, 1 + _JITTER)
            self._running[channel_id] = self._engine.spawn(self._run(channel_id, seconds))

    async def _run(self, channel_id: int, seconds: float) -> None:
        await asyncio.sleep(seconds)
        del self._running[channel_id]
        if channel_id in self._unanswered:
            await self._post(self._unanswered[channel_id][0])
