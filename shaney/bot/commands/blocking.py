"""/shaney block and unblock"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from discord import app_commands

from shaney.bot import outbox
from shaney.bot.commands.answers import respond_once_saved, respond_with_list
from shaney.bot.commands.log import record
from shaney.bot.commands.rights import MODERATOR, Interaction, require
from shaney.errors import ShaneyError
from shaney.text.blocklist import blocklist
from shaney.text.blocklist.phrases import normalise
from shaney.wording import counted

MOST_BLOCKED = 2000
_LONGEST_PHRASE = 100
_LONGEST_ECHO = 1000  # Leaves room in one message for the advice after it.
_BETWEEN_WORDS = re.compile(r"[^ ;/|][ ;/|]+[^ ;/|]")  # big cat, stupid/dumb


@app_commands.command(description="Never say some words or phrases in this server, or list them")
@app_commands.describe(word="Such as: turnip, big cat, instal*. Leave it out for the list")
async def block(
    interaction: Interaction, word: app_commands.Range[str, 1, 6000] | None = None
) -> None:
    engine, place = interaction.client.engine, require(interaction, MODERATOR)
    blocked = engine.settings.server(place.guild.id).blocked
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
    engine.settings.save_server(
        replace(engine.settings.server(place.guild.id), blocked=blocked.union(new))
    )
    record(interaction, "block", _echo(new))
    await respond_once_saved(interaction, confirmation(new))


@app_commands.command(description="Allow blocked words or phrases again")
@app_commands.describe(word="One, or several with commas between")
async def unblock(interaction: Interaction, word: app_commands.Range[str, 1, 6000]) -> None:
    engine, place = interaction.client.engine, require(interaction, MODERATOR)
    blocked = engine.settings.server(place.guild.id).blocked
    # An entry from an earlier version may itself hold commas.
    if not (freed := blocked & {normalise(word)} or blocked.intersection(_entries(word))):
        raise ShaneyError("That isn't blocked. `/shaney block` lists what is.")
    engine.settings.save_server(
        replace(engine.settings.server(place.guild.id), blocked=blocked - freed)
    )
    record(interaction, "unblock", _echo(sorted(freed)))
    await respond_once_saved(interaction, f"Unblocked: {_echo(sorted(freed))}.")


def confirmation(entries: Sequence[str]) -> str:
    """What was understood, and advice on the entries that may miss what was meant."""
    lines = [f"Blocked anywhere in this server: {_echo(entries)}."]
    if phrase := next(filter(_BETWEEN_WORDS.search, entries), None):
        lines.append(
            f"{_quoted(phrase)} is one phrase, so each of its words can still be said alone. "
            "To block each word, put commas between them."
        )
    if starred := next(filter(_has_a_stray_star, entries), None):
        lines.append(
            f"The `*` in {_quoted(starred)} does not stand for other letters: it does that only "
            "at the end, as in `instal*`. Block each word spelled out in full, which also "
            "covers disguises such as `t*rnip`."
        )
    return "\n".join(lines)


def _entries(typed: str) -> list[str]:
    if entries := blocklist.parse(typed):
        return entries
    raise ShaneyError("Give a word or phrase with something visible in it.")


def _echo(entries: Iterable[str]) -> str:
    shown = list(map(_as_understood, entries))
    listing = ", ".join(shown)
    return listing if len(listing) <= _LONGEST_ECHO else counted(len(shown), "phrase")


def _as_understood(entry: str) -> str:
    is_phrase = _BETWEEN_WORDS.search(entry)
    if blocklist.is_prefix(entry):
        return f"{'phrases' if is_phrase else 'words'} that start with {_quoted(entry.strip('*'))}"
    return f"the whole phrase {_quoted(entry)}" if is_phrase else _quoted(entry)


def _has_a_stray_star(entry: str) -> bool:
    return "*" in (entry[:-1] if blocklist.is_prefix(entry) else entry)


def _quoted(entry: str) -> str:
    return f"“{outbox.literal(entry)}”"
