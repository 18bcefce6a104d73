"""Every format's reader, in the order in which they are asked whether they know a file."""

import re
from collections.abc import Iterator
from typing import Protocol

from shaney.imports import dates
from shaney.imports.files import TextFile
from shaney.imports.formats import (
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
from shaney.imports.formats.names import CAPITAL
from shaney.imports.options import Format
from shaney.imports.records import BadFileError, Record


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
    if line := telling_line(file.first_lines()):
        shape = re.sub(r"\d", "0", re.sub(r"[^\W\d]", "x", " ".join(line[:60].split())))
        raise BadFileError(
            f"its lines carry dates or times, like “{shape}”, but it is no chat format that "
            "Shaney knows. To learn each whole line all the same, use --format lines"
        )


# Telling a log that no reader knows from plain text, so that its stamps and names stay out.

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


def telling_line(lines: list[str]) -> str | None:
    """A line that shows these to be a log, if they are one.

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
