"""/shaney log, and how commands get into it."""

from itertools import groupby
from operator import attrgetter

from discord import app_commands

from shaney.bot.commands import notices
from shaney.bot.commands.answers import defer, respond_with_list
from shaney.bot.commands.rights import MODERATOR, Interaction, channels_allowed, require
from shaney.clock import SECOND
from shaney.models import LogEntry


def record(
    interaction: Interaction, command: str, detail: str = "", channel_id: int | None = None
) -> None:
    """With no channel, it concerns the whole server. `detail` is shown as it is."""
    engine, guild_id = interaction.client.engine, interaction.guild_id or 0
    where = guild_id, channel_id or guild_id
    engine.audit.record(
        LogEntry(interaction.id, *where, interaction.user.id, engine.now(), command, detail)
    )


@app_commands.command(description="Who changed or erased what here, and when")
async def log(interaction: Interaction) -> None:
    place = require(interaction, MODERATOR)
    await defer(interaction)
    # Only an administrator could surely see the channels that have since been deleted.
    sees_all = interaction.permissions.administrator
    allowed = None if sees_all else channels_allowed(interaction, MODERATOR)
    entries = await interaction.client.engine.audit.entries(place.guild.id, allowed)
    heading = "The latest changes, newest first:" if entries else "Nothing has been changed lately."
    alike = groupby(entries, attrgetter("id", "command", "detail"))
    await respond_with_list(interaction, heading, [_line(list(same)) for _, same in alike])


def _line(same: list[LogEntry]) -> str:
    """One command, in all the channels where it did the same."""
    entry, channels = same[0], notices.mentions([each.channel_id for each in same], 200)
    where = "" if entry.channel_id == entry.guild_id else f" in {channels}"
    detail = f": {entry.detail}" if entry.detail else ""
    return f"<t:{entry.time // SECOND}:f> <@{entry.user_id}> `{entry.command}`{where}{detail}"
