"""What admins and members have chosen, and the log of who changed what.

A choice holds at once, and is saved as soon as storage allows.
"""

import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterable
from dataclasses import replace

from shaney.clock import MINUTE, SECOND
from shaney.engine.runtime import Runtime
from shaney.imports.formats.json_messages import json_line
from shaney.models import Channel, Identity, LogEntry, Member, Selection, Server
from shaney.store.admin.restore import note_told, shut_out_unknown_time, untold_channels
from shaney.store.journal import add_log_entry, newest_log_entries
from shaney.store.messages import selections
from shaney.store.settings import (
    all_channels,
    all_servers,
    allow_imitation,
    drop_server,
    find_member,
    opt_in,
    opt_out,
    save_channel,
    save_identity,
    save_server,
)
from shaney.store.store import Session
from shaney.text.blocklist import blocklist
from shaney.translation import Text, language_for
from shaney.wording import moment

log = logging.getLogger(__name__)

BYTES_PER_FILE = 8_000_000  # Of an export. This is under Discord's smallest upload limit.
_LOG_ENTRIES_SHOWN = 200
_SMALL_SERVER_MEMBERS = 50  # Up to this size, nobody counts as a newcomer by default.
_NEWCOMER_TIME = 60 * MINUTE


class SettingsCache:
    """This holds the settings of servers and channels in memory, and saves each change.

    Only this process changes its own servers' settings, so what it holds stays true. Wherever a
    method takes `at`, that is the moment of the change as a Discord id.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.bot_id = 0
        self.identities: dict[int, Identity] = {}  # By server.
        self.member_counts: dict[int, int] = {}  # By server.
        self._channels: dict[int, Channel] = {}
        self._channel_ids: dict[int, set[int]] = {}  # By server.
        self._servers = {server.id: server for server in runtime.store.read(all_servers)}
        for channel in runtime.store.read(all_channels):
            if runtime.config.shards.owns(channel.guild_id):
                self._keep(channel)

    def channel(self, guild_id: int, channel_id: int) -> Channel:
        """Return a channel's settings, or the defaults if it has none."""
        return self._channels.get(channel_id) or Channel(channel_id, guild_id)

    def channels(self, guild_id: int | None = None) -> list[Channel]:
        """Return the channels that have settings, in one server or in all."""
        ids = self._channels if guild_id is None else self._channel_ids.get(guild_id, ())
        return [self._channels[channel_id] for channel_id in ids]

    def find(self, channel_id: int) -> Channel | None:
        """Return a channel's settings, or None if it has none."""
        return self._channels.get(channel_id)

    def enabled(self, channel_id: int) -> Channel | None:
        """Return a channel's settings if it is enabled, and None otherwise."""
        channel = self.find(channel_id)
        return channel if channel and channel.enabled else None

    def is_paused(self, channel: Channel) -> bool:
        return channel.paused_until > self._runtime.store.clock()

    def may_speak(self, channel_id: int) -> bool:
        """Say whether a channel is enabled, not paused, and not set only to listen."""
        channel = self.enabled(channel_id)
        return channel is not None and channel.mode != "listen" and not self.is_paused(channel)

    def server(self, guild_id: int) -> Server:
        """Return a server's settings, or the defaults if it has none."""
        if guild_id not in self._servers:
            self._servers[guild_id] = Server(guild_id)
        return self._servers[guild_id]

    def blocked(self, guild_id: int) -> blocklist.Blocklist:
        """Return all that must not be said in a server: its own phrases and its filter's."""
        server = self.server(guild_id)
        return blocklist.for_server(server.blocked, server.filter, server.language, server.allowed)

    def language(self, guild_id: int) -> str:
        """Return the language of a server's public notices."""
        return language_for(self.server(guild_id).language)

    def translated(self, guild_id: int, text: Text) -> str:
        """Put some public words into a server's language."""
        return text.in_language(self.language(guild_id))

    def newcomer_time(self, guild_id: int) -> int:
        """Return how long a member counts as new, which is also how long their words wait."""
        chosen = self.server(guild_id).newcomers
        if chosen is not None:
            return chosen
        is_known_to_be_small = 0 < self.member_counts.get(guild_id, 0) <= _SMALL_SERVER_MEMBERS
        return 0 if is_known_to_be_small else _NEWCOMER_TIME

    def enable(self, guild_id: int, channel_id: int, at: int) -> Channel:
        """Enable a channel. The first time, it gets the operator's default timer."""
        channel = self.channel(guild_id, channel_id)
        if not channel.was_ever_enabled:
            timer = int(self._runtime.config.timer_seconds * SECOND)
            channel = replace(channel, was_ever_enabled=True, timer=timer)
        return self.save_channel(
            replace(channel, guild_id=guild_id, enabled=True, is_excluded=False), at
        )

    def disable(self, guild_id: int, channel_id: int, at: int, is_excluded: bool) -> None:
        channel = self.channel(guild_id, channel_id)
        self.save_channel(replace(channel, enabled=False, is_excluded=is_excluded), at)

    def save_server(self, server: Server) -> None:
        self._servers[server.id] = server
        self._runtime.save(("server", server.id), save_server, server)
        self.note_presence(server.id)

    def note_presence(self, guild_id: int) -> None:
        """Save that the bot is in a server, and what it is called there, which imports need."""
        self._runtime.write(save_identity, guild_id, self.identity(guild_id))

    def identity(self, guild_id: int) -> Identity:
        """Return how the bot can be called in a server."""
        return self.identities.get(guild_id) or Identity(self.bot_id)

    def drop(self, channel_ids: Collection[int]) -> None:
        """Drop some channels' settings from memory, but not from the store."""
        for channel_id in channel_ids:
            if channel := self._channels.pop(channel_id, None):
                self._channel_ids[channel.guild_id].discard(channel_id)

    def drop_server(self, guild_id: int) -> None:
        """Drop a server's settings from memory and from the store."""
        self._servers.pop(guild_id, None)
        self._runtime.save(("server", guild_id), drop_server, guild_id)

    def save_channel(self, channel: Channel, at: int) -> Channel:
        self._keep(channel)
        self._runtime.save(("channel", channel.id), save_channel, channel, at)
        self.note_presence(channel.guild_id)
        return channel

    def _keep(self, channel: Channel) -> None:
        self.drop([channel.id])  # An import may have named the wrong server.
        self._channels[channel.id] = channel
        self._channel_ids.setdefault(channel.guild_id, set()).add(channel.id)


class Members:
    """This reads and saves members' own choices, and exports their messages.

    Their choices hold in every server, and another process may change them, so none is cached.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._unsaved_refusals: Counter[int] = Counter()

    async def find(self, user_id: int) -> Member:
        return await self._runtime.read(find_member, user_id)

    async def allows_imitation(self, user_id: int) -> bool:
        """Say whether a member may be imitated. A refusal counts even before it is saved."""
        if self._unsaved_refusals[user_id]:
            return False
        member = await self.find(user_id)
        return member.imitation

    async def all_allow_imitation(self, user_ids: Iterable[int | None]) -> bool:
        """Say whether all of some members may be imitated. An unknown author never may."""
        for user_id in user_ids:
            if user_id is None or not await self.allows_imitation(user_id):
                return False
        return True

    async def imitable_in(self, channel_ids: Collection[int]) -> list[int]:
        """Return the ids of those who allow imitation, and have written in some channels."""
        await self._runtime.settle()
        found = await self._runtime.read(selections.imitable_authors, channel_ids)
        return [user_id for user_id in found if not self._unsaved_refusals[user_id]]

    def allow_imitation(self, user_id: int, allowed: bool) -> None:
        saving = self._runtime.save(("imitation", user_id), allow_imitation, user_id, allowed)
        if not allowed:
            self._unsaved_refusals[user_id] += 1
            saving.add_done_callback(lambda _: self._unsaved_refusals.subtract([user_id]))

    def opt_in(self, user_id: int, at: int) -> None:
        self._runtime.save(("learning", user_id), opt_in, user_id, at)

    def overrule_opt_in(self, user_id: int) -> None:
        """Follow an opt-out, so that no opt-in that is still being retried can undo it."""
        self._runtime.save(("learning", user_id), opt_out, user_id)

    async def export(self, user_id: int) -> list[bytearray]:
        """Return all of a member's messages, as files of JSON Lines."""
        await self._runtime.settle()
        return await self._runtime.read(_export, user_id)


class AuditLog:
    """This records who changed or erased what."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def record(self, entry: LogEntry) -> None:
        """Add an entry to its server's log, and a line without its text to the operator's."""
        where = "" if entry.channel_id == entry.guild_id else f", channel {entry.channel_id}"
        log.info(
            "User %d ran %s in server %d%s.", entry.user_id, entry.command, entry.guild_id, where
        )
        self._runtime.save(None, add_log_entry, entry)

    async def entries(self, guild_id: int, channel_ids: Collection[int] | None) -> list[LogEntry]:
        """Return a server's newest entries, for some of its channels or for all."""
        await self._runtime.settle()
        return await self._runtime.read(
            newest_log_entries, guild_id, channel_ids, _LOG_ENTRIES_SHOWN
        )


class Restores:
    """This knows which channels have yet to be told that a restore lost their later choices."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._untold: dict[int, int] = {}  # By channel: the backup's time, as a Discord id.

    def start(self) -> None:
        """Look whether the store is a backup. Call this before anything can be learned."""
        self._runtime.spawn(self._load(self._runtime.save(None, _find_restore)))

    async def tell(self, channel_id: int, post: Callable[[int], Awaitable[bool]]) -> None:
        """Have a channel told, if it is due. `post` gets the backup's time, and says if it did."""
        since = self._untold.pop(channel_id, None)  # So that no other call posts meanwhile.
        if since is None:
            return
        if await post(since):
            self._runtime.save(None, note_told, channel_id)
        else:
            self._untold[channel_id] = since

    async def _load(self, found: Awaitable[tuple[int | None, dict[int, int]]]) -> None:
        since, self._untold = await found
        if since is not None:
            log.warning(
                "This store is a backup from %s. It cannot know of opt-outs, erasures or settings "
                "made since, so it learns nothing that was written between then and now.",
                moment(since),
            )


def _find_restore(session: Session) -> tuple[int | None, dict[int, int]]:
    return shut_out_unknown_time(session), untold_channels(session)


def _export(session: Session, user_id: int) -> list[bytearray]:
    files: list[bytearray] = []
    for message in selections.oldest_first(session, Selection(author_id=user_id)):
        if not files or len(files[-1]) > BYTES_PER_FILE:
            files.append(bytearray())
        place = {
            "server": message.guild_id,
            "channel": message.channel_id,
            "thread": message.thread_id,
        }
        line = json_line(
            message.id, user_id, message.time, message.text, laughs=message.laughs, **place
        )
        files[-1] += line.encode()
    return files
