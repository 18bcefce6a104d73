"""This process's connections to Discord, and living through an event that cannot be parsed.

A lost event is a gap. If it was about a server's channels or roles, the cache no longer tells who
can read what, so that server counts as unavailable until a fresh login has described it again.
"""

import asyncio
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import discord

from shaney.bot import places
from shaney.clock import ID_TIME_SHIFT
from shaney.engine import Engine
from shaney.engine.health import describe_fault

log = logging.getLogger(__name__)

_ABOUT_SERVERS = ("READY", "GUILD_", "CHANNEL_")
# discord.py demands these even of a hidden channel, of which Discord tells little.
_CHANNEL_DEFAULTS = {"name": "", "position": 0, "bitrate": 0, "user_limit": 0}
_VIEW = discord.Permissions(view_channel=True).value
_UNUSED_SERVER_FIELDS = ("stickers", "stage_instances", "guild_scheduled_events")
_SECONDS_BEFORE_A_SECOND_LOGIN = 60
_MAX_SECONDS_BEFORE_A_LOGIN = 6 * 3600


@dataclass
class Gateway:
    shard_count: int  # Of all processes.
    shard_ids: Sequence[int]
    clients: dict[int, discord.Client] = field(default_factory=dict)  # By shard.
    connected: set[int] = field(default_factory=set)

    def client_for(self, guild_id: int) -> discord.Client:
        return self.clients[self._shard_of(guild_id)]

    def is_connected(self, guild_id: int) -> bool:
        return self._shard_of(guild_id) in self.connected

    def is_in_touch(self, guild: discord.Guild) -> bool:
        """Whether we would hear at once of a delete or a new right in a server."""
        is_current = self.client_for(guild.id).get_guild(guild.id) is guild  # A login replaces it.
        return self.is_connected(guild.id) and is_current and not guild.unavailable

    def _shard_of(self, guild_id: int) -> int:
        return (guild_id >> ID_TIME_SHIFT) % self.shard_count


class EventGuard:
    """Wraps a client's parsers, and makes up for each event that one of them fails on."""

    def __init__(self, client: discord.Client, engine: Engine) -> None:
        self._client = client
        self._engine = engine
        self._session: asyncio.Timeout  # It runs out when a fresh login is due.
        self._seconds_before_login = 0
        parsers = client._connection.parsers
        for event, parse in parsers.items():
            parsers[event] = partial(self._parse, event, parse)

    def session(self) -> asyncio.Timeout:
        """Return a context for one session, which raises `TimeoutError` to call for a new one."""
        self._session = asyncio.timeout(None)
        return self._session

    def back_off(self) -> int:
        """Return a longer wait before each fresh login, as too many cost the bot its token."""
        seconds = self._seconds_before_login
        doubled = max(2 * seconds, _SECONDS_BEFORE_A_SECOND_LOGIN)
        self._seconds_before_login = min(doubled, _MAX_SECONDS_BEFORE_A_LOGIN)
        log.warning("Shard %d will log in afresh in %d s.", self._client.shard_id, seconds)
        return seconds

    def note_gap(self, guild: discord.Guild, place_id: int | None) -> None:
        """Catch up on a place's channel or, if that is not known, on its whole server."""
        place = guild.get_channel_or_thread(place_id or 0)
        if isinstance(place, places.GuildPlace):
            channel_ids = [places.channel_id(place)]
        else:
            channel_ids = [channel.id for channel in self._engine.settings.channels(guild.id)]
        for thread in guild.threads:
            if thread is place or place is None:
                thread.last_message_id = None  # Or the catch-up would find nothing new in it.
        self._engine.gap_ended(channel_ids)

    def _parse(self, event: str, parse: Callable[[Any], None], payload: Any) -> None:
        try:
            parse(_mended(event, payload))
        except Exception as error:
            fault = describe_fault(error)
            log.warning("Lost a %s event to an unexpected %s. It counts as a gap.", event, fault)
            self._make_up_for(event, payload)

    def _make_up_for(self, event: str, payload: Any) -> None:
        is_whole_server = event in ("GUILD_CREATE", "GUILD_UPDATE", "GUILD_DELETE")
        guild_id = _id_in(payload, "id" if is_whole_server else "guild_id")
        guilds = [guild for guild in self._client.guilds if guild_id in (None, guild.id)]
        if event.startswith(_ABOUT_SERVERS):
            for guild in guilds:
                guild.unavailable = True
                self._client.dispatch("guild_unavailable", guild)
            if self._session.when() is None:
                self._session.reschedule(self._client.loop.time() + self.back_off())
        else:
            for guild in guilds:  # The listeners of earlier events have yet to run, and go first.
                self._client.loop.call_soon(self.note_gap, guild, _id_in(payload, "channel_id"))


def _mended(event: str, payload: Any) -> Any:
    """Fill in or drop the parts of an event that discord.py may trip on, and Shaney never uses."""
    if event in ("CHANNEL_CREATE", "CHANNEL_UPDATE"):
        return _mended_channel(payload, payload["guild_id"])
    if event in ("GUILD_CREATE", "GUILD_UPDATE"):
        for key in _UNUSED_SERVER_FIELDS:
            payload.pop(key, None)
        if channels := payload.get("channels"):
            payload["channels"] = [_mended_channel(each, payload["id"]) for each in channels]
    return payload


def _mended_channel(channel: dict[str, Any], guild_id: str) -> dict[str, Any]:
    mended = _CHANNEL_DEFAULTS | {key: value for key, value in channel.items() if value is not None}
    if channel.get("permission_overwrites", ()) is None:  # Its readers are unknown, so it has none.
        mended["permission_overwrites"] = [{"id": guild_id, "type": 0, "deny": _VIEW}]
    return mended


def _id_in(payload: Any, key: str) -> int | None:
    try:
        return int(payload[key])
    except (KeyError, TypeError, ValueError):
        return None
