"""/shaney settings"""

from dataclasses import replace
from typing import Any

from discord import app_commands

from shaney.bot import places
from shaney.bot.commands import notices
from shaney.bot.commands.answers import defer, respond, saving_note
from shaney.bot.commands.confirm import confirm, erase
from shaney.bot.commands.log import record
from shaney.bot.commands.rights import ADMIN, Interaction, require
from shaney.clock import DAY, MINUTE
from shaney.errors import ShaneyError
from shaney.models import Channel, Mode
from shaney.wording import counted

_MODES = {"both": "listens and talks", "listen": "only listens", "talk": "only talks"}
_SHARING = (
    'Members here were told "here only". Sharing lets **their earlier messages too** be remixed in '
    "other shared channels whose readers can all read this one. I'll post a new notice."
)


@app_commands.command(description="Show or change this channel's settings; 0 turns one off")
@app_commands.describe(
    timer="Minutes between posts, while people are talking",
    chance="Percent of messages to chime in on unasked, such as 0.1",
    retention="Days after which messages are erased",
    shared="Whether it gives to and takes from the server's voice",
    mode="listen: learn and never post. talk: post and never learn",
)
async def settings(
    interaction: Interaction,
    timer: app_commands.Range[int, 0, 525_600] | None = None,
    chance: app_commands.Range[float, 0, 100] | None = None,
    retention: app_commands.Range[int, 0, 36_500] | None = None,
    shared: bool | None = None,
    mode: Mode | None = None,
) -> None:
    bot, place = interaction.client.bot, require(interaction, ADMIN)
    channel = bot.engine.settings.channel(place.guild.id, places.channel_id(place))
    if not channel.was_ever_enabled:
        raise ShaneyError("Run `/shaney enable` here first.")
    await defer(interaction)
    asked = {
        "timer": timer and timer * MINUTE,
        "chance": chance,
        "retention": retention and retention * DAY,
        "shared": shared,
        "mode": mode,
    }
    changes: dict[str, Any] = {name: value for name, value in asked.items() if value is not None}
    too_old = bot.engine.janitor.expiry(channel, (retention or 0) * DAY)
    expiring = await bot.engine.erasures.count(too_old.selection) if retention else 0
    starts_sharing = shared and not channel.shared

    async def apply(by: Interaction) -> str:
        described = describe(
            bot.engine.settings.save_channel(
                replace(bot.engine.settings.channel(channel.guild_id, channel.id), **changes), by.id
            )
        )
        record(by, "settings", described, channel.id)
        if timer is not None:
            bot.timers.restart(channel.id)
        if starts_sharing and not await notices.post(
            bot, places.channel_of(place), notices.NOW_SHARED
        ):
            described += f"\nPlease post this for me:\n\n{notices.NOW_SHARED}"
        if expiring:
            return f"{await erase(by, too_old)} {described}"
        return described + await saving_note(by)

    warnings = [_SHARING] if starts_sharing else []
    if expiring:
        age = counted(retention or 0, "day")
        warnings.append(f"That erases {counted(expiring)} older than {age}, for good.")
    if warnings:
        await confirm(
            interaction, "\n".join(warnings), ADMIN, apply, "Erase" if expiring else "Share"
        )
    else:
        await respond(interaction, await apply(interaction) if changes else describe(channel))


def describe(channel: Channel) -> str:
    timer = f"every {channel.timer / MINUTE:g} min" if channel.timer else "off"
    chance = f"{channel.chance:g}%" if channel.chance else "off"
    retention = counted(channel.retention // DAY, "day") if channel.retention else "off"
    return (
        f"Timer: {timer}. Chance: {chance}. Retention: {retention}. "
        f"Shared: {'yes' if channel.shared else 'no'}. Mode: {_MODES[channel.mode]}."
    )
