"""Every format's reader, in the order in which they are asked whether they know a file."""

import re
from collections.abc import Iterator
from typing import Protocol

from shaney.corpus import unknown_logs
from shaney.corpus.formats import Format
from shaney.corpus.readers import (
    discord_html,
    discord_package,
    discord_txt,
    irc,
    json_messages,
    lines,
    messenger,
    prose,
    slack,
    subtitles,
    table,
    telegram,
    telegram_html,
    whatsapp,
)
from shaney.corpus.record import BadFileError, Record
from shaney.corpus.text_file import TextFile


class Reader(Protocol):
    def recognises(self, file: TextFile, /) -> bool: ...

    def read(self, file: TextFile, /) -> Iterator[Record]: ...


READERS: dict[Format, Reader] = {
    Format.DISCORD_PACKAGE: discord_package,
    Format.TELEGRAM: telegram,
    Format.MESSENGER: messenger,
    Format.SLACK: slack,
    Format.DISCORD_HTML: discord_html,
    Format.TELEGRAM_HTML: telegram_html,
    Format.DISCORD_TXT: discord_txt,
    Format.JSON: json_messages,
    Format.CSV: table,
    Format.SUBTITLES: subtitles,
    Format.IRC: irc,
    Format.WHATSAPP: whatsapp,
    Format.PROSE: prose,
    Format.LINES: lines,
}
PLAIN_TEXT = (Format.PROSE, Format.LINES)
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
_MARKOVIFY = re.compile(r'\s*(?:\{\s*"state_size"|\[\[\[\s*"___BEGIN__)')


def recognise(file: TextFile) -> Format:
    if _MARKOVIFY.match(file.head):
        raise BadFileError("this is a model saved by markovify. Shaney needs the original text")
    found = next(name for name, reader in READERS.items() if reader.recognises(file))
    if found in PLAIN_TEXT:
        _refuse_what_is_not_plain(file)
    return found


def _refuse_what_is_not_plain(file: TextFile) -> None:
    if messenger.is_html(file.entry):
        raise BadFileError("this is Meta's HTML. Download your information again, as JSON")
    if _DOCUMENT.match(file.head):
        raise BadFileError("unknown format. Export it as JSON or plain text, if you can")
    if line := unknown_logs.telling_line(file.first_lines()):
        shape = re.sub(r"\d", "0", re.sub(r"[^\W\d]", "x", " ".join(line[:60].split())))
        raise BadFileError(
            f"its lines carry dates or times, like “{shape}”, but it is no chat format that "
            "Shaney knows. To learn each whole line all the same, use --format lines"
        )
