"""/shaney pause"""

from dataclasses import replace

from discord import app_commands

from shaney.bot.commands.answers import respond_once_saved
from shaney.bot.commands.log import record
from shaney.bot.commands.options import Scope, enabled_channel
from shaney.bot.commands.rights import MODERATOR, Interaction, channels_allowed, require
from shaney.clock import MINUTE, SECOND
from shaney.errors import ShaneyError
from shaney.wording import counted


@app_commands.command(description="Keep quiet for a while")
@app_commands.describe(
    minutes="For how long; 0 resumes",
    scope="This channel, if left out",
    learn="False also stops the learning, for good, of what is written meanwhile",
)
async def pause(
    interaction: Interaction,
    minutes: app_commands.Range[int, 0, 525_600],
    scope: Scope = "channel",
    learn: bool = True,
) -> None:
    engine, place = interaction.client.engine, require(interaction, MODERATOR)
    if scope == "channel":
        ids, where = [enabled_channel(interaction, place).id], ""
    else:
        ids = list(filter(engine.settings.enabled, channels_allowed(interaction, MODERATOR)))
        where = f" in {counted(len(ids), 'channel')}"
    if not ids:
        raise ShaneyError("I'm not on in any channel that you moderate.")
    until = minutes and engine.now() + minutes * MINUTE
    stricter = 0
    for channel in filter(None, map(engine.settings.enabled, ids)):
        ends, stops_learning = until, not learn
        if scope == "server" and minutes and engine.settings.is_paused(channel):
            ends = max(ends, channel.paused_until)
            stops_learning |= channel.pauses_learning
            stricter += (ends, stops_learning) != (until, not learn)
        engine.settings.save_channel(
            replace(channel, paused_until=ends, pauses_learning=stops_learning), interaction.id
        )
    learning = (
        "Learning goes on as before." if learn else "I learn nothing that is written until then."
    )
    if stricter:
        learning += f" A longer or stricter pause stays in {counted(stricter, 'channel')}."
    outcome = (
        f"Paused{where} until <t:{until // SECOND}:f>. {learning}"
        if minutes
        else f"Resumed{where}."
    )
    record(interaction, "pause", outcome, ids[0] if scope == "channel" else None)
    await respond_once_saved(interaction, outcome)
