"""/shaney block and unblock: the words and phrases that Shaney never says in a server."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse

from discord.app_commands import Range

from shaney.bot import outbox
from shaney.bot.commands.context import ADMIN, MODERATOR, Context, command
from shaney.errors import user_error
from shaney.models import Server
from shaney.text.blocklist import blocklist
from shaney.text.blocklist.entries import is_prefix
from shaney.text.blocklist.phrases import is_suffix, normalise
from shaney.translation import Text, joined, lines, plural, tr, verbatim

MAX_BLOCKED = 2000
MAX_ALLOWED = 500
_MAX_PHRASE_LENGTH = 100
_MAX_ECHO_LENGTH = 450  # Leaves room in one message for a second list, and the advice after it.
_BETWEEN_WORDS = re.compile(r"[^ ;/|][ ;/|]+[^ ;/|]")  # big cat, stupid/dumb


@command(
    "Never say some words or phrases in this server, or list them",
    MODERATOR,
    word="Such as: turnip, big cat, instal*. Leave it out for the list",
)
async def block(context: Context, word: Range[str, 1, 6000] | None = None) -> None:
    server = context.server
    if word is None:
        context.require_server_moderator()
        heading = tr("Blocked in this server:") if server.blocked else tr("Nothing is blocked.")
        items = [verbatim(entry) for entry in sorted(server.blocked)]
        items += [_allowance(verbatim(entry)) for entry in sorted(server.allowed)]
        await context.respond_with_list(heading, items, are_literal=True)
        return
    new = _within_length(_entries(word))
    blocked = server.blocked.union(new)
    if len(blocked) > MAX_BLOCKED:
        raise user_error("A server can block {most} phrases. Unblock some first.", most=MAX_BLOCKED)
    allowed = frozenset(filterfalse(blocklist.Blocklist(new).found_in, server.allowed))
    context.change_server(blocked=blocked, allowed=allowed)
    context.record("block", _echo(new))
    await context.respond_once_saved(lines(*confirmation(new)))


@command(
    "Lift a block or, with Manage Server, allow a filtered word",
    word="One, or several with commas between",
)
async def unblock(context: Context, word: Range[str, 1, 6000]) -> None:
    context.require_server_moderator()
    server = context.server
    # An entry from an earlier version may itself hold commas.
    entries = [normalise(word)] if normalise(word) in server.blocked else _entries(word)
    lifted = sorted(server.blocked.intersection(entries))
    # Lifting a block never allows a listed word: whoever lifts it may not know that it is one.
    others = _within_length([entry for entry in entries if entry not in lifted])
    listed = sorted(filter(blocklist.is_listed, others))
    if listed and not context.has(ADMIN):
        raise user_error(
            "You need the Manage Server permission to allow a word of the built-in lists."
        )
    if not (lifted or listed):
        raise user_error("That isn't blocked. `/shaney block` lists what is.")
    allowed = server.allowed.union(listed)
    if len(allowed) > MAX_ALLOWED:
        raise user_error(
            "A server can allow {most} words. `/shaney server filter:off` allows all.",
            most=MAX_ALLOWED,
        )
    context.change_server(blocked=server.blocked.difference(lifted), allowed=allowed)
    said = []
    if lifted:
        context.record("unblock", _echo(lifted))
        said.append(tr("Unblocked: {entries}.", entries=_echo(lifted)))
    if listed:
        context.record("unblock", _allowance(_echo(listed)))
        said.append(_allowance(_echo(listed)))
    warnings = _what_still_holds(context.server, lifted + listed)
    await context.respond_once_saved(lines(*said, *warnings))


def _allowance(entries: Text) -> Text:
    return tr("Allowed in spite of the filter: {entries}", entries=entries)


def _what_still_holds(server: Server, freed: Sequence[str]) -> Iterator[Text]:
    """Warn of the first freed entry that another block, or the filter, still keeps out."""
    blocks = blocklist.for_server(server.blocked, "off")
    if entry := next(map(_quoted, filter(blocks.found_in, freed)), None):
        yield tr("Another block still covers {entry}. `/shaney block` lists them.", entry=entry)
    word_filter = blocklist.for_server(frozenset(), server.filter, server.language, server.allowed)
    if entry := next(map(_quoted, filter(word_filter.found_in, freed)), None):
        yield tr(
            "The filter still keeps out {entry}. Someone with Manage Server can allow it, by "
            "unblocking it once more.",
            entry=entry,
        )


def confirmation(entries: Sequence[str]) -> Iterator[Text]:
    yield tr("Blocked anywhere in this server: {entries}.", entries=_echo(entries))
    if phrase := next(filter(_BETWEEN_WORDS.search, entries), None):
        yield tr(
            "{entry} is one phrase, so each of its words can still be said alone. "
            "To block each word, put commas between them.",
            entry=_quoted(phrase),
        )
    if starred := next(filter(_has_a_stray_star, entries), None):
        yield tr(
            "The `*` in {entry} does not stand for other letters: it does that only at the start "
            "or the end, as in `*berry` or `instal*`. Block each word spelled out in full, which "
            "also covers disguises such as `t*rnip`.",
            entry=_quoted(starred),
        )


def _entries(typed: str) -> list[str]:
    if entries := blocklist.parse(typed):
        return entries
    raise user_error("Give a word or phrase with something visible in it.")


def _within_length(entries: list[str]) -> list[str]:
    if any(len(entry) > _MAX_PHRASE_LENGTH for entry in entries):
        raise user_error(
            "A phrase can have {most} characters. Put commas between them.", most=_MAX_PHRASE_LENGTH
        )
    return entries


def _echo(entries: Iterable[str]) -> Text:
    """List entries as they were understood, or only count them if the list is too long."""
    shown = list(map(_as_understood, entries))
    listed = joined(*shown, separator=", ")
    if len(str(listed)) <= _MAX_ECHO_LENGTH:
        return listed
    return plural("{count} phrase", "{count} phrases", len(shown))


def _as_understood(entry: str) -> Text:
    is_phrase = _BETWEEN_WORDS.search(entry)
    letters = _quoted(entry.strip("*"))
    if is_prefix(entry) and is_suffix(entry):
        return tr("anything that contains {entry}", entry=letters)
    if is_prefix(entry):
        if is_phrase:
            return tr("phrases that start with {entry}", entry=letters)
        return tr("words that start with {entry}", entry=letters)
    if is_suffix(entry):
        if is_phrase:
            return tr("phrases that end with {entry}", entry=letters)
        return tr("words that end with {entry}", entry=letters)
    return tr("the whole phrase {entry}", entry=_quoted(entry)) if is_phrase else _quoted(entry)


def _has_a_stray_star(entry: str) -> bool:
    rest = entry[1:] if is_suffix(entry) else entry
    return "*" in (rest[:-1] if is_prefix(entry) else rest)


def _quoted(entry: str) -> Text:
    return tr("“{words}”", words=outbox.literal(entry))
