"""What several commands take or look up."""

from typing import Literal

import discord
from discord import app_commands

from shaney.bot import places
from shaney.bot.client import Client
from shaney.bot.commands.rights import Interaction, channels_allowed, require
from shaney.bot.places import GuildChannel, GuildPlace
from shaney.bot.speaking import POINTER
from shaney.errors import ShaneyError
from shaney.models import Channel
from shaney.wording import counted

Scope = Literal["channel", "server"]


class _ChannelOption(app_commands.Transformer[Client]):
    """A category or a channel. Not media channels, which Discord's API description omits."""

    @property
    def type(self) -> discord.AppCommandOptionType:
        return discord.AppCommandOptionType.channel

    @property
    def channel_types(self) -> list[discord.ChannelType]:
        return [
            discord.ChannelType[k]
            for k in ("text", "news", "voice", "stage_voice", "forum", "category")
        ]

    async def transform(
        self, _: Interaction, value: app_commands.AppCommandChannel, /
    ) -> GuildChannel | discord.CategoryChannel:
        if isinstance(channel := value.resolve(), GuildChannel | discord.CategoryChannel):
            return channel
        raise app_commands.TransformerError(value, self.type, self)


ChannelOption = app_commands.Transform[GuildChannel | discord.CategoryChannel, _ChannelOption]


async def channels_in_scope(interaction: Interaction, scope: Scope, permission: str) -> list[int]:
    """Of those that may hold messages, the ones where the caller has a right."""
    place = require(interaction, permission)
    if scope == "channel":
        return [places.channel_id(place)]
    known = await interaction.client.engine.erasures.channel_ids(place.guild.id)
    return sorted(channels_allowed(interaction, permission).intersection(known))


def sharing_note(interaction: Interaction, scope: Scope) -> str:
    """For an erasure, after which the same words could still be said here."""
    others = len(interaction.client.bot.sharing.sources(require(interaction))) - 1
    note = (
        f" I also speak here from {counted(others, 'other channel')}, which `scope:server` covers."
    )
    return note if scope == "channel" and others > 0 else ""


def enabled_channel(interaction: Interaction, place: GuildPlace) -> Channel:
    if channel := interaction.client.engine.settings.enabled(places.channel_id(place)):
        return channel
    raise ShaneyError(POINTER)
