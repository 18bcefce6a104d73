"""/shaney block and unblock"""

from collections.abc import Iterable

from discord import app_commands

from shaney.bot import outbox
from shaney.bot.commands.answers import respond_once_saved, respond_with_list
from shaney.bot.commands.log import record
from shaney.bot.commands.rights import MODERATOR, Interaction, require
from shaney.errors import ShaneyError
from shaney.text import blocklist
from shaney.text.phrases import normalise
from shaney.wording import counted

MOST_BLOCKED = 2000
_LONGEST_PHRASE = 100
_LONGEST_ECHO = 1500


@app_commands.command(description="Never say some words or phrases in this server, or list them")
@app_commands.describe(word="Such as: turnip, big cat, instal*. Leave it out for the list")
async def block(
    interaction: Interaction, word: app_commands.Range[str, 1, 6000] | None = None
) -> None:
    engine, place = interaction.client.engine, require(interaction, MODERATOR)
    blocked = engine.server(place.guild.id).blocked
    if word is None:
        heading = "Blocked in this server:" if blocked else "Nothing is blocked."
        await respond_with_list(interaction, heading, sorted(blocked), are_literal=True)
        return
    new = _entries(word)
    if max(map(len, new)) > _LONGEST_PHRASE:
        raise ShaneyError(
            f"A phrase can have {_LONGEST_PHRASE} characters. Put commas between them."
        )
    if len(blocked.union(new)) > MOST_BLOCKED:
        raise ShaneyError(f"A server can block {MOST_BLOCKED:,} phrases. Unblock some first.")
    engine.configure_server(place.guild.id, blocked=blocked.union(new))
    record(interaction, "block", _echo(new))
    await respond_once_saved(interaction, f"Blocked anywhere in this server: {_echo(new)}.")


@app_commands.command(description="Allow blocked words or phrases again")
@app_commands.describe(word="One, or several with commas between")
async def unblock(interaction: Interaction, word: app_commands.Range[str, 1, 6000]) -> None:
    engine, place = interaction.client.engine, require(interaction, MODERATOR)
    blocked = engine.server(place.guild.id).blocked
    # An entry from an earlier version may itself hold commas.
    if not (freed := blocked & {normalise(word)} or blocked.intersection(_entries(word))):
        raise ShaneyError("That isn't blocked. `/shaney block` lists what is.")
    engine.configure_server(place.guild.id, blocked=blocked - freed)
    record(interaction, "unblock", _echo(sorted(freed)))
    await respond_once_saved(interaction, f"Unblocked: {_echo(sorted(freed))}.")


def _entries(typed: str) -> list[str]:
    if entries := blocklist.parse(typed):
        return entries
    raise ShaneyError("Give a word or phrase with something visible in it.")


def _echo(entries: Iterable[str]) -> str:
    """What was understood."""
    shown = [
        f"words that start with “{outbox.literal(entry[:-1])}”"
        if blocklist.is_prefix(entry)
        else f"“{outbox.literal(entry)}”"
        for entry in entries
    ]
    listing = ", ".join(shown)
    return listing if len(listing) <= _LONGEST_ECHO else counted(len(shown), "phrase")
