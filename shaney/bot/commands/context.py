"""What a command works with: its place, its caller's rights, the server's log, and its answer."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import wraps
from typing import Any, Literal

import discord
from discord import app_commands
from discord.channel import VocalGuildChannel

from shaney.bot import outbox, places
from shaney.bot.client import Client
from shaney.bot.commands.answers import Responder
from shaney.bot.places import GuildPlace, Permission
from shaney.bot.posting import POINTER
from shaney.errors import ShaneyError, user_error
from shaney.models import Channel, LogEntry, Server
from shaney.text.blocklist.blocklist import Blocklist
from shaney.translation import Text, lines, listing, tr, verbatim

Interaction = discord.Interaction[Client]
Command = app_commands.Command[Any, ..., None]
Scope = Literal["channel", "server"]

ADMIN: Permission = "manage_guild"
MODERATOR: Permission = "manage_messages"


class Context(Responder):
    """One use of a command, or one press of a button."""

    @staticmethod
    def of(interaction: Interaction) -> "Context":
        """Return the interaction's one context, so an error is answered where it left off."""
        if "context" not in interaction.extras:
            interaction.extras["context"] = Context(interaction)
        context: Context = interaction.extras["context"]
        return context

    # The place

    @property
    def place(self) -> GuildPlace:
        """The channel or thread. Outside a server, the command is refused."""
        if not isinstance(self.interaction.channel, GuildPlace):
            raise user_error("This works only in a server's channels.")
        return self.interaction.channel

    @property
    def guild_id(self) -> int:
        return self.place.guild.id

    @property
    def channel_id(self) -> int:
        """The id of this channel or, in a thread, of its parent."""
        return places.channel_id(self.place)

    @property
    def server(self) -> Server:
        return self.engine.settings.server(self.guild_id)

    @property
    def blocklist(self) -> Blocklist:
        return self.engine.settings.blocked(self.guild_id)

    def change_server(self, **changes: Any) -> None:
        self.engine.settings.save_server(replace(self.server, **changes))

    def settings_of(self, channel_id: int) -> Channel:
        return self.engine.settings.channel(self.guild_id, channel_id)

    def enabled_channel(self) -> Channel:
        """Return the channel's settings. Where Shaney is not enabled, the command is refused."""
        if channel := self.engine.settings.enabled(self.channel_id):
            return channel
        raise ShaneyError(POINTER)

    # Rights. A server can override what a command declares, so they are checked as it runs.

    def require(self, *any_of: Permission) -> None:
        """Refuse the command unless it is run in a server, by someone with one of these rights."""
        _ = self.place  # Outside a server, this gives the clearer refusal.
        if not any(self.has(permission) for permission in any_of):
            name = listing((places.TITLES[permission] for permission in any_of), "or")
            raise user_error("You need the {permission} permission for that.", permission=name)

    def require_right_to_post(self) -> None:
        """Refuse someone who could not type a command here. Discord lets anyone press a button."""
        self.require("use_application_commands")
        self.require(places.right_to_post(self.place))

    def has(self, permission: Permission) -> bool:
        granted = self.interaction.permissions
        return granted.administrator or getattr(granted, permission)

    @property
    def moderates_server(self) -> bool:
        """Whether the caller is a moderator by their roles, and not in some channels alone."""
        assert isinstance(self.user, discord.Member)
        return self.has(ADMIN) or self.user.guild_permissions.manage_messages

    def require_server_moderator(self) -> None:
        """Refuse a moderator of some channels, who may add a server's limits but not lift them."""
        self.require(MODERATOR)
        if not self.moderates_server:
            raise user_error(
                "That concerns the whole server, so you need the Manage Messages permission in "
                "all of it, from a role."
            )

    def channels_allowed(self, permission: Permission) -> set[int]:
        """The ids of the server's channels that the caller can view, and has a right in."""
        assert isinstance(self.user, discord.Member)
        allowed = set()
        for channel in self.place.guild.channels:
            granted = channel.permissions_for(self.user)
            needs_connect = isinstance(channel, VocalGuildChannel) and permission != ADMIN
            can_enter = granted.view_channel and (granted.connect or not needs_connect)
            if can_enter and getattr(granted, permission):
                allowed.add(channel.id)
        # For this channel, Discord has said what the caller's rights are.
        here = {self.channel_id}
        return allowed | here if self.has(permission) else allowed - here

    async def channels_in_scope(self, scope: Scope, permission: Permission) -> list[int]:
        """The ids of the channels in a scope that may hold messages, and that a right covers."""
        self.require(permission)
        if scope == "channel":
            return [self.channel_id]
        known = await self.engine.erasures.channel_ids(self.guild_id)
        return sorted(self.channels_allowed(permission).intersection(known))

    # Telling others

    def record(self, command: str, detail: Text | None = None, channel_id: int = 0) -> None:
        """Add to `/shaney log`, for a channel or the server. Escape any user's text in `detail`."""
        words = self.for_server(detail) if detail else ""
        where, now = channel_id or self.guild_id, self.engine.now()
        entry = LogEntry(self.id, self.guild_id, where, self.user.id, now, command, words)
        self.engine.audit.record(entry)

    async def post_notice(self, place: GuildPlace, notice: Text) -> bool:
        """Post a notice for all of a place's readers, and return whether that worked."""
        assert len(self.for_server(notice)) <= outbox.MAX_POST_CHARS
        if isinstance(place, discord.ForumChannel):  # It has threads, but no messages of its own.
            return False
        return not (await self.bot.posting.post(place, notice)).failure

    def ask_to_post(self, notice: Text) -> Text:
        """Ask the caller to post a notice that Shaney could not, in the server's language."""
        return lines(tr("Please post this for me:"), verbatim(f"\n{self.for_server(notice)}\n"))


def command(
    description: str, /, *rights: Permission, **options: str
) -> Callable[[Callable[..., Awaitable[None]]], Command]:
    """Make a slash command of a function, which is named for it and takes a `Context` first.

    The caller needs one of the `rights`, if any are given. Each keyword describes an option.
    """

    def decorate(function: Callable[..., Awaitable[None]]) -> Command:
        @app_commands.describe(**options)
        @wraps(function)  # discord.py reads the options from the function's signature.
        async def run(interaction: Interaction, **arguments: object) -> None:
            context = Context.of(interaction)
            if rights:
                context.require(*rights)
            await function(context, **arguments)

        name = function.__name__.removesuffix("_command")
        return app_commands.Command(name=name, description=description, callback=run)

    return decorate
