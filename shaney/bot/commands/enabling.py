"""/shaney enable and disable"""

import asyncio

import discord
from discord import app_commands

from shaney.bot import places
from shaney.bot.commands import notices, server_wide
from shaney.bot.commands.answers import NOT_SAVED, defer, respond, respond_once_saved
from shaney.bot.commands.log import record
from shaney.bot.commands.options import ChannelOption, Scope
from shaney.bot.commands.rights import ADMIN, Interaction, require
from shaney.bot.commands.switching import SECONDS_FOR_FIRST_HISTORY, switch_on
from shaney.bot.places import GuildChannel
from shaney.errors import ShaneyError
from shaney.wording import counted


@app_commands.command(
    description="Start learning and speaking in a channel, or all over the server"
)
@app_commands.describe(
    channel="A channel or a category; this channel, if left out",
    history="How many earlier messages to read the first time: 1,000 if left out, 0 for none",
    scope="server: every channel with the same readers as this one, with one shared voice",
)
async def enable(
    interaction: Interaction,
    channel: ChannelOption | None = None,
    history: app_commands.Range[int, 0, 10_000_000] | None = None,
    scope: Scope = "channel",
) -> None:
    place = require(interaction, ADMIN)
    if isinstance(channel, discord.CategoryChannel):
        await server_wide.offer(interaction, channel.channels, history)
    elif scope == "server" and channel:
        raise ShaneyError("Give a channel or `scope:server`, not both.")
    elif scope == "server":
        await server_wide.offer(interaction, place.guild.channels, history)
    else:
        await _enable_one(interaction, channel or places.channel_of(place), history)


async def _enable_one(interaction: Interaction, channel: GuildChannel, history: int | None) -> None:
    bot, place = interaction.client.bot, require(interaction)
    if places.missing_to_see(channel):
        raise ShaneyError("I need the View Channel permission there first.")
    if bot.engine.settings.enabled(channel.id):
        raise ShaneyError(f"I'm already on in {channel.mention}. `/shaney backfill` reads history.")
    is_forum = isinstance(channel, discord.ForumChannel)
    is_here = place == channel or (is_forum and places.channel_id(place) == channel.id)
    if not is_here and (missing := places.missing_to_post(channel)):
        raise ShaneyError(f"I need {missing} there, to tell its members.")
    await defer(interaction, private=not is_here)

    record(interaction, "enable", channel_id=channel.id)
    if run := switch_on(interaction, channel, history):
        await asyncio.wait([run.task], timeout=SECONDS_FOR_FIRST_HISTORY)
        earlier = f"That includes the latest {counted(run.backfill.most or 0)} from before now. "
    elif history != 0 and (missing := places.missing_to_read_history(channel)):
        earlier = f"I can't read earlier messages without {missing}. "
    else:
        earlier = "I'm not reading any earlier messages. "
    chosen = bot.engine.settings.channel(channel.guild.id, channel.id)
    notice = notices.listening("here", chosen.shared, earlier, chosen.mode)
    is_saved = await bot.engine.runtime.is_saved()
    if is_here:
        await respond(interaction, notice, private=False)
    elif await notices.post(bot, channel, notice):
        await respond(interaction, f"I'm on in {channel.mention}, and have said so there.")
    else:
        await respond(
            interaction, f"I'm on in {channel.mention}. Please post this there for me:\n\n{notice}"
        )
    if missing := places.missing_to_post(channel):
        await respond(interaction, f"To answer mentions I need {missing}.")
    if not is_saved:
        await respond(interaction, NOT_SAVED.strip())


@app_commands.command(description="Stop learning and speaking in a channel, but keep its data")
@app_commands.describe(
    channel="A channel or a category; this channel, if left out", scope="server: everywhere"
)
async def disable(
    interaction: Interaction, channel: ChannelOption | None = None, scope: Scope = "channel"
) -> None:
    bot, place = interaction.client.bot, require(interaction, ADMIN)
    if scope == "server" and not channel:
        ids = [each.id for each in bot.engine.settings.channels(place.guild.id) if each.enabled]
        where, later = f"in this server ({counted(len(ids), 'channel')})", ""
    else:
        is_category = isinstance(channel, discord.CategoryChannel)
        chosen = (
            channel.channels if isinstance(channel, discord.CategoryChannel) else [channel or place]
        )
        ids = [places.channel_id(each) for each in chosen if isinstance(each, places.GuildPlace)]
        where = f"in {notices.mentions(ids) or 'that category'}"
        later = f" `/shaney enable scope:server` will leave {'them' if is_category else 'it'} out."
    for channel_id in ids:
        bot.engine.disable(place.guild.id, channel_id, interaction.id, is_excluded=bool(later))
        bot.timers.forget(channel_id)
        record(interaction, "disable", channel_id=channel_id)
    await respond_once_saved(
        interaction, f"I'm off {where}. What I learned is kept until `/shaney reset`.{later}"
    )
