"""When Shaney speaks up, and the one path from a request to a post.

mention, chance, timer ─ Bot ─┐
                              ├─ Posting ─ engine.speaker ─ outbox
/babble, /scene ──────────────┘
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import discord

from shaney.bot import names, outbox, places
from shaney.bot.messages import (
    Author,
    Exchanges,
    is_addressed_to,
    is_ignored,
    is_newcomer,
    mentions,
    prompt_in,
)
from shaney.bot.outbox import Delivery, Guard
from shaney.bot.pacing import Timers, Turns
from shaney.bot.places import GuildPlace
from shaney.bot.sharing import Sharing
from shaney.engine import Engine
from shaney.engine.history.backfill import RunningBackfill
from shaney.engine.speaker import Request, SpeakResult
from shaney.models import Channel, Place
from shaney.text.calling import asks_for_help
from shaney.text.cleaning import clean
from shaney.wording import backfill_progress, moment, still_listening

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
_RESTORED = (
    "My data had to be restored from a backup of {when}, so I have lost every choice made since "
    "then. If you opted out or erased messages after that, please do it again with `/privacy`. "
    "Moderators: please redo any later blocks, erasures and settings."
)
_SECONDS_BEFORE_TYPING = 0.3
_MOST_ATTEMPTS = 2


class Bot:
    """Holds what all shards share, and speaks up when called, by chance or on a timer."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.id = 0
        self.privacy_policy_url: str | None = None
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
        """Answer a person's message if it calls the bot, and otherwise perhaps chime in."""
        if is_ignored(self.engine, place.guild.id, message.author):
            return
        channel = self.engine.settings.enabled(places.channel_id(place))
        if channel is None:
            await self._point_to_enable(message, place)
            return
        self.timers.person_spoke(place, message.id)
        if place.id == channel.id or isinstance(places.channel_of(place), discord.ForumChannel):
            await self.engine.restores.tell(channel.id, partial(self._post_restored, place))
        if is_addressed_to(self.id, message):
            await self._answer(message, place)
        elif self.engine.rng.random() * 100 < channel.chance:
            await self._chime_in(message, place, channel)

    def take_turn(self, place: GuildPlace, author: Author) -> str | None:
        """Count an answer to a member against the limits, or say why there can be none."""
        guild_id = place.guild.id
        if is_ignored(self.engine, guild_id, author):
            return "This server's moderators have asked me not to answer you."
        if obstacle := self.posting.obstacle(place):
            return obstacle
        channel = self.engine.settings.channel(guild_id, places.channel_id(place))
        is_new = is_newcomer(self.engine, guild_id, author)
        return self.turns.take_to_answer(channel, author.id, is_new)

    async def report_when_done(self, running: RunningBackfill) -> None:
        """Post a backfill's result where it was asked for, if its command can no longer say it."""
        await asyncio.wait([running.task])
        backfill = running.backfill
        channel = self.engine.settings.enabled(backfill.channel_id)
        if not (running.is_complete and channel and backfill.report_to):
            return
        place = self.client_for(channel.guild_id).get_channel(backfill.report_to)
        if not isinstance(place, GuildPlace) or isinstance(place, discord.ForumChannel):
            return

        async def may_speak() -> bool:
            is_archived = isinstance(place, discord.Thread) and place.archived  # A post wakes it.
            return not (is_archived or self.posting.obstacle(place))

        if await may_speak():
            text = f"The backfill is finished: {backfill_progress(backfill)}."
            self.posting.note(channel.id, (await outbox.post(place, text, guard=may_speak)).failure)

    async def _post_restored(self, place: GuildPlace, backed_up_at: int) -> bool:
        """Post the notice of a restore if Shaney may speak here, and say whether it arrived."""

        async def may_speak() -> bool:
            return not self.posting.obstacle(place)

        if not await may_speak():
            return False
        delivery = await _post(place, _RESTORED.format(when=moment(backed_up_at)), None, may_speak)
        self.posting.note(places.channel_id(place), delivery.failure)
        return delivery.post_id is not None

    async def _answer(self, message: discord.Message, place: GuildPlace) -> None:
        if self.take_turn(place, message.author):
            return
        if asks_for_help(clean(prompt_in(message))):
            await self.posting.post(place, "`/help` shows what you can do with me.", message)
        else:
            prompt = await names.with_names(self.engine, prompt_in(message), message.mentions)
            exchange = self._exchanges.up_to(message, prompt)
            await self._speak(place, Request(exchange=exchange, answering=message.id), message)

    async def _point_to_enable(self, message: discord.Message, place: GuildPlace) -> None:
        """Say how to enable the bot, but only to one who pings it, and never during a pause."""
        settings = self.engine.settings
        channel = settings.channel(place.guild.id, places.channel_id(place))
        paused_until = max(channel.paused_until, settings.server(place.guild.id).paused_until)
        if not mentions(self.id, message) or paused_until > self.engine.now():
            return
        if not places.missing_to_post(place) and self.turns.take_to_point(place.id):
            await self.posting.post(place, POINTER, message)

    async def _chime_in(
        self, message: discord.Message, place: GuildPlace, channel: Channel
    ) -> None:
        topic = clean(message.content)
        if not topic or is_newcomer(self.engine, channel.guild_id, message.author):
            return
        if self.turns.take_to_chime_in(channel, message.author.id):
            await self._speak(place, Request(exchange=(topic,), asked=False, answering=message.id))

    async def _speak_on_timer(self, place: GuildPlace) -> None:
        if self.turns.take_on_timer(places.channel_id(place)):
            await self._speak(place, Request(about=None, asked=False))

    async def _speak(
        self, place: GuildPlace, request: Request, reply_to: discord.Message | None = None
    ) -> None:
        self.timers.shaney_spoke(place)
        await self.posting.speak_in(place, request, reply_to)

    def _is_in_touch(self, guild: discord.Guild) -> bool:
        """Whether the gateway is connected, so that we would hear of a delete or a new right."""
        is_current = self.client_for(guild.id).get_guild(guild.id) is guild  # A login replaces it.
        return self.is_connected(guild.id) and is_current and not guild.unavailable

    def _shard_of(self, guild_id: int) -> int:
        return (guild_id >> 22) % self.shard_count


class Posting:
    """Has the engine speak and sends the result, for mentions, commands and timers alike."""

    def __init__(
        self, engine: Engine, sharing: Sharing, is_in_touch: Callable[[discord.Guild], bool]
    ) -> None:
        self._engine = engine
        self._sharing = sharing
        self._is_in_touch = is_in_touch

    def obstacle(self, place: GuildPlace) -> str | None:
        """Why Shaney cannot speak in a place just now, or None if it can."""
        if not (channel := self._engine.settings.enabled(places.channel_id(place))):
            return POINTER
        if self._engine.settings.is_paused(channel):
            return PAUSED
        if channel.mode == "listen":
            return "I only listen in this channel."
        missing = places.missing_to_post(place)
        return f"I need {missing} to speak here." if missing else None

    async def speak(self, place: GuildPlace, request: Request, send: Send) -> SpeakResult | None:
        """Speak and send, and return what was posted. A withdrawn post is spoken anew."""
        request = replace(request, emoji_ids=places.emoji_ids(place.guild))
        for _ in range(_MOST_ATTEMPTS):
            if self.obstacle(place):
                break
            channel = self._engine.settings.channel(place.guild.id, places.channel_id(place))
            result = await self._engine.speaker.speak(
                channel, self._sharing.sources(place), request
            )
            if not (result.utterance or request.asked):
                break
            delivery = await send(result, partial(self._may_post, place, result))
            if not delivery.is_withdrawn:
                self.note(channel.id, delivery.failure)
                if result.utterance and delivery.post_id:
                    self._engine.posts.add(delivery.post_id, _for_ranking(place), result.utterance)
                return None if delivery.failure else result
        return None

    async def speak_in(
        self, place: GuildPlace, request: Request, reply_to: discord.Message | None = None
    ) -> None:
        """Speak in an ordinary message, and show that it is typing if that takes a while."""
        typing = self._engine.runtime.spawn(_show_typing(place)) if request.asked else None

        async def send(result: SpeakResult, guard: Guard) -> Delivery:
            if typing:
                typing.cancel()
            return await _post(place, plain_words(result), reply_to, guard)

        try:
            await self.speak(place, request, send)
        finally:
            if typing:
                typing.cancel()

    async def post(
        self, place: GuildPlace, text: str, reply_to: discord.Message | None = None
    ) -> bool:
        """Post fixed words, such as a notice, and say whether they arrived."""
        failure = (await _post(place, text, reply_to)).failure
        self.note(places.channel_id(place), failure)
        return not failure

    def note(self, channel_id: int, failure: str | None) -> None:
        """Record how a post in a channel went, for the log and `/shaney status`."""
        health = self._engine.runtime.health
        part = f"posting in {channel_id}"
        if failure:
            health.failing(part, f"Could not post in channel {channel_id}: {failure}")
        else:
            health.working(part)

    def fault(self, channel_id: int) -> str | None:
        """Why the last post in a channel failed, if it did."""
        return self._engine.runtime.health.fault(f"posting in {channel_id}")

    async def _may_post(self, place: GuildPlace, result: SpeakResult) -> bool:
        return (
            await self._engine.speaker.may_post(result)
            and result.coverage.channel_ids <= self._sharing.sources(place)
            and self._is_in_touch(place.guild)
        )


def _for_ranking(place: GuildPlace) -> Place:
    """Where a post counts for `/best`. A private thread counts as a channel of its own."""
    located = places.locate(place)
    return located if places.feeds_its_channel(place) else located._replace(channel_id=place.id)


def plain_words(result: SpeakResult) -> str:
    """The text to post: the escaped utterance, or else why there is none."""
    if result.utterance:
        return outbox.escape(result.utterance.text)
    if result.is_catching_up:
        return _CATCHING_UP
    return still_listening(result.message_count) if result.channel.learns else _NOTHING_TO_GO_ON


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
