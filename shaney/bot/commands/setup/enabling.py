"""/shaney enable and disable, for one channel, a category or the whole server.

Members are always told that Shaney listens. Channels that are enabled together share one voice
and one notice, so only those with the same readers as the present channel are taken.
"""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import discord
from discord import app_commands

from shaney.bot import places
from shaney.bot.client import Client
from shaney.bot.commands import buttons, notices
from shaney.bot.commands.answers import NOT_SAVED
from shaney.bot.commands.context import ADMIN, Context, Interaction, Scope
from shaney.bot.commands.setup import offers, reading
from shaney.bot.places import GuildChannel
from shaney.engine.history.backfill import RunningBackfill
from shaney.errors import ShaneyError
from shaney.models import Backfill
from shaney.translation import Text, joined, language_name, lines, plural, tr

_FIRST_HISTORY = 1000  # Messages.
_SECONDS_FOR_FIRST_HISTORY = 5  # So that whoever sees the notice can try the bot at once.
_NO_HISTORY = tr("I'm not reading any earlier messages.")
_DISABLED = tr("An admin disabled it.")


class _ChannelOption(app_commands.Transformer[Client]):
    """An option that takes a category or a channel.

    Media channels are left out, as Discord's API description omits them.
    """

    @property
    def type(self) -> discord.AppCommandOptionType:
        return discord.AppCommandOptionType.channel

    @property
    def channel_types(self) -> list[discord.ChannelType]:
        kinds = ("text", "news", "voice", "stage_voice", "forum", "category")
        return [discord.ChannelType[kind] for kind in kinds]

    async def transform(
        self, _: Interaction, value: app_commands.AppCommandChannel, /
    ) -> GuildChannel | discord.CategoryChannel:
        channel = value.resolve()
        if isinstance(channel, GuildChannel | discord.CategoryChannel):
            return channel
        raise app_commands.TransformerError(value, self.type, self)


ChannelOption = app_commands.Transform[GuildChannel | discord.CategoryChannel, _ChannelOption]


@app_commands.command(
    description="Start learning and speaking in a channel, or all over the server"
)
@app_commands.describe(
    channel="A channel or a category; this channel, if left out",
    history="How many earlier messages to read the first time: 1,000 if left out, 0 for none",
    scope="server: every channel with the same readers as this one, with one shared voice",
)
async def enable(
    interaction: Interaction,
    channel: ChannelOption | None = None,
    history: app_commands.Range[int, 0, 10_000_000] | None = None,
    scope: Scope = "channel",
) -> None:
    context = Context.of(interaction)
    context.require(ADMIN)
    if isinstance(channel, discord.CategoryChannel):
        await _offer_to_enable(context, channel.channels, history)
    elif scope == "server" and channel:
        raise ShaneyError(tr("Give a channel or `scope:server`, not both."))
    elif scope == "server":
        await _offer_to_enable(context, context.place.guild.channels, history)
    else:
        await _enable_one(context, channel or places.channel_of(context.place), history)


@app_commands.command(description="Stop learning and speaking in a channel, but keep its data")
@app_commands.describe(
    channel="A channel or a category; this channel, if left out", scope="server: everywhere"
)
async def disable(
    interaction: Interaction, channel: ChannelOption | None = None, scope: Scope = "channel"
) -> None:
    context = Context.of(interaction)
    context.require(ADMIN)
    is_by_name = scope == "channel" or channel is not None
    if isinstance(channel, discord.CategoryChannel):
        ids = [each.id for each in channel.channels if isinstance(each, GuildChannel)]
        if not ids:
            raise ShaneyError(tr("That category has no channels."))
    elif is_by_name:
        ids = [channel.id if channel else context.channel_id]
    else:
        ids = [
            each.id for each in context.engine.settings.channels(context.guild_id) if each.enabled
        ]
    for channel_id in ids:
        context.engine.disable(context.guild_id, channel_id, context.id, is_excluded=is_by_name)
        context.bot.timers.forget(channel_id)
        context.record("disable", channel_id=channel_id)
    kept = tr("What I learned is kept until `/shaney reset`.")
    if is_by_name:
        off = tr("I'm off in {channels}.", channels=notices.mentions(ids))
        answer = joined(off, kept, tr("`/shaney enable scope:server` will leave that out."))
    else:
        off = plural(
            "I'm off in this server ({count} channel).",
            "I'm off in this server ({count} channels).",
            len(ids),
        )
        answer = joined(off, kept)
    await context.respond_once_saved(answer)


async def _enable_one(context: Context, channel: GuildChannel, history: int | None) -> None:
    """Enable a channel and tell its members. If it is this channel, the answer is the notice."""
    if places.missing_to_see(channel):
        raise ShaneyError(tr("I need the View Channel permission there first."))
    if context.engine.settings.enabled(channel.id):
        raise ShaneyError(
            tr(
                "I'm already on in {channel}. `/shaney backfill` reads history.",
                channel=channel.mention,
            )
        )
    is_forum = isinstance(channel, discord.ForumChannel)
    is_here = context.place == channel or (is_forum and context.channel_id == channel.id)
    if not is_here and (missing := places.missing_to_post(channel)):
        raise ShaneyError(
            tr("I need the {permission} permission there, to tell its members.", permission=missing)
        )
    await context.defer(private=not is_here)

    language = _settle_language(context)
    context.record("enable", channel_id=channel.id)
    unread = reading.describe_skipped(context, [channel]) if history == 0 else None
    if run := _switch_on(context, channel, history):
        await asyncio.wait([run.task], timeout=_SECONDS_FOR_FIRST_HISTORY)
        earlier = plural(
            "I also read the latest {count} message from before now.",
            "I also read the latest {count} messages from before now.",
            run.backfill.most or 0,
        )
    elif history != 0 and (missing := places.missing_to_read_history(channel)):
        earlier = tr(
            "I can't read earlier messages without the {permission} permission.", permission=missing
        )
    else:
        earlier = _NO_HISTORY
    settings = context.engine.settings.channel(context.guild_id, channel.id)
    notice = notices.listening_here(settings, earlier)
    is_saved = await context.engine.is_saved()

    said = []
    if is_here:
        await context.respond(notice, private=False)
    elif await context.post_notice(channel, notice):
        said.append(tr("I'm on in {channel}, and have said so there.", channel=channel.mention))
    else:
        said.append(tr("I'm on in {channel}, but couldn't say so there.", channel=channel.mention))
        said.append(context.ask_to_post(notice))
    if missing := places.missing_to_post(channel):
        said.append(
            tr("To answer mentions I need the {permission} permission.", permission=missing)
        )
    lead = lines(*said, None if is_saved else NOT_SAVED, language, unread)
    answer = offers.after_enabling(context, [channel], [run] if run else [], lead)
    await context.respond(answer.text, view=answer.view)


async def _offer_to_enable(
    context: Context, candidates: Sequence[discord.abc.GuildChannel], history: int | None
) -> None:
    """Show which channels would be enabled and shared, and which would not, above a button."""
    board = notices.board(context.place)
    taken, left_out = _choose_channels(context, candidates)
    omissions = [
        joined(tr("Left out: {channels}.", channels=notices.mentions(ids, room=200)), reason)
        for reason, ids in left_out.items()
    ]
    if _DISABLED in left_out:
        omissions.append(
            tr("To bring back one that was disabled, run `/shaney enable` in it first.")
        )
    if not taken:
        await context.respond_with_list(tr("There is no channel to add from here."), omissions)
        return
    ids = [channel.id for channel in taken]
    plan = [
        tr(
            "I'll learn, speak and share one voice in {channels}.",
            channels=notices.mentions(ids, room=600),
        )
    ]
    told = [channel.id for channel in taken if _was_told_here_only(context, channel)]
    if told:
        plan.append(
            tr(
                'Members of {channels} were told "here only". **Their earlier messages will be '
                "shared too**, and each of those gets a new notice.",
                channels=notices.mentions(told, room=200),
            )
        )
    audiences = context.bot.sharing.audiences(board.guild)
    if bots := audiences.bots_with_a_partial_view([*taken, places.channel_of(board)]):
        plan.append(
            tr(
                "Other bots see only some of them: {roles}. **A bridge among those would relay "
                "words from the rest.**",
                roles=notices.mentions(bots, room=200, kind="@&"),
            )
        )
    where = tr("I'll post one notice in {channel}.", channel=board.mention)
    plan.append(joined(_describe_history(history), where))

    async def enable_shown(press: Context) -> Text | buttons.Question:
        # Channels and rights may have changed since, and nothing is taken that was not shown.
        shown = [press.place.guild.get_channel(channel_id) for channel_id in ids]
        remaining, _ = _choose_channels(press, [channel for channel in shown if channel])
        if not remaining:
            return tr("There is nothing left to add.")
        return await _enable_and_share(press, remaining, history)

    button = buttons.red_button(context, ADMIN, enable_shown, tr("Enable"))
    await context.respond_with_list(lines(*plan), omissions, view=button)


async def _enable_and_share(
    press: Context, taken: list[GuildChannel], history: int | None
) -> Text | buttons.Question:
    """Enable and share several channels, post their notices, and return the answer."""
    settings = press.engine.settings
    board = notices.board(press.place)
    told = [channel for channel in taken if _was_told_here_only(press, channel)]
    language = _settle_language(press)
    unread = reading.describe_skipped(press, taken) if history == 0 else None
    runs = []
    this_channel_first = sorted(taken, key=lambda channel: channel.id != press.channel_id)
    for channel in this_channel_first:
        if not settings.enabled(channel.id) and (run := _switch_on(press, channel, history)):
            runs.append(run)
        shared = replace(settings.channel(press.guild_id, channel.id), shared=True)
        settings.save_channel(shared, press.id)
        press.record("enable", tr("Shared: yes."), channel.id)
    if runs:
        await asyncio.wait([run.task for run in runs], timeout=_SECONDS_FOR_FIRST_HISTORY)

    notice = notices.listening_in([channel.id for channel in taken], _describe_history(history))
    if board in told:
        notice = lines(notice, tr("What was said here earlier is now shared too."))
    unposted = [] if await press.post_notice(board, notice) else [board.id]
    for channel in told:
        if channel != board and not await press.post_notice(channel, notices.NOW_SHARED):
            unposted.append(channel.id)

    said = [
        plural(
            "I'm on in {count} channel. Run this again after you add more.",
            "I'm on in {count} channels. Run this again after you add more.",
            len(taken),
        )
    ]
    if unposted:
        said.append(
            tr("I couldn't post in {channels}.", channels=notices.mentions(unposted, room=200))
        )
        said.append(press.ask_to_post(notices.NOW_SHARED))
    lead = lines(*said, await press.saving_note(), language, unread)
    return offers.after_enabling(press, taken, runs, lead)


def _settle_language(context: Context) -> Text:
    """Give a server the language of the admin who first enables Shaney, and say which it has."""
    settings = context.engine.settings
    server = settings.server(context.guild_id)
    is_first = not any(channel.was_ever_enabled for channel in settings.channels(server.id))
    if is_first and server.language is None:
        settings.save_server(replace(server, language=context.language))
    return tr(
        "The language of my public notices is {language}. `/shaney server language:` changes it.",
        language=language_name(settings.language(server.id)),
    )


def _switch_on(
    context: Context, channel: GuildChannel, history: int | None
) -> RunningBackfill | None:
    """Enable a channel, and return the backfill of its history if one was started."""
    engine = context.engine
    if history is None:
        is_first_time = not engine.settings.channel(context.guild_id, channel.id).was_ever_enabled
        history = _FIRST_HISTORY if is_first_time else 0
    enabled = engine.enable(context.guild_id, channel.id, context.id)
    if not history or not enabled.learns or places.missing_to_read_history(channel):
        return None
    # No room hears of it but the one where the admin asked.
    report_to = context.place.id if channel.id == context.channel_id else None
    return engine.backfills.start(
        Backfill(channel.id, context.id, report_to, most=history, place_id=channel.id)
    )


def _choose_channels(
    context: Context, candidates: Sequence[discord.abc.GuildChannel]
) -> tuple[list[GuildChannel], dict[Text, list[int]]]:
    """Return the channels that can join this one, and the ids of the others by the reason.

    A channel that the caller cannot view is in neither.
    """
    here = places.channel_of(context.place)
    audiences = context.bot.sharing.audiences(here.guild)
    viewable = context.channels_allowed(ADMIN)
    taken = []
    left_out = defaultdict(list)
    for channel in candidates:
        if not isinstance(channel, GuildChannel) or channel.id not in viewable:
            continue
        settings = context.engine.settings.channel(context.guild_id, channel.id)
        if settings.is_excluded:
            left_out[_DISABLED].append(channel.id)
        elif settings.enabled and settings.shared:
            left_out[tr("It is on and shared already.")].append(channel.id)
        elif channel.id != here.id and (difference := audiences.difference(channel, here)):
            left_out[difference].append(channel.id)
        else:
            taken.append(channel)
    return taken, left_out


def _was_told_here_only(context: Context, channel: GuildChannel) -> bool:
    """Whether a channel's members have had a notice that their words stay in it."""
    settings = context.engine.settings.channel(context.guild_id, channel.id)
    return settings.was_ever_enabled and not settings.shared


def _describe_history(history: int | None) -> Text:
    most = _FIRST_HISTORY if history is None else history
    if not most:
        return _NO_HISTORY
    return plural(
        "In each new channel I read the latest {count} message from before now.",
        "In each new channel I read the latest {count} messages from before now.",
        most,
    )
