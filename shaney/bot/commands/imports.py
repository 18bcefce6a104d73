"""/shaney backfill and /shaney import: learning from a channel's history, or from a file."""

import asyncio
import time
from functools import partial

import discord
from discord import app_commands

from shaney.bot import outbox, places
from shaney.bot.commands import buttons, notices, reading
from shaney.bot.commands.context import ADMIN, Context, Interaction
from shaney.bot.speaking import Bot
from shaney.clock import FOREVER
from shaney.engine.history.backfill import RunningBackfill
from shaney.engine.uploads import EVERY_CHAT, Findings, Upload
from shaney.errors import ShaneyError, UnavailableError
from shaney.imports.survey import ChoiceNeededError
from shaney.models import Backfill, PendingUpload
from shaney.wording import counted

_SECONDS_BETWEEN_UPDATES = 3
_ROOM_FOR_CHAT_NAMES = 300  # Characters.
_IMPORT_NOTICE = (
    "**An admin has imported {count} of earlier chat here.** I remix them like anything else said "
    "in this channel. If some are yours and you would rather I didn't, ask a moderator to `/shaney "
    "forget` them; where the file has your Discord id, `/privacy optout` erases them too."
)


@app_commands.command(description="Learn this channel's history, public threads included")
@app_commands.describe(
    limit="Read only this many of the latest messages", stop="Stop the backfill that is running"
)
async def backfill(
    interaction: Interaction,
    limit: app_commands.Range[int, 0, 1_000_000_000] = 0,
    stop: bool = False,
) -> None:
    context = Context.of(interaction)
    context.require(ADMIN)
    channel = context.enabled_channel()
    backfills = context.engine.history.backfills
    await context.defer()
    if stop:
        run = backfills.stop(channel.id)
        await context.respond(
            reading.describe_ending(run) if run else "No backfill is running here."
        )
        return
    run = backfills.running(channel.id)
    if run and (limit or FOREVER) <= (run.backfill.most or FOREVER):  # A longer one takes over.
        raise ShaneyError(f"A backfill is already running here: {reading.describe_progress(run)}")
    if not channel.learns:
        raise ShaneyError("I only talk here. `/shaney settings mode:both` lets me learn.")
    if missing := places.missing_to_read_history(context.place):
        raise ShaneyError(f"I can't read this channel's history without {missing}.")
    wanted = Backfill(
        channel.id, context.id, report_to=context.place.id, most=limit or None, place_id=channel.id
    )
    context.record("backfill", channel_id=channel.id)
    await _watch(context, backfills.start(wanted))


@app_commands.command(name="import", description="Add an exported chat to what I know here")
@app_commands.describe(
    file="From WhatsApp, Telegram, Messenger, Slack, IRC, Discord and more; a zip is fine",
    chat="Which conversation, if it holds several; * for all of them",
)
async def import_file(
    interaction: Interaction,
    file: discord.Attachment,
    chat: app_commands.Range[str, 1, 200] | None = None,
) -> None:
    context = Context.of(interaction)
    context.require(ADMIN)
    channel = context.enabled_channel()
    board = notices.board(context.place)
    await context.defer()
    upload = Upload(file.filename, file.size, file.read, chat)
    try:
        found = await context.engine.uploads.examine(channel, upload)
    except ChoiceNeededError as error:
        advice = f"Run this again with `chat:` and a name, or `{EVERY_CHAT}` for all."
        heading = f"{outbox.literal(str(error))} {advice}"
        await context.respond_with_list(heading, error.listing, are_literal=True)
        return
    except UnavailableError:
        raise
    except ShaneyError as error:
        await context.respond(f"Nothing was imported. {outbox.literal(str(error))}")
        return

    async def import_upload(press: Context) -> str:
        press.record("import", f"about {counted(found.messages)}", channel.id)
        engine = press.engine
        pending = PendingUpload(press.id, press.guild_id, press.enabled_channel().id, board.id)
        importer = await engine.uploads.take(pending, upload, partial(announce_upload, press.bot))
        engine.speaker.chains.unload_all_with(channel.id)  # They have read past its messages.
        if importer.has_any_to_check:  # The time since the export is a gap like any other.
            engine.history.catch_up.missed([channel.id])
        outcomes = importer.outcomes
        learned = outcomes.pop("learned", 0)
        lines = [f"Learned {counted(learned)}, and skipped {outcomes.total():,}."]
        lines += [f"{count:,} {reason}" for reason, count in outcomes.most_common()]
        return "\n".join(lines)

    question = _import_question(found, channel.id)
    await buttons.confirm(context, question, ADMIN, import_upload, "Import")


async def announce_upload(bot: Bot, written: PendingUpload) -> bool:
    """Post an upload's notice, and say whether it arrived."""
    place = bot.client_for(written.guild_id).get_partial_messageable(written.notice_to)
    notice = _IMPORT_NOTICE.format(count=counted(written.learned or 0))
    failure = (await outbox.post(place, notice)).failure
    bot.posting.note(written.channel_id, failure)
    return not failure


async def _watch(context: Context, run: RunningBackfill) -> None:
    """Keep the answer up to date with a backfill. If that outlasts it, post when it is done."""
    deadline = time.monotonic() + reading.WATCH_SECONDS
    await context.respond("Reading history. `/shaney backfill stop:True` stops it.")
    while time.monotonic() < deadline:
        await asyncio.wait([run.task], timeout=_SECONDS_BETWEEN_UPDATES)
        if run.task.done():
            await context.revise(reading.describe_ending(run))
            return
        await context.revise(f"Reading history: {reading.describe_progress(run)}")
    await context.revise(
        "Still reading. `/shaney status` shows how far, and I'll post when it's done."
    )
    await context.bot.report_when_done(run)


def _import_question(found: Findings, channel_id: int) -> str:
    names = outbox.literal(", ".join(found.chats)[:_ROOM_FOR_CHAT_NAMES])
    where = f" in {names}" if names else ""
    lines = [
        f"I found about {counted(found.messages)} ({', '.join(found.formats)}){where}.",
        "**Their writers never saw my notice.** Import them only if they would not mind being "
        f"remixed in <#{channel_id}>, and wherever it is shared. I'll post a notice.",
    ]
    if found.authorless:
        lines.append(f"Opt-outs cannot reach the {found.authorless:,} that have no Discord author.")
    lines.append(f"This server can then upload {found.quota_left:,} more.")
    return "\n".join(lines)
