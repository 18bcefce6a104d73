"""/shaney block and unblock: the words and phrases that Shaney never says in a server."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from discord import app_commands

from shaney.bot import outbox
from shaney.bot.commands.context import MODERATOR, Context, Interaction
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
    context = Context.of(interaction)
    context.require(MODERATOR)
    server = context.engine.settings.server(context.guild_id)
    if word is None:
        context.require_server_moderator()
        heading = "Blocked in this server:" if server.blocked else "Nothing is blocked."
        await context.respond_with_list(heading, sorted(server.blocked), are_literal=True)
        return
    new = _entries(word)
    if max(map(len, new)) > _LONGEST_PHRASE:
        raise ShaneyError(
            f"A phrase can have {_LONGEST_PHRASE} characters. Put commas between them."
        )
    blocked = server.blocked.union(new)
    if len(blocked) > MOST_BLOCKED:
        raise ShaneyError(f"A server can block {MOST_BLOCKED:,} phrases. Unblock some first.")
    context.engine.settings.save_server(replace(server, blocked=blocked))
    context.record("block", _echo(new))
    await context.respond_once_saved(confirmation(new))


@app_commands.command(description="Allow blocked words or phrases again")
@app_commands.describe(word="One, or several with commas between")
async def unblock(interaction: Interaction, word: app_commands.Range[str, 1, 6000]) -> None:
    context = Context.of(interaction)
    context.require_server_moderator()
    server = context.engine.settings.server(context.guild_id)
    # An entry from an earlier version may itself hold commas.
    freed = server.blocked & {normalise(word)}
    if not freed:
        freed = server.blocked.intersection(_entries(word))
    if not freed:
        raise ShaneyError("That isn't blocked. `/shaney block` lists what is.")
    context.engine.settings.save_server(replace(server, blocked=server.blocked - freed))
    context.record("unblock", _echo(sorted(freed)))
    await context.respond_once_saved(f"Unblocked: {_echo(sorted(freed))}.")


def confirmation(entries: Sequence[str]) -> str:
    """Say what was blocked, with advice on any entry that may not do what was meant."""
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
    """List entries as they were understood, or only count them if the list is too long."""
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
