"""Discord's history, as the engine asks for it."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar

import discord

from shaney.bot import outbox, places
from shaney.bot.messages import is_by_a_person, to_message
from shaney.bot.places import GuildChannel
from shaney.clock import FOREVER, time_of, to_datetime
from shaney.engine.history.protocol import HistoryError, Page, PlaceGoneError
from shaney.models import Channel, Message, Place

T = TypeVar("T")

# Only these prove a deletion. A denial or an outage does not.
_UNKNOWN_CHANNEL, _UNKNOWN_MESSAGE = 10003, 10008


@dataclass(frozen=True)
class DiscordHistory:
    """Answers the engine's questions about history by asking Discord. See `History`."""

    client_for: Callable[[int], discord.Client]  # Takes a server's id.

    def obstacle(self, channel: Channel) -> str | None:
        if (found := self._cached(channel)) is None:
            return "I cannot see the channel"
        missing = places.missing_to_read_history(found)
        return f"I need {missing} there" if missing else None

    async def look_up(self, channel: Channel) -> None:
        async def fetch() -> None:
            try:
                await self.client_for(channel.guild_id).fetch_channel(channel.id)
            except discord.Forbidden:
                return

        await _ask(fetch())

    async def places(self, channel: Channel, active_since_id: int) -> list[Place]:
        if (found := self._cached(channel)) is None:
            raise HistoryError("I cannot see the channel")
        threads = await _ask(_threads(found, active_since_id))
        itself = [] if isinstance(found, discord.ForumChannel) else [channel.place]
        return itself + sorted({*map(places.locate, threads)}, reverse=True)

    async def page(self, place: Place, before_id: int | None, size: int) -> Page:
        async def fetch() -> list[discord.Message]:
            before = discord.Object(before_id) if before_id else None
            return [m async for m in self._source(place).history(limit=size, before=before)]

        found = await _ask(fetch())
        by_people = filter(is_by_a_person, found)
        return Page({m.id for m in found}, [self._read(m, place) for m in by_people])

    async def roles(self, guild_id: int, user_id: int) -> list[int]:
        async def fetch() -> list[int]:
            try:
                member = await self.client_for(guild_id).http.get_member(guild_id, user_id)
            except discord.NotFound:
                return []
            return list(map(int, member["roles"]))

        return await _ask(fetch())

    async def message(self, place: Place, message_id: int) -> Message | None:
        async def fetch() -> Message | None:
            try:
                return self._read(await self._source(place).fetch_message(message_id), place)
            except discord.NotFound as error:
                if error.code != _UNKNOWN_MESSAGE:
                    raise
                return None

        return await _ask(fetch())

    def _cached(self, channel: Channel) -> GuildChannel | None:
        guild = self.client_for(channel.guild_id).get_guild(channel.guild_id)
        found = guild.get_channel(channel.id) if guild and not guild.unavailable else None
        return found if isinstance(found, GuildChannel) else None

    def _source(self, place: Place) -> discord.PartialMessageable:
        client = self.client_for(place.guild_id)
        return client.get_partial_messageable(place.id, guild_id=place.guild_id)

    def _read(self, message: discord.Message, place: Place) -> Message:
        bot = self.client_for(place.guild_id).user
        return to_message(message, place, bot.id if bot else 0)


async def _threads(channel: GuildChannel, active_since_id: int) -> list[discord.Thread]:
    """List a channel's public threads or forum posts that were written in since some id."""
    if not isinstance(channel, discord.TextChannel | discord.ForumChannel):
        return []
    threads = list(channel.threads)
    async for thread in channel.archived_threads(limit=None):
        if thread.archive_timestamp < to_datetime(time_of(active_since_id)):
            break
        threads.append(thread)
    return [
        thread
        for thread in filter(places.feeds_its_channel, threads)
        if (thread.last_message_id or FOREVER) > active_since_id
    ]


async def _ask(request: Coroutine[Any, Any, T]) -> T:
    """Make a request, and turn its failure into one of the engine's errors."""
    try:
        return await outbox.uninterrupted(request)
    except outbox.NETWORK_ERRORS as error:
        if isinstance(error, discord.NotFound) and error.code == _UNKNOWN_CHANNEL:
            raise PlaceGoneError from None
        raise HistoryError(outbox.describe(error)) from None
