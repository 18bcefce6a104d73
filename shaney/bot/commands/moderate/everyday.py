"""/shaney pause, ignore, unignore and log: a moderator's everyday commands."""

from dataclasses import replace
from itertools import groupby
from operator import attrgetter

import discord
from discord.app_commands import Range

from shaney.bot import outbox
from shaney.bot.commands import notices
from shaney.bot.commands.context import MODERATOR, Context, Scope, command
from shaney.bot.commands.moderate.erasing import offer_to_forget
from shaney.bot.messages import is_ignored
from shaney.clock import MINUTE
from shaney.errors import user_error
from shaney.models import LogEntry, Selection
from shaney.translation import Text, joined, plural, tr, verbatim

MemberOrRole = discord.Member | discord.User | discord.Role


@command(
    "Keep quiet for a while",
    MODERATOR,
    minutes="For how long; 0 resumes",
    scope="This channel, if left out",
    learn="False also stops the learning, for good, of what is written meanwhile",
)
async def pause(
    context: Context, minutes: Range[int, 0, 525_600], scope: Scope = "channel", learn: bool = True
) -> None:
    until = context.engine.now() + minutes * MINUTE if minutes else 0
    if scope == "server":
        outcome = _pause_server(context, until, learn)
    else:
        paused = replace(context.enabled_channel(), paused_until=until, pauses_learning=not learn)
        context.engine.settings.save_channel(paused, context.id)
        outcome = _describe_pause(until, learn)
    context.record("pause", outcome, context.channel_id if scope == "channel" else 0)
    await context.respond_once_saved(outcome)


@command(
    "Neither learn from nor answer a member or role, or list them",
    MODERATOR,
    who="Leave it out for the list",
)
async def ignore(context: Context, who: MemberOrRole | None = None) -> None:
    if who is None:
        context.require_server_moderator()
        names = [verbatim(f"<@{each}>") for each in sorted(context.server.ignored_members)]
        names += [verbatim(f"<@&{each}>") for each in sorted(context.server.ignored_roles)]
        await context.respond_with_list(tr("I ignore:") if names else tr("I ignore nobody."), names)
        return
    if who.id == context.guild_id:  # The id of the role @everyone.
        raise user_error("That is everyone. `/shaney pause` or `/shaney disable` does that.")
    _set_ignored(context, who, ignored=True)
    context.record("ignore", verbatim(who.mention))
    done = joined(
        tr("I won't learn from or answer {who} in this server.", who=who.mention),
        await context.saving_note(),
    )
    kept = joined(done, tr("What I have already learned from them stays in use."))
    if isinstance(who, discord.Role):
        await context.respond(joined(kept, tr("`/shaney forget` erases it, by member or by time.")))
        return
    theirs = Selection(await context.channels_in_scope("server", MODERATOR), author_id=who.id)
    if not await offer_to_forget(context, theirs, lead=joined(kept, tr("I can `forget` it now."))):
        await context.respond(joined(done, tr("I keep nothing of theirs in your channels.")))


@command("Learn from and answer a member or role again", who="One that is ignored")
async def unignore(context: Context, who: MemberOrRole) -> None:
    context.require_server_moderator()
    if not _set_ignored(context, who, ignored=False):
        raise user_error("I wasn't ignoring them. `/shaney ignore` lists those I do.")
    context.record("unignore", name := verbatim(who.mention))
    answer = tr("I learn from {who} again, from now on.", who=name)
    if not isinstance(who, discord.Role) and is_ignored(context.engine, context.guild_id, who):
        answer = tr(
            "I still ignore {who}, for a role of theirs. `/shaney ignore` lists those.", who=name
        )
    await context.respond_once_saved(answer)


@command("Who changed or erased what here, and when", MODERATOR)
async def log(context: Context) -> None:
    await context.defer()
    # Only an administrator could surely see the channels that have since been deleted.
    allowed = None
    if not context.interaction.permissions.administrator:
        allowed = context.channels_allowed(MODERATOR)
        if context.moderates_server:
            allowed.add(context.guild_id)  # The entries about the whole server.
    entries = await context.engine.audit.entries(context.guild_id, allowed)
    nothing = tr("Nothing has been changed lately.")
    heading = tr("The latest changes, newest first:") if entries else nothing
    groups = groupby(entries, attrgetter("id", "command", "detail"))
    await context.respond_with_list(heading, [_log_line(list(group)) for _, group in groups])


def _pause_server(context: Context, until: int, learn: bool) -> Text:
    """Pause the channels that the caller moderates, but weaken no pause that one already has."""
    settings = context.engine.settings
    channels = list(filter(None, map(settings.enabled, context.channels_allowed(MODERATOR))))
    if not channels:
        raise user_error("I'm not on in any channel that you moderate.")
    stricter = 0
    for channel in channels:
        paused = asked = replace(channel, paused_until=until, pauses_learning=not learn)
        if until and settings.is_paused(channel):
            paused = replace(
                channel,
                paused_until=max(until, channel.paused_until),
                pauses_learning=channel.pauses_learning or not learn,
            )
        stricter += paused != asked
        settings.save_channel(paused, context.id)
    if until > context.server.paused_until or (not until and context.moderates_server):
        context.change_server(paused_until=until)  # For the channels that are not enabled.

    reach = plural("This is for {count} channel.", "This is for {count} channels.", len(channels))
    exceptions = plural(
        "A longer or stricter pause stays in {count} channel.",
        "A longer or stricter pause stays in {count} channels.",
        stricter,
    )
    return joined(reach, _describe_pause(until, learn), exceptions if stricter else None)


def _describe_pause(until: int, learn: bool) -> Text:
    if not until:
        return tr("Resumed.")
    paused = tr("Paused until {time}.", time=outbox.timestamp(until))
    if learn:
        return joined(paused, tr("Learning goes on as before."))
    return joined(paused, tr("I learn nothing that is written until then."))


def _set_ignored(context: Context, who: MemberOrRole, *, ignored: bool) -> bool:
    """Start or stop ignoring a member or role, and return whether that changed anything."""
    field = "ignored_roles" if isinstance(who, discord.Role) else "ignored_members"
    ids = getattr(context.server, field)
    context.change_server(**{field: ids | {who.id} if ignored else ids - {who.id}})
    return (who.id in ids) != ignored


def _log_line(entries: list[LogEntry]) -> Text:
    """Describe one use of a command, with all the channels in which it did the same thing."""
    entry = entries[0]
    line = verbatim(f"{outbox.timestamp(entry.time)} <@{entry.user_id}> `{entry.command}`")
    if entry.channel_id != entry.guild_id:
        line = joined(line, notices.mentions([each.channel_id for each in entries], room=200))
    return joined(line, verbatim(entry.detail) if entry.detail else None, separator=": ")
