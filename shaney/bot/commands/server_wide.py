"""Enabling and sharing many channels at once, under one notice that all their readers can see."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import discord

from shaney.bot import places
from shaney.bot.commands import notices
from shaney.bot.commands.answers import respond, saving_note
from shaney.bot.commands.confirm import confirm
from shaney.bot.commands.log import record
from shaney.bot.commands.rights import ADMIN, Interaction, channels_allowed, require
from shaney.bot.commands.switching import FIRST_HISTORY, SECONDS_FOR_FIRST_HISTORY, switch_on
from shaney.bot.places import GuildChannel
from shaney.wording import counted

_DISABLED = "an admin disabled it"


async def offer(
    interaction: Interaction, among: Sequence[discord.abc.GuildChannel], history: int | None
) -> None:
    board = notices.board(require(interaction))
    taken, left_out = _sort(interaction, among)
    lines = [f"Left out, as {why}: {notices.mentions(ids, 200)}" for why, ids in left_out.items()]
    if _DISABLED in left_out:
        lines.append("To bring back one that was disabled, run `/shaney enable` in it first.")
    if not taken:
        await respond(interaction, "\n".join(["There is no channel to add from here.", *lines]))
        return
    ids = [channel.id for channel in taken]
    lines.insert(0, f"I'll learn, speak and share one voice in {notices.mentions(ids, 700)}.")
    if told := [key for key in ids if _was_told_here_only(interaction, key)]:
        lines.insert(
            1,
            f'Members of {notices.mentions(told, 200)} were told "here only". **Their earlier '
            "messages will be shared too**, and each of those gets a new notice.",
        )
    lines.append(f"{_about_history(history)}I'll post one notice in {board.mention}.")

    async def enable_all(press: Interaction) -> str:
        # Rights may have changed since, and nothing is taken that was not shown.
        still, _ = _sort(press, [c for c in map(board.guild.get_channel, ids) if c])
        return await _enable(press, still, history) if still else "There is nothing left to add."

    await confirm(interaction, "\n".join(lines), ADMIN, enable_all, "Enable")


async def _enable(press: Interaction, taken: list[GuildChannel], history: int | None) -> str:
    bot, engine, board = press.client.bot, press.client.engine, notices.board(require(press))
    told = [channel for channel in taken if _was_told_here_only(press, channel.id)]
    runs = []
    for channel in sorted(taken, key=lambda each: each.id != places.channel_id(board)):
        if not engine.settings.enabled(channel.id) and (run := switch_on(press, channel, history)):
            runs.append(run.task)
        engine.settings.save_channel(
            replace(engine.settings.channel(channel.guild.id, channel.id), shared=True), press.id
        )
        record(press, "enable", "shared", channel.id)
    if runs:
        await asyncio.wait(runs, timeout=SECONDS_FOR_FIRST_HISTORY)
    where = f"in {notices.mentions([channel.id for channel in taken])}"
    notice = notices.listening(where, True, _about_history(history))
    if board in told:
        notice += "\nWhat was said here earlier is now shared too."
    unposted = [] if await notices.post(bot, board, notice) else [board.id]
    for channel in told:
        if channel != board and not await notices.post(bot, channel, notices.NOW_SHARED):
            unposted.append(channel.id)
    done = f"I'm on in {counted(len(taken), 'channel')}. Run this again after you add more."
    if unposted:
        done += f"\nI couldn't post in {notices.mentions(unposted)}. Please tell them:\n\n"
        done += notices.NOW_SHARED
    return done + await saving_note(press)


def _sort(
    interaction: Interaction, among: Sequence[discord.abc.GuildChannel]
) -> tuple[list[GuildChannel], dict[str, list[int]]]:
    """Those to take, and the others by the reason. None that the caller cannot view is named."""
    bot, present = interaction.client.bot, places.channel_of(require(interaction))
    audiences, viewable = bot.sharing.audiences(present.guild), channels_allowed(interaction, ADMIN)
    taken, left_out = [], defaultdict(list)
    for channel in among:
        if isinstance(channel, GuildChannel) and channel.id in viewable:
            chosen = bot.engine.settings.channel(channel.guild.id, channel.id)
            why = None if channel.id == present.id else audiences.difference(channel, present)
            if chosen.is_excluded:
                why = _DISABLED
            elif chosen.enabled and chosen.shared:
                why = "it is on and shared already"
            if why:
                left_out[why].append(channel.id)
            else:
                taken.append(channel)
    return taken, left_out


def _was_told_here_only(interaction: Interaction, channel_id: int) -> bool:
    chosen = interaction.client.engine.settings.channel(interaction.guild_id or 0, channel_id)
    return chosen.was_ever_enabled and not chosen.shared


def _about_history(history: int | None) -> str:
    most = FIRST_HISTORY if history is None else history
    reading = f"In each new channel I read the latest {counted(most)} from before now. "
    return reading if most else "I'm not reading any earlier messages. "
