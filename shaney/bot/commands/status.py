"""/help and /shaney status: what Shaney can do, and how it is doing here."""

from collections import defaultdict
from collections.abc import Iterator

import discord
from discord import app_commands

from shaney.bot import places, threads
from shaney.bot.commands import notices, reading, settings
from shaney.bot.commands.context import ADMIN, MODERATOR, Context, Interaction
from shaney.clock import SECOND
from shaney.errors import StorageError
from shaney.models import Channel
from shaney.wording import backfill_progress, counted

_HELP_FOR_ANYONE = """\
**I remix what is said here into new sentences.** Mention me, open with my name, or reply to me.
`/babble` a sentence: `about` a topic, `like` a member, from your `start`, or in a `style`
`/guess` whom I am imitating · `/scene` two or three members in dialogue
`/poster` a sentence as a picture · `/best` my most loved posts
Right-click a post, then **Apps › Sources**, to see where its words came from
`/privacy` to see, export or erase what I keep of yours, or to allow imitation"""
_HELP_BY_RIGHT = {
    MODERATOR: """\
**As a moderator:** `/shaney status` · `pause` me · `forget` messages · `block` or `unblock` words \
· `ignore` or `unignore` someone · read the `log`""",
    ADMIN: """\
**As an admin:** `/shaney enable scope:server` sets up everything · `disable` · `status` · \
`settings` for this channel · `server` for the filter · `backfill` or `import` history · `reset`""",
}


@app_commands.command(name="help", description="What you can do with Shaney")
@app_commands.guild_only()
@app_commands.guild_install()
async def help_command(interaction: Interaction) -> None:
    context = Context.of(interaction)
    more = [text for right, text in _HELP_BY_RIGHT.items() if context.has(right)]
    await context.respond("\n".join([_HELP_FOR_ANYONE, *more]))


@app_commands.command(description="What I know here, my settings, and why I am silent if I am")
async def status(interaction: Interaction) -> None:
    context = Context.of(interaction)
    context.require(MODERATOR, ADMIN)
    await context.defer()
    channel = context.engine.settings.channel(context.guild_id, context.channel_id)
    try:
        knowledge = await _knowledge(context, channel)
    except StorageError as error:
        context.engine.runtime.report(error)
        knowledge = []
    lines = [
        *_reasons_for_silence(context, channel),
        *knowledge,
        *_source_channels(context, channel),
        settings.describe_channel(channel),
        settings.describe_server(context),
        *_troubles(context, channel),
    ]
    await context.respond_with_list(lines[0], lines[1:])


async def _knowledge(context: Context, channel: Channel) -> list[str]:
    """Say how much has been learned, and whether there is more to read."""
    known = await context.engine.knowledge(channel, context.bot.sharing.sources(context.place))
    others = f", and {known.shared_count:,} from other channels" if known.shared_count else ""
    lines = [f"I know {counted(known.message_count)} here{others}."]
    if known.is_filtered:
        lines.append(
            "Silent: all that I can think of has a blocked or filtered word. `/shaney block` lists "
            "the blocks, and `/shaney unblock` allows a word."
        )
    elif not known.can_speak:
        lines.append("Silent: too little text to recombine. I'm still listening.")
    if words := known.window_words:
        lines.append(f"I speak from a window of the newest {words:,} words; the rest is kept.")
    is_forum = isinstance(places.channel_of(context.place), discord.ForumChannel)
    backfills = context.engine.history.backfills
    if channel.enabled and (run := backfills.finished(channel.id)):
        lines.append(f"My last reading of history is finished: {backfill_progress(run.backfill)}.")
    if channel.enabled and not is_forum and (unread := await backfills.unread(channel)):
        lines.append(reading.describe_unread(channel.id, unread))
    return lines


def _source_channels(context: Context, channel: Channel) -> Iterator[str]:
    """Say which channels feed this one, and why others do not, naming none that is hidden."""
    if channel.enabled and not channel.shared:
        yield "I draw on this channel alone. `/shaney enable scope:server` shares one voice."
        return
    viewable = context.channels_allowed("view_channel")
    by_obstacle = defaultdict(list)
    for channel_id, obstacle in sorted(context.bot.sharing.others(context.place).items()):
        if channel_id in viewable:
            by_obstacle[obstacle].append(channel_id)
    if channel.enabled:
        feeding = [channel.id, *by_obstacle.pop(None, [])]
        yield f"I draw on {notices.mentions(feeding, room=500)}."
    for obstacle, ids in by_obstacle.items():
        yield f"Not on {notices.mentions(ids, room=120)}, as {obstacle}."


def _reasons_for_silence(context: Context, channel: Channel) -> Iterator[str]:
    if not channel.enabled:
        yield "Silent: not enabled here. `/shaney enable` starts me."
        return
    yield "Enabled here."
    if context.engine.settings.is_paused(channel):
        learning = ", and not learning" if channel.pauses_learning else ""
        yield f"Silent: paused until <t:{channel.paused_until // SECOND}:f>{learning}."
    if context.place.guild.unavailable:
        yield "Silent: I'm waiting for Discord to describe this server's channels and roles again."
    if channel.mode == "listen":
        yield "Silent: I only listen here."
    if missing := places.missing_to_post(context.place):
        yield f"Silent: I'm missing {missing}."
    elif fault := context.bot.posting.fault(channel.id):
        yield f"My last post failed. {fault}."


def _troubles(context: Context, channel: Channel) -> Iterator[str]:
    if fault := context.engine.runtime.health.storage_fault:
        yield f"Storage is failing ({fault}). I'm holding changes until the database recovers."
    for chore in sorted(context.engine.runtime.health.failing_chores):
        yield f"I'm failing at {chore}, and will try again. The host's log has the details."
    if not channel.enabled:
        return
    if channel.timer and context.bot.timers.is_waiting_for_talk(channel.id):
        yield "The timer waits until someone speaks."
    yield from _missing_extras(context, channel)
    yield from _history_troubles(context, channel)
    if run := context.engine.history.backfills.running(channel.id):
        yield f"A backfill is running: {reading.describe_progress(run)}"


def _missing_extras(context: Context, channel: Channel) -> Iterator[str]:
    """Name the missing rights that only posters and reactions need."""
    if channel.mode == "listen" or places.missing_to_see(context.place):
        return
    if missing := places.missing_to_attach(context.place):
        yield f"Without {missing} I can't make posters."
    if missing := places.missing_to_react(context.place):
        yield f"Without {missing} I can't add reactions."


def _history_troubles(context: Context, channel: Channel) -> Iterator[str]:
    state = context.engine.history.pages.states[channel.id]
    if missing := places.missing_to_read_history(context.place):
        yield (
            f"Without {missing} I can't catch up after downtime, or check for what was edited or "
            "deleted meanwhile."
        )
    elif not state.is_caught_up:
        held_up = f" Held up: {state.trouble}. I keep trying." if state.trouble else ""
        yield f"I'm catching up on what I missed.{held_up}"
    elif state.trouble:
        yield f"My check for edits and deletes is held up: {state.trouble}. I keep trying."
    if state.unreadable:
        yield f"I left out {counted(len(state.unreadable))} that I couldn't make sense of."
    if context.engine.runtime.health.fault(threads.health_part(context.guild_id)):
        yield "Discord isn't telling me about a thread, so its messages wait. I keep trying."
