"""/shaney settings and /shaney server: showing and changing a channel's or a server's settings."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from discord import app_commands
from discord.app_commands import Range

from shaney.bot import places
from shaney.bot.commands import buttons, notices
from shaney.bot.commands.context import ADMIN, Context, command
from shaney.clock import DAY, MINUTE
from shaney.errors import user_error
from shaney.models import Channel, Mode
from shaney.text.blocklist.blocklist import Filter
from shaney.translation import Text, joined, language_name, languages, lines, plural, tr

_MODES = {
    "both": tr("Mode: listens and talks."),
    "listen": tr("Mode: only listens."),
    "talk": tr("Mode: only talks."),
}
_FILTERS = {
    "off": tr("Filter: off."),
    "slurs": tr("Filter: no slurs or grave abuse."),
    "strict": tr("Filter: no slurs, abuse, swearing or sexual words."),
}
_SHARING_WARNING = tr(
    'Members here were told "here only". Sharing lets **their earlier messages too** be remixed in '
    "other shared channels whose readers can all read this one. I'll post a new notice."
)
_OFFERED_MINUTES = 60
_OFFERED_PERCENT = 2


@command(
    "Show or change this channel's settings; 0 turns one off",
    ADMIN,
    timer="Minutes between posts, while people are talking",
    chance="Percent of messages to chime in on unasked, such as 0.1",
    retention="Days after which messages are erased",
    shared="Whether it gives to and takes from the server's voice",
    mode="listen: learn and never post. talk: post and never learn",
)
async def settings(
    context: Context,
    timer: Range[int, 0, 525_600] | None = None,
    chance: Range[float, 0, 100] | None = None,
    retention: Range[int, 0, 36_500] | None = None,
    shared: bool | None = None,
    mode: Mode | None = None,
) -> None:
    channel = context.settings_of(context.channel_id)
    if not channel.was_ever_enabled:
        raise user_error("Run `/shaney enable` here first.")
    await context.defer()
    changes = _given(
        timer=timer and timer * MINUTE,
        chance=chance,
        retention=retention and retention * DAY,
        shared=shared,
        mode=mode,
    )
    if not changes:
        await context.respond(describe_channel(channel))
        return

    days = retention or 0
    expiry = context.engine.janitor.expiry(channel, days * DAY)
    expiring = await context.engine.erasures.count(expiry.selection) if days else 0
    sharing = _SHARING_WARNING if shared and not channel.shared else None
    erasing = plural(
        "That erases {count} message that is past this age, for good.",
        "That erases {count} messages that are past this age, for good.",
        expiring,
    )

    async def apply(by: Context) -> Text:
        outcome = await _change_channel(by, channel.id, changes)
        if expiring:
            return joined(await buttons.erase(by, expiry), outcome)
        return joined(outcome, await by.saving_note())

    if expiring:
        await buttons.confirm(context, lines(sharing, erasing), ADMIN, apply)
    elif sharing:
        await buttons.confirm(context, sharing, ADMIN, apply, tr("Share"))
    else:
        await context.respond(await apply(context))


@command(
    "Show or change the settings for this whole server",
    ADMIN,
    level="slurs: no slurs or grave abuse. strict: no swearing or sexual words either",
    newcomers="Minutes for which new members' messages are held back; 0 for none",
    language="The language of my public notices. Private answers follow each member's own",
)
@app_commands.rename(level="filter")
@app_commands.choices(language=[app_commands.Choice(name=code, value=code) for code in languages()])
async def server(
    context: Context,
    level: Filter | None = None,
    newcomers: Range[int, 0, 10_080] | None = None,
    language: str | None = None,
) -> None:
    changes = _given(filter=level, newcomers=newcomers and newcomers * MINUTE, language=language)
    if not changes:
        await context.respond(describe_server(context))
        return
    context.change_server(**changes)
    outcome = describe_server(context)
    context.record("server", outcome)
    await context.respond_once_saved(outcome)


def describe_channel(channel: Channel) -> Text:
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
    settings = context.engine.settings
    minutes = settings.newcomer_time(context.guild_id) // MINUTE
    held_back = plural(
        "Newcomers: held back for {count} minute.",
        "Newcomers: held back for {count} minutes.",
        minutes,
    )
    return joined(
        _FILTERS[context.server.filter],
        held_back if minutes else tr("Newcomers: not held back."),
        tr("Language: {language}.", language=language_name(settings.language(context.guild_id))),
    )


def offers(context: Context, channel_ids: Sequence[int]) -> list[buttons.Offer]:
    """Offer the timer and chance, if any of these channels may talk and has them off."""

    def lacking(name: str) -> list[int]:
        enabled = filter(None, map(context.engine.settings.enabled, channel_ids))
        return [each.id for each in enabled if each.mode != "listen" and not getattr(each, name)]

    async def turn_on(name: str, value: int, done: Text, press: Context) -> Text:
        changed = [await _change_channel(press, each, {name: value}) for each in lacking(name)]
        outcome = done if changed else tr("There was nothing left to turn on.")
        return joined(outcome, await press.saving_note())

    footnote = tr(
        "For five minutes, a press below turns that on in {channels}. At any time, "
        "`/shaney settings` changes either in a channel.",
        channels=notices.mentions(channel_ids, room=75),
    )
    found = []
    if lacking("timer"):
        text = tr(
            "The **timer** is off. With it, I post {minutes} minutes after people start to talk, "
            "and never into a silent room.",
            minutes=_OFFERED_MINUTES,
        )
        action = partial(turn_on, "timer", _OFFERED_MINUTES * MINUTE, tr("The timer is on."))
        found.append(buttons.Offer(tr("Turn on the timer"), text, action, footnote))
    if lacking("chance"):
        text = tr(
            "**Chance** is off. With it, I chime in unasked on {percent}% of messages.",
            percent=_OFFERED_PERCENT,
        )
        action = partial(turn_on, "chance", _OFFERED_PERCENT, tr("Chance is on."))
        found.append(buttons.Offer(tr("Turn on chance"), text, action, footnote))
    return found


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


async def _change_channel(context: Context, channel_id: int, changes: dict[str, Any]) -> Text:
    """Change a channel's settings, which may have changed or gone since the question was asked."""
    before = context.engine.settings.find(channel_id)
    board = context.place.guild.get_channel(channel_id)
    if before is None or not isinstance(board, places.GuildChannel):
        raise user_error("I can no longer find this channel, so nothing was changed.")
    after = context.engine.settings.save_channel(replace(before, **changes), context.id)
    outcome = describe_channel(after)
    context.record("settings", outcome, after.id)
    if "timer" in changes:
        context.bot.timers.restart(after.id)
    notice = notices.NOW_SHARED
    if after.shared and not before.shared and not await context.post_notice(board, notice):
        return lines(outcome, context.ask_to_post(notice))
    return outcome
