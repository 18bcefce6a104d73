"""Who may run what. Servers can override what a command declares, so it is checked as it runs."""

import discord
from discord.channel import VocalGuildChannel

from shaney.bot import places
from shaney.bot.client import Client
from shaney.bot.places import GuildPlace
from shaney.errors import ShaneyError

Interaction = discord.Interaction[Client]

ADMIN = "manage_guild"
MODERATOR = "manage_messages"


def require(interaction: Interaction, *any_of: str) -> GuildPlace:
    """Where a command was run, if its caller may run it."""
    if not isinstance(place := interaction.channel, GuildPlace):
        raise ShaneyError("This works only in a server's channels.")
    if any_of and not any(has(interaction, permission) for permission in any_of):
        needed = " or ".join(map(places.title, any_of))
        raise ShaneyError(f"You need the {needed} permission for that.")
    return place


def has(interaction: Interaction, permission: str) -> bool:
    """Where the command was run."""
    return interaction.permissions.administrator or getattr(interaction.permissions, permission)


def channels_allowed(interaction: Interaction, permission: str) -> set[int]:
    """The server's channels that the caller can view, and has a right in."""
    place, caller = require(interaction), interaction.user
    assert isinstance(caller, discord.Member)
    allowed = {
        channel.id
        for channel in place.guild.channels
        if (granted := channel.permissions_for(caller)).view_channel
        and getattr(granted, permission)
        and (granted.connect or not isinstance(channel, VocalGuildChannel) or permission == ADMIN)
    }
    here = {places.channel_id(place)}
    return allowed | here if has(interaction, permission) else allowed - here
