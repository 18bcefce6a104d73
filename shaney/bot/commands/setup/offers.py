"""The admin's private answer to /shaney enable, which offers the timer and chance."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from shaney.bot.commands import buttons, notices
from shaney.bot.commands.context import ADMIN, Context
from shaney.bot.commands.setup import reading, settings
from shaney.bot.places import GuildChannel
from shaney.clock import MINUTE
from shaney.engine.history.backfill import RunningBackfill
from shaney.models import Channel
from shaney.translation import Text, joined, lines, tr

_TIMER_MINUTES = 60
_CHANCE_PERCENT = 2


class _Offer(NamedTuple):
    """A setting that starts off, and that one press turns on."""

    label: Text
    description: Text
    outcome: Text
    is_on: Callable[[Channel], object]
    turned_on: Callable[[Channel], Channel]


_OFFERS = [
    _Offer(
        tr("Turn on the timer"),
        tr(
            "The **timer** is off. With it, I post {minutes} minutes after people start to talk, "
            "and never into a silent room.",
            minutes=_TIMER_MINUTES,
        ),
        tr("The timer is on."),
        attrgetter("timer"),
        partial(replace, timer=_TIMER_MINUTES * MINUTE),
    ),
    _Offer(
        tr("Turn on chance"),
        tr(
            "**Chance** is off. With it, I chime in unasked on {percent}% of messages.",
            percent=_CHANCE_PERCENT,
        ),
        tr("Chance is on."),
        attrgetter("chance"),
        partial(replace, chance=_CHANCE_PERCENT),
    ),
]


def after_enabling(
    context: Context, enabled: list[GuildChannel], runs: list[RunningBackfill], lead: Text
) -> buttons.Question:
    """Make the answer that opens with `lead`. If history is still being read, more will follow."""
    if runs:
        lead = lines(lead, reading.describe_first(runs))
    if not all(run.task.done() for run in runs):
        context.engine.tasks.spawn(reading.report_first(context, runs))
    return _ask(context, [channel.id for channel in enabled], lead)


def _ask(context: Context, channel_ids: Sequence[int], lead: Text) -> buttons.Question:
    """Follow `lead` with a button for the timer and for chance, if any channel has them off."""
    offers = [offer for offer in _OFFERS if _lacking(context, channel_ids, offer)]
    if not offers:
        return buttons.Question(lead, None)

    async def turn_on(offer: _Offer, press: Context) -> buttons.Question:
        changed = list(map(offer.turned_on, _lacking(press, channel_ids, offer)))
        for channel in changed:
            press.engine.settings.save_channel(channel, press.id)
            press.record("settings", settings.describe_channel(channel), channel.id)
            if not press.bot.timers.is_running(channel.id):
                press.bot.timers.restart(channel.id)
        outcome = offer.outcome if changed else tr("There was nothing left to turn on.")
        return _ask(press, channel_ids, lines(lead, joined(outcome, await press.saving_note())))

    how = tr(
        "For five minutes, a press below turns that on in {channels}. At any time, "
        "`/shaney settings` changes either in a channel.",
        channels=notices.mentions(channel_ids, room=75),
    )
    view = buttons.offer(context, ADMIN, {offer.label: partial(turn_on, offer) for offer in offers})
    return buttons.Question(lines(lead, *(offer.description for offer in offers), how), view)


def _lacking(context: Context, channel_ids: Sequence[int], offer: _Offer) -> list[Channel]:
    """Those of some channels where Shaney may talk, and a setting is off."""
    enabled = filter(None, map(context.engine.settings.enabled, channel_ids))
    return [channel for channel in enabled if channel.mode != "listen" and not offer.is_on(channel)]
