"""Which channels a channel speaks from. It is decided anew for each post."""

from collections.abc import Callable
from functools import partial
from typing import Any

import discord

from shaney.bot import places
from shaney.bot.audiences import Audiences
from shaney.bot.places import GuildChannel, GuildPlace
from shaney.engine import Engine
from shaney.models import Channel


class Sharing:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._flags: dict[int, int] = {}  # By channel.

    def watch_flags(self, client: discord.Client) -> None:
        """discord.py drops a text channel's flags, such as "spoilers", so they are read first."""
        parsers = client._connection.parsers
        for event in ("GUILD_CREATE", "CHANNEL_CREATE", "CHANNEL_UPDATE"):
            parsers[event] = partial(self._note_flags, parsers[event])

    def audiences(self, guild: discord.Guild) -> Audiences:
        return Audiences(guild, self._flags)

    def sources(self, place: GuildPlace) -> frozenset[int]:
        feeding = [key for key, obstacle in self.others(place).items() if obstacle is None]
        return frozenset([places.channel_id(place), *feeding])

    def others(self, place: GuildPlace) -> dict[int, str | None]:
        """For a shared channel, the server's other enabled ones, and why each does not feed it."""
        guild, listener = place.guild, place.guild.get_channel(places.channel_id(place))
        channel = self._engine.enabled(places.channel_id(place))
        if not (channel and channel.shared and isinstance(listener, GuildChannel)):
            return {}
        audiences = self.audiences(guild)

        def obstacle(other: Channel) -> str | None:
            if not other.shared:
                return "it is not shared"
            source = guild.get_channel(other.id)
            if not isinstance(source, GuildChannel):
                return "I can't see it"
            return audiences.obstacle(source, listener)

        others = [c for c in self._engine.channels(guild.id) if c.enabled and c.id != channel.id]
        return {other.id: obstacle(other) for other in others}

    def _note_flags(self, parse: Callable[[Any], None], payload: dict[str, Any]) -> None:
        for channel in payload.get("channels", [payload]):
            self._flags.pop(int(channel["id"]), None)
            if channel.get("flags"):
                self._flags[int(channel["id"])] = channel["flags"]
        parse(payload)
