"""/shaney status"""

from collections.abc import Iterator

from discord import app_commands

from shaney.bot import places
from shaney.bot.bot import Bot
from shaney.bot.commands import backfill, server
from shaney.bot.commands.answers import defer, respond
from shaney.bot.commands.rights import ADMIN, MODERATOR, Interaction, require
from shaney.bot.places import GuildPlace
from shaney.clock import DAY, MINUTE, SECOND
from shaney.errors import StorageError
from shaney.models import Channel
from shaney.wording import counted


@app_commands.command(description="What I know here, my settings, and why I am silent if I am")
async def status(interaction: Interaction) -> None:
    bot, place = interaction.client.bot, require(interaction, MODERATOR, ADMIN)
    await defer(interaction)
    channel = bot.engine.channel(place.guild.id, places.channel_id(place))
    try:
        knowledge = await _knowledge(bot, channel)
    except StorageError as error:
        bot.engine.report(error)
        knowledge = []
    lines = [*_silence(bot, channel, place), *knowledge, describe_settings(channel)]
    lines.append(server.describe(bot.engine, channel.guild_id))
    await respond(interaction, "\n".join([*lines, *_troubles(bot, channel, place)]))


def describe_settings(channel: Channel) -> str:
    timer = f"every {channel.timer / MINUTE:g} min" if channel.timer else "off"
    chance = f"{channel.chance:g}%" if channel.chance else "off"
    retention = counted(channel.retention // DAY, "day") if channel.retention else "off"
    return f"Timer: {timer}. Chance: {chance}. Retention: {retention}."


async def _knowledge(bot: Bot, channel: Channel) -> list[str]:
    known = await bot.engine.knowledge(channel, frozenset([channel.id]))
    lines = [f"I know {counted(known.message_count)} here."]
    if not known.can_speak:
        lines.append("Silent: too little text to recombine. I'm still listening.")
    if words := known.window_words:
        lines.append(f"I speak from a window of the newest {words:,} words; the rest is kept.")
    return lines


def _silence(bot: Bot, channel: Channel, place: GuildPlace) -> Iterator[str]:
    if not channel.enabled:
        yield "Silent: not enabled here. `/shaney enable` starts me."
        return
    yield "Enabled here."
    if bot.engine.is_paused(channel):
        learning = ", and not learning" if channel.pauses_learning else ""
        yield f"Silent: paused until <t:{channel.paused_until // SECOND}:f>{learning}."
    if missing := places.missing_to_post(place):
        yield f"Silent: I'm missing {missing}."
    elif fault := bot.posting.fault(channel.id):
        yield f"My last post failed. {fault}."


def _troubles(bot: Bot, channel: Channel, place: GuildPlace) -> Iterator[str]:
    if fault := bot.engine.health.storage_fault:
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
    elif not bot.engine.is_caught_up(channel.id):
        yield "I'm catching up on what I missed."
    if run := bot.engine.running_backfill(channel.id):
        yield f"A backfill is running: {backfill.describe(run)}"
