"""/shaney status"""

from collections import defaultdict
from collections.abc import Iterator

import discord
from discord import app_commands

from shaney.bot import places
from shaney.bot.commands import backfill, notices, server, settings
from shaney.bot.commands.answers import defer, respond
from shaney.bot.commands.rights import ADMIN, MODERATOR, Interaction, channels_allowed, require
from shaney.bot.places import GuildPlace
from shaney.bot.speaking import Bot
from shaney.clock import SECOND
from shaney.errors import StorageError
from shaney.models import Channel
from shaney.wording import counted


@app_commands.command(description="What I know here, my settings, and why I am silent if I am")
async def status(interaction: Interaction) -> None:
    bot, place = interaction.client.bot, require(interaction, MODERATOR, ADMIN)
    await defer(interaction)
    channel = bot.engine.settings.channel(place.guild.id, places.channel_id(place))
    try:
        knowledge = await _knowledge(bot, channel, place)
    except StorageError as error:
        bot.engine.runtime.report(error)
        knowledge = []
    lines = [
        *_silence(bot, channel, place),
        *knowledge,
        *_sources(interaction, channel, place),
        settings.describe(channel),
    ]
    lines.append(server.describe(bot.engine, channel.guild_id))
    await respond(interaction, "\n".join([*lines, *_troubles(bot, channel, place)]))


async def _knowledge(bot: Bot, channel: Channel, place: GuildPlace) -> list[str]:
    known = await bot.engine.knowledge(channel, bot.sharing.sources(place))
    others = f", and {known.shared_count:,} from other channels" if known.shared_count else ""
    lines = [f"I know {counted(known.message_count)} here{others}."]
    if not known.can_speak:
        lines.append("Silent: too little text to recombine. I'm still listening.")
    if words := known.window_words:
        lines.append(f"I speak from a window of the newest {words:,} words; the rest is kept.")
    is_forum = isinstance(places.channel_of(place), discord.ForumChannel)
    if channel.enabled and not is_forum and await bot.engine.backfills.has_unread_history(channel):
        lines.append("There is earlier history that I haven't read. `/shaney backfill` reads it.")
    return lines


def _sources(interaction: Interaction, channel: Channel, place: GuildPlace) -> Iterator[str]:
    """Channels that the caller cannot view are not named."""
    if channel.enabled and not channel.shared:
        yield "I draw on this channel alone. `/shaney enable scope:server` shares one voice."
        return
    viewable, by_obstacle = channels_allowed(interaction, "view_channel"), defaultdict(list)
    for channel_id, obstacle in sorted(interaction.client.bot.sharing.others(place).items()):
        if channel_id in viewable:
            by_obstacle[obstacle].append(channel_id)
    if channel.enabled:
        yield f"I draw on {notices.mentions([channel.id, *by_obstacle.pop(None, [])], 500)}."
    for obstacle, ids in by_obstacle.items():
        yield f"Not on {notices.mentions(ids, 120)}, as {obstacle}."


def _silence(bot: Bot, channel: Channel, place: GuildPlace) -> Iterator[str]:
    if not channel.enabled:
        yield "Silent: not enabled here. `/shaney enable` starts me."
        return
    yield "Enabled here."
    if bot.engine.settings.is_paused(channel):
        learning = ", and not learning" if channel.pauses_learning else ""
        yield f"Silent: paused until <t:{channel.paused_until // SECOND}:f>{learning}."
    if channel.mode == "listen":
        yield "Silent: I only listen here."
    if missing := places.missing_to_post(place):
        yield f"Silent: I'm missing {missing}."
    elif fault := bot.posting.fault(channel.id):
        yield f"My last post failed. {fault}."


def _troubles(bot: Bot, channel: Channel, place: GuildPlace) -> Iterator[str]:
    if fault := bot.engine.runtime.health.storage_fault:
        yield f"Storage is failing ({fault}). I'm holding changes until the database recovers."
    if not channel.enabled:
        return
    if channel.timer and bot.timers.is_waiting_for_talk(channel.id):
        yield "The timer waits until someone speaks."
    if missing := places.missing_to_read_history(place):
        yield (
            f"Without {missing} I can't catch up after downtime, or check for what was edited or "
            "deleted meanwhile."
        )
    elif not bot.engine.catch_up.is_caught_up(channel.id):
        yield "I'm catching up on what I missed."
    if run := bot.engine.backfills.running(channel.id):
        yield f"A backfill is running: {backfill.describe(run)}"
