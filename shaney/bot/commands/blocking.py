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
from shaney.translation import Text, joined, lines, plural, tr, verbatim

MOST_BLOCKED = 2000
_LONGEST_PHRASE = 100
_LONGEST_ECHO = 800  # Leaves room in one message for the advice after it.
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
        heading = tr("Blocked in this server:") if server.blocked else tr("Nothing is blocked.")
        await context.respond_with_list(
            heading, list(map(verbatim, sorted(server.blocked))), are_literal=True
        )
        return
    new = _entries(word)
    if max(map(len, new)) > _LONGEST_PHRASE:
        raise ShaneyError(
            tr(
                "A phrase can have {most} characters. Put commas between them.",
                most=_LONGEST_PHRASE,
            )
        )
    blocked = server.blocked.union(new)
    if len(blocked) > MOST_BLOCKED:
        raise ShaneyError(
            tr("A server can block {most} phrases. Unblock some first.", most=MOST_BLOCKED)
        )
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
        raise ShaneyError(tr("That isn't blocked. `/shaney block` lists what is."))
    context.engine.settings.save_server(replace(server, blocked=server.blocked - freed))
    context.record("unblock", _echo(sorted(freed)))
    await context.respond_once_saved(tr("Unblocked: {entries}.", entries=_echo(sorted(freed))))


def confirmation(entries: Sequence[str]) -> Text:
    """Say what was blocked, with advice on any entry that may not do what was meant."""
    said = [tr("Blocked anywhere in this server: {entries}.", entries=_echo(entries))]
    if phrase := next(filter(_BETWEEN_WORDS.search, entries), None):
        said.append(
            tr(
                "{entry} is one phrase, so each of its words can still be said alone. "
                "To block each word, put commas between them.",
                entry=_quoted(phrase),
            )
        )
    if starred := next(filter(_has_a_stray_star, entries), None):
        said.append(
            tr(
                "The `*` in {entry} does not stand for other letters: it does that only "
                "at the end, as in `instal*`. Block each word spelled out in full, which also "
                "covers disguises such as `t*rnip`.",
                entry=_quoted(starred),
            )
        )
    return lines(*said)


def _entries(typed: str) -> list[str]:
    if entries := blocklist.parse(typed):
        return entries
    raise ShaneyError(tr("Give a word or phrase with something visible in it."))


def _echo(entries: Iterable[str]) -> Text:
    """List entries as they were understood, or only count them if the list is too long."""
    shown = list(map(_as_understood, entries))
    listed = joined(*shown, separator=", ")
    if len(str(listed)) <= _LONGEST_ECHO:
        return listed
    return plural("{count} phrase", "{count} phrases", len(shown))


def _as_understood(entry: str) -> Text:
    is_phrase = _BETWEEN_WORDS.search(entry)
    if not blocklist.is_prefix(entry):
        return tr("the whole phrase {entry}", entry=_quoted(entry)) if is_phrase else _quoted(entry)
    start = _quoted(entry.strip("*"))
    if is_phrase:
        return tr("phrases that start with {entry}", entry=start)
    return tr("words that start with {entry}", entry=start)


def _has_a_stray_star(entry: str) -> bool:
    return "*" in (entry[:-1] if blocklist.is_prefix(entry) else entry)


def _quoted(entry: str) -> Text:
    return tr("“{words}”", words=outbox.literal(entry))
