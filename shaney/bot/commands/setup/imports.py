"""/shaney backfill and /shaney import: learning from a channel's history, or from a file."""

import asyncio
import time
from functools import partial

import discord
from discord import app_commands

from shaney.bot import outbox, places
from shaney.bot.commands import buttons, notices
from shaney.bot.commands.context import ADMIN, Context, Interaction
from shaney.bot.commands.setup import reading
from shaney.bot.speaking import Bot
from shaney.clock import FOREVER
from shaney.engine.history.backfill import RunningBackfill
from shaney.engine.uploads import Upload
from shaney.errors import ShaneyError, UnavailableError
from shaney.imports.survey import ChoiceNeededError
from shaney.imports.upload import EVERY_CHAT, Findings
from shaney.models import Backfill, PendingUpload
from shaney.translation import Text, joined, lines, plural, tr, verbatim
from shaney.wording import skipped_counts

_SECONDS_BETWEEN_UPDATES = 3
_ROOM_FOR_CHAT_NAMES = 300  # Characters.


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
    backfills = context.engine.backfills
    await context.defer()
    if stop:
        run = backfills.stop(channel.id)
        await context.respond(
            reading.describe_ending(run) if run else tr("No backfill is running here.")
        )
        return
    run = backfills.running(channel.id)
    if run and (limit or FOREVER) <= (run.backfill.most or FOREVER):  # A longer one takes over.
        raise ShaneyError(
            joined(
                tr("A backfill is already running here."), reading.describe_progress(context, run)
            )
        )
    if not channel.learns:
        raise ShaneyError(tr("I only talk here. `/shaney settings mode:both` lets me learn."))
    if missing := places.missing_to_read_history(context.place):
        raise ShaneyError(
            tr(
                "I can't read earlier messages without the {permission} permission.",
                permission=missing,
            )
        )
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
        found, quota_left = await context.engine.uploads.examine(channel, upload)
    except ChoiceNeededError as error:
        advice = tr(
            "Run this again with `chat:` and a name, or `{every}` for all.", every=EVERY_CHAT
        )
        heading = joined(_as_plain_text(context, error), advice)
        await context.respond_with_list(heading, error.listing, are_literal=True)
        return
    except UnavailableError:
        raise
    except ShaneyError as error:
        await context.respond(joined(tr("Nothing was imported."), _as_plain_text(context, error)))
        return

    async def import_upload(press: Context) -> Text:
        press.record(
            "import",
            plural("about {count} message", "about {count} messages", found.messages),
            channel.id,
        )
        engine = press.engine
        pending = PendingUpload(press.id, press.guild_id, press.enabled_channel().id, board.id)
        report = await engine.uploads.take(pending, upload, partial(announce_upload, press.bot))
        engine.file_imported(channel.id, has_discord_ids=report.has_any_to_check)
        outcomes = report.outcomes
        learned = outcomes.pop("learned", 0)
        summary = plural(
            "Learned {count} message, and skipped {skipped}.",
            "Learned {count} messages, and skipped {skipped}.",
            learned,
            skipped=outcomes.total(),
        )
        return lines(summary, *skipped_counts(outcomes))

    question = _import_question(found, quota_left, channel.id)
    await buttons.confirm(context, question, ADMIN, import_upload, tr("Import"))


async def announce_upload(bot: Bot, written: PendingUpload) -> bool:
    """Post an upload's notice, and say whether it arrived."""
    place = bot.gateway.client_for(written.guild_id).get_partial_messageable(written.notice_to)
    notice = joined(
        plural(
            "**An admin has imported {count} message of earlier chat here.**",
            "**An admin has imported {count} messages of earlier chat here.**",
            written.learned or 0,
        ),
        tr(
            "I remix them like anything else said in this channel. If some are yours and you would "
            "rather I didn't, ask a moderator to `/shaney forget` them; where the file has your "
            "Discord id, `/privacy optout` erases them too."
        ),
    )
    words = bot.engine.settings.translated(written.guild_id, notice)
    failure = (await outbox.post(place, words)).failure
    bot.posting.note(written.channel_id, failure)
    return not failure


async def _watch(context: Context, run: RunningBackfill) -> None:
    """Keep the answer up to date with a backfill. If that outlasts it, post when it is done."""
    deadline = time.monotonic() + reading.WATCH_SECONDS
    await context.respond(tr("Reading history. `/shaney backfill stop:True` stops it."))
    while time.monotonic() < deadline:
        await asyncio.wait([run.task], timeout=_SECONDS_BETWEEN_UPDATES)
        if run.task.done():
            await context.revise(reading.describe_ending(run))
            return
        await context.revise(
            joined(tr("A backfill is running."), reading.describe_progress(context, run))
        )
    await context.revise(
        tr("Still reading. `/shaney status` shows how far, and I'll post when it's done.")
    )
    await context.bot.report_when_done(run)


def _as_plain_text(context: Context, error: ShaneyError) -> Text:
    """Escape an error's message, since it may quote the file."""
    return verbatim(outbox.literal(context.for_caller(error.text)))


def _import_question(found: Findings, quota_left: int, channel_id: int) -> Text:
    names = outbox.literal(", ".join(found.chats)[:_ROOM_FOR_CHAT_NAMES])
    amount = plural(
        "I found about {count} message ({formats}).",
        "I found about {count} messages ({formats}).",
        found.messages,
        formats=", ".join(found.formats),
    )
    warning = tr(
        "**Their writers never saw my notice.** Import them only if they would not mind being "
        "remixed in {channel}, and wherever it is shared. I'll post a notice.",
        channel=f"<#{channel_id}>",
    )
    authorless = tr(
        "Opt-outs cannot reach the {count} that have no Discord author.", count=found.authorless
    )
    return lines(
        joined(amount, tr("They are from: {chats}.", chats=names) if names else None),
        warning,
        authorless if found.authorless else None,
        tr("This server can then upload {count} more.", count=quota_left),
    )
