"""The one path from a request to a post, for all that makes Shaney speak.

mention, chance, timer ─ Bot ────┐
                                 ├─ Posting ─ engine.speak ─ outbox
/babble, /scene, /guess, /poster ┘
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import discord

from shaney.bot import outbox, places
from shaney.bot.gateway import Gateway
from shaney.bot.outbox import Delivery, Guard
from shaney.bot.pacing import Timers
from shaney.bot.places import GuildPlace
from shaney.bot.sharing import Sharing
from shaney.engine import Engine
from shaney.engine.health import posting_in
from shaney.engine.speaker import Request, SpeakResult
from shaney.models import Channel
from shaney.translation import Text, tr, verbatim
from shaney.wording import still_listening

Send = Callable[[SpeakResult, Guard], Awaitable[Delivery]]

POINTER = tr(
    "I'm not switched on here. Someone with Manage Server can run `/shaney enable`, for this "
    "channel or with `scope:server`."
)
PAUSED = tr("A moderator has paused me here for a while.")
FILTERED = tr("All that I could think of has a word that is blocked or filtered in this server.")
CATCHING_UP = tr("I'm still loading, or catching up on what I missed. Ask me again in a moment.")
_NOTHING_TO_GO_ON = tr(
    "I only talk here, and have too little to go on. An admin can share this channel with others, "
    "with `/shaney settings shared:True`."
)
_MAX_ATTEMPTS = 3
_SECONDS_TO_RECONNECT = 180


@dataclass
class Posting:
    _engine: Engine
    _sharing: Sharing
    _gateway: Gateway
    _timers: Timers

    def enabled_in(self, place: GuildPlace) -> Channel | None:
        return self._engine.settings.enabled(places.channel_id(place))

    def obstacle(self, place: GuildPlace) -> Text | None:
        """Why Shaney cannot speak in a place just now, or None if it can."""
        if not (channel := self.enabled_in(place)):
            return POINTER
        if self._engine.settings.is_paused(channel):
            return PAUSED
        if channel.mode == "listen":
            return tr("I only listen in this channel.")
        right = places.missing_to_post(place)
        return right and tr("I need the {permission} permission to speak here.", permission=right)

    async def speak(self, place: GuildPlace, request: Request, send: Send) -> SpeakResult | None:
        """Speak and send, and return what was posted. A withdrawn post is spoken anew."""
        request = replace(request, emoji_ids=places.emoji_ids(place.guild))
        for _ in range(_MAX_ATTEMPTS):
            if not (channel := self.enabled_in(place)) or self.obstacle(place):
                break
            result = await self._engine.speak(channel, self._sharing.sources(place), request)
            if not (result.utterance or request.asked):
                break
            delivery = await send(result, partial(self._may_post, place, result))
            if not delivery.is_withdrawn:
                self.note(channel.id, delivery.failure)
                if delivery.post_id:
                    self.record(place, delivery.post_id, result)
                return None if delivery.failure else result
        return None

    async def speak_in(
        self, place: GuildPlace, request: Request, reply_to: discord.Message | None = None
    ) -> None:
        """Speak in an ordinary message, and show that it is typing if that takes a while."""
        self._timers.shaney_spoke(place)
        typing = self._engine.tasks.spawn(_show_typing(place, request))

        async def send(result: SpeakResult, guard: Guard) -> Delivery:
            typing.cancel()
            return await self.post(place, plain_words(result), reply_to, guard=guard)

        try:
            await self.speak(place, request, send)
        finally:
            typing.cancel()

    async def react(self, place: GuildPlace, request: Request, message: discord.Message) -> bool:
        async def send(result: SpeakResult, guard: Guard) -> Delivery:
            assert result.utterance
            return await outbox.react(message, result.utterance.text, guard)

        if places.missing_to_react(place):
            return False
        return await self.speak(place, replace(request, form="emoji"), send) is not None

    async def post(
        self, place: GuildPlace, text: Text, to: discord.Message | None = None, **options: Any
    ) -> Delivery:
        assert not isinstance(place, discord.ForumChannel)
        words = self._engine.settings.translated(place.guild.id, text)
        if to and not places.missing_to_read_history(place):
            options["reference"] = to.to_reference(fail_if_not_exists=False)
        delivery = await outbox.post(place, words, **options)
        if not delivery.is_withdrawn:
            self.note(places.channel_id(place), delivery.failure)
        return delivery

    async def post_if_allowed(self, place: GuildPlace, text: Text, **options: Any) -> bool:
        """Post fixed words as long as Shaney may speak there, and say whether they arrived."""

        async def may_speak() -> bool:
            return not self.obstacle(place)

        if not await may_speak():
            return False
        return (await self.post(place, text, guard=may_speak, **options)).post_id is not None

    async def guard_after_any_gap(self, place: GuildPlace, result: SpeakResult) -> Guard:
        """Make a new guard for an earlier post, once Discord has answered for its sources."""
        client = self._gateway.client_for(place.guild.id)
        for _ in range(_SECONDS_TO_RECONNECT):
            if isinstance(current := client.get_channel(place.id), GuildPlace):
                place = current  # A fresh login replaces it.
            if self._gateway.is_in_touch(place.guild) and await self._engine.confirm(result):
                break
            await asyncio.sleep(1)
        return partial(self._may_post, place, result)

    def record(self, place: GuildPlace, post_id: int, result: SpeakResult) -> None:
        located = places.locate(place)
        if not places.feeds_its_channel(place):  # For `/best`, it is a channel of its own.
            located = located._replace(channel_id=place.id)
        if result.utterance:
            self._engine.posts.add(post_id, located, result.utterance, result.request.subject)

    def note(self, channel_id: int, failure: Text | None) -> None:
        if failure:
            warning = f"Could not post in channel {channel_id}: {failure}"
            self._engine.health.failing(posting_in(channel_id), failure, warning)
        else:
            self._engine.health.working(posting_in(channel_id))

    async def _may_post(self, place: GuildPlace, result: SpeakResult) -> bool:
        return (
            await self._engine.may_post(result)
            and result.coverage.channel_ids <= self._sharing.sources(place)
            and self._gateway.is_in_touch(place.guild)
        )


def plain_words(result: SpeakResult) -> Text:
    if result.utterance:
        return verbatim(outbox.escape(result.utterance.text))
    if result.is_catching_up:
        return CATCHING_UP
    if result.is_filtered:
        return FILTERED
    return still_listening(result.message_count) if result.channel.learns else _NOTHING_TO_GO_ON


async def _show_typing(place: GuildPlace, request: Request) -> None:
    await asyncio.sleep(0.3)  # Most answers come sooner, and need no request for this.
    if request.asked and not isinstance(place, discord.ForumChannel):
        with suppress(*outbox.NETWORK_ERRORS):
            await outbox.uninterrupted(place.typing())
