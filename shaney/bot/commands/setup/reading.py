"""/shaney backfill, and all else that starts reading history or says how that stands."""

import asyncio
import time
from collections.abc import Sequence
from functools import partial

from discord.app_commands import Range

from shaney.bot import places
from shaney.bot.commands import buttons
from shaney.bot.commands.context import ADMIN, Context, command
from shaney.bot.posting import POINTER
from shaney.clock import FOREVER
from shaney.engine.health import backfill_of
from shaney.engine.history.backfill import RunningBackfill
from shaney.errors import ShaneyError, user_error
from shaney.models import Backfill
from shaney.translation import Text, joined, tr
from shaney.wording import MORE_UNREAD, backfill_counts

WATCH_SECONDS = 14 * 60  # A command can be answered for fifteen minutes.
READ_THE_REST = tr("Read the rest")
_UNDER_WAY = tr("I'm reading history, and will say when that is done.")
_STOPPED = tr("The backfill is stopped.")


@command(
    "Learn this channel's history, public threads included",
    ADMIN,
    limit="Read only this many of the latest messages",
    stop="Stop the backfill that is running",
)
async def backfill(
    context: Context, limit: Range[int, 0, 1_000_000_000] = 0, stop: bool = False
) -> None:
    channel = context.enabled_channel()
    await context.defer()
    if stop:
        if not (stopped := context.engine.backfills.stop(channel.id)):
            raise user_error("No backfill is running here.")
        await context.respond(joined(_STOPPED, backfill_counts(stopped.backfill)))
    elif refusal := obstacle(context, channel.id, limit):
        raise ShaneyError(refusal)
    else:
        context.record("backfill", channel_id=channel.id)
        await _watch(context, start(context, channel.id, limit or None))


def obstacle(context: Context, channel_id: int, limit: int | None = None) -> Text | None:
    """Why a backfill cannot start in a channel, or None if it can."""
    settings = context.engine.settings.enabled(channel_id)
    channel = context.place.guild.get_channel(channel_id)
    if not settings or not isinstance(channel, places.GuildChannel):
        return POINTER
    run = context.engine.backfills.running(channel_id)
    if run and (limit or FOREVER) <= (run.backfill.most or FOREVER):  # A longer one takes over.
        return joined(tr("A backfill is already running here."), describe_progress(context, run))
    if not settings.learns:
        return tr("I only talk here. `/shaney settings mode:both` lets me learn.")
    return lacking_right(channel)


def lacking_right(channel: places.GuildChannel) -> Text | None:
    missing = places.missing_to_read_history(channel)
    return missing and tr(
        "I can't read earlier messages without the {permission} permission.", permission=missing
    )


def start(context: Context, channel_id: int, limit: int | None = None) -> RunningBackfill:
    # Its end is never announced in any place but the one where the admin asked.
    report_to = context.place.id if channel_id == context.channel_id else None
    wanted = Backfill(channel_id, context.id, report_to, most=limit, place_id=channel_id)
    return context.engine.backfills.start(wanted)


async def read_the_rest(channel_ids: Sequence[int], press: Context) -> Text:
    """Start a whole backfill in each of these channels that can have one."""
    await press.acknowledge()  # So that the report cannot be taken for the answer to the press.
    obstacles = {channel_id: obstacle(press, channel_id) for channel_id in channel_ids}
    runs = [start(press, channel_id) for channel_id, why in obstacles.items() if not why]
    for run in runs:
        press.record("backfill", channel_id=run.backfill.channel_id)
    if runs:
        press.engine.tasks.spawn(report(press, runs))
    return joined(_UNDER_WAY if runs else None, *dict.fromkeys(obstacles.values()))


def offers(runs: Sequence[RunningBackfill], skipped_ids: Sequence[int] = ()) -> list[buttons.Offer]:
    """Offer to read what some finished backfills have left, and any channels that had none."""
    unread = [*skipped_ids, *(r.backfill.channel_id for r in runs if r.backfill.has_hit_limit)]
    if not unread or is_under_way(runs):
        return []
    return [buttons.Offer(READ_THE_REST, MORE_UNREAD, partial(read_the_rest, unread))]


async def report(context: Context, runs: Sequence[RunningBackfill]) -> None:
    """Say in private when some backfills have ended, or post it if they outlast the command."""
    await asyncio.wait([run.task for run in runs], timeout=WATCH_SECONDS)
    if is_under_way(runs):
        still = tr("I'm still reading history. `/shaney status` says when it's done.")
        await context.respond(still)
        await asyncio.gather(*map(context.bot.report_when_done, runs))
    elif any(run.is_complete for run in runs):
        await context.respond(*buttons.with_offers(context, describe(runs), offers(runs)))


async def _watch(context: Context, run: RunningBackfill) -> None:
    """Keep the answer up to date with a backfill. If that outlasts it, post when it is done."""
    deadline = time.monotonic() + WATCH_SECONDS
    await context.respond(tr("Reading history. `/shaney backfill stop:True` stops it."))
    while time.monotonic() < deadline:
        await asyncio.wait([run.task], timeout=3)
        if run.task.done():
            await context.revise(*buttons.with_offers(context, describe([run]), offers([run])))
            return
        await context.revise(joined(tr("A backfill is running."), describe_progress(context, run)))
    still = tr("Still reading. `/shaney status` shows how far, and I'll post when it's done.")
    await context.revise(still)
    await context.bot.report_when_done(run)


def is_under_way(runs: Sequence[RunningBackfill]) -> bool:
    return not all(run.task.done() for run in runs)


def describe(runs: Sequence[RunningBackfill]) -> Text:
    """Say how some backfills stand. One that ended at its limit is not called finished."""
    counts = backfill_counts(*(run.backfill for run in runs))
    if is_under_way(runs):
        return joined(_UNDER_WAY, counts)
    if not all(run.is_complete for run in runs):
        return joined(_STOPPED, counts)
    if any(run.backfill.has_hit_limit for run in runs):
        return counts
    return joined(tr("The backfill is finished."), counts)


def describe_progress(context: Context, run: RunningBackfill) -> Text:
    part = backfill_of(run.backfill.channel_id)
    return joined(backfill_counts(run.backfill), held_up(context, part))


def held_up(context: Context, part: str) -> Text | None:
    trouble = context.engine.health.faults.get(part)
    return trouble and joined(tr("I'm held up, and keep trying."), trouble)
