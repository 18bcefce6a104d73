"""The admin's private answer to /shaney enable, which offers the timer and chance."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import discord

from shaney.bot.commands import buttons, notices, reading, settings
from shaney.bot.commands.context import ADMIN, Context
from shaney.bot.places import GuildChannel
from shaney.clock import MINUTE
from shaney.engine.history.backfill import RunningBackfill
from shaney.models import Channel

_TIMER_MINUTES = 60
_CHANCE_PERCENT = 2
_TIMER, _CHANCE = "Turn on the timer", "Turn on chance"
_OFFERS = {
    _TIMER: (
        f"The **timer** is off. With it, I post {_TIMER_MINUTES} minutes after people start to "
        "talk, and never into a silent room."
    ),
    _CHANCE: f"**Chance** is off. With it, I chime in unasked on {_CHANCE_PERCENT}% of messages.",
}


def after_enabling(
    context: Context, enabled: list[GuildChannel], runs: list[RunningBackfill], lines: list[str]
) -> str | buttons.Question:
    """Make the answer that opens with `lines`. If history is still being read, more will follow."""
    if runs:
        lines = [*lines, reading.describe_first(runs)]
    if not all(run.task.done() for run in runs):
        context.engine.runtime.spawn(reading.report_first(context, runs))
    return _offer(context, [channel.id for channel in enabled], "\n".join(lines))


def _offer(context: Context, channel_ids: Sequence[int], lead: str) -> str | buttons.Question:
    """Follow `lead` with a button for the timer and for chance, if any channel has them off."""
    labels = [label for label in _OFFERS if _lacking(context, channel_ids, label)]
    if not labels:
        return lead

    async def turn_on(press: Context) -> str | buttons.Question:
        label = _pressed(press)
        changed = _lacking(press, channel_ids, label)
        for channel in changed:
            _turn_on(press, channel, label)
        done = "The timer is on." if label == _TIMER else "Chance is on."
        outcome = done if changed else "There was nothing left to turn on."
        note = await press.saving_note()
        return _offer(press, channel_ids, f"{lead}\n{outcome}{note}".strip())

    where = notices.mentions(channel_ids, room=75)
    lines = [
        lead,
        *(_OFFERS[label] for label in labels),
        f"For five minutes, a press below turns that on in {where}. At any time, "
        "`/shaney settings` changes either in a channel.",
    ]
    return buttons.Question("\n".join(filter(None, lines)), _buttons(context, labels, turn_on))


def _lacking(context: Context, channel_ids: Sequence[int], label: str) -> list[Channel]:
    """Those of some channels where Shaney may talk, and a setting is off."""
    enabled = filter(None, map(context.engine.settings.enabled, channel_ids))
    talking = [channel for channel in enabled if channel.mode != "listen"]
    return [each for each in talking if not (each.timer if label == _TIMER else each.chance)]


def _turn_on(press: Context, channel: Channel, label: str) -> None:
    if label == _TIMER:
        channel = replace(channel, timer=_TIMER_MINUTES * MINUTE)
    else:
        channel = replace(channel, chance=_CHANCE_PERCENT)
    press.engine.settings.save_channel(channel, press.id)
    press.record("settings", settings.describe_channel(channel), channel.id)
    if label == _TIMER:
        press.bot.timers.restart(channel.id)


def _buttons(context: Context, labels: list[str], action: buttons.Action) -> discord.ui.View:
    """A row of plain buttons for an admin. Their action learns from `_pressed` which it was."""
    key = buttons._register(context, ADMIN, action)
    return buttons.row(
        *(discord.ui.Button(label=label, custom_id=f"{label}:{key}") for label in labels)
    )


def _pressed(press: Context) -> str:
    return cast(dict[str, str], press.interaction.data)["custom_id"].partition(":")[0]
