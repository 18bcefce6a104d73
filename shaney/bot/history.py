"""Discord's history, as the engine asks for it, at a pace that stays under the rate limit.

Discord allows a bot 50 requests a second. Background work gets 20 of them, and requests that a
member is waiting for get 20 of their own, which leaves at least 10 for posts.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import discord

from shaney.bot import outbox, places
from shaney.bot.gateway import Gateway
from shaney.bot.messages import is_by_a_person, to_message
from shaney.bot.places import GuildChannel, GuildPlace
from shaney.clock import FOREVER, time_of, to_datetime, to_time
from shaney.engine import Engine
from shaney.engine.health import threads_of, unforeseen
from shaney.engine.history import HistoryError, Membership, Page, PlaceGoneError, UnreadableError
from shaney.engine.runtime import is_background
from shaney.models import Channel, Message, Place
from shaney.text.laughter import is_laughing_emoji
from shaney.translation import Text, tr

T = TypeVar("T")

REST_SECONDS = 1.0  # A turn is free again this long after its request was answered.
_BACKGROUND_TURNS = 20
_AWAITED_TURNS = 20

# Only these prove a deletion. A denial or an outage does not.
_UNKNOWN_CHANNEL = 10003

# These tell who wrote a message, what it says, and whether it may be learned.
_ESSENTIAL_FIELDS = {
    *("id", "type", "author", "webhook_id", "content", "edited_timestamp", "flags"),
    *("mentions", "mention_roles", "message_reference", "message_snapshots"),
}
_UNSEEN = tr("I cannot see the channel.")


class DiscordHistory:
    def __init__(self, gateway: Gateway) -> None:
        self._client_for = gateway.client_for
        self.is_connected = gateway.is_connected
        share = len(gateway.shard_ids) / gateway.shard_count
        self._background_turns = asyncio.Semaphore(max(int(_BACKGROUND_TURNS * share), 1))
        self._awaited_turns = asyncio.Semaphore(_AWAITED_TURNS)

    def obstacle(self, channel: Channel) -> Text | None:
        if (found := self._cached(channel)) is None:
            return _UNSEEN
        missing = places.missing_to_read_history(found)
        return missing and tr("I need the {permission} permission there.", permission=missing)

    async def find(self, guild_id: int, place_id: int) -> GuildPlace | None:
        """Fetch a channel or thread, or return None if it is hidden from the bot."""

        async def fetch() -> GuildPlace | None:
            found = None
            with suppress(discord.Forbidden):
                found = await self._client_for(guild_id).fetch_channel(place_id)
            return found if isinstance(found, GuildPlace) else None

        return await self._ask(fetch)

    async def places(self, channel: Channel, active_since_id: int) -> AsyncIterator[Place]:
        if (found := self._cached(channel)) is None:
            raise HistoryError(_UNSEEN)
        if not isinstance(found, discord.ForumChannel):
            yield channel.place
        if isinstance(found, discord.TextChannel | discord.ForumChannel):
            newest_ids = _active_threads(found)
            newest_ids |= await self._archived_threads(channel, active_since_id)
            newest_ids |= _active_threads(found)  # One that has just woken is in neither list.
            for thread_id in sorted(newest_ids, reverse=True):
                if newest_ids[thread_id] > active_since_id:
                    yield Place(channel.guild_id, channel.id, thread_id)

    async def page(self, place: Place, before_id: int | None, size: int) -> Page:
        async def fetch() -> Page:
            http = self._client_for(place.guild_id).http
            return self._read_page(await http.logs_from(place.id, size, before_id), place)

        return await self._ask(fetch)

    async def membership(self, guild_id: int, user_id: int) -> Membership:
        async def fetch() -> Membership:
            try:
                member = await self._client_for(guild_id).http.get_member(guild_id, user_id)
            except discord.NotFound:
                return Membership()
            joined = discord.utils.parse_time(member.get("joined_at"))
            return Membership(list(map(int, member["roles"])), to_time(joined) if joined else 0)

        return await self._ask(fetch)

    async def message(self, place: Place, message_id: int) -> Message | None:
        async def fetch() -> Message | None:
            http = self._client_for(place.guild_id).http
            try:
                payload = await http.get_message(place.id, message_id)
            except discord.NotFound as error:
                if error.code != outbox.UNKNOWN_MESSAGE:
                    raise
                return None
            return self._read(payload, place, by_anyone=True)

        return await self._ask(fetch)

    async def _archived_threads(self, channel: Channel, since_id: int) -> dict[int, int]:
        """Map the public threads that were archived since some id to their newest messages."""
        http = self._client_for(channel.guild_id).http
        since = to_datetime(time_of(since_id))
        newest_ids: dict[int, int] = {}
        before = None
        while True:
            request = partial(http.get_public_archived_threads, channel.id, before, limit=100)
            listed = await self._ask(request)
            for thread in listed["threads"]:  # The most recently archived come first.
                before = thread["thread_metadata"]["archive_timestamp"]
                if discord.utils.parse_time(before) < since:
                    return newest_ids
                newest_ids[int(thread["id"])] = int(thread.get("last_message_id") or FOREVER)
            if not (listed["threads"] and listed.get("has_more")):
                return newest_ids

    async def _ask(self, request: Callable[[], Awaitable[T]]) -> T:
        """Make one request in its turn, and turn its failure into one of the engine's errors."""
        turns = self._background_turns if is_background.get() else self._awaited_turns

        async def use_turn() -> T:
            try:
                return await request()
            finally:
                asyncio.get_running_loop().call_later(REST_SECONDS, turns.release)

        await turns.acquire()
        try:
            return await outbox.uninterrupted(use_turn())
        except outbox.NETWORK_ERRORS as error:
            if isinstance(error, discord.NotFound) and error.code == _UNKNOWN_CHANNEL:
                raise PlaceGoneError from None
            raise HistoryError(outbox.describe(error)) from None
        except HistoryError:
            raise
        except Exception as error:
            raise HistoryError(unforeseen(error)) from None

    def _cached(self, channel: Channel) -> GuildChannel | None:
        guild = self._client_for(channel.guild_id).get_guild(channel.guild_id)
        found = guild.get_channel(channel.id) if guild and not guild.unavailable else None
        return found if isinstance(found, GuildChannel) else None

    def _read_page(self, listed: list[Any], place: Place) -> Page:
        messages, unreadable = [], set()
        for payload in listed:
            try:
                if message := self._read(payload, place):
                    messages.append(message)
            except UnreadableError:
                unreadable.add(int(payload["id"]))
        return Page({int(payload["id"]) for payload in listed}, messages, unreadable)

    def _read(self, payload: Any, place: Place, *, by_anyone: bool = False) -> Message | None:
        """Parse a person's message. If the whole is faulty, its essential fields may still do."""
        client = self._client_for(place.guild_id)
        source = client.get_partial_messageable(place.id, guild_id=place.guild_id)
        essentials: Any = {key: value for key, value in payload.items() if key in _ESSENTIAL_FIELDS}
        for data in (payload, essentials):
            try:
                message = discord.Message(state=client._connection, channel=source, data=data)
                if not (by_anyone or is_by_a_person(message)):
                    return None
                read = to_message(message, place, client.user.id if client.user else 0)
                laughs = (r.count - r.me for r in message.reactions if is_laughing_emoji(str(r)))
                read.laughs = sum(laughs) if data is payload else None
                return read
            except Exception as error:
                fault = unforeseen(error)
        raise UnreadableError(fault)


def _active_threads(channel: discord.TextChannel | discord.ForumChannel) -> dict[int, int]:
    """Map a channel's active public threads to the ids of their newest messages."""
    public = filter(places.feeds_its_channel, channel.threads)
    return {thread.id: thread.last_message_id or FOREVER for thread in public}


class UncachedThreads:
    """Asks Discord about a thread until it answers, once for all the messages that wait on it."""

    def __init__(self, engine: Engine, history: DiscordHistory) -> None:
        self._engine = engine
        self._history = history
        self._look_ups: dict[int, asyncio.Task[tuple[GuildPlace | None, bool]]] = {}

    async def find(self, guild_id: int, thread_id: int) -> GuildPlace | None:
        """Find the thread of a message, which the caller must take in before its next `await`."""
        engine = self._engine
        if thread_id not in self._look_ups:
            self._look_ups[thread_id] = engine.tasks.spawn(self._look_up(guild_id, thread_id))
        look_up = asyncio.shield(self._look_ups[thread_id])
        thread, is_late = await engine.holding_marks(guild_id, look_up)
        if thread and is_late:  # The message may have changed in a gap since, so it is rechecked.
            asyncio.get_running_loop().call_soon(engine.gap_ended, [places.channel_id(thread)])
        return thread

    async def _look_up(self, guild_id: int, thread_id: int) -> tuple[GuildPlace | None, bool]:
        """Return a thread, unless it is hidden or deleted, and whether a first request failed."""

        async def fetch() -> GuildPlace | None:
            with suppress(PlaceGoneError):
                return await self._history.find(guild_id, thread_id)
            return None

        try:
            return await fetch(), False
        except HistoryError:
            return await self._engine.tasks.retry(threads_of(guild_id), fetch), True
        finally:
            del self._look_ups[thread_id]
