"""When Shaney speaks in a channel: asked by a mention, by chance, or on the timer."""

import asyncio
import math
from contextlib import suppress

import discord

from shaney.bot import outbox, places, reading
from shaney.bot.exchanges import Exchanges
from shaney.bot.limits import Limit
from shaney.bot.places import Spot
from shaney.bot.timers import Timers
from shaney.engine.engine import Engine
from shaney.engine.speaker import Request
from shaney.store.models import Channel
from shaney.text.cleaning import clean
from shaney.wording import still_listening

POINTER = "I'm not switched on here. Someone with Manage Server can run `/shaney enable`."
_POSTS_PER_MINUTE = 20
_SECONDS_BETWEEN_POINTERS = 300
_SECONDS_BEFORE_TYPING = 0.3


class Talker:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        cooldown = engine.settings.cooldown_seconds
        self._answers = Limit(1, cooldown)
        self._chimes = Limit(1, cooldown)
        self._posts = Limit(_POSTS_PER_MINUTE, 60 if cooldown else 0)
        self._pointers = Limit(1, _SECONDS_BETWEEN_POINTERS)
        self._exchanges = Exchanges()
        self.timers = Timers(engine, self._speak_on_timer)

    def is_paused(self, channel: Channel) -> bool:
        return channel.paused_until > self._engine.store.clock()

    def take_turn(self, channel: Channel, user_id: int) -> str | None:
        """Count an answer to a member against the limits, or say why there can be none."""
        if self.is_paused(channel):
            return "A moderator has paused me here for a while."
        member = channel.guild_id, user_id
        if wait := max(self._answers.wait(member), self._posts.wait(channel.id)):
            return f"Not so fast. Ask me again in {math.ceil(wait)} s."
        self._answers.use(member)
        self._posts.use(channel.id)
        return None

    async def hear(self, message: discord.Message, spot: Spot, bot_id: int) -> None:
        """React to a person's message, if there is cause to."""
        channel = self._engine.enabled(places.home_id(spot))
        is_addressed = reading.is_addressed_to(bot_id, message)
        if channel is None:
            if is_addressed and not places.missing_to_post(spot) and self._pointers.allows(spot.id):
                await self.post(spot, POINTER, message)
            return
        self.timers.person_spoke(spot, message.id)
        if is_addressed:
            if self.take_turn(channel, message.author.id) is None:
                await self._speak(spot, Request(exchange=self._exchanges.up_to(message)), message)
        elif (
            self._engine.rng.random() * 100 < channel.chance
            and (topic := clean(message.content))
            and self._chimes.allows((channel.guild_id, message.author.id))
            and self._posts.allows(channel.id)
        ):
            await self._speak(spot, Request(exchange=(topic,), asked=False))

    async def post(
        self, spot: Spot, text: str, reply_to: discord.Message | None = None
    ) -> str | None:
        """Post, and keep track of whether posting works. Returns why it failed, if it did."""
        assert not isinstance(spot, discord.ForumChannel)
        self.timers.shaney_spoke(spot)
        can_reply = not places.missing_to_read_history(spot)
        failure = await outbox.post(spot, text, reply_to if can_reply else None)
        self._note(spot, failure)
        return failure

    def fault(self, channel_id: int) -> str | None:
        return self._engine.health.fault(f"posting in {channel_id}")

    async def _speak_on_timer(self, spot: Spot) -> None:
        if self._posts.allows(places.home_id(spot)):
            await self._speak(spot, Request(about=None, asked=False))

    async def _speak(
        self, spot: Spot, request: Request, reply_to: discord.Message | None = None
    ) -> None:
        if not (channel := self._invited_to(spot)):
            return
        if missing := places.missing_to_post(spot):
            self._note(spot, f"I lack {' and '.join(missing)}")
            return
        typing = self._engine.spawn(_show_typing(spot)) if request.asked else None
        try:
            speech = await self._engine.speak(channel, request)
        finally:
            if typing:
                typing.cancel()
        if (speech.text or request.asked) and self._invited_to(spot):
            text = outbox.escape(speech.text) if speech.text else still_listening(speech.messages)
            await self.post(spot, text, reply_to)

    def _invited_to(self, spot: Spot) -> Channel | None:
        channel = self._engine.enabled(places.home_id(spot))
        return channel if channel and not self.is_paused(channel) else None

    def _note(self, spot: Spot, failure: str | None) -> None:
        part = f"posting in {places.home_id(spot)}"
        if failure:
            self._engine.health.failing(part, f"Could not post in channel {spot.id}: {failure}")
        else:
            self._engine.health.working(part)


async def _show_typing(spot: Spot) -> None:
    assert not isinstance(spot, discord.ForumChannel)
    await asyncio.sleep(_SECONDS_BEFORE_TYPING)
    with suppress(*outbox.NETWORK_ERRORS):
        await spot.typing()
