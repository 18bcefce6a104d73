"""Finding the stamps and names that are still in a text once its frame is off.

Nothing shows where such a frame ends and the text begins, so the file must not be learned.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import pairwise

from shaney.imports import dates, speakers
from shaney.imports.frames import CLOCK, TITLE, Frame
from shaney.imports.repeats import NEARLY_ALL, Enough
from shaney.text.patterns import CUSTOM_EMOJI

# Links, mentions and Discord's emoji are typed, though they are full of numbers and marks.
_TYPED = re.compile(rf"\b(?:https?://|www\.)\S*|<[@#][!&]?\d+>[:,]?|{CUSTOM_EMOJI}")
_DIGITS = re.compile(r"\d+")
_WORD = re.compile(r"\w+")
_DATE_AND_WORD = re.compile(rf"{dates.DATE} \w")
_FULL_STAMP = re.compile(rf"(?=.*{CLOCK})(?=.*(?:{dates.DATE}|(?:\d+\W{{1,2}}){{3}}\d))")
# A time, a date or a Unix time, with PM or p. m. in whatever language
_STAMP = re.compile(
    rf"(?:\d?{CLOCK}|(?=\d.{{0,15}}\d{{4}}|\d{{4}}|\d\d\D\d\d\D\d\d)(?:{dates.DATE})|\b\d{{10,13}}\b"
    r"|(?<=^[\[{])\d+[\]}][\[{]\d+)(?:[:.,/ -]{1,2}\d+)*(?: ?[^\W\d]\.? ?[^\W\d]\.?(?!\w))?"
)
_OPENED = re.compile(
    r"(?:[\[({<【|\t]|, | [-–—•·|] |  )(?:[^\W\d]+\.?,? ?){0,3}$|^(?:[^\Wa-z]\S* ){1,3}$"
)
_CLOSED = re.compile(r"[\])}>】]?(?:$|: )| *[|\t]")
_SET_OFF = re.compile(r" ?[\])}>】|\t]| [-–—•·]|  |(?: [^\s:]+){0,2}:(?: |$)|$")
# Two numbers at a line's start or after a mark, or three anywhere: t=10.5, {0}{25}, 1.2.3
_NUMBERS = re.compile(
    r"(?:^\W*\w{0,3}?[^\w\s]*|[\[({<|\t]| - |\b0[^\w\s]{1,2} ?)0(?:[^\w\s]{1,2}|\w)0"
)

# What a sentence has within it: words, spaces, quotes, and punctuation that ends a word.
_SENTENCE = (
    r"(?:[\w\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u109f\ufe0f'’\"“”„«‹¿¡…、。「」『』《》・，！？]"
    r"|(?<=\S)[-.](?!>)| (?! )|(?<=\d)/(?=\d)"
    r"|[.,;!?](?![^\W\d])(?!(?<=[\"'].) ?[\"']))"  # Not the comma in "Ann","hello"
)
_OPENING = re.compile(rf"(?P<words>\W{{0,3}}+\w{_SENTENCE}{{0,40}}+)(?P<mark>.).*\w")
_CLOSING = re.compile(r"\W*+\w.*(?P<mark>[\t|(\[<~]| [-–—/]+ ) ?(?P<words>\w[\w .'’-]{0,30}\W?)$")
_BRIEF = re.compile(r"(?:\S++ ){0,3}\S*\w")  # Unlike a refrain, it is no sentence.

_HEADINGS = (Enough(3, 1 / 6, is_spread=True), Enough(2, 1 / 3))
_FULL_STAMPS = Enough(6, 1 / 30, is_spread=True)
_NUMBERS_IN_ONE_PLACE = Enough(2, 0.55)
_MARKS_IN_ONE_PLACE = Enough(4, 0.85)
_MARKED_NAMES = Enough(6, 0.3)


def doubtful_line(frame: Frame, lines: list[str]) -> str | None:
    """Return a line whose frame cannot be told from its text, if such lines repeat."""
    bare = [_ends(frame.bare(line)) for line in lines]
    if stamped := _stamped(bare):
        return lines[bare.index(stamped)]
    parts = list(frame.named(lines))
    framed = [line for line, name, _ in parts if name or frame.opens(line)]
    texts = [text for _, _, text in parts if text]
    if marked := _marked(list(dict.fromkeys(map(_ends, texts)))):  # A crowd may chant one line.
        return next(line for line, _, text in parts if _ends(text) == marked)
    if not (frame.speakers or frame.opening) or frame.is_a_script or not framed:
        return None
    # In "From: Ann", what looks like the speaker is a field, and the name is in its text.
    has_more_names = frame.speakers and speakers.find(texts)
    # Such as "3 likes", with nearly every message
    brief = (text for _, name, text in parts if not name and _BRIEF.fullmatch(text))
    fixtures = Counter(_DIGITS.sub("0", text) for text in brief)
    has_a_fixture = max(fixtures.values(), default=0) >= max(4, 2 / 3 * len(framed))
    is_doubtful = has_more_names or has_a_fixture or _has_unmarked_names(frame, parts)
    return framed[0] if is_doubtful else None


def shape_of(line: str) -> str:
    """Return a line's start with only its punctuation left, so that it is safe to show."""
    return "".join(map(_masked, line[:60]))


def _masked(character: str) -> str:
    category = unicodedata.category(character)
    if character.isspace():
        return "⇥" if character == "\t" else " "
    if category.startswith("P") or category == "Sm":
        return character
    return {"L": "x", "N": "0", "S": "*"}.get(category[0], "")


def _stamped(lines: list[str]) -> str | None:
    """Return one of the lines that repeat a stamp outside a sentence, if enough do."""
    numbered = list(filter(_DIGITS.search, lines))
    cut = {line: _STAMP.split(line, 1) for line in numbered if _STAMP.search(line)}
    wordings = Counter(
        _DIGITS.sub("0", before) for before, _ in filter(None, map(cut.get, numbered)) if before
    )
    full = list(filter(_FULL_STAMP.match, cut))
    headings = full + [
        line
        for line, (before, after) in cut.items()
        if wordings[_DIGITS.sub("0", before)] > 1
        or (_OPENED.search(before) and _CLOSED.match(after))
        or (not _WORD.search(before) and _SET_OFF.match(after))
    ]
    places = ((_NUMBERS.search(_DIGITS.sub("0", line)), line) for line in numbered)
    placed = _commonest((found[0], line) for found, line in places if found)
    tests = [
        *((headings, each) for each in _HEADINGS),
        (full, _FULL_STAMPS),
        (placed, _NUMBERS_IN_ONE_PLACE),
    ]
    return next((found[0] for found, enough in tests if enough.of_lines(set(found), lines)), None)


def _marked(lines: list[str]) -> str | None:
    """Return one of the lines that repeat a mark beside a few words, if enough do."""
    for pattern in (_OPENING, _CLOSING):
        found = filter(None, map(pattern.match, lines))
        named = [
            (e["words"].strip(), e["mark"], e.string) for e in found if len(e["words"].split()) < 4
        ]
        placed = _commonest((mark, line) for _, mark, line in named)
        counts = Counter((name, mark) for name, mark, _ in named)
        again = [(name, mark, line) for name, mark, line in named if counts[name, mark] > 1]
        recurring = _commonest((mark, line) for _, mark, line in again)
        if _MARKS_IN_ONE_PLACE.of_lines(set(placed), lines):
            return placed[0]
        if len({name for name, _, _ in again}) > 1 and _MARKED_NAMES.of_lines(
            set(recurring), lines
        ):
            return recurring[0]
    return None


def _has_unmarked_names(frame: Frame, parts: list[tuple[str, str | None, str]]) -> bool:
    """Whether stamps come with names that only a space or a line break sets off."""
    filled = [(line, name, text) for line, name, text in parts if line]
    entries = [
        text or below
        for (line, _, text), (_, _, below) in pairwise([*filled, ("", None, "")])
        if frame.opens(line) and (frame.is_timed or len(_DIGITS.findall(line[:30])) > 1)
    ]
    titles = [
        line for line, _, text in filled if not frame.opens(line) and TITLE.fullmatch(text or line)
    ]
    if frame.is_timed and not frame.stamps_its_names and len(titles) >= len(entries) / 2:
        return True
    is_dated = any(_DATE_AND_WORD.match(line) for line, _, _ in filled)
    is_a_log = not frame.speakers and (frame.is_timed or is_dated)
    everywhere = Counter(_WORD.findall(" ".join(text for _, _, text in parts).lower()))
    ends = {r"^\W*(\w\w+)": is_a_log, r" (\w+)$": is_a_log and not is_dated}
    for end, may_be_rare in ends.items():
        words = Counter(word.lower() for entry in entries for word in re.findall(end, entry))
        # Unlike "the", a name stands at that end more often than anywhere else.
        names = [
            n for word, n in words.items() if 2 * n > everywhere[word] and (may_be_rare or n > 1)
        ]
        if len(names) >= (1 if may_be_rare else 2) and sum(names) >= NEARLY_ALL * len(entries):
            return True
    return False


def _ends(line: str) -> str:
    """Return the two ends of a line, in plain characters and without what is surely typed."""
    if len(line) > 400:
        line = f"{line[:200]} … {line[-200:]}"
    line = _TYPED.sub("x", dates.without_direction_marks(line))
    return re.sub(r"[^\S\t ]", " ", line).replace("：", ": ").replace("（", "(").replace("）", ")")


def _commonest(keyed: Iterable[tuple[Hashable, str]]) -> list[str]:
    """Return the lines that share the commonest key."""
    groups: dict[Hashable, list[str]] = {}
    for key, line in keyed:
        groups.setdefault(key, []).append(line)
    return max(groups.values(), key=len, default=[])
