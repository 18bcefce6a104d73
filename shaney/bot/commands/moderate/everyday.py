"""/shaney pause, ignore, unignore and log: a moderator's everyday commands."""

from dataclasses import replace
from itertools import groupby
from operator import attrgetter

import discord
from discord import app_commands

from shaney.bot import outbox
from shaney.bot.commands import notices
from shaney.bot.commands.context import MODERATOR, Context, Interaction, Scope
from shaney.bot.commands.moderate.erasing import offer_to_forget
from shaney.bot.messages import is_ignored
from shaney.clock import MINUTE
from shaney.errors import ShaneyError
from shaney.models import Channel, LogEntry, Selection
from shaney.translation import Text, joined, plural, tr, verbatim

MemberOrRole = discord.Member | discord.User | discord.Role


@app_commands.command(description="Keep quiet for a while")
@app_commands.describe(
    minutes="For how long; 0 resumes",
    scope="This channel, if left out",
    learn="False also stops the learning, for good, of what is written meanwhile",
)
async def pause(
    interaction: Interaction,
    minutes: app_commands.Range[int, 0, 525_600],
    scope: Scope = "channel",
    learn: bool = True,
) -> None:
    context = Context.of(interaction)
    context.require(MODERATOR)
    settings = context.engine.settings
    channels = _channels_to_pause(context, scope)
    until = context.engine.now() + minutes * MINUTE if minutes else 0
    stricter = 0
    for channel in channels:
        asked = replace(channel, paused_until=until, pauses_learning=not learn)
        paused = asked
        if scope == "server" and minutes and settings.is_paused(channel):
            # Pausing the whole server never weakens a pause that a channel already has.
            paused = replace(
                channel,
                paused_until=max(until, channel.paused_until),
                pauses_learning=channel.pauses_learning or not learn,
            )
        if paused != asked:
            stricter += 1
        settings.save_channel(paused, context.id)
    if scope == "server":
        _pause_elsewhere(context, until)

    outcome = _describe_pause(until, learn, stricter)
    if scope == "server":
        reach = plural(
            "This is for {count} channel.", "This is for {count} channels.", len(channels)
        )
        outcome = joined(reach, outcome)
    context.record("pause", outcome, context.channel_id if scope == "channel" else None)
    await context.respond_once_saved(outcome)


@app_commands.command(description="Neither learn from nor answer a member or role, or list them")
@app_commands.describe(who="Leave it out for the list")
async def ignore(interaction: Interaction, who: MemberOrRole | None = None) -> None:
    context = Context.of(interaction)
    context.require(MODERATOR)
    if who is None:
        context.require_server_moderator()
        server = context.engine.settings.server(context.guild_id)
        names = [f"<@{user_id}>" for user_id in sorted(server.ignored_members)]
        names += [f"<@&{role_id}>" for role_id in sorted(server.ignored_roles)]
        await context.respond_with_list(
            tr("I ignore:") if names else tr("I ignore nobody."), list(map(verbatim, names))
        )
        return
    if who.id == context.guild_id:  # The id of the role @everyone.
        raise ShaneyError(tr("That is everyone. `/shaney pause` or `/shaney disable` does that."))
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


@app_commands.command(description="Learn from and answer a member or role again")
@app_commands.describe(who="One that is ignored")
async def unignore(interaction: Interaction, who: MemberOrRole) -> None:
    context = Context.of(interaction)
    context.require_server_moderator()
    if not _set_ignored(context, who, ignored=False):
        raise ShaneyError(tr("I wasn't ignoring them. `/shaney ignore` lists those I do."))
    context.record("unignore", verbatim(who.mention))
    if not isinstance(who, discord.Role) and is_ignored(context.engine, context.guild_id, who):
        await context.respond_once_saved(
            tr(
                "I still ignore {who}, for a role of theirs. `/shaney ignore` lists those.",
                who=who.mention,
            )
        )
    else:
        await context.respond_once_saved(
            tr("I learn from {who} again, from now on.", who=who.mention)
        )


@app_commands.command(description="Who changed or erased what here, and when")
async def log(interaction: Interaction) -> None:
    context = Context.of(interaction)
    context.require(MODERATOR)
    await context.defer()
    # Only an administrator could surely see the channels that have since been deleted.
    allowed = None
    if not interaction.permissions.administrator:
        allowed = context.channels_allowed(MODERATOR)
        if context.moderates_server:
            allowed.add(context.guild_id)  # The entries about the whole server.
    entries = await context.engine.audit.entries(context.guild_id, allowed)
    heading = (
        tr("The latest changes, newest first:")
        if entries
        else tr("Nothing has been changed lately.")
    )
    groups = groupby(entries, attrgetter("id", "command", "detail"))
    await context.respond_with_list(heading, [_log_line(list(group)) for _, group in groups])


def _channels_to_pause(context: Context, scope: Scope) -> list[Channel]:
    """This channel, or all the enabled ones that the caller moderates."""
    if scope == "channel":
        return [context.enabled_channel()]
    moderated = context.channels_allowed(MODERATOR)
    channels = [
        channel
        for channel in map(context.engine.settings.enabled, moderated)
        if channel is not None
    ]
    if not channels:
        raise ShaneyError(tr("I'm not on in any channel that you moderate."))
    return channels


def _describe_pause(until: int, learns: bool, stricter: int) -> Text:
    if not until:
        return tr("Resumed.")
    exceptions = plural(
        "A longer or stricter pause stays in {count} channel.",
        "A longer or stricter pause stays in {count} channels.",
        stricter,
    )
    return joined(
        tr("Paused until {time}.", time=outbox.timestamp(until)),
        tr("Learning goes on as before.")
        if learns
        else tr("I learn nothing that is written until then."),
        exceptions if stricter else None,
    )


def _pause_elsewhere(context: Context, until: int) -> None:
    """Have a server's pause reach the channels where Shaney is not enabled, or end it there."""
    server = context.engine.settings.server(context.guild_id)
    if until > server.paused_until or (not until and context.moderates_server):
        context.engine.settings.save_server(replace(server, paused_until=until))


def _set_ignored(context: Context, who: MemberOrRole, *, ignored: bool) -> bool:
    """Start or stop ignoring a member or role, and return whether that changed anything."""

    def updated(ids: frozenset[int]) -> frozenset[int]:
        return ids | {who.id} if ignored else ids - {who.id}

    before = context.engine.settings.server(context.guild_id)
    if isinstance(who, discord.Role):
        after = replace(before, ignored_roles=updated(before.ignored_roles))
    else:
        after = replace(before, ignored_members=updated(before.ignored_members))
    context.engine.settings.save_server(after)
    return after != before


def _log_line(entries: list[LogEntry]) -> Text:
    """Describe one use of a command, with all the channels in which it did the same thing."""
    entry = entries[0]
    deed = verbatim(f"{outbox.timestamp(entry.time)} <@{entry.user_id}> `{entry.command}`")
    if entry.channel_id != entry.guild_id:
        deed = joined(deed, notices.mentions([each.channel_id for each in entries], room=200))
    return joined(deed, verbatim(entry.detail) if entry.detail else None, separator=": ")
