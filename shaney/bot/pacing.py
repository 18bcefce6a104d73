"""How often things may happen, so that nobody can make Shaney flood a channel."""

import asyncio
import math
import time
from collections import OrderedDict, deque
from collections.abc import Awaitable, Callable, Hashable

import discord

from shaney.bot import places
from shaney.bot.places import GuildPlace
from shaney.clock import FOREVER, SECOND
from shaney.engine import Engine
from shaney.models import Channel


class RateLimit:
    """At most `most` times in any `seconds`, for each key."""

    def __init__(
        self, most: int, seconds: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._most = most
        self._seconds = seconds
        self._clock = clock
        self._uses: OrderedDict[Hashable, deque[float]] = OrderedDict()

    def wait(self, key: Hashable) -> float:
        """Seconds until the next time is allowed."""
        uses = self._uses.get(key, deque())
        return max(uses[0] + self._seconds - self._clock(), 0) if len(uses) == self._most else 0

    def use(self, key: Hashable) -> None:
        now = self._clock()
        while self._uses and next(iter(self._uses.values()))[-1] <= now - self._seconds:
            self._uses.popitem(last=False)
        self._uses.setdefault(key, deque(maxlen=self._most)).append(now)
        self._uses.move_to_end(key)

    def allows(self, key: Hashable) -> bool:
        if allowed := not self.wait(key):
            self.use(key)
        return allowed


# Whether Shaney may take a turn to speak, so that nobody can make it flood a channel.

_POSTS_PER_MINUTE = 20
_POSTS_PER_MINUTE_FOR_NEWCOMERS = 5  # For all of them together, so a raid leaves members the rest.
_SECONDS_BETWEEN_POINTERS = 300


class Turns:
    def __init__(self, cooldown: float) -> None:
        self._answers = RateLimit(1, cooldown)
        self._chimes = RateLimit(1, cooldown)
        self._posts = RateLimit(_POSTS_PER_MINUTE, 60 if cooldown else 0)
        self._posts_for_newcomers = RateLimit(
            _POSTS_PER_MINUTE_FOR_NEWCOMERS, 60 if cooldown else 0
        )
        self._pointers = RateLimit(1, _SECONDS_BETWEEN_POINTERS)

    def take_to_answer(self, channel: Channel, user_id: int, is_newcomer: bool) -> str | None:
        """Count an answer to a member against the limits, or say which one allows none."""
        limits = [
            (
                self._posts,
                channel.id,
                f"This channel has had its {_POSTS_PER_MINUTE} posts a minute.",
            ),
            (
                self._answers,
                (channel.guild_id, user_id),
                "Not so fast: you have just had an answer.",
            ),
        ]
        if is_newcomer:
            why = "New members share a few answers a minute in this channel, and those are used up."
            limits.insert(1, (self._posts_for_newcomers, channel.id, why))
        for limit, key, why in limits:
            if wait := limit.wait(key):
                return f"{why} Ask me again in {math.ceil(wait)} s."
        for limit, key, _ in limits:
            limit.use(key)
        return None

    def take_to_chime_in(self, channel: Channel, user_id: int) -> bool:
        return self._chimes.allows((channel.guild_id, user_id)) and self._posts.allows(channel.id)

    def take_on_timer(self, channel_id: int) -> bool:
        return self._posts.allows(channel_id)

    def take_to_point(self, place_id: int) -> bool:
        return self._pointers.allows(place_id)


# Each channel's timer. It runs only once a person has spoken since Shaney's last post.
#
# Nothing here is stored, so a restart brings no burst of overdue posts.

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
        channel = self._engine.settings.enabled(channel_id)
        if channel and channel.timer and channel_id in self._unanswered:
            seconds = channel.timer / SECOND * self._engine.rng.uniform(1 - _JITTER, 1 + _JITTER)
            self._running[channel_id] = self._engine.runtime.spawn(self._run(channel_id, seconds))

    async def _run(self, channel_id: int, seconds: float) -> None:
        await asyncio.sleep(seconds)
        del self._running[channel_id]
        if channel_id in self._unanswered:
            await self._post(self._unanswered[channel_id][0])
