"""/shaney backfill"""

import asyncio
import time

from discord import app_commands

from shaney.bot import places
from shaney.bot.commands.answers import defer, respond, revise
from shaney.bot.commands.log import record
from shaney.bot.commands.options import enabled_channel
from shaney.bot.commands.rights import ADMIN, Interaction, require
from shaney.engine.history.backfill import RunningBackfill
from shaney.errors import ShaneyError
from shaney.models import Backfill
from shaney.wording import backfill_progress

_SECONDS_BETWEEN_UPDATES = 3
WATCH_SECONDS = 14 * 60  # An answer can be edited for fifteen minutes.


@app_commands.command(description="Learn this channel's history, public threads included")
@app_commands.describe(
    limit="Read only this many of the latest messages", stop="Stop the backfill that is running"
)
async def backfill(
    interaction: Interaction,
    limit: app_commands.Range[int, 0, 1_000_000_000] = 0,
    stop: bool = False,
) -> None:
    engine, place = interaction.client.engine, require(interaction, ADMIN)
    channel = enabled_channel(interaction, place)
    await defer(interaction)
    if stop:
        run = engine.backfills.stop(channel.id)
        await respond(interaction, _ending(run) if run else "No backfill is running here.")
        return
    if (run := engine.backfills.running(channel.id)) and run.backfill.report_to:
        raise ShaneyError(f"A backfill is already running here: {describe(run)}")
    if not channel.learns:
        raise ShaneyError("I only talk here. `/shaney settings mode:both` lets me learn.")
    if missing := places.missing_to_read_history(place):
        raise ShaneyError(f"I can't read this channel's history without {missing}.")
    wanted = Backfill(channel.id, interaction.id, place.id, limit or None, channel.id)
    record(interaction, "backfill", channel_id=channel.id)
    await _watch(interaction, engine.backfills.start(wanted))


def describe(run: RunningBackfill) -> str:
    held_up = f" Held up: {run.trouble}." if run.trouble else ""
    return f"{backfill_progress(run.backfill)}.{held_up}"


async def _watch(interaction: Interaction, run: RunningBackfill) -> None:
    deadline = time.monotonic() + WATCH_SECONDS
    await respond(interaction, "Reading history. `/shaney backfill stop:True` stops it.")
    while time.monotonic() < deadline:
        await asyncio.wait([run.task], timeout=_SECONDS_BETWEEN_UPDATES)
        if run.task.done():
            await revise(interaction, _ending(run))
            return
        await revise(interaction, f"Reading history: {describe(run)}")
    await revise(
        interaction, "Still reading. `/shaney status` shows how far, and I'll post when it's done."
    )
    await interaction.client.bot.report_when_done(run)


def _ending(run: RunningBackfill) -> str:
    outcome = "finished" if run.is_complete else "stopped"
    return f"The backfill is {outcome}: {backfill_progress(run.backfill)}."
