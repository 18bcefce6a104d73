"""Telling an admin how far a channel's history has been read, and how much is left.

Discord gives no count of a channel's messages, so what is left is measured in days.
"""

import asyncio
import math
from collections.abc import Sequence

from shaney.bot.commands.context import Context
from shaney.bot.places import GuildChannel
from shaney.clock import DAY, SECOND, time_of
from shaney.engine.history.backfill import RunningBackfill, Unread
from shaney.wording import backfill_progress, counted

WATCH_SECONDS = 14 * 60  # A command can be answered for fifteen minutes.
_CHANNELS_NAMED = 3
_HOW_TO_READ_MORE = "`/shaney backfill` in a channel reads the rest."


def describe_progress(run: RunningBackfill) -> str:
    """Say how far a backfill has come, and what holds it up if anything does."""
    backfill = run.backfill
    sentences = [f"{backfill_progress(backfill)}."]
    if backfill.place_id != backfill.channel_id:
        sentences.append("I have reached the threads.")
    elif backfill.before_id:
        sentences.append(describe_gap(backfill.channel_id, backfill.before_id))
    if run.trouble:
        sentences.append(f"Held up: {run.trouble}.")
    return " ".join(sentences)


def describe_ending(run: RunningBackfill) -> str:
    """Say how a backfill ended, and what its limit left unread."""
    progress = backfill_progress(run.backfill)
    if not run.is_complete:
        return f"The backfill is stopped: {progress}."
    finished = f"The backfill is finished: {progress}."
    return (
        f"{finished} {_describe_rest(run)} {_HOW_TO_READ_MORE}" if run.has_hit_limit else finished
    )


def describe_unread(channel_id: int, unread: Unread) -> str:
    """Say what a look at the page before the oldest stored message has found."""
    gap = describe_gap(channel_id, unread.before_id)
    if unread.found is None:
        finding = f"Discord didn't say in time what earlier history there is. {gap}"
    elif unread.is_all:
        finding = f"There is earlier history that I haven't read: about {counted(unread.found)}."
    else:
        least = counted(unread.found)
        finding = f"There is earlier history that I haven't read: at least {least}. {gap}"
    return f"{finding} `/shaney backfill` reads it."


def describe_gap(channel_id: int, before_id: int) -> str:
    """Measure the time from a channel's making to the point that it has been read back to."""
    made, reached = time_of(channel_id), time_of(before_id)
    days = _days_between(channel_id, before_id)
    return (
        f"I have read back to <t:{reached // SECOND}:f>, and <#{channel_id}> dates from "
        f"<t:{made // SECOND}:D>, which leaves up to {days} of talk unread."
    )


def describe_skipped(context: Context, channels: Sequence[GuildChannel]) -> list[str]:
    """Measure the oldest history, if any, of some channels that are about to start without it."""
    known = context.engine.settings.channels(context.guild_id)
    with_talk = {channel.id for channel in channels if channel.last_message_id}
    new_ids = with_talk - {channel.id for channel in known if channel.was_ever_enabled}
    if not new_ids:
        return []
    oldest = min(new_ids)
    days = _days_between(oldest, context.id)
    return [
        f"<#{oldest}> dates from <t:{time_of(oldest) // SECOND}:D>, which leaves up to {days} of "
        "talk unread. `/shaney backfill` in a channel reads its history."
    ]


def describe_first(runs: Sequence[RunningBackfill]) -> str:
    """Say how the backfills that `/shaney enable` started stand."""
    read = sum(run.backfill.read for run in runs)
    learned = sum(run.backfill.learned for run in runs)
    if not all(run.task.done() for run in runs):
        return (
            f"I'm reading history, with {counted(read)} read so far, and will say when that is "
            "done. `/shaney status` shows how much is left."
        )
    if len(runs) == 1:
        return describe_ending(runs[0])
    finished = [run for run in runs if run.is_complete]
    cut_short = [run for run in finished if run.has_hit_limit]
    cut_short.sort(key=lambda run: run.backfill.channel_id)  # The oldest channels first.
    lines = [
        f"The backfill is finished in {len(finished):,} of {len(runs):,} channels: "
        f"{counted(read)} read, {learned:,} newly learned.",
        *map(_describe_rest, cut_short[:_CHANNELS_NAMED]),
    ]
    if more := cut_short[_CHANNELS_NAMED:]:
        lines.append(f"`/shaney status` measures what is unread in {len(more):,} more.")
    if cut_short:
        lines.append(_HOW_TO_READ_MORE)
    return "\n".join(lines)


async def report_first(context: Context, runs: Sequence[RunningBackfill]) -> None:
    """Say in private when the backfills that `/shaney enable` started have ended.

    If they outlast the command, only the room where it was run hears of its own.
    """
    _, running = await asyncio.wait([run.task for run in runs], timeout=WATCH_SECONDS)
    if running:
        await context.respond("I'm still reading history. `/shaney status` says when it's done.")
        await asyncio.gather(*map(context.bot.report_when_done, runs))
    elif any(run.is_complete for run in runs):
        await context.respond(describe_first(runs))


def _days_between(earlier_id: int, later_id: int) -> str:
    days = math.ceil((time_of(later_id) - time_of(earlier_id)) / DAY)
    return counted(max(days, 1), "day")


def _describe_rest(run: RunningBackfill) -> str:
    backfill = run.backfill
    if backfill.place_id == backfill.channel_id and backfill.before_id:
        return describe_gap(backfill.channel_id, backfill.before_id)
    return f"Some threads of <#{backfill.channel_id}> may be unread."
