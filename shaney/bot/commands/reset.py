"""/shaney reset"""

from discord import app_commands

from shaney.bot import places
from shaney.bot.commands.answers import defer
from shaney.bot.commands.confirm import confirm, erase
from shaney.bot.commands.log import record
from shaney.bot.commands.options import Scope, sharing_note
from shaney.bot.commands.rights import ADMIN, Interaction, require
from shaney.models import Erasure, Reason, Selection
from shaney.wording import counted


@app_commands.command(description="Erase all that this channel or the whole server has learned")
@app_commands.describe(scope="This channel, if left out")
async def reset(interaction: Interaction, scope: Scope = "channel") -> None:
    engine, place = interaction.client.engine, require(interaction, ADMIN)
    await defer(interaction)
    only = places.channel_id(place) if scope == "channel" else None
    doomed = Selection([only] if only else await engine.erasures.channel_ids(place.guild.id))

    async def start_afresh(press: Interaction) -> str:
        record(press, "reset", counted(count) if only else "the whole server", only)
        erased = await erase(press, Erasure(Reason.RESET, doomed, place.guild.id, press.id))
        return f"{erased} This {scope} starts afresh.{sharing_note(press, scope)}"

    count = await engine.erasures.count(doomed)
    question = f"Erase the {counted(count)} learned in this {scope}? Settings and opt-outs stay."
    await confirm(interaction, question, ADMIN, start_afresh)
