"""This process's connections to Discord: a client for each of its shards."""

from collections.abc import Sequence

import discord

from shaney.clock import ID_TIME_SHIFT


class Gateway:
    def __init__(self, shard_count: int, shard_ids: Sequence[int]) -> None:
        self.shard_count = shard_count  # Of all processes.
        self.shard_ids = shard_ids
        self.clients: dict[int, discord.Client] = {}  # By shard.
        self.connected: set[int] = set()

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
