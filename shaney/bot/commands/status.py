"""/help and /shaney status: what Shaney can do, and how it is doing here."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from functools import partial

import discord

from shaney.bot import outbox, places
from shaney.bot.commands import buttons, notices
from shaney.bot.commands.context import ADMIN, MODERATOR, Context, command
from shaney.bot.commands.setup import reading, settings
from shaney.engine.health import history_of, posting_in, threads_of
from shaney.errors import StorageError, StorageFault
from shaney.models import Channel
from shaney.translation import Text, joined, lines, plural, tr
from shaney.wording import MORE_UNREAD, backfill_counts

_HELP_FOR_ANYONE = tr(
    "**I remix what is said here into new sentences.** Mention me, call my name, or reply to me.\n"
    "`/babble` a sentence: `about` a topic, `like` a member, from your `start`, or in a `style`\n"
    "`/guess` whom I am imitating · `/scene` two or three members in dialogue\n"
    "`/poster` a sentence as a picture · `/best` my most loved posts\n"
    "Right-click a post, then **Apps**, for its **Sources** or to make it a **Poster**\n"
    "`/privacy` to see, export or erase what I keep of yours, or to allow imitation"
)
_HELP_BY_RIGHT = {
    MODERATOR: tr(
        "**As a moderator:** `/shaney status` · `pause` me · `forget` messages · `block` or "
        "`unblock` words · `ignore` or `unignore` someone · read the `log`"
    ),
    ADMIN: tr(
        "**As an admin:** `/shaney enable scope:server` sets up everything · `disable` · `status` "
        "· `settings` for this channel · `server` for the filter and the language · `backfill` or "
        "`import` history · `link` its names to members · `reset`"
    ),
}
_STORAGE_FAULTS = {
    StorageFault.LOCKED: tr("Storage is failing: it is locked."),
    StorageFault.FULL: tr("Storage is failing: it is full."),
    StorageFault.DAMAGED: tr("Storage is failing: it is damaged."),
    StorageFault.UNREACHABLE: tr("Storage is failing: it is unreachable."),
    StorageFault.FAULTY: tr("Storage is failing."),
}


@command("What you can do with Shaney")
async def help_command(context: Context) -> None:
    more = [text for right, text in _HELP_BY_RIGHT.items() if context.has(right)]
    await context.respond(lines(_HELP_FOR_ANYONE, *more))


@command("What I know here, my settings, and why I am silent if I am", MODERATOR, ADMIN)
async def status(context: Context) -> None:
    await context.defer()
    channel = context.settings_of(context.channel_id)
    try:
        knowledge = [each async for each in _knowledge(context, channel)]
    except StorageError as error:
        context.engine.tasks.report(error)
        knowledge = []
    report = [
        *_reasons_for_silence(context, channel),
        *knowledge,
        *_source_channels(context, channel),
        settings.describe_channel(channel),
        settings.describe_server(context),
        *_troubles(context, channel),
    ]
    view = None
    if MORE_UNREAD in knowledge and context.has(ADMIN):
        action = partial(reading.read_the_rest, [channel.id])
        view = buttons.choice(context, ADMIN, {reading.READ_THE_REST: action})
    await context.respond_with_list(report[0], report[1:], view=view)


async def _knowledge(context: Context, channel: Channel) -> AsyncIterator[Text]:
    known = await context.engine.knowledge(channel, context.bot.sharing.sources(context.place))
    count = known.message_count
    here = plural("I know {count} message here.", "I know {count} messages here.", count)
    elsewhere = tr("Other channels give me {count} more.", count=known.shared_count)
    yield joined(here, elsewhere if known.shared_count else None)
    if known.is_filtered:
        yield tr(
            "Silent: all that I can think of has a blocked or filtered word. `/shaney block` "
            "lists the blocks, and `/shaney unblock` allows a word."
        )
    elif not known.can_speak:
        yield tr("Silent: too little text to recombine. I'm still listening.")
    if words := known.window_words:
        yield plural(
            "I speak from a window of the newest {count} word; the rest is kept.",
            "I speak from a window of the newest {count} words; the rest is kept.",
            words,
        )
    is_forum = isinstance(places.channel_of(context.place), discord.ForumChannel)
    if channel.enabled and await context.engine.backfills.has_unread(channel, is_forum=is_forum):
        yield MORE_UNREAD
    elif channel.enabled and (run := context.engine.backfills.finished(channel.id)):
        yield joined(tr("My last reading of history is finished."), backfill_counts(run.backfill))


def _source_channels(context: Context, channel: Channel) -> Iterator[Text]:
    """Say which channels feed this one, and why others do not, naming none that is hidden."""
    if channel.enabled and not channel.shared:
        yield tr("I draw on this channel alone. `/shaney enable scope:server` shares one voice.")
        return
    viewable = context.channels_allowed("view_channel")
    by_obstacle = defaultdict(list)
    for channel_id, obstacle in sorted(context.bot.sharing.others(context.place).items()):
        if channel_id in viewable:
            by_obstacle[obstacle].append(channel_id)
    if channel.enabled:
        feeding = [channel.id, *by_obstacle.pop(None, [])]
        yield tr("I draw on {channels}.", channels=notices.mentions(feeding, room=500))
    for obstacle, ids in by_obstacle.items():
        listed = notices.mentions(ids, room=120)
        yield joined(tr("I don't draw on {channels}.", channels=listed), obstacle)


def _reasons_for_silence(context: Context, channel: Channel) -> Iterator[Text]:
    if not channel.enabled:
        yield tr("Silent: not enabled here. `/shaney enable` starts me.")
        return
    yield tr("Enabled here.")
    if context.engine.settings.is_paused(channel):
        until = outbox.timestamp(channel.paused_until)
        if channel.pauses_learning:
            yield tr("Silent: paused until {time}, and not learning.", time=until)
        else:
            yield tr("Silent: paused until {time}.", time=until)
    if context.place.guild.unavailable:
        yield tr(
            "Silent: I'm waiting for Discord to describe this server's channels and roles again."
        )
    if channel.mode == "listen":
        yield tr("Silent: I only listen here.")
    if missing := places.missing_to_post(context.place):
        yield tr("Silent: I'm missing the {permission} permission.", permission=missing)
    elif fault := context.engine.health.faults.get(posting_in(channel.id)):
        yield joined(tr("My last post failed."), fault)


def _troubles(context: Context, channel: Channel) -> Iterator[Text]:
    if fault := context.engine.health.storage_fault:
        yield joined(_STORAGE_FAULTS[fault], tr("I'm holding changes until the database recovers."))
    for chore in context.engine.health.failing_chores:
        yield tr(
            "A chore is failing: {chore}. I will try again, and the host's log has the details.",
            chore=chore,
        )
    if not channel.enabled:
        return
    if channel.timer and context.bot.timers.is_waiting_for_talk(channel.id):
        yield tr("The timer waits until someone speaks.")
    if channel.mode != "listen" and not places.missing(context.place):
        if right := places.missing(context.place, "attach_files"):
            yield tr("Without the {permission} permission I can't make posters.", permission=right)
        if right := places.missing_to_react(context.place):
            yield tr("Without the {permission} permission I can't add reactions.", permission=right)
    yield from _history_troubles(context, channel)
    if run := context.engine.backfills.running(channel.id):
        yield joined(tr("A backfill is running."), reading.describe_progress(context, run))


def _history_troubles(context: Context, channel: Channel) -> Iterator[Text]:
    progress = context.engine.progress(channel.id)
    trouble = reading.held_up(context, history_of(channel.id))
    if missing := places.missing_to_read_history(context.place):
        yield tr(
            "Without the {permission} permission I can't catch up after downtime, or check for "
            "what was edited or deleted meanwhile.",
            permission=missing,
        )
    elif not progress.is_caught_up:
        yield joined(tr("I'm catching up on what I missed."), trouble)
    elif trouble:
        yield joined(tr("I'm checking for edits and deletes."), trouble)
    if progress.unreadable:
        yield plural(
            "I left out {count} message that I couldn't make sense of.",
            "I left out {count} messages that I couldn't make sense of.",
            len(progress.unreadable),
        )
    if threads_of(context.guild_id) in context.engine.health.faults:
        yield tr("Discord isn't telling me about a thread, so its messages wait. I keep trying.")
