"""What all shards share, and when Shaney speaks up: on a mention, by chance, or on the timer."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import discord

from shaney.bot import outbox, places
from shaney.bot.messages import (
    Author,
    Exchanges,
    is_addressed_to,
    is_ignored,
    is_newcomer,
    prompt_in,
)
from shaney.bot.outbox import Delivery, Guard
from shaney.bot.pacing import Timers, Turns
from shaney.bot.places import GuildPlace
from shaney.bot.sharing import Sharing
from shaney.engine import Engine
from shaney.engine.history.backfill import RunningBackfill
from shaney.engine.speaker import Request, SpeakResult
from shaney.models import Place
from shaney.text.cleaning import clean
from shaney.wording import backfill_progress, still_listening


class Bot:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.id = 0
        self.shard_count = 1
        self.clients: dict[int, discord.Client] = {}  # By shard.
        self.connected: set[int] = set()
        self.sharing = Sharing(engine)
        self.posting = Posting(engine, self.sharing, self._is_in_touch)
        self.turns = Turns(engine.config.cooldown_seconds)
        self.timers = Timers(engine, self._speak_on_timer)
        self._exchanges = Exchanges()

    def client_for(self, guild_id: int) -> discord.Client:
        return self.clients[self._shard_of(guild_id)]

    def is_connected(self, guild_id: int) -> bool:
        return self._shard_of(guild_id) in self.connected

    async def respond_to(self, message: discord.Message, place: GuildPlace) -> None:
        """React to a person's message, if there is cause to."""
        if is_ignored(self.engine, place.guild.id, message.author):
            return
        channel = self.engine.settings.enabled(places.channel_id(place))
        is_addressed = is_addressed_to(self.id, message)
        if channel is None:
            can_point = is_addressed and not places.missing_to_post(place)
            if can_point and self.turns.take_to_point(place.id):
                await self.posting.post(place, POINTER, message)
            return
        self.timers.person_spoke(place, message.id)
        if is_addressed:
            await self._answer(message, place)
        elif (
            self.engine.rng.random() * 100 < channel.chance
            and (topic := clean(message.content))
            and not is_newcomer(self.engine, channel.guild_id, message.author)
            and self.turns.take_to_chime_in(channel, message.author.id)
        ):
            await self._speak(place, Request(exchange=(topic,), asked=False))

    def take_turn(self, place: GuildPlace, author: Author) -> str | None:
        """Count an answer to a member against the limits, or say why there can be none."""
        engine, guild_id = self.engine, place.guild.id
        if is_ignored(engine, guild_id, author):
            return "This server's moderators have asked me not to answer you."
        channel = engine.settings.channel(guild_id, places.channel_id(place))
        is_new = is_newcomer(engine, guild_id, author)
        return self.posting.obstacle(place) or self.turns.take_to_answer(channel, author.id, is_new)

    async def report_when_done(self, run: RunningBackfill) -> None:
        """For a backfill whose command's answer can no longer be edited."""
        await asyncio.wait([run.task])
        channel, place_id = (
            self.engine.settings.enabled(run.backfill.channel_id),
            run.backfill.report_to,
        )
        if run.is_complete and channel and place_id and self.engine.settings.may_speak(channel.id):
            place = self.client_for(channel.guild_id).get_partial_messageable(place_id)
            await outbox.post(
                place, f"The backfill is finished: {backfill_progress(run.backfill)}."
            )

    async def _answer(self, message: discord.Message, place: GuildPlace) -> None:
        if self.take_turn(place, message.author):
            return
        if prompt_in(message).lower().rstrip("?!.") == "help":
            await self.posting.post(place, "`/help` shows what you can do with me.", message)
        else:
            await self._speak(place, Request(exchange=self._exchanges.up_to(message)), message)

    async def _speak_on_timer(self, place: GuildPlace) -> None:
        if self.turns.take_on_timer(places.channel_id(place)):
            await self._speak(place, Request(about=None, asked=False))

    async def _speak(
        self, place: GuildPlace, request: Request, reply_to: discord.Message | None = None
    ) -> None:
        self.timers.shaney_spoke(place)
        await self.posting.speak_in(place, request, reply_to)

    def _is_in_touch(self, guild: discord.Guild) -> bool:
        """Or else a delete, or a change of rights, could have gone unheard."""
        is_current = self.client_for(guild.id).get_guild(guild.id) is guild  # A login replaces it.
        return self.is_connected(guild.id) and is_current and not guild.unavailable

    def _shard_of(self, guild_id: int) -> int:
        return (guild_id >> 22) % self.shard_count


# The one path from a request to a post, for mentions, commands and timers alike.

Send = Callable[[SpeakResult, Guard], Awaitable[Delivery]]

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
        if not (channel := self._engine.settings.enabled(places.channel_id(place))):
            return POINTER
        if self._engine.settings.is_paused(channel):
            return PAUSED
        if channel.mode == "listen":
            return "I only listen in this channel."
        missing = places.missing_to_post(place)
        return missing and f"I need {missing} to speak here."

    async def speak(self, place: GuildPlace, request: Request, send: Send) -> SpeakResult | None:
        """Returns what was posted. If that is withdrawn while it waits, it speaks again."""
        for _ in range(_ATTEMPTS):
            if self.obstacle(place):
                break
            channel = self._engine.settings.channel(place.guild.id, places.channel_id(place))
            speech = await self._engine.speaker.speak(
                channel, self._sharing.sources(place), request
            )
            if not (speech.utterance or request.asked):
                break
            delivery = await send(speech, partial(self._may_post, place, speech))
            if not delivery.is_withdrawn:
                self.note(channel.id, delivery.failure)
                if speech.utterance and delivery.post_id:
                    self._engine.posts.add(delivery.post_id, _for_ranking(place), speech.utterance)
                return None if delivery.failure else speech
        return None

    async def speak_in(
        self, place: GuildPlace, request: Request, reply_to: discord.Message | None = None
    ) -> None:
        typing = self._engine.runtime.spawn(_show_typing(place)) if request.asked else None

        async def send(speech: SpeakResult, guard: Guard) -> Delivery:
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
        health, part = self._engine.runtime.health, f"posting in {channel_id}"
        if failure:
            health.failing(part, f"Could not post in channel {channel_id}: {failure}")
        else:
            health.working(part)

    def fault(self, channel_id: int) -> str | None:
        return self._engine.runtime.health.fault(f"posting in {channel_id}")

    async def _may_post(self, place: GuildPlace, speech: SpeakResult) -> bool:
        return (
            await self._engine.speaker.may_post(speech)
            and speech.extent.sources <= self._sharing.sources(place)
            and self._is_in_touch(place.guild)
        )


def _for_ranking(place: GuildPlace) -> Place:
    """What is posted in a private thread is not among its channel's best."""
    located = places.locate(place)
    return located if places.feeds_its_channel(place) else located._replace(channel_id=place.id)


def plain_words(speech: SpeakResult) -> str:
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
