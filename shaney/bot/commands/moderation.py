"""/shaney pause, forget, block and unblock: for those with Manage Messages."""

import io

import discord
from discord import app_commands

from shaney.bot import outbox, places
from shaney.bot.commands.answers import defer, respond, respond_once_saved
from shaney.bot.commands.confirm import confirm, erase
from shaney.bot.commands.options import enabled_channel
from shaney.bot.commands.rights import MODERATOR, Interaction, require
from shaney.clock import MINUTE, SECOND
from shaney.engine.erasures import Search
from shaney.errors import ShaneyError
from shaney.models import Erasure, Reason, Selection
from shaney.text.phrases import normalise
from shaney.wording import counted

MOST_BLOCKED = 2000


@app_commands.command(description="Keep quiet here for a while, but go on learning")
@app_commands.describe(minutes="For how long; 0 resumes")
async def pause(interaction: Interaction, minutes: app_commands.Range[int, 0, 525_600]) -> None:
    engine = interaction.client.engine
    channel = enabled_channel(interaction, require(interaction, MODERATOR))
    until = minutes and engine.now() + minutes * MINUTE
    engine.configure(channel.id, paused_until=until)
    paused = f"Paused until <t:{until // SECOND}:f>. I go on learning."
    await respond_once_saved(interaction, paused if minutes else "Resumed.")


@app_commands.command(description="Erase the messages in this channel that match all you give")
@app_commands.describe(
    member="Only this member's",
    phrase="Only those with this word or phrase",
    minutes="Only those from the last so many minutes",
)
async def forget(
    interaction: Interaction,
    member: discord.User | None = None,
    phrase: app_commands.Range[str, 1, 2000] | None = None,
    minutes: app_commands.Range[int, 1, 5_256_000] | None = None,
) -> None:
    engine, place = interaction.client.engine, require(interaction, MODERATOR)
    if member is None and phrase is None and minutes is None:
        raise ShaneyError("Give a member, a phrase or minutes. `/shaney reset` erases everything.")
    await defer(interaction)
    since = minutes and engine.now() - minutes * MINUTE
    among = Selection(
        [places.channel_id(place)], author_id=member.id if member else None, since=since
    )
    search = Search(among, phrase) if phrase else None

    async def matching() -> Selection:
        return await engine.search(search) if search else among

    async def erase_matching(press: Interaction) -> str:
        return await erase(press, Erasure(Reason.FORGET, await matching(), place.guild.id))

    if count := await engine.count(await matching()):
        question = f"Erase {counted(count)} for good? No backfill will bring them back."
        await confirm(interaction, question, MODERATOR, erase_matching)
    else:
        await respond(interaction, "Nothing that I have learned here matches: 0 messages.")


@app_commands.command(
    description="Never say a word or phrase in this server, or list those blocked"
)
@app_commands.describe(word="The word or phrase; leave it out for the list")
async def block(
    interaction: Interaction, word: app_commands.Range[str, 1, 100] | None = None
) -> None:
    engine, place = interaction.client.engine, require(interaction, MODERATOR)
    blocked = engine.server(place.guild.id).blocked
    if word is None:
        await _list(interaction, sorted(blocked))
        return
    if len(blocked) >= MOST_BLOCKED:
        raise ShaneyError(f"A server can block {MOST_BLOCKED:,} phrases. Unblock some first.")
    engine.configure_server(place.guild.id, blocked=blocked | {_phrase(word)})
    await respond_once_saved(interaction, "Blocked. I won't say that anywhere in this server.")


@app_commands.command(description="Allow a blocked word or phrase again")
@app_commands.describe(word="The word or phrase")
async def unblock(interaction: Interaction, word: app_commands.Range[str, 1, 2000]) -> None:
    engine, place = interaction.client.engine, require(interaction, MODERATOR)
    blocked = engine.server(place.guild.id).blocked
    if _phrase(word) not in blocked:
        raise ShaneyError("That isn't blocked. `/shaney block` lists what is.")
    engine.configure_server(place.guild.id, blocked=blocked - {_phrase(word)})
    await respond_once_saved(interaction, "Unblocked.")


def _phrase(word: str) -> str:
    if phrase := normalise(word):
        return phrase
    raise ShaneyError("Give a word or phrase with something visible in it.")


async def _list(interaction: Interaction, phrases: list[str]) -> None:
    listing = "\n".join(["Blocked in this server:", *map(outbox.literal, phrases)])
    if len(listing) <= outbox.LONGEST:
        await respond(interaction, listing if phrases else "Nothing is blocked.")
    else:
        file = discord.File(io.BytesIO("\n".join(phrases).encode()), "blocked.txt")
        await respond(interaction, f"{len(phrases):,} phrases are blocked.", file=file)
