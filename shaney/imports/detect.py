"""Telling a file's format. The readers are asked in turn whether they know it."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from shaney.imports import ambiguity, frames
from shaney.imports.files import Entry, TextFile
from shaney.imports.formats import (
    discord_exporter,
    discord_package,
    irc,
    json_messages,
    messenger,
    plain_text,
    slack,
    subtitles,
    table,
    telegram,
    whatsapp,
)
from shaney.imports.options import Format, Overrides
from shaney.imports.records import BadFileError, Record
from shaney.translation import tr


class Reader(NamedTuple):
    recognises: Callable[[TextFile], bool]
    read: Callable[[TextFile], Iterator[Record]]


READERS = {
    Format.DISCORD_PACKAGE: Reader(discord_package.recognises, discord_package.read),
    Format.TELEGRAM: Reader(telegram.recognises_json, telegram.read_json),
    Format.MESSENGER: Reader(messenger.recognises, messenger.read),
    Format.SLACK: Reader(slack.recognises, slack.read),
    Format.DISCORD_HTML: Reader(discord_exporter.recognises_html, discord_exporter.read_html),
    Format.TELEGRAM_HTML: Reader(telegram.recognises_html, telegram.read_html),
    Format.DISCORD_TXT: Reader(discord_exporter.recognises_txt, discord_exporter.read_txt),
    Format.JSON: Reader(json_messages.recognises, json_messages.read),
    Format.CSV: Reader(table.recognises, table.read),
    Format.SUBTITLES: Reader(subtitles.recognises, subtitles.read),
    Format.IRC: Reader(irc.recognises, irc.read),
    Format.WHATSAPP: Reader(whatsapp.recognises, whatsapp.read),
    # Any text is one of these, and `recognise` tells which.
    Format.PROSE: Reader(lambda file: True, plain_text.read_prose),
    Format.CHAT: Reader(lambda file: True, plain_text.read_lines),
    Format.LINES: Reader(lambda file: True, plain_text.read_lines),
}
PLAIN_TEXT = (Format.PROSE, Format.CHAT, Format.LINES)
# Their folders also hold attachments, contacts and settings, which are nobody's chat.
SERVICES = (
    Format.DISCORD_PACKAGE,
    Format.TELEGRAM,
    Format.TELEGRAM_HTML,
    Format.MESSENGER,
    Format.SLACK,
    Format.WHATSAPP,
)

_DOCUMENT = re.compile(r"\s*(?:<!doctype|<html|<\?xml|<sami>|<tt\s|\{\\rtf|%PDF)", re.IGNORECASE)
# A saved model or chain, also where it was saved again as a JSON string.
_MARKOVIFY = re.compile(r'\W*(?:state_size\\*"|(?:chain\W+)?___BEGIN__)')


def left_out(entry: Entry, kind: Format, overrides: Overrides) -> str:
    """Return an example of what is left out around the lines of a file, if anything is."""
    is_framed = kind in PLAIN_TEXT and overrides.format != Format.LINES
    return plain_text.example_left_out(TextFile(entry, overrides)) if is_framed else ""


def recognise(file: TextFile) -> Format:
    """Return a file's format, or raise `BadFileError` if it is one that must not be learned."""
    if _MARKOVIFY.match(file.head):
        raise BadFileError(tr("this is a model saved by markovify. Shaney needs the original text"))
    found = next(name for name, reader in READERS.items() if reader.recognises(file))
    if found not in PLAIN_TEXT:
        return found
    if messenger.is_html(file.entry):
        raise BadFileError(tr("this is Meta's HTML. Download your information again, as JSON"))
    if _DOCUMENT.match(file.head):
        raise BadFileError(tr("unknown format. Export it as JSON or plain text, if you can"))
    if plain_text.is_a_published_book(file):
        return Format.PROSE
    lines = plain_text.sample(file)
    frame = frames.find(lines)
    if line := ambiguity.doubtful_line(frame, lines):
        raise BadFileError(
            tr(
                "this is a kind of log whose names or stamps cannot be told from its messages, "
                "with lines like “{shape}”. Save it as “name: text” lines, or learn it stamps and "
                "all with shaney import --format lines",
                shape=ambiguity.shape_of(line),
            )
        )
    return plain_text.format_of(file, frame)
