"""/shaney server"""

from dataclasses import replace
from typing import Any

from discord import app_commands

from shaney.bot.commands.answers import respond, respond_once_saved
from shaney.bot.commands.log import record
from shaney.bot.commands.rights import ADMIN, Interaction, require
from shaney.clock import MINUTE
from shaney.engine import Engine
from shaney.text.blocklist.blocklist import Filter
from shaney.wording import counted

_FILTERS = {"off": "off", "slurs": "no slurs", "strict": "no slurs, swearing or sexual words"}


@app_commands.command(description="Show or change the settings for this whole server")
@app_commands.rename(level="filter")
@app_commands.describe(
    level="slurs: never say one. strict: no swearing or sexual words either",
    newcomers="Minutes for which new members' messages are held back; 0 for none",
)
async def server(
    interaction: Interaction,
    level: Filter | None = None,
    newcomers: app_commands.Range[int, 0, 10_080] | None = None,
) -> None:
    engine, guild_id = interaction.client.engine, require(interaction, ADMIN).guild.id
    asked: dict[str, Any] = {"filter": level, "newcomers": newcomers and newcomers * MINUTE}
    if changes := {name: value for name, value in asked.items() if value is not None}:
        engine.settings.save_server(replace(engine.settings.server(guild_id), **changes))
        record(interaction, "server", describe(engine, guild_id))
        await respond_once_saved(interaction, describe(engine, guild_id))
    else:
        await respond(interaction, describe(engine, guild_id))


def describe(engine: Engine, guild_id: int) -> str:
    minutes = engine.settings.newcomer_time(guild_id) // MINUTE
    newcomers = f"held back for {counted(minutes, 'minute')}" if minutes else "not held back"
    return f"Filter: {_FILTERS[engine.settings.server(guild_id).filter]}. Newcomers: {newcomers}."
