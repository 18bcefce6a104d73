"""How often Shaney speaks: the rate limits that stop a flood, and each channel's timer."""

import asyncio
import math
import time
from collections import OrderedDict, defaultdict, deque
from collections.abc import Awaitable, Callable, Hashable, Set
from typing import NamedTuple

import discord

from shaney.bot import places
from shaney.bot.places import GuildPlace
from shaney.clock import FOREVER, SECOND
from shaney.engine import Engine
from shaney.models import Channel
from shaney.translation import Text, joined, tr

_POSTS_PER_MINUTE = 20
_POSTS_PER_MINUTE_FOR_NEWCOMERS = 5  # For all of them together, so a raid leaves members the rest.
_SECONDS_BETWEEN_POINTERS = 300
_TIMER_JITTER = 0.1
_MAX_UNANSWERED = 25


class RateLimit:
    def __init__(
        self, limit: int, seconds: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._limit = limit
        self._seconds = seconds
        self._clock = clock
        self._uses: OrderedDict[Hashable, deque[float]] = OrderedDict()

    def wait(self, key: Hashable) -> float:
        uses = self._uses.get(key, deque())
        if len(uses) < self._limit:
            return 0
        return max(uses[0] + self._seconds - self._clock(), 0)

    def use(self, key: Hashable) -> None:
        """Count one time for a key, and forget the keys that have been idle for long enough."""
        now = self._clock()
        while self._uses and next(iter(self._uses.values()))[-1] <= now - self._seconds:
            self._uses.popitem(last=False)
        self._uses.setdefault(key, deque(maxlen=self._limit)).append(now)
        self._uses.move_to_end(key)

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
        self._posts = RateLimit(_POSTS_PER_MINUTE, minute)
        self._posts_for_newcomers = RateLimit(_POSTS_PER_MINUTE_FOR_NEWCOMERS, minute)
        self._pointers = RateLimit(1, _SECONDS_BETWEEN_POINTERS)

    def take_to_answer(
        self, channel: Channel, user_id: int, is_newcomer: bool, *, counts: bool = True
    ) -> Text | None:
        """Count an answer to a member against the limits, or say which one allows none."""
        too_many = tr("This channel has had its {most} posts a minute.", most=_POSTS_PER_MINUTE)
        too_soon = tr("Not so fast: you have just had an answer.")
        limits: list[tuple[RateLimit, Hashable, Text]] = [
            (self._posts, channel.id, too_many),
            (self._answers, (channel.guild_id, user_id), too_soon),
        ]
        if is_newcomer:
            why = tr(
                "New members share a few answers a minute in this channel, and those are used up."
            )
            limits.insert(1, (self._posts_for_newcomers, channel.id, why))
        for limit, key, why in limits:
            if wait := limit.wait(key):
                return joined(why, tr("Ask me again in {seconds} s.", seconds=math.ceil(wait)))
        if counts:
            for limit, key, _ in limits:
                limit.use(key)
        return None

    def take_to_chime_in(self, channel: Channel, user_id: int) -> bool:
        return self._chimes.allows((channel.guild_id, user_id)) and self._posts.allows(channel.id)

    def take_on_timer(self, channel_id: int) -> bool:
        return self._posts.allows(channel_id)

    def take_to_point(self, place_id: int) -> bool:
        """Whether it may say, in a place where it is not enabled, how to enable it."""
        return self._pointers.allows(place_id)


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
        if not self.is_running(channel_id):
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

    def is_running(self, channel_id: int) -> bool:
        return channel_id in self._running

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
