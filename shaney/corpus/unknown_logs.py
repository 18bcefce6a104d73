"""Telling a log that no reader knows from plain text, so that its stamps and names stay out."""

import re

from shaney.corpus import dates
from shaney.corpus.names import CAPITAL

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
