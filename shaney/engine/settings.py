"""What admins have chosen. A choice holds at once, and is saved as soon as storage allows.

Only this process changes its own servers' settings, so what it holds in memory stays true.
"""

import logging
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from shaney.clock import MINUTE, SECOND
from shaney.engine.runtime import Runtime
from shaney.imports.formats.json_messages import json_line
from shaney.models import Channel, LogEntry, Member, Selection, Server
from shaney.store.journal import add_log_entry, newest_log_entries
from shaney.store.messages import selections
from shaney.store.settings import (
    all_channels,
    all_servers,
    allow_imitation,
    drop_server,
    find_member,
    note_presence,
    opt_in,
    save_channel,
    save_server,
)
from shaney.store.store import Session
from shaney.text.blocklist import blocklist

_LARGE_SERVER = 50  # Members.
_NEWCOMER_TIME = 60 * MINUTE


class SettingsCache:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.bot_id = 0
        self.member_counts: dict[int, int] = {}
        self._channels: dict[int, Channel] = {}
        self._channel_ids: dict[int, set[int]] = {}  # By server.
        self._servers = {server.id: server for server in runtime.store.read(all_servers)}
        for channel in runtime.store.read(all_channels):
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
        return self.save_channel(
            replace(channel, guild_id=guild_id, enabled=True, is_excluded=False), at
        )

    def disable(self, guild_id: int, channel_id: int, at: int, is_excluded: bool) -> None:
        channel = self.channel(guild_id, channel_id)
        self.save_channel(replace(channel, enabled=False, is_excluded=is_excluded), at)

    def save_server(self, server: Server) -> None:
        self._servers[server.id] = server
        self._runtime.write(save_server, server)
        self._runtime.write(note_presence, self.bot_id, [server.id])

    def drop(self, channel_ids: Collection[int]) -> None:
        for channel_id in channel_ids:
            if channel := self._channels.pop(channel_id, None):
                self._channel_ids[channel.guild_id].discard(channel_id)

    def drop_server(self, guild_id: int) -> None:
        self._servers.pop(guild_id, None)
        self._runtime.write(drop_server, guild_id)

    def save_channel(self, channel: Channel, at: int) -> Channel:
        self._keep(channel)
        self._runtime.write(save_channel, channel, at)
        self._runtime.write(note_presence, self.bot_id, [channel.guild_id])
        return channel

    def _keep(self, channel: Channel) -> None:
        self.drop([channel.id])  # An import may have named the wrong server.
        self._channels[channel.id] = channel
        self._channel_ids.setdefault(channel.guild_id, set()).add(channel.id)


# Members' own choices and data. They hold in every server, so the store has the last word.

BYTES_PER_FILE = 8_000_000  # Under Discord's smallest upload limit.


class Members:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._unsaved_refusals: Counter[int] = Counter()

    async def find(self, user_id: int) -> Member:
        return await self._runtime.read(find_member, user_id)

    async def allows_imitation(self, user_id: int) -> bool:
        return not self._unsaved_refusals[user_id] and (await self.find(user_id)).imitation

    def allow_imitation(self, user_id: int, allowed: bool) -> None:
        saving = self._runtime.write(allow_imitation, user_id, allowed)
        if not allowed:
            self._unsaved_refusals[user_id] += 1
            saving.add_done_callback(lambda _: self._unsaved_refusals.subtract([user_id]))

    def opt_in(self, user_id: int, at: int) -> None:
        self._runtime.write(opt_in, user_id, at)

    async def export(self, user_id: int) -> list[bytearray]:
        """All of their messages, as files of JSON Lines."""
        await self._runtime.settle()
        return await self._runtime.read(_export, user_id)


def _export(session: Session, user_id: int) -> list[bytearray]:
    files: list[bytearray] = []
    for kept in selections.oldest_first(session, Selection(author_id=user_id)):
        if not files or len(files[-1]) > BYTES_PER_FILE:
            files.append(bytearray())
        place = {"server": kept.guild_id, "channel": kept.channel_id, "thread": kept.thread_id}
        files[-1] += json_line(kept.id, user_id, kept.time, kept.text, **place).encode()
    return files


# Recording who changed or erased what: in the server's log, and without text in the operator's.

log = logging.getLogger(__name__)

_COMMANDS_SHOWN = 200


class AuditLog:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def record(self, entry: LogEntry) -> None:
        where = "" if entry.channel_id == entry.guild_id else f", channel {entry.channel_id}"
        log.info(
            "User %d ran %s in server %d%s.", entry.user_id, entry.command, entry.guild_id, where
        )
        self._runtime.write(add_log_entry, entry)

    async def entries(self, guild_id: int, channel_ids: Collection[int] | None) -> list[LogEntry]:
        await self._runtime.settle()
        return await self._runtime.read(newest_log_entries, guild_id, channel_ids, _COMMANDS_SHOWN)
