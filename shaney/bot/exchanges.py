"""The back and forth that has led to a message. It is kept only in memory, and only briefly."""

from collections import OrderedDict

import discord

from shaney.bot import reading
from shaney.text.cleaning import clean

_TURNS = 5
_REMEMBERED = 500


class Exchanges:
    def __init__(self) -> None:
        self._by_message: OrderedDict[int, tuple[str, ...]] = OrderedDict()

    def up_to(self, message: discord.Message) -> tuple[str, ...]:
        """Cleaned texts, oldest first: what a message replies to, what led to that, and itself."""
        earlier: tuple[str, ...] = ()
        if message.reference and isinstance(post := message.reference.resolved, discord.Message):
            answered = post.reference.message_id if post.reference else None
            earlier = (*self._by_message.get(answered or 0, ()), clean(post.content))
        self._by_message[message.id] = exchange = (*earlier, reading.prompt(message))[-_TURNS:]
        if len(self._by_message) > _REMEMBERED:
            self._by_message.popitem(last=False)
        return exchange
