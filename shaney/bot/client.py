"""One shard's client, and what it does on each event.

Each event is a task of its own, so a listener tells the engine before its first `await`.
There is a plain client for each shard, since discord.py's sharded one gives up a session that
could be resumed as soon as one reconnect fails.
"""

import asyncio
import logging
import sys
from collections.abc import Awaitable, Callable
from typing import Any

import discord
from discord import app_commands

from shaney.bot import login, outbox, places
from shaney.bot.gateway import EventGuard
from shaney.bot.history import UncachedThreads
from shaney.bot.messages import identity_in, is_by_a_person, is_ignored, to_message
from shaney.bot.places import GuildPlace
from shaney.bot.speaking import Bot
from shaney.clock import to_time
from shaney.config import Shards
from shaney.engine.health import describe_fault
from shaney.engine.presence import ServerView
from shaney.errors import StorageError
from shaney.models import Erasure, Identity, Laughs, Message, Place
from shaney.text.laughter import is_hostile_emoji, is_laughing_emoji

log = logging.getLogger(__name__)

_INTENTS = discord.Intents(
    guilds=True, expressions=True, guild_messages=True, guild_reactions=True, message_content=True
)
_SECONDS_BETWEEN_FIRST_CONNECTS = 5
_CHANGES_OF_RIGHTS = {
    *("guild_channel_create", "guild_channel_update"),
    *("guild_role_update", "guild_role_delete", "member_update"),
}


def _explain_reconnect(record: logging.LogRecord) -> bool:
    """Log a failed connect as a warning with its cause, where discord.py would log a crash."""
    error = record.exc_info[1] if record.exc_info else None
    if record.funcName == "connect" and isinstance(error, Exception):
        record.msg, record.args = f"{login.explain(error)} Shaney will try again.", ()
        record.exc_info, record.levelno, record.levelname = None, logging.WARNING, "WARNING"
    return True


logging.getLogger("discord.client").addFilter(_explain_reconnect)


class Client(discord.Client):
    on_interaction: Callable[[discord.Interaction["Client"]], Awaitable[None]]  # Commands set it.

    def __init__(self, bot: Bot, shard_id: int) -> None:
        super().__init__(
            intents=_INTENTS,
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            shard_id=shard_id,
            shard_count=bot.gateway.shard_count,
            http_trace=outbox.guarding(bot.engine.holds_lock),
        )
        self.bot = bot
        self.engine = bot.engine
        self.tree = app_commands.CommandTree(self)
        self._shard_id = shard_id
        self._ignored: set[tuple[int | None, int]] = set()  # Each one's server and id.
        self._threads = UncachedThreads(bot.engine, bot.history)
        bot.sharing.watch_flags(self)
        self._guard = EventGuard(self, bot.engine)  # Last, to guard all that wraps a parser.

    async def stay_connected(self) -> None:
        """Connect and reconnect until the client is closed, or Discord refuses it for good."""
        while True:
            try:
                async with self._guard.session():
                    return await self.connect()
            except discord.DiscordException:
                raise
            except TimeoutError:
                seconds = 0
            except Exception as error:
                if self.ws is None:  # discord.py trips over this if it has never connected.
                    seconds = _SECONDS_BETWEEN_FIRST_CONNECTS
                else:
                    log.warning("Lost the connection to an unexpected %s.", describe_fault(error))
                    seconds = self._guard.back_off()
            socket, self.ws = self.ws, None  # type: ignore[assignment]
            if socket:  # It is forgotten, so that its session is never resumed.
                self.dispatch("disconnect")
                await socket.close()
            await asyncio.sleep(seconds)

    async def on_error(self, event: str, /, *args: Any, **kwargs: Any) -> None:
        """Report a listener's failure. Unless storage was at fault, its message counts as a gap."""
        if isinstance(error := sys.exception(), StorageError):
            self.engine.tasks.report(error)
            return
        await super().on_error(event, *args, **kwargs)
        if event in ("on_message", "on_raw_message_edit"):
            message = args[0] if event == "on_message" else args[0].message
            if message.guild:
                self._guard.note_gap(message.guild, message.channel.id)

    # Messages

    async def on_message(self, message: discord.Message) -> None:
        if message.author.id == self.bot.id:
            if isinstance(message.channel, GuildPlace) and not message.flags.ephemeral:
                self.bot.timers.shaney_spoke(message.channel, message.id)
        elif is_by_a_person(message) and (place := await self._place_of(message)):
            channel = self.bot.posting.enabled_in(place)
            if channel and channel.learns and places.feeds_its_channel(place):
                self.engine.message_arrived(self._read(message, places.locate(place)))
            await self.bot.respond_to(message, place)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        message = event.message
        if not (event.guild_id and is_by_a_person(message)):
            return
        if not isinstance(message.channel, GuildPlace):
            # A stored text must go at once, before the look for its thread's channel.
            thread = Place(event.guild_id, event.channel_id, event.channel_id)
            self.engine.message_edited(self._read(message, thread))
        if (place := await self._place_of(message)) and places.feeds_its_channel(place):
            self.engine.message_edited(self._read(message, places.locate(place)))

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        self._delete(event.guild_id, event.channel_id, {event.message_id})

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        self._delete(event.guild_id, event.channel_id, event.message_ids)

    def _read(self, message: discord.Message, place: Place) -> Message:
        read = to_message(message, place, self.bot.id)
        read.is_ignored = is_ignored(self.engine, place.guild_id, message.author)
        return read

    def _delete(self, guild_id: int | None, place_id: int, message_ids: set[int]) -> None:
        if not guild_id:
            return
        guild = self.get_guild(guild_id)
        place = guild.get_channel_or_thread(place_id) if guild else None
        channel_id = places.channel_id(place) if isinstance(place, GuildPlace) else None
        self.engine.messages_deleted(guild_id, channel_id, message_ids)
        self.bot.timers.deleted(channel_id or place_id, message_ids)

    async def _place_of(self, message: discord.Message) -> GuildPlace | None:
        """Find a message's channel or thread, asking Discord only if it is not cached."""
        if isinstance(message.channel, GuildPlace):
            return message.channel
        if message.guild and not message.guild.unavailable:
            return await self._threads.find(message.guild.id, message.channel.id)
        return None

    # Reactions. Only some of the events say whose message it is.

    async def on_raw_reaction_add(self, event: discord.RawReactionActionEvent) -> None:
        # A removal does not tell the member's roles, so this is remembered.
        if event.member and is_ignored(self.engine, event.member.guild.id, event.member):
            self._ignored.add((event.guild_id, event.user_id))
        elif event.member:
            self._ignored.discard((event.guild_id, event.user_id))
        self._count_reaction(event, 1)

    async def on_raw_reaction_remove(self, event: discord.RawReactionActionEvent) -> None:
        self._count_reaction(event, -1)

    async def on_raw_reaction_clear(self, event: discord.RawReactionClearEvent) -> None:
        self.engine.posts.set_reactions(event.message_id, 0)
        if event.guild_id and self._learns_in(event.channel_id):
            self.engine.laughs_changed(Laughs(event.guild_id, event.message_id, 0, is_total=True))

    async def on_raw_reaction_clear_emoji(self, event: discord.RawReactionClearEmojiEvent) -> None:
        # The event does not say how many went, and only their sum is stored.
        is_laugh = is_laughing_emoji(event.emoji.name or "")
        if event.guild_id and is_laugh and self._learns_in(event.channel_id):
            await self.engine.laughs_removed(event.guild_id, event.message_id)

    def _count_reaction(self, event: discord.RawReactionActionEvent, change: int) -> None:
        emoji, by = event.emoji.name or "", event.user_id
        if not event.guild_id or by == self.bot.id or (event.guild_id, by) in self._ignored:
            return
        if event.message_author_id in (None, self.bot.id) and not is_hostile_emoji(emoji):
            self.engine.posts.add_reactions(event.message_id, change)
        if is_laughing_emoji(emoji) and self._learns_in(event.channel_id):
            self.engine.laughs_changed(Laughs(event.guild_id, event.message_id, change, by=by))

    def _learns_in(self, place_id: int) -> bool:
        place = self.get_channel(place_id)
        channel = isinstance(place, GuildPlace) and self.bot.posting.enabled_in(place)
        return bool(channel and channel.learns)

    async def recount_reactions(self, place_id: int, post_id: int) -> discord.Message | None:
        """Fetch a post, if Discord gives it, and note any reactions that came during a gap."""
        place = self.get_partial_messageable(place_id)
        try:
            post = await outbox.uninterrupted(place.fetch_message(post_id))
        except outbox.NETWORK_ERRORS as error:
            if isinstance(error, discord.NotFound):
                self.engine.posts.set_reactions(post_id, 0)
            return None
        friendly = [each for each in post.reactions if not is_hostile_emoji(str(each.emoji))]
        self.engine.posts.set_reactions(post_id, sum(each.count for each in friendly))
        return post

    # Channels and rights

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        self.engine.erase(Erasure.of_place(Place(event.guild_id, event.parent_id, event.thread_id)))
        self.bot.timers.deleted(event.parent_id, {event.thread_id})

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        # Even one that was never enabled: an import may have added to it.
        self.engine.erase(Erasure.of_place(Place(channel.guild.id, channel.id, channel.id)))

    def dispatch(self, event: str, /, *args: Any, **kwargs: Any) -> None:
        # A listener would run too late to see a change that the next event undoes, as on a resume.
        if event in _CHANGES_OF_RIGHTS and not (guild := args[-1].guild).unavailable:
            visible_ids = places.visible_ids(guild)
            self.loop.call_soon(self.engine.presence.rights_changed, guild.id, visible_ids)
        super().dispatch(event, *args, **kwargs)

    # Servers

    async def on_guild_available(self, guild: discord.Guild) -> None:
        view = ServerView(
            guild.id,
            identity=identity_in(guild) if guild.me else Identity(self.bot.id),
            member_count=guild.member_count or 0,
            joined_at=to_time(guild.me.joined_at) if guild.me and guild.me.joined_at else 0,
            channel_ids={channel.id for channel in guild.channels},
            visible_ids=places.visible_ids(guild),
        )
        self.engine.presence.available(view)

    async def on_member_update(self, before: discord.Member, after: discord.Member) -> None:
        if after.id == self.bot.id:
            self.engine.settings.set_identity(after.guild.id, identity_in(after.guild))

    async def on_guild_join(self, guild: discord.Guild) -> None:
        log.info("Joined server %d.", guild.id)
        await self.on_guild_available(guild)

    async def on_guild_unavailable(self, guild: discord.Guild) -> None:
        log.info("Server %d is unavailable for now.", guild.id)
        self.engine.presence.unavailable(guild.id)

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        log.info("Removed from server %d. Its data goes in seven days.", guild.id)
        self.engine.presence.removed(guild.id)

    # Sessions

    async def on_connect(self) -> None:
        self.bot.gateway.connected.add(self._shard_id)
        log.info("Shard %d logged in.", self._shard_id)
        shard = Shards(self.bot.gateway.shard_count, (self._shard_id,))
        self.engine.presence.logged_in({guild.id for guild in self.guilds}, shard.owns)

    async def on_resumed(self) -> None:
        log.info("Shard %d resumed.", self._shard_id)
        self.bot.gateway.connected.add(self._shard_id)

    async def on_disconnect(self) -> None:
        if self._shard_id in self.bot.gateway.connected and not self.is_closed():
            log.info("Shard %d disconnected.", self._shard_id)
        self.bot.gateway.connected.discard(self._shard_id)
