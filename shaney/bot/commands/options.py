"""What several commands take or look up."""

import discord
from discord import app_commands

from shaney.bot import places
from shaney.bot.client import Client
from shaney.bot.commands.rights import Interaction
from shaney.bot.places import GuildChannel, GuildPlace
from shaney.bot.posting import POINTER
from shaney.errors import ShaneyError
from shaney.models import Channel


class _ChannelOption(app_commands.Transformer[Client]):
    """Any channel with a chain. Not media channels, which Discord's API description omits."""

    @property
    def type(self) -> discord.AppCommandOptionType:
        return discord.AppCommandOptionType.channel

    @property
    def channel_types(self) -> list[discord.ChannelType]:
        return [discord.ChannelType[k] for k in ("text", "news", "voice", "stage_voice", "forum")]

    async def transform(
        self, _: Interaction, value: app_commands.AppCommandChannel, /
    ) -> GuildChannel:
        if isinstance(channel := value.resolve(), GuildChannel):
            return channel
        raise app_commands.TransformerError(value, self.type, self)


ChannelOption = app_commands.Transform[GuildChannel, _ChannelOption]


def enabled_channel(interaction: Interaction, place: GuildPlace) -> Channel:
    if channel := interaction.client.engine.enabled(places.channel_id(place)):
        return channel
    raise ShaneyError(POINTER)
