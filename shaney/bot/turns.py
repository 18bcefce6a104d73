"""Whether Shaney may take a turn to speak, so that nobody can make it flood a channel."""

import math

from shaney.bot.limits import Limit
from shaney.models import Channel

_POSTS_PER_MINUTE = 20
_POSTS_PER_MINUTE_FOR_NEWCOMERS = 5  # For all of them together, so a raid leaves members the rest.
_SECONDS_BETWEEN_POINTERS = 300


class Turns:
    def __init__(self, cooldown: float) -> None:
        self._answers = Limit(1, cooldown)
        self._chimes = Limit(1, cooldown)
        self._posts = Limit(_POSTS_PER_MINUTE, 60 if cooldown else 0)
        self._posts_for_newcomers = Limit(_POSTS_PER_MINUTE_FOR_NEWCOMERS, 60 if cooldown else 0)
        self._pointers = Limit(1, _SECONDS_BETWEEN_POINTERS)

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
