"""Telling text from what repeats around its lines, without knowing the program that wrote it.

What repeats is the *frame*, and the rest is read:

    opening              speaker     text                    signature
    Mar 14, 21:04 -      Ann:        the kettle works
    Gen 1:1                          In the first days
                                     "Rain does chores."     — Hal Peat
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from shaney.imports import dates, repeats
from shaney.imports.repeats import NEARLY_ALL, RULED, Enough, Speakers, matches
from shaney.text.batch import Rule

CLOCK = r"\d(?::| ?[h時时시] ?)\d\d(?!\d)"
_MONTH = r"""(?i: jan|ene|f[eé][bv]|m[aä][riy]|a[bpv]r|ju[iln]|a[ou][gû]|ago|se[pt]|o[cku]t|nov
    |d[eéi][cz]|янв|фев|ма[рйя]|апр|ию[лн]|авг|сен|окт|ноя|дек ) [^\W\d]{0,6} \.?"""
_WEEKDAY = r"(?i: m[oiae]|t[uhe]|we|fr|s[auoáe]|d[io]|lu|j[eu]|v[ei]|qu|[пвсч] )"
_DAY = rf"""(?: {_WEEKDAY} [^\W\d]{{0,10}} \.?,? \s (?:the\s)? )?
    (?: \d{{1,4}} [-/.年년]\s? \d\d? [-/.月월]\s? \d{{1,4}} [日일.]?
      | (?= [\w.]+ \s (?:of\s|de\s)? \w ) (?: \d\d? (?:st|nd|rd|th|er|\.)? \s (?:of\s|de\s)? )?
        {_MONTH} (?: \s \d\d? (?:st|nd|rd|th)? \b )? (?: ,? \s (?:de\s)? \d{{4}} (?:\sг\.)? )?
      | \d\d?月\d\d?日 | Day \s \d+ | (?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day )
    (?: \s? [(（] \w+ [)）] | ,? \s [A-Z][a-z]+day )?"""
_TIME = r"""(?: [上下午晚오]\w \s? )? \d\d? (?: : | \s?[h時时시]\s? ) \d\d (?: [:.,]\d+ )* 分?
    (?i: \s? [ap]\.?\s?m \b \.? )? (?: Z | \s?[+-]\d\d:?\d\d | \s(?:UTC|GMT) )?"""
# Thu, Mar 14, 2024, 21:04:00 -   [9:05 PM]   10th March:   or a Unix time, or a post's id
_STAMP = re.compile(
    rf"""(?x) ^ (?= \D{{0,40}}\d | \w+day\W*$ ) [-=*_\#\s]* [\[(]? (?: \d{{10,19}} [\s,|]+ )?
    (?: (?: {_DAY} [,T\s-]{{0,3}} (?:\w\w?\s)? | (?: {_WEEKDAY}\w? | \w+day ) ,? \s )? {_TIME}
      | (?> {_DAY} ) (?: (?<= \d{{4}} | \d[-/.]\d\d ) | (?<= 日 ) | (?= \s? [^\w\s,'’] | \t | $ ) )
      | \d{{10,19}} )
    (?! [:.]\d ) (?: [\])] | (?= \W | $ ) ) [*_]* [.,:]? \s* (?: [-|=]+ (?:\s+|$) | [–—]\s* )?"""
)
# Gen 1:1, [1:1] or Genesis⇥1⇥1, and any further 1:2 within the line
_VERSE = re.compile(
    r"""(?x) ^ [\[({]? (?: (?:\d\s?)? [^\W\da-z][^\W\d]* \.? (?: (?:\s\w+){0,2} \s[A-Z]\w+ )?
    [\s|,]? )? [\[({]? (?: \d{1,3} [:\t|] ){1,3} \d{1,3} (?:[-–]\d+)? (?! [\d:]?\d | \s?[AP]M\b )
    [\])}]? [.:|,]? \s* (?: [-–—]\s )?
    | (?<= \s ) [\[{]? \d{1,3}:\d{1,3} [\]}]? (?: \s+ | $ )"""
)
_COUNT = re.compile(r"^[#\[(]?(\d{1,9})[):\]]?\s+|(?<=[.!?;”] )\d{1,3} (?=[A-Z“])")
_DATELINE = re.compile(rf"{_STAMP.pattern} $")
_TIMED = re.compile(rf"{CLOCK}|\d{{10}}")
# — Ann Moss, The Shed (1921), on the line or below it. After a full stop: (Ann Moss), by Ann Moss
_without_signature = Rule(
    r"""(?: \s[-–—]+\s? | \s[(\[] ) (?:\d\s)? [^\W\d][\w.\s]{1,25} \d+:[\d–-]+ [)\]]? $
    | (?: (?: ^ | \s | (?<= [.!?…"”»。」] ) ) (?: --? | [–—―~]+ ) | (?<= \w ) [—―]
      | (?<= [.!?…"”»。」] ) (?: \s?\( | \t | \s\| ) | (?<= [.!?]["”»] ) \s (?: by | (?=[A-Z]) ) )
    \s? (?! .* (?: \s[-–~] | — | [a-z]{3}[.!?]\s\( ) | .* (?: \s[a-zа-я]\w* \. | [!?…,;:] ) $ )
    [\w@][^\s"”]* (?: \s[^\s"”]+ ){0,5}? (?: ,\s.{1,100} | \s[("“].{1,100} )? $"""
)
_QUOTATION = re.compile(r"""(?:\S+\s+){3}\S|.*[.!?…"”»。」]\s*$""")
_RELAYED = re.compile(r"\[\w{1,30}\] <(?P<name>[^<>]{1,60})>(?: |$)")  # [slack] <ann> hello
_PLACEHOLDER = re.compile(r"^(?:<.*?>|[\[(].*[\])]$)")  # [Sticker], or <Bo "what he said">
_DIRECTION = re.compile(r"[\[(].*[\])]\.?$|(?i:act|scene) [\dIVX]|Enter |Exit\b|Exeunt")
_LIST_ITEM = re.compile(r"(?:[-*+•]|\d+[.)]) ")
# A name or a heading, on a line of its own: rakefan42, bo lee, The Book of Gardens
TITLE = re.compile(
    r"""(?x) [\w@+.-]{0,20} \w | [a-z]\w+ \s [a-z]\w+
    | (?: [^\Wa-zа-я][\w'’.:-]* \s (?:\w{1,3}\s){0,2} ){1,7} [^\Wa-zа-я]\w*"""
)
_ANY_STAMP = re.compile(rf"{CLOCK}|{dates.DATE}")
_NAME_AND_STAMP = re.compile(rf"(?:(?!(?i:at|by|on) )\S+\s+){{0,2}}\S*?(?:{CLOCK}|{dates.DATE})")

_OPENINGS = {
    _STAMP: Enough(3, 1 / 6, is_spread=True),
    _VERSE: Enough(3, 1 / 6, is_spread=True),
    _COUNT: Enough(4, NEARLY_ALL),
    _DATELINE: Enough(3, 1 / 50, is_spread=True),
}
_SIGNATURES = Enough(2, 1 / 3)


class Line(NamedTuple):
    text: str
    speaker: str | None = None
    is_framed: bool = False  # Whether it had an opening or a name.
    runs_on: bool = False  # Whether it is more of the line above.


@dataclass(frozen=True)
class Frame:
    opening: re.Pattern[str] | None = None
    speakers: Speakers | None = None
    is_signed: bool = False
    is_bridged: bool = False
    is_timed: bool = False  # Whether its openings tell the time of day, as a log's do.
    stamps_its_names: bool = False  # Whether a name is one only after an opening.

    @property
    def is_a_script(self) -> bool:
        return bool(self.speakers and self.speakers.is_a_script and not self.is_timed)

    def bare(self, line: str) -> str:
        line = self.opening.sub("", line).rstrip() if self.opening else line
        return _without_signature(line).rstrip() if self.is_signed else line

    def opens(self, line: str) -> bool:
        return bool(self.opening and self.opening.match(line))

    def split(self, lines: Iterable[str], *, is_prose: bool = False) -> Iterator[Line]:
        """Take the frame off some stripped lines. One that nobody said is left with no text."""
        is_chat = bool(self.speakers and self.speakers.is_on_every_line) and not is_prose
        is_wrapped = is_prose or self.opening is _VERSE or (self.is_a_script and not is_chat)
        has_begun = not (self.speakers or self.is_timed)  # Until then, it is a header or a cast.
        speaker, above, follows_a_name = None, "", False
        for line, name, text in self.named(lines):
            is_framed = bool(name) or (not self.speakers and self.opens(line))
            has_begun |= is_framed
            runs_on = bool(is_wrapped and above and not is_framed and not _LIST_ITEM.match(text))
            speaker = name or (speaker if self.speakers else None)
            if text and not is_framed and not follows_a_name:
                is_own = not has_begun or is_chat or self._is_unsaid(line, text, runs_on=runs_on)
                text = "" if is_own else text
            follows_a_name = bool(name and not text)
            above = text
            yield Line(text, speaker, is_framed, runs_on and bool(text))

    def named(self, lines: Iterable[str]) -> Iterator[tuple[str, str | None, str]]:
        """Yield each line, with the name on it if there is one, and the rest of its bare text."""
        follows_a_name = False
        for line in lines:
            name, text = None, self.bare(line)
            if self.speakers and (not self.stamps_its_names or self.opens(line)):
                name, text = self.speakers.split(text, is_below_a_name=follows_a_name)
            if self.is_bridged and (relayed := _RELAYED.match(text)):
                name, text = relayed["name"], text[relayed.end() :]
            follows_a_name = bool(name and not text)
            yield line, name, _PLACEHOLDER.sub("", text).lstrip() if self.is_timed else text

    def _is_unsaid(self, line: str, text: str, *, runs_on: bool) -> bool:
        """Whether a line with no frame is a notice, a heading or a stage direction."""
        if not text.strip(RULED):
            return True
        if not self.speakers:
            is_a_heading = TITLE.fullmatch(text) or (not runs_on and _NAME_AND_STAMP.match(line))
            return bool(self.opening and is_a_heading)
        if self.speakers.is_a_screenplay:
            return not runs_on
        if self.is_a_script and (line.isupper() or _DIRECTION.match(line)):
            return True
        if runs_on:
            return self.opens(line)
        is_stamped = self.opens(line) or _ANY_STAMP.search(line[:100])
        return bool(is_stamped or self.speakers.are_named_in(line))


def find(lines: list[str]) -> Frame:
    opened = _openings(lines)
    opening = opened[0].re if opened else None
    is_signed = _is_signed(list(map(Frame(opening).bare, lines)))
    bare = list(map(Frame(opening, is_signed=is_signed).bare, lines))
    times = sum(bool(_TIMED.search(each[0])) for each in opened)
    is_timed = opening is not _VERSE and times > len(opened) / 3
    found = repeats.find_speakers(bare)
    if found and is_timed and len(found.names) < 2:
        found = None  # Such as "INFO:", after which the names may be anywhere.
    pairs = zip(lines, bare, strict=True)
    are_stamped = [line != rest for line, rest in pairs if found and found.label.match(rest)]
    stamps_its_names = is_timed and sum(are_stamped) >= max(len(are_stamped) / 2, 2)
    is_bridged = any(map(_RELAYED.search, lines))
    return Frame(opening, found, is_signed, is_bridged, is_timed, stamps_its_names)


def _openings(lines: list[str]) -> list[re.Match[str]]:
    """Return the openings of the kind that most lines have, if enough do."""
    found = {kind: matches(kind, lines) for kind in _OPENINGS}
    counts, verses = found[_COUNT], [each[0] for each in found[_VERSE]]
    if sum(int(a[1]) < int(b[1]) for a, b in pairwise(counts)) < 0.7 * len(counts):
        del found[_COUNT]  # They are amounts, as in "2 eggs".
    if sum(bool(re.search(r":[0-5]\d\b", verse)) for verse in verses) > 0.9 * len(verses):
        books = {re.sub(r"\d", "", verse) for verse in verses}
        if len(books) > 1 or len(verses) < NEARLY_ALL * sum(map(bool, lines)):
            del found[_VERSE]  # They may be names and times, as in "Ann 9:15".
    repeating = (found[kind] for kind in found if _OPENINGS[kind].among(found[kind], lines))
    return max(repeating, key=len, default=[])


def _is_signed(lines: list[str]) -> bool:
    signed = set()
    for above, line in pairwise(["", *filter(None, lines)]):
        rest = _without_signature(line)
        is_a_name = re.search(r"^\W*(?:by )?[^\Wa-zа-я]|\d:\d", line.removeprefix(rest))
        if is_a_name and _QUOTATION.match(rest or ("" if above[:1] in "-–—" else above)):
            signed.add(line)
    return _SIGNATURES.of(signed, lines[::-1])  # A signature closes its block.
