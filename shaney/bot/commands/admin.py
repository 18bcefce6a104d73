"""/shaney enable, disable, settings and reset: for those with Manage Server."""

import asyncio

import discord
from discord import app_commands

from shaney.bot import places
from shaney.bot.commands.answers import NOT_SAVED, defer, respond, respond_once_saved
from shaney.bot.commands.confirm import confirm, erase
from shaney.bot.commands.log import record
from shaney.bot.commands.options import ChannelOption, Scope
from shaney.bot.commands.rights import ADMIN, Interaction, require
from shaney.bot.commands.status import describe_settings
from shaney.bot.places import GuildChannel
from shaney.clock import DAY, MINUTE
from shaney.errors import ShaneyError
from shaney.models import Backfill, Erasure, Reason, Selection
from shaney.wording import counted

_NOTICE = (
    "**Shaney is listening here.** I keep the text of messages in this channel and its public "
    "threads, encrypted, with their author and time, and remix it into new sentences here only. "
    "{history}Mention me or use `/babble`.\n"
    "Editing or deleting a message changes my copy too. `/privacy optout` erases all of yours "
    "and stops me learning from you; `/privacy status` tells you more."
)
_SECONDS_FOR_FIRST_HISTORY = 5


@app_commands.command(description="Start learning and speaking in a channel")
@app_commands.describe(
    channel="This one, if left out",
    history="How many earlier messages to read the first time: 1,000 if left out, 0 for none",
)
async def enable(
    interaction: Interaction,
    channel: ChannelOption | None = None,
    history: app_commands.Range[int, 0, 10_000_000] | None = None,
) -> None:
    bot, place = interaction.client.bot, require(interaction, ADMIN)
    target = channel or place.guild.get_channel(places.channel_id(place))
    if not isinstance(target, GuildChannel) or places.missing_to_see(target):
        raise ShaneyError("I need the View Channel permission there first.")
    if bot.engine.enabled(target.id):
        raise ShaneyError(f"I'm already on in {target.mention}. `/shaney backfill` reads history.")
    is_forum = isinstance(target, discord.ForumChannel)
    is_here = place == target or (is_forum and places.channel_id(place) == target.id)
    if not is_here and (missing := places.missing_to_post(target)):
        raise ShaneyError(f"I need {missing} there, to tell its members.")
    await defer(interaction, private=not is_here)

    notice = _NOTICE.format(history=await _switch_on(interaction, target, history))
    is_saved = await bot.engine.is_saved()
    if is_here:
        await respond(interaction, notice, private=False)
    elif is_forum or not await bot.posting.post(target, notice):
        await respond(
            interaction, f"I'm on in {target.mention}. Please post this there for me:\n\n{notice}"
        )
    else:
        await respond(interaction, f"I'm on in {target.mention}, and have said so there.")
    if missing := places.missing_to_post(target):
        await respond(interaction, f"To answer mentions I need {missing}.")
    if not is_saved:
        await respond(interaction, NOT_SAVED.strip())


async def _switch_on(interaction: Interaction, channel: GuildChannel, history: int | None) -> str:
    """Returns what the notice should say about history."""
    engine = interaction.client.engine
    is_first = not engine.channel(channel.guild.id, channel.id).was_ever_enabled
    engine.enable(channel.guild.id, channel.id, interaction.id)
    record(interaction, "enable", channel_id=channel.id)
    most = (1000 if is_first else 0) if history is None else history
    if not most:
        return "I'm not reading any earlier messages. "
    if missing := places.missing_to_read_history(channel):
        return f"I can't read earlier messages without {missing}. "
    run = engine.backfill(Backfill(channel.id, interaction.id, None, most, channel.id))
    # So that whoever sees the notice can try the bot at once.
    await asyncio.wait([run.task], timeout=_SECONDS_FOR_FIRST_HISTORY)
    return f"That includes the latest {counted(most)} from before now. "


@app_commands.command(description="Stop learning and speaking in a channel, but keep its data")
@app_commands.describe(channel="This one, if left out")
async def disable(interaction: Interaction, channel: ChannelOption | None = None) -> None:
    bot, place = interaction.client.bot, require(interaction, ADMIN)
    channel_id = places.channel_id(channel or place)
    if not bot.engine.enabled(channel_id):
        raise ShaneyError("I'm already off there.")
    bot.engine.disable(channel_id, interaction.id)
    record(interaction, "disable", channel_id=channel_id)
    bot.timers.forget(channel_id)
    await respond_once_saved(
        interaction, f"I'm off in <#{channel_id}>. What I learned is kept until `/shaney reset`."
    )


@app_commands.command(description="Show or change this channel's settings; 0 turns one off")
@app_commands.describe(
    timer="Minutes between posts, while people are talking",
    chance="Percent of messages to chime in on unasked, such as 0.1",
    retention="Days after which messages are erased",
)
async def settings(
    interaction: Interaction,
    timer: app_commands.Range[int, 0, 525_600] | None = None,
    chance: app_commands.Range[float, 0, 100] | None = None,
    retention: app_commands.Range[int, 0, 36_500] | None = None,
) -> None:
    bot, engine, place = (
        interaction.client.bot,
        interaction.client.engine,
        require(interaction, ADMIN),
    )
    channel = engine.channel(place.guild.id, places.channel_id(place))
    if not channel.was_ever_enabled:
        raise ShaneyError("Run `/shaney enable` here first.")
    await defer(interaction)
    asked = {
        "timer": timer and timer * MINUTE,
        "chance": chance,
        "retention": retention and retention * DAY,
    }
    changes = {name: value for name, value in asked.items() if value is not None}

    def apply(by: Interaction) -> str:
        changed = engine.configure(channel.id, by.id, **changes)
        record(by, "settings", describe_settings(changed), channel.id)
        if timer is not None:
            bot.timers.restart(channel.id)
        return describe_settings(changed)

    async def apply_and_erase(press: Interaction) -> str:
        described = apply(press)
        return f"{await erase(press, too_old)} {described}"

    too_old = engine.expiry(channel, (retention or 0) * DAY)
    if retention and (count := await engine.count(too_old.selection)):
        question = f"That erases {counted(count)} older than {counted(retention, 'day')}, for good."
        await confirm(interaction, question, ADMIN, apply_and_erase)
    elif changes:
        await respond_once_saved(interaction, apply(interaction))
    else:
        await respond(interaction, describe_settings(channel))


@app_commands.command(description="Erase all that this channel or the whole server has learned")
@app_commands.describe(scope="This channel, if left out")
async def reset(interaction: Interaction, scope: Scope = "channel") -> None:
    engine, place = interaction.client.engine, require(interaction, ADMIN)
    await defer(interaction)
    is_wide = scope == "server"
    doomed = Selection(
        await engine.channel_ids(place.guild.id) if is_wide else [places.channel_id(place)]
    )

    async def start_afresh(press: Interaction) -> str:
        record(press, "reset", counted(count), None if is_wide else places.channel_id(place))
        erased = await erase(press, Erasure(Reason.RESET, doomed, place.guild.id, press.id))
        return f"{erased} This {scope} starts afresh."

    count = await engine.count(doomed)
    question = f"Erase the {counted(count)} learned in this {scope}? Settings and opt-outs stay."
    await confirm(interaction, question, ADMIN, start_afresh)
