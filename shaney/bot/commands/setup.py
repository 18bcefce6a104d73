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
from shaney.bot.commands import buttons, notices, offers, reading
from shaney.bot.commands.answers import NOT_SAVED
from shaney.bot.commands.context import ADMIN, Context, Interaction, Scope
from shaney.bot.places import GuildChannel
from shaney.engine.history.backfill import RunningBackfill
from shaney.errors import ShaneyError
from shaney.models import Backfill
from shaney.wording import counted

_FIRST_HISTORY = 1000  # Messages.
_SECONDS_FOR_FIRST_HISTORY = 5  # So that whoever sees the notice can try the bot at once.
_NO_HISTORY = "I'm not reading any earlier messages. "
_DISABLED = "an admin disabled it"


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
        raise ShaneyError("Give a channel or `scope:server`, not both.")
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
    if is_by_name:
        if isinstance(channel, discord.CategoryChannel):
            ids = [each.id for each in channel.channels if isinstance(each, GuildChannel)]
            pronoun = "them"
        else:
            ids = [channel.id if channel else context.channel_id]
            pronoun = "it"
        where = f"in {notices.mentions(ids) or 'that category'}"
        later = f" `/shaney enable scope:server` will leave {pronoun} out."
    else:
        channels = context.engine.settings.channels(context.guild_id)
        ids = [each.id for each in channels if each.enabled]
        where = f"in this server ({counted(len(ids), 'channel')})"
        later = ""
    for channel_id in ids:
        context.engine.disable(context.guild_id, channel_id, context.id, is_excluded=is_by_name)
        context.bot.timers.forget(channel_id)
        context.record("disable", channel_id=channel_id)
    await context.respond_once_saved(
        f"I'm off {where}. What I learned is kept until `/shaney reset`.{later}"
    )


async def _enable_one(context: Context, channel: GuildChannel, history: int | None) -> None:
    """Enable a channel and tell its members. If it is this channel, the answer is the notice."""
    if places.missing_to_see(channel):
        raise ShaneyError("I need the View Channel permission there first.")
    if context.engine.settings.enabled(channel.id):
        raise ShaneyError(f"I'm already on in {channel.mention}. `/shaney backfill` reads history.")
    is_forum = isinstance(channel, discord.ForumChannel)
    is_here = context.place == channel or (is_forum and context.channel_id == channel.id)
    if not is_here and (missing := places.missing_to_post(channel)):
        raise ShaneyError(f"I need {missing} there, to tell its members.")
    await context.defer(private=not is_here)

    context.record("enable", channel_id=channel.id)
    unread = reading.describe_skipped(context, [channel]) if history == 0 else []
    if run := _switch_on(context, channel, history):
        await asyncio.wait([run.task], timeout=_SECONDS_FOR_FIRST_HISTORY)
        earlier = f"That includes the latest {counted(run.backfill.most or 0)} from before now. "
    elif history != 0 and (missing := places.missing_to_read_history(channel)):
        earlier = f"I can't read earlier messages without {missing}. "
    else:
        earlier = _NO_HISTORY
    settings = context.engine.settings.channel(context.guild_id, channel.id)
    notice = notices.listening("here", settings.shared, earlier, settings.mode)
    is_saved = await context.engine.runtime.is_saved()

    lines = []
    if is_here:
        await context.respond(notice, private=False)
    elif await context.post_notice(channel, notice):
        lines.append(f"I'm on in {channel.mention}, and have said so there.")
    else:
        lines.append(f"I'm on in {channel.mention}. Please post this there for me:\n\n{notice}\n")
    if missing := places.missing_to_post(channel):
        lines.append(f"To answer mentions I need {missing}.")
    if not is_saved:
        lines.append(NOT_SAVED.strip())
    answer = offers.after_enabling(context, [channel], [run] if run else [], [*lines, *unread])
    if isinstance(answer, buttons.Question):
        await context.respond(answer.text, view=answer.view)
    elif answer:
        await context.respond(answer)


async def _offer_to_enable(
    context: Context, candidates: Sequence[discord.abc.GuildChannel], history: int | None
) -> None:
    """Show which channels would be enabled and shared, and which would not, above a button."""
    board = notices.board(context.place)
    taken, left_out = _choose_channels(context, candidates)
    omissions = [
        f"Left out, as {reason}: {notices.mentions(ids, room=200)}"
        for reason, ids in left_out.items()
    ]
    if _DISABLED in left_out:
        omissions.append("To bring back one that was disabled, run `/shaney enable` in it first.")
    if not taken:
        await context.respond_with_list("There is no channel to add from here.", omissions)
        return
    ids = [channel.id for channel in taken]
    lines = [f"I'll learn, speak and share one voice in {notices.mentions(ids, room=600)}."]
    told = [channel.id for channel in taken if _was_told_here_only(context, channel)]
    if told:
        lines.append(
            f'Members of {notices.mentions(told, room=200)} were told "here only". **Their earlier '
            "messages will be shared too**, and each of those gets a new notice."
        )
    audiences = context.bot.sharing.audiences(board.guild)
    if bots := audiences.bots_with_a_partial_view([*taken, places.channel_of(board)]):
        lines.append(
            f"Other bots see only some of them: {notices.mentions(bots, room=200, kind='@&')}. "
            "**A bridge among those would relay words from the rest.**"
        )
    lines.append(f"{_describe_history(history)}I'll post one notice in {board.mention}.")

    async def enable_shown(press: Context) -> str | buttons.Question:
        # Channels and rights may have changed since, and nothing is taken that was not shown.
        shown = [press.place.guild.get_channel(channel_id) for channel_id in ids]
        remaining, _ = _choose_channels(press, [channel for channel in shown if channel])
        if not remaining:
            return "There is nothing left to add."
        return await _enable_and_share(press, remaining, history)

    button = buttons.red_button(context, ADMIN, enable_shown, "Enable")
    await context.respond_with_list("\n".join(lines), omissions, view=button)


async def _enable_and_share(
    press: Context, taken: list[GuildChannel], history: int | None
) -> str | buttons.Question:
    """Enable and share several channels, post their notices, and return the answer."""
    settings = press.engine.settings
    board = notices.board(press.place)
    told = [channel for channel in taken if _was_told_here_only(press, channel)]
    unread = reading.describe_skipped(press, taken) if history == 0 else []
    runs = []
    this_channel_first = sorted(taken, key=lambda channel: channel.id != press.channel_id)
    for channel in this_channel_first:
        if not settings.enabled(channel.id) and (run := _switch_on(press, channel, history)):
            runs.append(run)
        shared = replace(settings.channel(press.guild_id, channel.id), shared=True)
        settings.save_channel(shared, press.id)
        press.record("enable", "shared", channel.id)
    if runs:
        await asyncio.wait([run.task for run in runs], timeout=_SECONDS_FOR_FIRST_HISTORY)

    where = f"in {notices.mentions([channel.id for channel in taken])}"
    notice = notices.listening(where, is_shared=True, history=_describe_history(history))
    if board in told:
        notice += "\nWhat was said here earlier is now shared too."
    unposted = [] if await press.post_notice(board, notice) else [board.id]
    for channel in told:
        if channel != board and not await press.post_notice(channel, notices.NOW_SHARED):
            unposted.append(channel.id)

    answer = f"I'm on in {counted(len(taken), 'channel')}. Run this again after you add more."
    if unposted:
        where = notices.mentions(unposted, room=200)
        answer += f"\nI couldn't post in {where}. Please tell them:\n\n{notices.NOW_SHARED}\n"
    answer += await press.saving_note()
    return offers.after_enabling(press, taken, runs, [answer, *unread])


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
    return engine.history.backfills.start(
        Backfill(channel.id, context.id, report_to, most=history, place_id=channel.id)
    )


def _choose_channels(
    context: Context, candidates: Sequence[discord.abc.GuildChannel]
) -> tuple[list[GuildChannel], dict[str, list[int]]]:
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
            left_out["it is on and shared already"].append(channel.id)
        elif channel.id != here.id and (difference := audiences.difference(channel, here)):
            left_out[difference].append(channel.id)
        else:
            taken.append(channel)
    return taken, left_out


def _was_told_here_only(context: Context, channel: GuildChannel) -> bool:
    """Whether a channel's members have had a notice that their words stay in it."""
    settings = context.engine.settings.channel(context.guild_id, channel.id)
    return settings.was_ever_enabled and not settings.shared


def _describe_history(history: int | None) -> str:
    most = _FIRST_HISTORY if history is None else history
    if not most:
        return _NO_HISTORY
    return f"In each new channel I read the latest {counted(most)} from before now. "
