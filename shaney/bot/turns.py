"""Whether Shaney may take a turn to speak, so that nobody can make it flood a channel."""

import math

from shaney.bot.limits import Limit
from shaney.models import Channel

_POSTS_PER_MINUTE = 20
_SECONDS_BETWEEN_POINTERS = 300


class Turns:
    def __init__(self, cooldown: float) -> None:
        self._answers = Limit(1, cooldown)
        self._chimes = Limit(1, cooldown)
        self._posts = Limit(_POSTS_PER_MINUTE, 60 if cooldown else 0)
        self._pointers = Limit(1, _SECONDS_BETWEEN_POINTERS)

    def take_to_answer(self, channel: Channel, user_id: int) -> str | None:
        """Count an answer to a member against the limits, or say why there can be none."""
        member = channel.guild_id, user_id
        if wait := max(self._answers.wait(member), self._posts.wait(channel.id)):
            return f"Not so fast. Ask me again in {math.ceil(wait)} s."
        self._answers.use(member)
        self._posts.use(channel.id)
        return None

    def take_to_chime_in(self, channel: Channel, user_id: int) -> bool:
        return self._chimes.allows((channel.guild_id, user_id)) and self._posts.allows(channel.id)

    def take_on_timer(self, channel_id: int) -> bool:
        return self._posts.allows(channel_id)

    def take_to_point(self, place_id: int) -> bool:
        return self._pointers.allows(place_id)
