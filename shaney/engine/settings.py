"""What admins have chosen, which holds at once and is saved when it can be, and the audit log."""

import logging
from collections.abc import Collection
from dataclasses import dataclass

from shaney.clock import MINUTE
from shaney.engine.runtime import Runtime
from shaney.models import Channel, Identity, LogEntry, Server
from shaney.store import settings as stored
from shaney.store.journal import add_log_entry, newest_log_entries
from shaney.text.blocklist import blocklist
from shaney.translation import Text, language_for

log = logging.getLogger(__name__)

_SMALL_SERVER_MEMBERS = 50  # Up to this size, nobody counts as a newcomer by default.
_NEWCOMER_TIME = 60 * MINUTE


class SettingsCache:
    """Holds the settings of servers and channels in memory, and saves each change.

    Only this process changes its own servers' settings, so what it holds stays true. Wherever a
    method takes `at`, that is the moment of the change as a Discord id.
    """

    def __init__(self, runtime: Runtime, bot_id: int) -> None:
        self._runtime = runtime
        self.bot_id = bot_id
        self._identities: dict[int, Identity] = {}  # By server.
        self.member_counts: dict[int, int] = {}  # By server.
        self._channels: dict[int, Channel] = {}
        self._channel_ids: dict[int, set[int]] = {}  # By server.
        self._servers = {server.id: server for server in runtime.store.read(stored.all_servers)}
        for channel in runtime.store.read(stored.all_channels):
            if runtime.config.shards.owns(channel.guild_id):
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
        """Return all that must not be said in a server: its own phrases and its filter's."""
        server = self.server(guild_id)
        return blocklist.for_server(server.blocked, server.filter, server.language, server.allowed)

    def language(self, guild_id: int) -> str:
        return language_for(self.server(guild_id).language)

    def translated(self, guild_id: int, text: Text) -> str:
        return text.in_language(self.language(guild_id))

    def newcomer_time(self, guild_id: int) -> int:
        """Return how long a member counts as new, which is also how long their words wait."""
        if (chosen := self.server(guild_id).newcomers) is not None:
            return chosen
        is_known_to_be_small = 0 < self.member_counts.get(guild_id, 0) <= _SMALL_SERVER_MEMBERS
        return 0 if is_known_to_be_small else _NEWCOMER_TIME

    def save_server(self, server: Server) -> None:
        self._servers[server.id] = server
        self._runtime.save(("server", server.id), stored.save_server, server)
        self._note_presence(server.id)

    def set_identity(self, guild_id: int, identity: Identity) -> None:
        self._identities[guild_id] = identity
        self._note_presence(guild_id)

    def identity(self, guild_id: int) -> Identity:
        return self._identities.get(guild_id) or Identity(self.bot_id)

    def drop(self, channel_ids: Collection[int]) -> None:
        """Drop some channels' settings from memory, but not from the store."""
        for channel_id in channel_ids:
            if channel := self._channels.pop(channel_id, None):
                self._channel_ids[channel.guild_id].discard(channel_id)

    def drop_server(self, guild_id: int) -> None:
        self._servers.pop(guild_id, None)
        self._runtime.save(("server", guild_id), stored.drop_server, guild_id)

    def save_channel(self, channel: Channel, at: int) -> Channel:
        is_first = not self._channel_ids.get(channel.guild_id)
        self._keep(channel)
        self._runtime.save(("channel", channel.id), stored.save_channel, channel, at)
        if is_first:
            self._note_presence(channel.guild_id)
        return channel

    def _note_presence(self, guild_id: int) -> None:
        """Save that the bot is in a server, and what it is called there, which imports need."""
        self._runtime.write(stored.save_identity, guild_id, self.identity(guild_id))

    def _keep(self, channel: Channel) -> None:
        self.drop([channel.id])  # An import may have named the wrong server.
        self._channels[channel.id] = channel
        self._channel_ids.setdefault(channel.guild_id, set()).add(channel.id)


@dataclass
class AuditLog:
    _runtime: Runtime

    def record(self, entry: LogEntry) -> None:
        """Add an entry to its server's log, and a line without its text to the operator's."""
        where = "" if entry.channel_id == entry.guild_id else f", channel {entry.channel_id}"
        log.info(
            "User %d ran %s in server %d%s.", entry.user_id, entry.command, entry.guild_id, where
        )
        self._runtime.save(None, add_log_entry, entry)

    async def entries(self, guild_id: int, channel_ids: Collection[int] | None) -> list[LogEntry]:
        return await self._runtime.read_settled(newest_log_entries, guild_id, channel_ids, 200)
