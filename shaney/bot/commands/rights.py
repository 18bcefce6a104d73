"""Who may run what. Servers can override what a command declares, so it is checked as it runs."""

import discord

from shaney.bot import places
from shaney.bot.client import Client
from shaney.bot.places import GuildPlace
from shaney.errors import ShaneyError

Interaction = discord.Interaction[Client]

ADMIN = "manage_guild"
MODERATOR = "manage_messages"


def require(interaction: Interaction, permission: str | None = None) -> GuildPlace:
    """Where a command was run, if its caller may run it."""
    if not isinstance(place := interaction.channel, GuildPlace):
        raise ShaneyError("This works only in a server's channels.")
    granted = interaction.permissions
    if permission and not (granted.administrator or getattr(granted, permission)):
        raise ShaneyError(f"You need the {places.title(permission)} permission for that.")
    return place
