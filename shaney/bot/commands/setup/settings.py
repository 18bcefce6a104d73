"""/shaney settings and /shaney server: showing and changing a channel's or a server's settings."""

from dataclasses import dataclass, replace

from discord import app_commands

from shaney.bot import places
from shaney.bot.commands import buttons, notices
from shaney.bot.commands.context import ADMIN, Context, Interaction
from shaney.clock import DAY, MINUTE
from shaney.errors import ShaneyError
from shaney.models import Channel, Mode
from shaney.text.blocklist.blocklist import Filter
from shaney.translation import (
    Text,
    joined,
    language_name,
    languages,
    lines,
    plural,
    tr,
)

_MODES = {
    "both": tr("Mode: listens and talks."),
    "listen": tr("Mode: only listens."),
    "talk": tr("Mode: only talks."),
}
_FILTERS = {
    "off": tr("Filter: off."),
    "slurs": tr("Filter: no slurs."),
    "strict": tr("Filter: no slurs, swearing or sexual words."),
}
_SHARING_WARNING = tr(
    'Members here were told "here only". Sharing lets **their earlier messages too** be remixed in '
    "other shared channels whose readers can all read this one. I'll post a new notice."
)


@dataclass(frozen=True)
class _ChannelChanges:
    """What an admin has asked to change in a channel. None leaves a setting as it is."""

    timer_minutes: int | None = None
    chance: float | None = None
    retention_days: int | None = None
    shared: bool | None = None
    mode: Mode | None = None

    def applied_to(self, channel: Channel) -> Channel:
        if self.timer_minutes is not None:
            channel = replace(channel, timer=self.timer_minutes * MINUTE)
        if self.chance is not None:
            channel = replace(channel, chance=self.chance)
        if self.retention_days is not None:
            channel = replace(channel, retention=self.retention_days * DAY)
        if self.shared is not None:
            channel = replace(channel, shared=self.shared)
        if self.mode is not None:
            channel = replace(channel, mode=self.mode)
        return channel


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
    context = Context.of(interaction)
    context.require(ADMIN)
    channel = context.engine.settings.channel(context.guild_id, context.channel_id)
    if not channel.was_ever_enabled:
        raise ShaneyError(tr("Run `/shaney enable` here first."))
    await context.defer()
    changes = _ChannelChanges(timer, chance, retention, shared, mode)
    if changes == _ChannelChanges():
        await context.respond(describe_channel(channel))
        return

    days = retention or 0
    expiry = context.engine.janitor.expiry(channel, days * DAY)
    expiring = await context.engine.erasures.count(expiry.selection) if days else 0
    warnings = []
    if shared and not channel.shared:
        warnings.append(_SHARING_WARNING)
    if expiring:
        warnings.append(
            plural(
                "That erases {count} message that is past this age, for good.",
                "That erases {count} messages that are past this age, for good.",
                expiring,
            )
        )

    async def apply(by: Context) -> Text:
        outcome = await _change_channel(by, changes)
        if expiring:
            return joined(await buttons.erase(by, expiry), outcome)
        return joined(outcome, await by.saving_note())

    if warnings:
        label = tr("Erase") if expiring else tr("Share")
        await buttons.confirm(context, lines(*warnings), ADMIN, apply, label)
    else:
        await context.respond(await apply(context))


@app_commands.command(description="Show or change the settings for this whole server")
@app_commands.rename(level="filter")
@app_commands.describe(
    level="slurs: never say one. strict: no swearing or sexual words either",
    newcomers="Minutes for which new members' messages are held back; 0 for none",
    language="The language of my public notices. Private answers follow each member's own",
)
@app_commands.choices(language=[app_commands.Choice(name=code, value=code) for code in languages()])
async def server(
    interaction: Interaction,
    level: Filter | None = None,
    newcomers: app_commands.Range[int, 0, 10_080] | None = None,
    language: str | None = None,
) -> None:
    context = Context.of(interaction)
    context.require(ADMIN)
    if level is None and newcomers is None and language is None:
        await context.respond(describe_server(context))
        return
    changed = context.engine.settings.server(context.guild_id)
    if level is not None:
        changed = replace(changed, filter=level)
    if newcomers is not None:
        changed = replace(changed, newcomers=newcomers * MINUTE)
    if language is not None:
        changed = replace(changed, language=language)
    context.engine.settings.save_server(changed)
    outcome = describe_server(context)
    context.record("server", outcome)
    await context.respond_once_saved(outcome)


def describe_channel(channel: Channel) -> Text:
    """A channel's settings, in one line."""
    timer = tr("Timer: every {minutes} min.", minutes=channel.timer / MINUTE)
    chance = tr("Chance: {percent}%.", percent=channel.chance)
    days = plural("Retention: {count} day.", "Retention: {count} days.", channel.retention // DAY)
    return joined(
        timer if channel.timer else tr("Timer: off."),
        chance if channel.chance else tr("Chance: off."),
        days if channel.retention else tr("Retention: off."),
        tr("Shared: yes.") if channel.shared else tr("Shared: no."),
        _MODES[channel.mode],
    )


def describe_server(context: Context) -> Text:
    """This server's settings, in one line."""
    settings = context.engine.settings
    minutes = settings.newcomer_time(context.guild_id) // MINUTE
    held_back = plural(
        "Newcomers: held back for {count} minute.",
        "Newcomers: held back for {count} minutes.",
        minutes,
    )
    return joined(
        _FILTERS[settings.server(context.guild_id).filter],
        held_back if minutes else tr("Newcomers: not held back."),
        tr("Language: {language}.", language=language_name(settings.language(context.guild_id))),
    )


async def _change_channel(context: Context, changes: _ChannelChanges) -> Text:
    """Apply changes to this channel's settings as they are now, and describe the result.

    Minutes can pass before a button is pressed, so the channel may have changed or gone.
    """
    before = context.engine.settings.find(context.channel_id)
    if before is None or context.place.guild.get_channel(context.channel_id) is None:
        raise ShaneyError(tr("I can no longer find this channel, so nothing was changed."))
    after = context.engine.settings.save_channel(changes.applied_to(before), context.id)
    outcome = describe_channel(after)
    context.record("settings", outcome, after.id)
    if changes.timer_minutes is not None:
        context.bot.timers.restart(after.id)
    if after.shared and not before.shared:
        is_posted = await context.post_notice(places.channel_of(context.place), notices.NOW_SHARED)
        if not is_posted:
            outcome = lines(outcome, context.ask_to_post(notices.NOW_SHARED))
    return outcome
