"""Telling an admin how far a channel's history has been read, and how much is left.

Discord gives no count of a channel's messages, so what is left is measured in days.
"""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import replace

from shaney.bot import outbox
from shaney.bot.commands.context import Context
from shaney.bot.places import GuildChannel
from shaney.clock import DAY, time_of
from shaney.engine.health import backfill_of
from shaney.engine.history.backfill import RunningBackfill, Unread
from shaney.translation import Text, joined, lines, plural, tr
from shaney.wording import backfill_progress

WATCH_SECONDS = 14 * 60  # A command can be answered for fifteen minutes.
_CHANNELS_NAMED = 2
_HOW_TO_READ_MORE = tr("`/shaney backfill` in a channel reads the rest.")


def describe_progress(context: Context, run: RunningBackfill) -> Text:
    """Say how far a backfill has come, and what holds it up if anything does."""
    backfill = run.backfill
    sentences = [backfill_progress(backfill)]
    if backfill.place_id != backfill.channel_id:
        sentences.append(tr("I have reached the threads."))
    elif backfill.before_id:
        sentences.append(_describe_gap(backfill.channel_id, backfill.before_id))
    return joined(*sentences, held_up(context, backfill_of(backfill.channel_id)))


def held_up(context: Context, part: str) -> Text | None:
    trouble = context.engine.health.faults.get(part)
    return trouble and joined(tr("I'm held up, and keep trying."), trouble)


def describe_ending(run: RunningBackfill) -> Text:
    """Say how a backfill ended, and what its limit left unread."""
    progress = backfill_progress(run.backfill)
    if not run.is_complete:
        return joined(tr("The backfill is stopped."), progress)
    rest = joined(_describe_rest(run), _HOW_TO_READ_MORE) if run.has_hit_limit else None
    return joined(tr("The backfill is finished."), progress, rest)


def describe_unread(channel_id: int, unread: Unread) -> Text:
    """Say what a look at the page before the oldest stored message has found."""
    if unread.found is None:
        finding = tr("Discord didn't say in time what earlier history there is.")
    elif unread.is_all:
        finding = plural(
            "There is earlier history that I haven't read: about {count} message.",
            "There is earlier history that I haven't read: about {count} messages.",
            unread.found,
        )
    else:
        finding = plural(
            "There is earlier history that I haven't read: at least {count} message.",
            "There is earlier history that I haven't read: at least {count} messages.",
            unread.found,
        )
    is_counted = unread.found is not None and unread.is_all
    gap = None if is_counted else _describe_gap(channel_id, unread.before_id)
    return joined(finding, gap, _HOW_TO_READ_MORE)


def describe_skipped(context: Context, channels: Sequence[GuildChannel]) -> Text | None:
    """Measure the oldest history, if any, of some channels that are about to start without it."""
    known = context.engine.settings.channels(context.guild_id)
    with_talk = {channel.id for channel in channels if channel.last_message_id}
    new_ids = with_talk - {channel.id for channel in known if channel.was_ever_enabled}
    return joined(_describe_age(min(new_ids), context.id), _HOW_TO_READ_MORE) if new_ids else None


def describe_first(runs: Sequence[RunningBackfill]) -> Text:
    """Say how the backfills that `/shaney enable` started stand."""
    total = replace(
        runs[0].backfill,
        read=sum(run.backfill.read for run in runs),
        learned=sum(run.backfill.learned for run in runs),
    )
    if not all(run.task.done() for run in runs):
        under_way = tr(
            "I'm reading history, and will say when that is done. `/shaney status` shows how much "
            "is left."
        )
        return joined(under_way, backfill_progress(total))
    if len(runs) == 1:
        return describe_ending(runs[0])
    finished = [run for run in runs if run.is_complete]
    cut_short = [run for run in finished if run.has_hit_limit]
    cut_short.sort(key=lambda run: run.backfill.channel_id)  # The oldest channels first.
    heading = plural(
        "The backfill is finished in {done} of {count} channel.",
        "The backfill is finished in {done} of {count} channels.",
        len(runs),
        done=len(finished),
    )
    said = [
        joined(heading, backfill_progress(total)),
        *map(_describe_rest, cut_short[:_CHANNELS_NAMED]),
    ]
    if more := cut_short[_CHANNELS_NAMED:]:
        said.append(
            tr("`/shaney status` measures what is unread in {count} more.", count=len(more))
        )
    return lines(*said, _HOW_TO_READ_MORE if cut_short else None)


async def report_first(context: Context, runs: Sequence[RunningBackfill]) -> None:
    """Say in private when the backfills that `/shaney enable` started have ended.

    If they outlast the command, only the room where it was run hears of its own.
    """
    _, running = await asyncio.wait([run.task for run in runs], timeout=WATCH_SECONDS)
    if running:
        await context.respond(
            tr("I'm still reading history. `/shaney status` says when it's done.")
        )
        await asyncio.gather(*map(context.bot.report_when_done, runs))
    elif any(run.is_complete for run in runs):
        await context.respond(describe_first(runs))


def _describe_gap(channel_id: int, before_id: int) -> Text:
    reached = tr("I have read back to {time}.", time=outbox.timestamp(time_of(before_id)))
    return joined(reached, _describe_age(channel_id, before_id))


def _describe_age(channel_id: int, before_id: int) -> Text:
    """Measure the time from a channel's making to the point that it has been read back to."""
    made = time_of(channel_id)
    return plural(
        "{channel} dates from {date}, which leaves up to {count} day of talk unread.",
        "{channel} dates from {date}, which leaves up to {count} days of talk unread.",
        max(math.ceil((time_of(before_id) - made) / DAY), 1),
        channel=f"<#{channel_id}>",
        date=outbox.timestamp(made, "D"),
    )


def _describe_rest(run: RunningBackfill) -> Text:
    backfill = run.backfill
    if backfill.place_id == backfill.channel_id and backfill.before_id:
        return _describe_gap(backfill.channel_id, backfill.before_id)
    return tr("Some threads of {channel} may be unread.", channel=f"<#{backfill.channel_id}>")
