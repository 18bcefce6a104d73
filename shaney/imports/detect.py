"""Telling a file's format. The readers are asked in turn whether they know it."""

import re
from collections.abc import Iterator

from shaney.imports.files import TextFile
from shaney.imports.formats import (
    discord_exporter,
    discord_package,
    irc,
    json_messages,
    messenger,
    slack,
    subtitles,
    table,
    telegram,
    whatsapp,
)
from shaney.imports.options import Format
from shaney.imports.records import BadFileError, Record
from shaney.translation import tr

# Each format's test, and its reader. A more general one comes later.
READERS = {
    Format.DISCORD_PACKAGE: (discord_package.recognises, discord_package.read),
    Format.TELEGRAM: (telegram.recognises_json, telegram.read_json),
    Format.MESSENGER: (messenger.recognises, messenger.read),
    Format.SLACK: (slack.recognises, slack.read),
    Format.DISCORD_HTML: (discord_exporter.recognises_html, discord_exporter.read_html),
    Format.TELEGRAM_HTML: (telegram.recognises_html, telegram.read_html),
    Format.DISCORD_TXT: (discord_exporter.recognises_txt, discord_exporter.read_txt),
    Format.JSON: (json_messages.recognises, json_messages.read),
    Format.CSV: (table.recognises, table.read),
    Format.SUBTITLES: (subtitles.recognises, subtitles.read),
    Format.IRC: (irc.recognises, irc.read),
    Format.WHATSAPP: (whatsapp.recognises, whatsapp.read),
}
PLAIN_TEXT = (Format.PROSE, Format.CHAT, Format.LINES)
# Their folders also hold attachments, contacts and settings, which are nobody's chat.
SERVICES = {Format.DISCORD_PACKAGE, Format.TELEGRAM, Format.TELEGRAM_HTML}
SERVICES |= {Format.MESSENGER, Format.SLACK, Format.WHATSAPP}

_DOCUMENT = re.compile(r"\s*(?:<!doctype|<html|<\?xml|<sami>|<tt\s|\{\\rtf|%PDF)", re.IGNORECASE)
# A saved model or chain, also where it was saved again as a JSON string.
_MARKOVIFY = re.compile(r'\W*(?:state_size\\*"|(?:chain\W+)?___BEGIN__)')


def read(file: TextFile, kind: Format) -> Iterator[Record]:
    if kind in READERS:
        _, reader = READERS[kind]
        return reader(file)
    from shaney.imports.formats import plain_text  # Late, as its patterns are slow to compile.

    return plain_text.read_prose(file) if kind == Format.PROSE else plain_text.read_lines(file)


def recognise(file: TextFile) -> Format:
    """Return a file's format, or raise `BadFileError` if it is one that must not be learned."""
    if _MARKOVIFY.match(file.head):
        raise BadFileError(tr("this is a model saved by markovify. Shaney needs the original text"))
    if found := next((name for name, (knows, _) in READERS.items() if knows(file)), None):
        return found
    if messenger.is_html(file.entry):
        raise BadFileError(tr("this is Meta's HTML. Download your information again, as JSON"))
    if _DOCUMENT.match(file.head):
        raise BadFileError(tr("unknown format. Export it as JSON or plain text, if you can"))
    from shaney.imports.formats import plain_text

    return plain_text.recognise(file)
