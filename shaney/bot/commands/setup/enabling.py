"""/shaney enable and disable, for one channel, a category or the whole server.

Members are always told that Shaney listens. Channels that are enabled together share one voice
and one notice, so only those with the same readers as the present channel are taken.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import get_args

import discord
from discord.app_commands import Range, Transform
from discord.app_commands.transformers import BaseChannelTransformer

from shaney.bot import places
from shaney.bot.client import Client
from shaney.bot.commands import buttons, notices
from shaney.bot.commands.answers import NOT_SAVED
from shaney.bot.commands.context import ADMIN, Context, Scope, command
from shaney.bot.commands.setup import reading, settings
from shaney.bot.places import GuildChannel
from shaney.engine.history.backfill import RunningBackfill
from shaney.errors import user_error
from shaney.translation import Text, joined, language_name, lines, plural, tr

_FIRST_HISTORY = 1000  # Messages.
_SECONDS_FOR_FIRST_HISTORY = 5  # So that whoever sees the notice can try the bot at once.
_NO_HISTORY = tr("I'm not reading any earlier messages.")
_DISABLED = tr("An admin disabled it.")


class _ChannelOption(BaseChannelTransformer[Client]):
    """An option that leaves out media channels, as Discord's API description omits them."""

    @property
    def channel_types(self) -> list[discord.ChannelType]:
        return [kind for kind in super().channel_types if kind != discord.ChannelType.media]


Runs = list[RunningBackfill]
_ChannelOrCategory = GuildChannel | discord.CategoryChannel
ChannelOption = Transform[_ChannelOrCategory, _ChannelOption(*get_args(_ChannelOrCategory))]


@command(
    "Start learning and speaking in a channel, or all over the server",
    ADMIN,
    channel="A channel or a category; this channel, if left out",
    history="How many earlier messages to read the first time: 1,000 if left out, 0 for none",
    scope="server: every channel with the same readers as this one, with one shared voice",
)
async def enable(
    context: Context,
    channel: ChannelOption | None = None,
    history: Range[int, 0, 10_000_000] | None = None,
    scope: Scope = "channel",
) -> None:
    if isinstance(channel, discord.CategoryChannel):
        await _offer_to_enable(context, channel.channels, history)
    elif scope == "server" and channel:
        raise user_error("Give a channel or `scope:server`, not both.")
    elif scope == "server":
        await _offer_to_enable(context, context.place.guild.channels, history)
    else:
        await _enable_one(context, channel or places.channel_of(context.place), history)


@command(
    "Stop learning and speaking in a channel, but keep its data",
    ADMIN,
    channel="A channel or a category; this channel, if left out",
    scope="server: everywhere",
)
async def disable(
    context: Context, channel: ChannelOption | None = None, scope: Scope = "channel"
) -> None:
    is_by_name = scope == "channel" or channel is not None
    if isinstance(channel, discord.CategoryChannel):
        ids = [each.id for each in channel.channels if isinstance(each, GuildChannel)]
        if not ids:
            raise user_error("That category has no channels.")
    elif is_by_name:
        ids = [channel.id if channel else context.channel_id]
    else:
        known = context.engine.settings.channels(context.guild_id)
        ids = [each.id for each in known if each.enabled]
    for channel_id in ids:
        context.engine.disable(context.guild_id, channel_id, context.id, is_excluded=is_by_name)
        context.bot.timers.forget(channel_id)
        context.record("disable", channel_id=channel_id)
    kept = tr("What I learned is kept until `/shaney reset`.")
    hint = tr("`/shaney enable scope:server` will leave that out.")
    named = tr("I'm off in {channels}.", channels=notices.mentions(ids))
    everywhere = plural(
        "I'm off in this server ({count} channel).",
        "I'm off in this server ({count} channels).",
        len(ids),
    )
    answer = joined(named, kept, hint) if is_by_name else joined(everywhere, kept)
    await context.respond_once_saved(answer)


async def _enable_one(context: Context, channel: GuildChannel, history: int | None) -> None:
    """Enable a channel and tell its members. If it is this channel, the answer is the notice."""
    name = channel.mention
    if places.missing(channel):
        raise user_error("I need the View Channel permission there first.")
    if context.engine.settings.enabled(channel.id):
        raise user_error(
            "I'm already on in {channel}. `/shaney backfill` reads history.", channel=name
        )
    is_forum = isinstance(channel, discord.ForumChannel)
    is_here = context.place == channel or (is_forum and context.channel_id == channel.id)
    if not is_here and (missing := places.missing_to_post(channel)):
        raise user_error(
            "I need the {permission} permission there, to tell its members.", permission=missing
        )
    await context.defer(private=not is_here)

    context.record("enable", channel_id=channel.id)
    runs, skipped_ids = await _switch_on(context, [channel], history)
    if runs:
        earlier = plural(
            "I also read the latest {count} message from before now.",
            "I also read the latest {count} messages from before now.",
            runs[0].backfill.most or 0,
        )
    else:
        earlier = (history != 0 and reading.lacking_right(channel)) or _NO_HISTORY
    notice = notices.listening_here(context.settings_of(channel.id), earlier)
    is_saved = await context.engine.is_saved()

    said: list[Text] = []
    if is_here:
        await context.respond(notice, private=False)
    elif await context.post_notice(channel, notice):
        said.append(tr("I'm on in {channel}, and have said so there.", channel=name))
    else:
        said.append(tr("I'm on in {channel}, but couldn't say so there.", channel=name))
        said.append(context.ask_to_post(notice))
    if right := places.missing_to_post(channel):
        said.append(tr("To answer mentions I need the {permission} permission.", permission=right))
    if not is_saved:
        said.append(NOT_SAVED)
    await context.respond(*_answer(context, said, [channel.id], runs, skipped_ids))


async def _offer_to_enable(
    context: Context, candidates: Iterable[discord.abc.GuildChannel], history: int | None
) -> None:
    """Show which channels would be enabled and shared, and which would not, above a button."""
    board = notices.board(context.place)
    await context.defer()
    taken, left_out = _choose_channels(context, candidates)
    omissions = [
        joined(tr("Left out: {channels}.", channels=notices.mentions(ids, room=200)), reason)
        for reason, ids in left_out.items()
    ]
    if _DISABLED in left_out:
        hint = tr("To bring back one that was disabled, run `/shaney enable` in it first.")
        omissions.append(hint)
    if not taken:
        await context.respond_with_list(tr("There is no channel to add from here."), omissions)
        return
    ids = [channel.id for channel in taken]
    listed = notices.mentions(ids, room=600)
    plan = tr("I'll learn, speak and share one voice in {channels}.", channels=listed)
    told = [channel.id for channel in taken if _was_told_here_only(context, channel)]
    retelling = tr(
        'Members of {channels} were told "here only". **Their earlier messages will be shared '
        "too**, and each of those gets a new notice.",
        channels=notices.mentions(told, room=200),
    )
    audiences = context.bot.sharing.audiences(board.guild)
    bots = await audiences.bots_with_a_partial_view([*taken, places.channel_of(board)])
    bridges = tr(
        "Other bots see only some of them: {roles}. **A bridge among those would relay words from "
        "the rest.**",
        roles=notices.mentions(bots, room=200, kind="@&"),
    )
    where = tr("I'll post one notice in {channel}.", channel=board.mention)
    plan = lines(plan, retelling if told else None, bridges if bots else None)
    plan = lines(plan, joined(_describe_history(history), where))
    button = buttons.red_button(context, ADMIN, partial(_enable_all, ids, history), tr("Enable"))
    await context.respond_with_list(plan, omissions, view=button)


async def _enable_all(
    shown_ids: list[int], history: int | None, press: Context
) -> Text | buttons.Question:
    # Channels and rights may have changed since, and nothing is taken that was not shown.
    taken, _ = _choose_channels(press, filter(None, map(press.place.guild.get_channel, shown_ids)))
    if not taken:
        return tr("There is nothing left to add.")
    ids = [channel.id for channel in taken]
    board = notices.board(press.place)
    told = [channel for channel in taken if _was_told_here_only(press, channel)]
    runs, skipped_ids = await _switch_on(press, taken, history, share=True)

    notice = notices.listening_in(ids, _describe_history(history))
    if board in told:
        notice = lines(notice, tr("What was said here earlier is now shared too."))
    unposted = [] if await press.post_notice(board, notice) else [board.id]
    for channel in told:
        if channel != board and not await press.post_notice(channel, notices.NOW_SHARED):
            unposted.append(channel.id)

    said = plural(
        "I'm on in {count} channel. Run this again after you add more.",
        "I'm on in {count} channels. Run this again after you add more.",
        len(taken),
    )
    if unposted:
        failed = tr("I couldn't post in {channels}.", channels=notices.mentions(unposted, room=200))
        said = lines(said, failed, press.ask_to_post(notices.NOW_SHARED))
    return _answer(press, [said, await press.saving_note()], ids, runs, skipped_ids)


async def _switch_on(
    context: Context, channels: list[GuildChannel], history: int | None, *, share: bool = False
) -> tuple[Runs, list[int]]:
    """Enable channels, and return their backfills and the ids of those whose history is skipped."""
    engine = context.engine
    is_first = not any(each.was_ever_enabled for each in engine.settings.channels(context.guild_id))
    if is_first and context.server.language is None:
        context.change_server(language=context.language)

    runs, skipped_ids = [], []
    this_channel_first = sorted(channels, key=lambda channel: channel.id != context.channel_id)
    for channel in this_channel_first:
        before = context.settings_of(channel.id)
        is_new = not before.was_ever_enabled
        limit = _FIRST_HISTORY if history is None and is_new else history
        if not before.enabled:
            engine.enable(context.guild_id, channel.id, context.id)
            if limit and not reading.obstacle(context, channel.id, limit):
                runs.append(reading.start(context, channel.id, limit))
        if limit == 0 and is_new and channel.last_message_id:
            skipped_ids.append(channel.id)
        if share:
            shared = replace(context.settings_of(channel.id), shared=True)
            engine.settings.save_channel(shared, context.id)
            context.record("enable", tr("Shared: yes."), channel.id)
    if runs:
        await asyncio.wait([run.task for run in runs], timeout=_SECONDS_FOR_FIRST_HISTORY)
    return runs, skipped_ids


def _answer(
    context: Context, lead: Iterable[Text | None], ids: list[int], runs: Runs, skipped: list[int]
) -> buttons.Question:
    """Make the admin's private answer. If history is still being read, another will follow."""
    language = tr(
        "The language of my public notices is {language}. `/shaney server language:` changes it.",
        language=language_name(context.engine.settings.language(context.guild_id)),
    )
    if reading.is_under_way(runs):
        context.engine.tasks.spawn(reading.report(context, runs))
    text = lines(*lead, language, reading.describe(runs) if runs else None)
    offers = reading.offers(runs, skipped) + settings.offers(context, ids)
    return buttons.with_offers(context, text, offers)


def _choose_channels(
    context: Context, candidates: Iterable[discord.abc.GuildChannel]
) -> tuple[list[GuildChannel], dict[Text, list[int]]]:
    """Split the channels that the caller sees: those that can join, and the rest by reason."""
    here = places.channel_of(context.place)
    audiences = context.bot.sharing.audiences(here.guild)
    viewable = context.channels_allowed(ADMIN)
    taken = []
    left_out = defaultdict(list)
    for channel in candidates:
        if not isinstance(channel, GuildChannel) or channel.id not in viewable:
            continue
        known = context.settings_of(channel.id)
        if known.is_excluded:
            left_out[_DISABLED].append(channel.id)
        elif known.enabled and known.shared:
            left_out[tr("It is on and shared already.")].append(channel.id)
        elif channel.id != here.id and (difference := audiences.difference(channel, here)):
            left_out[difference].append(channel.id)
        else:
            taken.append(channel)
    return taken, left_out


def _was_told_here_only(context: Context, channel: GuildChannel) -> bool:
    """Whether a channel's members have had a notice that their words stay in it."""
    known = context.settings_of(channel.id)
    return known.was_ever_enabled and not known.shared


def _describe_history(history: int | None) -> Text:
    limit = _FIRST_HISTORY if history is None else history
    if not limit:
        return _NO_HISTORY
    return plural(
        "In each new channel I read the latest {count} message from before now.",
        "In each new channel I read the latest {count} messages from before now.",
        limit,
    )
