"""The one path from a request to a post, for mentions, commands and timers alike."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import discord

from shaney.bot import outbox, places
from shaney.bot.outbox import Delivery, Guard
from shaney.bot.places import GuildPlace
from shaney.bot.sharing import Sharing
from shaney.engine import Engine
from shaney.engine.request import Request
from shaney.engine.speaker import Speech
from shaney.models import Place
from shaney.wording import still_listening

Send = Callable[[Speech, Guard], Awaitable[Delivery]]

POINTER = (
    "I'm not switched on here. Someone with Manage Server can run `/shaney enable`, for this "
    "channel or with `scope:server`."
)
PAUSED = "A moderator has paused me here for a while."
_CATCHING_UP = "I'm catching up on what changed while I was away. Ask me again in a moment."
_NOTHING_TO_GO_ON = (
    "I only talk here, and have too little to go on. An admin can share this channel with others, "
    "with `/shaney settings shared:True`."
)
_SECONDS_BEFORE_TYPING = 0.3
_ATTEMPTS = 2


class Posting:
    def __init__(
        self, engine: Engine, sharing: Sharing, is_in_touch: Callable[[discord.Guild], bool]
    ) -> None:
        self._engine = engine
        self._sharing = sharing
        self._is_in_touch = is_in_touch

    def obstacle(self, place: GuildPlace) -> str | None:
        """Why it cannot speak somewhere just now."""
        if not (channel := self._engine.enabled(places.channel_id(place))):
            return POINTER
        if self._engine.is_paused(channel):
            return PAUSED
        if channel.mode == "listen":
            return "I only listen in this channel."
        missing = places.missing_to_post(place)
        return missing and f"I need {missing} to speak here."

    async def speak(self, place: GuildPlace, request: Request, send: Send) -> Speech | None:
        """Returns what was posted. If that is withdrawn while it waits, it speaks again."""
        for _ in range(_ATTEMPTS):
            if self.obstacle(place):
                break
            channel = self._engine.channel(place.guild.id, places.channel_id(place))
            speech = await self._engine.speak(channel, self._sharing.sources(place), request)
            if not (speech.utterance or request.asked):
                break
            delivery = await send(speech, partial(self._may_post, place, speech))
            if not delivery.is_withdrawn:
                self.note(channel.id, delivery.failure)
                if speech.utterance and delivery.post_id:
                    self._engine.posted(delivery.post_id, _for_ranking(place), speech.utterance)
                return None if delivery.failure else speech
        return None

    async def speak_in(
        self, place: GuildPlace, request: Request, reply_to: discord.Message | None = None
    ) -> None:
        typing = self._engine.spawn(_show_typing(place)) if request.asked else None

        async def send(speech: Speech, guard: Guard) -> Delivery:
            if typing:
                typing.cancel()
            return await _post(place, plain_words(speech), reply_to, guard)

        try:
            await self.speak(place, request, send)
        finally:
            if typing:
                typing.cancel()

    async def post(
        self, place: GuildPlace, text: str, reply_to: discord.Message | None = None
    ) -> bool:
        """Words of Shaney's own, such as a notice. Says whether they arrived."""
        failure = (await _post(place, text, reply_to)).failure
        self.note(places.channel_id(place), failure)
        return not failure

    def note(self, channel_id: int, failure: str | None) -> None:
        health, part = self._engine.health, f"posting in {channel_id}"
        if failure:
            health.failing(part, f"Could not post in channel {channel_id}: {failure}")
        else:
            health.working(part)

    def fault(self, channel_id: int) -> str | None:
        return self._engine.health.fault(f"posting in {channel_id}")

    async def _may_post(self, place: GuildPlace, speech: Speech) -> bool:
        return (
            await self._engine.may_post(speech)
            and speech.extent.sources <= self._sharing.sources(place)
            and self._is_in_touch(place.guild)
        )


def _for_ranking(place: GuildPlace) -> Place:
    """What is posted in a private thread is not among its channel's best."""
    located = places.locate(place)
    return located if places.feeds_its_channel(place) else located._replace(channel_id=place.id)


def plain_words(speech: Speech) -> str:
    if speech.utterance:
        return outbox.escape(speech.utterance.text)
    if speech.is_catching_up:
        return _CATCHING_UP
    return still_listening(speech.message_count) if speech.channel.learns else _NOTHING_TO_GO_ON


async def _post(
    place: GuildPlace, text: str, reply_to: discord.Message | None, guard: Guard | None = None
) -> Delivery:
    assert not isinstance(place, discord.ForumChannel)
    can_reply = not places.missing_to_read_history(place)
    return await outbox.post(place, text, reply_to if can_reply else None, guard)


async def _show_typing(place: GuildPlace) -> None:
    async def show() -> None:
        assert not isinstance(place, discord.ForumChannel)
        await place.typing()

    await asyncio.sleep(_SECONDS_BEFORE_TYPING)
    with suppress(*outbox.NETWORK_ERRORS):
        await outbox.uninterrupted(show())
