"""How often Shaney speaks: the rate limits that stop a flood, and each channel's timer."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable, Set
from time import monotonic
from typing import NamedTuple

import discord
from cachetools import TTLCache

from shaney.bot import places
from shaney.bot.places import GuildPlace
from shaney.clock import FOREVER, SECOND
from shaney.engine import Engine
from shaney.translation import Text, joined, tr

_POSTS_PER_MINUTE = 20
_POSTS_PER_MINUTE_FOR_NEWCOMERS = 5  # For all of them together, so a raid leaves members the rest.
_TIMER_JITTER = 0.1
_MAX_UNANSWERED = 25

_USED_UP = tr("New members share a few answers a minute in this channel, and those are used up.")


class RateLimit:
    def __init__(self, limit: int, seconds: float, clock: Callable[[], float] = monotonic) -> None:
        self._limit = limit
        self._uses = TTLCache[Hashable, list[float]](math.inf, seconds, clock)

    def wait(self, key: Hashable) -> float:
        uses = self._uses.get(key, [])
        if len(uses) < self._limit:
            return 0
        return max(uses[0] + self._uses.ttl - self._uses.timer(), 0)

    def use(self, key: Hashable) -> None:
        self._uses[key] = [*self._uses.get(key, []), self._uses.timer()][-self._limit :]

    def allows(self, key: Hashable) -> bool:
        if self.wait(key):
            return False
        self.use(key)
        return True


class Turns:
    """Decides whether Shaney may take a turn to speak. A cooldown of 0 lifts the limits."""

    def __init__(self, cooldown: float) -> None:
        minute = 60 if cooldown else 0
        self._answers = RateLimit(1, cooldown)
        self._chimes = RateLimit(1, cooldown)
        self.posts = RateLimit(_POSTS_PER_MINUTE, minute)
        self._posts_for_newcomers = RateLimit(_POSTS_PER_MINUTE_FOR_NEWCOMERS, minute)
        self.pointers = RateLimit(1, seconds=300)  # To `/shaney enable`, in each place.

    def take_to_answer(
        self, place: GuildPlace, user_id: int, is_newcomer: bool, *, counts: bool = True
    ) -> Text | None:
        """Count an answer to a member against the limits, or say which one allows none."""
        channel_id = places.channel_id(place)
        too_many = tr("This channel has had its {most} posts a minute.", most=_POSTS_PER_MINUTE)
        too_soon = tr("Not so fast: you have just had an answer.")
        limits: list[tuple[RateLimit, Hashable, Text]] = [
            (self.posts, channel_id, too_many),
            (self._answers, (place.guild.id, user_id), too_soon),
        ]
        if is_newcomer:
            limits.insert(1, (self._posts_for_newcomers, channel_id, _USED_UP))
        for limit, key, why in limits:
            if wait := limit.wait(key):
                return joined(why, tr("Ask me again in {seconds} s.", seconds=math.ceil(wait)))
        if counts:
            for limit, key, _ in limits:
                limit.use(key)
        return None

    def take_to_chime_in(self, place: GuildPlace, user_id: int) -> bool:
        is_rested = self._chimes.allows((place.guild.id, user_id))
        return is_rested and self.posts.allows(places.channel_id(place))


class _Said(NamedTuple):
    id: int
    place: GuildPlace


class Timers:
    """Runs each channel's timer, but only while a person's message stands after Shaney's last post.

    Nothing here is stored, so a restart brings no burst of overdue posts.
    """

    def __init__(self, engine: Engine, post: Callable[[GuildPlace], Awaitable[None]]) -> None:
        self._engine = engine
        self._post = post
        self._unanswered: dict[int, list[_Said]] = defaultdict(list)  # By channel, oldest first.
        self._running: dict[int, asyncio.Task[None]] = {}

    def person_spoke(self, place: GuildPlace, message_id: int) -> None:
        # A forum has nothing but posts. Elsewhere, a busy thread leaves its channel silent.
        if isinstance(place, discord.Thread) and not isinstance(place.parent, discord.ForumChannel):
            return
        channel_id = places.channel_id(place)
        unanswered = self._unanswered[channel_id]
        if len(unanswered) == _MAX_UNANSWERED:  # The first few and the latest are enough.
            unanswered.pop()
        unanswered.append(_Said(message_id, place))
        if channel_id not in self._running:
            self.restart(channel_id)

    def shaney_spoke(self, place: GuildPlace, message_id: int = FOREVER) -> None:
        unanswered = self._unanswered[places.channel_id(place)]
        if unanswered and unanswered[-1].place == place:
            unanswered[:] = [said for said in unanswered if said.id > message_id]

    def deleted(self, channel_id: int, ids: Set[int]) -> None:
        if unanswered := self._unanswered.get(channel_id):
            unanswered[:] = [each for each in unanswered if not {each.id, each.place.id} & ids]
            if not unanswered:
                self.restart(channel_id)

    def forget(self, channel_id: int) -> None:
        self._unanswered.pop(channel_id, None)

    def is_waiting_for_talk(self, channel_id: int) -> bool:
        return not self._unanswered.get(channel_id)

    def restart(self, channel_id: int) -> None:
        if running := self._running.pop(channel_id, None):
            running.cancel()
        channel = self._engine.settings.enabled(channel_id)
        if channel and channel.timer and self._unanswered.get(channel_id):
            jitter = self._engine.rng.uniform(1 - _TIMER_JITTER, 1 + _TIMER_JITTER)
            seconds = channel.timer / SECOND * jitter
            self._running[channel_id] = self._engine.tasks.spawn(self._run(channel_id, seconds))

    async def _run(self, channel_id: int, seconds: float) -> None:
        await asyncio.sleep(seconds)
        del self._running[channel_id]
        if unanswered := self._unanswered.get(channel_id):
            await self._post(unanswered[-1].place)
