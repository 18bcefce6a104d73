"""What admins have chosen. A choice holds at once, and is saved as soon as storage allows.

Only this process changes its own servers' settings, so what it holds in memory stays true.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from shaney.clock import MINUTE, SECOND
from shaney.engine.runtime import Runtime
from shaney.models import Channel, Server
from shaney.store import channels, servers
from shaney.text import blocklist

_LARGE_SERVER = 50  # Members.
_NEWCOMER_TIME = 60 * MINUTE


class Choices:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.bot_id = 0
        self.member_counts: dict[int, int] = {}
        self._channels: dict[int, Channel] = {}
        self._channel_ids: dict[int, set[int]] = {}  # By server.
        self._servers = {server.id: server for server in runtime.store.read(servers.every)}
        for channel in runtime.store.read(channels.every):
            if runtime.settings.shards.owns(channel.guild_id):
                self._keep(channel)

    def channel(self, guild_id: int, channel_id: int) -> Channel:
        return self._channels.get(channel_id) or Channel(channel_id, guild_id)

    def channels(self, guild_id: int | None = None) -> list[Channel]:
        ids = self._channels if guild_id is None else self._channel_ids.get(guild_id, ())
        return [self._channels[channel_id] for channel_id in ids]

    def find(self, channel_id: int) -> Channel | None:
        return self._channels.get(channel_id)

    def enabled(self, channel_id: int) -> Channel | None:
        channel = self.find(channel_id)
        return channel if channel and channel.enabled else None

    def is_paused(self, channel: Channel) -> bool:
        return channel.paused_until > self._runtime.store.clock()

    def may_speak(self, channel_id: int) -> bool:
        channel = self.enabled(channel_id)
        return channel is not None and channel.mode != "listen" and not self.is_paused(channel)

    def server(self, guild_id: int) -> Server:
        if guild_id not in self._servers:
            self._servers[guild_id] = Server(guild_id)
        return self._servers[guild_id]

    def blocked(self, guild_id: int) -> blocklist.Blocklist:
        server = self.server(guild_id)
        return blocklist.for_server(server.blocked, server.filter)

    def newcomer_time(self, guild_id: int) -> int:
        """For how long after joining a member is new, and for how long what they write is held."""
        if (chosen := self.server(guild_id).newcomers) is not None:
            return chosen
        return 0 if 0 < self.member_counts.get(guild_id, 0) <= _LARGE_SERVER else _NEWCOMER_TIME

    def enable(self, guild_id: int, channel_id: int, at: int) -> Channel:
        channel = self.channel(guild_id, channel_id)
        if not channel.was_ever_enabled:
            timer = int(self._runtime.settings.timer_seconds * SECOND)
            channel = replace(channel, was_ever_enabled=True, timer=timer)
        return self._save(replace(channel, guild_id=guild_id, enabled=True, is_excluded=False), at)

    def disable(self, guild_id: int, channel_id: int, at: int, is_excluded: bool) -> None:
        channel = self.channel(guild_id, channel_id)
        self._save(replace(channel, enabled=False, is_excluded=is_excluded), at)

    def configure(self, channel_id: int, at: int, **changes: Any) -> Channel:
        return self._save(replace(self._channels[channel_id], **changes), at)

    def configure_server(self, guild_id: int, **changes: Any) -> Server:
        self._servers[guild_id] = server = replace(self.server(guild_id), **changes)
        self._runtime.write(servers.save, server)
        self._runtime.write(servers.note_presence, self.bot_id, [guild_id])
        return server

    def drop(self, channel_ids: Collection[int]) -> None:
        for channel_id in channel_ids:
            if channel := self._channels.pop(channel_id, None):
                self._channel_ids[channel.guild_id].discard(channel_id)

    def drop_server(self, guild_id: int) -> None:
        self._servers.pop(guild_id, None)
        self._runtime.write(servers.drop, guild_id)

    def _save(self, channel: Channel, at: int) -> Channel:
        self._keep(channel)
        self._runtime.write(channels.save, channel, at)
        self._runtime.write(servers.note_presence, self.bot_id, [channel.guild_id])
        return channel

    def _keep(self, channel: Channel) -> None:
        self.drop([channel.id])  # An import may have named the wrong server.
        self._channels[channel.id] = channel
        self._channel_ids.setdefault(channel.guild_id, set()).add(channel.id)
