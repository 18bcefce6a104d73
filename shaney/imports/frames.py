"""Telling a log from typed text, without knowing the program that wrote it.

A log repeats a *frame* around its messages, and typed text does not:

    Thu, Mar 14, 2024, 21:04:00 - Ann: hello     a stamp, which is a group of numbers
    [Ann] hello                                  a mark that sets off the first or last words

Talk has times and brackets too, so a frame must be on enough of the lines.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from shaney.imports import dates
from shaney.text.patterns import CUSTOM_EMOJI, Pattern

_END_CHARACTERS = 100  # A frame lies within so many of a line's start or end.
_NEAR = 30  # Characters between a date and its time, at most.
_SAMPLE_CHARACTERS = 60

# Links, mentions and Discord's emoji are typed, though they are full of numbers and marks.
_TYPED = re.compile(rf"\b(?:https?://|www\.)\S*|<[@#][!&]?\d+>[:,]?|{CUSTOM_EMOJI}")
# 14 March 2024, 21:04:00, 21h05, 2024年3月14日, {0}{25}, or a Unix time
_JOINT = r"(?:[^\w\s]{1,2} ?| ?[^\W\d] ?| \+?|\.? [^\W\d]{3,10}\.?,? (?=\d{4}))"
_STAMP = re.compile(rf"(?<![\dA-Za-z])(?:\d{{1,13}}+(?:{_JOINT}\d{{1,9}}+)+|\d{{10,13}}\b)")
_CLOCK = re.compile(r"\d(?::| ?[h時时시] ?)\d\d(?!\d)")
_NUMBER = re.compile(r"\d+")
_HALF_DAY = r"(?: ?[^\W\d]\.? ?[^\W\d]\.?(?!\w))?"  # PM or p. m., in whatever language
_SETS_OFF = r"(?: ?[\])}>】|\t]|: | [-–—•·]| {2})"
_SET_OFF_BEFORE = re.compile(r"(?:[\[({<【|\t]| [-–—•·|] | {2})(?:[^\W\d]+\.?,? ?){0,3}$")
_SET_OFF_AFTER = re.compile(rf"{_HALF_DAY}{_SETS_OFF}")
_NAME_BEFORE = Pattern(r", $|^(?:[\p{Lu}\p{Lo}]\S*+ ){1,3}$")
_NAME_AFTER = re.compile(rf"{_HALF_DAY} [^\s:]+(?: [^\s:]+)?:(?: |$)")
_NOTHING_AFTER = re.compile(rf"{_HALF_DAY}(?:[\])}}>】]?$|[\])]?: )")
_WORDS = re.compile(r"[\w ]*")

# What a sentence has within it: words, spaces, quotes, and punctuation that ends a word.
_SENTENCE = (
    r"(?:[\w\p{M}'’\"“”„«‹¿¡…、。「」『』《》・，！？]|(?<=\S)[-.](?!>)| (?! )"
    r"|[.,;!?](?![^\W\d])(?!(?<=[\"'].) ?[\"']))"  # Not the comma in "Ann","hello"
)
_OPENING = Pattern(rf"(?P<words>\W{{0,3}}+\w{_SENTENCE}{{0,40}}+)(?P<mark>.).*\w")
_CLOSING = Pattern(r"\W*+\w.*(?P<mark>[\t|(\[<~]| [-–—/]+ ) ?(?P<words>\w[\w .'’-]{0,30}\W?)$")
_BRIEF = re.compile(r"(?:\S++ ){0,3}\S*\w")  # Unlike a refrain, it is no sentence.
_MAX_WORDS_IN_A_NAME = 3


class _Enough(NamedTuple):
    """How many lines must have a frame: both a number of them, and a share of all."""

    lines: int
    share: float
    is_spread: bool = False  # Whether they must span half of the text, as a paste seldom does.

    def is_met(self, framed: list[str], lines: list[str]) -> bool:
        if len(framed) < max(self.lines, self.share * len(lines)):
            return False
        wanted = set(framed)
        places = [at for at, line in enumerate(lines) if line in wanted]
        return not self.is_spread or places[-1] - places[0] >= len(lines) / 2


# The less likely anyone is to type a frame, the fewer lines need it.
_STAMPS_IN_ONE_PLACE = _Enough(2, 0.55)
_HEADINGS = _Enough(3, 1 / 6, is_spread=True)
_MANY_HEADINGS = _Enough(2, 1 / 3)
_FULL_STAMPS = _Enough(6, 1 / 30, is_spread=True)
_MARKS_IN_ONE_PLACE = _Enough(4, 0.85)
_FIXTURES = _Enough(4, 2 / 3)
_MARKED_NAMES = _Enough(6, 0.3)


class _Stamped(NamedTuple):
    """A line, cut around a group of numbers in it."""

    line: str
    before: str
    stamp: str
    after: str

    @property
    def is_full(self) -> bool:
        """Whether it gives a date as well as a time."""
        near = self.before[-_NEAR:] + self.stamp + self.after[:_NEAR]
        has_a_date = len(_NUMBER.findall(self.stamp)) > 3 or re.search(dates.DATE, near)
        return bool(has_a_date and _CLOCK.search(near))

    @property
    def is_first(self) -> bool:
        """Whether no more than a word such as a weekday comes before it."""
        return sum(map(str.isalnum, self.before)) <= len("Thu") and not self.before.endswith(" ")

    @property
    def is_set_off(self) -> bool:
        """Whether marks part it from the words, at the start of its line or after a name."""
        if self.is_first:
            patterns = (_SET_OFF_AFTER, _NAME_AFTER, _NOTHING_AFTER)
            return any(pattern.match(self.after) for pattern in patterns)
        is_closed = _NOTHING_AFTER.match(self.after) or self.after.lstrip(" ")[:1] in "|\t"
        is_opened = _SET_OFF_BEFORE.search(self.before) or _NAME_BEFORE.search(self.before)
        return bool(is_closed and is_opened)

    @property
    def wording(self) -> str:
        """What a heading would repeat word for word: the name before its stamp, or after."""
        words = _WORDS.match(self.after) if self.is_first else None
        return _NUMBER.sub("0", self.before + self.stamp + (words[0] if words else ""))


def stamped_line(lines: list[str]) -> str | None:
    """Return one of the lines that repeat a stamp, if there are enough to make these a log."""
    stamped = [found for line in lines if (found := _stamped(line))]
    placed = _commonest((_place(each), each.line) for each in stamped)
    full = [each.line for each in stamped if each.is_full]
    timed = [each for each in stamped if _is_a_time(each)]
    wordings = Counter(each.wording for each in timed)
    headings = [e.line for e in timed if e.is_full or e.is_set_off or wordings[e.wording] > 1]
    for framed, enough in (
        (headings, _HEADINGS),
        (headings, _MANY_HEADINGS),
        (full, _FULL_STAMPS),
        (placed, _STAMPS_IN_ONE_PLACE),
    ):
        if enough.is_met(framed, lines):
            return framed[0]
    return None


def marked_line(lines: list[str]) -> str | None:
    """Return one of the lines that repeat a mark beside a name, if enough of them do."""
    lines = list(dict.fromkeys(lines))  # A crowd may chant one line, marks and all.
    ends = [(_ends(line), line) for line in lines]
    for pattern in (_OPENING, _CLOSING):
        marked = [(found, line) for text, line in ends if (found := pattern.match(text))]
        named = [
            (found["words"].strip(), found["mark"], line)
            for found, line in marked
            if len(found["words"].split()) <= _MAX_WORDS_IN_A_NAME
        ]
        placed = _commonest((mark, line) for _, mark, line in named)
        if _MARKS_IN_ONE_PLACE.is_met(placed, lines):
            return placed[0]
        counts = Counter((name, mark) for name, mark, _ in named)
        again = [(name, mark, line) for name, mark, line in named if counts[name, mark] > 1]
        recurring = _commonest((mark, line) for _, mark, line in again)
        if len({name for name, _, _ in again}) > 1 and _MARKED_NAMES.is_met(recurring, lines):
            return recurring[0]
    return None


def has_a_fixture(lines: list[str], messages: int) -> bool:
    """Whether a line such as "3 likes" comes with nearly every one of so many messages."""
    brief = (line for line in lines if _BRIEF.fullmatch(line))
    counts = Counter(_NUMBER.sub("0", line) for line in brief)
    most = max(counts.values(), default=0)
    return most >= max(_FIXTURES.lines, _FIXTURES.share * messages)


def has_a_stamp(line: str) -> bool:
    """Whether a line has a date or a time."""
    stamped = _stamped(line)
    return bool(stamped and _is_a_time(stamped))


def shape_of(line: str) -> str:
    """Return a line's start with only its punctuation left, so that it is safe to show."""
    return "".join(map(_masked, line[:_SAMPLE_CHARACTERS]))


def _masked(character: str) -> str:
    category = unicodedata.category(character)
    if character.isspace():
        return "⇥" if character == "\t" else " "
    if category.startswith("P") or category == "Sm":
        return character
    return {"L": "x", "N": "0", "S": "*"}.get(category[0], "")


def _ends(line: str) -> str:
    """Return the two ends of a line, in plain characters and without what is surely typed."""
    line = _TYPED.sub("x", dates.without_direction_marks(line))
    if len(line) > 2 * _END_CHARACTERS:
        line = f"{line[:_END_CHARACTERS]} … {line[-_END_CHARACTERS:]}"
    return re.sub(r"[^\S\t]", " ", line).replace("：", ": ").replace("（", "(").replace("）", ")")


def _stamped(line: str) -> _Stamped | None:
    """Cut a line around its first time, or failing that its first group of numbers."""
    text = _ends(line)
    found = [
        _Stamped(line, text[: stamp.start()], stamp[0], text[stamp.end() :])
        for stamp in _STAMP.finditer(text)
    ]
    return next(filter(_is_a_time, found), found[0]) if found else None


def _is_a_time(stamped: _Stamped) -> bool:
    """Whether its numbers could tell when, unlike a score, a price or a version."""
    stamp = stamped.stamp
    is_a_date = re.match(dates.DATE, stamp) and re.search(r"\d{4}|\d\d\D\d\d\D\d\d", stamp)
    is_bracketed = stamped.before in ("[", "{", "(")
    return bool(_CLOCK.search(stamp) or is_a_date or is_bracketed or stamp.isdigit())


def _place(stamped: _Stamped) -> Hashable:
    """Return what stamps in the same place have in common, or None for one within a sentence."""
    numbers = len(_NUMBER.findall(stamped.stamp))
    if stamped.is_first or numbers > 2 or _SET_OFF_BEFORE.search(stamped.before):
        return stamped.is_first, _NUMBER.sub("0", stamped.stamp)
    return None


def _commonest(keyed: Iterable[tuple[Hashable, str]]) -> list[str]:
    """Return the lines that share the commonest key other than None."""
    groups = defaultdict(list)
    for key, line in keyed:
        if key is not None:
            groups[key].append(line)
    return max(groups.values(), key=len, default=[])
