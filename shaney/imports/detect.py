"""Telling a file's format. The readers are asked in turn whether they know it."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from shaney.imports import dates
from shaney.imports.files import TextFile
from shaney.imports.formats import (
    CAPITAL,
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
from shaney.imports.options import Format
from shaney.imports.records import BadFileError, Record
from shaney.imports.steps import spend


class Reader(NamedTuple):
    """The two functions of a format: one tells whether a file is in it, and one reads it."""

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
    Format.PROSE: Reader(plain_text.recognises_prose, plain_text.read_prose),
    Format.LINES: Reader(plain_text.recognises_lines, plain_text.read_lines),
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

# The shapes of logs that no reader knows. They are refused, so that stamps and names stay out.
_LONGEST_HEADING = 120
_HALF_DAY = r"(?:[AaPp]\.? ?[Mm]\.?|[上下]午|午[前後]|오[전후])"
# 9:05, 9:05:30.250, 9:05 PM, 오후 9:05, 21h05
_CLOCK = rf"(?:{_HALF_DAY} ?)?\d\d?[:h]\d\d(?::\d\d)?(?:[.,:]\d{{1,3}})?(?: ?{_HALF_DAY})?"
_WORD = r"[^\W\d_]{2,10}\.?"
# With a year or without: 3/13, Mar 14, 14 Mar, 14 de Mar
_DAY = rf"(?:{dates.DATE}|\d\d?[./-]\d\d?\.?|{_WORD} \d\d?|\d\d?\.? (?:de )?{_WORD})"
_DAY_AND_CLOCK = rf"(?:{_DAY},? (?:[^\W\d_]{{1,3}} )?{_CLOCK}|{_CLOCK},? {_DAY})"
_STAMP = rf"(?:{_DAY_AND_CLOCK}|{_CLOCK})"
_NAME = r"[^\s\[(][^\[(]{0,40}"
_SHAPES = (
    rf"[\[(]{_STAMP}[\])]",  # [3/13, 8:00 PM] Ann: hello
    rf"{_STAMP}(?: [-–—|] |: )[^:]{{1,40}}: ",  # Mar 14, 9:05 PM - Ann: hello
    rf"{_DAY_AND_CLOCK} [^:]{{1,40}}: ",  # Mar 14 9:05 Ann: hello
    rf"\[[^\]]{{1,40}}\] ?\[{_STAMP}\]",  # [Ann] [오후 9:05] hello
    rf"{_NAME}(?:\[{_STAMP}\]|\({_STAMP}\)(?::|$))",  # Ann, [14.03.2024 09:05]
    rf"{_NAME}(?: [-–—|•] |  |\t)(?:{_WORD} \w{{1,3}} )?{_STAMP}$",  # Ann — Today at 9:05 AM
    rf"{_NAME}(?: \| |\t){_STAMP}(?: \| |\t)",  # Ann | 9:05 | hello
    rf"(?:{CAPITAL}\S{{0,20}} ){{1,3}}{_STAMP}(?:$|: )",  # Ann 9:05 AM
    rf"\S{{1,40}} {dates.DATE},? {_CLOCK}(?:$|: )",  # ann 2024-03-14 09:05:00
    rf"{_STAMP}(?: ?(?:[,–-]|-+>)? ?{_CLOCK})?$",  # 0:00:01.000,0:00:02.000
    r"\{\d+\}\{\d*\}|\[\d+\]\[\d*\]",  # {0}{25}Hello, which counts a film's frames
)
_HEADING = re.compile("|".join(_SHAPES))
_LINES_TO_A_HEADING = 6  # At most, since a message may take several.


def recognise(file: TextFile) -> Format:
    """Return a file's format, or raise `BadFileError` if it is one that must not be learned."""
    if _MARKOVIFY.match(file.head):
        raise BadFileError("this is a model saved by markovify. Shaney needs the original text")
    found = next(name for name, reader in READERS.items() if _recognises(reader, file))
    if found in PLAIN_TEXT:
        _refuse_what_is_not_plain(file)
    return found


def _recognises(reader: Reader, file: TextFile) -> bool:
    spend(len(file.head))
    return reader.recognises(file)


def _refuse_what_is_not_plain(file: TextFile) -> None:
    if messenger.is_html(file.entry):
        raise BadFileError("this is Meta's HTML. Download your information again, as JSON")
    if _DOCUMENT.match(file.head):
        raise BadFileError("unknown format. Export it as JSON or plain text, if you can")
    if line := telling_line(file.first_lines()):
        shape = re.sub(r"\d", "0", re.sub(r"[^\W\d]", "x", " ".join(line[:60].split())))
        raise BadFileError(
            f"its lines carry dates or times, like “{shape}”, but it is no chat format that "
            "Shaney knows. To learn each whole line all the same, use --format lines"
        )


def telling_line(lines: list[str]) -> str | None:
    """Return a line that shows these to be a log, or None if they are not one.

    Talk may open with a time, and verses with what looks like one, so most lines must. A stamp
    that is set off as a log does it is seldom typed, so fewer of those will do.
    """
    openings = list(filter(dates.opens_with_a_stamp, lines))
    if len(openings) > max(len(lines) / 2, 1):
        return openings[0]
    headings = list(filter(_is_a_heading, lines))
    return headings[0] if len(headings) >= max(len(lines) / _LINES_TO_A_HEADING, 2) else None


def _is_a_heading(line: str) -> bool:
    start = dates.without_direction_marks(line[:_LONGEST_HEADING])
    return bool(_HEADING.match(re.sub("[\xa0\u202f]", " ", start)))
